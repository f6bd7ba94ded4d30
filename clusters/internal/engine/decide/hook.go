package decide

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/engine/ledger"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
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
func (t *Task) guarded() bool { return t.Hook && plan.IsActive(t.Ref) }

// announced reports whether the task is a hook that the end of its operation has to deal with.
func (t *Task) announced() bool {
	return t.guarded() || t.Hook && t.Cleanup&(directive.OnSuccess|directive.OnFailure) != 0
}

func runName(op *model.Operation, phase directive.Phase, attempt int64) string {
	return fmt.Sprintf("%s %s %d", op.ID, phase, attempt)
}

// NamesRun reports whether live says that it is the run of a hook that a result stands for.
func NamesRun(owner Owner, op *model.Operation, result v1alpha1.ObjectResult, live *unstructured.Unstructured) bool {
	return live != nil && mark.Run(live) == runName(op, directive.Phase(result.SyncPhase), result.Attempt) && owner.Other(live) == ""
}

// IsRun is NamesRun, but allows that a hook may lose its annotations to the very program that it runs.
func IsRun(owner Owner, op *model.Operation, result v1alpha1.ObjectResult, live *unstructured.Unstructured) bool {
	created := result.HookPhase == v1alpha1.OperationRunning && result.Status == v1alpha1.ResultSynced
	return NamesRun(owner, op, result, live) || live != nil && mark.Run(live) == "" && (mark.Held(live) || created) && owner.Other(live) == ""
}

// Clearance is what becomes of an older object that has a hook's name.
type Clearance int

// The clearances.
const (
	// ApplyOver keeps it, and applies the hook over it.
	ApplyOver Clearance = iota
	// ClearUnlessData deletes it unless HookVerdict keeps it.
	ClearUnlessData
	// ClearOnceEnded deletes it, but lets it finish if it has begun.
	ClearOnceEnded
	// Clear waits for it to go.
	Clear
)

// ClearanceOf returns how to make room for a hook.
func ClearanceOf(owner Owner, t *Task, old *unstructured.Unstructured) (Clearance, error) {
	if err := owner.MayTake(old); err != nil || old == nil {
		return ApplyOver, err
	}
	switch other := owner.Other(old); {
	case other != "" && mark.Held(old):
		return ApplyOver, syncerr.WaitFor(syncerr.Shortly, "app %s to finish with its hook %s, which has finalizer %s", other, t.Key.Ref, v1alpha1.FinalizerHook)
	case deletion.Terminating(old):
		return Clear, nil
	case plan.RunsOnce(t.Ref):
		// Applying over an old Job would run nothing, and give its result as new.
		return ClearOnceEnded, nil
	case t.Protected(), t.Cleanup&directive.BeforeCreation == 0:
		return ApplyOver, nil
	}
	return ClearUnlessData, nil
}

// HookHealth turns an object's health into a hook's: Healthy once it has succeeded, Degraded once it has failed.
func HookHealth(hook *unstructured.Unstructured, state v1alpha1.HealthStatus) v1alpha1.HealthStatus {
	ref := mark.Ref(hook)
	switch phase, _, _ := unstructured.NestedString(hook.Object, "status", "phase"); {
	case deletion.IsClaim(ref) && state.Status == v1alpha1.HealthProgressing:
		// It may be bound only for a pod that comes after the hooks.
		state.Status = v1alpha1.HealthHealthy
	case !plan.EndsByPhase(ref):
	case phase == "Succeeded":
		state.Status = v1alpha1.HealthHealthy
	case phase == "Failed" || phase == "Error":
		state.Status = v1alpha1.HealthDegraded
	case state.Status == v1alpha1.HealthHealthy:
		state = v1alpha1.HealthStatus{Status: v1alpha1.HealthProgressing, Message: "it has not finished"}
	default:
		state.Status = v1alpha1.HealthProgressing
	}
	return state
}

// HookStep is what has to happen before a hook's next result is recorded.
type HookStep int

// The steps.
const (
	// Record needs nothing more.
	Record HookStep = iota
	// Explain adds the cause of the failure.
	Explain
	// AwaitPods lets go of the deleted hook, and waits until its pods have stopped.
	AwaitPods
	// AwaitHook records nothing, since the hook still runs.
	AwaitHook
)

// NextResult returns what follows the result of a running hook. live is nil if the hook is absent, and
// state is its HookHealth.
func NextResult(result v1alpha1.ObjectResult, live *unstructured.Unstructured, state v1alpha1.HealthStatus) (v1alpha1.ObjectResult, HookStep) {
	if live == nil && result.Status == "" {
		// The last owner may have created and deleted it, and said neither.
		result.HookPhase, result.Message = "", "not started"
		return result, AwaitPods
	}
	// The last owner may have created it, and not lived to say so.
	result.Status = v1alpha1.ResultSynced
	switch {
	case state.Status == v1alpha1.HealthHealthy:
		result.HookPhase, result.Message = v1alpha1.OperationSucceeded, "succeeded"
		return result, Record
	case state.Status == v1alpha1.HealthDegraded:
		result.HookPhase, result.Message = v1alpha1.OperationFailed, syncerr.Clip(Describe(state))
		return result, Explain
	case live == nil, deletion.Terminating(live):
		result.HookPhase, result.Message = v1alpha1.OperationFailed, "it was deleted before it finished"
		return result, AwaitPods
	}
	return result, AwaitHook
}

// SpentHooks returns the hooks that ask to be deleted at this outcome. While a retry is to come, the
// hooks that succeeded stay: they will not run again, and those that do may need them.
func SpentHooks(op *model.Operation, l *ledger.Ledger, stages []Stage, outcome directive.Cleanup) (spent []v1alpha1.ObjectResult) {
	all := outcome == directive.OnSuccess || Final(op, l)
	for _, t := range Tasks(stages) {
		if result := l.Result(t.Key); t.Hook && t.Cleanup&outcome != 0 && !t.Protected() && result.Status == v1alpha1.ResultSynced && (all || ledger.Failed(result)) {
			spent = append(spent, result)
		}
	}
	return spent
}

// SpentAtStop reports whether a finished hook is deleted when its operation is stopped. The manifests
// may be gone by then, so the hook itself says.
func SpentAtStop(op *model.Operation, result v1alpha1.ObjectResult, hook *unstructured.Unstructured) bool {
	moments := directive.OnFailure
	if op.Begun == model.AwaitHooks && !ledger.Failed(result) {
		// Nothing went wrong that anyone would want to examine.
		moments |= directive.OnSuccess
	}
	asks, err := directive.Of(hook)
	return err == nil && asks.Cleanup&moments != 0
}

// MayDeleteHook reports whether a hook that is in the cluster may be deleted, with the data that would go
// with it. byHand says that a person has deleted its app.
func MayDeleteHook(hook *unstructured.Unstructured, lost Loss, byHand bool) bool {
	facts := deletion.Facts{Cause: deletion.HookCleanup, Ref: mark.Ref(hook), HelmKeeps: directive.HelmKeeps(hook), Data: lost.What, ByHand: byHand}
	directives, err := directive.Of(hook)
	facts.Options = directives.Over(directive.Options{})
	return err == nil && deletion.Decide(facts).Action == deletion.Delete
}
