package argocd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout"
)

// unmatched names the Applications that nothing would look after.
func (c *Cutover) unmatched(side *argoSide, apps []v1alpha1.FleetApp) (obstacles []string) {
	for _, theirs := range side.apps {
		namespace := theirs.GetNamespace()
		if namespace == c.Namespace {
			namespace = c.Hub.Namespace
		}
		if !slices.ContainsFunc(apps, func(app v1alpha1.FleetApp) bool { return app.Namespace == namespace && app.Name == theirs.GetName() }) {
			obstacles = append(obstacles, fmt.Sprintf("Application %s has no FleetApp of its name on this cluster, so nothing would manage its objects", theirs.GetName()))
		}
	}
	if len(side.apps) == 0 && len(apps) > 0 {
		obstacles = append(obstacles, fmt.Sprintf("namespace %s holds no Application for this cluster: check --argocd-namespace and --argocd-context", c.Namespace))
	}
	return obstacles
}

func differing(apps []v1alpha1.FleetApp) (obstacles []string) {
	for _, app := range apps {
		if app.Status.Sync.Status != v1alpha1.SyncSynced {
			cause, _, _ := strings.Cut(readiness(&app).Message, "; cluster ")
			obstacles = append(obstacles, fmt.Sprintf("app %s differs from the cluster: %s", app.Name, cause))
		}
	}
	return obstacles
}

// earlierSteps names the sets whose apps here would wait, with nobody managing them, for a cluster that is still Argo CD's.
func (c *Cutover) earlierSteps(ctx context.Context, apps []v1alpha1.FleetApp) (obstacles []string, err error) {
	for _, app := range apps {
		var set v1alpha1.FleetSet
		if v1alpha1.SetOf(&app) == "" || app.Spec.Release == nil || app.Spec.Release.Name != "" {
			continue
		}
		if err := c.Hub.Cache.Get(ctx, client.ObjectKey{Namespace: app.Namespace, Name: v1alpha1.SetOf(&app)}, &set); err != nil {
			return nil, err
		}
		steps := rollout.Steps(set.Spec.Strategy)
		own := rollout.StepOf(steps, app.Labels)
		if own < 0 {
			obstacles = append(obstacles, fmt.Sprintf("no step of set %s selects app %s, so it would never be taken over", set.Name, app.Name))
		}
		for _, other := range c.Hub.Summaries.OfSet(app.Namespace, set.Name) {
			step := rollout.StepOf(steps, other.Labels)
			if step >= 0 && step < own && v1alpha1.Readiness(other.Status.Conditions).Reason == v1alpha1.ReasonObserveOnly && !slices.Contains(c.names(), other.Status.Cluster) {
				obstacles = append(obstacles, fmt.Sprintf("set %s has an earlier step on cluster %s: cut that over first", set.Name, other.Status.ClusterName))
			}
		}
	}
	slices.Sort(obstacles)
	return slices.Compact(obstacles), nil
}
