// Package decide holds the rules of the app controller, as functions of a State. It has no client,
// clock or goroutine: the controller reads the State, asks here, and acts.
//
// In the order of a reconcile: Admit and Arrive check the spec and the cluster; ModeOf says what kind
// of work is due; UnknownHistory, Blocked and Keeping say what holds the app; Next says which operation
// starts or goes on; Repairs says when to heal; DueDeletions says what is left to prune; Status says
// what the hub is told, and WriteDelay when. The functions that return nothing record in the State.
package decide

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/controller/app/refs"
	"flotilla.dev/flotilla/fleet/internal/convert"
)

// Record is the part of a State that lasts from one reconcile to the next.
type Record struct {
	// App is the newest copy seen. It is replaced, and never changed.
	App *v1alpha1.FleetApp
	// Progress is what has been done, which the hub may not hold yet. Only the fields of ProgressOf count.
	Progress v1alpha1.FleetAppStatus
	// unedited is the last spec that was found to be its release's. To find that takes a digest of it.
	unedited givenSpec
}

type givenSpec struct {
	generation int64
	digest     string
}

// edited is v1alpha1.AppSummary.Edited.
func (r *Record) edited() bool {
	given := givenSpec{r.App.Generation, r.App.Annotations[v1alpha1.AnnotationGivenSpec]}
	if given != r.unedited && (&v1alpha1.AppSummary{ObjectMeta: r.App.ObjectMeta, Spec: r.App.Spec}).Edited() {
		return true
	}
	r.unedited = given
	return false
}

// Adopt takes another version of the app. Unsaved progress stays only if nobody else has recorded any.
func (r *Record) Adopt(app *v1alpha1.FleetApp) {
	if r.App == nil || r.App.ResourceVersion != app.ResourceVersion && !SameStatus(ProgressOf(&app.Status), ProgressOf(&r.App.Status)) {
		r.Progress = *ProgressOf(&app.Status).DeepCopy()
	}
	r.App = app
}

// ProgressOf returns the part of a status that records what was done, and not what was seen.
func ProgressOf(s *v1alpha1.FleetAppStatus) *v1alpha1.FleetAppStatus {
	return &v1alpha1.FleetAppStatus{
		Cluster: s.Cluster, ClusterName: s.ClusterName, ClusterIdentity: s.ClusterIdentity,
		OperationState: s.OperationState, Ledger: s.Ledger, Inventory: s.Inventory, Packed: s.Packed, LeftBehind: s.LeftBehind, History: s.History, OtherOperations: s.OtherOperations,
	}
}

// State is what one reconcile knows of an app. Unless it has a Problem, it ends with a Comparison.
type State struct {
	*Record
	Cluster Cluster
	// Build identifies this build of flotilla, and ControllerNamespace is where it runs.
	Build, ControllerNamespace string
	// Suspended says who has suspended the app and why, or is empty.
	Suspended string
	Sources   Sources
	// Comparison holds the cluster against Sources.Render.
	Comparison *clusters.Comparison
	// Forgotten is a deletion that the cluster knows of, and the hub does not.
	Forgotten *clusters.Tombstone

	// Problem is why the app cannot be compared with its newest sources, Held why something is not
	// written to the cluster for now, and Unhealed why drift is left as it is. Each may be nil.
	Problem, Held, Unhealed *Problem
	// Finalized says that the app's finalizer is gone, and with it perhaps the app.
	Finalized bool
}

// Cluster is the cluster that the app is served on.
type Cluster struct {
	clusters.State
	// Name and UID are the FleetCluster's. UID is empty if that is gone.
	Name string
	UID  types.UID
	// DisplayName is what destinations and messages call it.
	DisplayName string
	// Observed says that it has not been cut over, and must not be written to.
	Observed bool
}

// Sources is what is known of the app's sources.
type Sources struct {
	// Pins are the newest known revisions.
	Pins []string
	// Render is the last good render of the present spec, or nil. The status describes it.
	Render    *Render
	Freshness Freshness
	// Stale is why the revisions could not be checked, or nil.
	Stale *Problem
	// Refreshed says that the sources have been read since the refresh annotation last changed.
	Refreshed bool
}

// Freshness says how a render relates to the sources.
type Freshness int

const (
	// Behind is a render of earlier revisions than Pins, or no render.
	Behind Freshness = iota
	// Unchecked is the render of Pins, which may not be the newest. It starts no operation: it may be
	// older than a sync by hand, and would undo that.
	Unchecked
	// Current is the render of the newest revisions.
	Current
)

// Render is one spec rendered at one set of revisions.
type Render struct {
	operation.Digests
	Spec    *v1alpha1.FleetAppSpec
	Pins    []string
	Objects []*unstructured.Unstructured
	Refs    refs.Set
	// EmptySources holds the indexes of the sources that give no objects.
	EmptySources []int
	// BlankFiles names the files of manifests that hold nothing.
	BlankFiles []string
	Warning    string
	// PinsOf covers Spec's sources. SealedSpec is Spec, encrypted for the ledger of an app that heals itself.
	PinsOf, SealedSpec string
	// Mask hides the render's secret values in a text. It may be nil.
	Mask func(string) string
	// Adapter is what the objects have gone through, and Ignored is what it adds to Spec's ignoreDifferences.
	Adapter convert.Adapter
	Ignored []v1alpha1.IgnoreDifference
}

// Describe gives an app the render's objects, and what the hub's settings say of them.
func (r *Render) Describe(app *clusters.App) {
	app.Spec, app.Objects, app.Inventory = r.Spec, r.Objects, r.Adapter.Manages(app.Inventory, r.Refs.Has)
	if len(r.Ignored) > 0 {
		app.Spec = new(*r.Spec)
		app.Spec.IgnoreDifferences = slices.Concat(r.Spec.IgnoreDifferences, r.Ignored)
	}
}

// Redact masks secret values in what a cluster says about the objects. r may be nil.
func (r *Render) Redact(text string) string {
	if r == nil || r.Mask == nil || text == "" {
		return text
	}
	return r.Mask(text)
}

// Target returns the render of the newest known revisions, or nil.
func (s *State) Target() *Render {
	if s.Sources.Freshness == Behind {
		return nil
	}
	return s.Sources.Render
}

// Operating reports whether an operation has begun and not ended.
func (s *State) Operating() bool { return operation.Active(&s.Progress) }

// Deleting reports whether the app's objects are to be removed: with the app, or because they have been evicted.
func (s *State) Deleting() bool {
	uid, _, _ := strings.Cut(s.App.Annotations[v1alpha1.AnnotationEvict], " ")
	return uid != "" && uid == string(s.Cluster.UID) || Cascades(s.App)
}

// Mode is the kind of work that an app is due.
type Mode int

// The modes.
const (
	// Sync compares, runs operations and heals.
	Sync Mode = iota
	// Delete removes the app's objects.
	Delete
	// Observe only tells what a sync would change.
	Observe
	// Wait does nothing until the cluster is back.
	Wait
)

// ModeOf returns the mode of an app that its project permits.
func ModeOf(s *State) Mode {
	switch {
	case s.Deleting():
		return Delete
	case !s.Cluster.Connected:
		return Wait
	case s.Cluster.Observed:
		return Observe
	}
	return Sync
}

// Compared records a comparison with Sources.Render.
func Compared(s *State, c clusters.Comparison) {
	r := s.Sources.Render
	c.Message, c.Health.Message = r.Redact(c.Message), r.Redact(c.Health.Message)
	var budget messageBudget
	for _, object := range c.Resources {
		if object.Health != nil {
			object.Health.Message = budget.fit(r.Redact(object.Health.Message))
		}
	}
	s.Comparison = &c
	noteGeneration(s)
	// A running operation may work on other revisions, and then knows better what the app holds.
	// Until a change has succeeded, an object that only an earlier render has is still to be repaired.
	if s.Target() != nil && !s.Operating() && len(s.Progress.Ledger.Applied) < 2 {
		s.Progress.Inventory = c.Inventory
	}
}
