package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet"
)

// appGoal is what "app wait" waits for, besides readiness.
type appGoal struct {
	revision string
	refresh  bool
}

func newAppWaitCommand(hub *hubFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "wait APP",
		Short: "Wait until an app is Synced and Healthy",
		Long: `Wait until an app is Synced and Healthy and no operation is due.
It fails at once if the app cannot be rendered, its sync has failed or it is Degraded.`,
		Example: `  git push && flotilla app wait shop --refresh --revision "$(git rev-parse HEAD)" --timeout 10m`,
		Args:    cobra.ExactArgs(1),
	}
	var goal appGoal
	cmd.Flags().StringVar(&goal.revision, "revision", "", "wait until one of the app's sources is at this commit, chart version or digest")
	cmd.Flags().BoolVar(&goal.refresh, "refresh", false, "have the app read its sources again first")
	timeout := addAppTimeoutFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		handle, err := openApp(hub, args[0])
		if err != nil {
			return err
		}
		app, left, err := handle.awaitMade(cmd, *timeout)
		if err == nil && goal.refresh {
			if app.Spec.Release != nil {
				return fmt.Errorf("app %s follows its set's releases: put the annotation %s on the set, and wait without --refresh", app.Name, v1alpha1.AnnotationRefresh)
			}
			app, err = handle.annotate(cmd.Context(), v1alpha1.AnnotationRefresh, time.Now().UTC().Format(time.RFC3339Nano))
		}
		if err != nil {
			return err
		}
		err = handle.awaitWithSet(cmd, app, fleet.SetOf(cmd.Context(), handle.hub, app), left, func(current *v1alpha1.FleetApp, set *v1alpha1.FleetSet) (string, error) {
			app = new(*current)
			app.Status = fleet.CurrentStatus(current, set)
			return goal.judge(app, revisionsAt(current, set))
		})
		if err == nil {
			err = requireReplica(cmd.Context(), hub, app)
		}
		if err == nil {
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "App %s is Synced and Healthy at %s.\n", app.Name, abbreviate(appRevisions(app), ","))
		}
		return err
	}
	return cmd
}

// judge takes all the revisions that the app is at, of which it shows the newest.
func (g appGoal) judge(app *v1alpha1.FleetApp, at []string) (awaited string, err error) {
	ready, revisions, parent := appReadiness(app), appRevisions(app), app.Status.Ledger.Parent
	stale := meta.FindStatusCondition(app.Status.Conditions, v1alpha1.ConditionSourcesRead)
	reached := g.revision == "" || holdsRevision(at, g.revision)
	failure := fmt.Errorf("app %s: %s: %s", app.Name, ready.Reason, plain(ready.Message))
	switch {
	case ready.Status == metav1.ConditionUnknown || ready.Reason == v1alpha1.ReasonUnknownCluster:
		return ready.Message, nil
	case ready.Reason == v1alpha1.ReasonInvalidSpec, ready.Reason == v1alpha1.ReasonNotPermitted:
		return "", failure
	case app.Status.ObservedRefresh != app.Annotations[v1alpha1.AnnotationRefresh]:
		return "waiting for the sources to be read", nil
	case ready.Reason == v1alpha1.ReasonUnsigned && (g.refresh || reached):
		return "", failure
	case stale != nil && (g.refresh || !reached):
		return stale.Message, nil
	case app.Operation != nil:
		return "waiting for a sync by hand to start", nil
	case !reached && parent != nil && len(parent.Pending) > 0:
		behind := fmt.Sprintf("the parent app %s has yet to apply %s: %s", parent.App, abbreviate(parent.Pending, ","), parent.Reason)
		if v1alpha1.AppFailed(parent.Reason) && holdsRevision(parent.Pending, g.revision) {
			return "", fmt.Errorf("app %s: %s", app.Name, plain(behind))
		}
		return behind, nil
	case !reached && len(revisions) == 0 && g.refresh && ready.Reason == v1alpha1.ReasonRenderFailed:
		return "", failure
	case !reached && len(revisions) == 0:
		return ready.Message, nil
	case !reached && g.refresh:
		return "", fmt.Errorf("app %s has read its sources and they are at %s, not at %s: was that pushed, and has nothing followed it?", app.Name, abbreviate(revisions, ","), g.revision)
	case !reached:
		return fmt.Sprintf("at %s, waiting for %s", abbreviate(revisions, ","), g.revision), nil
	case ready.Status == metav1.ConditionTrue:
		return "", nil
	case v1alpha1.AppFailed(ready.Reason), ready.Reason == string(v1alpha1.HealthDegraded):
		return "", failure
	}
	return ready.Reason + ": " + ready.Message, nil
}
