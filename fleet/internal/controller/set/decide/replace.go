package decide

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/project"
)

// An app of another set and another name may replace an app by applying all its objects. The old app
// then goes without deleting anything, and runs no hook.

// Inventory is an app's, at what it has synced.
type Inventory struct {
	Synced  string
	Entries []v1alpha1.InventoryEntry
}

func inventoryOf(s *State, app *v1alpha1.AppSummary) (entries []v1alpha1.InventoryEntry, known bool) {
	inventory, known := s.Inventories[app.UID]
	return inventory.Entries, known && inventory.Synced == app.Status.SyncedDigest
}

// place is where an app deploys to. With spec, it also says what.
type place struct{ cluster, namespace, project, spec string }

func placeOf(app *v1alpha1.AppSummary, cluster *v1alpha1.FleetCluster) (where, withSpec place) {
	where = place{cluster: cluster.Name, namespace: app.Spec.Destination.Namespace, project: project.Of(&app.Spec)}
	withSpec = where
	withSpec.spec = app.Annotations[v1alpha1.AnnotationGivenSpec]
	return where, withSpec
}

// replacers are the apps of other sets that may replace some of a set's.
type replacers struct {
	// all holds them by place, and unseen those on which no cluster's owner has reported.
	all, unseen map[place][]*v1alpha1.AppSummary
	// copies holds, by place and spec, those of sets that have taken over from this one.
	copies map[place][]*v1alpha1.AppSummary
}

// findReplacers looks at each cluster of the old apps once. Each of those has a cluster.
func findReplacers(s *State, sets Sets, old []*v1alpha1.AppSummary) replacers {
	r := replacers{map[place][]*v1alpha1.AppSummary{}, map[place][]*v1alpha1.AppSummary{}, map[place][]*v1alpha1.AppSummary{}}
	oldest, successors := map[*v1alpha1.FleetCluster]*v1alpha1.AppSummary{}, successorSets(s.Set.Name, sets)
	for _, app := range old {
		if cluster := s.clusterOf(app); oldest[cluster] == nil || !cameAfter(app, oldest[cluster]) {
			oldest[cluster] = app
		}
	}
	for cluster, first := range oldest {
		for _, app := range s.Cache.AppsFor(cluster) {
			set := sets[v1alpha1.SetOf(app)]
			if app.Namespace != s.Set.Namespace || set == nil || Retiring(set) || app.DeletionTimestamp != nil || !cameAfter(app, first) {
				continue
			}
			where, withSpec := placeOf(app, cluster)
			if r.all[where] = append(r.all[where], app); app.Status.ObservedGeneration == 0 {
				r.unseen[where] = append(r.unseen[where], app)
			}
			if slices.Contains(successors, set) {
				r.copies[withSpec] = append(r.copies[withSpec], app)
			}
		}
	}
	return r
}

func cameAfter(app, old *v1alpha1.AppSummary) bool {
	return !app.CreationTimestamp.Before(&old.CreationTimestamp)
}

// awaited finds an app that is about to take the objects of one that leaves.
func (r replacers) awaited(s *State, old *v1alpha1.AppSummary) keptBy {
	where, withSpec := placeOf(old, s.clusterOf(old))
	was, wasKnown := inventoryOf(s, old)
	for _, app := range slices.Concat(r.unseen[where], r.copies[withSpec]) {
		is, known := inventoryOf(s, app)
		lacksSome := known && (len(is) == 0 || wasKnown && !Covers(is, was))
		if cameAfter(app, old) && (app.Status.ObservedGeneration == 0 || Retiring(s.Set) && (underWay(app) || synced(app) && !lacksSome)) {
			return keptBy{why: Clip(fmt.Sprintf("app %s is taking over its objects: %s", app.Name, cmp.Or(readyOf(app.Status.Conditions).Message, "no status yet")))}
		}
	}
	return keptBy{}
}

// Replacement is an app of a retiring set, and one that has all its objects.
type Replacement struct{ Old, Newer *v1alpha1.AppSummary }

// Replacements returns those that the inventories of State show, and the apps whose inventories it lacks.
func Replacements(s *State) (all []Replacement, read []*v1alpha1.AppSummary) {
	var apps []*v1alpha1.AppSummary
	for _, name := range slices.Sorted(maps.Keys(s.Apps)) {
		if app := s.Apps[name]; app.DeletionTimestamp == nil && s.clusterOf(app) != nil {
			apps = append(apps, app)
		}
	}
	r, holders := findReplacers(s, s.Cache.OtherSets(), apps), map[place]map[v1alpha1.ObjectRef][]*v1alpha1.AppSummary{}
	for _, old := range apps {
		at, withSpec := placeOf(old, s.clusterOf(old))
		candidates := r.all[at]
		if s.Set.DeletionTimestamp != nil {
			// A deletion by hand waits for copies alone: the cluster's owner spares what any other app renders.
			at, candidates = withSpec, r.copies[withSpec]
		}
		if holders[at] == nil {
			holders[at] = byObject(s, candidates, &read)
		}
		was, known := inventoryOf(s, old)
		if !known && len(holders[at]) > 0 {
			read = append(read, old)
		}
		if !known || len(was) == 0 {
			continue
		}
		for _, app := range holders[at][was[0].ObjectRef] {
			if is, _ := inventoryOf(s, app); app.Status.Cluster == old.Status.Cluster && cameAfter(app, old) && Covers(is, was) {
				all = append(all, Replacement{old, app})
				break
			}
		}
	}
	return all, read
}

// byObject indexes the apps that are synced by their objects, and adds to read those whose objects are not known.
func byObject(s *State, apps []*v1alpha1.AppSummary, read *[]*v1alpha1.AppSummary) map[v1alpha1.ObjectRef][]*v1alpha1.AppSummary {
	holders := map[v1alpha1.ObjectRef][]*v1alpha1.AppSummary{}
	for _, app := range apps {
		switch entries, known := inventoryOf(s, app); {
		case !synced(app):
		case !known:
			*read = append(*read, app)
		default:
			for _, entry := range entries {
				holders[entry.ObjectRef] = append(holders[entry.ObjectRef], app)
			}
		}
	}
	return holders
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

// underWay reports whether an app has yet to render its release, or to end a sync.
func underWay(app *v1alpha1.AppSummary) bool {
	op := app.Status.OperationState
	return app.Status.ObservedGeneration != app.Generation || app.Operation != nil || app.Status.Renderer == "" || op != nil && !op.Phase.Completed()
}

// synced reports whether a whole sync of what an app has been given has succeeded.
func synced(app *v1alpha1.AppSummary) bool {
	return Deployed(app) && app.Status.SyncedDigest == app.Spec.Release.Digest
}
