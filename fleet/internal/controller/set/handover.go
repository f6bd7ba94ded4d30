package set

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/rollout"
)

// comparisonsPerPass bounds the inventories that one pass reads from the hub.
const comparisonsPerPass = 50

// handover is what a set remembers about the successors of its apps.
type handover struct {
	// differs holds the pairs of an app and a newer one that was found to lack some of its objects.
	differs map[appPair]bool
	// hinted holds what each other set was last told to read.
	hinted map[string]string
}

// appPair stands for two apps at what the newer one has synced.
type appPair struct{ old, newer, synced string }

func pairOf(old, newer *v1alpha1.FleetApp) appPair {
	return appPair{string(old.UID), string(newer.UID), newer.Status.SyncedDigest}
}

// keepForSuccessors fills w.kept with why each app that is to leave must stay for now. It offers those
// that another set generates to that set.
func (r *runner) keepForSuccessors(ctx context.Context, w *world) error {
	latest, err := r.releases.Get(r.build.latest)
	deleted := r.set.DeletionTimestamp != nil
	if !deleted && (err != nil || latest == nil || generator.HasPullRequests(r.set)) {
		// The rollout reports a damaged release. A preview has no successor.
		return nil
	}
	if !deleted && !hasLeavers(w.apps, latest) {
		return nil
	}
	var leaving []*v1alpha1.FleetApp
	for name, app := range w.apps {
		if app.DeletionTimestamp == nil && releaseOf(app) != "" && (deleted || latest.App(name) == nil) && w.clusterOf(app.Spec.Destination, app) != nil {
			leaving = append(leaving, app)
		}
	}
	if len(leaving) == 0 {
		return nil
	}
	r.waitsOnOthers.Store(true)
	sets, err := r.otherSets(ctx, r.set)
	if err != nil {
		return err
	}
	var next *release.Release
	var siblings map[string][]sibling
	if !deleted {
		// A rollout that must finish first gives the newest release's apps no turn, so its own leavers cannot wait for them.
		next = latest
		if current, _ := r.releases.Get(r.set.Status.Release); current != nil && finishesFirst(r.build.spec) &&
			slices.ContainsFunc(leaving, func(app *v1alpha1.FleetApp) bool { return current.App(app.Name) == nil }) {
			next = current
		}
		siblings = siblingsByCluster(w, next, pinnedApps(w, r.set.Status.Pins))
	}
	undecided, steps := r.awaitedSets(sets), rollout.Steps(r.set.Spec.Strategy)
	w.kept = map[string]keptBy{}
	var offers []appWrite
	for _, app := range leaving {
		cluster, kept := w.clusterOf(app.Spec.Destination, app), undecided
		if name := claimant(r.name, app.Name, sets); name != "" {
			kept = keptBy{why: "set " + name + " generates it, and has yet to take it over"}
			if !deleted && r.build.current(r.set) && app.Annotations[v1alpha1.AnnotationRemovedBy] == "" && len(offers) < writesPerPass {
				offered := *app
				offered.Annotations = annotated(app.Annotations, v1alpha1.AnnotationRemovedBy, r.removedBy())
				offers = append(offers, appWrite{app: &offered, unchecked: true})
			}
		}
		if next.App(app.Name) != nil {
			// The newest release may begin in this very pass.
			kept = cmp.Or(kept, keptBy{why: "release " + next.Name + " still holds it"})
		}
		if kept = cmp.Or(kept, awaitedSibling(app, siblings[cluster.Name], steps), r.awaitedReplacement(app, cluster, sets)); kept.why != "" {
			w.kept[app.Name] = kept
		}
	}
	if len(offers) == 0 {
		return nil
	}
	return r.write(ctx, offers)
}

// hasLeavers runs in every pass, so it counts and does not search.
func hasLeavers(apps map[string]*v1alpha1.FleetApp, latest *release.Release) bool {
	staying := 0
	for i := range latest.Apps {
		if apps[latest.Apps[i].Name] != nil {
			staying++
		}
	}
	return staying < len(apps)
}

func finishesFirst(spec *v1alpha1.FleetSetSpec) bool {
	return isRolling(spec) && spec.Strategy.RollingSync != nil && spec.Strategy.RollingSync.OnNewRelease == v1alpha1.NewReleaseFinish
}

func siblingsByCluster(w *world, current *release.Release, pinned map[string]int) map[string][]sibling {
	siblings := map[string][]sibling{}
	for i := range current.Apps {
		record := &current.Apps[i]
		if cluster := w.clusterOf(record.Spec.Destination, w.apps[record.Name]); cluster != nil {
			_, isPinned := pinned[record.Name]
			siblings[cluster.Name] = append(siblings[cluster.Name], sibling{record, w.apps[record.Name], isPinned})
		}
	}
	return siblings
}

// awaitedSets returns the first other set that has yet to say which apps it generates, and has it read the commit.
func (r *runner) awaitedSets(sets map[string]*v1alpha1.FleetSet) keptBy {
	var read []v1alpha1.ResolvedRevision
	if r.set.DeletionTimestamp == nil && (generator.ReadsGit(r.set) || r.build.parent != nil) {
		read = r.build.revisions
	}
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		kept, unread := awaitedSet(r.set, read, neighbour{sets[name], len(r.Hub.AppsOf(r.set.Namespace, name))})
		if unread != nil && r.handover.hinted[name] != unread.Revision {
			r.handover.hinted[name] = unread.Revision
			r.Ring.Hint(unread.RepoURL)
		}
		if kept.why != "" {
			return kept
		}
	}
	return keptBy{}
}

// awaitedReplacement returns the app of another set that is about to take the objects of one that leaves.
func (r *runner) awaitedReplacement(old *v1alpha1.FleetApp, cluster *v1alpha1.FleetCluster, sets map[string]*v1alpha1.FleetSet) keptBy {
	for _, app := range r.Hub.AppsNear(cluster) {
		if !mayReplace(app, old, sets) {
			continue
		}
		copying := retiring(r.set) && isCopy(app, old, sets) && (underWay(app) || synced(app) && !r.handover.differs[pairOf(old, app)])
		if app.Status.ObservedGeneration == 0 || copying {
			return keptBy{why: clip(fmt.Sprintf("app %s is taking over its objects: %s", app.Name, cmp.Or(readyOf(app.Status.Conditions).Message, "no status yet")))}
		}
	}
	return keptBy{}
}

// dropReplaced deletes the apps of a retiring set whose objects have all gone to an app of another
// set. No object is deleted, and no hook runs.
func (r *runner) dropReplaced(ctx context.Context, w *world) error {
	sets, err := r.otherSets(ctx, r.set)
	if err != nil {
		return err
	}
	compared := 0
	for _, name := range slices.Sorted(maps.Keys(w.apps)) {
		old := w.apps[name]
		if old.DeletionTimestamp != nil {
			continue
		}
		for _, app := range r.Hub.AppsOn(old.Status.Cluster) {
			// A deletion by hand waits for copies alone: the cluster's owner spares what any other app renders.
			if !mayReplace(app, old, sets) || !synced(app) || r.handover.differs[pairOf(old, app)] || r.set.DeletionTimestamp != nil && !isCopy(app, old, sets) {
				continue
			}
			if compared++; compared > comparisonsPerPass {
				r.poke()
				return nil
			}
			dropped, err := r.dropIfCovered(ctx, old, app)
			if err != nil {
				return fmt.Errorf("hand app %s over to app %s: %w", old.Name, app.Name, err)
			}
			if dropped {
				delete(w.apps, name)
				r.apps.forget(name)
				break
			}
			r.handover.differs[pairOf(old, app)] = true
		}
	}
	return nil
}

func (r *runner) dropIfCovered(ctx context.Context, old, newer *v1alpha1.FleetApp) (bool, error) {
	was, err := r.client.GetApp(ctx, client.ObjectKeyFromObject(old))
	if err != nil || !metav1.IsControlledBy(was, r.set) {
		return client.IgnoreNotFound(err) == nil, client.IgnoreNotFound(err)
	}
	is, err := r.Hub.Whole(ctx, newer)
	if err != nil || !covers(is.Status.Inventory, was.Status.Inventory) {
		return false, client.IgnoreNotFound(err)
	}
	was.Finalizers = slices.DeleteFunc(was.Finalizers, v1alpha1.IsResourcesFinalizer)
	if was, err = r.client.WriteApp(ctx, was); err != nil {
		return false, err
	}
	if err := r.client.Delete(ctx, was, client.Preconditions{UID: &was.UID}); client.IgnoreNotFound(err) != nil {
		return false, err
	}
	r.log.Info("handed an app's objects over", "app", old.Namespace+"/"+old.Name, "to", newer.Name)
	return true, nil
}

// awaitRemoval is the pass of a set that has left its parent's source and is not deleted yet. Its
// apps run on as they are, until a successor takes them or a person confirms the removal.
func (r *runner) awaitRemoval(ctx context.Context, w *world) error {
	if err := cmp.Or(r.takeActions(ctx, w), r.dropReplaced(ctx, w)); err != nil {
		return err
	}
	var unused []appWrite
	for _, app := range w.apps {
		if app.Spec.Release != nil && releaseOf(app) == "" && app.DeletionTimestamp == nil && len(unused) < writesPerPass {
			unused = append(unused, appWrite{app: app, delete: true})
		}
	}
	status, message := *r.set.Status.DeepCopy(), removalMessage(r.set, len(w.apps))
	status.Apps, status.Proved = int32(len(w.apps)), 0
	r.hold(&status, v1alpha1.RolloutBlocked, v1alpha1.WaitRemoved, message)
	r.setCondition(&status, v1alpha1.ConditionReady, false, string(v1alpha1.WaitRemoved), message)
	return cmp.Or(r.write(ctx, unused), r.publish(ctx, status, len(w.apps) == 0))
}

func removalMessage(set *v1alpha1.FleetSet, apps int) string {
	by := set.Annotations[v1alpha1.AnnotationRemovedBy]
	if apps == 0 {
		return clip(fmt.Sprintf("the set has left the source of app %s, and has no apps left", by))
	}
	return clip(fmt.Sprintf("the set has left the source of app %s; its %d apps stay as they are until it is back, another set generates them, or someone runs flotilla app confirm %s",
		by, apps, by[strings.LastIndex(by, "/")+1:]))
}
