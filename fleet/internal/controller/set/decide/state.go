// Package decide holds the rules of the FleetSet controller, as pure functions of a State.
//
// NewPlan turns a State into the input of rollout.Plan and runs it, and Plan.Outcome turns the result
// into the set's status and the writes of its apps. AwaitRemoval and Delete give the Outcome of a set
// on its way out, TakeOver finds the apps to take from other sets, and Act applies a person's action.
// The scenarios in testdata try all of them.
package decide

import (
	"cmp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
	"flotilla.dev/flotilla/fleet/internal/excerpt"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/rollout"
)

const (
	maxMessage = 1000
	maxNames   = 20
	// maxWrites is small enough that a failure or a pause stops a large step within a moment.
	maxWrites = 200
)

// Apps holds apps by name.
type Apps = map[string]*v1alpha1.AppSummary

// Sets holds sets by name.
type Sets = map[string]*v1alpha1.FleetSet

// State is what one reconcile has read. No decision changes it.
type State struct {
	Now  time.Time
	Set  *v1alpha1.FleetSet
	Apps Apps
	// Clusters are those that the set may see.
	Clusters *destination.Index
	Releases Releases
	Cache    Cache
	Build    Build
	Written  Written
	// Predecessors is the last Takeover's.
	Predecessors []v1alpha1.Predecessor
	// Generated holds, by name, what has been read of other sets' newest releases.
	Generated map[string]Generated
	// Inventories holds those that a retiring set has read.
	Inventories map[types.UID]Inventory
	// Measurements and Renders are as in rollout.Input.
	Measurements []rollout.Measurement
	Renders      []rollout.Render
	// RollbackPending says that someone has asked for a rollback, whose sources are being read.
	RollbackPending bool
	// Suspensions are those that cover the whole set, expired or not.
	Suspensions []*v1alpha1.FleetSuspension

	// resumed takes every app as if nothing suspended it, for a preview.
	resumed bool
}

func (s *State) clusterOf(app *v1alpha1.AppSummary) *v1alpha1.FleetCluster {
	return s.Clusters.ClusterOf(app.Spec.Destination, app)
}

// clusterFor returns where a release puts an app, which need not exist yet.
func (s *State) clusterFor(record *release.App) *v1alpha1.FleetCluster {
	return s.Clusters.ClusterOf(record.Spec.Destination, s.Apps[record.Name])
}

// Releases are a set's stored releases, which are in memory. *release.Store is one.
type Releases interface {
	// Names lists them, oldest first.
	Names() []string
	// Get returns nil for a release that is not stored, and an error for one that is damaged.
	Get(name string) (*release.Release, error)
	// Holder finds a release by what it gives an app.
	Holder(app, given, named string) (*release.Release, error)
}

// Cache looks up what is seldom needed. The replica watches the apps that are asked for, so ask for few.
// Sets and apps are named within the set's namespace.
type Cache interface {
	// OtherSets returns all sets but the State's own.
	OtherSets() Sets
	App(name string) *v1alpha1.AppSummary
	AppsOf(set string) Apps
	// AppsFor returns the apps, of any namespace, that are on a cluster or on their way to it.
	AppsFor(cluster *v1alpha1.FleetCluster) []*v1alpha1.AppSummary
	// Registered reports whether a FleetCluster exists, even if the set may not see it.
	Registered(cluster string) bool
	OwnerLive(cluster *v1alpha1.FleetCluster) bool
	// Refusal returns why an app may not sync now whatever its step says, or "", and when that ends, if known.
	Refusal(app string, spec *v1alpha1.FleetAppSpec, cluster *v1alpha1.FleetCluster) (why string, until time.Time)
	// SetSuspension and AppSuspension say what suspends the set or one of its apps, or are empty.
	SetSuspension() string
	AppSuspension(app *v1alpha1.AppSummary, cluster *v1alpha1.FleetCluster) string
}

// Build is the result of the last attempt to make a release.
type Build struct {
	// Spec is the one that the build read, or nil before any has. The rollout follows its steps, and
	// not newer ones, because they select the labels of that build's apps.
	Spec       *v1alpha1.FleetSetSpec
	Generation int64
	Refresh    string
	// Done is false until the first build of this owner has ended. Running says that another has begun.
	Done, Running bool
	Err           error
	// Latest is the newest release. It changes together with Revisions, and so later than Releases do.
	Latest string
	// Applied is what the status of the app that Parent names says now, or nil.
	Applied *v1alpha1.AppliedRevisions
	// The rest is from the last build that succeeded. Withheld names the apps of new clusters that wait
	// for the set's parent.
	Revisions []v1alpha1.ResolvedRevision
	Parent    *v1alpha1.Parent
	Ancestry  []v1alpha1.Ancestry
	Withheld  []string
	// Readings is by the app's name. It is newer than Latest after a commit that changed nothing.
	Readings map[string]Reading
	// Rewritten says that the last move of Revisions was a force push.
	Rewritten bool
}

// Current reports whether the newest release is known to be what the set's spec gives.
func (b *Build) Current(set *v1alpha1.FleetSet) bool {
	return b.Done && b.Err == nil && b.Generation == set.Generation
}

// Written is what the set's owner remembers of its writes of apps.
type Written struct {
	// Checked holds the version at which each app was last found to be as its release says.
	Checked map[string]Version
	// Renamed holds the generation at which an app got a release that changed nothing for it.
	Renamed map[string]int64
	// Rejected is why the hub refused one of the last writes.
	Rejected error
}

// Version is one version of an app.
type Version struct {
	ResourceVersion string
	Generation      int64
}

// Outcome is what a reconcile is to do.
type Outcome struct {
	Status v1alpha1.FleetSetStatus
	// Urgent says that Status must be stored before anything else is done. A new owner must find what a
	// gate has forgotten before it finds the writes that made it forget.
	Urgent  bool
	Writes  []Write
	Measure []Measurement
	// Checked lists the apps that were found to be as their releases say.
	Checked []*v1alpha1.AppSummary
	Requeue
}

// Requeue says what is to bring the next reconcile.
type Requeue struct {
	// Wake, unless it is zero, is when time alone changes the decision.
	Wake time.Time
	// Proofs is how many apps may prove the release before a reconcile is needed at once.
	Proofs int64
	// Rebuild asks for a build, because the apps have changed in a way that a release must take up.
	Rebuild bool
	// WatchOthers says that the set waits for other sets or their apps.
	WatchOthers bool
	Hints       []Hint
	// Read lists the sets that State.Generated lacks.
	Read []*v1alpha1.FleetSet
}

func (r *Requeue) wakeAt(t time.Time) {
	if !t.IsZero() && (r.Wake.IsZero() || t.Before(r.Wake)) {
		r.Wake = t
	}
}

// Hint asks that a repository be read again, because the set waits for another that has read it at
// a different revision.
type Hint struct {
	Set          string
	Ours, Theirs v1alpha1.ResolvedRevision
}

func releaseOf(app *v1alpha1.AppSummary) string {
	if app.Spec.Release == nil {
		return ""
	}
	return app.Spec.Release.Name
}

// Deployed reports whether an app, which may be nil, has been given a release.
func Deployed(app *v1alpha1.AppSummary) bool { return app != nil && releaseOf(app) != "" }

func readyOf(conditions []metav1.Condition) *metav1.Condition {
	return cmp.Or(meta.FindStatusCondition(conditions, v1alpha1.ConditionReady), &metav1.Condition{})
}

func some(names []string) string {
	if len(names) > maxNames {
		return strings.Join(names[:maxNames], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}

// Clip cuts a message to the length that a status holds.
func Clip(message string) string { return excerpt.Head(message, maxMessage) }
