// Package deletion decides whether an app may delete an object. Every way by which an app deletes
// asks Decide. It does no I/O.
package deletion

import (
	"cmp"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// Cause is why an object would be deleted.
type Cause int

// The causes.
const (
	// Prune is for an object that has left the source.
	Prune Cause = iota
	// AppDeletion is for the objects of an app that is deleted, or evicted from its cluster.
	AppDeletion
	// Recreate is for an object that Force would delete and create anew.
	Recreate
	// HookCleanup is for a hook that its policy, or the end of its app, would delete.
	HookCleanup
)

// Facts are all that the decision depends on.
type Facts struct {
	Cause Cause
	Ref   v1alpha1.ObjectRef
	// Options are those in effect for Prune and AppDeletion, and else the object's own.
	Options directive.Options
	// HelmKeeps says that the object has helm.sh/resource-policy: keep.
	HelmKeeps bool
	// Forbidden says why the object must stay whoever asks: its annotations cannot be read, pruning
	// is off, or it holds another project's object.
	Forbidden string

	// Successor names an app that has taken the object, or will.
	Successor string
	// Doubt says why it is not known whether there is one.
	Doubt string

	// Data says what data would be destroyed.
	Data string
	// Contents says what else a Namespace or a CRD holds, which is not the app's to delete.
	Contents string
	// HoldsWaiting names an object that itself still waits, and is inside this one or needs it.
	HoldsWaiting string

	// ByHand says that a person has deleted the app, which is their word for its data.
	ByHand bool
	// Confirmed and Released say that a person has asked for this very object to go, or to stay.
	Confirmed, Released bool
}

// Action is what to do with the object.
type Action int

// The actions.
const (
	Delete Action = iota
	Keep
	// HandOver leaves the object as it is, for its successor.
	HandOver
	AwaitEvidence
	AwaitPerson
)

// Verdict is an action and why it is not Delete.
type Verdict struct {
	Action Action
	Reason string
	// Forget says that the object is the app's no longer.
	Forget bool
	// HoldsAll says that the operation deletes nothing else until this object is confirmed.
	HoldsAll bool
}

// Waits reports whether the decision is put off.
func (v Verdict) Waits() bool { return v.Action == AwaitEvidence || v.Action == AwaitPerson }

// Decide returns what to do with one object.
func Decide(f Facts) Verdict {
	consent, option := f.consent()
	switch {
	case f.Successor != "":
		return Verdict{Action: HandOver, Reason: "handed over to app " + f.Successor, Forget: true}
	case f.Released:
		return Verdict{Action: Keep, Reason: "kept on request", Forget: true}
	case f.HelmKeeps:
		return Verdict{Action: Keep, Reason: "helm.sh/resource-policy: keep", Forget: true}
	case consent == directive.Never:
		return Verdict{Action: Keep, Reason: option + "=false"}
	case f.Forbidden != "":
		return Verdict{Action: Keep, Reason: f.Forbidden}
	case f.Cause == AppDeletion && plan.IsCRD(f.Ref):
		return Verdict{Action: Keep, Reason: "a CRD outlives its app"}
	case f.inPassing() && (plan.IsContainer(f.Ref) || f.Ref.IsChild() && !f.ByHand):
		return Verdict{Action: Keep, Reason: "all that it holds would go with it"}
	case f.inPassing() && consent == directive.Confirm:
		return Verdict{Action: Keep, Reason: option + "=confirm"}
	}

	data := f.Data
	if f.ByHand {
		data = ""
	}
	switch {
	case f.Confirmed && f.HoldsWaiting == "":
		return Verdict{Action: Delete}
	case f.Doubt != "" && !f.Confirmed && !f.inPassing():
		return Verdict{Action: AwaitEvidence, Reason: f.Doubt}
	case consent == directive.Confirm && !f.Confirmed:
		return Verdict{Action: AwaitPerson, Reason: cmp.Or(f.Contents, data, "it has "+option+"=confirm"), HoldsAll: true}
	case data != "" && f.Cause == HookCleanup:
		// A hook is in no inventory, so there is nowhere for it to wait.
		return Verdict{Action: Keep, Reason: data}
	}
	if loss := cmp.Or(f.Contents, data, f.HoldsWaiting); loss != "" {
		return Verdict{Action: AwaitPerson, Reason: loss}
	}
	return Verdict{Action: Delete}
}

// inPassing reports whether the object is still in the source, so that nobody has asked for its end.
func (f Facts) inPassing() bool { return f.Cause == Recreate || f.Cause == HookCleanup }

// consent returns the option that governs the cause, and its name. In passing, either one protects.
func (f Facts) consent() (directive.Consent, string) {
	if f.Cause == Prune || f.inPassing() && f.Options.Prune != directive.Allowed {
		return f.Options.Prune, "Prune"
	}
	return f.Options.Delete, "Delete"
}
