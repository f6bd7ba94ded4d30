package engine

import (
	"cmp"
	"context"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/engine/decide"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// Delete is Sync for the removal of all that the app has applied.
func (e *Engine) Delete(ctx context.Context, app model.App, op model.Operation) (model.Progress, error) {
	e.monitor.diagnoses.delete(app.Name)
	return e.operate(ctx, app, op, func(ctx context.Context, c *call) (string, error) {
		before, after := decide.DeleteStages(c.app, c.target, c.op)
		if failed, err := c.journal.untilFailure(func() error { return runDelete(ctx, c, before, after) }); !failed {
			return decide.Tally(c.journal.Ledger), err
		}
		return "", c.stages.windUp(ctx, slices.Concat(before, after), nil)
	})
}

// runDelete leaves the Namespaces to the very end, because the PostDelete hooks run in them.
func runDelete(ctx context.Context, c *call, before, after []decide.Stage) error {
	removal, err := c.pruner.begin(ctx, deletion.AppDeletion)
	if err != nil {
		return err
	}
	if err := c.pruner.markSets(ctx, removal, c.app.Removed); err != nil {
		return err
	}
	if err := c.pruner.settle(ctx, removal); err != nil {
		return err
	}
	if wait := removal.Wait(); wait != nil && c.app.Doubt != "" {
		return wait
	}
	if removal.HasSuccessor() {
		before, after = nil, nil
	}
	if err := c.stages.run(ctx, before); err != nil {
		return err
	}
	notNamespace := func(ref v1alpha1.ObjectRef) bool { return !plan.IsNamespace(ref) }
	if err := c.pruner.deleteAll(ctx, removal, notNamespace, !c.op.Background || len(after) > 0); err != nil {
		return err
	}
	if removal.Wait() != nil {
		// One confirmation then covers the Namespaces too.
		if err := cmp.Or(c.pruner.settleContainers(ctx, removal, removal.Doomed), removal.Wait()); err != nil {
			return err
		}
	}
	if err := c.stages.run(ctx, after); err != nil {
		return err
	}
	if err := c.hooks.sweep(ctx, c.target, removal.ByHand()); err != nil {
		return err
	}
	if err := cmp.Or(c.pruner.deleteAll(ctx, removal, plan.IsNamespace, !c.op.Background), removal.Wait()); err != nil {
		return err
	}
	for _, entry := range c.journal.Entries() {
		c.journal.Forget(entry.ObjectRef)
	}
	return nil
}
