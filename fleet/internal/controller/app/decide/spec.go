package decide

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// Admit returns what in an app's own spec keeps it from being rendered, or nil.
func Admit(spec *v1alpha1.FleetAppSpec) *Problem {
	if release := spec.Release; release != nil && release.Name == "" {
		return WaitingForStep.Because("nothing is deployed until the app's step in its set opens")
	}
	if err := checkSpec(spec); err != nil {
		return &Problem{InvalidSpec, err.Error()}
	}
	return nil
}

func checkSpec(spec *v1alpha1.FleetAppSpec) error {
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

// SelfHeals reports whether the app repairs drift.
func SelfHeals(spec *v1alpha1.FleetAppSpec) bool {
	automation := spec.SyncPolicy.Automation()
	return automation != nil && automation.SelfHeal
}

// timeoutOf is zero for no timeout, and for one that Admit refuses.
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

// Cascades reports whether an app or its summary is being deleted, and its objects with it.
func Cascades(app metav1.Object) bool {
	return app.GetDeletionTimestamp() != nil && slices.ContainsFunc(app.GetFinalizers(), v1alpha1.IsResourcesFinalizer)
}

// Removed reports whether the app's deletion is its set's or its parent's doing, and no person's word.
func Removed(app *v1alpha1.FleetApp) bool {
	return Cascades(app) && app.Annotations[v1alpha1.AnnotationRemovedBy] != ""
}

// WithRevisions returns a shallow copy of app that follows revisions, one a source. An empty one changes nothing.
func WithRevisions(app *v1alpha1.FleetApp, revisions []string) *v1alpha1.FleetApp {
	changed, sources := *app, slices.Clone(app.Spec.AllSources())
	for i, revision := range revisions {
		sources[i].TargetRevision = cmp.Or(revision, sources[i].TargetRevision)
	}
	if len(app.Spec.Sources) > 0 {
		changed.Spec.Sources = sources
	} else if len(sources) > 0 {
		changed.Spec.Source = &sources[0]
	}
	return &changed
}

// DisplayRevisions returns pins as Argo CD shows them: one revision, or a list for spec.sources.
func DisplayRevisions(spec *v1alpha1.FleetAppSpec, pins []string) (revision string, revisions []string) {
	for _, pin := range pins {
		revisions = append(revisions, source.Display(pin))
	}
	if len(spec.Sources) == 0 && len(revisions) == 1 {
		return revisions[0], nil
	}
	return "", revisions
}
