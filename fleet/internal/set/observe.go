package set

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/rollout"
)

// observe returns the state of each app that the wanted releases hold.
func (r *runner) observe(ctx context.Context, w *world, wanted []*release.Release) (map[string]rollout.App, error) {
	var err error
	if w.dependencies, err = r.dependencies(ctx, w); err != nil {
		return nil, err
	}
	states := make(map[string]rollout.App, len(wanted[0].Apps))
	for _, rel := range wanted {
		for i := range rel.Apps {
			record := &rel.Apps[i]
			if states[record.Name].HeldBy != "" {
				continue
			}
			if w.apps[record.Name] == nil {
				r.claimName(w, record.Name)
			}
			var state rollout.App
			switch app := w.apps[record.Name]; {
			case record.Retained && !w.writable(record):
				state.HeldBy = "it has been deleted by hand"
				if !r.build.running && r.build.err == nil && rel == wanted[0] {
					r.regenerate.Store(true)
					r.poke()
				}
			case app == nil:
				state.HeldBy = w.conflicts[record.Name]
			case app.DeletionTimestamp != nil:
				state.HeldBy = "it is being deleted, and will be made anew"
			default:
				state = r.stateOf(w, app)
				_, state.Pinned = w.pinned[app.Name]
				state.Unpinned = !state.Pinned && state.Release != baseOf(app)
			}
			if state.HeldBy == "" && state.Digest != record.Given {
				cluster := w.clusterOf(record.Spec.Destination, w.apps[record.Name])
				state.HeldBy = cmp.Or(r.barred(w, record, cluster), w.dependencies.hold(cluster, state.Release == "" && record.Joined))
			}
			states[record.Name] = state
		}
	}
	r.waitsOnOthers.Store(len(w.dependencies) > 0 || len(w.conflicts) > 0)
	return states, nil
}

// claimName finds out who has the name of an app that the set lacks. One that an earlier set of
// this name left behind is adopted.
func (r *runner) claimName(w *world, name string) {
	app := r.Hub.App(client.ObjectKey{Namespace: r.set.Namespace, Name: name})
	if app == nil {
		return
	}
	switch owner := metav1.GetControllerOfNoCopy(app); {
	case owner == nil && app.Labels[v1alpha1.LabelSet] == r.name, owner != nil && owner.UID == r.set.UID:
		w.apps[name] = app
	case owner == nil:
		w.conflicts[name] = fmt.Sprintf("a FleetApp of that name exists outside the set; label it %s=%s to hand it over", v1alpha1.LabelSet, r.name)
	default:
		w.conflicts[name] = fmt.Sprintf("it belongs to %s %s", owner.Kind, owner.Name)
	}
}

// stateOf applies the proof rule to an app.
func (r *runner) stateOf(w *world, app *v1alpha1.FleetApp) rollout.App {
	given, status := app.Spec.Release, &app.Status
	if given == nil || given.Name == "" {
		return rollout.App{Cause: "it has no release yet"}
	}
	state := rollout.App{Release: given.Name, Digest: app.Annotations[v1alpha1.AnnotationGiven]}
	// What AllAtOnce gave and nobody synced has yet to pass the steps.
	if !given.Sync && status.SyncedDigest != given.Digest && isRolling(r.build.spec) {
		state.Digest = ""
	}
	cluster := w.clusterOf(app.Spec.Destination, app)
	switch {
	case cluster == nil:
		state.State, state.Cause = rollout.Unreachable, "its cluster is not registered"
		return state
	case cluster.Status.Connection.State == v1alpha1.ConnectionDisconnected:
		state.State, state.Cause = rollout.Unreachable, clip(fmt.Sprintf("cluster %s: %s", cluster.DisplayName(), cluster.Status.Connection.Message))
		return state
	}
	reported := status.ObservedGeneration == app.Generation && status.Release == given.Name
	renamed := r.apps.renamed[app.Name] == app.Generation && status.ObservedGeneration == app.Generation-1
	rebuilt := status.ClusterIdentity != "" && status.ClusterIdentity != cluster.Status.Identity
	if !reported && !renamed || rebuilt || app.Operation != nil {
		state.Cause = "the owner of cluster " + cluster.DisplayName() + " has yet to report on it"
		return state
	}
	state.State, state.Cause = judge(app)
	if since := status.Health.LastTransitionTime; since != nil {
		state.Since = since.Time
	}
	if suspended := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionSuspended); suspended != nil && suspended.Status == metav1.ConditionTrue {
		state.Cause = clip(suspended.Message)
		state.HeldBy = state.Cause
	} else if doubt := r.doubt(cluster); doubt != "" {
		state.Cause = doubt
	} else {
		state.Confirmed = reported
	}
	return state
}

// judge reads a status that describes what the app has been given.
func judge(app *v1alpha1.FleetApp) (rollout.State, string) {
	status := &app.Status
	ready := cmp.Or(meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady), &metav1.Condition{})
	running := status.OperationState != nil && !status.OperationState.Phase.Completed()
	synced := status.SyncedDigest == app.Spec.Release.Digest && !running
	switch {
	case ready.Reason == v1alpha1.ReasonSyncFailed, ready.Reason == v1alpha1.ReasonRenderFailed, ready.Reason == v1alpha1.ReasonInvalidSpec:
		return rollout.Failed, clip(ready.Message)
	// Until its sync is over, an app may still show the ill health of the release that this one repairs.
	case synced && status.Health.Status == v1alpha1.HealthDegraded:
		return rollout.Failed, clip(cmp.Or(status.Health.Message, ready.Message))
	case synced && status.Sync.Status == v1alpha1.SyncSynced && status.Health.Status == v1alpha1.HealthHealthy:
		return rollout.Healthy, ""
	}
	return rollout.Pending, clip(ready.Message)
}

// doubt says why the statuses of a cluster's apps prove nothing, or is empty.
func (c *Controller) doubt(cluster *v1alpha1.FleetCluster) string {
	switch status := &cluster.Status; {
	case !c.Ring.Live(status.Ownership):
		return "cluster " + cluster.DisplayName() + " has no owner"
	case status.Connection.State != v1alpha1.ConnectionConnected:
		return "cluster " + cluster.DisplayName() + " is not connected"
	case status.CheckedEpoch != status.Epoch:
		return fmt.Sprintf("replica %s has yet to re-check cluster %s", status.Owner, cluster.DisplayName())
	}
	return ""
}

func isRolling(spec *v1alpha1.FleetSetSpec) bool {
	return spec.Strategy != nil && spec.Strategy.Type == v1alpha1.StrategyRollingSync
}
