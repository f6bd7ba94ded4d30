package forecast

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/engine/decide"
	"flotilla.dev/flotilla/clusters/internal/engine/desired"
	"flotilla.dev/flotilla/clusters/internal/engine/ledger"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// live returns an object as its cluster would hold it.
func live(obj *desired.Object) *unstructured.Unstructured {
	held := obj.Body.DeepCopy()
	held.SetNamespace(obj.Ref.Namespace)
	held.SetUID(types.UID(obj.Ref.String()))
	if deletion.IsClaim(obj.Ref) {
		held.Object["status"] = map[string]any{"phase": "Bound"}
	}
	return held
}

// dataOf returns the data that would go with an object, as far as its manifest tells.
func dataOf(held *unstructured.Unstructured) decide.Loss {
	lost, mayOwnClaims := decide.OwnData(held)
	if mayOwnClaims && makesClaims(held) {
		lost.What = "the data of its claims would go with it"
	}
	return lost
}

func makesClaims(obj *unstructured.Unstructured) bool {
	templates, _ := at(obj.Object, "spec.volumeClaimTemplates").([]any)
	return deletion.IsStatefulSet(mark.Ref(obj)) && len(templates) > 0
}

func (f *forecast) prune() {
	automation := f.After.Spec.SyncPolicy.Automation()
	op := &model.Operation{Request: v1alpha1.SyncOperation{Prune: automation != nil && automation.Prune}}
	app := &model.App{Spec: f.After.Spec, Emptied: f.Emptied, Blanked: f.Blanked, Elsewhere: f.Elsewhere}
	removal := f.removal(app, op, f.after, deletion.Prune)
	if refused := removal.RefuseEmptying(); refused != nil && decide.MayEmpty(app, f.after, op) {
		for _, left := range removal.Doomed {
			f.effects[key{ref: left.Ref}].stay("its source is empty")
		}
		f.effects[key{}] = &Effect{Dangers: []v1alpha1.Danger{{Kind: v1alpha1.DangerDeletionGuard, Message: "the sync fails: " + refused.Error()}}}
		return
	}
	f.settle(removal)
}

func (f *forecast) deleteApp() {
	if f.Orphans {
		for _, effect := range f.effects {
			effect.stay("its app leaves its objects")
		}
		return
	}
	app, op := &model.App{Spec: f.Before.Spec, Elsewhere: f.Elsewhere, Removed: !f.ByHand}, &model.Operation{}
	removal := f.removal(app, op, f.before, deletion.AppDeletion)
	if f.settle(removal); !removal.HasSuccessor() {
		before, after := decide.DeleteStages(app, f.before, op)
		f.noteHooks(slices.Concat(before, after))
	}
}

func (e *Effect) stay(why string) { e.Stays, e.Note = true, "it stays in the cluster: "+why }

// removal fills in the app's inventory, and notes the objects that stay whatever they hold.
func (f *forecast) removal(app *model.App, op *model.Operation, target *desired.Target, cause deletion.Cause) *decide.Removal {
	objects := map[v1alpha1.ObjectRef]*desired.Object{}
	for _, obj := range f.before.Objects {
		if !obj.Hook && f.effects[keyOf(obj)] != nil && f.effects[keyOf(obj)].After == nil {
			objects[obj.Ref] = obj
			app.Inventory = append(app.Inventory, v1alpha1.InventoryEntry{ObjectRef: obj.Ref, UID: types.UID(obj.Ref.String()), Sent: obj.Digest})
		}
	}
	removal := decide.NewRemoval(decide.Owner{App: app}, op, target, ledger.New(app.Inventory, op), cause)
	for _, entry := range removal.Candidates(func(v1alpha1.ObjectRef) bool { return true }) {
		removal.Add(entry, live(objects[entry.ObjectRef]))
	}
	removal.Triage()
	for _, left := range removal.Found {
		if left.Stays() {
			f.effects[key{ref: left.Ref}].stay(left.Verdict.Reason)
		}
	}
	return removal
}

func (f *forecast) settle(removal *decide.Removal) {
	holdsData := map[v1alpha1.ObjectRef]bool{}
	// Nothing is read, so nothing fails.
	_, _ = removal.Settle(func(ref v1alpha1.ObjectRef, stake decide.Stake) (decide.Loss, error) {
		lost := stake.Known
		switch {
		case stake.DataOf != nil:
			lost = dataOf(stake.DataOf)
		case len(stake.Readers) > 0:
			lost = decide.Credentials(mark.Ref(stake.Readers[0]).String())
		case stake.AppsOf != nil && f.HasApps != nil && f.HasApps(ref):
			return decide.Loss{What: "its apps would be deleted"}, nil
		}
		holdsData[ref] = lost.What != ""
		return lost, nil
	})
	for _, left := range removal.Doomed {
		kind, message := v1alpha1.DangerDeletion, "is deleted"
		switch _, mayOwnClaims := decide.OwnData(left.Live); {
		case plan.IsContainer(left.Ref):
			removal.SettleContainer(left, decide.Contents{Objects: f.contents(left, removal)})
			kind, message = v1alpha1.DangerDataLoss, "is deleted if it is empty by then, and else waits for confirmation"
		case holdsData[left.Ref], deletion.IsClaim(left.Ref), deletion.IsVolume(left.Ref), deletion.DeletesClaims(left.Live) && makesClaims(left.Live):
			kind, message = v1alpha1.DangerDataLoss, "is deleted with its data, and nobody is asked"
		case mayOwnClaims && plan.IsCustom(left.Ref) && !removal.ByHand():
			message = "is deleted, after a confirmation if it owns claims"
		}
		if left.Verdict.Waits() {
			message = "its deletion waits for confirmation: " + left.Verdict.Reason
		}
		f.effects[key{ref: left.Ref}].warn(kind, message)
	}
}

// contents returns what the app itself is known to leave in a Namespace, or of a CRD's kind.
func (f *forecast) contents(container *decide.Leftover, removal *decide.Removal) (objects []*unstructured.Unstructured) {
	defined, _ := plan.Defines(container.Live)
	holds := func(ref v1alpha1.ObjectRef) bool {
		return plan.IsNamespace(container.Ref) && ref.Namespace == container.Ref.Name || plan.Kind(ref) == defined
	}
	for _, left := range removal.Found {
		if holds(left.Ref) {
			objects = append(objects, left.Live)
		}
	}
	for _, obj := range f.after.Objects {
		if holds(obj.Ref) && !obj.Hook {
			objects = append(objects, live(obj))
		}
	}
	return objects
}
