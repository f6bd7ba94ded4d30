package engine

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/mark"
)

// pendingFor returns the record under which a deletion would wait, less what it awaits. A wait that
// goes on keeps its start, and so its ID, for as long as the same objects would go.
func pendingFor(entry v1alpha1.InventoryEntry, live *unstructured.Unstructured, lost loss, replacement string, started time.Time) v1alpha1.PendingDeletion {
	pending := v1alpha1.PendingDeletion{Since: metav1.NewTime(started.Truncate(time.Second)), Loss: lost.what, Replacement: replacement}
	if entry.Pending.Awaits != "" && entry.Pending.Replacement == replacement {
		pending.Since = entry.Pending.Since
	}
	parts := []string{string(live.GetUID()), strconv.FormatInt(pending.Since.Unix(), 10), replacement}
	for _, obj := range lost.objects {
		parts = append(parts, string(obj.GetUID()))
	}
	slices.Sort(parts)
	pending.ID = v1alpha1.DeletionID(parts...)
	return pending
}

// confirmations are the deletions that people have confirmed on an app.
type confirmations struct {
	ids map[string]bool
	// approved is the time in Argo CD's annotation, which confirms every wait that had begun by then.
	approved time.Time
}

func confirmationsOf(app *App) confirmations {
	approved, _ := time.Parse(time.RFC3339, app.Annotations[v1alpha1.AnnotationDeletionApproved])
	return confirmations{v1alpha1.ListedIDs(app.Annotations[v1alpha1.AnnotationConfirmed]), approved}
}

func (c confirmations) cover(pending v1alpha1.PendingDeletion) bool {
	return c.ids[pending.ID] || !c.approved.IsZero() && !c.approved.Before(pending.Since.Time)
}

// awaiting words a wait, to follow "waits for".
func awaiting(v deletion.Verdict) string {
	if v.Action == deletion.AwaitEvidence {
		return "a possible successor: " + v.Reason
	}
	return "confirmation: " + v.Reason
}

// sparedFromForce reports whether an object stays as it is although Force would create it anew.
// If that waits for a person, it says so in the object's entry and result.
func sparedFromForce(ctx context.Context, p *pass, t *task, live *unstructured.Unstructured) (bool, error) {
	if deletion.Disposable(t.body) {
		return false, nil
	}
	lost, err := newClaimIndex(p.Engine).destroyedWith(ctx, live)
	if err != nil {
		return false, err
	}
	entry := p.ledger.entry(t.Ref)
	pending := pendingFor(entry, live, lost, t.digest, p.op.StartedAt)
	verdict := deletion.Decide(deletion.Facts{
		Cause: deletion.Recreate, Ref: t.Ref, Options: t.Over(directive.Options{}), Data: lost.what, Confirmed: confirmationsOf(p.app).cover(pending),
	})
	if verdict.Action == deletion.Delete {
		if entry.Pending.Waits() {
			entry.Pending.Awaits = v1alpha1.AwaitsTurn
			p.ledger.enter(entry)
		}
		return false, nil
	}
	// Force with Replace asks for a new object in every sync, which is no reason to ask a person each time.
	if p.standingOf(p.app, t.object, entry, live).cause != "" {
		entry.ObjectRef, entry.Pending = t.Ref, pending
		entry.Pending.Awaits = v1alpha1.AwaitsConfirmation
		p.ledger.enter(entry)
		p.ledger.record(t.result(v1alpha1.ResultPruneSkipped, "not created anew, which waits for "+awaiting(verdict)))
	}
	return true, nil
}

// hookVerdict says whether a hook that is in the cluster may be deleted: the action is Delete or Keep.
// byHand says that a person has deleted its app.
func hookVerdict(ctx context.Context, e *Engine, hook *unstructured.Unstructured, byHand bool) (deletion.Verdict, error) {
	facts := deletion.Facts{Cause: deletion.HookCleanup, Ref: mark.Ref(hook), HelmKeeps: directive.HelmKeeps(hook), ByHand: byHand}
	directives, err := directive.Of(hook)
	if facts.Options = directives.Over(directive.Options{}); err != nil {
		facts.Forbidden = err.Error()
	}
	if verdict := deletion.Decide(facts); verdict.Action != deletion.Delete || byHand {
		return verdict, nil
	}
	lost, err := newClaimIndex(e).destroyedWith(ctx, hook)
	if err != nil {
		return deletion.Verdict{Action: deletion.Keep}, fmt.Errorf("find what would go with %s: %w", facts.Ref, err)
	}
	facts.Data = lost.what
	return deletion.Decide(facts), nil
}
