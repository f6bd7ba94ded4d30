package set

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/rollout"
)

// reportLineage adds to a status where the set's commits and apps come from, and the waits that follow from that.
func (r *runner) reportLineage(w *world, status *v1alpha1.FleetSetStatus) {
	b := &r.build
	status.Parent, status.Ancestry, status.Predecessors = b.parent, b.ancestry, r.takeover.predecessors
	notices := w.dependencies.Replaced()
	if len(b.withheld) > 0 && b.parent != nil {
		notices = append(notices, fmt.Sprintf("%s: the cluster's own files are in a commit that the parent app %s has yet to apply", some(b.withheld, maxNames), b.parent.App))
	}
	if names := waitingJoiners(w.releases, w.apps, status, rollout.Steps(b.spec.Strategy)); len(names) > 0 {
		notices = append(notices, fmt.Sprintf("%s: the last release that the step completed does not describe the cluster, so it waits until the step has completed %s",
			some(names, maxNames), status.LatestRelease))
	}
	if len(notices) == 0 {
		return
	}
	if held := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionAppsHeld); held != nil {
		notices = append(notices, held.Message)
	}
	r.setCondition(status, v1alpha1.ConditionAppsHeld, true, "AppsHeld", clip(strings.Join(notices, "; ")))
	// The rollout's own report has just removed the condition, which must not look like a change of it.
	if before := meta.FindStatusCondition(r.set.Status.Conditions, v1alpha1.ConditionAppsHeld); before != nil && before.Status == metav1.ConditionTrue {
		meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionAppsHeld).LastTransitionTime = before.LastTransitionTime
	}
}

// waitingJoiners names the apps that have deployed nothing, and that the last release which their step completed leaves out.
func waitingJoiners(releases map[string]*release.Release, apps map[string]*v1alpha1.FleetApp, status *v1alpha1.FleetSetStatus, steps []v1alpha1.Step) (names []string) {
	for name, app := range apps {
		if releaseOf(app) != "" {
			continue
		}
		record := releases[status.LatestRelease].App(name)
		if record == nil || !record.Joined {
			continue
		}
		if i := rollout.StepOf(steps, record.Labels); i >= 0 && i < len(status.Steps) {
			if completed := releases[status.Steps[i].CompletedRelease]; completed != nil && completed.App(name) == nil {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}
