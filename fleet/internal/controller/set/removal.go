package set

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/suspension"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/rollout"
)

func deletesApps(spec *v1alpha1.FleetSetSpec) bool {
	policy := appsPolicy(spec)
	return policy == v1alpha1.AppsSync || policy == v1alpha1.AppsCreateDelete
}

// addLeavers tells the rollout of the apps that latest does not hold, and of the guard on their deletion.
// complete adds what the app itself does not say.
func addLeavers(in *rollout.Input, set *v1alpha1.FleetSet, apps map[string]*v1alpha1.FleetApp, latest *release.Release, complete func(*rollout.Leaver)) {
	if !deletesApps(&set.Spec) && !in.SetDeleted {
		return
	}
	for name, app := range apps {
		if latest.App(name) != nil {
			continue
		}
		leaver := rollout.Leaver{
			Name: name, Labels: app.Labels, Step: app.Annotations[v1alpha1.AnnotationGivenStep],
			Deployed: releaseOf(app) != "" || app.Spec.Release == nil, Deleting: app.DeletionTimestamp != nil,
		}
		complete(&leaver)
		in.Leaving = append(in.Leaving, leaver)
	}
	if len(in.Leaving) == 0 {
		return
	}
	slices.SortFunc(in.Leaving, func(a, b rollout.Leaver) int { return cmp.Compare(a.Name, b.Name) })
	in.Roster, in.Guard = latest.Roster(), rollout.NewGuard(set.Spec.SyncPolicy, generator.HasPullRequests(set))
	in.Guard.Edited = set.Status.ObservedGeneration != set.Generation
}

// observeLeaver finds what keeps an app from being deleted, or its deletion from ending.
func (r *runner) observeLeaver(w *world, l *rollout.Leaver) {
	app := w.apps[l.Name]
	cluster := w.clusterOf(app.Spec.Destination, app)
	_, pinned := w.pinned[l.Name]
	switch {
	case l.Deleting:
		if ready := meta.FindStatusCondition(app.Status.Conditions, v1alpha1.ConditionReady); ready != nil && ready.Status != metav1.ConditionTrue {
			l.Cause, l.Stuck = clip(ready.Message), ready.Reason == v1alpha1.ReasonAwaitingConfirmation
		}
	case cluster == nil:
		// A cluster that the set may no longer see is still registered, and the deletion would reach it.
		l.Unregistered = app.Status.Cluster == "" || r.Hub.Cluster(app.Status.Cluster) == nil
	case pinned:
		l.HeldBy = "it is pinned; run flotilla rollout unpin " + r.name
	case suspension.Skipped(app):
		l.HeldBy = "it is suspended by its annotation " + v1alpha1.AnnotationSkipReconcile
	default:
		l.HeldBy = cmp.Or(clip(suspension.Why(r.Hub, suspension.OfApp(app, cluster))), r.barred(w, &release.App{Name: app.Name, Spec: app.Spec}, cluster))
	}
	if kept := w.kept[l.Name]; kept.lasting {
		l.HeldBy = cmp.Or(l.HeldBy, kept.why)
	} else {
		l.Awaits = kept.why
	}
}

// removedBy is the value of AnnotationRemovedBy on the apps that the set deletes.
func (r *runner) removedBy() string { return "set " + r.name }

// closedPreview reports whether an app leaves because its pull request has closed. Its own release's
// generators, unedited, then no longer give it. If they also read clusters or other services, only
// an app that stays on the same cluster shows that those are not the cause.
func closedPreview(set *v1alpha1.FleetSet, app *v1alpha1.FleetApp, own, latest *release.Release) bool {
	if own == nil || own.App(app.Name) != nil || !generator.HasPullRequests(set) {
		return false
	}
	cluster := hub.DestinationKey(app.Spec.Destination)
	return generator.OnlyPullRequestsVary(set) ||
		slices.ContainsFunc(latest.Apps, func(a release.App) bool { return hub.DestinationKey(a.Spec.Destination) == cluster })
}

// removals returns the writes that delete the apps whose turn has come.
func (r *runner) removals(w *world, decision rollout.Decision) []appWrite {
	byHand := r.set.DeletionTimestamp != nil && r.set.Annotations[v1alpha1.AnnotationRemovedBy] == ""
	var writes []appWrite
	for _, name := range decision.Delete[:min(len(decision.Delete), writesPerPass)] {
		app := w.apps[name]
		// A release that cannot be read is no evidence of anyone's word.
		own, _ := r.releases.Get(baseOf(app))
		asked := byHand || r.set.DeletionTimestamp == nil && closedPreview(r.set, app, own, w.releases[decision.Status.LatestRelease])
		writes = append(writes, appWrite{app: app, delete: true, unasked: !asked})
	}
	return writes
}

// reprieved returns the write that takes back the set's removal of an app that is wanted again, or nil.
// A deletion cannot be undone, so an app whose deletion has begun goes at once and leaves what it
// still has, such as claims that wait for a confirmation, to the app that is made in its place.
func (r *runner) reprieved(app *v1alpha1.FleetApp) *v1alpha1.FleetApp {
	if app == nil || app.Annotations[v1alpha1.AnnotationRemovedBy] != r.removedBy() {
		return nil
	}
	kept := *app
	switch {
	case app.DeletionTimestamp == nil:
		kept.Annotations = annotated(app.Annotations, v1alpha1.AnnotationRemovedBy, "")
	case slices.ContainsFunc(app.Finalizers, v1alpha1.IsResourcesFinalizer):
		kept.Finalizers = slices.DeleteFunc(slices.Clone(app.Finalizers), v1alpha1.IsResourcesFinalizer)
	default:
		return nil
	}
	return &kept
}

// deletions returns the writes for those apps of a deleted set whose turn it is. Under the Reverse
// order, that is when no app of a later step is left of all that are to go.
func (r *runner) deletions(w *world, names, all []string) []appWrite {
	strategy := r.set.Spec.Strategy
	position := func(string) int { return 0 }
	if strategy != nil && strategy.DeletionOrder == v1alpha1.DeleteReverse {
		steps := rollout.Steps(strategy)
		position = func(name string) int { return rollout.StepOf(steps, w.apps[name].Labels) }
	}
	last := -1
	for _, name := range all {
		last = max(last, position(name))
	}
	var writes []appWrite
	for _, name := range names {
		if app := w.apps[name]; app.DeletionTimestamp == nil && position(name) == last {
			writes = append(writes, appWrite{app: app, delete: true})
		}
	}
	return writes
}

// deleteApp honours preserveResourcesOnDeletion as the set has it now, even if the release that
// brings it has not reached this app.
func (r *runner) deleteApp(ctx context.Context, app *v1alpha1.FleetApp, unasked bool) error {
	spec := &r.set.Spec
	preserve := spec.SyncPolicy != nil && spec.SyncPolicy.PreserveResourcesOnDeletion && !slices.ContainsFunc(spec.Template.Metadata.Finalizers, v1alpha1.IsResourcesFinalizer)
	if !preserve && slices.ContainsFunc(app.Finalizers, v1alpha1.IsResourcesFinalizer) {
		var err error
		if preserve, err = r.abandons(ctx, app); err != nil {
			return err
		}
	}
	prepared := *app
	if preserve {
		prepared.Finalizers = slices.DeleteFunc(slices.Clone(app.Finalizers), v1alpha1.IsResourcesFinalizer)
	}
	if unasked {
		prepared.Annotations = annotated(app.Annotations, v1alpha1.AnnotationRemovedBy, r.removedBy())
	}
	if !sameMetadata(app, &prepared) {
		var err error
		if app, err = r.client.WriteApp(ctx, &prepared); err != nil {
			return err
		}
	}
	err := r.client.Delete(ctx, app, client.Preconditions(metav1.Preconditions{UID: &app.UID, ResourceVersion: &app.ResourceVersion}))
	if err == nil {
		r.log.Info("deleted an app", "app", app.Namespace+"/"+app.Name, "cluster", app.Status.Cluster, "release", r.set.Status.Release)
	}
	return err
}

// abandons reports whether an app goes only because its cluster's registration or flotilla does.
// Its objects then stay, even if the cluster is registered again before the app is gone.
func (r *runner) abandons(ctx context.Context, app *v1alpha1.FleetApp) (bool, error) {
	if r.set.DeletionTimestamp != nil {
		return r.Hub.Uninstalling(ctx, &v1alpha1.FleetSet{}, r.set.Namespace)
	}
	return app.Status.Cluster != "" && r.Hub.Cluster(app.Status.Cluster) == nil, nil
}
