package engine

import (
	"cmp"
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/fields"
	"flotilla.dev/flotilla/clusters/internal/mark"
)

// observe returns an ordinary object as it is in the cluster, or nil. On a miss it asks the server,
// because the cache does not see what another tool deployed.
func (p *pass) observe(ctx context.Context, t *task) (*unstructured.Unstructured, error) {
	live, err := p.cached(ctx, t.Ref, t.version(), p.ledger.entry(t.Ref))
	if live != nil || err == nil && t.absent {
		return live, nil
	}
	live, err = p.fresh(ctx, t.Ref, t.version())
	t.absent = live == nil && err == nil
	return live, err
}

// due reports whether an ordinary object has to be sent.
func (p *pass) due(t *task, live *unstructured.Unstructured) bool {
	s := p.standingOf(p.app, t.object, p.ledger.entry(t.Ref), live)
	if p.op.Heal {
		return s.drift != nil
	}
	// The mark of an app that has let the object go would keep this one from ever pruning it.
	return s.cause != "" || p.renews(t, live) || p.seizes(live) || p.otherApp(live, p.app.Name) != "" && p.sharedWith(live, p.app) == ""
}

// replaces reports whether the object is updated whole. One that this operation has written, in a
// pass whose record is lost, is only applied: a Job, say, would not take a replacement.
func (p *pass) replaces(t *task, live *unstructured.Unstructured) bool {
	if !t.options.Replace || live == nil || t.Hook || p.op.Heal {
		return false
	}
	operation, ours := p.marked(live, p.app.Name)
	return !ours || operation != p.op.Number
}

// renews reports whether Force with Replace has the object deleted and created in this operation.
func (p *pass) renews(t *task, live *unstructured.Unstructured) bool {
	if !t.options.Force || t.protected() || !p.replaces(t, live) {
		return false
	}
	return !t.options.OutOfSyncOnly || p.standingOf(p.app, t.object, p.ledger.entry(t.Ref), live).cause != ""
}

// forces reports whether the remedy for a refused change is to create the object anew.
func (p *pass) forces(t *task, err error) bool {
	force := t.options.Force
	if strategy := p.op.Request.SyncStrategy; strategy != nil {
		force = force || strategy.Apply != nil && strategy.Apply.Force || strategy.Hook != nil && strategy.Hook.Force
	}
	return force && apierrors.IsInvalid(err) && !t.protected() && !p.op.Heal
}

// apply sends an ordinary object, at most once an attempt: a controller that changes it back is
// a matter for the comparison.
func (p *pass) apply(ctx context.Context, t *task) error {
	if p.ledger.touched(t.key) || t.problem != nil && p.op.Heal {
		return nil
	}
	if t.problem != nil {
		return refusal{t.problem}
	}
	live, err := p.observe(ctx, t)
	for try := 0; err == nil && p.due(t, live); try++ {
		if err = p.write(ctx, t, live); !apierrors.IsConflict(err) || try == conflictRetries {
			break
		}
		live, err = p.fresh(ctx, t.Ref, t.version())
	}
	return err
}

func (p *pass) write(ctx context.Context, t *task, live *unstructured.Unstructured) (err error) {
	if err := cmp.Or(p.mayTake(p.app, live), p.yield(live)); err != nil {
		return err
	}
	if live != nil && terminating(live) {
		return waitFor(shortly, "the old %s to go%s", t.Ref, heldBy(live))
	}
	var accepted *unstructured.Unstructured
	recorded := p.ledger.entry(t.Ref).UID
	another := recorded != "" && (live == nil || live.GetUID() != recorded)
	anew := live != nil && p.renews(t, live)
	if !anew && !another {
		accepted, err = p.send(ctx, t, live, false)
		anew = live != nil && p.forces(t, err)
	}
	if anew {
		if spared, err := sparedFromForce(ctx, p, t, live); spared || err != nil {
			return err
		}
	}
	if t.renewed = another || anew && recorded != ""; t.renewed {
		return nil
	}
	verb := "applied"
	switch {
	case anew:
		verb = "recreated"
		accepted, err = p.recreate(ctx, t, live)
	case live == nil:
		verb = "created"
	case err != nil, t.options.Replace:
	case live.GetUID() != recorded && !t.options.SkipAdoption:
		verb = "taken over"
		accepted, err = p.succeed(ctx, t, accepted, fields.Tools(p.app.Annotations[annotationPredecessor]))
	default:
		accepted, err = p.succeed(ctx, t, accepted, nil)
	}
	if err != nil {
		return err
	}
	t.absent = false
	p.Cache.Wrote(accepted)
	p.ledger.enter(t.entryAfter(p.op.Number, live, p.redacted(accepted)))
	p.ledger.record(t.result(v1alpha1.ResultSynced, verb))
	return nil
}

// recreate deletes an object only once the server has shown that it would take the new one.
func (p *pass) recreate(ctx context.Context, t *task, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if err := p.creatable(ctx, t); err != nil {
		return nil, err
	}
	if err := p.clear(ctx, live); err != nil {
		return nil, err
	}
	return p.send(ctx, t, nil, false)
}

// clear deletes an object whose name is wanted for another, and waits until it is gone.
func (p *pass) clear(ctx context.Context, live *unstructured.Unstructured) error {
	ref := mark.Ref(live)
	if !terminating(live) || held(live) {
		if err := p.discard(ctx, live); err != nil {
			return err
		}
	}
	still, err := p.fresh(ctx, ref, version(live))
	if still != nil {
		after := shortly
		if p.attempt.patient(fmt.Sprint(ref, "cleared"), shortly) {
			after = soon
		}
		return waitFor(after, "the old %s to go%s", ref, heldBy(still))
	}
	return err
}
