package engine

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/mark"
)

// windUp ends a failed attempt. It lets running hooks finish, and if no retry follows it runs the
// hooks of the given phases.
func (p *pass) windUp(ctx context.Context, stages []stage, phases ...directive.Phase) error {
	var unfinished []v1alpha1.ObjectResult
	for _, result := range p.ledger.where(runningHook) {
		if !slices.Contains(phases, directive.Phase(result.SyncPhase)) {
			unfinished = append(unfinished, result)
		}
	}
	err := each(ctx, unfinished, func(ctx context.Context, result v1alpha1.ObjectResult) error {
		return ignoreFailed(p.watchHook(ctx, result))
	})
	if err := merge([]error{p.releaseHooks(ctx, false), err}); err != nil {
		return err
	}
	if p.op.Final && p.runsHooks() {
		onFailure := p.stages(func(obj *object) bool { return obj.Hook }, phases...)
		if err := p.runFailureHooks(ctx, onFailure); err != nil {
			return err
		}
	}
	if err := p.cleanUpHooks(ctx, stages, directive.OnFailure); err != nil {
		return err
	}
	return errFailed
}

// runFailureHooks runs every stage, even after one of them has failed: each may be someone's alarm.
func (p *pass) runFailureHooks(ctx context.Context, stages []stage) error {
	for _, s := range stages {
		for _, tier := range s.tiers {
			if err := p.reserve(ctx, s, tier, nil); err != nil {
				return err
			}
			err := each(ctx, tier, func(ctx context.Context, t *task) error { return ignoreFailed(p.judge(t, p.startHook(ctx, t))) })
			if err != nil {
				return err
			}
		}
		err := each(ctx, s.tasks, func(ctx context.Context, t *task) error {
			return ignoreFailed(p.watchHook(ctx, p.ledger.result(t.key)))
		})
		if err := merge([]error{p.releaseHooks(ctx, false), err}); err != nil {
			return err
		}
	}
	moment := directive.OnSuccess
	if slices.ContainsFunc(tasksOf(stages), func(t *task) bool { return failure(p.ledger.result(t.key)) }) {
		moment = directive.OnFailure
	}
	return p.cleanUpHooks(ctx, stages, moment)
}

func ignoreFailed(err error) error {
	if errors.Is(err, errFailed) {
		return nil
	}
	return err
}

func (p *pass) terminate(ctx context.Context) error {
	if err := p.stopHooks(ctx); err != nil {
		return err
	}
	return refuse("the operation was terminated")
}

// stopHooks deletes the hooks that still run, and lets go of all.
func (p *pass) stopHooks(ctx context.Context) error {
	err := each(ctx, p.ledger.where(runningHook), func(ctx context.Context, result v1alpha1.ObjectResult) error {
		if err := p.watchHook(ctx, result); !is[wait](err) {
			return ignoreFailed(err)
		}
		live, err := p.hookOf(ctx, result)
		if live != nil {
			err = p.discard(ctx, live)
		}
		if err == nil {
			result.HookPhase, result.Message = v1alpha1.OperationFailed, "terminated"
			p.ledger.record(result)
		}
		return err
	})
	if err := merge([]error{p.releaseHooks(ctx, false), err}); err != nil || !p.op.Terminate && !p.op.Final {
		return err
	}
	// The operation has failed. Its manifests may be gone, so each hook itself says whether it is to go.
	created := p.ledger.where(func(result v1alpha1.ObjectResult) bool {
		return result.HookPhase.Completed() && result.Status == v1alpha1.ResultSynced
	})
	return p.discardHooks(ctx, created, func(hook *unstructured.Unstructured) bool {
		asks, err := directive.Of(hook)
		return err == nil && asks.Cleanup&directive.OnFailure != 0 && !protects(asks, mark.Ref(hook))
	})
}
