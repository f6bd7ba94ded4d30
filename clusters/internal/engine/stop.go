package engine

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/mark"
)

// BegunHooks says what a terminated operation does with the hooks that have begun to run. Those that
// have not are always deleted.
type BegunHooks int

// The ways to deal with them.
const (
	// DeleteHooks deletes them, and waits until their pods have stopped.
	DeleteHooks BegunHooks = iota
	// AwaitHooks waits until they have finished.
	AwaitHooks
	// LeaveHooks lets them run on unwatched.
	LeaveHooks
)

func (p *pass) terminate(ctx context.Context) error {
	if err := p.stopHooks(ctx); err != nil {
		return err
	}
	return refuse("the operation was terminated")
}

// stopHooks brings the running hooks to an end, and lets go of all.
func (p *pass) stopHooks(ctx context.Context) error {
	err := each(ctx, p.ledger.where(runningHook), p.stopHook)
	if err := merge([]error{p.releaseHooks(ctx, false), err}); err != nil || !p.op.Terminate && !p.op.Final {
		return err
	}
	if len(p.ledger.where(runningHook)) > 0 {
		return nil // A hook that is left to run may need the others.
	}
	// The operation has failed. Its manifests may be gone, so each hook itself says whether it is to go.
	created := p.ledger.where(func(result v1alpha1.ObjectResult) bool {
		return result.HookPhase.Completed() && result.Status == v1alpha1.ResultSynced
	})
	return p.discardHooks(ctx, created, func(result v1alpha1.ObjectResult, hook *unstructured.Unstructured) bool {
		moments := directive.OnFailure
		if p.op.Begun == AwaitHooks && !failure(result) {
			// Nothing went wrong that anyone would want to look into.
			moments |= directive.OnSuccess
		}
		asks, err := directive.Of(hook)
		return err == nil && asks.Cleanup&moments != 0
	})
}

func (p *pass) stopHook(ctx context.Context, result v1alpha1.ObjectResult) error {
	if err := p.watchHook(ctx, result); !is[wait](err) {
		return ignoreFailed(err)
	}
	live, err := p.hookOf(ctx, result)
	if err != nil {
		return err
	}
	if live != nil && !terminating(live) {
		if p.op.Begun != DeleteHooks {
			err = p.awaitEnd(ctx, subject(result), live)
		}
		switch {
		case err == nil && runsOnce(result.ObjectRef):
			err = p.discard(ctx, live)
		case err == nil:
			err = p.discardHook(ctx, live)
		case is[wait](err) && p.op.Begun == LeaveHooks:
			return p.release(ctx, live)
		}
		if err != nil {
			return err
		}
	}
	if err := p.awaitPods(ctx, result, live); err != nil && p.op.Begun != LeaveHooks {
		return err
	}
	result.HookPhase, result.Message = v1alpha1.OperationFailed, "terminated"
	p.ledger.record(result)
	return nil
}

// ReleaseLateHooks takes the finalizer off the app's hooks that belong to no running operation, and
// deletes those that run nothing. A request of a former owner can create one at any time. running is
// the ID of the app's running operation, or empty.
func (e *Engine) ReleaseLateHooks(ctx context.Context, app App, running string) error {
	ctx = connect.As(ctx, app.User)
	var late []*unstructured.Unstructured
	for _, hook := range e.Cache.HeldHooks(ctx, app.Name) {
		operation, _, _ := strings.Cut(runOf(hook), " ")
		if trace, _ := e.traceOn(&app, hook); operation != running && (app.Yields == nil || !app.Yields(trace)) && app.permits(mark.Ref(hook), nil) == nil {
			late = append(late, hook)
		}
	}
	return each(ctx, late, func(ctx context.Context, hook *unstructured.Unstructured) error {
		err := e.awaitEnd(ctx, "a late hook", hook)
		if err == nil && runsOnce(mark.Ref(hook)) {
			return e.discard(ctx, hook)
		}
		return e.release(ctx, hook)
	})
}
