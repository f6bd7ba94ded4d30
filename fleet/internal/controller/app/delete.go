package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

// cascades reports whether the app is being deleted, and its objects with it.
func cascades(app *v1alpha1.FleetApp) bool {
	return app.DeletionTimestamp != nil && slices.ContainsFunc(app.Finalizers, v1alpha1.IsResourcesFinalizer)
}

// removed reports whether the app's deletion is its set's or its parent's doing, and no person's word.
func removed(app *v1alpha1.FleetApp) bool {
	return cascades(app) && app.Annotations[v1alpha1.AnnotationRemovedBy] != ""
}

func deletesInBackground(app *v1alpha1.FleetApp) bool {
	return slices.Contains(app.Finalizers, v1alpha1.FinalizerResources+"/background")
}

// delete removes the app's objects, and then the finalizer of an app that is being deleted.
func (p *pass) delete(ctx context.Context, state clusters.State) error {
	p.found.problem = &problem{v1alpha1.ReasonAppDeleting, "deleting the app's objects"}
	p.good = nil
	untouched := p.progress.OperationState == nil && len(p.progress.Inventory) == 0
	if !untouched && !p.observed {
		if may, err := p.mayDelete(ctx); !may {
			return err
		}
		if !state.Connected {
			p.found.problem = p.unreachable(state)
			p.found.problem.message += "; the app's objects are deleted when it is back, or remove the finalizer to leave them"
			return nil
		}
		p.caps = p.session.capabilities(state)
		p.noteDemand()
		err := p.operate(ctx)
		if op := p.progress.OperationState; err != nil || !op.Deletion || op.Phase != v1alpha1.OperationSucceeded {
			if waits := awaited(p.app.Name, p.progress.Inventory, p.deletions.doubt); waits != nil && op.Deletion && op.RetryAt == nil {
				p.found.problem = waits
			}
			return err
		}
	}
	if !cascades(p.app) {
		_, why, _ := strings.Cut(p.app.Annotations[v1alpha1.AnnotationEvict], " ")
		p.found.problem = &problem{v1alpha1.ReasonEvicted, "the app's objects have been evicted from its cluster " + why}
		return nil
	}
	if left := p.progress.LeftBehind; len(left) > 0 && removed(p.app) {
		// Nothing else knows of them.
		p.found.problem = &problem{v1alpha1.ReasonAwaitingConfirmation, fmt.Sprintf(
			"the app goes once the %d objects that it left on cluster %s are dealt with: run flotilla app confirm %s --left-behind, or flotilla app keep %[3]s --left-behind",
			left[0].Count, left[0].Cluster, p.app.Name)}
		return nil
	}
	if err := removeFinalizer(ctx, p.session.Hub, p.app); err != nil {
		return err
	}
	p.found.released = true
	return nil
}

// deletionTarget returns the render whose hooks the deletion runs and sweeps up. It has no objects
// where none is needed.
func (p *pass) deletionTarget(ctx context.Context, pins []string) (*target, error) {
	if len(pins) > 0 {
		t, err := p.renderAt(ctx, pins)
		if err == nil || errors.Is(err, errPending) || p.progress.Ledger.DeleteHooks {
			return t, err
		}
	}
	if p.bare == nil || p.bare.spec != p.spec {
		p.bare = &target{spec: p.spec}
	}
	return p.bare, nil
}

func (p *pass) beginDeletion() {
	p.lookout.drop()
	op := v1alpha1.OperationState{
		Operation: v1alpha1.Operation{InitiatedBy: v1alpha1.Initiator{Automated: true}},
		Deletion:  true, Pins: p.progress.Ledger.SyncedPins, Message: "deleting the app's objects",
	}
	operation.Begin(&p.progress, p.app.UID, op, operation.Digests{}, p.now())
}

// removeFinalizer fails if the app has changed since it was read.
func removeFinalizer(ctx context.Context, hub client.Client, app *v1alpha1.FleetApp) error {
	updated := app.DeepCopy()
	updated.Finalizers = slices.DeleteFunc(updated.Finalizers, v1alpha1.IsResourcesFinalizer)
	if err := hub.Patch(ctx, updated, client.MergeFromWithOptions(app, client.MergeFromWithOptimisticLock{})); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("remove the app's finalizer on the hub: %w", err)
	}
	return nil
}

// leave forgets an app that is gone, or has gone to another cluster. Its objects stay, and a hook
// that has begun runs on, but one that nobody will ever collect must not keep its finalizer.
func (s *session) leave(ctx context.Context, e *entry) {
	defer s.removeEntry(e)
	op := e.started
	if op == nil || op.Phase.Completed() || !s.state().Connected {
		return
	}
	p := &pass{entry: e, session: s}
	call := clusterOperation(op)
	call.Terminate, call.Begun = true, clusters.LeaveHooks
	call.Checkpoint = func(context.Context, clusters.Progress) error { return nil }
	if _, err := s.Cluster.Sync(ctx, p.clusterApp(nil, nil), call); err != nil {
		s.log.Warn("cannot stop the hooks of an app that has left", "app", e.key.String(), "error", err)
	}
}
