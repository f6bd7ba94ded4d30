package decide

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/excerpt"
)

const deletingObjects = "deleting the app's objects"

// DeletionDue reports whether an operation has to remove objects before a deleted or evicted app is done with.
func DeletionDue(s *State) bool {
	return !s.Cluster.Observed && (s.Progress.OperationState != nil || len(s.Progress.Inventory) > 0)
}

// Deleted reports whether that operation has succeeded.
func Deleted(s *State) bool {
	op := s.Progress.OperationState
	return op != nil && op.Deletion && op.Phase == v1alpha1.OperationSucceeded
}

// DeletionProblem says why a deletion that is due cannot go on, or else that the app is Deleting.
func DeletionProblem(s *State) *Problem {
	switch {
	case !DeletionDue(s):
	case s.Suspended != "":
		return WritesSuspended.Because("%s; the app's objects are deleted once it is resumed", s.Suspended)
	case !s.Cluster.Connected:
		return ClusterUnreachable.Because("%s; the app's objects are deleted when it is back, or remove the finalizer to leave them", Unreachable(s.Cluster).Message)
	}
	return &Problem{Deleting, deletingObjects}
}

// UninstallMatters reports whether the app's objects are to stay if flotilla is being uninstalled. A deletion that has begun goes on.
func UninstallMatters(s *State) bool {
	op := s.Progress.OperationState
	return s.Suspended == "" && Cascades(s.App) && (op == nil || !op.Deletion)
}

// DeletionWaits says for whose word the deletion waits, or is nil. doubt is why a successor cannot be ruled out, if that is known.
func DeletionWaits(s *State, doubt string) *Problem {
	switch op := s.Progress.OperationState; {
	case operation.DeletionStopped(op):
		return AwaitingConfirmation.Because("the deletion waits, because a hook has failed: run flotilla app sync %s to retry it, add --skip-hooks to "+
			"delete the objects without it, or remove the finalizer to leave them: %s", s.App.Name, op.Message)
	case op == nil || !op.Deletion || op.RetryAt != nil:
		return nil
	}
	return awaited(s.App.Name, s.Progress.Inventory, doubt)
}

// Remains says why an app whose objects are gone stays, or is nil if its finalizer may go.
func Remains(s *State) *Problem {
	if !Cascades(s.App) {
		_, why, _ := strings.Cut(s.App.Annotations[v1alpha1.AnnotationEvict], " ")
		return Evicted.Because("the app's objects have been evicted from its cluster %s", why)
	}
	if left := s.Progress.LeftBehind; len(left) > 0 && Removed(s.App) {
		// Nothing else knows of them.
		return AwaitingConfirmation.Because(
			"the app goes once the %d objects that it left on cluster %s are dealt with: run flotilla app confirm %s --left-behind, or flotilla app keep %[3]s --left-behind",
			left[0].Count, left[0].ClusterDisplayName(), s.App.Name)
	}
	return nil
}

// DueDeletions returns the objects whose deletion is put off, and those that a person wants to keep.
func DueDeletions(s *State) (due []v1alpha1.ObjectRef) {
	kept := v1alpha1.ListedIDs(s.App.Annotations[v1alpha1.AnnotationKept])
	for _, entry := range s.Comparison.Inventory {
		if entry.Pending.Awaits == "" && (len(kept) == 0 || !kept[entry.KeepID()]) {
			continue
		}
		// Only a replacement is of an object that the source holds. Any other would be applied.
		if s.Target().Refs.Has(entry.ObjectRef) == (entry.Pending.Replacement != "") {
			due = append(due, entry.ObjectRef)
		}
	}
	return due
}

// DueRequest returns the sync that carries out the deletions which the last operation has put off.
func DueRequest(s *State, due []v1alpha1.ObjectRef) v1alpha1.SyncOperation {
	return v1alpha1.SyncOperation{
		Resources: due, Prune: prunes(&s.App.Spec) || s.Progress.OperationState.RequestGeneration != 0,
		SyncStrategy: &v1alpha1.SyncStrategy{Apply: &v1alpha1.SyncStrategyOptions{Force: true}},
	}
}

// DueRetry says when to go on with that sync. It is soon while deletions are under way, because each
// batch waits for the last to be gone.
func DueRetry(s *State, progress clusters.Progress) time.Duration {
	if slices.ContainsFunc(s.Progress.Inventory, func(e v1alpha1.InventoryEntry) bool { return e.Pending.Awaits == v1alpha1.AwaitsTurn }) {
		return min(progress.RetryAfter, ShortWait)
	}
	return min(progress.RetryAfter, time.Minute)
}

// DueProblem says what the due deletions wait for, unless the app has a worse problem. phase and message are those of the last try.
func DueProblem(s *State, phase v1alpha1.OperationPhase, message, doubt string) *Problem {
	if s.Held != nil || s.Unhealed != nil || syncFailed(s) {
		return s.Held
	}
	if phase == v1alpha1.OperationFailed {
		return OutOfSync.Because("a deletion that was put off has failed, and is tried again: %s", message)
	}
	waits := awaited(s.App.Name, s.Comparison.Inventory, doubt)
	if waits == nil && message != "" && !phase.Completed() {
		return OutOfSync.Because("a deletion that was put off is %s", message)
	}
	return waits
}

// stoppedForConfirmation reports whether a running operation can go no further, as with Prune=confirm.
// The inventory alone cannot tell: a sync runs on past the deletions that an earlier one has put off.
func stoppedForConfirmation(status *v1alpha1.FleetAppStatus) bool {
	return strings.Contains(status.OperationState.Message, "waiting for confirmation to delete") &&
		slices.ContainsFunc(status.Inventory, func(e v1alpha1.InventoryEntry) bool { return e.Pending.Awaits == v1alpha1.AwaitsConfirmation })
}

// awaited says what an app's pending deletions wait for, or is nil if none waits.
func awaited(app string, inventory []v1alpha1.InventoryEntry, doubt string) *Problem {
	const named = 3
	var forSuccessor, forConfirmation []string
	for _, entry := range inventory {
		switch entry.Pending.Awaits {
		case v1alpha1.AwaitsSuccessor:
			forSuccessor = append(forSuccessor, entry.String())
		case v1alpha1.AwaitsConfirmation:
			forConfirmation = append(forConfirmation, fmt.Sprintf("%s (%s)", entry.ObjectRef, entry.Pending.Loss))
		}
	}
	switch {
	case len(forSuccessor) > 0:
		return AwaitingSuccessor.Because("the deletion of %s waits for a possible successor: %s; mend that, or run flotilla app confirm %s",
			excerpt.List(forSuccessor, named), cmp.Or(doubt, "it is not known yet whether another app takes over"), app)
	case len(forConfirmation) > 0:
		return AwaitingConfirmation.Because("the deletion of %s waits for confirmation: run flotilla app confirm %s, or flotilla app keep %[2]s", excerpt.List(forConfirmation, named), app)
	}
	return nil
}

// pruneDue reports whether the cluster holds objects to prune that no operation has dealt with.
func pruneDue(c *clusters.Comparison) bool {
	pending := map[v1alpha1.ObjectRef]bool{}
	for _, entry := range c.Inventory {
		if entry.Pending.Awaits != "" {
			pending[entry.ObjectRef] = true
		}
	}
	return slices.ContainsFunc(c.Resources, func(r v1alpha1.ObjectStatus) bool { return r.RequiresPruning && !pending[r.ObjectRef] })
}

// NeedsSuccessors reports whether the operation must know what the cluster's other apps will render
// before it writes r. shares reports whether one of them renders an object of r now.
func NeedsSuccessors(s *State, r *Render, shares func() bool) bool {
	const failOnShared = "FailOnSharedResource=true"
	request := operation.Options(s.Progress.OperationState.Operation)
	leaves := slices.ContainsFunc(s.Progress.Inventory, func(e v1alpha1.InventoryEntry) bool { return !r.Refs.Has(e.ObjectRef) })
	guarded := slices.Contains(request.SyncOptions, failOnShared) || r.Spec.SyncPolicy != nil && slices.Contains(r.Spec.SyncPolicy.SyncOptions, failOnShared)
	return Cascades(s.App) || leaves && request.Prune || guarded && shares()
}

// sourceID tells a source from the app's others, whatever its revision and position.
func sourceID(s v1alpha1.Source) string { return v1alpha1.DeletionID(s.Path, s.Chart, s.Ref) }

// EmptiedSource names one of several sources that gives no objects, and was not already so when the
// app was last deployed. One that is there only for its values files never gives any.
func EmptiedSource(r *Render, ledger *v1alpha1.Ledger) string {
	for _, i := range r.EmptySources {
		if sources := r.Spec.AllSources(); len(sources) > 1 && !slices.Contains(ledger.EmptySources, sourceID(sources[i])) {
			return fmt.Sprintf("spec.sources[%d]", i)
		}
	}
	return ""
}

func blankID(file string) string { return v1alpha1.DeletionID("file", file) }

// BlankedFile names a file of manifests that holds nothing, and was not already so when the app was last deployed.
// That is what a failed command leaves of the file that it was to write. A rollback restores what has run before.
func BlankedFile(r *Render, ledger *v1alpha1.Ledger) string {
	for _, name := range r.BlankFiles {
		if !slices.Contains(ledger.EmptySources, blankID(name)) && (r.Spec.Release == nil || !r.Spec.Release.Rollback) {
			return name
		}
	}
	return ""
}

// NoteEmptySources records which sources and files of a deployed target are empty, unless their objects still await a prune.
func NoteEmptySources(s *State) {
	t, ledger := s.Target(), &s.Progress.Ledger
	if ledger.Deployed != t.Output || EmptiedSource(t, ledger)+BlankedFile(t, ledger) != "" && !prunes(t.Spec) && pruneDue(s.Comparison) {
		return
	}
	ledger.EmptySources = nil
	for _, name := range t.BlankFiles {
		ledger.EmptySources = append(ledger.EmptySources, blankID(name))
	}
	for _, i := range t.EmptySources {
		if sources := t.Spec.AllSources(); len(sources) > 1 {
			ledger.EmptySources = append(ledger.EmptySources, sourceID(sources[i]))
		}
	}
}
