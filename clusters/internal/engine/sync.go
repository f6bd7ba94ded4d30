package engine

import (
	"context"

	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/engine/decide"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
)

// Sync takes an operation as far as it can go without waiting.
func (e *Engine) Sync(ctx context.Context, app model.App, op model.Operation) (model.Progress, error) {
	return e.operate(ctx, app, op, func(ctx context.Context, c *call) (message string, err error) {
		if c.op.Event == "" && !c.op.Heal {
			if c.op.Event, err = c.preflight.helmEvent(ctx); err != nil {
				return "", err
			}
		}
		if c.op.Basis != "" && !decide.InPlace(c.target, c.op, c.journal.Ledger) {
			c.op.Basis = ""
		}
		stages := decide.SyncStages(c.target, c.op)
		if c.op.Request.DryRun {
			return "dry run: nothing was changed", dryRunSync(ctx, c, stages)
		}
		if failed, err := c.journal.untilFailure(func() error { return runSync(ctx, c, stages) }); !failed {
			return decide.Tally(c.journal.Ledger), err
		}
		return "", c.stages.windUp(ctx, stages, c.target)
	})
}

// runSync starts over in every call. A step that is done costs no request.
func runSync(ctx context.Context, c *call, stages []decide.Stage) error {
	if err := checkSync(ctx, c); err != nil {
		return err
	}
	// Any other first write is that of a tier, whose reservation then goes to the hub together with the operation.
	if c.op.Unrecorded && (len(stages) == 0 || decide.HasChildren(c.target, c.journal.Ledger)) {
		if err := c.journal.beforeWrite(ctx); err != nil {
			return err
		}
	}
	if err := c.pruner.announceRemovals(ctx); err != nil {
		return err
	}
	if err := c.hooks.awaitUnplanned(ctx, stages); err != nil {
		return err
	}
	if err := c.preflight.verifyCache(ctx, stages); err != nil {
		return err
	}
	if err := c.stages.run(ctx, stages); err != nil {
		return err
	}
	if err := c.pruner.prune(ctx, func() error { return c.stages.awaitLast(ctx, stages) }); err != nil {
		return err
	}
	return c.hooks.cleanUp(ctx, stages, directive.OnSuccess)
}

// dryRunSync is a whole operation of dry runs.
func dryRunSync(ctx context.Context, c *call, stages []decide.Stage) error {
	if err := checkSync(ctx, c); err != nil {
		return err
	}
	if err := c.preflight.dryRunOnly(ctx, decide.Tasks(stages)); err != nil {
		return err
	}
	return c.pruner.dryRun(ctx)
}

// checkSync refuses an operation that could only seem to succeed, or that would empty the app.
func checkSync(ctx context.Context, c *call) error {
	if err := decide.CheckRequest(c.app, c.target, c.op); err != nil || !decide.MayEmpty(c.app, c.target, c.op) {
		return err
	}
	removal, err := c.pruner.begin(ctx, deletion.Prune)
	if err != nil {
		return err
	}
	return removal.RefuseEmptying()
}
