package decide

import (
	"slices"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

// ShortWait is how long a status may lag where nobody acts on the difference: a reworded message, or
// a render, a cache or a workload that is about to be ready. It spares the hub most writes.
const ShortWait = 4 * time.Second

// WriteDelay returns how long the stored status may go on differing from this one, and whether it can
// be relied on meanwhile. checked says that this owner has found it true before, and apps is how many
// the replica serves.
func WriteDelay(s *State, status *v1alpha1.FleetAppStatus, checked bool, apps int) (delay time.Duration, reliable bool) {
	stored := &s.App.Status
	// An old generation's status proves nothing, nor does one that this owner has not checked.
	harmless := !checked || stored.ObservedGeneration != s.App.Generation
	switch {
	case SameAttempt(status, stored) && SameStatus(withoutDetails(status), withoutDetails(stored)):
		return ShortWait, true
	case checked && awaitsHealth(status, stored):
		return ShortWait, false
	case checked && answersNewSpec(s, status):
		return UnrecordedWait, false
	case harmless && settling(s) && SameAttempt(status, stored):
		// After a restart or when a step opens, all of a replica's apps wait at once, and writing that would only slow them.
		const perApp, perObject, longest = 10 * time.Millisecond, 500 * time.Microsecond, time.Minute
		each := perApp + time.Duration(len(s.Progress.Inventory))*perObject
		return min(max(ShortWait, time.Duration(apps)*each), longest), false
	}
	return 0, false
}

// settling reports whether the state is of the kind that passes by itself in a moment.
func settling(s *State) bool {
	if s.Problem != nil {
		return s.Problem.Has(Rendering, ClusterUnreachable)
	}
	return s.Held == nil && (s.Comparison.Sync == v1alpha1.SyncUnknown || s.Comparison.Health.Status == v1alpha1.HealthUnknown)
}

// SameAttempt reports whether two statuses hold the same attempt of the same operation, in the same phase.
func SameAttempt(a, b *v1alpha1.FleetAppStatus) bool {
	x, y := a.OperationState, b.OperationState
	if x == nil || y == nil {
		return x == y
	}
	return x.ID == y.ID && x.Phase == y.Phase && x.RetryCount == y.RetryCount && x.Queued == y.Queued && x.RequestGeneration == y.RequestGeneration
}

// answersNewSpec reports whether a status is the first for a spec, and only says that its operation is on the way.
func answersNewSpec(s *State, status *v1alpha1.FleetAppStatus) bool {
	stored := &s.App.Status
	return RecordCanWait(s) && s.Problem == nil && s.Held == nil && (s.Operating() || status.Health.Status == v1alpha1.HealthProgressing) &&
		status.ObservedGeneration != stored.ObservedGeneration && status.ObservedRefresh == stored.ObservedRefresh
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

// withoutDetails leaves out what no gate decides on, and what no new owner needs.
func withoutDetails(s *v1alpha1.FleetAppStatus) *v1alpha1.FleetAppStatus {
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
