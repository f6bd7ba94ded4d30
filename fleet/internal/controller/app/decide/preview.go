package decide

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

// These tell a person beforehand what the controller will do, by asking its own rules.

const maxResumeChanges = 50

// ProjectRefusal returns what the status says of a project that refuses the app's present spec, or nil.
func ProjectRefusal(app *v1alpha1.FleetApp) error {
	if ready := v1alpha1.Readiness(app.Status.Conditions); Reason(ready.Reason) == NotPermitted && ready.ObservedGeneration == app.Generation {
		return errors.New(ready.Message)
	}
	return nil
}

// CheckSync returns why the app would refuse a request to sync, whatever its cluster holds.
func CheckSync(app *v1alpha1.FleetApp, request v1alpha1.Operation) error {
	if app.DeletionTimestamp != nil && (!operation.DeletionStopped(app.Status.OperationState) || !operation.RetriesDeletion(request)) {
		return errors.New("it is being deleted")
	}
	return cmp.Or(ProjectRefusal(app), CheckRequest(&app.Spec, request))
}

// ForeseeRefusal is CheckSync, and also Refusal for what holds the app by its last status.
func ForeseeRefusal(app *v1alpha1.FleetApp, request v1alpha1.Operation) error {
	status, asked := &app.Status, *app
	asked.Operation = &request
	ready := v1alpha1.Readiness(status.Conditions)
	reported := &Problem{Reason(ready.Reason), ready.Message}
	s := &State{Record: &Record{App: &asked, Progress: *status}, Build: status.Renderer}
	s.Cluster.Identity, s.Cluster.DisplayName, s.Cluster.Observed = status.ClusterIdentity, status.ClusterDisplayName(), reported.Has(ObserveOnly)
	if suspended := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionSuspended); suspended != nil {
		s.Suspended = suspended.Message
	}
	if !reported.Has(Overtaken, KeepingCluster, UnknownCluster) && (!reported.Has(RenderChanged) || app.Spec.Release == nil || !app.Spec.Release.Sync) {
		reported = nil
	}
	return cmp.Or(CheckSync(app, request), Refusal(s, nil, reported, nil))
}

// CheckRestart returns why, by its last status, none of the app's workloads may be restarted.
func CheckRestart(app *v1alpha1.FleetApp) error {
	if suspended := meta.FindStatusCondition(app.Status.Conditions, v1alpha1.ConditionSuspended); suspended != nil {
		return errors.New(suspended.Message)
	}
	ready := v1alpha1.Readiness(app.Status.Conditions)
	if reported := (&Problem{Reason(ready.Reason), ready.Message}); reported.Has(ObserveOnly, Overtaken) {
		return reported.Err()
	}
	return ProjectRefusal(app)
}

// Terminable returns the operation that a person may stop. It is nil if there is only a request to withdraw.
func Terminable(app *v1alpha1.FleetApp) (*v1alpha1.OperationState, error) {
	switch op := app.Status.OperationState; {
	case !operation.Active(&app.Status) && app.Operation != nil:
		return nil, nil
	case !operation.Active(&app.Status):
		return nil, fmt.Errorf("app %s has no running operation", app.Name)
	case op.Deletion:
		return nil, fmt.Errorf("app %s is being deleted, which cannot be undone: remove its finalizer to leave the remaining objects", app.Name)
	default:
		return op, nil
	}
}

// onResume is nil unless the app is suspended.
func onResume(s *State, now time.Time) *v1alpha1.AppResumption {
	if s.Suspended == "" {
		return nil
	}
	free := *s
	if free.Suspended = ""; free.Sources.Freshness == Unchecked {
		free.Sources.Freshness = Current
	}
	changes := writesOf(&free, now)
	if more := len(changes) - maxResumeChanges; more > 0 {
		changes = append(changes[:maxResumeChanges], fmt.Sprintf("and %d more", more))
	}
	return &v1alpha1.AppResumption{Changes: changes}
}

// writesOf describes what an app that is not suspended writes next.
func writesOf(s *State, now time.Time) (changes []string) {
	spec := &s.App.Spec
	switch {
	case s.Deleting():
		return []string{fmt.Sprintf("its %d objects would be deleted, as the app is", len(s.Progress.Inventory))}
	case s.Problem.Has(WaitingForStep), s.Held.Has(Overtaken, ObserveOnly), Blocked(s) != nil, !s.Operating() && !automated(spec),
		s.Target() != nil && s.Progress.Ledger.Kept == s.Target().Inputs:
		return nil
	}
	syncs := true
	switch d := Next(s, Attempt{}, now); {
	case s.Operating():
		changes = append(changes, fmt.Sprintf("operation %d would go on", s.Progress.OperationState.Number))
	case d.Action == operation.Start:
		changes = append(changes, "a sync of "+describeTarget(s)+" would start, with its hooks")
	case d.Action == operation.StartWithoutHooks:
		changes = append(changes, "a sync of "+describeTarget(s)+" would start, without hooks")
	default:
		syncs = false
	}
	switch {
	case s.Problem != nil:
		changes = append(changes, "not known: "+clip(s.Problem.Message))
	case s.Target() == nil || s.Comparison.Sync == v1alpha1.SyncUnknown:
		changes = append(changes, "not known: "+cmp.Or(clip(s.Comparison.Message), "its newest revision is being rendered"))
	}
	if s.Comparison == nil {
		return changes
	}
	return append(changes, objectWrites(s, syncs)...)
}

func describeTarget(s *State) string {
	if release := s.App.Spec.Release; release != nil {
		return "release " + release.Name
	}
	revision, revisions := DisplayRevisions(&s.App.Spec, s.Target().Pins)
	return "revision " + revision + strings.Join(revisions, ", ")
}

func objectWrites(s *State, syncs bool) (changes []string) {
	spec, entries, repaired := &s.App.Spec, entriesByRef(s.Progress.Inventory), map[v1alpha1.ObjectRef]bool{}
	for _, d := range Drifted(s, nil) {
		repaired[d.Ref] = SelfHeals(spec)
	}
	for _, r := range s.Comparison.Resources {
		entry, applied := entries[r.ObjectRef]
		switch {
		case r.Status != v1alpha1.SyncOutOfSync:
		case r.RequiresPruning && syncs && prunes(spec) && !entry.Pending.Waits():
			changes = append(changes, r.String()+" would be pruned")
		case r.RequiresPruning:
		case !syncs && !repaired[r.ObjectRef]:
			changes = append(changes, r.String()+" would stay as it is, until the next sync overwrites it")
		case r.Health != nil && r.Health.Status == v1alpha1.HealthMissing:
			changes = append(changes, r.String()+" would be created")
		case !applied:
			changes = append(changes, r.String()+" would be taken over, and changed if it differs from the source")
		case repaired[r.ObjectRef]:
			changes = append(changes, r.String()+" would be reverted to the source")
		default:
			changes = append(changes, r.String()+" would be updated from the source")
		}
	}
	return changes
}
