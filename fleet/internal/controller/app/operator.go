package app

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/desired"
	"flotilla.dev/flotilla/fleet/internal/controller/app/job"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/render"
)

// maxSteps bounds one reconcile, so that an app whose attempts fail at once lets others run.
const maxSteps = 10

// operator starts, resumes and stops an app's operations.
type operator struct {
	*scope
	record     *record
	cluster    *clusterClient
	sources    *desired.Sources
	successors *successors
	// triedWith is what the cluster served at the last attempt.
	triedWith *render.Capabilities
	// started is the last operation worked on in this cluster. It outlives a status that the owner
	// of another cluster has replaced.
	started *v1alpha1.OperationState
	hooks   hookKeeper
}

// run carries out decisions until one of them is to wait. It reports whether drift may be repaired meanwhile.
func (o *operator) run(ctx context.Context, s *decide.State) (mayHeal bool, err error) {
	decide.NoteDeployed(s)
	o.releaseLateHooks(ctx, s)
	for range maxSteps {
		t, unrendered := o.sources.ForOperation(s)
		attempt, now := decide.Attempt{Obsolete: errors.Is(unrendered, desired.ErrObsolete), Instead: t.Plain()}, o.hub.Now()
		if caps := o.sources.Capabilities(); caps != o.triedWith {
			attempt.NewAPIs = caps.APIVersions
		}
		d, more := decide.Next(s, attempt, now), true
		switch o.wakeAt(d.Wake); d.Action {
		case operation.Rest:
			if more = false; s.App.Operation == nil {
				o.sources.Rest()
				o.successors.ofOperation.Reset()
			}
		case operation.AwaitRetry:
			more = false
		case operation.Accept:
			more, err = o.accept(ctx, s, nil)
		case operation.Start, operation.StartWithoutHooks:
			if o.cluster.heldByWindow(s, project.Sync{}) {
				return false, nil
			}
			decide.Start(s, d.Action, now)
		case operation.StartDeletion:
			if s.App.Operation != nil {
				// A request from before the deletion must not count as one to retry it.
				err = o.record.removeRequest(ctx)
			} else if err = o.cluster.readTombstone(ctx, s); err == nil {
				decide.StartDeletion(s, now)
			}
		case operation.Dequeue:
			s.Progress.OperationState.Queued = false
		case operation.Retarget:
			decide.Retarget(s, attempt)
		case operation.Halt, operation.Supersede:
			operation.Stop(&s.Progress, d, now)
		case operation.Resume:
			more, err = o.resume(ctx, s, t, unrendered)
		}
		if err != nil || !more {
			return err == nil, err
		}
	}
	o.wakeIn(0)
	return false, nil
}

func (o *operator) releaseLateHooks(ctx context.Context, s *decide.State) {
	running := ""
	if s.Operating() {
		running = s.Progress.OperationState.ID
	}
	if err := o.cluster.member.ReleaseLateHooks(ctx, o.cluster.describe(s, nil, nil), running); err != nil {
		o.log(s).Warn("cannot release a hook of an operation that has ended", "error", err)
		o.wakeIn(o.poll)
	}
}

// answer takes up the request of an app that is observed, or that hold keeps from writing.
func (o *operator) answer(ctx context.Context, s *decide.State, hold *decide.Problem) error {
	if !decide.AnswersWhileHeld(s) {
		return nil
	}
	answered, err := o.accept(ctx, s, hold)
	if answered {
		o.wakeIn(0)
	}
	return err
}

// accept turns the app's request into an operation, or refuses it. The request is removed only once
// the answer is on the hub, and the operation runs only once the request is removed.
func (o *operator) accept(ctx context.Context, s *decide.State, hold *decide.Problem) (answered bool, err error) {
	switch last := s.Progress.OperationState; {
	case last != nil && last.RequestGeneration == s.App.Generation:
	case s.Deleting():
		operation.RetryDeletion(last, s.App)
	default:
		var t *desired.Target
		if err = decide.Refusal(s, o.cluster.setOf(s.App), hold, o.cluster.window(project.Sync{ByHand: true})); err == nil {
			t, err = o.sources.ForRequest(s)
		}
		switch {
		case errors.Is(err, job.ErrPending):
			return false, nil
		case err != nil:
			operation.Refuse(&s.Progress, s.App, "nothing was synced: "+err.Error(), o.hub.Now())
		default:
			decide.Accept(s, t.Plain(), o.hub.Now())
		}
		o.logIfEnded(s)
	}
	if err := o.record.saveOperation(ctx, s); err != nil {
		return false, err
	}
	return true, o.record.removeRequest(ctx)
}

// resume takes the operation as far as it goes without waiting, and says whether its attempt ended.
// t is nil if the operation needs no render, or if unrendered says why there is none.
func (o *operator) resume(ctx context.Context, s *decide.State, t *desired.Target, unrendered error) (ended bool, err error) {
	op := s.Progress.OperationState
	switch {
	case errors.Is(unrendered, job.ErrPending):
		return false, nil
	case unrendered != nil && op.Deletion:
		op.Message = "cannot render the app's delete hooks; mend the source, or remove the finalizer to leave the objects: " + unrendered.Error()
		return false, nil
	case unrendered != nil:
		op.Message = "waiting for the sources: " + unrendered.Error()
		return false, nil
	}
	switch {
	case !decide.RecordCanWait(s), decide.LeavesNoMark(s):
		err = o.record.saveOperation(ctx, s)
	case decide.Basis(s) != "", t.Drafted():
		// Otherwise the first write is a checkpoint, which the hub refuses if the app is out of date.
		err = o.record.confirm(ctx)
	}
	if err != nil {
		return false, err
	}
	if operation.BoundByWindows(op) && o.cluster.heldByWindow(s, project.Sync{ByHand: op.RequestGeneration != 0, Begun: true}) {
		op.Message = s.Held.Message
		return false, nil
	}
	switch err := o.prepare(ctx, s, t); {
	case errors.Is(err, job.ErrPending):
		op.Message = "rendering the cluster's other apps, in case objects have moved between them"
		return false, nil
	case errors.Is(err, desired.ErrNotKeepable):
		o.attempted(ctx, s, t, clusters.Progress{Phase: v1alpha1.OperationError, Message: err.Error()})
		return true, nil
	case err != nil:
		op.Message = err.Error()
		return false, err
	}

	progress, err := o.attempt(ctx, s, t.Plain())
	if err != nil {
		return false, err
	}
	if o.attempted(ctx, s, t, progress); progress.RetryAfter > 0 {
		o.wakeIn(progress.RetryAfter)
	}
	o.cluster.compare(ctx, s)
	if op.Phase.Completed() && op.RequestGeneration != 0 {
		// Whoever asked must get to see the result, even if another operation follows at once.
		return true, o.record.save(ctx, s)
	}
	return progress.Phase.Completed(), nil
}

// prepare does what must precede the first write of a render, if the operation has one.
func (o *operator) prepare(ctx context.Context, s *decide.State, t *desired.Target) error {
	if t == nil {
		return nil
	}
	op, r := s.Progress.OperationState, t.Plain()
	if err := t.Inherit(ctx, o.cluster.member, o.cluster.describe(s, r, nil)); err != nil && !op.Deletion {
		return err
	}
	if !op.Deletion && !operation.Options(op.Operation).DryRun {
		if err := o.sources.Keep(ctx, s, t); err != nil {
			return err
		}
	}
	if decide.LeavesNoMark(s) {
		next := func(last *clusters.Tombstone) *clusters.Tombstone { return decide.Tombstone(s, last, o.hub.Now()) }
		if err := putTombstone(ctx, o.hub, o.cluster.member, o.key, next); err != nil {
			return err
		}
	}
	if decide.NeedsSuccessors(s, r, func() bool { return o.cluster.index.Shares(o.key, r.Refs) }) && o.successors.forOperation(s, r) == nil {
		return job.ErrPending
	}
	return nil
}

// attempt hands the operation to the cluster.
func (o *operator) attempt(ctx context.Context, s *decide.State, r *decide.Render) (clusters.Progress, error) {
	op, run := s.Progress.OperationState, o.cluster.member.Sync
	if op.Deletion {
		run = o.cluster.member.Delete
	}
	call := decide.Call(op)
	call.Event, call.Background = operation.Event(&s.Progress), slices.Contains(s.App.Finalizers, v1alpha1.FinalizerResources+"/background")
	call.Unrecorded, call.Basis = decide.Unrecorded(s), decide.Basis(s)
	// The state has two writers while the call runs: its checkpoints, and the timer below.
	var mu sync.Mutex
	call.Checkpoint = func(ctx context.Context, progress clusters.Progress) error {
		mu.Lock()
		defer mu.Unlock()
		decide.Checkpoint(s, r, progress)
		o.hooks.keep(ctx, s, r, o.cluster, o.record)
		return o.record.save(ctx, s)
	}
	// A hook that is to be terminated is deleted before any checkpoint.
	o.hooks.keep(ctx, s, r, o.cluster, o.record)
	o.triedWith = o.sources.Capabilities()
	app := o.cluster.describe(s, r, o.successors.known(s, r))
	progress, err := whileSlow(func() (clusters.Progress, error) { return run(ctx, app, call) }, func() {
		mu.Lock()
		defer mu.Unlock()
		if decide.Unrecorded(s) {
			// The status that follows the call meets a failure again, and reports it.
			_ = o.record.save(ctx, s)
		}
	})
	if progress.Phase != "" {
		decide.Checkpoint(s, r, progress)
	}
	return progress, err
}

// whileSlow has report called once if the cluster keeps a call waiting, and returns when both have ended.
func whileSlow(call func() (clusters.Progress, error), report func()) (clusters.Progress, error) {
	reported := make(chan struct{})
	timer := time.AfterFunc(decide.UnrecordedWait, func() {
		defer close(reported)
		report()
	})
	progress, err := call()
	if !timer.Stop() {
		<-reported
	}
	return progress, err
}

func (o *operator) attempted(ctx context.Context, s *decide.State, t *desired.Target, progress clusters.Progress) {
	decide.Attempted(s, t.Plain(), progress, o.hub.Now())
	o.logIfEnded(s)
	if op := s.Progress.OperationState; op.Phase == v1alpha1.OperationSucceeded && operation.Whole(op) {
		if err := t.DiscardOthers(ctx, o.record.fenced, s.App); err != nil {
			o.log(s).Warn("cannot delete an app's earlier renders; the next sync tries again", "error", err)
		}
	}
}

func (o *operator) logIfEnded(s *decide.State) {
	if op := s.Progress.OperationState; op.Phase.Completed() {
		o.metrics.ended(s.App.UID, s.Cluster.Name, op)
		o.log(s).Info("an operation ended", "operation", op.Number, "phase", op.Phase, "message", op.Message)
	}
}

// abandon stops the operation of an app that has left the cluster. Its objects stay, and a hook that
// has begun runs on, but one that nobody will ever collect must not keep its finalizer.
func (o *operator) abandon(ctx context.Context, s *decide.State) {
	if o.started == nil || o.started.Phase.Completed() || !s.Cluster.Connected {
		return
	}
	call := decide.Call(o.started)
	call.Terminate, call.Begun = true, clusters.LeaveHooks
	call.Checkpoint = func(context.Context, clusters.Progress) error { return nil }
	if _, err := o.cluster.member.Sync(ctx, o.cluster.describe(s, nil, nil), call); err != nil {
		o.log(s).Warn("cannot stop the hooks of an app that has left", "error", err)
	}
}
