package app

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

// problem is why an app is not Ready: the reason and the message of that condition.
type problem struct{ reason, message string }

func (p problem) readiness() metav1.ConditionStatus {
	if p.reason == v1alpha1.ReasonClusterUnreachable || p.reason == v1alpha1.ReasonStateUnknown {
		return metav1.ConditionUnknown
	}
	return metav1.ConditionFalse
}

// admit returns what in an app's own spec keeps it from being rendered, or nil.
func admit(app *v1alpha1.FleetApp) *problem {
	if release := app.Spec.Release; release != nil && release.Name == "" {
		return &problem{v1alpha1.ReasonWaitingForStep, "nothing is deployed until the app's step in its set opens"}
	}
	if err := checkSpec(app); err != nil {
		return &problem{v1alpha1.ReasonInvalidSpec, err.Error()}
	}
	return nil
}

func checkSpec(app *v1alpha1.FleetApp) error {
	spec := &app.Spec
	if release, sources := spec.Release, len(spec.AllSources()); release != nil && len(release.Revisions) != sources {
		return fmt.Errorf("spec.release.revisions has %d entries for %d sources; only the app's set should write spec.release", len(release.Revisions), sources)
	}
	if err := clusters.Validate(spec, nil); err != nil || spec.SyncPolicy == nil {
		return err
	}
	if _, err := operation.ParseDuration(spec.SyncPolicy.Timeout); err != nil {
		return fmt.Errorf("spec.syncPolicy.timeout: %w", err)
	}
	return operation.CheckRetry("spec.syncPolicy.retry", spec.SyncPolicy.Retry)
}

func automated(spec *v1alpha1.FleetAppSpec) bool {
	return spec.SyncPolicy.Automation() != nil || (spec.Release != nil && spec.Release.Sync)
}

func prunes(spec *v1alpha1.FleetAppSpec) bool {
	automation := spec.SyncPolicy.Automation()
	return automation != nil && automation.Prune
}

func selfHeals(spec *v1alpha1.FleetAppSpec) bool {
	automation := spec.SyncPolicy.Automation()
	return automation != nil && automation.SelfHeal
}

// timeoutOf is zero for no timeout, and for one that admit refuses.
func timeoutOf(spec *v1alpha1.FleetAppSpec) time.Duration {
	if spec.SyncPolicy == nil {
		return 0
	}
	timeout, _ := operation.ParseDuration(spec.SyncPolicy.Timeout)
	return timeout
}

func retryOf(spec *v1alpha1.FleetAppSpec) *v1alpha1.RetryStrategy {
	if spec.SyncPolicy == nil {
		return nil
	}
	return spec.SyncPolicy.Retry.DeepCopy()
}

func historyLimitOf(spec *v1alpha1.FleetAppSpec) int {
	const usual, most = 10, 1000
	if spec.RevisionHistoryLimit == nil {
		return usual
	}
	return int(min(*spec.RevisionHistoryLimit, most))
}
