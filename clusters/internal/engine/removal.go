package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

const (
	// finalizerPatience is how long the rest of a wave outlives its custom objects at most. One of
	// those may in turn be waiting for the wave's pods to go.
	finalizerPatience = time.Minute
	// seldom is when to look again while a deletion waits for a person or another app.
	seldom = 30 * time.Second
)

// removal is one pass over what a prune or an app's deletion would delete. It gathers the facts
// for deletion.Decide, and carries out the verdicts.
type removal struct {
	pass *pass
	// doomed holds all but the objects that stay for good.
	doomed    []*leftover
	byHand    bool
	confirmed confirmations
	claims    *claimIndex
}

// newRemoval records why some of the leftovers stay, and takes on the others.
func newRemoval(p *pass, cause deletion.Cause, found []*leftover) *removal {
	r := &removal{pass: p, byHand: cause == deletion.AppDeletion && !p.app.Removed, confirmed: confirmationsOf(p.app), claims: newClaimIndex(p.Engine)}
	for _, left := range found {
		if left.stays() {
			r.leave(left)
		} else {
			r.doomed = append(r.doomed, left)
		}
	}
	return r
}

// leave records why an object stays. A deletion keeps the entry, from which later passes learn what it handed over.
func (r *removal) leave(left *leftover) {
	ledger, verb := r.pass.ledger, "not deleted: "
	left.entry.Pending = v1alpha1.PendingDeletion{}
	ledger.enter(left.entry)
	if left.facts.Cause == deletion.Prune {
		if verb = "not pruned: "; left.verdict.Forget {
			ledger.forget(left.entry.ObjectRef)
		}
	}
	if !terminating(left.live) {
		ledger.record(left.result(v1alpha1.ResultPruneSkipped, verb+left.verdict.Reason))
	}
}

// decide settles all objects but the Namespaces and CRDs, whose contents count only at their turn.
// It returns a wait if nothing may be deleted yet.
func (r *removal) decide(ctx context.Context) error {
	p, changed := r.pass, false
	secrets := newCredentials(r)
	// Secrets come second, because they wait with the data that they may unlock.
	for _, secretsTurn := range []bool{false, true} {
		for _, left := range r.doomed {
			if ref := left.entry.ObjectRef; isSecret(ref) != secretsTurn || plan.IsContainer(ref) {
				continue
			}
			lost, err := r.dataOf(ctx, left, secrets)
			if err != nil {
				return fmt.Errorf("find what would go with %s: %w", left.entry.ObjectRef, err)
			}
			before := left.entry.Pending
			left.facts.Data = lost.what
			r.settle(left, lost)
			changed = changed || before.Awaits != left.entry.Pending.Awaits && left.verdict.Action == deletion.AwaitPerson
			secrets.note(left, before)
		}
	}
	for _, left := range r.doomed {
		if p.app.Doubt != "" || left.verdict.HoldsAll {
			if err := r.settleContainer(ctx, left); err != nil {
				return err
			}
		}
	}
	if slices.ContainsFunc(r.doomed, func(left *leftover) bool { return left.verdict.HoldsAll }) {
		return r.wait()
	}
	if changed {
		// Why a Secret waits can no longer be told once its workload is gone.
		return p.checkpoint(ctx, p.ledger, "deleting what needs no confirmation")
	}
	return nil
}

func (r *removal) dataOf(ctx context.Context, left *leftover, secrets *credentials) (loss, error) {
	ref := left.entry.ObjectRef
	switch {
	case r.byHand, terminating(left.live), deletion.Disposable(left.live):
		return loss{}, nil
	case isSecret(ref):
		return secrets.lossOf(ctx, left)
	case isSet(ref):
		return appsOf(ctx, r.pass.Engine, left.live)
	case left.options.Propagation == metav1.DeletePropagationOrphan && !deletion.IsClaim(ref) && !deletion.IsVolume(ref):
		return loss{}, nil
	}
	return r.claims.destroyedWith(ctx, left.live)
}

// settle takes the verdict on an object, and puts a wait on record.
func (r *removal) settle(left *leftover, lost loss) {
	p := r.pass
	pending := pendingFor(left.entry, left.live, lost, "", p.op.StartedAt)
	left.facts.Doubt, left.facts.ByHand = p.app.Doubt, r.byHand
	left.facts.Confirmed = terminating(left.live) || r.confirmed.cover(pending) ||
		left.facts.Cause == deletion.AppDeletion && r.confirmed.ids[v1alpha1.RemovalID(p.app.Set, left.live.GetUID())]
	switch left.verdict = deletion.Decide(left.facts); {
	case left.stays():
		r.leave(left)
		return
	case left.verdict.Action == deletion.AwaitEvidence:
		pending.Awaits = v1alpha1.AwaitsSuccessor
	case left.verdict.Action == deletion.AwaitPerson:
		pending.Awaits, pending.Loss = v1alpha1.AwaitsConfirmation, left.verdict.Reason
	case left.entry.Pending.Awaits == "":
		return
	default:
		pending.Awaits = v1alpha1.AwaitsTurn
	}
	left.entry.Pending = pending
	p.ledger.enter(left.entry)
	if left.verdict.Waits() {
		p.ledger.record(left.result(v1alpha1.ResultPruneSkipped, "its deletion waits for "+awaiting(left.verdict)))
	}
}

// waiting returns the objects whose deletion is put off.
func (r *removal) waiting() []*leftover {
	return slices.DeleteFunc(slices.Clone(r.doomed), func(left *leftover) bool {
		return !left.verdict.Waits() || !left.entry.Pending.Waits()
	})
}

// wait returns what the deletions that are put off wait for, or nil if there are none.
func (r *removal) wait() error {
	waiting := r.waiting()
	if len(waiting) == 0 {
		return nil
	}
	var names []string
	for _, left := range waiting {
		if left.verdict.Action == deletion.AwaitEvidence {
			return waitFor(seldom, "%s", awaiting(left.verdict))
		}
		names = append(names, fmt.Sprintf("%s (%s)", left.entry.ObjectRef, left.verdict.Reason))
	}
	return waitFor(seldom, "confirmation to delete %s: run flotilla app confirm, or annotate the app with %s=<the time now, in RFC 3339>",
		summary(names, ", "), v1alpha1.AnnotationDeletionApproved)
}

// removeAll deletes those of the doomed that match accepts, batch by batch, each gone before the
// next. It waits for the last if toTheEnd is set.
func (r *removal) removeAll(ctx context.Context, match func(v1alpha1.ObjectRef) bool, toTheEnd bool) error {
	var due []*leftover
	var items []plan.Doomed
	for _, left := range r.doomed {
		if ref := left.entry.ObjectRef; match(ref) && (left.verdict.Action == deletion.Delete || plan.IsContainer(ref) && !left.stays()) {
			due, items = append(due, left), append(items, plan.Doomed{Ref: ref, Wave: left.Wave, Last: left.options.PruneLast})
		}
	}
	batches := plan.Removal(items)
	for n, batch := range batches {
		for _, i := range batch.Objects {
			if err := r.settleContainer(ctx, due[i]); err != nil {
				return err
			}
		}
		awaited := toTheEnd || n < len(batches)-1
		err := each(ctx, batch.Objects, func(ctx context.Context, i int) error { return r.removeOne(ctx, due[i], awaited) })
		if is[wait](err) && batch.SameWave && !r.pass.attempt.patient(fmt.Sprint("finalizers", items[batch.Objects[0]].Wave), finalizerPatience) {
			continue
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *removal) removeOne(ctx context.Context, left *leftover, awaited bool) error {
	p, ref := r.pass, left.entry.ObjectRef
	switch {
	case left.verdict.Action != deletion.Delete, terminating(left.live) && !awaited:
		return nil
	case terminating(left.live):
		return waitFor(later, "%s to go%s", ref, heldBy(left.live))
	}
	changed := false
	err := p.persist(ctx, left.live, func(live *unstructured.Unstructured) (err error) {
		if changed = !r.stands(left, live); changed {
			return nil
		}
		if ref.IsChild() {
			if live, err = setRemovedBy(ctx, p.Engine, live, p.app.Name, !r.byHand); err != nil {
				return err
			}
		}
		return p.remove(ctx, live, propagation(left, awaited && !p.op.Background))
	})
	switch {
	case rejected(err):
		p.ledger.record(left.result(v1alpha1.ResultSyncFailed, "not deleted: "+clip(err.Error())))
		return errFailed
	case err != nil:
		return fmt.Errorf("delete %s: %w", ref, err)
	case changed:
		return waitFor(soon, "the cache to catch up with %s", ref)
	}
	p.ledger.record(left.result(v1alpha1.ResultPruned, "deleted"))
	if awaited {
		return waitFor(shortly, "%s to go", ref)
	}
	return nil
}

// stands reports whether a verdict on an earlier state of an object holds for live.
func (r *removal) stands(left *leftover, live *unstructured.Unstructured) bool {
	now := r.pass.leftoverOf(r.pass.target, left.facts.Cause, left.entry, live)
	return now != nil && !now.stays() && now.options == left.options && holdsData(live) == holdsData(left.live) &&
		deletion.Disposable(live) == deletion.Disposable(left.live) && deletion.DeletesClaims(live) == deletion.DeletesClaims(left.live)
}

// propagation is foreground where it makes a difference: something waits for an object that may have pods.
func propagation(left *leftover, awaited bool) metav1.DeletionPropagation {
	switch ref := left.entry.ObjectRef; {
	case isSet(ref) && left.options.Propagation != metav1.DeletePropagationOrphan:
		// In the foreground the garbage collector would delete all of a set's apps at once, past its steps.
		return metav1.DeletePropagationBackground
	case awaited && plan.IsActive(ref) && ref.Group != v1alpha1.GroupVersion.Group:
		return cmp.Or(left.options.Propagation, metav1.DeletePropagationForeground)
	}
	return cmp.Or(left.options.Propagation, metav1.DeletePropagationBackground)
}
