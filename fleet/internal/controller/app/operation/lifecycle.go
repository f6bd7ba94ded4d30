package operation

import (
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Event returns which of Helm's commands the app's operation stands for. It is empty if the app has
// applied nothing yet, so that only its cluster can tell.
func Event(status *v1alpha1.FleetAppStatus) v1alpha1.HelmEvent {
	op := status.OperationState
	switch installation := status.Ledger.Installation; {
	case op.HelmEvent != "":
		return op.HelmEvent
	case installation == v1alpha1.InstallationComplete:
		return v1alpha1.HelmUpgrade
	case installation == v1alpha1.InstallationStarted && len(status.Inventory) > 0:
		return v1alpha1.HelmInstall
	}

	// Objects with no record of an installation are those of a version that kept none.
	applied := slices.DeleteFunc(slices.Clone(status.Inventory), func(e v1alpha1.InventoryEntry) bool { return e.Sent == "" })
	if len(applied) == 0 {
		return ""
	}
	earlier := slices.ContainsFunc(applied, func(e v1alpha1.InventoryEntry) bool { return e.Operation != op.Number })
	existed := slices.ContainsFunc(results(op), func(r v1alpha1.ObjectResult) bool { return wrote(r) && r.Message != "created" })
	if earlier || existed {
		return v1alpha1.HelmUpgrade
	}
	return v1alpha1.HelmInstall
}

// NoteEvent records what the cluster has told of the operation's event.
func NoteEvent(status *v1alpha1.FleetAppStatus, event v1alpha1.HelmEvent) {
	op := status.OperationState
	if event == "" || op.Deletion || op.Phase != v1alpha1.OperationRunning {
		return
	}
	switch op.HelmEvent = event; {
	case Options(op.Operation).DryRun:
	case event == v1alpha1.HelmInstall:
		status.Ledger.Installation = v1alpha1.InstallationStarted
	default:
		status.Ledger.Installation = v1alpha1.InstallationComplete
	}
}

// chooseEvent settles the event of an operation that has just begun. A rollback of an app that has
// never been installed is its install.
func chooseEvent(status *v1alpha1.FleetAppStatus) {
	op, ledger := status.OperationState, &status.Ledger
	if op.Deletion {
		ledger.Installation = ""
		return
	}
	if ledger.Deployed != "" {
		ledger.Installation = v1alpha1.InstallationComplete
	}
	asked := op.HelmEvent
	op.HelmEvent = ""
	if op.HelmEvent = Event(status); asked == v1alpha1.HelmRollback && op.HelmEvent == v1alpha1.HelmUpgrade {
		op.HelmEvent = asked
	}
}

func results(op *v1alpha1.OperationState) []v1alpha1.ObjectResult {
	if op == nil || op.SyncResult == nil {
		return nil
	}
	return op.SyncResult.Resources
}

// wrote reports whether a result is that of an ordinary object which was sent and accepted.
func wrote(r v1alpha1.ObjectResult) bool {
	return r.HookType == "" && r.Status == v1alpha1.ResultSynced && r.Message != v1alpha1.MessageUnchanged
}

// Wrote reports whether an operation has applied any ordinary object.
func Wrote(op *v1alpha1.OperationState) bool { return slices.ContainsFunc(results(op), wrote) }
