package decide

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/project"
)

// An app of another set and another name may replace an app by applying all its objects. The old app
// then goes without deleting anything, and runs no hook.

// AppPair stands for two apps, at what the newer one has synced.
type AppPair struct {
	old, newer types.UID
	synced     string
}

// PairOf returns the pair of an app and one that may replace it.
func PairOf(old, newer *v1alpha1.AppSummary) AppPair {
	return AppPair{old.UID, newer.UID, newer.Status.SyncedDigest}
}

// Replacement is an app of a retiring set, and those that may have all its objects by now.
type Replacement struct {
	Old        *v1alpha1.AppSummary
	Candidates []*v1alpha1.AppSummary
}

// Replacements lists the inventories that a retiring set has yet to compare.
func Replacements(s *State) (all []Replacement, err error) {
	sets, err := s.Cache.OtherSets()
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(s.Apps)) {
		r, cluster := Replacement{Old: s.Apps[name]}, s.Clusters.Cluster(s.Apps[name].Status.Cluster)
		if r.Old.DeletionTimestamp != nil || cluster == nil {
			continue
		}
		for _, app := range s.Cache.AppsFor(cluster) {
			// A deletion by hand waits for copies alone: the cluster's owner spares what any other app renders.
			if app.Status.Cluster == cluster.Name && mayReplace(app, r.Old, sets) && synced(app) && !s.Uncovered[PairOf(r.Old, app)] &&
				(s.Set.DeletionTimestamp == nil || isCopy(app, r.Old, sets)) {
				r.Candidates = append(r.Candidates, app)
			}
		}
		if len(r.Candidates) > 0 {
			all = append(all, r)
		}
	}
	return all, nil
}

// Covers reports whether an inventory holds every object of another, which is not empty.
func Covers(inventory, other []v1alpha1.InventoryEntry) bool {
	applied := make(map[v1alpha1.ObjectRef]bool, len(inventory))
	for _, entry := range inventory {
		applied[entry.ObjectRef] = entry.UID != ""
	}
	return len(other) > 0 && !slices.ContainsFunc(other, func(entry v1alpha1.InventoryEntry) bool { return !applied[entry.ObjectRef] })
}

// Replaced returns the write that deletes an app whose objects another has.
func Replaced(old *v1alpha1.AppSummary) Write {
	return Write{Kind: WriteDelete, App: leavingObjects(old), Live: old}
}

// awaitedReplacement finds, among the apps of its cluster, one that is about to take the objects of an app that leaves.
func awaitedReplacement(s *State, old *v1alpha1.AppSummary, apps []*v1alpha1.AppSummary, sets Sets) keptBy {
	for _, app := range apps {
		if !mayReplace(app, old, sets) {
			continue
		}
		copying := Retiring(s.Set) && isCopy(app, old, sets) && (underWay(app) || synced(app) && !s.Uncovered[PairOf(old, app)])
		if app.Status.ObservedGeneration == 0 || copying {
			return keptBy{why: Clip(fmt.Sprintf("app %s is taking over its objects: %s", app.Name, cmp.Or(readyOf(app.Status.Conditions).Message, "no status yet")))}
		}
	}
	return keptBy{}
}

// mayReplace reports whether an app of another set came after old, and deploys to the same place.
func mayReplace(app, old *v1alpha1.AppSummary, others Sets) bool {
	set := others[v1alpha1.SetOf(app)]
	return app.Namespace == old.Namespace && set != nil && !Retiring(set) && app.DeletionTimestamp == nil &&
		project.Of(&app.Spec) == project.Of(&old.Spec) && app.Spec.Destination.Namespace == old.Spec.Destination.Namespace &&
		!app.CreationTimestamp.Before(&old.CreationTimestamp)
}

// isCopy reports whether an app that may replace old has the same sources, in a set that took over from old's.
func isCopy(app, old *v1alpha1.AppSummary, others Sets) bool {
	return app.Annotations[v1alpha1.AnnotationGivenSpec] == old.Annotations[v1alpha1.AnnotationGivenSpec] &&
		slices.ContainsFunc(others[v1alpha1.SetOf(app)].Status.Predecessors, func(p v1alpha1.Predecessor) bool { return p.Name == v1alpha1.SetOf(old) })
}

// underWay reports whether an app has yet to render its release, or to end a sync.
func underWay(app *v1alpha1.AppSummary) bool {
	op := app.Status.OperationState
	return app.Status.ObservedGeneration != app.Generation || app.Operation != nil || app.Status.Renderer == "" || op != nil && !op.Phase.Completed()
}

// synced reports whether a whole sync of what an app has been given has succeeded.
func synced(app *v1alpha1.AppSummary) bool {
	return Deployed(app) && app.Status.SyncedDigest == app.Spec.Release.Digest
}
