package suspension

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

// Resumption is what resuming a scope would lift, and what would follow.
type Resumption struct {
	// Suspensions are those of exactly that scope, expired ones included.
	Suspensions []v1alpha1.FleetSuspension
	// Changes are what flotilla would then write, by the apps' statuses.
	Changes []Change
	// Remaining describes the other suspensions that go on holding some of the apps.
	Remaining []string

	hub client.Client
	// skipped is the app to take Argo CD's annotation from, or nil.
	skipped *v1alpha1.FleetApp
}

// Change is one thing that an app would do to its cluster.
type Change struct{ App, Cluster, What string }

// Plan reads what resuming a scope would do. It fails if the scope is not suspended.
func Plan(ctx context.Context, c client.Client, namespace string, scope v1alpha1.SuspensionScope) (*Resumption, error) {
	var list v1alpha1.FleetSuspensionList
	if err := c.List(ctx, &list, client.InNamespace(namespace)); err != nil {
		return nil, fmt.Errorf("list the suspensions in namespace %s: %w", namespace, err)
	}
	apps, err := hub.AppsFrom(ctx, c, namespace)
	if err != nil {
		return nil, err
	}
	// Someone who may not read clusters knows them by the names in the apps.
	names := []string{scope.Cluster}
	if cluster, err := registry.Named(ctx, c, namespace, scope.Cluster); err == nil {
		names = OfCluster(cluster).Clusters
	}
	r := &Resumption{hub: c}
	var others []v1alpha1.FleetSuspension
	for _, s := range list.Items {
		if s.Spec.SuspensionScope == scope || scope.Cluster != "" && slices.Contains(names, s.Spec.Cluster) {
			r.Suspensions = append(r.Suspensions, s)
		} else if !Expired(&s, time.Now()) {
			others = append(others, s)
		}
	}
	wanted := &v1alpha1.FleetSuspension{Spec: v1alpha1.FleetSuspensionSpec{SuspensionScope: scope}}
	wanted.Namespace, wanted.Spec.Cluster = namespace, names[0]
	for i := range apps {
		app := &apps[i]
		subject := OfApp(app, nil)
		subject.Clusters = []string{app.Status.Cluster, app.Status.ClusterDisplayName(), app.Spec.Destination.Name}
		if Covers(wanted, namespace, subject) {
			r.add(app, scope, slices.DeleteFunc(slices.Clone(others), func(s v1alpha1.FleetSuspension) bool { return !Covers(&s, namespace, subject) }))
		}
	}
	slices.Sort(r.Remaining)
	r.Remaining = slices.Compact(r.Remaining)
	if len(r.Suspensions) == 0 && r.skipped == nil {
		return nil, fmt.Errorf("%s", strings.Join(append([]string{fmt.Sprintf("%s has no suspension of its own in namespace %s", Name(scope), namespace)}, r.Remaining...), "; "))
	}
	return r, nil
}

func (r *Resumption) add(app *v1alpha1.FleetApp, scope v1alpha1.SuspensionScope, holding []v1alpha1.FleetSuspension) {
	for i := range holding {
		r.Remaining = append(r.Remaining, Describe(&holding[i]))
	}
	if Skipped(app) {
		if scope.App == "" {
			r.Remaining = append(r.Remaining, fmt.Sprintf("app %s has the annotation %s", app.Name, v1alpha1.AnnotationSkipReconcile))
			return
		}
		r.skipped = app
	}
	if len(holding) == 0 {
		for _, what := range pending(app) {
			r.Changes = append(r.Changes, Change{App: app.Name, Cluster: app.Status.ClusterDisplayName(), What: what})
		}
	}
}

// pending lists what an app would write as soon as it may.
func pending(app *v1alpha1.FleetApp) (changes []string) {
	status, automation := &app.Status, app.Spec.SyncPolicy.Automation()
	ready := v1alpha1.Readiness(status.Conditions)
	switch op := status.OperationState; {
	case app.DeletionTimestamp != nil:
		return []string{fmt.Sprintf("its %d objects would be deleted, as the app is", len(status.Inventory))}
	case ready.Reason == v1alpha1.ReasonOvertaken, ready.Reason == v1alpha1.ReasonWaitingForStep:
		return nil
	case op != nil && !op.Phase.Completed():
		changes = append(changes, fmt.Sprintf("operation %d would go on", op.Number))
	case automation == nil && (app.Spec.Release == nil || !app.Spec.Release.Sync):
		return nil
	case status.Sync.Status == v1alpha1.SyncUnknown || meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionSuspended) == nil:
		return []string{"not known: " + cmp.Or(ready.Message, "it has no status")}
	case status.Ledger.Kept != "":
		return nil
	}
	verb := "would be reverted to the source, or updated from it"
	if automation == nil || !automation.SelfHeal {
		verb = "would be overwritten if the source has changed, or when it next does"
	}
	for _, r := range status.Resources {
		switch {
		case r.Status != v1alpha1.SyncOutOfSync:
		case r.RequiresPruning && automation != nil && automation.Prune:
			changes = append(changes, r.String()+" would be pruned")
		case r.RequiresPruning:
		case r.Health != nil && r.Health.Status == v1alpha1.HealthMissing:
			changes = append(changes, r.String()+" would be created")
		case len(status.Inventory) == 0:
			changes = append(changes, r.String()+" would be taken over, and changed if it differs from the source")
		default:
			changes = append(changes, r.String()+" "+verb)
		}
	}
	return changes
}

// Do lifts what Plan found, and no suspension that was made since.
func (r *Resumption) Do(ctx context.Context) error {
	for i := range r.Suspensions {
		s := &r.Suspensions[i]
		if err := r.hub.Delete(ctx, s, client.Preconditions{UID: &s.UID}); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("delete FleetSuspension %s: %w", s.Name, err)
		}
	}
	if app := r.skipped; app != nil {
		patch := client.MergeFrom(app.DeepCopy())
		delete(app.Annotations, v1alpha1.AnnotationSkipReconcile)
		if err := r.hub.Patch(ctx, app, patch); err != nil {
			return fmt.Errorf("remove the annotation %s from app %s: %w", v1alpha1.AnnotationSkipReconcile, app.Name, err)
		}
	}
	return nil
}
