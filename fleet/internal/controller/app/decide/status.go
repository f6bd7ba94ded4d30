package decide

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/controller/parent"
)

// Status returns the app's status. It equals the stored one when nothing has changed.
func Status(s *State, now time.Time) v1alpha1.FleetAppStatus {
	app, stored, r := s.App, &s.App.Status, s.Sources.Render
	status := ProgressOf(&s.Progress)
	status.ObservedGeneration, status.ObservedRefresh = app.Generation, stored.ObservedRefresh
	if s.Sources.Refreshed {
		status.ObservedRefresh = app.Annotations[v1alpha1.AnnotationRefresh]
	}
	// This tells a team where to see whether any replica still stands behind the status.
	if app.Namespace != s.ControllerNamespace {
		status.ControllerNamespace = s.ControllerNamespace
	}
	if r != nil {
		status.Renderer = s.Build
	}
	if release, deployed := app.Spec.Release, status.Ledger.Deployed; release != nil {
		status.Release = release.Name
		if r != nil && deployed == r.Output {
			status.SyncedDigest = release.Digest
		} else if deployed != "" && deployed == stored.Ledger.Deployed {
			status.SyncedDigest = stored.SyncedDigest
		}
	}
	setSyncAndHealth(status, s)
	status.Applied, status.LastKnown, status.OnResume = appliedRevisions(status, s), lastKnown(status, s, now), onResume(s, now)
	status.Health.Message, status.Health.LastTransitionTime = clip(status.Health.Message), stored.Health.LastTransitionTime
	if status.Health.Status != stored.Health.Status {
		status.Health.LastTransitionTime = new(operation.Seconds(now))
	}
	status.Conditions = conditions(s, readiness(status, s), now)
	return *status
}

// UnreadableInventory says so if the app's objects are packed in a form that cannot be read. The status keeps that as it is.
func UnreadableInventory(s *State) *Problem {
	if err := s.Progress.DecodeError(); err != nil {
		return StateUnknown.Because("nothing is compared or written, because the list of the app's objects cannot be read: %v", err)
	}
	return nil
}

// lastKnown keeps what the stored status knew, from the loss of the cluster until the next comparison.
func lastKnown(status *v1alpha1.FleetAppStatus, s *State, now time.Time) *v1alpha1.LastKnown {
	switch stored := &s.App.Status; {
	case status.Sync.Status != v1alpha1.SyncUnknown || status.Health.Status != v1alpha1.HealthUnknown || status.Cluster != stored.Cluster:
	case s.Problem == nil, s.Problem.Has(ClusterUnreachable):
		return stored.AsLastKnown(operation.Seconds(now))
	case s.Problem.Has(Rendering):
		return stored.LastKnown
	}
	return nil
}

func conditions(s *State, ready *Problem, now time.Time) []metav1.Condition {
	all := slices.Clone(s.App.Status.Conditions)
	set := func(kind string, status metav1.ConditionStatus, reason, message string) {
		meta.SetStatusCondition(&all, metav1.Condition{
			Type: kind, Status: status, Reason: reason, Message: clip(message),
			ObservedGeneration: s.App.Generation, LastTransitionTime: operation.Seconds(now),
		})
	}
	set(v1alpha1.ConditionReady, ready.Reason.status(), string(ready.Reason), ready.Message)
	if s.Suspended != "" {
		set(v1alpha1.ConditionSuspended, metav1.ConditionTrue, v1alpha1.ReasonWritesSuspended, s.Suspended)
	} else {
		meta.RemoveStatusCondition(&all, v1alpha1.ConditionSuspended)
	}
	if stale := s.Sources.Stale; stale != nil {
		set(v1alpha1.ConditionSourcesRead, metav1.ConditionFalse, string(stale.Reason), "going on with the last known revision: "+stale.Message)
	} else if s.Sources.Refreshed || s.Problem != nil && !settling(s) {
		meta.RemoveStatusCondition(&all, v1alpha1.ConditionSourcesRead)
	}
	if r := s.Sources.Render; r != nil && r.Warning != "" {
		set(v1alpha1.ConditionRenderWarning, metav1.ConditionTrue, "InputPassedOver", r.Warning)
	} else {
		meta.RemoveStatusCondition(&all, v1alpha1.ConditionRenderWarning)
	}
	return all
}

func setSyncAndHealth(status *v1alpha1.FleetAppStatus, s *State) {
	spec, sync, p := &s.App.Spec, &status.Sync, s.Problem
	if c := s.Comparison; c != nil {
		sync.Status, status.Health, status.Resources = c.Sync, c.Health, notable(c.Resources)
		sync.Revision, sync.Revisions = DisplayRevisions(spec, s.Sources.Render.Pins)
	}
	if p.Has(RenderFailed) && s.Sources.Refreshed {
		sync.Revision, sync.Revisions = DisplayRevisions(spec, s.Sources.Pins)
	}
	switch {
	case p == nil:
		if spec.Release != nil && s.Operating() && sync.Status != v1alpha1.SyncSynced && describesOldRelease(status) {
			status.Health = v1alpha1.HealthStatus{Status: v1alpha1.HealthProgressing, Message: "release " + status.Release + " is being applied"}
		}
	case s.Comparison != nil:
		// The health is that of what runs. How far that is from the newest sources is not known.
		sync.Status = v1alpha1.SyncUnknown
	case p.Has(WaitingForStep, Evicted):
		sync.Status, status.Health = v1alpha1.SyncOutOfSync, v1alpha1.HealthStatus{Status: v1alpha1.HealthMissing, Message: p.Message}
	case p.Has(Deleting, AwaitingConfirmation, AwaitingSuccessor):
		sync.Status, status.Health = v1alpha1.SyncOutOfSync, v1alpha1.HealthStatus{Status: v1alpha1.HealthProgressing, Message: p.Message}
	default:
		sync.Status, status.Health = v1alpha1.SyncUnknown, v1alpha1.HealthStatus{Status: v1alpha1.HealthUnknown, Message: p.Message}
	}
}

// describesOldRelease reports whether a verdict on health rests on objects that are yet to be changed.
func describesOldRelease(s *v1alpha1.FleetAppStatus) bool {
	if s.Health.Status != v1alpha1.HealthDegraded {
		return s.Health.Status == v1alpha1.HealthHealthy
	}
	// An object that the release leaves as it is may be mended by one that it changes.
	firstAttempt := s.OperationState.RetryCount == 0
	return firstAttempt || !slices.ContainsFunc(s.Resources, func(r v1alpha1.ObjectStatus) bool {
		return r.Status == v1alpha1.SyncSynced && r.Health != nil && r.Health.Status == v1alpha1.HealthDegraded
	})
}

// readiness returns the one cause that a person should hear first.
func readiness(status *v1alpha1.FleetAppStatus, s *State) *Problem {
	op, spec := status.OperationState, &s.App.Spec
	switch {
	case s.Problem.Has(Deleting) && op != nil:
		return &Problem{Deleting, op.Message}
	case s.Problem != nil:
		return s.Problem
	case s.Held != nil:
		return s.Held
	case operation.Overdue(status):
		return SyncFailed.Because("%s; this is retried until it passes", status.Ledger.Failure)
	case s.Operating() && stoppedForConfirmation(status):
		return &Problem{AwaitingConfirmation, op.Message}
	case s.Operating():
		return &Problem{Syncing, op.Message}
	case syncFailed(s):
		return &Problem{SyncFailed, status.Ledger.Failure}
	case s.Unhealed != nil:
		return s.Unhealed
	case status.Sync.Status == v1alpha1.SyncUnknown:
		return &Problem{StateUnknown, s.Comparison.Message}
	case status.Sync.Status != v1alpha1.SyncSynced && !automated(spec):
		return OutOfSync.Because("%s; the app syncs only by hand: flotilla app sync %s", s.Comparison.Message, s.App.Name)
	case status.Sync.Status != v1alpha1.SyncSynced:
		return &Problem{OutOfSync, s.Comparison.Message}
	case status.Ledger.Deployed != s.Sources.Render.Output && (spec.Release != nil || automated(spec)):
		return &Problem{OutOfSync, "the objects match, but no whole sync of this revision, hooks included, has run"}
	case status.Health.Status != v1alpha1.HealthHealthy:
		return &Problem{Reason(cmp.Or(status.Health.Status, v1alpha1.HealthUnknown)), status.Health.Message}
	}
	return &Problem{Ready, "Synced and Healthy"}
}

// syncFailed reports whether the last whole sync was of the present render's inputs, and failed.
func syncFailed(s *State) bool {
	return s.Progress.Ledger.Failure != "" && s.Progress.Ledger.Attempted == s.Sources.Render.Inputs
}

// appliedRevisions returns the status.applied that goes with a status. Only an app with children has one.
func appliedRevisions(status *v1alpha1.FleetAppStatus, s *State) *v1alpha1.AppliedRevisions {
	op, r := status.OperationState, s.Sources.Render
	if status.Packed != nil {
		return s.App.Status.Applied
	}
	if !slices.ContainsFunc(status.Inventory, v1alpha1.InventoryEntry.IsChild) && (r == nil || !slices.ContainsFunc(r.Refs, v1alpha1.ObjectRef.IsChild)) {
		return nil
	}
	if op == nil || !s.Sources.Refreshed || s.Sources.Stale != nil || s.Sources.Pins == nil {
		return parent.Applied(s.App, op, nil)
	}
	newest := &parent.Render{Pins: s.Sources.Pins, Parent: status.Ledger.Parent}
	if s.Problem == nil && r != nil {
		newest.Objects = r.Objects
		// Syncs by hand of some objects each can add up to the whole.
		matches := !automated(&s.App.Spec) && op.Phase.Completed() && status.Sync.Status == v1alpha1.SyncSynced
		newest.Attempted, newest.Deployed = op.Digest == r.Inputs, status.Ledger.Deployed == r.Output || matches
	}
	return parent.Applied(s.App, op, newest)
}
