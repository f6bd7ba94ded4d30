package app

import (
	"context"
	"errors"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/render"
)

// maxSteps bounds one pass, so that an app whose attempts fail at once leaves its worker to others.
const maxSteps = 10

// operate carries out decisions until one of them is to wait.
func (p *pass) operate(ctx context.Context) error {
	noteDeployed(p)
	releaseLateHooks(ctx, p)
	for range maxSteps {
		t, unrendered := p.operationTarget(ctx)
		d := operation.Decide(&p.progress, p.facts(unrendered))
		p.wakeAt(d.Wake)
		more, err := true, error(nil)
		switch d.Action {
		case operation.Rest:
			if p.app.Operation == nil {
				p.other.drop()
				p.lookout.drop()
			}
			return p.heal(ctx)
		case operation.AwaitRetry:
			return p.heal(ctx)
		case operation.Accept:
			more, err = p.accept(ctx)
		case operation.Start, operation.StartWithoutHooks:
			if p.held(project.Sync{}) {
				return nil
			}
			p.begin(v1alpha1.OperationState{Operation: p.automatedRequest(d.Action)}, p.target)
		case operation.StartDeletion:
			if err = deleteAgain(ctx, p); err == nil {
				p.beginDeletion()
			}
		case operation.Dequeue:
			p.progress.OperationState.Queued = false
		case operation.Halt, operation.Supersede:
			operation.Stop(&p.progress, d, p.now())
		case operation.Resume:
			more, err = p.resume(ctx, t, unrendered)
		}
		if err != nil {
			return err
		}
		if !more {
			return p.heal(ctx)
		}
	}
	p.wakeAt(p.now())
	return nil
}

func releaseLateHooks(ctx context.Context, p *pass) {
	running := ""
	if operation.Active(&p.progress) {
		running = p.progress.OperationState.ID
	}
	if err := p.session.Cluster.ReleaseLateHooks(ctx, p.clusterApp(nil, nil), running); err != nil {
		p.log().Warn("cannot release a hook of an operation that has ended", "error", err)
		p.wakeAt(p.now().Add(p.session.controller.poll))
	}
}

// errObsolete says that the present spec does not give the inputs of the running operation.
var errObsolete = errors.New("the app's spec has changed")

// operationTarget returns the render that the running operation works on, if it needs one.
func (p *pass) operationTarget(ctx context.Context) (*target, error) {
	op := p.progress.OperationState
	switch {
	case !operation.Active(&p.progress):
		return nil, nil
	case op.Deletion:
		return p.deletionTarget(ctx, op.Pins)
	case op.Phase == v1alpha1.OperationTerminating || p.deleting():
		return nil, nil
	case p.inadmissible != nil:
		return nil, errObsolete
	case p.target != nil && p.target.Inputs == op.Digest:
		return p.target, nil
	}
	pins := op.Pins
	if release := p.spec.Release; release != nil {
		pins = release.Revisions
	}
	t, err := p.renderAt(ctx, pins)
	if errors.Is(err, errPending) || errors.Is(err, render.ErrUnavailable) {
		return nil, err
	}
	if err != nil || t.Inputs != op.Digest {
		return nil, errObsolete
	}
	return t, nil
}

func (p *pass) facts(unrendered error) operation.Facts {
	spec := &p.app.Spec
	f := operation.Facts{
		Now: p.now(), Requested: p.app.Operation != nil, Deleting: p.deleting(), Automated: automated(spec),
		Obsolete: errors.Is(unrendered, errObsolete), Terminate: p.app.Annotations[v1alpha1.AnnotationTerminate], Timeout: timeoutOf(spec),
	}
	if op := p.progress.OperationState; op != nil && op.RetryAt != nil && p.caps != nil && p.caps != p.triedWith {
		f.Unblocked = operation.KindsArrived(op, p.caps.APIVersions)
	}
	if p.fresh() && p.renderChanged() == nil {
		f.Target = &p.target.Digests
		f.PruneDue = prunes(spec) && pruneDue(p.found.comparison)
	}
	return f
}

func (p *pass) automatedRequest(action operation.Action) v1alpha1.Operation {
	request := v1alpha1.Operation{
		InitiatedBy: v1alpha1.Initiator{Automated: true},
		Sync:        &v1alpha1.SyncOperation{Prune: prunes(p.spec)},
		Retry:       retryOf(p.spec),
	}
	if action == operation.StartWithoutHooks {
		request.Sync.SyncStrategy = &v1alpha1.SyncStrategy{Apply: &v1alpha1.SyncStrategyOptions{}}
	}
	return request
}

func (p *pass) begin(op v1alpha1.OperationState, t *target) {
	op.Pins, op.Message, op.SyncResult = t.pins, "starting", &v1alpha1.SyncResult{}
	op.SyncResult.Revision, op.SyncResult.Revisions = shownRevisions(t.spec, t.pins)
	if op.Operation.Recover == v1alpha1.RecoverHub && !operation.Options(op.Operation).DryRun {
		p.acknowledge()
	}
	if release := p.spec.Release; release != nil && release.Rollback && p.progress.Ledger.Deployed != t.Output {
		op.HelmEvent = v1alpha1.HelmRollback
	}
	op.RetryTransient = automated(p.spec) && operation.RetriesTransient(&op)
	before := p.progress
	operation.Begin(&p.progress, p.app.UID, op, t.Digests, p.now())
	if !operation.Options(op.Operation).DryRun {
		p.progress.Ledger.SyncedPins, p.progress.Ledger.DeleteHooks = t.pins, t.hasDeleteHooks()
		noteApplying(p, t, &before)
	}
	p.lookout.drop()
}
