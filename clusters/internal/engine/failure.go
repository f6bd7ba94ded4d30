package engine

import (
	"context"
	"errors"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/directive"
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
	if (p.final() || p.op.Alarm) && p.runsHooks() {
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
