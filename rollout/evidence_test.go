package rollout_test

import (
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout"
)

// In a random run, Plan learns of an app only what Observe makes of the objects on the hub. Those lag
// and mislead as real ones do, and the witness keeps the truth beside them.

// give writes a move to the app's spec, and leaves its status as it was. It reports whether that changes what the app runs.
func (r *run) give(move rollout.Move) bool {
	if r.deleting[move.App] {
		return false
	}
	changed, e := r.fleet.give(move), r.evidence[move.App]
	if e == nil {
		e = &rollout.Evidence{App: &v1alpha1.AppSummary{}, Cluster: cluster(move.App), Rolling: true}
		e.Cluster.Status.Identity, r.evidence[move.App] = "first", e
	}
	digest := r.Apps[move.App].Digest
	e.Renamed = !changed && e.App.Status.ObservedGeneration == e.App.Generation
	e.App.Generation++
	e.App.Spec.Release = &v1alpha1.AppRelease{Name: move.Release, Digest: digest, Sync: true}
	e.App.Annotations = map[string]string{v1alpha1.AnnotationGiven: digest, v1alpha1.AnnotationGivenStep: r.givenIn[move.App]}
	delete(r.proves, move.App)
	if changed && e.Cluster.Status.Connection.State != v1alpha1.ConnectionDisconnected {
		delete(r.down, move.App)
	}
	return changed
}

// report has a live owner check the cluster, and write one of the statuses that stand for a state.
func (r *run) report(name string, state rollout.State) {
	e := r.evidence[name]
	if e == nil || r.Apps[name].Release == "" {
		return
	}
	r.fleet.report(name, state)
	delete(r.proves, name)
	r.down[name] = state == rollout.Failed || state == rollout.Unreachable
	cluster, given := &e.Cluster.Status, e.App.Spec.Release
	if state == rollout.Unreachable {
		cluster.Connection.State = v1alpha1.ConnectionDisconnected
		return
	}
	e.OwnerLive, e.Renamed, e.App.Operation, cluster.CheckedEpoch, cluster.Connection.State = true, false, nil, cluster.Epoch, v1alpha1.ConnectionConnected
	status := &e.App.Status
	*status = v1alpha1.AppSummaryStatus{
		ObservedGeneration: e.App.Generation, Release: given.Name, SyncedDigest: given.Digest, ClusterIdentity: cluster.Identity, Renderer: r.builds[name],
		Health: v1alpha1.HealthStatus{Status: v1alpha1.HealthHealthy, LastTransitionTime: new(metav1.NewTime(r.Apps[name].Since))},
	}
	status.Sync.Status = v1alpha1.SyncSynced
	switch state {
	case rollout.Healthy:
		r.proves[name] = given.Digest
	case rollout.Failed:
		pick(r,
			func() { status.Health.Status = v1alpha1.HealthDegraded },
			func() {
				status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Reason: v1alpha1.ReasonSyncFailed}}
			},
		)()
	default:
		pick(r,
			func() { status.Health.Status = pick(r, v1alpha1.HealthProgressing, v1alpha1.HealthUnknown) },
			func() { status.Sync.Status = v1alpha1.SyncOutOfSync },
			func() {
				status.SyncedDigest, status.Health.Status = "", pick(r, v1alpha1.HealthHealthy, v1alpha1.HealthDegraded)
			},
			func() { status.OperationState = &v1alpha1.OperationSummary{Phase: v1alpha1.OperationRunning} },
		)()
	}
}

// outdate makes an app's status unfit to be a proof, without touching what it says of sync and health.
func (r *run) outdate(name string) string {
	e := r.evidence[name]
	if e == nil {
		return "has no status"
	}
	delete(r.proves, name)
	r.outdated++
	switch cluster := &e.Cluster.Status; r.random.IntN(6) {
	case 0:
		cluster.Epoch++
		return "has a new owner"
	case 1:
		e.OwnerLive = false
		return "has no owner"
	case 2:
		cluster.Identity += "+"
		return "is on a rebuilt cluster"
	case 3:
		e.App.Operation = &v1alpha1.Operation{}
		return "is asked to sync"
	case 4:
		e.App.Generation, e.Renamed = e.App.Generation+1, false
		return "is edited"
	default:
		e.App.Status.Conditions = append(e.App.Status.Conditions, metav1.Condition{Type: v1alpha1.ConditionSuspended, Status: metav1.ConditionTrue, Message: "suspended"})
		return "is suspended"
	}
}

// observe applies the proof rule to every app that has a release.
func (r *run) observe() {
	maps.DeleteFunc(r.evidence, func(name string, _ *rollout.Evidence) bool { return r.Apps[name].Release == "" })
	maps.DeleteFunc(r.proves, func(name, _ string) bool { return r.evidence[name] == nil })
	for name, e := range r.evidence {
		r.Apps[name] = rollout.Observe(*e)
	}
}
