package set

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/rollout"
)

// An app that leaves its set may only have moved. Its cluster's owner leaves every object that
// another app renders, so these rules keep the app until all that might do so exist and can be rendered.

// keptBy is why an app that leaves must stay. lasting says that a person may have to act.
type keptBy struct {
	why     string
	lasting bool
}

// sibling is an app of the current release, on the cluster of one that leaves.
type sibling struct {
	record *release.App
	// app is nil until it has been made.
	app    *v1alpha1.FleetApp
	pinned bool
}

// awaitedSibling returns why a leaving app must stay for an app of its own set, if it must.
func awaitedSibling(leaving *v1alpha1.FleetApp, siblings []sibling, steps []v1alpha1.Step) keptBy {
	ownStep := rollout.StepOf(steps, leaving.Labels)
	if ownStep < 0 {
		ownStep = len(steps)
	}
	for _, s := range siblings {
		if project.Of(&s.record.Spec) != project.Of(&leaving.Spec) {
			continue
		}
		step, why, lasting := rollout.StepOf(steps, s.record.Labels), "", false
		given := s.app != nil && (s.pinned || releaseOf(s.app) != "" && s.app.Spec.Release.Digest == s.record.Digest)
		switch {
		case s.app == nil || s.app.DeletionTimestamp != nil:
			why = "does not exist yet"
		case !given && step >= 0 && step <= ownStep:
			why = "has yet to get the release"
		case s.app.Status.ObservedGeneration != s.app.Generation:
			why = "has yet to be seen by its cluster's owner"
		case given && s.app.Status.Renderer == "" && readyOf(s.app.Status.Conditions).Reason != v1alpha1.ReasonEvicted:
			ready := readyOf(s.app.Status.Conditions)
			why, lasting = "has not been rendered: "+ready.Message, ready.Reason != v1alpha1.ReasonRendering
		default:
			// One of a later step has no release to render. The cluster's owner tries its newest sources.
			continue
		}
		return keptBy{clip(fmt.Sprintf("app %s may take over its objects, and %s", s.record.Name, why)), lasting}
	}
	return keptBy{}
}

// neighbour is another set of the namespace.
type neighbour struct {
	*v1alpha1.FleetSet
	// apps counts those that it has.
	apps int
}

// awaitedSet returns why no app of a set may go before another set has said which apps it generates,
// if so. read is what the set has read, if a commit may be why its apps leave. unread is one of those
// revisions that the other set should read.
func awaitedSet(set *v1alpha1.FleetSet, read []v1alpha1.ResolvedRevision, other neighbour) (_ keptBy, unread *v1alpha1.ResolvedRevision) {
	mine, theirs, status := generator.Project(set), generator.Project(other.FleetSet), &other.Status
	if retiring(other.FleetSet) || mine != theirs && mine != "" && theirs != "" {
		return keptBy{}, nil
	}
	newer, failed, why := !other.CreationTimestamp.Before(&set.CreationTimestamp), "", ""
	if status.Phase == v1alpha1.RolloutError {
		failed = ": " + readyOf(status.Conditions).Message
	}
	shared := false
	for _, r := range read {
		for _, their := range status.Revisions {
			if r.RepoURL != their.RepoURL || r.Chart != "" || r.TargetRevision != their.TargetRevision {
				continue
			}
			if shared = true; r.Revision != their.Revision && !status.Contains(their.Revision, r.Revision) && generator.ReadsGit(other.FleetSet) {
				why, unread = "has yet to read revision "+r.Revision+failed, &r
			}
		}
	}
	switch {
	case status.ObservedGeneration != other.Generation:
		why = "has yet to read its spec"
	case newer && status.LatestRelease == "" && failed != "":
		why = "gives no release" + failed
	case (newer || shared) && other.apps < int(status.Apps) && !meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionAppsHeld):
		why = "is still making its apps" + failed
	}
	if why == "" {
		return keptBy{}, nil
	}
	return keptBy{clip(fmt.Sprintf("set %s may take over the apps, and %s", other.Name, why)), failed != ""}, unread
}

// claimant names a set that generates an app of another and has yet to take it, or is empty.
func claimant(set, app string, sets map[string]*v1alpha1.FleetSet) string {
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		if !retiring(sets[name]) && slices.ContainsFunc(sets[name].Status.Predecessors, func(p v1alpha1.Predecessor) bool {
			return p.Name == set && (slices.Contains(p.Apps, app) || int(p.Count) > len(p.Apps))
		}) {
			return name
		}
	}
	return ""
}

// mayReplace reports whether an app of another set came after old, and deploys to the same place.
func mayReplace(app, old *v1alpha1.FleetApp, others map[string]*v1alpha1.FleetSet) bool {
	set := others[hub.SetOf(app)]
	return app.Namespace == old.Namespace && set != nil && !retiring(set) && app.DeletionTimestamp == nil &&
		project.Of(&app.Spec) == project.Of(&old.Spec) && app.Spec.Destination.Namespace == old.Spec.Destination.Namespace &&
		!app.CreationTimestamp.Before(&old.CreationTimestamp)
}

// isCopy reports whether an app that may replace old has the same sources, in a set that took over from old's.
func isCopy(app, old *v1alpha1.FleetApp, others map[string]*v1alpha1.FleetSet) bool {
	return app.Annotations[v1alpha1.AnnotationGivenSpec] == old.Annotations[v1alpha1.AnnotationGivenSpec] &&
		slices.ContainsFunc(others[hub.SetOf(app)].Status.Predecessors, func(p v1alpha1.Predecessor) bool { return p.Name == hub.SetOf(old) })
}

// underWay reports whether an app has yet to render its release, or to end a sync.
func underWay(app *v1alpha1.FleetApp) bool {
	op := app.Status.OperationState
	return app.Status.ObservedGeneration != app.Generation || app.Operation != nil || app.Status.Renderer == "" || op != nil && !op.Phase.Completed()
}

// covers reports whether an inventory holds every object of another, which is not empty.
func covers(inventory, other []v1alpha1.InventoryEntry) bool {
	applied := make(map[v1alpha1.ObjectRef]bool, len(inventory))
	for _, entry := range inventory {
		applied[entry.ObjectRef] = entry.UID != ""
	}
	return len(other) > 0 && !slices.ContainsFunc(other, func(entry v1alpha1.InventoryEntry) bool { return !applied[entry.ObjectRef] })
}

func readyOf(conditions []metav1.Condition) *metav1.Condition {
	return cmp.Or(meta.FindStatusCondition(conditions, v1alpha1.ConditionReady), &metav1.Condition{})
}
