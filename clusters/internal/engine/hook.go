package engine

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// A hook's result goes through these states, and the hook is created only in the first two:
//
//	no result
//	Running, no status   on the hub before an announced hook is created, so that Terminate finds it
//	Running, Synced      the server has it
//	Succeeded or Failed  on the hub before the finalizer is taken off
//
// The finalizer keeps a guarded hook in the cluster from its creation to the last state. So one
// that is absent in the second state has never been there, unless Terminate has deleted it.

// guarded reports whether the task is a hook that does something when it is created.
func (t *task) guarded() bool { return t.Hook && plan.IsActive(t.Ref) }

// announced reports whether the task is a hook that the end of its operation has to deal with.
func (t *task) announced() bool {
	return t.guarded() || t.Hook && t.Cleanup&(directive.OnSuccess|directive.OnFailure) != 0
}

func runningHook(result v1alpha1.ObjectResult) bool {
	return result.HookPhase == v1alpha1.OperationRunning
}

func (p *pass) runName(phase directive.Phase, attempt int64) string {
	return fmt.Sprintf("%s %s %d", p.op.ID, phase, attempt)
}

func runOf(obj *unstructured.Unstructured) string {
	run, _, _ := unstructured.NestedString(obj.Object, "metadata", "annotations", v1alpha1.AnnotationHookRun)
	return run
}

// namesake returns the object under a hook's name, and whether it is that run of the hook.
// The cache is believed only when it says so.
func (p *pass) namesake(ctx context.Context, result v1alpha1.ObjectResult) (*unstructured.Unstructured, bool, error) {
	if p.app.permits(result.ObjectRef, nil) != nil {
		return nil, false, nil
	}
	run := p.runName(directive.Phase(result.SyncPhase), result.Attempt)
	live, _ := p.Cache.Get(ctx, result.ObjectRef, result.Version)
	if live != nil && runOf(live) == run && p.otherApp(live, p.app.Name) == "" {
		return live, true, nil
	}
	live, err := p.fresh(ctx, result.ObjectRef, result.Version)
	if live == nil {
		return nil, false, err
	}
	// A hook may lose its annotations to the very program that it runs.
	stripped := runOf(live) == "" && (held(live) || runningHook(result) && result.Status == v1alpha1.ResultSynced)
	return live, (runOf(live) == run || stripped) && p.otherApp(live, p.app.Name) == "", nil
}

// hookOf returns the object of a hook's run, or nil.
func (p *pass) hookOf(ctx context.Context, result v1alpha1.ObjectResult) (*unstructured.Unstructured, error) {
	live, same, err := p.namesake(ctx, result)
	if !same {
		return nil, err
	}
	return live, nil
}

// startHook creates a hook, unless this operation has.
func (p *pass) startHook(ctx context.Context, t *task) error {
	if known := p.ledger.result(t.key); known.Status != "" || known.HookPhase.Completed() {
		return nil
	}
	if t.problem != nil {
		return refusal{t.problem}
	}
	result := t.result("", "created")
	result.HookPhase, result.Attempt = v1alpha1.OperationRunning, p.op.Attempt
	live, same, err := p.namesake(ctx, result)
	if err != nil {
		return err
	}
	if !same {
		if live, err = p.makeRoom(ctx, t, live); err != nil {
			return err
		}
		accepted, err := p.send(ctx, t, live, false)
		if err != nil {
			return err
		}
		p.Cache.Wrote(accepted)
	}
	result.Status = v1alpha1.ResultSynced
	p.ledger.record(result)
	return nil
}

// makeRoom deals with the object that has a hook's name. It returns it if the hook is applied over it.
func (p *pass) makeRoom(ctx context.Context, t *task, old *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if old == nil {
		return nil, nil
	}
	if err := p.mayTake(p.app, old); err != nil {
		return nil, err
	}
	if other := p.otherApp(old, p.app.Name); other != "" && held(old) {
		return nil, waitFor(shortly, "app %s to finish with its hook %s, which has finalizer %s", other, t.key.Ref, v1alpha1.FinalizerHook)
	}
	// Applying over an old Job would run nothing, and pass off its result as new.
	switch {
	case terminating(old):
	case !runsOnce(t.Ref):
		if t.protected() || t.Cleanup&directive.BeforeCreation == 0 {
			return old, nil
		}
		if verdict, err := hookVerdict(ctx, p.Engine, old, false); err != nil || verdict.Action != deletion.Delete {
			return old, err
		}
	case p.hookHealth(old).Status == v1alpha1.HealthProgressing:
		if err := p.awaitEnd(ctx, "the last run of hook "+t.key.Ref.String(), old); err != nil {
			return nil, err
		}
	}
	return nil, p.clear(ctx, old)
}

// discardHook deletes a hook, unless it has to stay. A claim may be bound while this is under way.
func (e *Engine) discardHook(ctx context.Context, hook *unstructured.Unstructured) error {
	return e.persist(ctx, hook, func(hook *unstructured.Unstructured) error {
		if verdict, err := hookVerdict(ctx, e, hook, false); err != nil || verdict.Action != deletion.Delete {
			return err
		}
		return e.remove(ctx, hook, metav1.DeletePropagationBackground)
	})
}

func runsOnce(ref v1alpha1.ObjectRef) bool { return isJob(ref) || endsByPhase(ref) }

// endsByPhase holds for the kinds that may count as healthy while they run, and tell their end in status.phase.
func endsByPhase(ref v1alpha1.ObjectRef) bool {
	return isPod(ref) || ref.Group == "argoproj.io" && ref.Kind == "Workflow"
}

// watchHook records a running hook's end, or returns the wait for it.
func (p *pass) watchHook(ctx context.Context, result v1alpha1.ObjectResult) error {
	if !runningHook(result) {
		return nil
	}
	live, err := p.hookOf(ctx, result)
	if err != nil {
		return err
	}
	if result.HookPhase = v1alpha1.OperationFailed; live != nil && result.Status == "" {
		// The last owner created it, and did not live to say so.
		result.Status = v1alpha1.ResultSynced
	}
	switch state := p.hookHealth(live); {
	case live == nil && result.Status == "":
		// The last owner may have created and deleted it, and said neither.
		if err := p.awaitPods(ctx, result, nil); err != nil {
			return err
		}
		result.HookPhase, result.Message = "", "not started"
	case state.Status == v1alpha1.HealthHealthy:
		result.HookPhase, result.Status, result.Message = v1alpha1.OperationSucceeded, v1alpha1.ResultSynced, "succeeded"
	case state.Status == v1alpha1.HealthDegraded:
		result.Message = withCause(clip(describe(state)), p.explain(ctx, live))
	case live == nil, terminating(live):
		// The finalizer keeps a Job's pods from being deleted.
		if live != nil {
			if err := p.release(ctx, live); err != nil {
				return err
			}
		}
		if err := p.awaitPods(ctx, result, live); err != nil {
			return err
		}
		result.Message = "it was deleted before it finished"
	default:
		return waitFor(later, "%s: %s", subject(result), p.stuck(ctx, live, state))
	}
	p.ledger.record(result)
	if failure(result) {
		return errFailed
	}
	return nil
}

// hookHealth is Healthy for a hook that has succeeded and Degraded for one that has failed, even
// if its time to live has since run out.
func (p *pass) hookHealth(live *unstructured.Unstructured) v1alpha1.HealthStatus {
	if live == nil {
		return v1alpha1.HealthStatus{Status: v1alpha1.HealthMissing}
	}
	hook := live.DeepCopy()
	hook.SetDeletionTimestamp(nil)
	state := p.healthOf(hook)
	if deletion.IsClaim(mark.Ref(hook)) && state.Status == v1alpha1.HealthProgressing {
		// It may be bound only for a pod that comes after the hooks.
		state.Status = v1alpha1.HealthHealthy
	}
	if endsByPhase(mark.Ref(hook)) {
		switch phase, _, _ := unstructured.NestedString(hook.Object, "status", "phase"); {
		case phase == "Succeeded":
			state.Status = v1alpha1.HealthHealthy
		case phase == "Failed" || phase == "Error":
			state.Status = v1alpha1.HealthDegraded
		case state.Status == v1alpha1.HealthHealthy:
			state = v1alpha1.HealthStatus{Status: v1alpha1.HealthProgressing, Message: "it has not finished"}
		default:
			state.Status = v1alpha1.HealthProgressing
		}
	}
	return state
}

// releaseHooks takes the finalizer off the finished hooks, once their results are on the hub.
// fresh says that a hook has just finished, whose result belongs there in any case.
func (p *pass) releaseHooks(ctx context.Context, fresh bool) error {
	finished := p.ledger.where(func(result v1alpha1.ObjectResult) bool {
		released, _ := p.attempt.released.get(keyOf(result))
		return !released && result.HookPhase.Completed() && plan.IsActive(result.ObjectRef)
	})
	if len(finished) == 0 && !fresh {
		return nil
	}
	if err := p.checkpoint(ctx, p.ledger, "a hook has finished"); err != nil {
		return err
	}
	return each(ctx, finished, func(ctx context.Context, result v1alpha1.ObjectResult) error {
		hook, err := p.hookOf(ctx, result)
		if hook != nil {
			err = p.release(ctx, hook)
		}
		// A hook that was refused has nothing to release, and reading it may be refused as well.
		if err != nil && (result.Status != v1alpha1.ResultSyncFailed || !rejected(err) && !is[wait](err)) {
			return fmt.Errorf("let go of %s: %s", subject(result), err.Error())
		}
		p.attempt.released.set(keyOf(result), true)
		return nil
	})
}

// cleanUpHooks deletes the hooks that ask for it at this outcome. While a retry is to come, the
// hooks that succeeded stay: they will not run again, and those that do may need them.
func (p *pass) cleanUpHooks(ctx context.Context, stages []stage, outcome directive.Cleanup) error {
	var spent []v1alpha1.ObjectResult
	final := p.final()
	for _, t := range tasksOf(stages) {
		result := p.ledger.result(t.key)
		if !t.Hook || t.Cleanup&outcome == 0 || t.protected() || result.Status != v1alpha1.ResultSynced {
			continue
		}
		if outcome == directive.OnSuccess || final || failure(result) {
			spent = append(spent, result)
		}
	}
	return p.discardHooks(ctx, spent, func(v1alpha1.ObjectResult, *unstructured.Unstructured) bool { return true })
}

func (p *pass) discardHooks(ctx context.Context, results []v1alpha1.ObjectResult, spent func(v1alpha1.ObjectResult, *unstructured.Unstructured) bool) error {
	return each(ctx, results, func(ctx context.Context, result v1alpha1.ObjectResult) error {
		hook, err := p.hookOf(ctx, result)
		if hook != nil && spent(result, hook) {
			err = p.discardHook(ctx, hook)
		}
		if rejected(err) {
			// The operation's outcome stands.
			result.Message = clip(result.Message + "; it could not be deleted: " + err.Error())
			p.ledger.amend(result)
			return nil
		}
		return err
	})
}
