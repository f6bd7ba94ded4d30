package set

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/release"
)

const maxPredecessors = 10

// claim is an app of another set that a set generates too, under the same name or another.
type claim struct {
	// name is what the claiming set calls the app.
	name  string
	app   *v1alpha1.FleetApp
	owner *v1alpha1.FleetSet
}

func (c claim) renames() bool { return c.name != c.app.Name }

// open reports whether the app may be taken now. Under another name it is copied, which takes nothing away.
func (c claim) open() bool {
	return c.renames() || retiring(c.owner) || c.app.Annotations[v1alpha1.AnnotationRemovedBy] != ""
}

// removed reports whether a set has left its parent's source.
func removed(set *v1alpha1.FleetSet) bool {
	return set.Annotations[v1alpha1.AnnotationRemovedBy] != ""
}

// retiring reports whether a set is on its way out, and lets others have its apps.
func retiring(set *v1alpha1.FleetSet) bool { return removed(set) || set.DeletionTimestamp != nil }

// claimsOf returns the claims of the missing records on the other sets of their namespace. apps holds
// those sets' apps by name. With renames, an app of the same sources and destination counts too.
func claimsOf(missing []*release.App, apps map[string]*v1alpha1.FleetApp, sets map[string]*v1alpha1.FleetSet, renames bool) (claims []claim) {
	// bySpec holds nil where several apps have one spec: those differ by their names.
	bySpec := map[string]*v1alpha1.FleetApp{}
	for _, app := range apps {
		if spec := app.Annotations[v1alpha1.AnnotationGivenSpec]; renames && spec != "" && releaseOf(app) != "" {
			if _, several := bySpec[spec]; several {
				app = nil
			}
			bySpec[spec] = app
		}
	}
	for _, record := range missing {
		app := apps[record.Name]
		if app == nil && len(bySpec) > 0 {
			app = bySpec[hub.SpecDigest(&record.Spec)]
		}
		if app == nil || app.DeletionTimestamp != nil || project.Of(&app.Spec) != project.Of(&record.Spec) {
			continue
		}
		if owner := sets[hub.SetOf(app)]; owner != nil && metav1.IsControlledBy(app, owner) {
			claims = append(claims, claim{record.Name, app, owner})
		}
	}
	return claims
}

// taken returns the app as set is to have it: with the spec, the release and the proof that it has.
func (c claim) taken(set *v1alpha1.FleetSet) *v1alpha1.FleetApp {
	app := *c.app
	if c.renames() {
		app = v1alpha1.FleetApp{Spec: c.app.Spec, Operation: c.firstSync()}
		app.Namespace, app.Name, app.Finalizers = set.Namespace, c.name, c.app.Finalizers
	}
	app.Labels, app.Annotations = merge(c.app.Labels, nil, nil), maps.Clone(c.app.Annotations)
	app.Labels[v1alpha1.LabelSet] = set.Name
	delete(app.Annotations, v1alpha1.AnnotationRemovedBy)
	shaper{set: set}.own(&app)
	return &app
}

// firstSync returns the request without which a copy would not take over the objects that it already matches.
func (c claim) firstSync() *v1alpha1.Operation {
	spec, sync := &c.app.Spec, &v1alpha1.SyncOperation{}
	if retiring(c.owner) && spec.SyncPolicy != nil && slices.Contains(spec.SyncPolicy.SyncOptions, "FailOnSharedResource=true") {
		sync.SyncOptions = []string{"FailOnSharedResource=false"}
	}
	automated := spec.Release.Sync || spec.SyncPolicy.Automation() != nil
	if automated && sync.SyncOptions == nil || !synced(c.app) || c.app.Status.Sync.Status != v1alpha1.SyncSynced {
		return nil
	}
	return &v1alpha1.Operation{Sync: sync, InitiatedBy: v1alpha1.Initiator{Username: "flotilla"}}
}

// synced reports whether a whole sync of what an app has been given has succeeded.
func synced(app *v1alpha1.FleetApp) bool {
	return releaseOf(app) != "" && app.Status.SyncedDigest == app.Spec.Release.Digest
}

// predecessorsOf returns the next status.predecessors. A set stays listed once apps were taken from it.
func predecessorsOf(before []v1alpha1.Predecessor, claims []claim, tookFrom map[string]bool) []v1alpha1.Predecessor {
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
		p := all[c.owner.Name]
		if p.Name, p.Count = c.owner.Name, p.Count+1; len(p.Apps) < maxNames {
			p.Apps = append(p.Apps, c.app.Name)
		}
		all[p.Name] = p
	}
	sorted := slices.SortedFunc(maps.Values(all), func(a, b v1alpha1.Predecessor) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Name, b.Name))
	})
	return sorted[:min(len(sorted), maxPredecessors)]
}

// inheritedStatus returns own with what the rollout of another set remembers: its releases' outcomes,
// approvals, soaks, pins, pause and rollback.
func inheritedStatus(own, theirs *v1alpha1.FleetSetStatus) v1alpha1.FleetSetStatus {
	own, status := own.DeepCopy(), *theirs.DeepCopy()
	// No spec has been built on top of these releases yet.
	status.ObservedGeneration, status.Deletion = 0, nil
	status.Ownership, status.ObservedRefresh, status.Conditions = own.Ownership, own.ObservedRefresh, own.Conditions
	status.Revisions, status.Ancestry, status.Parent = own.Revisions, own.Ancestry, own.Parent
	status.Actions, status.Notifications = own.Actions, own.Notifications
	for i := range status.Steps {
		// Some of the other set's steps may hold none of this one's apps.
		status.Steps[i].HadApps = false
	}
	return status
}

// successorOf names the set that has taken over the apps of another, or is empty.
func successorOf(name string, sets map[string]*v1alpha1.FleetSet) string {
	if old := sets[name]; old != nil && !retiring(old) {
		return ""
	}
	for _, set := range slices.Sorted(maps.Keys(sets)) {
		if slices.ContainsFunc(sets[set].Status.Predecessors, func(p v1alpha1.Predecessor) bool { return p.Name == name && p.Count == 0 }) {
			return set
		}
	}
	return ""
}
