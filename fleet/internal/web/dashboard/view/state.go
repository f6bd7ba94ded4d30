// Package view turns the hub's objects into the answers of the dashboard's API. It does no I/O.
package view

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout"
)

// State is the one word by which an app, a cluster, a set or an object is shown.
type State string

// The states.
const (
	Failed      State = "Failed"
	Unknown     State = "Unknown"
	Suspended   State = "Suspended"
	OutOfSync   State = "OutOfSync"
	Progressing State = "Progressing"
	Waiting     State = "Waiting"
	Healthy     State = "Healthy"
)

// States are in the order of trouble, the worst first.
var States = []State{Failed, Unknown, Suspended, OutOfSync, Progressing, Waiting, Healthy}

// Compare puts the worse state first.
func (s State) Compare(other State) int { return slices.Index(States, s) - slices.Index(States, other) }

// Verdict is a state and, unless it is Healthy, its cause.
type Verdict struct {
	State   State  `json:"state"`
	Message string `json:"message,omitempty"`
}

// Counts says how many apps are in each state.
type Counts map[State]int

// obstacles keep an app from working although its release has not failed.
var obstacles = []string{v1alpha1.ReasonHealFailed, v1alpha1.ReasonUnknownCluster, v1alpha1.ReasonNotPermitted, v1alpha1.ReasonUnsigned}

// suspension says why something is suspended, or is empty.
func suspension(conditions []metav1.Condition) string {
	if c := meta.FindStatusCondition(conditions, v1alpha1.ConditionSuspended); c != nil && c.Status == metav1.ConditionTrue {
		return cmp.Or(c.Message, "it is suspended")
	}
	return ""
}

// judgeApp believes the app's status. set is nil for an app without one.
func judgeApp(app *v1alpha1.AppSummary, set *v1alpha1.FleetSet) Verdict {
	status, condition := &app.Status, v1alpha1.Readiness(app.Status.Conditions)
	health, operation := status.Health.Status, status.OperationState
	switch {
	case v1alpha1.AppFailed(condition.Reason), slices.Contains(obstacles, condition.Reason):
		return Verdict{Failed, condition.Message}
	case health == v1alpha1.HealthDegraded:
		return Verdict{Failed, cmp.Or(status.Health.Message, condition.Message)}
	case suspension(status.Conditions) != "":
		return Verdict{Suspended, suspension(status.Conditions)}
	case status.ObservedGeneration != app.Generation:
		return Verdict{Progressing, "its latest spec has yet to be reported on"}
	case condition.Reason == v1alpha1.ReasonOvertaken, condition.Reason == v1alpha1.ReasonKeepingCluster:
		return Verdict{Suspended, condition.Message}
	case condition.Reason == v1alpha1.ReasonWaitingForStep, condition.Reason == v1alpha1.ReasonAwaitingConfirmation:
		return Verdict{Waiting, condition.Message}
	case operation != nil && !operation.Phase.Completed(), health == v1alpha1.HealthProgressing, condition.Reason == v1alpha1.ReasonRendering:
		return Verdict{Progressing, condition.Message}
	case status.Sync.Status == v1alpha1.SyncOutOfSync, health == v1alpha1.HealthMissing:
		return Verdict{OutOfSync, condition.Message}
	case health == v1alpha1.HealthSuspended:
		return Verdict{Suspended, condition.Message}
	case status.Sync.Status != v1alpha1.SyncSynced, health != v1alpha1.HealthHealthy:
		return Verdict{Unknown, condition.Message}
	case condition.Status == metav1.ConditionFalse:
		// Its objects match and work, and yet it proves nothing.
		return Verdict{Waiting, condition.Message}
	case set != nil && app.Spec.Release != nil && set.Status.Release != "" && !hasRelease(app, set):
		return Verdict{Waiting, "healthy on " + app.Spec.Release.Name + ", and not yet given " + set.Status.Release}
	}
	return Verdict{State: Healthy}
}

// hasRelease reports whether an app has all that its set's release gives it. set may be nil.
func hasRelease(app *v1alpha1.AppSummary, set *v1alpha1.FleetSet) bool {
	return set != nil && app.Spec.Release != nil && rollout.HasRelease(&set.Status, app.Name, app.Spec.Release.Name)
}

func (w *Snapshot) doubt(cluster *v1alpha1.FleetCluster) string {
	return rollout.Doubt(cluster, w.Live(cluster.Status.Ownership))
}

func (w *Snapshot) judgeCluster(cluster *v1alpha1.FleetCluster) Verdict {
	connection := cluster.Status.Connection
	if connection.State == v1alpha1.ConnectionDisconnected && w.Live(cluster.Status.Ownership) {
		return Verdict{Failed, connection.Message}
	}
	if doubt := w.doubt(cluster); doubt != "" {
		return Verdict{Unknown, doubt}
	}
	if why := suspension(cluster.Status.Conditions); why != "" {
		return Verdict{Suspended, why}
	}
	return Verdict{State: Healthy}
}

func (w *Snapshot) judgeSet(set *v1alpha1.FleetSet) Verdict {
	status, message := &set.Status, v1alpha1.Readiness(set.Status.Conditions).Message
	if status.WaitingFor != nil && status.Phase != v1alpha1.RolloutError {
		message = status.WaitingFor.Message
	}
	failing := slices.ContainsFunc(status.Steps, func(s v1alpha1.StepStatus) bool { return s.HasFailed() }) ||
		status.WaitingFor != nil && status.WaitingFor.Reason == v1alpha1.WaitRolledBack
	switch {
	case !w.Live(status.Ownership):
		return Verdict{Unknown, cmp.Or(w.Doubt, "no replica serves this set, so its status may be out of date")}
	case status.Phase == v1alpha1.RolloutError, status.Phase == v1alpha1.RolloutRolledBack, status.Phase == v1alpha1.RolloutBlocked && failing:
		return Verdict{Failed, message}
	case suspension(status.Conditions) != "" && status.Phase == v1alpha1.RolloutRollingBack:
		return Verdict{Suspended, message}
	case suspension(status.Conditions) != "":
		return Verdict{Suspended, suspension(status.Conditions)}
	case status.Phase == v1alpha1.RolloutBlocked:
		return Verdict{Waiting, message}
	case status.Phase != v1alpha1.RolloutCompleted:
		return Verdict{Progressing, message}
	case status.Paused != nil:
		return Verdict{Waiting, "paused by " + status.Paused.User}
	}
	return Verdict{State: Healthy}
}
