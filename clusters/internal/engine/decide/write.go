package decide

import (
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/engine/ledger"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
	"flotilla.dev/flotilla/clusters/internal/fields"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// Write is one task with all that was read for it. Its methods say whether and how the object is written.
type Write struct {
	Owner Owner
	Op    *model.Operation
	Task  *Task
	Entry v1alpha1.InventoryEntry
	// Live is nil if there is no object.
	Live *unstructured.Unstructured
}

// Method is a way to bring an ordinary object to its manifest.
type Method int

// The methods.
const (
	// Create is for an object that is absent.
	Create Method = iota
	// Apply changes the app's own object in place.
	Apply
	// Adopt is Apply for an object that another tool deployed, whose fields are then taken over.
	Adopt
	// Replace is for the option of that name, under which no fields are taken over.
	Replace
	// Recreate deletes the object and creates it.
	Recreate
)

// String is the message of the write's result.
func (m Method) String() string {
	return [...]string{Create: "created", Apply: "applied", Adopt: "taken over", Replace: "applied", Recreate: "recreated"}[m]
}

func (w Write) difference() difference { return differenceOf(w.Owner, w.Task.Object, w.Entry, w.Live) }

// Due reports whether an ordinary object has to be sent.
func (w Write) Due() bool {
	diff := w.difference()
	if w.Op.Heal {
		return diff.drift != nil
	}
	// The mark of an app that has let the object go would keep this one from ever pruning it.
	return diff.cause != "" || w.renews() || w.Owner.takesOver(w.Live) || w.Owner.Other(w.Live) != "" && w.Owner.SharedWith(w.Live) == ""
}

// Work returns what an ordinary object needs, and refuses one that is not the app's to write.
func (w Write) Work() (Work, error) {
	if w.Live != nil && w.Task.Options.FailOnShared && !w.Op.Heal {
		if other := w.Owner.SharedWith(w.Live); other != "" {
			return Nothing, syncerr.Refuse("it belongs to app %s, and FailOnSharedResource is set: remove it from one of the two", other)
		}
	}
	switch {
	case !w.Due():
		return Nothing, nil
	case w.Live == nil:
		return Creation, nil
	}
	return Change, w.Owner.MayTake(w.Live)
}

// Blocked returns why the object must not be written now.
func (w Write) Blocked() error {
	if err := w.Owner.MayTake(w.Live); err != nil {
		return err
	}
	// The comparison may not have seen this mark yet.
	if trace, ok := w.Owner.Yields(w.Live); ok {
		return syncerr.WaitFor(syncerr.Shortly, "a decision on %s, which has the mark of a newer operation or of another hub", trace.Ref)
	}
	if w.Live != nil && deletion.Terminating(w.Live) {
		return syncerr.WaitFor(syncerr.Shortly, "the old %s to go%s", w.Task.Ref, HeldBy(w.Live))
	}
	return nil
}

// Method returns the one to try first. If the server rejects it, Forces says whether Recreate follows.
func (w Write) Method() Method {
	switch {
	case w.Live == nil:
		return Create
	case w.renews():
		return Recreate
	case w.Task.Options.Replace:
		return Replace
	case w.Live.GetUID() != w.Entry.UID && !w.Task.Options.SkipAdoption:
		return Adopt
	}
	return Apply
}

// ChangesUID reports whether the method leaves an object with another UID than its entry holds. That UID
// must first be taken off the hub: after a crash it would make the new object seem someone else's.
func (w Write) ChangesUID(method Method) bool {
	return w.Entry.UID != "" && (method == Create || method == Recreate || w.Live.GetUID() != w.Entry.UID)
}

// Replaces reports whether the object is updated whole. One that this operation has written, in a
// call whose record is lost, is only applied: a Job, say, would not take a replacement.
func (w Write) Replaces() bool {
	if !w.Task.Options.Replace || w.Live == nil || w.Task.Hook || w.Op.Heal {
		return false
	}
	operation, ours := w.Owner.marked(w.Live)
	return !ours || operation != w.Op.Number
}

// renews reports whether Force with Replace has the object deleted and created in this operation.
func (w Write) renews() bool {
	options := w.Task.Options
	return options.Force && !w.Task.Protected() && w.Replaces() && (!options.OutOfSyncOnly || w.difference().cause != "")
}

// Forces reports whether the remedy for a refused change is to create the object anew.
func (w Write) Forces(err error) bool {
	force := w.Task.Options.Force
	if strategy := w.Op.Request.SyncStrategy; strategy != nil {
		force = force || strategy.Apply != nil && strategy.Apply.Force || strategy.Hook != nil && strategy.Hook.Force
	}
	return force && w.Live != nil && apierrors.IsInvalid(err) && !w.Task.Protected() && !w.Op.Heal
}

// Spare reports whether the object stays as it is although Force would create it anew.
// If that waits for a person, it says so in the object's entry and result.
func (w Write) Spare(l *ledger.Ledger, lost Loss) bool {
	t, entry := w.Task, w.Entry
	pending := pendingFor(entry, w.Live, lost, t.Digest, w.Op.StartedAt)
	verdict := deletion.Decide(deletion.Facts{
		Cause: deletion.Recreate, Ref: t.Ref, Options: t.Over(directive.Options{}), Data: lost.What, Confirmed: confirmationsOf(w.Owner.App).cover(pending),
	})
	if verdict.Action == deletion.Delete {
		if entry.Pending.Waits() {
			entry.Pending.Awaits = v1alpha1.AwaitsTurn
			l.Enter(entry)
		}
		return false
	}
	// Force with Replace asks for a new object in every sync, which is no reason to ask a person each time.
	if w.difference().cause != "" {
		pending.Awaits = v1alpha1.AwaitsConfirmation
		entry.ObjectRef, entry.Pending = t.Ref, pending
		l.Enter(entry)
		l.Record(t.Result(v1alpha1.ResultPruneSkipped, "not created anew, which waits for "+awaiting(verdict)))
	}
	return true
}

// LiveReplicas returns the live count if an update with body would keep it in place of the manifest's, or nil.
func (w Write) LiveReplicas(body *unstructured.Unstructured) *int64 {
	count, found, _ := unstructured.NestedInt64(fields.KeepReplicas(body.Object, w.Live.Object), "spec", "replicas")
	if own, named, _ := unstructured.NestedInt64(w.Task.Body.Object, "spec", "replicas"); !found || named && own == count {
		return nil
	}
	return &count
}

// WithRecordedReplicas gives a manifest the count that its entry has kept, unless it has its own, which is not ignored.
func (w Write) WithRecordedReplicas(manifest map[string]any) map[string]any {
	if w.Entry.Replicas == nil {
		return manifest
	}
	former := runtime.DeepCopyJSON(manifest)
	if unstructured.SetNestedField(former, *w.Entry.Replicas, "spec", "replicas") != nil {
		return manifest
	}
	return fields.KeepReplicas(fields.Keep(manifest, former, w.Task.Ignore, true), former)
}

// Respect says which ignored fields keep their live values.
func (w Write) Respect() directive.Respect {
	if w.Op.Heal {
		return directive.RespectAll
	}
	return w.Task.Options.Respect
}

// Stamped returns a manifest under the task's identity and mark. Only its metadata is its own.
func (w Write) Stamped(manifest map[string]any) *unstructured.Unstructured {
	t := w.Task
	body := &unstructured.Unstructured{Object: maps.Clone(manifest)}
	body.Object["metadata"] = runtime.DeepCopyJSONValue(manifest["metadata"])
	body.SetName(t.Key.Ref.Name)
	body.SetNamespace(t.Key.Ref.Namespace)
	mark.Stamp(body, w.Owner.Hub, w.Owner.App.Name, w.Op.Number)
	if w.Op.Basis != "" {
		mark.StampBasis(body, w.Op.Basis)
	}
	if t.Hook {
		// It fails only if the annotations are no map, which the server then says.
		_ = unstructured.SetNestedField(body.Object, runName(w.Op, t.Key.Phase, w.Op.Attempt), "metadata", "annotations", v1alpha1.AnnotationHookRun)
	}
	if t.guarded() {
		body.SetFinalizers(append(body.GetFinalizers(), v1alpha1.FinalizerHook))
	}
	return body
}

// Presence tells what the object says about an earlier install of the app.
func (w Write) Presence() plan.Presence {
	t := w.Task
	if w.Live == nil || deletion.Terminating(w.Live) {
		return plan.Presence{Ref: t.Ref}
	}
	return plan.Presence{Ref: t.Ref, Exists: true, Independent: t.Protected() || t.Options.SkipAdoption ||
		deletion.IsClaim(t.Ref) || deletion.IsVolume(t.Ref) || plan.IsSecret(t.Ref) || inEveryNamespace(t.Ref) || inEveryOpenShiftNamespace(t.Ref) || w.Owner.SharedWith(w.Live) != ""}
}
