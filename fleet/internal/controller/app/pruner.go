package app

import (
	"context"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/project"
)

// pruner takes up the deletions that earlier operations have put off. Like a repair that is no
// operation, and runs no hook.
type pruner struct {
	*scope
	record     *record
	cluster    *clusterClient
	successors *successors
	last       pruneAttempt
}

type pruneAttempt struct {
	inputs  pruneInputs
	phase   v1alpha1.OperationPhase
	message string
	// again, unless zero, is when to make another attempt with the same inputs.
	again time.Time
}

// pruneInputs are all that can change the verdict on a pending deletion, but for the cluster's contents.
type pruneInputs struct {
	searched                             time.Time
	confirmed, kept, approved            string
	objects, setsWithApps, projectsInUse int
	prune                                bool
}

func (p *pruner) run(ctx context.Context, s *decide.State) (err error) {
	if s.Operating() || s.Target() == nil {
		return nil
	}
	decide.NoteEmptySources(s)
	due := decide.DueDeletions(s)
	if len(due) == 0 {
		p.successors.ofPending.Reset()
		p.last = pruneAttempt{}
		return nil
	}
	if s.Held == nil && s.Comparison.Sync != v1alpha1.SyncUnknown {
		err = p.attempt(ctx, s, due)
	}
	s.Held = decide.DueProblem(s, p.last.phase, p.last.message, p.successors.doubt)
	return err
}

func (p *pruner) attempt(ctx context.Context, s *decide.State, due []v1alpha1.ObjectRef) error {
	successors, op, annotations := p.successors.forPending(s), s.Progress.OperationState, s.App.Annotations
	if successors == nil || op == nil {
		return nil
	}
	request := decide.DueRequest(s, due)
	inputs := pruneInputs{
		searched: successors.At, objects: len(due), prune: request.Prune,
		confirmed: annotations[v1alpha1.AnnotationConfirmed], kept: annotations[v1alpha1.AnnotationKept], approved: annotations[v1alpha1.AnnotationDeletionApproved],
	}
	for _, ref := range due {
		if ref.IsChild() && ref.Kind == "FleetSet" && p.hub.Summaries.CountOfSet(ctx, ref.Namespace, ref.Name) > 0 {
			// Nothing tells the parent when another set takes the last of them.
			inputs.setsWithApps++
			p.wakeIn(decide.ShortWait)
		} else if ref == projectRef(p.hub, ref.Name) && len(projectUsers(ctx, p.hub, ref.Name)) > 0 {
			// Nor when a project's last user goes.
			inputs.projectsInUse++
			p.wakeIn(decide.ShortWait)
		}
	}
	p.wakeIn(p.poll)
	if inputs == p.last.inputs && (p.last.again.IsZero() || p.hub.Now().Before(p.last.again)) {
		p.wakeAt(p.last.again)
		return nil
	}
	if p.cluster.heldByWindow(s, project.Sync{ByHand: inputs.confirmed != "" || inputs.kept != ""}) {
		return nil
	}
	if err := p.record.confirm(ctx); err != nil {
		return err
	}
	call := clusters.Operation{ID: op.ID, Number: s.Progress.Ledger.Operation, StartedAt: p.hub.Now(), Request: request}
	progress, err := p.cluster.syncObjects(ctx, s, p.record, p.cluster.describe(s, s.Target(), successors), call)
	if err != nil {
		return err
	}
	if p.last = (pruneAttempt{inputs: inputs, phase: progress.Phase, message: s.Target().Redact(progress.Message)}); !progress.Phase.Completed() {
		p.last.again = p.hub.Now().Add(decide.DueRetry(s, progress))
		p.wakeAt(p.last.again)
	}
	for _, result := range progress.Results {
		if result.Status == v1alpha1.ResultPruned || result.Status == v1alpha1.ResultSynced {
			p.log(s).Info("carried out a deletion that was put off", "object", result.String(), "result", result.Message)
		}
	}
	p.cluster.compare(ctx, s)
	return nil
}
