package engine

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/mark"
)

// leftover is an object that the app applied and no longer wants.
type leftover struct {
	entry v1alpha1.InventoryEntry
	live  *unstructured.Unstructured
	directive.Directives
	options directive.Options
	// facts begin as what the object itself tells, and verdict follows from them.
	facts   deletion.Facts
	verdict deletion.Verdict
}

// leftoverOf returns nil if the object is gone, or is another object of the same name.
func (e *Engine) leftoverOf(t *target, cause deletion.Cause, entry v1alpha1.InventoryEntry, live *unstructured.Unstructured) *leftover {
	// An app of apps may list itself, and would wait for its own end.
	if live == nil || live.GetNamespace() != entry.Namespace || t.app.UID != "" && live.GetUID() == t.app.UID {
		return nil
	}
	if !e.listed(live, entry, t.app.Name) {
		return nil
	}
	l := &leftover{entry: entry, live: live}
	var unreadable error
	l.Directives, unreadable = directive.Of(live)
	l.options = l.Over(t.options)
	l.facts = deletion.Facts{Cause: cause, Ref: entry.ObjectRef, Options: l.options, HelmKeeps: directive.HelmKeeps(live), Successor: e.keeper(live, t.app)}
	if unreadable != nil {
		// The annotation may have been meant to protect the object.
		l.facts.Forbidden = unreadable.Error()
	}
	if l.facts.Successor == "" && t.app.Elsewhere != nil {
		l.facts.Successor, _ = t.app.Elsewhere(entry.ObjectRef)
	}
	l.verdict = deletion.Decide(l.facts)
	return l
}

// keeper names another app that applied the object last, unless that is known to have let go of it.
func (e *Engine) keeper(live *unstructured.Unstructured, app *App) string {
	other := e.otherApp(live, app.Name)
	if other == "" || app.Abandoned == nil {
		return other
	}
	if m, _ := mark.Of(live); m.Hub == e.Hub && app.Abandoned(other, m.Object) {
		return ""
	}
	return other
}

func (l *leftover) result(status v1alpha1.ResultCode, message string) v1alpha1.ObjectResult {
	return v1alpha1.ObjectResult{ObjectRef: l.entry.ObjectRef, Version: version(l.live), SyncPhase: string(directive.Sync), Status: status, Message: message}
}

// leftovers returns the inventory's objects that match accepts, and drops the entries of those
// that are gone. If one cannot be read, none is returned.
func (p *pass) leftovers(ctx context.Context, cause deletion.Cause, match func(v1alpha1.ObjectRef) bool) ([]*leftover, error) {
	var found []*leftover
	released := v1alpha1.ListedIDs(p.app.Annotations[v1alpha1.AnnotationKept])
	for _, entry := range p.ledger.entries() {
		if !match(entry.ObjectRef) {
			continue
		}
		release := len(released) > 0 && released[entry.KeepID()]
		if err := p.app.permits(entry.ObjectRef, nil); err != nil {
			entry.Pending = v1alpha1.PendingDeletion{}
			if p.ledger.enter(entry); release {
				p.ledger.forget(entry.ObjectRef)
			}
			p.ledger.record(v1alpha1.ObjectResult{
				ObjectRef: entry.ObjectRef, SyncPhase: string(directive.Sync), Status: v1alpha1.ResultPruneSkipped, Message: "not deleted: " + err.Error(),
			})
			continue
		}
		live, err := p.cached(ctx, entry.ObjectRef, "", entry)
		if err != nil || live == nil && entry.UID == "" {
			live, err = p.fresh(ctx, entry.ObjectRef, "")
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", entry.ObjectRef, err)
		}
		left := p.leftoverOf(p.target, cause, entry, live)
		if left == nil {
			p.ledger.forget(entry.ObjectRef)
			continue
		}
		if cause == deletion.Prune && !p.op.Request.Prune {
			left.facts.Forbidden = "pruning is off"
		}
		left.facts.Released = release
		left.verdict = deletion.Decide(left.facts)
		found = append(found, left)
	}
	return found, nil
}

// stays reports whether the object is left in place for good.
func (l *leftover) stays() bool {
	return l.verdict.Action == deletion.Keep || l.verdict.Action == deletion.HandOver
}
