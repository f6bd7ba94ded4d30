package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// Sync takes an operation as far as it can go without waiting.
func (e *Engine) Sync(ctx context.Context, app App, op Operation) (Progress, error) {
	return e.operate(ctx, app, op, (*pass).sync)
}

func (p *pass) sync(ctx context.Context) (string, error) {
	stages, err := planSync(ctx, p)
	if err != nil {
		return "", err
	}
	if p.op.Request.DryRun {
		return "dry run: nothing was changed", p.rehearse(ctx, stages)
	}
	if !p.ledger.failed() {
		if err := p.advance(ctx, stages); !p.ledger.failed() || is[checkpointError](err) {
			return p.tally(), err
		}
	}
	return "", p.windUp(ctx, stages, directive.SyncFail)
}

func (p *pass) advance(ctx context.Context, stages []stage) error {
	if err := p.checkRequest(ctx); err != nil {
		return err
	}
	if err := announceRemovals(ctx, p); err != nil {
		return err
	}
	if err := awaitUnplanned(ctx, p, stages); err != nil {
		return err
	}
	if p.op.Verify {
		if err := catchUp(ctx, p, tasksOf(stages)); err != nil {
			return err
		}
	}
	if err := p.runStages(ctx, stages); err != nil {
		return err
	}
	if !p.op.Heal {
		if err := p.prune(ctx, stages); err != nil {
			return err
		}
	}
	return p.cleanUpHooks(ctx, stages, directive.OnSuccess)
}

func (p *pass) runsHooks() bool {
	strategy := p.op.Request.SyncStrategy
	return !p.op.Heal && len(p.op.Request.Resources) == 0 && (strategy == nil || strategy.Apply == nil)
}

func (p *pass) included(obj *object) bool {
	if obj.Hook {
		return p.runsHooks()
	}
	return p.chosen(obj.Ref)
}

func (p *pass) chosen(ref v1alpha1.ObjectRef) bool {
	choices := p.op.Request.Resources
	return len(choices) == 0 || slices.ContainsFunc(choices, func(choice v1alpha1.ObjectRef) bool { return selects(choice, ref) })
}

func selects(choice, ref v1alpha1.ObjectRef) bool {
	if choice.Namespace == "" {
		ref.Namespace = ""
	}
	return choice == ref
}

// checkRequest refuses an operation that could only seem to succeed, or that would empty the app.
func (p *pass) checkRequest(ctx context.Context) error {
	if p.op.Heal {
		return nil
	}
	for _, choice := range p.op.Request.Resources {
		rendered := slices.ContainsFunc(p.objects, func(obj *object) bool { return !obj.Hook && selects(choice, obj.Ref) })
		applied := slices.ContainsFunc(p.app.Inventory, func(entry v1alpha1.InventoryEntry) bool { return selects(choice, entry.ObjectRef) })
		if !rendered && !applied && len(p.op.Results) == 0 {
			return refuse("%s is not an object of this app: check its group, kind, namespace and name", choice)
		}
	}
	return checkNotEmptied(ctx, p)
}

// runStages resumes at the last stage that this attempt has reached: a wave that has passed is not
// judged again.
func (p *pass) runStages(ctx context.Context, stages []stage) error {
	all := tasksOf(stages)
	if err := p.survey(ctx, stages); err != nil {
		return err
	}
	first := 0
	for i, s := range stages {
		if slices.ContainsFunc(s.tasks, func(t *task) bool { return p.ledger.touched(t.key) }) {
			first = i
		}
	}
	for i, s := range stages[first:] {
		for _, tier := range s.tiers {
			if err := p.runTier(ctx, s, tier, all); err != nil {
				return err
			}
		}
		if err := p.await(ctx, s, !p.op.Heal && first+i < len(stages)-1); err != nil {
			return err
		}
	}
	return p.releaseHooks(ctx, false)
}

func (p *pass) runTier(ctx context.Context, s stage, tier, all []*task) error {
	if err := p.preflight(ctx, tier, all); err != nil {
		return err
	}
	if err := p.reserve(ctx, s, tier, all); err != nil {
		return err
	}
	unsent := slices.DeleteFunc(slices.Clone(tier), func(t *task) bool { return p.ledger.touched(t.key) })
	defer p.followSchemas(unsent)
	err := p.eachTask(ctx, tier, func(ctx context.Context, t *task) error {
		if t.Hook {
			return p.startHook(ctx, t)
		}
		return p.apply(ctx, t)
	})
	if err = merge([]error{p.applyRenewed(ctx, s, tier), err}); err == nil && !p.op.Heal {
		recordChildren(p.ledger, tier)
	}
	return err
}

// applyRenewed applies the objects that are about to get another UID than their entries hold. It first
// takes those UIDs off the hub: after a crash they would make the new objects look like someone else's.
func (p *pass) applyRenewed(ctx context.Context, s stage, tier []*task) error {
	renewed := slices.DeleteFunc(slices.Clone(tier), func(t *task) bool { return !t.renewed })
	if len(renewed) == 0 {
		return nil
	}
	next := p.ledger.fork()
	for _, t := range renewed {
		entry := next.entry(t.Ref)
		entry.UID = ""
		next.enter(entry)
	}
	if err := p.checkpoint(ctx, next, "applying "+s.name); err != nil {
		return err
	}
	return p.eachTask(ctx, renewed, p.apply)
}

// followSchemas renews the watches of the kinds that were just written under a changed CRD.
// A watch from before the change would show the objects without their new fields, as if they had drifted.
func (p *pass) followSchemas(tasks []*task) {
	renewed := map[schema.GroupKind]bool{}
	for _, t := range tasks {
		if kind := plan.Kind(t.Ref); !renewed[kind] && p.ledger.touched(t.key) && p.definedNow(t) {
			renewed[kind] = true
			p.Cache.Relist(kind)
		}
	}
}

// reserve puts on the hub what the tier is about to create, so that no crash can orphan it.
// One write reserves all of the operation's objects, and the stage's hooks.
func (p *pass) reserve(ctx context.Context, s stage, tier, all []*task) error {
	unlisted := func(t *task) bool { return !t.Hook && !p.op.Heal && p.ledger.entry(t.Ref).Name == "" }
	unannounced := func(t *task) bool { return t.announced() && p.ledger.result(t.key).HookPhase == "" }
	if !slices.ContainsFunc(tier, unlisted) && !slices.ContainsFunc(tier, unannounced) {
		return nil
	}
	next := p.ledger.fork()
	for _, t := range all {
		if unlisted(t) {
			next.enter(v1alpha1.InventoryEntry{ObjectRef: t.Ref})
		}
	}
	for _, t := range s.tasks {
		if unannounced(t) {
			result := t.result("", "about to be created")
			result.HookPhase = v1alpha1.OperationRunning
			next.record(result)
		}
	}
	return p.checkpoint(ctx, next, "applying "+s.name)
}

// await waits for a stage's hooks and, if asked to, for its objects to be healthy.
func (p *pass) await(ctx context.Context, s stage, healthy bool) error {
	running := len(p.ledger.where(runningHook))
	awaited := slices.DeleteFunc(slices.Clone(s.tasks), func(t *task) bool { return !t.Hook && (!healthy || t.IgnoreHealth) })
	err := p.eachTask(ctx, awaited, func(ctx context.Context, t *task) error {
		if t.Hook {
			return p.watchHook(ctx, p.ledger.result(t.key))
		}
		return p.awaitHealth(ctx, t, s)
	})
	return merge([]error{p.releaseHooks(ctx, len(p.ledger.where(runningHook)) < running), err})
}

func (p *pass) awaitHealth(ctx context.Context, t *task, s stage) error {
	live, err := p.observe(ctx, t)
	if err != nil {
		return err
	}
	if live == nil {
		return refuse("it was deleted while %s waited for it to be healthy", s.name)
	}
	state := p.healthOf(live)
	after := later
	switch state.Status {
	case v1alpha1.HealthHealthy:
		return nil
	case v1alpha1.HealthDegraded:
		if !p.attempt.patient(fmt.Sprint(t.key, "degraded"), healthPatience) {
			return refuse("it is Degraded, so the operation stops at %s: %s", s.name, withCause(describe(state), p.explain(ctx, live)))
		}
		after = shortly
	}
	return waitFor(after, "%s of %s to be healthy: %s", t.Ref, s.name, p.stuck(ctx, live, state))
}

func (p *pass) tally() string {
	count := func(status v1alpha1.ResultCode, hook bool) int {
		return len(p.ledger.where(func(r v1alpha1.ObjectResult) bool { return r.Status == status && hook == (r.HookType != "") }))
	}
	var parts []string
	for _, part := range []struct {
		n    int
		text string
	}{
		{count(v1alpha1.ResultSynced, false), "applied"},
		{count(v1alpha1.ResultSynced, true), "run as hooks"},
		{count(v1alpha1.ResultPruned, false), "deleted"},
		{count(v1alpha1.ResultPruneSkipped, false), "left in place"},
	} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", part.n, part.text))
		}
	}
	if len(parts) == 0 {
		return "nothing to change"
	}
	return "objects: " + strings.Join(parts, ", ")
}
