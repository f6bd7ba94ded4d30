package engine

import (
	"context"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/engine/decide"
	"flotilla.dev/flotilla/clusters/internal/engine/desired"
	"flotilla.dev/flotilla/clusters/internal/engine/kube"
	"flotilla.dev/flotilla/clusters/internal/engine/ledger"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
	"flotilla.dev/flotilla/clusters/internal/hookpod"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// hookRunner starts, watches and deletes the hooks of one operation. decide/hook.go has their states.
type hookRunner struct {
	client    *kube.Client
	owner     decide.Owner
	op        *model.Operation
	journal   *journal
	writer    *writer
	monitor   *monitor
	diagnoses *table[incarnation, diagnosis]
	released  *table[plan.Key, bool]
}

// namesake returns the object under a hook's name. The cache is believed only if it has that very run.
func (h *hookRunner) namesake(ctx context.Context, result v1alpha1.ObjectResult) (*unstructured.Unstructured, error) {
	if h.owner.Permits(result.ObjectRef) != nil {
		return nil, nil
	}
	if live, _ := h.client.Cache.Get(ctx, result.ObjectRef, result.Version); decide.NamesRun(h.owner, h.op, result, live) {
		return live, nil
	}
	return h.client.Fresh(ctx, result.ObjectRef, result.Version)
}

// find returns the object of a hook's run, or nil.
func (h *hookRunner) find(ctx context.Context, result v1alpha1.ObjectResult) (*unstructured.Unstructured, error) {
	live, err := h.namesake(ctx, result)
	if !decide.IsRun(h.owner, h.op, result, live) {
		return nil, err
	}
	return live, nil
}

// health is that of a hook, even if its time to live has since run out.
func (h *hookRunner) health(ctx context.Context, live *unstructured.Unstructured) v1alpha1.HealthStatus {
	if live == nil {
		return v1alpha1.HealthStatus{Status: v1alpha1.HealthMissing}
	}
	hook := live.DeepCopy()
	hook.SetDeletionTimestamp(nil)
	return decide.HookHealth(hook, h.monitor.observe(ctx, hook).HealthStatus)
}

// start creates a hook, unless this operation has.
func (h *hookRunner) start(ctx context.Context, t *decide.Task) error {
	if known := h.journal.Result(t.Key); known.Status != "" || known.HookPhase.Completed() {
		return nil
	}
	if t.Problem != nil {
		return syncerr.Refuse("%w", t.Problem)
	}
	result := t.Result("", "created")
	result.HookPhase, result.Attempt = v1alpha1.OperationRunning, h.op.Attempt
	live, err := h.namesake(ctx, result)
	if err != nil {
		return err
	}
	if !decide.IsRun(h.owner, h.op, result, live) {
		if live, err = h.makeRoom(ctx, t, live); err != nil {
			return err
		}
		accepted, err := h.writer.send(ctx, h.writer.over(t, live), false)
		if err != nil {
			return err
		}
		h.client.Cache.Wrote(accepted)
	}
	result.Status = v1alpha1.ResultSynced
	h.journal.Record(result)
	return nil
}

// makeRoom deals with the object that has a hook's name. It returns it if the hook is applied over it.
func (h *hookRunner) makeRoom(ctx context.Context, t *decide.Task, old *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	switch clearance, err := decide.ClearanceOf(h.owner, t, old); {
	case clearance == decide.ApplyOver:
		return old, err
	case clearance == decide.ClearUnlessData:
		if may, err := mayDeleteHook(ctx, h.client, old, false); !may {
			return old, err
		}
	case clearance == decide.ClearOnceEnded && h.health(ctx, old).Status == v1alpha1.HealthProgressing:
		if err := awaitEnd(ctx, h.client, "the last run of hook "+t.Key.Ref.String(), old); err != nil {
			return nil, err
		}
	}
	return nil, h.writer.clear(ctx, old)
}

// watch records a running hook's end, or returns the wait for it.
func (h *hookRunner) watch(ctx context.Context, result v1alpha1.ObjectResult) error {
	if result.HookPhase != v1alpha1.OperationRunning {
		return nil
	}
	live, err := h.find(ctx, result)
	if err != nil {
		return err
	}
	state := h.health(ctx, live)
	result, step := decide.NextResult(result, live, state)
	switch step {
	case decide.AwaitHook:
		return syncerr.WaitFor(syncerr.Later, "%s: %s", decide.Subject(result), h.monitor.stuck(ctx, live, state, h.diagnoses))
	case decide.Explain:
		result.Message = h.monitor.withCause(ctx, live, result.Message)
	case decide.AwaitPods:
		// The finalizer keeps a Job's pods from being deleted.
		if live != nil {
			if err := h.client.Release(ctx, live); err != nil {
				return err
			}
		}
		if err := awaitPods(ctx, h.client, result, live); err != nil {
			return err
		}
	}
	if h.journal.Record(result); ledger.Failed(result) {
		return syncerr.ErrFailed
	}
	return nil
}

// awaitUnplanned sees to their end the hooks that the operation has started and that its plan no
// longer holds, as after an upgrade of flotilla or a change of the cluster's APIs.
func (h *hookRunner) awaitUnplanned(ctx context.Context, stages []decide.Stage) error {
	running := h.journal.RunningHooks()
	if len(running) == 0 {
		return nil
	}
	planned := map[plan.Key]bool{}
	for _, t := range decide.Tasks(stages) {
		planned[t.Key] = true
	}
	return each(ctx, decide.Filter(running, func(result v1alpha1.ObjectResult) bool { return !planned[ledger.KeyOf(result)] }), h.watch)
}

// finish brings hooks to their end, whether or not they fail, and releases those that are there.
func (h *hookRunner) finish(ctx context.Context, results []v1alpha1.ObjectResult, end func(context.Context, v1alpha1.ObjectResult) error) error {
	err := each(ctx, results, func(ctx context.Context, result v1alpha1.ObjectResult) error {
		return syncerr.IgnoreFailed(end(ctx, result))
	})
	return syncerr.Merge(h.release(ctx, false), err)
}

// release takes the finalizer off the finished hooks, once their results are on the hub.
// fresh says that a hook has just finished, whose result belongs there in any case.
func (h *hookRunner) release(ctx context.Context, fresh bool) error {
	finished := h.journal.Where(func(result v1alpha1.ObjectResult) bool {
		released, _ := h.released.get(ledger.KeyOf(result))
		return !released && result.HookPhase.Completed() && plan.IsActive(result.ObjectRef)
	})
	if len(finished) == 0 && !fresh {
		return nil
	}
	if err := h.journal.commit(ctx, h.journal.Ledger, "a hook has finished"); err != nil {
		return err
	}
	return each(ctx, finished, func(ctx context.Context, result v1alpha1.ObjectResult) error {
		hook, err := h.find(ctx, result)
		if hook != nil {
			err = h.client.Release(ctx, hook)
		}
		// A hook that was refused has nothing to release, and reading it may be refused as well.
		if err != nil && (result.Status != v1alpha1.ResultSyncFailed || !syncerr.Rejected(err) && !syncerr.IsWait(err)) {
			return fmt.Errorf("let go of %s: %s", decide.Subject(result), err.Error())
		}
		h.released.set(ledger.KeyOf(result), true)
		return nil
	})
}

// cleanUp deletes the hooks that ask for it at this outcome.
func (h *hookRunner) cleanUp(ctx context.Context, stages []decide.Stage, outcome directive.Cleanup) error {
	return h.deleteAll(ctx, decide.SpentHooks(h.op, h.journal.Ledger, stages, outcome), func(v1alpha1.ObjectResult, *unstructured.Unstructured) bool { return true })
}

func (h *hookRunner) deleteAll(ctx context.Context, results []v1alpha1.ObjectResult, spent func(v1alpha1.ObjectResult, *unstructured.Unstructured) bool) error {
	return each(ctx, results, func(ctx context.Context, result v1alpha1.ObjectResult) error {
		hook, err := h.find(ctx, result)
		if hook != nil && spent(result, hook) {
			err = deleteHook(ctx, h.client, hook)
		}
		if syncerr.Rejected(err) {
			// The operation's outcome stands.
			result.Message = syncerr.Clip(result.Message + "; it could not be deleted: " + err.Error())
			h.journal.Amend(result)
			return nil
		}
		return err
	})
}

// stopAll brings the running hooks to an end, and lets go of all.
func (h *hookRunner) stopAll(ctx context.Context) error {
	if err := h.finish(ctx, h.journal.RunningHooks(), h.stop); err != nil || !h.op.Terminate && !h.op.Final {
		return err
	}
	if len(h.journal.RunningHooks()) > 0 {
		return nil // A hook that is left to run may need the others.
	}
	created := h.journal.Where(func(result v1alpha1.ObjectResult) bool {
		return result.HookPhase.Completed() && result.Status == v1alpha1.ResultSynced
	})
	return h.deleteAll(ctx, created, func(result v1alpha1.ObjectResult, hook *unstructured.Unstructured) bool {
		return decide.SpentAtStop(h.op, result, hook)
	})
}

func (h *hookRunner) stop(ctx context.Context, result v1alpha1.ObjectResult) error {
	if err := h.watch(ctx, result); !syncerr.IsWait(err) {
		return err
	}
	live, err := h.find(ctx, result)
	if err != nil {
		return err
	}
	if live != nil && !deletion.Terminating(live) {
		if h.op.Begun != model.DeleteHooks {
			err = awaitEnd(ctx, h.client, decide.Subject(result), live)
		}
		switch {
		case err == nil && plan.RunsOnce(result.ObjectRef):
			err = h.client.Discard(ctx, live)
		case err == nil:
			err = deleteHook(ctx, h.client, live)
		case syncerr.IsWait(err) && h.op.Begun == model.LeaveHooks:
			return h.client.Release(ctx, live)
		}
		if err != nil {
			return err
		}
	}
	if err := awaitPods(ctx, h.client, result, live); err != nil && h.op.Begun != model.LeaveHooks {
		return err
	}
	result.HookPhase, result.Message = v1alpha1.OperationFailed, "terminated"
	h.journal.Record(result)
	return nil
}

// sweep deletes what the hooks of a deleted app have left behind, of this and of earlier operations.
func (h *hookRunner) sweep(ctx context.Context, target *desired.Target, byHand bool) error {
	if target.Options.Delete == directive.Never {
		return nil
	}
	places := map[v1alpha1.ObjectRef]bool{}
	var spent, doomed []*unstructured.Unstructured
	for _, obj := range target.Objects {
		place := obj.Ref
		place.Name = ""
		if len(obj.Phases) == 0 || obj.Problem != nil || plan.IsContainer(place) || places[place] {
			continue
		}
		places[place] = true
		found, err := h.client.List(ctx, plan.Kind(place), place.Namespace, v1alpha1.LabelManaged+"=true", h.owner.SpentHook)
		if spent = append(spent, found...); err != nil && !syncerr.Rejected(err) {
			return err
		}
	}
	claims := kube.NewClaims(h.client)
	for _, hook := range spent {
		may, err := mayDeleteHook(ctx, h.client, hook, byHand)
		if err != nil {
			return err
		}
		if plan.IsSecret(mark.Ref(hook)) && !byHand {
			// An install hook may have made up the password for data that stays.
			data, err := claims.In(ctx, hook.GetNamespace())
			may = may && err == nil && len(data) == 0
		}
		if may {
			doomed = append(doomed, hook)
		}
	}
	return each(ctx, doomed, h.client.Discard)
}

// ReleaseLateHooks takes the finalizer off the app's hooks that belong to no running operation, and
// deletes those that run nothing. A request of a former owner can create one at any time. running is
// the ID of the app's running operation, or empty.
func (e *Engine) ReleaseLateHooks(ctx context.Context, app model.App, running string) error {
	ctx, owner := connect.As(ctx, app.User), e.owner(&app)
	late := decide.Filter(e.client.Cache.HeldHooks(ctx, app.Name), func(hook *unstructured.Unstructured) bool {
		if operation, _, _ := strings.Cut(mark.Run(hook), " "); operation == running {
			return false
		}
		_, yields := owner.Yields(hook)
		return !yields && owner.Permits(mark.Ref(hook)) == nil
	})
	return each(ctx, late, func(ctx context.Context, hook *unstructured.Unstructured) error {
		if awaitEnd(ctx, e.client, "a late hook", hook) == nil && plan.RunsOnce(mark.Ref(hook)) {
			return e.client.Discard(ctx, hook)
		}
		return e.client.Release(ctx, hook)
	})
}

// mayDeleteHook reads which data would go with a hook only if that can matter.
func mayDeleteHook(ctx context.Context, client *kube.Client, hook *unstructured.Unstructured, byHand bool) (bool, error) {
	if may := decide.MayDeleteHook(hook, decide.Loss{}, byHand); !may || byHand {
		return may, nil
	}
	lost, err := dataOf(ctx, kube.NewClaims(client), hook)
	if err != nil {
		return false, fmt.Errorf("find what would go with %s: %w", mark.Ref(hook), err)
	}
	return decide.MayDeleteHook(hook, lost, byHand), nil
}

// deleteHook deletes a hook, unless it has to stay. A claim may be bound while this is under way.
func deleteHook(ctx context.Context, client *kube.Client, hook *unstructured.Unstructured) error {
	return client.Retry(ctx, hook, func(hook *unstructured.Unstructured) error {
		if may, err := mayDeleteHook(ctx, client, hook, false); !may {
			return err
		}
		return client.Delete(ctx, hook, metav1.DeletePropagationBackground)
	})
}

// progressOf tells how far an unfinished hook has come. What cannot be seen counts as begun: the work
// of a custom kind, and pods that may not be listed. The other kinds have no end to run to.
func progressOf(ctx context.Context, client *kube.Client, hook *unstructured.Unstructured) (hookpod.Progress, error) {
	switch ref := mark.Ref(hook); {
	case plan.IsCustom(ref):
		return hookpod.Begun, nil
	case plan.IsJob(ref), plan.IsPod(ref):
		pods, err := client.Pods(ctx, ref, hook)
		succeeded, _, _ := unstructured.NestedInt64(hook.Object, "status", "succeeded")
		if syncerr.Rejected(err) || succeeded > 0 {
			return hookpod.Begun, nil
		}
		return hookpod.Of(pods, time.Now()), err
	}
	return hookpod.Stalled, nil
}

// awaitEnd returns the wait for a hook that must not be interrupted, or nil for one that may be.
func awaitEnd(ctx context.Context, client *kube.Client, name string, hook *unstructured.Unstructured) error {
	progress, err := progressOf(ctx, client, hook)
	switch {
	case err != nil, progress == hookpod.Stalled:
		return err
	case progress == hookpod.Starting:
		return syncerr.WaitFor(syncerr.Shortly, "%s, whose pod is starting", name)
	}
	return syncerr.WaitFor(syncerr.Later, "%s to finish, since it has begun to run", name)
}

// awaitPods waits until the pods of a deleted hook have stopped, so that no later run overlaps them.
func awaitPods(ctx context.Context, client *kube.Client, result v1alpha1.ObjectResult, live *unstructured.Unstructured) error {
	if !plan.IsJob(result.ObjectRef) && !plan.IsPod(result.ObjectRef) {
		return nil
	}
	pods, err := client.Pods(ctx, result.ObjectRef, live)
	if syncerr.Rejected(err) {
		return nil
	}
	for i := range pods {
		if pod := &pods[i]; !hookpod.Stopped(pod) {
			return syncerr.WaitFor(time.Second, "pod %s of the deleted %s to stop", pod.Name, decide.Subject(result))
		}
	}
	return err
}
