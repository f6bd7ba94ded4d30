package decide

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/event"
	"flotilla.dev/flotilla/fleet/internal/destination"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/rollout"
)

// Removed reports whether a set has left its parent's source.
func Removed(set *v1alpha1.FleetSet) bool { return set.Annotations[v1alpha1.AnnotationRemovedBy] != "" }

// Retiring reports whether a set is on its way out, and lets others have its apps.
func Retiring(set *v1alpha1.FleetSet) bool { return Removed(set) || set.DeletionTimestamp != nil }

// DeletedByHand reports whether a person has deleted a set. Its apps then pass no gate.
func DeletedByHand(set *v1alpha1.FleetSet) bool { return set.DeletionTimestamp != nil && !Removed(set) }

// AwaitRemoval decides for a set that has left its parent's source and is not deleted yet. Its apps
// run on as they are, until a successor takes them or a person confirms the removal.
func AwaitRemoval(s *State) Outcome {
	out := Outcome{Urgent: len(s.Apps) == 0, Requeue: Requeue{WatchOthers: true}}
	for _, app := range s.Apps {
		if app.Spec.Release != nil && !Deployed(app) && app.DeletionTimestamp == nil && len(out.Writes) < maxWrites {
			out.Writes = append(out.Writes, deletion(s, app, unregistered(s, app)))
		}
	}
	out.Status = notReady(s.Set, s.Now, &s.Set.Status, v1alpha1.RolloutBlocked, v1alpha1.WaitRemoved, removalMessage(s.Set, len(s.Apps)))
	out.Status.Apps, out.Status.Proved = int32(len(s.Apps)), 0
	return out
}

func removalMessage(set *v1alpha1.FleetSet, apps int) string {
	by := set.Annotations[v1alpha1.AnnotationRemovedBy]
	if apps == 0 {
		return Clip(fmt.Sprintf("the set has left the source of app %s, and has no apps left", by))
	}
	return Clip(fmt.Sprintf("the set has left the source of app %s; its %d apps stay as they are until it is back, another set generates them, or someone runs flotilla app confirm %s",
		by, apps, by[strings.LastIndex(by, "/")+1:]))
}

// Delete decides for a set that still has apps, and was deleted by hand or goes because flotilla is
// being uninstalled. In an uninstall its apps leave their objects.
func Delete(s *State, uninstalling bool) (out Outcome) {
	out.WatchOthers = true
	var kept map[string]keptBy
	if !uninstalling {
		kept = keptForSuccessors(s, nil, nil, &out.Requeue)
	}
	apps := leavers(s.Apps, nil)
	for i := range apps {
		apps[i].Awaits = kept[apps[i].Name].why
	}
	names := rollout.DeleteFirst(s.Set.Spec.Strategy, apps)
	for _, name := range names[:min(len(names), maxWrites)] {
		out.Writes = append(out.Writes, deletion(s, s.Apps[name], uninstalling))
	}

	example := s.Apps[apps[max(slices.IndexFunc(apps, func(l rollout.Leaver) bool { return l.Deleting }), 0)].Name]
	message := fmt.Sprintf("the set is deleted once its %d apps are, such as %s", len(apps), example.Name)
	phase := v1alpha1.RolloutProgressing
	unconfirmed := func(l rollout.Leaver) bool {
		return readyOf(s.Apps[l.Name].Status.Conditions).Reason == v1alpha1.ReasonAwaitingConfirmation
	}
	if i := slices.IndexFunc(apps, unconfirmed); i >= 0 {
		cause := Clip(readyOf(s.Apps[apps[i].Name].Status.Conditions).Message)
		phase, message = v1alpha1.RolloutBlocked, fmt.Sprintf("the set is deleted once its %d apps are; app %s: %s", len(apps), apps[i].Name, cause)
	} else if i := slices.IndexFunc(apps, func(l rollout.Leaver) bool { return l.Awaits != "" }); i >= 0 {
		message = fmt.Sprintf("the set is deleted once its %d apps are; app %s is not deleted yet: %s", len(apps), apps[i].Name, apps[i].Awaits)
	} else if op := example.Status.OperationState; op != nil && !op.Phase.Completed() {
		message += ": " + Clip(op.Message)
	}
	out.Status = notReady(s.Set, s.Now, &s.Set.Status, phase, v1alpha1.WaitDeleting, message)
	return out
}

// removal deletes an app that has passed its step's gates. That is no person's word on the app's data,
// which must wait for one, unless the app is the preview of a closed pull request.
func removal(s *State, app *v1alpha1.AppSummary, latest *release.Release) Write {
	staying := s.Set.DeletionTimestamp == nil
	write := deletion(s, app, staying && unregistered(s, app))
	// A release that cannot be read is no evidence of anyone's word.
	if own, _ := OwnRelease(s.Releases, app); !staying || !closedPreview(s.Set, app, own, latest) {
		annotate(write.App, v1alpha1.AnnotationRemovedBy, removedBy(s.Set))
	}
	return write
}

// unregistered reports whether an app's cluster has lost its registration. The app's objects then stay,
// even if the cluster is registered again before the app is gone.
func unregistered(s *State, app *v1alpha1.AppSummary) bool {
	return app.Status.Cluster != "" && !s.Cache.Registered(app.Status.Cluster)
}

// deletion honours preserveResourcesOnDeletion as the set has it now, even if the release that brings
// it has not reached the app.
func deletion(s *State, live *v1alpha1.AppSummary, leaveObjects bool) Write {
	app := live.WithoutStatus()
	if Preserves(&s.Set.Spec) || leaveObjects {
		app = leavingObjects(live)
	}
	return Write{Kind: WriteDelete, App: app, Live: live, Event: leftBehind(s, live)}
}

// leftBehind warns of the objects that stay on a cluster which is no longer registered, or is nil. The
// app is the only record of them.
func leftBehind(s *State, app *v1alpha1.AppSummary) *event.Event {
	count := 0
	for _, kind := range app.Status.Kinds {
		count += kind.Count
	}
	if count == 0 || s.Cache.Registered(app.Status.Cluster) {
		return nil
	}
	cluster := cmp.Or(app.Spec.Destination.Name, app.Spec.Destination.Server)
	return &event.Event{
		Subject: event.Subject{App: app.Name, Cluster: cluster}, Warning: true, Reason: "ObjectsLeftBehind",
		Message: fmt.Sprintf("app %s is deleted, and its %d objects stay on cluster %s, which is no longer registered", app.Name, count, cluster),
	}
}

// leavingObjects returns an app without the finalizer that deletes its objects.
func leavingObjects(live *v1alpha1.AppSummary) *v1alpha1.FleetApp {
	app := live.WithoutStatus()
	app.Finalizers = slices.DeleteFunc(slices.Clone(app.Finalizers), v1alpha1.IsResourcesFinalizer)
	return app
}

// removedBy is the value of AnnotationRemovedBy on the apps that a set lets go.
func removedBy(set *v1alpha1.FleetSet) string { return "set " + set.Name }

// closedPreview reports whether an app leaves because its pull request has closed. Its own release's
// generators, unedited, then no longer give it. If they also read clusters or other services, only
// an app that stays on the same cluster shows that those are not the cause.
func closedPreview(set *v1alpha1.FleetSet, app *v1alpha1.AppSummary, own, latest *release.Release) bool {
	if own == nil || own.App(app.Name) != nil || !generator.HasPullRequests(set) {
		return false
	}
	cluster := destination.Key(app.Spec.Destination)
	return generator.OnlyPullRequestsVary(set) ||
		slices.ContainsFunc(latest.Apps, func(a release.App) bool { return destination.Key(a.Spec.Destination) == cluster })
}

// undoRemoval takes back the set's removal of an app that is wanted again, or returns nil.
// A deletion cannot be undone, so an app whose deletion has begun goes at once and leaves what it
// still has, such as claims that wait for a confirmation, to the app that is made in its place.
func undoRemoval(set *v1alpha1.FleetSet, app *v1alpha1.AppSummary) *v1alpha1.FleetApp {
	switch by := app.Annotations[v1alpha1.AnnotationRemovedBy]; {
	case by == "" || by != removedBy(set):
	case app.DeletionTimestamp == nil:
		return annotate(app.WithoutStatus(), v1alpha1.AnnotationRemovedBy, "")
	case slices.ContainsFunc(app.Finalizers, v1alpha1.IsResourcesFinalizer):
		return leavingObjects(app)
	}
	return nil
}
