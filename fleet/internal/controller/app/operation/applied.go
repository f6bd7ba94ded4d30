package operation

import (
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// maxApplied bounds the renders on record. More than two take several operations in a row that each
// apply something and fail.
const maxApplied = 8

// Applying returns the renders on record once an operation is about to apply next. last is the
// operation before it. The oldest stays in any case, since it is the last that was deployed whole.
func Applying(renders []v1alpha1.AppliedRender, next v1alpha1.AppliedRender, last *v1alpha1.OperationState) []v1alpha1.AppliedRender {
	renders = slices.Clone(renders)
	if n := len(renders); n > 1 && last != nil && renders[n-1].Operation == last.Number && !Wrote(last) {
		renders = renders[:n-1]
	}
	if slices.ContainsFunc(renders, func(r v1alpha1.AppliedRender) bool { return r.Output == next.Output }) {
		return renders
	}
	if len(renders) == maxApplied {
		renders = slices.Delete(renders, 1, 2)
	}
	return append(renders, next)
}

// AppliedLater reports whether an object's mark shows that one of the later renders has been applied to it
// since its entry was made, as when a crash kept that off the record.
func AppliedLater(renders []v1alpha1.AppliedRender, entry v1alpha1.InventoryEntry, marked int64) bool {
	return slices.ContainsFunc(renders[min(1, len(renders)):], func(r v1alpha1.AppliedRender) bool { return entry.Operation < r.Operation && r.Operation <= marked })
}

// ForgetPruned takes the manifest's digest from the entries of pruned objects, so that no repair to an
// earlier render brings them back.
func ForgetPruned(status *v1alpha1.FleetAppStatus) {
	pruned := map[v1alpha1.ObjectRef]bool{}
	for _, r := range results(status.OperationState) {
		if r.Status == v1alpha1.ResultPruned {
			pruned[r.ObjectRef] = true
		}
	}
	if len(pruned) == 0 || Options(status.OperationState.Operation).DryRun {
		return
	}
	status.Inventory = slices.Clone(status.Inventory)
	for i := range status.Inventory {
		if entry := &status.Inventory[i]; pruned[entry.ObjectRef] && entry.UID != "" {
			entry.Sent = ""
		}
	}
}

// HooksAtWork reports whether the operation's hooks may have changed an object on purpose: one is
// running, or one has run and the operation has yet to apply the object.
func HooksAtWork(op *v1alpha1.OperationState, entry v1alpha1.InventoryEntry) bool {
	if op == nil || op.Phase.Completed() || op.RetryAt != nil {
		return false
	}
	return slices.ContainsFunc(results(op), func(r v1alpha1.ObjectResult) bool {
		return r.HookPhase == v1alpha1.OperationRunning || r.HookType != "" && r.Status == v1alpha1.ResultSynced && entry.Operation != op.Number
	})
}
