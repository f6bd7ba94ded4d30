package health

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
)

const notSeen = "flotilla has not yet seen the change"

func ready(conditions []metav1.Condition) metav1.Condition {
	c := *cmp.Or(meta.FindStatusCondition(conditions, v1alpha1.ConditionReady), &metav1.Condition{})
	c.Message = cmp.Or(c.Message, c.Reason, "it is not ready")
	return c
}

// childApp is Healthy only once the child has deployed its own spec, so that a wave can wait for it.
func childApp(app *v1alpha1.FleetApp) v1alpha1.HealthStatus {
	status, c := app.Status, ready(app.Status.Conditions)
	held := []string{
		v1alpha1.ReasonWritesSuspended, v1alpha1.ReasonOvertaken, v1alpha1.ReasonKeepingCluster, v1alpha1.ReasonRenderChanged,
		v1alpha1.ReasonAwaitingConfirmation, v1alpha1.ReasonAwaitingSuccessor,
	}
	automated := app.Spec.Release != nil || app.Spec.SyncPolicy != nil && app.Spec.SyncPolicy.Automated != nil
	switch {
	case status.ObservedGeneration < app.Generation || app.Operation != nil:
		return progressing(notSeen)
	case c.Status == metav1.ConditionTrue:
		return healthy
	case c.Reason == v1alpha1.ReasonSyncing:
		return progressing(c.Message)
	case v1alpha1.AppFailed(c.Reason) || status.Health.Status == v1alpha1.HealthDegraded:
		return degraded(c.Message)
	case slices.Contains(held, c.Reason):
		return suspended(c.Message)
	case c.Reason == v1alpha1.ReasonOutOfSync && !automated:
		return suspended("it waits for a sync by hand: " + c.Message)
	case status.Health.Status == v1alpha1.HealthSuspended, status.Health.Status == v1alpha1.HealthUnknown:
		return v1alpha1.HealthStatus{Status: status.Health.Status, Message: c.Message}
	}
	return progressing(c.Message)
}

func childSet(set *v1alpha1.FleetSet) v1alpha1.HealthStatus {
	status, c := set.Status, ready(set.Status.Conditions)
	failed := status.Aborted != nil || slices.ContainsFunc(status.Steps, func(step v1alpha1.StepStatus) bool { return step.HasFailed() }) ||
		status.WaitingFor != nil && status.WaitingFor.Reason.Failure()
	switch phase := status.Phase; {
	case status.ObservedGeneration < set.Generation:
		return progressing(notSeen)
	case phase == v1alpha1.RolloutError, phase == v1alpha1.RolloutRollingBack, phase == v1alpha1.RolloutRolledBack, failed:
		return degraded(c.Message)
	case phase == v1alpha1.RolloutCompleted && c.Status == metav1.ConditionTrue:
		return healthy
	// All steps have passed, and the deletion that is left waits for a later wave.
	case status.WaitingFor != nil && status.WaitingFor.Reason == v1alpha1.WaitDeletionDeferred:
		return healthy
	case phase == v1alpha1.RolloutBlocked, status.Paused != nil:
		return suspended(c.Message)
	}
	return progressing(c.Message)
}
