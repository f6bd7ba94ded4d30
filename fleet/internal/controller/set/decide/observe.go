package decide

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/rollout"
)

// adopt finds out who has the names of the apps that the set lacks. It returns the set's apps with
// those that an earlier set of its name left behind, and who has the other names.
func adopt(s *State, wanted []*release.Release) (apps Apps, conflicts map[string]string) {
	apps, conflicts = Apps{}, map[string]string{}
	for _, r := range wanted {
		for i := range r.Apps {
			name := r.Apps[i].Name
			if s.Apps[name] != nil {
				continue
			}
			app := s.Cache.App(name)
			if app == nil {
				continue
			}
			switch owner := metav1.GetControllerOfNoCopy(app); {
			case owner == nil && app.Labels[v1alpha1.LabelSet] == s.Set.Name, owner != nil && owner.UID == s.Set.UID:
				apps[name] = app
			case owner == nil:
				conflicts[name] = fmt.Sprintf("a FleetApp of that name exists outside the set; label it %s=%s to hand it over", v1alpha1.LabelSet, s.Set.Name)
			default:
				conflicts[name] = fmt.Sprintf("it belongs to %s %s", owner.Kind, owner.Name)
			}
		}
	}
	if len(apps) == 0 {
		return s.Apps, conflicts
	}
	maps.Copy(apps, s.Apps)
	return apps, conflicts
}

// observeApps returns the state of each app that the wanted releases hold. The newest comes first.
func observeApps(s *State, wanted []*release.Release, conflicts map[string]string, pinned map[string]int, requeue *Requeue) map[string]rollout.App {
	states := make(map[string]rollout.App, len(wanted[0].Apps))
	for _, r := range wanted {
		for i := range r.Apps {
			record := &r.Apps[i]
			if states[record.Name].HeldBy != "" {
				continue
			}
			var state rollout.App
			switch app := s.Apps[record.Name]; {
			case record.Retained && (app == nil || app.DeletionTimestamp != nil):
				state.HeldBy = "it has been deleted by hand"
				requeue.Rebuild = requeue.Rebuild || r == wanted[0] && !s.Build.Running && s.Build.Err == nil
			case app == nil:
				state.HeldBy = conflicts[record.Name]
			case app.DeletionTimestamp != nil:
				state.HeldBy = "it is being deleted, and will be made anew"
			default:
				state = stateOf(s, app)
				_, state.Pinned = pinned[app.Name]
				state.Unpinned = !state.Pinned && state.Release != BaseOf(app)
				if state.State == rollout.Failed && awaitsRevisions(s, app) {
					state.State = rollout.Pending
				}
			}
			if state.HeldBy == "" && state.Digest != record.Given {
				// A release that the app were given now would be synced later, when the earlier steps may no longer prove it.
				state.Cluster = s.clusterFor(record)
				state.HeldBy = refusal(s.Cache, record.Name, &record.Spec, state.Cluster, requeue)
			}
			state.Cluster = cmp.Or(state.Cluster, states[record.Name].Cluster)
			states[record.Name] = state
		}
	}
	return states
}

func refusal(cache Cache, app string, spec *v1alpha1.FleetAppSpec, cluster *v1alpha1.FleetCluster, requeue *Requeue) string {
	if cluster == nil {
		return ""
	}
	why, until := cache.Refusal(app, spec, cluster)
	requeue.wakeAt(until)
	return Clip(why)
}

// stateOf gathers the evidence on an app, and applies the proof rule.
func stateOf(s *State, app *v1alpha1.AppSummary) rollout.App {
	cluster := s.clusterOf(app)
	state := rollout.Observe(rollout.Evidence{
		App: app, Cluster: cluster, OwnerLive: cluster != nil && s.Cache.OwnerLive(cluster),
		Renamed: s.Written.Renamed[app.Name] == app.Generation, Rolling: s.Build.Spec.Strategy.Rolling(), Resumed: s.resumed,
	})
	state.Cause, state.HeldBy = Clip(state.Cause), Clip(state.HeldBy)
	return state
}

// dependencies describes the sets of spec.dependsOn.
func dependencies(s *State, requeue *Requeue) (all rollout.Dependencies) {
	if len(s.Build.Spec.DependsOn) == 0 {
		return nil
	}
	sets := s.Cache.OtherSets()
	sets[s.Set.Name], requeue.WatchOthers = s.Set, true
	for _, name := range s.Build.Spec.DependsOn {
		if successor := successorOf(name, sets); successor != "" {
			all = append(all, rollout.ReplacedDependency(name, successor))
		} else if other := sets[name]; other == nil {
			all = append(all, rollout.NewDependency(name, nil, nil, ""))
		} else {
			all = append(all, rollout.NewDependency(name, other, dependencyApps(s, name), unread(s.Set, &s.Build, other, requeue)))
		}
	}
	return all
}

func dependencyApps(s *State, set string) []rollout.DependencyApp {
	live := s.Cache.AppsOf(set)
	apps := make([]rollout.DependencyApp, 0, len(live))
	for _, name := range slices.Sorted(maps.Keys(live)) {
		app := live[name]
		state := stateOf(s, app)
		state.Cluster, state.Pinned = s.clusterOf(app), state.Release != BaseOf(app)
		apps = append(apps, rollout.DependencyApp{Name: name, Labels: app.Labels, App: state})
	}
	return apps
}

func unread(set *v1alpha1.FleetSet, build *Build, other *v1alpha1.FleetSet, requeue *Requeue) string {
	if !build.Done {
		return "the set is reading its sources"
	}
	why, ours, theirs := rollout.Unread(set, build.Revisions, build.Parent, build.Applied, other)
	if ours != theirs {
		requeue.Hints = append(requeue.Hints, Hint{other.Name, ours, theirs})
	}
	return why
}

// addLeavers tells the rollout of the apps that latest does not hold, and of the guard on their deletion.
func addLeavers(in *rollout.Input, set *v1alpha1.FleetSet, apps Apps, latest *release.Release) {
	if !deletesApps(&set.Spec) && !in.SetDeleted {
		return
	}
	if in.Leaving = leavers(apps, latest); len(in.Leaving) > 0 {
		in.Roster, in.Guard = latest.Roster(), rollout.NewGuard(set.Spec.SyncPolicy, generator.HasPullRequests(set))
		in.Guard.Edited = set.Status.ObservedGeneration != set.Generation
	}
}

// leavers returns the apps that a release, which may be nil, does not hold.
func leavers(apps Apps, latest *release.Release) (leaving []rollout.Leaver) {
	if latest != nil && !hasLeavers(apps, latest) {
		return nil
	}
	for name, app := range apps {
		if latest.App(name) == nil {
			leaving = append(leaving, rollout.Leaver{
				Name: name, Labels: app.Labels, Step: app.Annotations[v1alpha1.AnnotationGivenStep],
				Deployed: Deployed(app) || app.Spec.Release == nil, Deleting: app.DeletionTimestamp != nil,
			})
		}
	}
	slices.SortFunc(leaving, func(a, b rollout.Leaver) int { return cmp.Compare(a.Name, b.Name) })
	return leaving
}

// observeLeaver finds what keeps an app from being deleted, or its deletion from ending.
func observeLeaver(s *State, l *rollout.Leaver, pinned map[string]int, kept map[string]keptBy, requeue *Requeue) {
	app := s.Apps[l.Name]
	cluster := s.clusterOf(app)
	_, isPinned := pinned[l.Name]
	switch {
	case l.Deleting:
		if ready := readyOf(app.Status.Conditions); ready.Status != metav1.ConditionTrue {
			l.Cause, l.Stuck = Clip(ready.Message), ready.Reason == v1alpha1.ReasonAwaitingConfirmation
		}
	case cluster == nil:
		// A cluster that the set may no longer see is still registered, and the deletion would reach it.
		l.Unregistered = !s.Cache.Registered(app.Status.Cluster)
	case isPinned:
		l.HeldBy = "it is pinned; run flotilla rollout unpin " + s.Set.Name
	default:
		if l.HeldBy = refusal(s.Cache, app.Name, &app.Spec, cluster, requeue); !s.resumed {
			l.HeldBy = cmp.Or(Clip(s.Cache.AppSuspension(app, cluster)), l.HeldBy)
		}
	}
	if kept := kept[l.Name]; kept.until == untilMended {
		l.HeldBy = cmp.Or(l.HeldBy, kept.why)
	} else {
		l.Awaits, l.Deferred = kept.why, kept.until == untilParent
	}
}
