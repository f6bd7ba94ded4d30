package decide

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

// Attempt is what the controller knows of the running operation, besides its status.
type Attempt struct {
	// Obsolete says that the spec no longer gives the operation's inputs. Instead is what it gives, or nil.
	Obsolete bool
	Instead  *Render
	// NewAPIs lists what the cluster serves, if that has changed since the last attempt.
	NewAPIs []string
}

// Next returns what to do about operations now.
func Next(s *State, a Attempt, now time.Time) operation.Decision {
	spec := &s.App.Spec
	f := operation.Facts{
		Now: now, Requested: s.App.Operation != nil, Deleting: s.Deleting(), Automated: automated(spec),
		Obsolete: a.Obsolete, Terminate: s.App.Annotations[v1alpha1.AnnotationTerminate], Timeout: timeoutOf(spec),
	}
	if op := s.Progress.OperationState; s.Operating() {
		f.Unblocked = op.RetryAt != nil && operation.KindsArrived(op, a.NewAPIs)
		f.SameEffect = a.newer(s) != nil && op.Effect == effect(a.newer(s))
	}
	if s.Sources.Freshness == Current && NewRender(s) == nil {
		f.Target, f.PruneDue = &s.Target().Digests, prunes(spec) && pruneDue(s.Comparison)
	}
	return operation.Decide(&s.Progress, f)
}

// newer returns the render that would supersede the operation, or nil.
func (a Attempt) newer(s *State) *Render {
	if a.Obsolete {
		return a.Instead
	}
	return s.Target()
}

// effect covers the policy on pruning too, since an operation keeps the one that it began with.
func effect(r *Render) string {
	if prunes(r.Spec) {
		return r.Output + "+prune"
	}
	return r.Output
}

// Retarget carries out the decision of that name.
func Retarget(s *State, a Attempt) {
	op, ledger, r := s.Progress.OperationState, &s.Progress.Ledger, a.newer(s)
	if operation.Whole(op) {
		ledger.Attempted = r.Inputs
	}
	if !operation.Options(op.Operation).DryRun {
		ledger.SyncedPins = r.Pins
	}
	op.Digest, op.Pins = r.Inputs, r.Pins
	op.SyncResult.Revision, op.SyncResult.Revisions = DisplayRevisions(r.Spec, r.Pins)
}

// Start begins an automated operation on the target. action is Start or StartWithoutHooks.
func Start(s *State, action operation.Action, now time.Time) {
	spec := &s.App.Spec
	request := v1alpha1.Operation{InitiatedBy: v1alpha1.Initiator{Automated: true}, Sync: &v1alpha1.SyncOperation{Prune: prunes(spec)}, Retry: retryOf(spec)}
	if action == operation.StartWithoutHooks {
		request.Sync.SyncStrategy = &v1alpha1.SyncStrategy{Apply: &v1alpha1.SyncStrategyOptions{}}
	}
	begin(s, v1alpha1.OperationState{Operation: request}, s.Target(), now)
}

func begin(s *State, op v1alpha1.OperationState, r *Render, now time.Time) {
	spec, ledger := &s.App.Spec, &s.Progress.Ledger
	op.Pins, op.Effect, op.Message, op.SyncResult = r.Pins, effect(r), "starting", &v1alpha1.SyncResult{}
	op.SyncResult.Revision, op.SyncResult.Revisions = DisplayRevisions(r.Spec, r.Pins)
	if spec.Release != nil && spec.Release.Rollback && ledger.Deployed != r.Output {
		op.HelmEvent = v1alpha1.HelmRollback
	}
	op.RetryTransient = automated(spec) && operation.RetriesTransient(&op)
	last, applied := s.Progress.OperationState, ledger.Applied
	if len(applied) == 0 && ledger.Deployed != "" {
		// It was deployed with no record. If only the revisions have changed since, the present spec gives it.
		applied = []v1alpha1.AppliedRender{{Output: ledger.Deployed, Pins: ledger.SyncedPins}}
	}
	operation.Begin(&s.Progress, s.App.UID, op, r.Digests, now)
	if MissedSpec(s) {
		s.Progress.OperationState.Verify = true
	}
	if operation.Options(op.Operation).DryRun {
		return
	}
	ledger.SyncedPins, ledger.DeleteHooks = r.Pins, slices.ContainsFunc(r.Objects, isDeleteHook)
	if SelfHeals(spec) {
		ledger.Applied = operation.Applying(applied, appliedRender(r, s.Progress.OperationState.Number), last)
	}
}

// isDeleteHook looks for Argo CD's PreDelete and PostDelete, and Helm's pre-delete and post-delete.
func isDeleteHook(obj *unstructured.Unstructured) bool {
	annotations := obj.GetAnnotations()
	return strings.Contains(strings.ToLower(annotations["argocd.argoproj.io/hook"]+annotations["helm.sh/hook"]), "delete")
}

// StartDeletion begins the removal of the app's objects. If the cluster has seen the app deleted
// already, the delete hooks do not run twice.
func StartDeletion(s *State, now time.Time) {
	Acknowledge(s)
	operation.Begin(&s.Progress, s.App.UID, v1alpha1.OperationState{
		Operation: v1alpha1.Operation{InitiatedBy: v1alpha1.Initiator{Automated: true}},
		Deletion:  true, Pins: s.Progress.Ledger.SyncedPins, Message: deletingObjects,
	}, operation.Digests{}, now)
}

// Call describes an operation to the cluster.
func Call(op *v1alpha1.OperationState) clusters.Operation {
	call := clusters.Operation{
		ID: op.ID, Number: op.Number, Attempt: op.RetryCount, StartedAt: op.StartedAt.Time, Request: operation.Options(op.Operation),
		Final: operation.Final(op), RetryTransient: op.RetryTransient, Alarm: operation.Alarms(op), Verify: op.Verify,
		Terminate: op.Phase == v1alpha1.OperationTerminating,
	}
	if op.SupersededAt != nil {
		call.Begun = clusters.AwaitHooks
	}
	if op.SyncResult != nil {
		call.Results = op.SyncResult.Resources
	}
	return call
}

// Checkpoint records what the operation has done to the objects. r is nil if it needs no render.
func Checkpoint(s *State, r *Render, progress clusters.Progress) {
	op := s.Progress.OperationState
	if op.SyncResult == nil {
		op.SyncResult = &v1alpha1.SyncResult{}
	}
	results := slices.Clone(progress.Results)
	var budget messageBudget
	for i := range results {
		results[i].Message = budget.fit(r.Redact(results[i].Message))
	}
	op.SyncResult.Resources, s.Progress.Inventory = results, progress.Inventory
	operation.NoteEvent(&s.Progress, progress.Event)
	operation.ForgetPruned(&s.Progress)
}

// Attempted records where the attempt stands. r is nil if it needs no render.
func Attempted(s *State, r *Render, progress clusters.Progress, now time.Time) {
	outcome := operation.Outcome{
		Phase: progress.Phase, Message: clip(r.Redact(progress.Message)), Transient: progress.Transient, HistoryLimit: historyLimitOf(&s.App.Spec),
	}
	if r != nil {
		outcome.Output = r.Output
	}
	if release := s.App.Spec.Release; release != nil {
		outcome.Release = release.Name
	}
	operation.Record(&s.Progress, outcome, now)
	if r != nil && !s.Operating() {
		operation.Reproduced(&s.Progress, r.Digests, s.Build)
	}
}

// NewFailure reports whether a status ends an operation in failure, or is the first in which one that
// goes on retrying reads as failed. before is the operation of the status that it replaces.
func NewFailure(status *v1alpha1.FleetAppStatus, before *v1alpha1.OperationState) bool {
	op := status.OperationState
	if op == nil || before != nil && before.ID == op.ID && before.Phase.Completed() {
		return false
	}
	return op.Phase.Completed() && op.Phase != v1alpha1.OperationSucceeded ||
		operation.Overdue(status) && before != nil && operation.Alarms(before) && !operation.Alarms(op)
}
