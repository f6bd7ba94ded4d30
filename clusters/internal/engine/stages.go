package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/cache"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/engine/decide"
	"flotilla.dev/flotilla/clusters/internal/engine/desired"
	"flotilla.dev/flotilla/clusters/internal/engine/ledger"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// healthGrace is for a controller to notice that what it found broken has been mended.
const healthGrace = 5 * time.Second

// stageRunner goes through an operation's waves.
type stageRunner struct {
	cache     *cache.Cache
	op        *model.Operation
	journal   *journal
	preflight *preflight
	writer    *writer
	hooks     *hookRunner
	monitor   *monitor
	diagnoses *table[incarnation, diagnosis]
}

// run applies each stage, and waits for its hooks. All but the last must be healthy too.
func (s *stageRunner) run(ctx context.Context, stages []decide.Stage) error {
	all := decide.Tasks(stages)
	for _, t := range all {
		// The server is not asked again for what an earlier call found absent: it refuses the creation if that has changed.
		if !t.Hook && s.preflight.survey.Work[t.Key] == decide.Creation && !s.journal.Touched(t.Key) {
			s.writer.absent.set(t.Ref, true)
		}
	}
	if err := s.preflight.findWork(ctx, all); err != nil {
		return err
	}
	stages = decide.Remaining(stages, s.journal.Ledger)
	for i, stage := range stages {
		for _, tier := range stage.Tiers {
			if err := s.runTier(ctx, stage, tier, all); err != nil {
				return err
			}
		}
		if err := s.await(ctx, stage, !s.op.Heal && i < len(stages)-1); err != nil {
			return err
		}
	}
	return s.hooks.release(ctx, false)
}

func (s *stageRunner) runTier(ctx context.Context, stage decide.Stage, tier, all []*decide.Task) error {
	if err := s.preflight.beforeTier(ctx, tier, all); err != nil {
		return err
	}
	if err := s.reserve(ctx, stage, tier, all); err != nil {
		return err
	}
	defer s.followSchemas(decide.Filter(tier, func(t *decide.Task) bool { return !s.journal.Touched(t.Key) }))
	err := s.journal.eachTask(ctx, tier, func(ctx context.Context, t *decide.Task) error {
		if t.Hook {
			return s.hooks.start(ctx, t)
		}
		return s.writer.apply(ctx, t)
	})
	if err = syncerr.Merge(s.writer.applyDeferred(ctx, tier, "applying "+stage.Name), err); err == nil && !s.op.Heal {
		decide.RecordChildren(s.journal.Ledger, tier)
	}
	return err
}

func (s *stageRunner) reserve(ctx context.Context, stage decide.Stage, tier, all []*decide.Task) error {
	if next := decide.Reservation(s.op, s.journal.Ledger, stage, tier, all); next != nil {
		return s.journal.commit(ctx, next, "applying "+stage.Name)
	}
	return s.journal.beforeWrite(ctx)
}

// followSchemas renews the watches of the kinds that were just written under a changed CRD.
// A watch from before the change would show the objects without their new fields, as if they had drifted.
func (s *stageRunner) followSchemas(tasks []*decide.Task) {
	renewed := map[schema.GroupKind]bool{}
	for _, t := range tasks {
		if kind := plan.Kind(t.Ref); !renewed[kind] && s.journal.Touched(t.Key) && decide.DefinedNow(s.journal.Ledger, t) {
			renewed[kind] = true
			s.cache.Relist(kind)
		}
	}
}

// await waits for a stage's hooks and, if asked to, for its objects to be healthy.
func (s *stageRunner) await(ctx context.Context, stage decide.Stage, healthy bool) error {
	running := len(s.journal.RunningHooks())
	awaited := decide.Filter(stage.Tasks, func(t *decide.Task) bool { return t.Hook || healthy && !t.IgnoreHealth })
	err := s.journal.eachTask(ctx, awaited, func(ctx context.Context, t *decide.Task) error {
		if t.Hook {
			return s.hooks.watch(ctx, s.journal.Result(t.Key))
		}
		return s.awaitHealth(ctx, t, stage.Name)
	})
	return syncerr.Merge(s.hooks.release(ctx, len(s.journal.RunningHooks()) < running), err)
}

// awaitLast waits for the last stage to be healthy, which run does not.
func (s *stageRunner) awaitLast(ctx context.Context, stages []decide.Stage) error {
	if len(stages) == 0 {
		return nil
	}
	return s.await(ctx, stages[len(stages)-1], true)
}

func (s *stageRunner) awaitHealth(ctx context.Context, t *decide.Task, stage string) error {
	write, err := s.writer.read(ctx, t)
	if err != nil {
		return err
	}
	if write.Live == nil {
		deleted := syncerr.ErrDeleted
		if t.Ref.Kind == "Job" || t.Ref.Kind == "Pod" {
			deleted = syncerr.ErrDeletedRun
		}
		return syncerr.Refuse("%w while %s waited for it to be healthy", deleted, stage)
	}
	state, after := s.monitor.observe(ctx, write.Live).HealthStatus, syncerr.Later
	switch state.Status {
	case v1alpha1.HealthHealthy:
		return nil
	case v1alpha1.HealthDegraded:
		if !s.journal.timers.within(healthGrace, t.Key, "degraded") {
			return syncerr.Refuse("it is Degraded, so the operation stops at %s: %s", stage, s.monitor.withCause(ctx, write.Live, decide.Describe(state)))
		}
		after = syncerr.Shortly
	}
	return syncerr.WaitFor(after, "%s of %s to be healthy: %s", t.Ref, stage, s.monitor.stuck(ctx, write.Live, state, s.diagnoses))
}

// windUp ends a failed attempt. It lets running hooks finish, and runs the SyncFail hooks of the target,
// unless that is nil.
func (s *stageRunner) windUp(ctx context.Context, stages []decide.Stage, target *desired.Target) error {
	unfinished := decide.Filter(s.journal.RunningHooks(), func(result v1alpha1.ObjectResult) bool { return ledger.KeyOf(result).Phase != directive.SyncFail })
	if err := s.hooks.finish(ctx, unfinished, s.hooks.watch); err != nil {
		return err
	}
	if target != nil {
		if err := s.runFailureHooks(ctx, decide.FailureStages(target, s.op, s.journal.Ledger)); err != nil {
			return err
		}
	}
	return cmp.Or(s.hooks.cleanUp(ctx, stages, directive.OnFailure), syncerr.ErrFailed)
}

// runFailureHooks runs every stage, even after one of them has failed: each may be someone's alarm.
func (s *stageRunner) runFailureHooks(ctx context.Context, stages []decide.Stage) error {
	for _, stage := range stages {
		for _, tier := range stage.Tiers {
			if err := s.reserve(ctx, stage, tier, nil); err != nil {
				return err
			}
			start := func(ctx context.Context, t *decide.Task) error {
				return syncerr.IgnoreFailed(s.journal.judge(t, s.hooks.start(ctx, t)))
			}
			if err := each(ctx, tier, start); err != nil {
				return err
			}
		}
		if err := s.hooks.finish(ctx, decide.Results(s.journal.Ledger, stage.Tasks), s.hooks.watch); err != nil {
			return err
		}
	}
	outcome := directive.OnSuccess
	if slices.ContainsFunc(decide.Results(s.journal.Ledger, decide.Tasks(stages)), ledger.Failed) {
		outcome = directive.OnFailure
	}
	return s.hooks.cleanUp(ctx, stages, outcome)
}
