package engine

import (
	"cmp"
	"context"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/deletion"
)

func everything(v1alpha1.ObjectRef) bool { return true }

// unwanted reports whether an object has left the source, and is within the operation's choice.
func (p *pass) unwanted(ref v1alpha1.ObjectRef) bool {
	_, rendered := p.ordinary[ref]
	return !rendered && p.chosen(ref)
}

// pruning returns what this operation is to prune, and records why the other leftovers stay.
func pruning(ctx context.Context, p *pass) (*removal, error) {
	found, err := p.leftovers(ctx, deletion.Prune, p.unwanted)
	return newRemoval(p, deletion.Prune, found), err
}

// prune leaves in the inventory what has to wait, for a later sync of those objects alone.
func (p *pass) prune(ctx context.Context, stages []stage) error {
	r, err := pruning(ctx, p)
	if err != nil || len(r.doomed) == 0 {
		return err
	}
	last := slices.ContainsFunc(r.doomed, func(left *leftover) bool { return left.options.PruneLast && !terminating(left.live) })
	if last && len(stages) > 0 {
		if err := p.await(ctx, stages[len(stages)-1], true); err != nil {
			return err
		}
	}
	if err := r.decide(ctx); err != nil {
		return err
	}
	return r.removeAll(ctx, everything, false)
}

// checkNotEmptied refuses a prune that follows from a source without objects, which is more often a mistake than a wish.
func checkNotEmptied(ctx context.Context, p *pass) error {
	policy := p.app.Spec.SyncPolicy
	if !p.empty && p.app.Emptied == "" || !p.op.Request.Prune || len(p.op.Request.Resources) > 0 || policy != nil && policy.Automated != nil && policy.Automated.AllowEmpty {
		return nil
	}
	r, err := pruning(ctx, p)
	doomed := slices.DeleteFunc(r.doomed, func(left *leftover) bool { return left.entry.Pending.Awaits != "" || terminating(left.live) })
	switch {
	case err != nil || len(doomed) == 0:
		return err
	case p.app.Doubt != "":
		// All of them may have moved.
		return waitFor(seldom, "%s", awaiting(deletion.Verdict{Action: deletion.AwaitEvidence, Reason: p.app.Doubt}))
	}
	return refuse("%s holds no objects, so nothing was pruned: to prune all %d, set spec.syncPolicy.automated.allowEmpty or sync them by name",
		cmp.Or(p.app.Emptied, "the source"), len(doomed))
}

// rehearsePrune records what a prune would do, and puts no wait on record.
func rehearsePrune(ctx context.Context, p *pass) error {
	op, trial := *p.op, *p
	op.Checkpoint, trial.op, trial.ledger = nil, &op, p.ledger.fork()
	r, err := pruning(ctx, &trial)
	if err == nil {
		err = r.decide(ctx)
	}
	if err != nil && !is[wait](err) {
		return err
	}
	for _, left := range r.doomed {
		if err := r.settleContainer(ctx, left); err != nil {
			return err
		}
		if left.verdict.Action == deletion.Delete {
			trial.ledger.record(left.result(v1alpha1.ResultPruned, "would be pruned"))
		}
	}
	for _, result := range trial.ledger.where(func(r v1alpha1.ObjectResult) bool { return p.unwanted(r.ObjectRef) && r.HookType == "" }) {
		result.Message += " (dry run)"
		p.ledger.record(result)
	}
	return nil
}
