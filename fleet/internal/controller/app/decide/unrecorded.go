package decide

import (
	"fmt"
	"slices"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

// The hub holds an operation before its first write, so that a new owner knows what may have been written.
// For a set's app the new spec can stand in for that, if the operation only changes listed objects in place.
// Each of them then carries the operation's basis, by which a new owner tells a crash from a restored hub.

// UnrecordedWait is how long an operation may go on, or wait for health, before the hub hears of it.
const UnrecordedWait = 2 * time.Second

// Unrecorded reports whether the stored status lacks the last operation.
func Unrecorded(s *State) bool {
	op, stored := s.Progress.OperationState, s.App.Status.OperationState
	return op != nil && (stored == nil || stored.ID != op.ID)
}

// RecordCanWait reports whether the operation is unrecorded, and nothing is lost with it until it has written:
// it is the first attempt of a sync that a new owner would start by itself.
func RecordCanWait(s *State) bool {
	op := s.Progress.OperationState
	return Unrecorded(s) && op.RequestGeneration == 0 && !op.Deletion && op.RetryCount == 0 &&
		(op.Phase == v1alpha1.OperationRunning || op.Phase == v1alpha1.OperationSucceeded)
}

// basisFormat holds a version, the operation's number, and the generation and the release's digest of its spec.
const basisFormat = "1 %d %d %s"

// Basis returns the clusters.Operation.Basis of the running operation. It is empty unless the spec is the
// first that no status has answered, and the hub holds all that the app did before. If the set replaces that
// spec, it keeps the digest in v1alpha1.AnnotationUnanswered.
func Basis(s *State) string {
	op, stored, release := s.Progress.OperationState, &s.App.Status, s.App.Spec.Release
	compared := stored.Ledger.ComparedGeneration
	if !RecordCanWait(s) || release == nil || compared == 0 || compared+1 != s.App.Generation ||
		op.Verify || operation.Active(stored) || op.Number != operation.NextNumber(stored) {
		return ""
	}
	return fmt.Sprintf(basisFormat, op.Number, s.App.Generation, release.Digest)
}

// MissedSpec reports whether a spec has come and gone since the last comparison on record. It may have been
// applied, and a cache that lags would not show that.
func MissedSpec(s *State) bool {
	compared := s.Progress.Ledger.ComparedGeneration
	return compared > 0 && compared+1 < s.App.Generation
}

// noteGeneration records that the comparison leaves no operation for the present spec, or an earlier one, unseen.
func noteGeneration(s *State) {
	switch ledger := &s.Progress.Ledger; {
	case s.Comparison.Sync == v1alpha1.SyncUnknown || len(s.Comparison.Yielded) > 0:
	case s.App.Spec.Release == nil:
		ledger.ComparedGeneration = 0
	default:
		ledger.ComparedGeneration = s.App.Generation
	}
}

// RecordLost puts on record, as interrupted, the operation of an earlier owner that the foreign marks show.
// It reports whether it has, which makes the comparison out of date.
func RecordLost(s *State) bool {
	marks, ledger := ForeignMarks(s), &s.Progress.Ledger
	if len(marks) == 0 {
		return false
	}
	if slices.ContainsFunc(marks, func(mark clusters.Trace) bool { return !hasBasisOnHub(s, mark) }) {
		// The hub is behind, and no later spec must make these marks look like a crash's.
		ledger.ComparedGeneration = 0
		return false
	}
	written := map[v1alpha1.ObjectRef]bool{}
	for _, mark := range marks {
		written[mark.Ref], ledger.Operation = true, max(ledger.Operation, mark.Operation)
	}
	ledger.Attempted, ledger.Deployed, ledger.Failure = "", "", ""
	s.Progress.Inventory = slices.Clone(s.Progress.Inventory)
	for i := range s.Progress.Inventory {
		// With no manifest on record, the object is applied again, and no repair takes it back meanwhile.
		if entry := &s.Progress.Inventory[i]; written[entry.ObjectRef] && entry.UID != "" {
			entry.Sent = ""
		}
	}
	return true
}

// hasBasisOnHub reports whether a mark is that of the next operation, for a spec that this hub has or has had.
func hasBasisOnHub(s *State, mark clusters.Trace) bool {
	var number, generation int64
	var digest string
	_, err := fmt.Sscanf(mark.Basis, basisFormat, &number, &generation, &digest)
	if err != nil || mark.Hub != "" || number != mark.Operation || number > operation.NextNumber(&s.Progress) || s.Progress.Ledger.ComparedGeneration == 0 {
		return false
	}
	release := s.App.Spec.Release
	return generation <= s.App.Generation && release != nil && digest == release.Digest ||
		generation < s.App.Generation && digest == s.App.Annotations[v1alpha1.AnnotationUnanswered]
}
