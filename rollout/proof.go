package rollout

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Evidence is what the proof rule reads.
type Evidence struct {
	App *v1alpha1.AppSummary
	// Cluster is the app's, or nil if that is not registered.
	Cluster *v1alpha1.FleetCluster
	// OwnerLive says that the cluster's owner holds a Lease.
	OwnerLive bool
	// Renamed says that the app's last generation only named a release that changes nothing for it.
	Renamed bool
	// Rolling says that the app's set has steps.
	Rolling bool
	// Resumed takes the app as if nothing suspended it, for a preview.
	Resumed bool
}

// awaitingPerson holds the reasons of an app that neither time nor its set ends.
var awaitingPerson = []string{v1alpha1.ReasonAwaitingConfirmation, v1alpha1.ReasonOvertaken, v1alpha1.ReasonKeepingCluster}

// Observe applies the proof rule to an app.
func Observe(e Evidence) App {
	app, cluster := e.App, e.Cluster
	given, status := app.Spec.Release, &app.Status
	if given == nil || given.Name == "" {
		return App{Cause: "it has no release yet"}
	}
	state := App{Release: given.Name, Digest: app.Annotations[v1alpha1.AnnotationGiven], Step: app.Annotations[v1alpha1.AnnotationGivenStep]}
	// A parent passes its revisions on to its children, so a commit matters to it whatever that changes.
	state.Rename = status.Applied != nil || given.Sync != e.Rolling
	// What AllAtOnce gave and nobody synced has yet to pass the steps.
	if !given.Sync && status.SyncedDigest != given.Digest && e.Rolling {
		state.Digest = ""
	}
	switch {
	case cluster == nil:
		state.State, state.Cause = Unreachable, "its cluster is not registered"
		return state
	case cluster.Status.Connection.State == v1alpha1.ConnectionDisconnected && app.Namespace != cluster.Namespace:
		// A team may not know the cluster's address, which is in the connection's message.
		state.State, state.Cause = Unreachable, "cluster "+cluster.DisplayName()+" is not connected"
		return state
	case cluster.Status.Connection.State == v1alpha1.ConnectionDisconnected:
		state.State, state.Cause = Unreachable, fmt.Sprintf("cluster %s: %s", cluster.DisplayName(), cluster.Status.Connection.Message)
		return state
	}
	reported := status.ObservedGeneration == app.Generation && status.Release == given.Name
	renamed := e.Renamed && status.ObservedGeneration == app.Generation-1
	rebuilt := status.ClusterIdentity != "" && status.ClusterIdentity != cluster.Status.Identity
	if !reported && !renamed || rebuilt || app.Operation != nil {
		state.Cause = "the owner of cluster " + cluster.DisplayName() + " has yet to report on it"
		return state
	}
	state.State, state.Cause = Reported(app)
	if since := status.Health.LastTransitionTime; since != nil {
		state.Since = since.Time
	}
	if suspended := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionSuspended); suspended != nil && suspended.Status == metav1.ConditionTrue && !e.Resumed {
		state.HeldBy, state.AwaitsResume = suspended.Message, status.SyncedDigest != given.Digest
		// People suspend a set because an app has failed, and still need to know why it has.
		if state.State != Failed {
			state.Cause = suspended.Message
		}
	} else if doubt := Doubt(cluster, e.OwnerLive); doubt != "" {
		state.Cause = doubt
	} else {
		state.Confirmed, state.Renderer = reported, status.Renderer
		state.RendererHeld = state.State == Pending && readiness(app).Reason == v1alpha1.ReasonUnprovedRenderer
		state.AwaitsPerson = state.State == Pending && slices.Contains(awaitingPerson, readiness(app).Reason)
	}
	return state
}

// Reported reads the status of an app that has a release, and believes it. It returns the cause of
// any state but Healthy.
func Reported(app *v1alpha1.AppSummary) (State, string) {
	status, ready := &app.Status, readiness(app)
	running := status.OperationState != nil && !status.OperationState.Phase.Completed()
	synced := status.SyncedDigest == app.Spec.Release.Digest && !running
	switch {
	case v1alpha1.AppFailed(ready.Reason):
		return Failed, ready.Message
	// Until its sync is over, an app may still show the ill health of the release that this one repairs.
	case synced && status.Health.Status == v1alpha1.HealthDegraded:
		return Failed, cmp.Or(status.Health.Message, ready.Message)
	case synced && status.Sync.Status == v1alpha1.SyncSynced && status.Health.Status == v1alpha1.HealthHealthy:
		return Healthy, ""
	}
	return Pending, ready.Message
}

func readiness(app *v1alpha1.AppSummary) metav1.Condition {
	if ready := meta.FindStatusCondition(app.Status.Conditions, v1alpha1.ConditionReady); ready != nil {
		return *ready
	}
	return metav1.Condition{}
}

// Doubt says why the statuses of a cluster's apps may be out of date, or is empty. It tells nothing
// that needs the right to read the cluster.
func Doubt(cluster *v1alpha1.FleetCluster, ownerLive bool) string {
	switch status := &cluster.Status; {
	case !ownerLive:
		return "cluster " + cluster.DisplayName() + " has no owner"
	case status.Connection.State != v1alpha1.ConnectionConnected:
		return "cluster " + cluster.DisplayName() + " is not connected"
	case status.CheckedEpoch != status.Epoch:
		return "the owner of cluster " + cluster.DisplayName() + " has yet to re-check it"
	}
	return ""
}
