// Package decide holds the rules of the sync engine, as functions of plain values: no client, no clock
// and no goroutine. Package engine reads the cluster, asks here, and acts on the answer.
//
//	owner.go    whose an object is, by its mark
//	compare.go  whether an object is in sync, and how a comparison reads
//	stages.go   the tasks of an operation, and what goes on the hub before they run
//	survey.go   which dry runs are due, and what a rejection means
//	write.go    whether and how one object is written
//	hook.go     what a hook does next
//	removal.go  what is pruned, what waits, and in which order the rest goes
//	loss.go     what a deletion would destroy
//	outcome.go  what the results add up to
package decide

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
	"flotilla.dev/flotilla/clusters/internal/mark"
)

// Owner is one app of one hub. It tells from an object's mark whose the object is.
type Owner struct {
	Hub string
	App *model.App
}

// marked reports whether the app was the last to apply the object, and in which operation.
func (o Owner) marked(obj *unstructured.Unstructured) (operation int64, ok bool) {
	m, ok := mark.Of(obj)
	return m.Operation, ok && m.Hub == o.Hub && m.App == o.App.Name
}

// Other names the app that last applied the object, if that is not this one.
func (o Owner) Other(obj *unstructured.Unstructured) string {
	switch m, ok := mark.Of(obj); {
	case ok && m.Hub != o.Hub:
		return fmt.Sprintf("%s of another hub", m.App)
	case ok && m.App != o.App.Name:
		return m.App
	}
	return ""
}

// SharedWith names another app that applied the object and still wants it.
func (o Owner) SharedWith(obj *unstructured.Unstructured) string {
	other := o.Other(obj)
	if m, _ := mark.Of(obj); other != "" && m.Hub == o.Hub && o.App.Elsewhere != nil {
		other, _ = o.App.Elsewhere(m.Object)
	}
	return other
}

// keeper names another app that applied the object last, unless that is known to have let go of it.
func (o Owner) keeper(live *unstructured.Unstructured) string {
	other := o.Other(live)
	if other == "" || o.App.Abandoned == nil {
		return other
	}
	if m, _ := mark.Of(live); m.Hub == o.Hub && o.App.Abandoned(other, m.Object) {
		return ""
	}
	return other
}

// elsewhere names another app that now renders an object.
func (o Owner) elsewhere(ref v1alpha1.ObjectRef) (other string, ok bool) {
	if o.App.Elsewhere == nil {
		return "", false
	}
	return o.App.Elsewhere(ref)
}

// listed reports whether live is the entry's own object. Where no UID was recorded, the mark tells,
// with the server's word that flotilla wrote to it: a copy of the object has the mark too.
func (o Owner) listed(live *unstructured.Unstructured, entry v1alpha1.InventoryEntry) bool {
	if entry.UID != "" {
		return entry.UID == live.GetUID()
	}
	_, marked := o.marked(live)
	return marked && slices.ContainsFunc(live.GetManagedFields(), func(write metav1.ManagedFieldsEntry) bool {
		return write.Manager == v1alpha1.FieldManager
	})
}

// Permits returns why the app may not even read an object that it does not render.
func (o Owner) Permits(ref v1alpha1.ObjectRef) error {
	if o.App.Permit == nil {
		return nil
	}
	return o.App.Permit(ref, nil)
}

// MayTake returns why the app must leave alone what another app applied. live may be nil.
func (o Owner) MayTake(live *unstructured.Unstructured) error {
	if live == nil || o.App.MayTake == nil {
		return nil
	}
	if other := o.Other(live); other != "" {
		if err := o.App.MayTake(other); err != nil {
			return syncerr.Refuse("%w", err)
		}
	}
	return nil
}

// trace returns false for an object that is nil, unmarked, or another app's of this hub.
func (o Owner) trace(live *unstructured.Unstructured) (model.Trace, bool) {
	if live == nil || o.App.Yields == nil {
		return model.Trace{}, false
	}
	m, ok := mark.Of(live)
	trace := model.Trace{Ref: m.Object, Operation: m.Operation, Basis: mark.Basis(live)}
	if m.Hub != o.Hub {
		trace.Hub = m.Hub
	}
	return trace, ok && (m.Hub != o.Hub || m.App == o.App.Name)
}

// Yields returns the object's mark if that must stop the app's writes.
func (o Owner) Yields(live *unstructured.Unstructured) (model.Trace, bool) {
	trace, ok := o.trace(live)
	return trace, ok && o.App.Yields(trace)
}

// takesOver reports whether the object is another hub's, and the app is to take it over.
func (o Owner) takesOver(live *unstructured.Unstructured) bool {
	trace, ok := o.trace(live)
	return ok && trace.Hub != "" && !o.App.Yields(trace)
}

// SpentHook reports whether an object is a hook of this app that nobody needs once the app is gone.
func (o Owner) SpentHook(hook *unstructured.Unstructured) bool {
	if _, ours := o.marked(hook); !ours || mark.Run(hook) == "" || keepsForEver(hook) {
		return false
	}
	_, shared := o.elsewhere(mark.Ref(hook))
	return !shared
}

// keepsForEver reports whether an object's own annotations guard it against the deletion of its app.
func keepsForEver(obj *unstructured.Unstructured) bool {
	directives, err := directive.Of(obj)
	return err != nil || directives.Over(directive.Options{}).Delete != directive.Allowed
}
