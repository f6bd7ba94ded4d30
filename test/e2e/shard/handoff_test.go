package shard_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
)

func TestEveryChangeReachesEveryClusterWhileReplicasComeAndGo(t *testing.T) {
	r := newRig(t).AddClusters(5)
	r.Start(1)
	r.Deliver()
	r.Start(2)
	r.Deliver()

	// Where clusters are numbered by name, this one would renumber them all.
	r.AddCluster("a")
	r.Settle(r.Replicas...)
	r.Deliver()

	for _, leaving := range r.Replicas[:2] {
		e2e.Must(t, leaving.Stop())
		r.Deliver()
	}
	r.Settle(r.Replicas[2])
	e2e.AwaitMetric(t, r.Replicas[2], 7, "flotilla_shard_owned", `kind="FleetCluster"`)
	e2e.AwaitMetric(t, r.Replicas[2], 1, "flotilla_shard_members")
	r.Witness()
}

func TestARollingRestartInterruptsNoRollout(t *testing.T) {
	r := newRig(t)
	brake := r.NewBrake()
	r.AddClusters(4).Start(3)
	r.Deliver()
	for _, replica := range r.Replicas {
		// The sync that is caught is the replica's own, if it has any.
		owners, cluster := r.Settle(r.Replicas...), "c0"
		if i := slices.IndexFunc(r.Clusters, func(name string) bool { return owners[name] == replica.ID }); i >= 0 {
			cluster = r.Clusters[i]
		}
		commit, release := brake.Push(cluster)
		e2e.Must(t, replica.Stop())
		release()
		e2e.Must(t, replica.Start(t.Context()))
		r.Finish(commit)
	}
	r.Witness()
	if failures := r.HubRequests().For("fleetapps", "").Containing(`"phase":"Failed"`); len(failures) > 0 {
		t.Errorf("an operation was recorded as failed:\n%s", failures)
	}
}

func TestADrainEmptiesAReplicaUntilItIsUndone(t *testing.T) {
	r := newRig(t).AddClusters(4)
	r.Start(2)
	r.Deliver()
	owners := r.Settle(r.Replicas...)
	drained := r.Replica(owners["c0"])
	other := r.Others(drained)[0]
	expect := func(pattern string, args ...string) {
		t.Helper()
		if result := r.Run(args...); !regexp.MustCompile(pattern).MatchString(result.Stdout + result.Stderr) {
			t.Errorf("flotilla %s does not match %s: %+v", strings.Join(args, " "), pattern, result)
		}
	}

	commit := r.Push()
	expect(drained.ID+" is drained", "shard", "drain", drained.ID)
	expect(drained.ID+` +Drained +0 +0 +0 `, "shard", "list")
	expect(`(?s)Owner: +`+other.ID+`.*`+drained.ID+` +draining`, "shard", "why", "c0")
	expect(`Owner: +`+other.ID, "shard", "why", "--set", "web")
	expect("no other replica can take over", "shard", "drain", other.ID)
	expect(`has no replica "nobody"`, "shard", "drain", "nobody")
	expect(`has no FleetCluster "nowhere"`, "shard", "why", "nowhere")
	r.Finish(commit)

	expect("no running replica accepts the old one", "shard", "rotate-key")
	expect("takes its share again", "shard", "drain", "--undo", drained.ID)
	if again := r.Settle(r.Replicas...); !maps.Equal(again, owners) {
		t.Errorf("the owners were %v, and are %v", owners, again)
	}
	r.Witness()
}

func TestReplicasThatSeeChangesAtDifferentTimesAgreeOnTheOwners(t *testing.T) {
	r := newRig(t).AddClusters(5)
	_, hub := r.StartLinked(3)
	r.Deliver()

	hub["r1"].Hang()
	for _, name := range r.Clusters {
		// The same server and scope, with credentials that are written differently.
		var secret corev1.Secret
		e2e.Must(t, r.Get(r.Hub, name, &secret))
		secret.Data["config"] = append(secret.Data["config"], '\n')
		e2e.Must(t, r.Hub.Client.Update(t.Context(), &secret))
	}
	e2e.Must(t, r.Hub.Client.Delete(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: "c4"}}))
	r.Clusters = r.Clusters[:4]
	hub["r1"].Heal()
	r.AwaitGone(r.Hub, "c4", &v1alpha1.FleetCluster{})

	// Settle compares each owner with a placement that is worked out afresh.
	r.Settle(r.Replicas...)
	r.Push()
	r.AwaitVersion(r.Clusters...)
	r.Witness()
}
