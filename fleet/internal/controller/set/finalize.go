package set

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func (r *runner) addFinalizer(ctx context.Context) error {
	if slices.Contains(r.set.Finalizers, v1alpha1.FinalizerApps) {
		return nil
	}
	return r.setFinalizers(ctx, append(slices.Clone(r.set.Finalizers), v1alpha1.FinalizerApps))
}

func (r *runner) setFinalizers(ctx context.Context, finalizers []string) error {
	set := r.set.DeepCopy()
	set.Finalizers = finalizers
	if err := r.client.Patch(ctx, set, client.MergeFromWithOptions(r.set, client.MergeFromWithOptimisticLock{})); err != nil {
		return client.IgnoreNotFound(err)
	}
	r.set = set
	return nil
}

// retire is the pass of a set that has left its parent's source, or is deleted. It reports whether the
// rollout is to go on, to delete the apps step by step. cached is the set as the cache has it.
func (r *runner) retire(ctx context.Context, w *world, cached *v1alpha1.FleetSet) (stepwise bool, err error) {
	r.waitsOnOthers.Store(true)
	switch {
	case r.set.DeletionTimestamp == nil:
		return false, r.awaitRemoval(ctx, w)
	case cached.DeletionTimestamp == nil:
		// A cache that lacks the deletion may also lack the successor that was applied just before.
		return false, nil
	case len(w.apps) == 0 || slices.Contains(r.set.Finalizers, metav1.FinalizerOrphanDependents):
		return false, r.finalize(ctx, w)
	}
	// Every set goes with flotilla, and leaves its objects.
	if uninstalling, err := r.Hub.Uninstalling(ctx, &v1alpha1.FleetSet{}, r.set.Namespace); err != nil {
		return false, err
	} else if uninstalling {
		return false, r.finalize(ctx, w)
	}
	if err := r.dropReplaced(ctx, w); err != nil {
		return false, err
	}
	if removed(r.set) && len(w.apps) > 0 {
		return true, nil
	}
	if err := r.keepForSuccessors(ctx, w); err != nil {
		return false, err
	}
	return false, r.finalize(ctx, w)
}

// finalize deletes the apps of a deleted set, and then its releases and actions. With
// --cascade=orphan all of them stay, for a new set of the same name to adopt.
func (r *runner) finalize(ctx context.Context, w *world) error {
	if !slices.Contains(r.set.Finalizers, v1alpha1.FinalizerApps) || r.build.running {
		return nil
	}
	if !slices.Contains(r.set.Finalizers, metav1.FinalizerOrphanDependents) {
		if names := slices.Sorted(maps.Keys(w.apps)); len(names) > 0 {
			writes := r.deletions(w, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return w.kept[name].why != "" }), names)
			return cmp.Or(r.write(ctx, writes[:min(len(writes), writesPerPass)]), r.publish(ctx, r.reportDeletion(w, names), false))
		}
		if err := r.removeRecords(ctx); err != nil {
			return err
		}
	}
	return r.setFinalizers(ctx, slices.DeleteFunc(slices.Clone(r.set.Finalizers), func(f string) bool { return f == v1alpha1.FinalizerApps }))
}

func (r *runner) removeRecords(ctx context.Context) error {
	// The garbage collector may have orphaned the apps before this replica saw that it was asked to.
	var left v1alpha1.FleetAppList
	err := r.client.List(ctx, &left, client.InNamespace(r.set.Namespace), client.MatchingLabels{v1alpha1.LabelSet: r.name}, client.Limit(1))
	if err != nil || len(left.Items) > 0 {
		return err
	}
	return cmp.Or(r.releases.Trim(ctx, 0, nil), r.trimActions(ctx, 0))
}

func (r *runner) reportDeletion(w *world, names []string) v1alpha1.FleetSetStatus {
	name := names[max(slices.IndexFunc(names, func(name string) bool { return w.apps[name].DeletionTimestamp != nil }), 0)]
	message := fmt.Sprintf("the set is deleted once its %d apps are, such as %s", len(names), name)
	if app := w.apps[name]; app.Status.OperationState != nil && !app.Status.OperationState.Phase.Completed() {
		message += ": " + clip(app.Status.OperationState.Message)
	}
	if i := slices.IndexFunc(names, func(name string) bool { return w.kept[name].why != "" }); i >= 0 {
		message = fmt.Sprintf("the set is deleted once its %d apps are; app %s is not deleted yet: %s", len(names), names[i], w.kept[names[i]].why)
	}
	status := *r.set.Status.DeepCopy()
	r.hold(&status, v1alpha1.RolloutProgressing, "Deleting", message)
	r.setCondition(&status, v1alpha1.ConditionReady, false, "Deleting", message)
	return status
}
