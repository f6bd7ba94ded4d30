package operation

import (
	"slices"
	"strings"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// quietRetries is how often a transient failure is retried before the app reads as failed. With the
// default back-off that takes 155 s. The retries go on.
const quietRetries = 5

// RetriesTransient reports whether an automated app's operation is retried for as long as its causes
// are transient. A retry policy has the last word, and an operation that no newer commit would
// supersede must end.
func RetriesTransient(op *v1alpha1.OperationState) bool {
	return op.Operation.Retry == nil && Whole(op) && followsSources(op)
}

// Alarms reports whether a failure of the present attempt is the one from which the app reads as failed.
func Alarms(op *v1alpha1.OperationState) bool {
	return op.RetryTransient && op.RetryCount == quietRetries
}

// Overdue reports whether the operation still retries, and has failed for so long that the app reads as failed.
func Overdue(status *v1alpha1.FleetAppStatus) bool {
	op := status.OperationState
	return op != nil && op.Phase == v1alpha1.OperationRunning && op.RetryTransient && status.Ledger.Failure != ""
}

// KindsArrived reports whether the last attempt failed for kinds that the cluster lacked, and it now
// serves them all. apis holds each "group/version/Kind", sorted.
func KindsArrived(op *v1alpha1.OperationState, apis []string) bool {
	arrived := false
	for _, r := range results(op) {
		if r.Transient != v1alpha1.CauseKind {
			continue
		}
		if _, arrived = slices.BinarySearch(apis, strings.TrimPrefix(r.Group+"/"+r.Version+"/"+r.Kind, "/")); !arrived {
			break
		}
	}
	return arrived
}

// progressed reports whether the present attempt has got anything into the cluster.
func progressed(op *v1alpha1.OperationState) bool {
	return slices.ContainsFunc(results(op), func(r v1alpha1.ObjectResult) bool {
		return r.Attempt == op.RetryCount && r.Status == v1alpha1.ResultSynced && r.Message != v1alpha1.MessageUnchanged
	})
}
