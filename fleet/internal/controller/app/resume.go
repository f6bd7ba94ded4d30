package app

import (
	"context"
	"errors"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/render"
)

// secure makes sure that the hub holds the operation as it stands, so that whoever comes next
// continues it and does not start another.
func (p *pass) secure(ctx context.Context) error {
	if !sameOperation(&p.progress, &p.app.Status) {
		return p.save(ctx)
	}
	return p.confirm(ctx, p.session.Hub)
}

// resume takes the operation as far as it goes without waiting, and says whether its attempt ended.
func (p *pass) resume(ctx context.Context, t *target, unrendered error) (ended bool, err error) {
	op := p.progress.OperationState
	if unrendered != nil {
		p.awaitRender(unrendered)
		return false, nil
	}
	if err := p.secure(ctx); err != nil || p.paused() {
		return false, err
	}
	if t != nil {
		switch err := p.prepare(ctx, t); {
		case errors.Is(err, errPending):
			op.Message = "rendering the cluster's other apps, in case objects have moved between them"
			return false, nil
		case errors.Is(err, errNotKeepable):
			p.note(ctx, t, clusters.Progress{Phase: v1alpha1.OperationError, Message: err.Error()})
			return true, nil
		case err != nil:
			op.Message = err.Error()
			return false, err
		}
	}

	step := p.session.Cluster.Sync
	if op.Deletion {
		step = p.session.Cluster.Delete
	}
	call := clusterOperation(op)
	call.Event, p.triedWith = operation.Event(&p.progress), p.caps
	call.Background = deletesInBackground(p.app)
	call.Checkpoint = func(ctx context.Context, progress clusters.Progress) error {
		p.absorb(t, progress)
		return p.save(ctx)
	}
	progress, err := step(ctx, p.clusterApp(t, p.outlookFor(t)), call)
	if progress.Phase != "" {
		p.absorb(t, progress)
	}
	if err != nil {
		return false, err
	}
	p.note(ctx, t, progress)
	if progress.RetryAfter > 0 {
		p.wakeAt(p.now().Add(progress.RetryAfter))
	}
	p.compare(ctx)
	if op.Phase.Completed() && op.RequestGeneration != 0 {
		// Whoever asked must get to see the result, even if another operation follows at once.
		return true, p.save(ctx)
	}
	return progress.Phase.Completed(), nil
}

func (p *pass) awaitRender(cause error) {
	op := p.progress.OperationState
	switch {
	case errors.Is(cause, errPending):
	case op.Deletion:
		op.Message = "cannot render the app's delete hooks; mend the source, or remove the finalizer to leave the objects: " + cause.Error()
	default:
		op.Message = "waiting for the sources: " + cause.Error()
	}
}

// prepare does what must precede the first write of a render.
func (p *pass) prepare(ctx context.Context, t *target) error {
	op := p.progress.OperationState
	request := operation.Options(op.Operation)
	if err := t.inherit(ctx, p.session.Cluster, p.clusterApp(t, nil)); err != nil && !op.Deletion {
		return err
	}
	if !request.DryRun && !op.Deletion {
		if err := t.keep(ctx, p.session.Hub, p.session.controller.hub.DigestKey, p.app); err != nil {
			return err
		}
		p.keptKey = t.varyingKey
	}
	if len(p.progress.Inventory) > 0 && leavesNoMark(op, p.found.comparison) {
		if err := putTombstone(ctx, p, op.Deletion); err != nil {
			return err
		}
	}
	return p.lookAhead(t, request)
}

func clusterOperation(op *v1alpha1.OperationState) clusters.Operation {
	call := clusters.Operation{
		ID: op.ID, Number: op.Number, Attempt: op.RetryCount, StartedAt: op.StartedAt.Time, Request: operation.Options(op.Operation),
		Final: operation.Final(op), RetryTransient: op.RetryTransient, Alarm: operation.Alarms(op), Verify: op.Verify,
		Terminate: op.Phase == v1alpha1.OperationTerminating,
	}
	if op.SupersededAt != nil {
		call.Begun = clusters.AwaitHooks
	}
	if op.SyncResult != nil {
		call.Results = op.SyncResult.Resources
	}
	return call
}

func (p *pass) absorb(t *target, progress clusters.Progress) {
	op := p.progress.OperationState
	if op.SyncResult == nil {
		op.SyncResult = &v1alpha1.SyncResult{}
	}
	results := slices.Clone(progress.Results)
	var budget messageBudget
	for i := range results {
		results[i].Message = budget.fit(t.redact(results[i].Message))
	}
	op.SyncResult.Resources, p.progress.Inventory = results, progress.Inventory
	operation.NoteEvent(&p.progress, progress.Event)
	operation.ForgetPruned(&p.progress)
}

// note records where the attempt stands. t is nil for an operation that needs no render.
func (p *pass) note(ctx context.Context, t *target, progress clusters.Progress) {
	outcome := operation.Outcome{
		Phase: progress.Phase, Message: clip(t.redact(progress.Message)), Transient: progress.Transient, HistoryLimit: historyLimitOf(&p.app.Spec),
	}
	if t != nil {
		outcome.Output = t.Output
	}
	if release := p.app.Spec.Release; release != nil {
		outcome.Release = release.Name
	}
	operation.Record(&p.progress, outcome, p.now())
	if operation.Active(&p.progress) {
		return
	}
	p.ended()
	if t != nil {
		operation.Reproduced(&p.progress, t.Digests, render.Build())
	}
	if op := p.progress.OperationState; op.Phase == v1alpha1.OperationSucceeded && operation.Whole(op) && t.kept {
		if err := discardKept(ctx, p.session.Hub, p.app, t.varyingKey); err != nil {
			p.log().Warn("cannot delete an app's earlier renders; the next sync tries again", "error", err)
		}
	}
}

func (p *pass) ended() {
	op := p.progress.OperationState
	p.session.controller.metrics.ended(p.session.Name, op)
	p.log().Info("an operation ended", "operation", op.Number, "phase", op.Phase, "message", op.Message)
}
