package decide

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

// These rules hold an app whose objects were applied or deleted by an operation that the hub does not
// know, as after the hub has been restored from a backup.

// Yields returns the clusters.App.Yields of an app with this ledger.
func Yields(ledger v1alpha1.Ledger) func(clusters.Trace) bool {
	return func(trace clusters.Trace) bool {
		if trace.Hub != "" {
			return !slices.Contains(ledger.FormerHubs, trace.Hub)
		}
		return trace.Operation > ledger.Operation
	}
}

// Acknowledge makes the marks and the deletion that the reconcile has met part of the app's own past.
func Acknowledge(s *State) {
	ledger := &s.Progress.Ledger
	if stone := s.Forgotten; stone != nil {
		ledger.AcknowledgedDeletion, ledger.Operation = stone.ID(), max(ledger.Operation, stone.Operation)
		if stone.Whole {
			// Its delete hooks have run, and to deploy it now is to install it.
			ledger.Installation, ledger.Deployed, ledger.Applied = v1alpha1.InstallationStarted, "", nil
			ledger.SyncedPins, ledger.DeleteHooks = nil, false
		}
	}
	for _, trace := range ForeignMarks(s) {
		if trace.Hub == "" {
			ledger.Operation = max(ledger.Operation, trace.Operation)
		} else if !slices.Contains(ledger.FormerHubs, trace.Hub) {
			ledger.FormerHubs = append(slices.Clip(ledger.FormerHubs), trace.Hub)
		}
	}
}

// ForeignMarks returns the marks on the app's objects that none of its known operations has left.
func ForeignMarks(s *State) []clusters.Trace {
	if s.Comparison == nil {
		return nil
	}
	return s.Comparison.Yielded
}

// MayWrite reports whether the reconcile could end in a write to the cluster.
func MayWrite(s *State) bool {
	if c := s.Comparison; c != nil {
		return c.Sync != v1alpha1.SyncSynced || s.Progress.Ledger.Deployed != s.Sources.Render.Output || s.App.Operation != nil || s.Operating()
	}
	return s.Operating() || len(earlierRenders(s)) > 0
}

// Forgotten reports whether a tombstone tells of a deletion that the hub should know of, and does not.
// identity is the UID of the hub's identity Secret.
func Forgotten(stone *clusters.Tombstone, app *v1alpha1.FleetApp, ledger *v1alpha1.Ledger, identity types.UID) bool {
	switch {
	case stone == nil, stone.ID() == ledger.AcknowledgedDeletion:
		return false
	case stone.App == app.UID:
		return stone.Operation > ledger.Operation
	case stone.Created > app.CreationTimestamp.Unix():
		// The hub holds an app that a later one of its name had replaced.
		return true
	}
	// A new app of a deleted one's name is someone's wish, unless an export or a restored set has made it.
	return ledger.Operation == 0 && (stone.Undecided || stone.Identity != identity)
}

// UnknownHistory holds an app for a forgotten deletion, or for marks that its history rules out. If it
// returns nil although there are foreign marks, the app has no history: see UnknownPredecessor.
func UnknownHistory(s *State) *Problem {
	if stone := s.Forgotten; stone != nil {
		what := "some of this app's objects were pruned from the cluster"
		if stone.Whole {
			what = "this app was deleted from the cluster"
		}
		return overtaken(s, "%s at %s, and the hub does not know that: it may have been restored from a backup", what, time.Unix(stone.At, 0).UTC().Format(time.RFC3339))
	}
	marks := ForeignMarks(s)
	if i := slices.IndexFunc(marks, func(t clusters.Trace) bool { return t.Hub != "" }); i >= 0 {
		return overtaken(s, "%s was last applied by another hub, %s", marks[i].Ref, marks[i].Hub)
	}
	if known := s.Progress.Ledger.Operation; known > 0 && len(marks) > 0 {
		return overtaken(s, "%s was last applied by operation %d, and the hub knows only %d: it may have been restored from a backup", marks[0].Ref, marks[0].Operation, known)
	}
	return nil
}

// UnknownPredecessor holds an app that would change what an earlier app of its name has applied. It
// cannot tell whether its own spec is older or newer, which does not matter if the two agree.
func UnknownPredecessor(s *State, dryRun *clusters.Comparison) *Problem {
	for _, mark := range ForeignMarks(s) {
		if slices.ContainsFunc(dryRun.Resources, func(r v1alpha1.ObjectStatus) bool { return r.ObjectRef == mark.Ref }) {
			return overtaken(s, "%s was applied by an earlier app of this name, and a sync would change it: the hub may have been restored from a backup", mark.Ref)
		}
	}
	return nil
}

// RestoredFromExport holds an app that would change an object, if its marks are older than the hub's
// identity. If this very hub has deleted the earlier app, it knows why objects are missing. stone may be nil.
func RestoredFromExport(s *State, changed v1alpha1.ObjectRef, identity metav1.ObjectMeta, stone *clusters.Tombstone) *Problem {
	older := slices.ContainsFunc(ForeignMarks(s), func(t clusters.Trace) bool { return t.At.Before(identity.CreationTimestamp.Time) })
	if !older || stone != nil && stone.Whole && stone.Identity == identity.UID {
		return nil
	}
	return overtaken(s, "a sync would create or change %s, and the app's other objects were applied before the hub was restored", changed)
}

func overtaken(s *State, format string, args ...any) *Problem {
	return Overtaken.Because("%s. Nothing is written until you run flotilla recover %s with --use cluster, to keep what runs, or --use hub, to sync the app as it is",
		fmt.Sprintf(format, args...), s.App.Name)
}

// LeavesNoMark reports whether the operation is about to delete objects and to apply none, so that
// only a tombstone will show that it took place.
func LeavesNoMark(s *State) bool {
	op := s.Progress.OperationState
	request := operation.Options(op.Operation)
	switch {
	case len(s.Progress.Inventory) == 0:
		return false
	case op.Deletion:
		return true
	case !request.Prune || request.DryRun || s.Comparison == nil || operation.Wrote(op):
		return false
	}
	prunes := func(r v1alpha1.ObjectStatus) bool { return r.RequiresPruning }
	applies := func(r v1alpha1.ObjectStatus) bool { return !r.RequiresPruning && r.Status == v1alpha1.SyncOutOfSync }
	return slices.ContainsFunc(s.Comparison.Resources, prunes) && (len(request.Resources) > 0 || !slices.ContainsFunc(s.Comparison.Resources, applies))
}

// Tombstone returns the record of the operation's deletions, without the hub's identity. It is nil if
// that is last, which the cluster holds already.
func Tombstone(s *State, last *clusters.Tombstone, now time.Time) *clusters.Tombstone {
	ledger, whole := &s.Progress.Ledger, s.Progress.OperationState.Deletion
	if last != nil && last.App == s.App.UID && last.Operation == ledger.Operation && last.Whole == whole {
		return nil
	}
	return &clusters.Tombstone{
		App: s.App.UID, Created: s.App.CreationTimestamp.Unix(), Operation: ledger.Operation, Whole: whole, At: now.Unix(),
		// Nobody has asked to deploy the app since a forgotten deletion, and its set may make it again.
		Undecided: last != nil && last.Whole && last.ID() == ledger.AcknowledgedDeletion && len(ledger.SyncedPins) == 0,
	}
}
