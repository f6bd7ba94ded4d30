package decide

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/rollout"
)

// An app that leaves its set may only have moved. Its cluster's owner leaves every object that
// another app renders, so these rules keep the app until all that might do so exist and can be rendered.

// keptBy is why an app that leaves must stay.
type keptBy struct {
	why   string
	until until
}

// until is what ends an app's wait for its successors.
type until int

const (
	untilProgress until = iota
	// untilMended: a person may have to act.
	untilMended
	// untilTaken: another set generates the app.
	untilTaken
	// untilParent: a parent app has yet to give another set the commit.
	untilParent
)

// keptForSuccessors says why those apps must stay for now that latest does not hold, or that are to
// go with their deleted set.
func keptForSuccessors(s *State, latest *release.Release, pinned map[string]int, requeue *Requeue) map[string]keptBy {
	if s.Set.DeletionTimestamp != nil {
		latest = nil
	} else if !hasLeavers(s.Apps, latest) || generator.HasPullRequests(s.Set) {
		// A preview has no successor.
		return nil
	}
	var leaving []*v1alpha1.AppSummary
	for name, app := range s.Apps {
		if app.DeletionTimestamp == nil && Deployed(app) && latest.App(name) == nil && s.clusterOf(app) != nil {
			leaving = append(leaving, app)
		}
	}
	if len(leaving) == 0 {
		return nil
	}
	requeue.WatchOthers = true
	sets, next := s.Cache.OtherSets(), nextRelease(s, latest, leaving)
	siblings, steps, undecided := siblingsByCluster(s, next, pinned), rollout.Steps(s.Set.Spec.Strategy), awaitedSets(s, sets, requeue)
	all, successors, replacers := map[string]keptBy{}, successorSets(s.Set.Name, sets), findReplacers(s, sets, leaving)
	for _, app := range leaving {
		cluster, kept := s.clusterOf(app), cmp.Or(awaitedClaim(s, app.Name, successors, requeue), undecided)
		if next.App(app.Name) != nil {
			// The newest release may begin in this very decision.
			kept = cmp.Or(kept, keptBy{why: "release " + next.Name + " still holds it"})
		}
		all[app.Name] = cmp.Or(kept, awaitedSibling(app, siblings[cluster.Name], steps), replacers.awaited(s, app))
	}
	return all
}

// offers returns the writes that let other sets take the apps that they generate. The other set
// would change them at once, so none is offered during a pause, nor one that is held, as by a pin.
func offers(s *State, leaving []rollout.Leaver, kept map[string]keptBy) (writes []Write) {
	if s.Set.DeletionTimestamp != nil || !s.Build.Current(s.Set) || s.Set.Status.Paused != nil {
		return nil
	}
	for _, l := range leaving {
		if app := s.Apps[l.Name]; kept[l.Name].until == untilTaken && l.HeldBy == "" && app.Annotations[v1alpha1.AnnotationRemovedBy] == "" && len(writes) < maxWrites {
			writes = append(writes, Write{Kind: WriteEdit, App: annotate(app.WithoutStatus(), v1alpha1.AnnotationRemovedBy, removedBy(s.Set))})
		}
	}
	return writes
}

// hasLeavers runs in every reconcile, so it counts and does not search.
func hasLeavers(apps Apps, latest *release.Release) bool {
	staying := 0
	for i := range latest.Apps {
		if apps[latest.Apps[i].Name] != nil {
			staying++
		}
	}
	return staying < len(apps)
}

// nextRelease returns the one whose apps the leaving ones wait for. While a rollout must finish first,
// the newest release gets to no app, so that rollout's own leavers cannot wait for it.
func nextRelease(s *State, latest *release.Release, leaving []*v1alpha1.AppSummary) *release.Release {
	if latest == nil || !s.Build.Spec.Strategy.Rolling() || s.Build.Spec.Strategy.RollingSync.OnNewRelease != v1alpha1.NewReleaseFinish {
		return latest
	}
	current, _ := s.Releases.Get(s.Set.Status.Release)
	if current != nil && slices.ContainsFunc(leaving, func(app *v1alpha1.AppSummary) bool { return current.App(app.Name) == nil }) {
		return current
	}
	return latest
}

func siblingsByCluster(s *State, next *release.Release, pinned map[string]int) map[string][]sibling {
	siblings := map[string][]sibling{}
	for i := 0; next != nil && i < len(next.Apps); i++ {
		record := &next.Apps[i]
		if cluster := s.clusterFor(record); cluster != nil {
			_, isPinned := pinned[record.Name]
			siblings[cluster.Name] = append(siblings[cluster.Name], sibling{record, s.Apps[record.Name], isPinned})
		}
	}
	return siblings
}

// sibling is an app of the current release, on the cluster of one that leaves.
type sibling struct {
	record *release.App
	// app is nil until it has been made.
	app    *v1alpha1.AppSummary
	pinned bool
}

// awaitedSibling returns why a leaving app must stay for an app of its own set, if it must.
func awaitedSibling(leaving *v1alpha1.AppSummary, siblings []sibling, steps []v1alpha1.Step) keptBy {
	ownStep := rollout.StepOf(steps, leaving.Labels)
	if ownStep < 0 {
		ownStep = len(steps)
	}
	for _, s := range siblings {
		if project.Of(&s.record.Spec) != project.Of(&leaving.Spec) {
			continue
		}
		step, why, end := rollout.StepOf(steps, s.record.Labels), "", untilProgress
		given := s.app != nil && (s.pinned || Deployed(s.app) && s.app.Spec.Release.Digest == s.record.Digest)
		switch {
		case s.app == nil || s.app.DeletionTimestamp != nil:
			why = "does not exist yet"
		case !given && step >= 0 && step <= ownStep:
			why = "has yet to get the release"
		case s.app.Status.ObservedGeneration != s.app.Generation:
			why = "has yet to be seen by its cluster's owner"
		case given && s.app.Status.Renderer == "" && readyOf(s.app.Status.Conditions).Reason != v1alpha1.ReasonEvicted:
			ready := readyOf(s.app.Status.Conditions)
			if why = "has not been rendered: " + ready.Message; ready.Reason != v1alpha1.ReasonRendering {
				end = untilMended
			}
		default:
			// One of a later step has no release to render. The cluster's owner tries its newest sources.
			continue
		}
		return keptBy{why: Clip(fmt.Sprintf("app %s may take over its objects, and %s", s.record.Name, why)), until: end}
	}
	return keptBy{}
}

// awaitedSets finds the first other set that has yet to say which apps it generates.
func awaitedSets(s *State, sets Sets, requeue *Requeue) keptBy {
	var read []v1alpha1.ResolvedRevision
	if s.Set.DeletionTimestamp == nil && (generator.ReadsGit(s.Set) || s.Build.Parent != nil) {
		read = s.Build.Revisions
	}
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		made := func() int { return len(s.Cache.AppsOf(name)) }
		if kept := awaitedSet(s.Set, read, sets[name], made, requeue); kept.why != "" {
			return kept
		}
	}
	return keptBy{}
}

// awaitedSet returns why no app of a set may go before another set has said which apps it generates,
// if so. read is what the set has read, if a commit may be why its apps leave. made counts the other
// set's apps, which the replica must then list and watch. Those that prove a release need no counting.
func awaitedSet(set *v1alpha1.FleetSet, read []v1alpha1.ResolvedRevision, other *v1alpha1.FleetSet, made func() int, requeue *Requeue) keptBy {
	mine, theirs, status := generator.Project(set), generator.Project(other), &other.Status
	if Retiring(other) || mine != theirs && mine != "" && theirs != "" {
		return keptBy{}
	}
	newer, failed, why, end := !other.CreationTimestamp.Before(&set.CreationTimestamp), "", "", untilProgress
	if status.Phase == v1alpha1.RolloutError {
		failed, end = ": "+readyOf(status.Conditions).Message, untilMended
	}
	shared := false
	for _, r := range read {
		for _, their := range status.Revisions {
			if r.RepoURL != their.RepoURL || r.Chart != "" || r.TargetRevision != their.TargetRevision {
				continue
			}
			if shared = true; r.Revision != their.Revision && !status.Contains(their.Revision, r.Revision) && generator.ReadsGit(other) {
				why, requeue.Hints = "has yet to read revision "+r.Revision, append(requeue.Hints, Hint{other.Name, r, their})
				if status.Parent != nil && slices.Contains(status.Parent.Pending, r.Revision) {
					why, end = why+", which its parent app "+status.Parent.App+" has yet to apply", untilParent
				}
				why += failed
			}
		}
	}
	switch {
	case status.ObservedGeneration != other.Generation:
		why = "has yet to read its spec"
	case newer && status.LatestRelease == "" && failed != "":
		why = "gives no release" + failed
	case (newer || shared) && status.Proved < status.Apps && !meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionAppsHeld) && made() < int(status.Apps):
		why = "is still making its apps" + failed
	}
	if why == "" {
		return keptBy{}
	}
	return keptBy{why: Clip(fmt.Sprintf("set %s may take over the apps, and %s", other.Name, why)), until: end}
}

// awaitedClaim finds a set that generates an app of this one, and has yet to take it.
func awaitedClaim(s *State, app string, sets []*v1alpha1.FleetSet, requeue *Requeue) keptBy {
	for _, set := range sets {
		for _, p := range set.Status.Predecessors {
			if p.Name != s.Set.Name {
				continue
			}
			claimed := slices.Contains(p.Apps, app)
			if !claimed && int(p.Count) > len(p.Apps) {
				// The status names only some of the claims.
				specs, known := generatedBy(s, set, &requeue.Read)
				if claimed = specs[app] != ""; !known {
					return keptBy{why: "set " + set.Name + " may generate it"}
				}
			}
			if claimed {
				return keptBy{why: "set " + set.Name + " generates it, and has yet to take it over", until: untilTaken}
			}
		}
	}
	return keptBy{}
}

// successorSets returns, by name, the sets that stay and that have claimed apps of the one called name.
func successorSets(name string, sets Sets) (successors []*v1alpha1.FleetSet) {
	for _, other := range slices.Sorted(maps.Keys(sets)) {
		if set := sets[other]; !Retiring(set) && slices.ContainsFunc(set.Status.Predecessors, func(p v1alpha1.Predecessor) bool { return p.Name == name }) {
			successors = append(successors, set)
		}
	}
	return successors
}
