package decide

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/rollout"
)

const maxPredecessors = 10

// Claim is an app of another set that a set generates too, under the same name or another.
type Claim struct {
	// Name is what the claiming set calls the app.
	Name  string
	App   *v1alpha1.AppSummary
	Owner *v1alpha1.FleetSet
}

func (c Claim) renames() bool { return c.Name != c.App.Name }

// open reports whether the app may be taken now. Under another name it is copied, which takes nothing away.
func (c Claim) open() bool {
	return c.renames() || Retiring(c.Owner) || c.App.Annotations[v1alpha1.AnnotationRemovedBy] != ""
}

// Generated is what another set's newest release holds.
type Generated struct {
	release string
	apps    int32
	// specs holds the digest of each app's spec.
	specs map[string]string
}

// NewGenerated sums up newest, which is nil if the release that a set's status names cannot be read.
func NewGenerated(set *v1alpha1.FleetSet, newest *release.Release) Generated {
	g := Generated{set.Status.LatestRelease, set.Status.Apps, map[string]string{}}
	for i := 0; newest != nil && i < len(newest.Apps); i++ {
		g.specs[newest.Apps[i].Name] = newest.Apps[i].Spec.Digest()
	}
	return g
}

// generatedBy returns the specs of another set's newest release. If those are not known, it adds the set to read.
func generatedBy(s *State, set *v1alpha1.FleetSet, read *[]*v1alpha1.FleetSet) (specs map[string]string, known bool) {
	g, known := s.Generated[set.Name]
	if known = known && g.release == set.Status.LatestRelease && g.apps == set.Status.Apps; !known && !slices.Contains(*read, set) {
		*read = append(*read, set)
	}
	return g.specs, known
}

// Takeover is what a set is to take from others now.
type Takeover struct {
	// Read lists the sets whose newest releases must first be read, and Compare the apps that must first
	// be rendered under their new names. The rest is then empty.
	Read         []*v1alpha1.FleetSet
	Compare      []Claim
	Predecessors []v1alpha1.Predecessor
	// Claims are the apps to take, and Writes takes each.
	Claims []Claim
	Writes []Write
	// Inherit, unless it is nil, is the set whose releases come with the apps. Names holds the new name
	// of each of its apps.
	Inherit *v1alpha1.FleetSet
	Names   map[string]string
}

// TakeOver finds the apps that the set generates and another lets go. copyable says of those that have
// been compared whether they render the same, and tookFrom names the sets that apps were taken from.
func TakeOver(s *State, copyable map[types.UID]bool, tookFrom map[string]bool) (t Takeover) {
	fresh := true
	for _, app := range s.Apps {
		fresh = fresh && !Deployed(app)
	}
	claims := findClaims(s, fresh || slices.ContainsFunc(s.Predecessors, func(p v1alpha1.Predecessor) bool { return p.Count > 0 }), &t.Read)
	claims = slices.DeleteFunc(claims, func(c Claim) bool {
		same, known := copyable[c.App.UID]
		if c.renames() && !known {
			t.Compare = append(t.Compare, c)
		}
		return c.renames() && !same
	})
	if len(t.Read)+len(t.Compare) > 0 {
		return t
	}
	t.Predecessors = predecessorsOf(s.Predecessors, claims, tookFrom)
	claims = slices.DeleteFunc(claims, func(c Claim) bool { return !c.open() })
	if i := slices.IndexFunc(claims, func(c Claim) bool { return c.renames() || Retiring(c.Owner) }); i >= 0 && fresh {
		t.Inherit, t.Names = claims[i].Owner, map[string]string{}
	}
	t.Claims = claims[:min(len(claims), maxWrites)]
	for _, c := range t.Claims {
		t.Writes = append(t.Writes, Write{Kind: WriteEdit, App: c.taken(s.Set)})
	}
	for _, c := range claims {
		if c.Owner == t.Inherit {
			t.Names[c.App.Name] = c.Name
		}
	}
	return t
}

// findClaims returns the claims of the newest release on the other sets of its namespace. With renames,
// an app of the same sources and destination counts too.
func findClaims(s *State, renames bool, read *[]*v1alpha1.FleetSet) (claims []Claim) {
	// The rollout reports a damaged release.
	latest, _ := s.Releases.Get(s.Build.Latest)
	var missing []*release.App
	for i := 0; latest != nil && i < len(latest.Apps); i++ {
		if record := &latest.Apps[i]; s.Apps[record.Name] == nil && !record.Retained {
			missing = append(missing, record)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	sets := s.Cache.OtherSets()
	var bySpec Apps
	if renames {
		bySpec = appsBySpec(s, sets, missing, read)
	}
	for _, record := range missing {
		app := s.Cache.App(record.Name)
		if app == nil && len(bySpec) > 0 {
			app = bySpec[record.Spec.Digest()]
		}
		if app == nil || app.DeletionTimestamp != nil || project.Of(&app.Spec) != project.Of(&record.Spec) {
			continue
		}
		if owner := sets[v1alpha1.SetOf(app)]; owner != nil && metav1.IsControlledBy(app, owner) {
			claims = append(claims, Claim{record.Name, app, owner})
		}
	}
	return claims
}

// appsBySpec indexes the deployed apps of sets by the digest of the spec that each runs, and of the one
// that its set's newest release has for it. After a rollback or during a pause, a renamed set generates
// the latter. The index holds nil where several apps have one spec: those differ by their names.
func appsBySpec(s *State, sets Sets, missing []*release.App, read *[]*v1alpha1.FleetSet) Apps {
	wanted, bySpec := map[v1alpha1.Destination]bool{}, Apps{}
	for _, record := range missing {
		wanted[record.Spec.Destination] = true
	}
	add := func(spec string, app *v1alpha1.AppSummary) {
		if other, taken := bySpec[spec]; taken && other != app {
			app = nil
		}
		bySpec[spec] = app
	}
	for name, set := range sets {
		for _, app := range s.Cache.AppsOf(name) {
			if !Deployed(app) || !wanted[app.Spec.Destination] {
				continue
			}
			newest := set.Status.Release == set.Status.LatestRelease && rollout.HasRelease(&set.Status, app.Name, BaseOf(app))
			if add(app.Annotations[v1alpha1.AnnotationGivenSpec], app); !newest {
				specs, _ := generatedBy(s, set, read)
				add(specs[app.Name], app)
			}
		}
	}
	return bySpec
}

// taken returns the app as set is to have it: with the spec, the release and the proof that it has.
func (c Claim) taken(set *v1alpha1.FleetSet) *v1alpha1.FleetApp {
	app := c.App.WithoutStatus()
	if c.renames() {
		app = &v1alpha1.FleetApp{Spec: c.App.Spec, Operation: c.firstSync()}
		app.Namespace, app.Name, app.Finalizers = set.Namespace, c.Name, c.App.Finalizers
	}
	app.Labels, app.Annotations = merge(c.App.Labels, nil, nil), maps.Clone(c.App.Annotations)
	app.Labels[v1alpha1.LabelSet] = set.Name
	delete(app.Annotations, v1alpha1.AnnotationRemovedBy)
	return controlledBy(app, set)
}

// firstSync returns the request without which a copy would not take over the objects that it already matches.
func (c Claim) firstSync() *v1alpha1.Operation {
	spec, sync := &c.App.Spec, &v1alpha1.SyncOperation{}
	if Retiring(c.Owner) && spec.SyncPolicy != nil && slices.Contains(spec.SyncPolicy.SyncOptions, "FailOnSharedResource=true") {
		sync.SyncOptions = []string{"FailOnSharedResource=false"}
	}
	automated := spec.Release.Sync || spec.SyncPolicy.Automation() != nil
	if automated && sync.SyncOptions == nil || !synced(c.App) || c.App.Status.Sync.Status != v1alpha1.SyncSynced {
		return nil
	}
	return &v1alpha1.Operation{Sync: sync, InitiatedBy: v1alpha1.Initiator{Username: "flotilla"}}
}

// predecessorsOf returns the next status.predecessors. A set stays listed once apps were taken from it.
func predecessorsOf(before []v1alpha1.Predecessor, claims []Claim, tookFrom map[string]bool) []v1alpha1.Predecessor {
	all := map[string]v1alpha1.Predecessor{}
	for _, p := range before {
		if p.Count == 0 {
			all[p.Name] = p
		}
	}
	for name := range tookFrom {
		all[name] = v1alpha1.Predecessor{Name: name}
	}
	for _, c := range claims {
		p := all[c.Owner.Name]
		if p.Name, p.Count = c.Owner.Name, p.Count+1; len(p.Apps) < maxNames {
			p.Apps = append(p.Apps, c.App.Name)
		}
		all[p.Name] = p
	}
	sorted := slices.SortedFunc(maps.Values(all), func(a, b v1alpha1.Predecessor) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Name, b.Name))
	})
	return sorted[:min(len(sorted), maxPredecessors)]
}

// InheritedStatus returns the set's status with what the rollout of another remembers: its releases'
// outcomes, approvals, soaks, pins, pause and rollback.
func InheritedStatus(s *State, from *v1alpha1.FleetSet) v1alpha1.FleetSetStatus {
	own, status := &s.Set.Status, from.Status.DeepCopy()
	// No spec has been built on top of these releases yet.
	status.ObservedGeneration, status.Deletion, status.UnchangedApps = 0, nil, nil
	status.Ownership, status.ObservedRefresh, status.Conditions = own.Ownership, own.ObservedRefresh, own.Conditions
	status.Revisions, status.Ancestry, status.Parent = own.Revisions, own.Ancestry, own.Parent
	status.Actions, status.Notifications, status.Predecessors = own.Actions, own.Notifications, s.Predecessors
	status.Suspensions = own.Suspensions
	canFail := slices.ContainsFunc(rollout.Steps(s.Set.Spec.Strategy), func(step v1alpha1.Step) bool { return step.Timeout != "" || len(step.Analysis) > 0 })
	for i := range status.Steps {
		// Some of the other set's steps may hold none of this one's apps, or have failed a gate that this one lacks.
		if status.Steps[i].HadApps = false; !canFail {
			status.Steps[i].Failure = ""
		}
	}
	return notReady(s.Set, s.Now, status, v1alpha1.RolloutProgressing, v1alpha1.WaitTakingOver, "the set is taking over the apps of set "+from.Name)
}

// successorOf names the set that has taken over the apps of another, or is empty.
func successorOf(name string, sets Sets) string {
	if old := sets[name]; old != nil && !Retiring(old) {
		return ""
	}
	for _, set := range slices.Sorted(maps.Keys(sets)) {
		if slices.ContainsFunc(sets[set].Status.Predecessors, func(p v1alpha1.Predecessor) bool { return p.Name == name && p.Count == 0 }) {
			return set
		}
	}
	return ""
}
