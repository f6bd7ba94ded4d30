package app

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// findings are what a pass has learnt. Without a problem there is a comparison.
type findings struct {
	// problem is why the app cannot be compared with its newest sources.
	problem *problem
	// pins are the newest known revisions.
	pins []string
	// shown is the last good render of the present spec, and comparison holds the cluster against it.
	shown      *target
	comparison *clusters.Comparison
	// stale is why the revisions of shown could not be checked.
	stale error
	// refreshed says that the sources have been read since the refresh annotation last changed.
	refreshed bool
	// unhealed is why drift is left as it is for now.
	unhealed *problem
	// held is why nothing is written to the cluster for now.
	held *problem
	// forgotten is a deletion that the cluster knows of, and the hub does not.
	forgotten *clusters.Tombstone
	// suspended says who has suspended the app and why, or is empty.
	suspended string
	// released says that the app's finalizer is gone, and with it perhaps the app.
	released bool
}

// settling reports whether the findings are of the kind that passes by itself in a moment.
func (f findings) settling() bool {
	if f.problem != nil {
		return f.problem.reason == v1alpha1.ReasonRendering || f.problem.reason == v1alpha1.ReasonClusterUnreachable
	}
	return f.held == nil && (f.comparison.Sync == v1alpha1.SyncUnknown || f.comparison.Health.Status == v1alpha1.HealthUnknown)
}

// describe returns the status of an app that has made this progress. It equals the app's stored
// status when nothing has changed.
func describe(app *v1alpha1.FleetApp, progress v1alpha1.FleetAppStatus, f findings, now time.Time) v1alpha1.FleetAppStatus {
	stored, s := &app.Status, *progressOf(&progress)
	s.ObservedGeneration, s.ObservedRefresh = app.Generation, stored.ObservedRefresh
	if f.refreshed {
		s.ObservedRefresh = app.Annotations[v1alpha1.AnnotationRefresh]
	}
	if f.shown != nil {
		s.Renderer = render.Build()
	}
	if release := app.Spec.Release; release != nil {
		s.Release = release.Name
		if f.shown != nil && s.Ledger.Deployed == f.shown.Output {
			s.SyncedDigest = release.Digest
		} else if s.Ledger.Deployed != "" && s.Ledger.Deployed == stored.Ledger.Deployed {
			s.SyncedDigest = stored.SyncedDigest
		}
	}
	describeState(&s, app, f)
	s.Applied = appliedRevisions(app, &s, f)
	s.Health.Message = clip(s.Health.Message)
	s.Health.LastTransitionTime = stored.Health.LastTransitionTime
	if s.Health.Status != stored.Health.Status {
		s.Health.LastTransitionTime = new(operation.Seconds(now))
	}

	s.Conditions = slices.Clone(stored.Conditions)
	set := func(kind string, status metav1.ConditionStatus, p problem) {
		meta.SetStatusCondition(&s.Conditions, metav1.Condition{
			Type: kind, Status: status, Reason: p.reason, Message: clip(p.message),
			ObservedGeneration: app.Generation, LastTransitionTime: operation.Seconds(now),
		})
	}
	if p := unready(&s, app, f); p != nil {
		set(v1alpha1.ConditionReady, p.readiness(), *p)
	} else {
		set(v1alpha1.ConditionReady, metav1.ConditionTrue, problem{v1alpha1.ReasonAppReady, "Synced and Healthy"})
	}
	if f.suspended != "" {
		set(v1alpha1.ConditionSuspended, metav1.ConditionTrue, problem{v1alpha1.ReasonWritesSuspended, f.suspended})
	} else {
		meta.RemoveStatusCondition(&s.Conditions, v1alpha1.ConditionSuspended)
	}
	if f.stale != nil {
		set(v1alpha1.ConditionSourcesRead, metav1.ConditionFalse, problem{sourceProblem(f.stale).reason, "going on with the last known revision: " + f.stale.Error()})
	} else if f.refreshed || (f.problem != nil && !f.settling()) {
		meta.RemoveStatusCondition(&s.Conditions, v1alpha1.ConditionSourcesRead)
	}
	if f.shown != nil && f.shown.warning != "" {
		set(v1alpha1.ConditionRenderWarning, metav1.ConditionTrue, problem{"InputPassedOver", f.shown.warning})
	} else {
		meta.RemoveStatusCondition(&s.Conditions, v1alpha1.ConditionRenderWarning)
	}
	return s
}

// describeState fills in the sync state, the health and the objects.
func describeState(s *v1alpha1.FleetAppStatus, app *v1alpha1.FleetApp, f findings) {
	if f.comparison != nil {
		s.Sync.Status, s.Health, s.Resources = f.comparison.Sync, f.comparison.Health, notable(f.comparison.Resources)
		s.Sync.Revision, s.Sync.Revisions = shownRevisions(&app.Spec, f.shown.pins)
	}
	if f.problem != nil && f.problem.reason == v1alpha1.ReasonRenderFailed && f.refreshed {
		s.Sync.Revision, s.Sync.Revisions = shownRevisions(&app.Spec, f.pins)
	}
	switch {
	case f.problem == nil:
		if app.Spec.Release != nil && operation.Active(s) && s.Sync.Status != v1alpha1.SyncSynced && describesOldRelease(s) {
			s.Health = v1alpha1.HealthStatus{Status: v1alpha1.HealthProgressing, Message: "release " + s.Release + " is being applied"}
		}
	case f.comparison != nil:
		// The health is that of what runs. How far that is from the newest sources is not known.
		s.Sync.Status = v1alpha1.SyncUnknown
	case f.problem.reason == v1alpha1.ReasonWaitingForStep, f.problem.reason == v1alpha1.ReasonEvicted:
		s.Sync.Status, s.Health = v1alpha1.SyncOutOfSync, v1alpha1.HealthStatus{Status: v1alpha1.HealthMissing, Message: f.problem.message}
	case f.problem.reason == v1alpha1.ReasonAppDeleting, f.problem.reason == v1alpha1.ReasonAwaitingConfirmation, f.problem.reason == v1alpha1.ReasonAwaitingSuccessor:
		s.Sync.Status, s.Health = v1alpha1.SyncOutOfSync, v1alpha1.HealthStatus{Status: v1alpha1.HealthProgressing, Message: f.problem.message}
	default:
		s.Sync.Status, s.Health = v1alpha1.SyncUnknown, v1alpha1.HealthStatus{Status: v1alpha1.HealthUnknown, Message: f.problem.message}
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

// unready returns the one cause that a person should hear first, or nil if the app is Ready.
func unready(s *v1alpha1.FleetAppStatus, app *v1alpha1.FleetApp, f findings) *problem {
	op := s.OperationState
	switch {
	case f.problem != nil && f.problem.reason == v1alpha1.ReasonAppDeleting && op != nil:
		return &problem{f.problem.reason, op.Message}
	case f.problem != nil:
		return f.problem
	case f.held != nil:
		return f.held
	case operation.Overdue(s):
		return &problem{v1alpha1.ReasonSyncFailed, s.Ledger.Failure + "; this is retried until it passes"}
	case operation.Active(s):
		return &problem{v1alpha1.ReasonSyncing, op.Message}
	case s.Ledger.Failure != "" && s.Ledger.Attempted == f.shown.Inputs:
		return &problem{v1alpha1.ReasonSyncFailed, s.Ledger.Failure}
	case f.unhealed != nil:
		return f.unhealed
	case s.Sync.Status == v1alpha1.SyncUnknown:
		return &problem{v1alpha1.ReasonStateUnknown, f.comparison.Message}
	case s.Sync.Status != v1alpha1.SyncSynced && !automated(&app.Spec):
		return &problem{v1alpha1.ReasonOutOfSync, f.comparison.Message + "; the app syncs only by hand: flotilla app sync " + app.Name}
	case s.Sync.Status != v1alpha1.SyncSynced:
		return &problem{v1alpha1.ReasonOutOfSync, f.comparison.Message}
	case s.Ledger.Deployed != f.shown.Output && (app.Spec.Release != nil || automated(&app.Spec)):
		return &problem{v1alpha1.ReasonOutOfSync, "the objects match, but no whole sync of this revision, hooks included, has run"}
	case s.Health.Status != v1alpha1.HealthHealthy:
		return &problem{string(cmp.Or(s.Health.Status, v1alpha1.HealthUnknown)), s.Health.Message}
	}
	return nil
}

// shownRevisions returns pins as Argo CD shows them: one revision, or a list for spec.sources.
func shownRevisions(spec *v1alpha1.FleetAppSpec, pins []string) (revision string, revisions []string) {
	for _, pin := range pins {
		revisions = append(revisions, source.Display(pin))
	}
	if len(spec.Sources) == 0 && len(revisions) == 1 {
		return revisions[0], nil
	}
	return "", revisions
}

// sameOperation reports whether two statuses hold the same attempt of the same operation, in the same phase.
func sameOperation(a, b *v1alpha1.FleetAppStatus) bool {
	x, y := a.OperationState, b.OperationState
	if x == nil || y == nil {
		return x == y
	}
	return x.ID == y.ID && x.Phase == y.Phase && x.RetryCount == y.RetryCount && x.Queued == y.Queued && x.RequestGeneration == y.RequestGeneration
}

// awaitsHealth reports whether all that a status adds to the stored one is that an automated operation
// has changed some objects, which are not healthy yet. No gate opens on that, and a new owner that
// missed it would only apply the same again. So it may wait to go with the verdict on health.
func awaitsHealth(status, stored *v1alpha1.FleetAppStatus) bool {
	op, before := status.OperationState, stored.OperationState
	return operation.Active(stored) && op != nil && op.ID == before.ID && op.Phase == v1alpha1.OperationSucceeded && op.RequestGeneration == 0 &&
		status.ObservedGeneration == stored.ObservedGeneration && status.ObservedRefresh == stored.ObservedRefresh &&
		status.Health.Status == v1alpha1.HealthProgressing && op.SyncResult != nil &&
		!slices.ContainsFunc(op.SyncResult.Resources, func(r v1alpha1.ObjectResult) bool { return r.HookType != "" }) &&
		slices.EqualFunc(status.Inventory, stored.Inventory, func(a, b v1alpha1.InventoryEntry) bool { return a.UID == b.UID })
}

// sameGist reports whether two statuses differ only in messages and details, on which no gate
// decides and which no new owner needs.
func sameGist(a, b *v1alpha1.FleetAppStatus) bool {
	return sameOperation(a, b) && equality.Semantic.DeepEqual(gist(a), gist(b))
}

func gist(s *v1alpha1.FleetAppStatus) *v1alpha1.FleetAppStatus {
	g := *s
	g.OperationState, g.Resources, g.Health.Message, g.Conditions = nil, nil, "", slices.Clone(s.Conditions)
	g.Ledger.Pins, g.Ledger.PinsOf = nil, ""
	for i := range g.Conditions {
		g.Conditions[i].Message = ""
	}
	if operation.Active(s) {
		// A running operation proves nothing, and checkpoints what must not be lost.
		g.Inventory, g.Health, g.Sync.Status = nil, v1alpha1.HealthStatus{}, ""
	}
	return &g
}

// troubledBySources reports whether a status tells of a source that could not be read or rendered.
func troubledBySources(s *v1alpha1.FleetAppStatus) bool {
	return slices.ContainsFunc(s.Conditions, func(c metav1.Condition) bool {
		return c.Reason == v1alpha1.ReasonSourceUnavailable || c.Reason == v1alpha1.ReasonRenderFailed
	})
}
