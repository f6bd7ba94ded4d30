package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/engine/decide"
	"flotilla.dev/flotilla/clusters/internal/engine/ledger"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
)

// journal is a call's ledger, with the means to put it on the hub.
type journal struct {
	*ledger.Ledger
	op     *model.Operation
	timers *timers
}

// timers says when each grace period began.
type timers struct{ began table[string, time.Time] }

// within reports whether less than limit has gone by since it was first asked about the key.
func (t *timers) within(limit time.Duration, key ...any) bool {
	name := fmt.Sprint(key...)
	began, ok := t.began.get(name)
	if !ok {
		began = time.Now()
		t.began.set(name, began)
	}
	return time.Since(began) < limit
}

// checkpointError means that the hub did not take the progress.
type checkpointError struct{ error }

func (c checkpointError) Unwrap() error { return c.error }

// commit puts the ledger, or a fork of it, on the hub. A fork counts only once it is there.
func (j *journal) commit(ctx context.Context, next *ledger.Ledger, message string) error {
	if j.op.Checkpoint != nil {
		progress := next.Progress(v1alpha1.OperationRunning, message)
		progress.Event = j.op.Event
		if err := j.op.Checkpoint(ctx, progress); err != nil {
			return checkpointError{fmt.Errorf("record the operation's progress: %w", err)}
		}
	}
	j.Merge(next)
	j.op.Unrecorded = false
	return nil
}

// beforeWrite puts an operation on the hub, unless it is there or its basis stands in for it.
func (j *journal) beforeWrite(ctx context.Context) error {
	if !j.op.Unrecorded || j.op.Basis != "" {
		return nil
	}
	return j.commit(ctx, j.Ledger, "starting")
}

// untilFailure runs steps unless the attempt has failed before. It reports whether the attempt has failed by
// now and can be wound up, which a checkpoint that the hub did not take puts off.
func (j *journal) untilFailure(steps func() error) (failed bool, err error) {
	if !j.Failed() {
		err = steps()
	}
	return j.Failed() && !errors.As(err, new(checkpointError)), err
}

// judge records a task's rejection, once that has outlasted its grace period.
func (j *journal) judge(t *decide.Task, err error) error {
	if err == nil || syncerr.IsWait(err) || errors.Is(err, syncerr.ErrFailed) {
		return err
	}
	if !syncerr.Rejected(err) {
		return fmt.Errorf("%s: %s", t.Key.Ref, t.Message(err))
	}
	if limit, every := decide.Grace(j.Ledger, t, err); j.timers.within(limit, t.Key, limit) {
		return syncerr.WaitFor(every, "the cluster to accept %s: %s", t.Key.Ref, t.Message(err))
	}
	j.Record(decide.Rejection(j.Ledger, t, err))
	return syncerr.ErrFailed
}

// eachTask is each, with every error judged.
func (j *journal) eachTask(ctx context.Context, tasks []*decide.Task, do func(context.Context, *decide.Task) error) error {
	return each(ctx, tasks, func(ctx context.Context, t *decide.Task) error { return j.judge(t, do(ctx, t)) })
}

// outcome returns an error only for what kept the call itself from its end.
func (j *journal) outcome(ctx context.Context, cluster, success string, err error) (model.Progress, error) {
	switch {
	case err == nil:
		return j.Progress(v1alpha1.OperationSucceeded, success), nil
	case ctx.Err() != nil:
		return j.Progress(decide.Unfinished(j.op), "interrupted"), ctx.Err()
	case errors.As(err, new(checkpointError)):
		return j.Progress(decide.Unfinished(j.op), err.Error()), err
	}
	return decide.Outcome(cluster, j.op, j.Ledger, err), nil
}
