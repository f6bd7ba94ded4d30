package app

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/project"
)

const (
	// An object that drifts again within contestWindow of a repair is contested. After freeHeals
	// such repairs in a row, each waits twice as long as the last.
	contestWindow   = 30 * time.Second
	freeHeals       = 5
	firstHealWait   = time.Second
	longestHealWait = 5 * time.Minute
)

// heals remembers the recent repairs of an app's objects.
type heals map[v1alpha1.ObjectRef]*healed

type healed struct {
	// streak counts the repairs that did not last, and at is the time of the last.
	streak int
	at     time.Time
	// drifted says that the drift since then has been seen.
	drifted bool
	// failure is why the last repair failed, if it did.
	failure string
}

func (h *healed) due() time.Time {
	excess := h.streak - freeHeals
	if h.failure != "" {
		excess = h.streak - 1
	}
	if excess < 0 {
		return h.at
	}
	return h.at.Add(min(firstHealWait<<min(excess, 16), longestHealWait))
}

// plan returns the drifted objects to repair now. If others must wait, it says why and until when.
func (h heals) plan(drifted []clusters.Drift, now time.Time) (repair []v1alpha1.ObjectRef, waiting *problem, until time.Time) {
	current := map[v1alpha1.ObjectRef]bool{}
	for _, d := range drifted {
		current[d.Ref] = true
	}
	maps.DeleteFunc(h, func(ref v1alpha1.ObjectRef, last *healed) bool {
		last.drifted = last.drifted && current[ref]
		return !last.drifted && now.Sub(last.at) > contestWindow
	})
	for _, d := range drifted {
		last := h[d.Ref]
		if last == nil || !now.Before(last.due()) {
			repair = append(repair, d.Ref)
			continue
		}
		last.drifted = true
		if waiting == nil || last.due().Before(until) {
			waiting, until = last.explain(d), last.due()
		}
	}
	return repair, waiting, until
}

func (h heals) note(repaired []v1alpha1.ObjectRef, failure string, now time.Time) {
	for _, ref := range repaired {
		next := &healed{streak: 1, at: now, failure: failure}
		if last := h[ref]; last != nil {
			next.streak += last.streak
		}
		h[ref] = next
	}
}

func (h *healed) explain(d clusters.Drift) *problem {
	next := h.due().UTC().Format(time.RFC3339)
	if h.failure != "" {
		return &problem{v1alpha1.ReasonHealFailed, fmt.Sprintf("cannot repair %s, and tries again at %s: %s", d.Ref, next, h.failure)}
	}
	if d.Deleted {
		return &problem{v1alpha1.ReasonFieldContested, fmt.Sprintf("something keeps deleting %s; the next repair is at %s", d.Ref, next)}
	}
	who, what := "something", d.Ref.String()
	if d.Manager != "" {
		who = fmt.Sprintf("the field manager %q", d.Manager)
	}
	if len(d.Fields) > 0 {
		what = strings.Join(d.Fields, ", ") + " of " + what
	}
	return &problem{v1alpha1.ReasonFieldContested, fmt.Sprintf(
		"%s keeps changing %s; the next repair is at %s. If it should have its way, remove the field from the source or list it in spec.ignoreDifferences", who, what, next)}
}

// heal repairs drift. It is no operation: it runs no hook, and needs no write to the hub.
func (p *pass) heal(ctx context.Context) error {
	if !selfHeals(&p.app.Spec) || p.deleting() {
		p.earlier.keep(nil)
		return nil
	}
	report := findDrift(ctx, p)
	if len(report.drifted) == 0 && len(p.heals) == 0 {
		return nil
	}
	if p.heals == nil {
		p.heals = heals{}
	}
	repair, waiting, until := p.heals.plan(report.drifted, p.now())
	if len(repair) > 0 && !p.held(project.Sync{}) {
		if err := p.confirm(ctx, p.session.Hub); err != nil {
			return err
		}
		batches := map[remedy][]v1alpha1.ObjectRef{}
		for _, ref := range repair {
			batches[report.remedies[ref]] = append(batches[report.remedies[ref]], ref)
		}
		for with, refs := range batches {
			p.heals.note(refs, p.repair(ctx, with, refs), p.now())
		}
		p.compare(ctx)
		if repair, waiting, until = p.heals.plan(findDrift(ctx, p).drifted, p.now()); len(repair) > 0 {
			until = p.now()
		}
	}
	p.found.unhealed = waiting
	p.wakeAt(until)
	return nil
}

// repair returns why it failed, or nothing.
func (p *pass) repair(ctx context.Context, with remedy, refs []v1alpha1.ObjectRef) (failure string) {
	call := clusters.Operation{
		Heal: true, Number: with.operation, Request: v1alpha1.SyncOperation{Resources: refs},
		Checkpoint: func(ctx context.Context, progress clusters.Progress) error {
			p.progress.Inventory = progress.Inventory
			return p.save(ctx)
		},
	}
	progress, err := p.session.Cluster.Sync(ctx, healingApp(p, with.target), call)
	if progress.Phase != "" {
		p.progress.Inventory = progress.Inventory
	}
	if err != nil {
		failure = err.Error()
	} else if progress.Phase != v1alpha1.OperationSucceeded {
		failure = progress.Message
	}
	failure = with.target.redact(failure)
	p.session.controller.metrics.healed(p.session.Name, failure == "")
	p.log().Info("repaired drift", "objects", fmt.Sprint(refs), "failure", failure)
	return failure
}
