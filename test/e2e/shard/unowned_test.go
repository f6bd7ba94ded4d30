package shard_test

import (
	"strings"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
)

func TestAClusterWithoutAnOwnerReadsUnknownUntilItHasOne(t *testing.T) {
	r := newRig(t).AddClusters(2)
	plain := r.Start(1)[0]
	r.Deliver()

	r.Patch(r.Hub, "c0", &v1alpha1.FleetCluster{}, `{"spec": {"replicaSelector": {"matchLabels": {"net": "edge"}}}}`)
	const cause = "no running replica has labels that match spec.replicaSelector (net=edge)"
	r.AwaitUnknown("c0", cause)
	r.AwaitCluster("c0", "reads Unknown", func(c *v1alpha1.FleetCluster) bool {
		return c.Status.Owner == "" && c.Status.Connection.State == v1alpha1.ConnectionUnknown
	})
	e2e.AwaitMetric(t, plain, 1, "flotilla_shard_unowned", `kind="FleetCluster"`)
	if why, list := r.CLI("shard", "why", "c0"), r.CLI("shard", "list"); !strings.Contains(why, cause) || !strings.Contains(list, "FleetCluster/c0") {
		t.Errorf("the commands do not show it:\n%s\n%s", why, list)
	}

	commit := r.Push()
	edge := r.Start(1, "--labels", "net=edge")[0]
	r.Finish(commit)

	// Its only replica dies, and a survivor that may not take it says so.
	edge.Kill()
	r.AwaitUnknown("c0", cause)
	e2e.Must(t, edge.Start(t.Context()))
	r.AwaitHealthy("c0")
	r.Witness()
}

func TestTheLastReplicaToLeaveLeavesNothingGreen(t *testing.T) {
	r := newRig(t).AddClusters(2)
	replica := r.Start(1)[0]
	r.Deliver()
	written := len(r.MemberWrites())

	e2e.Must(t, replica.Stop())
	for _, cluster := range r.Clusters {
		r.AwaitUnknown(cluster, "no replica is running")
	}
	e2e.Must(t, replica.Start(t.Context()))
	for _, cluster := range r.Clusters {
		r.AwaitHealthy(cluster)
	}
	if again := r.MemberWrites()[written:]; len(again) > 0 {
		t.Errorf("the restart wrote to the clusters:\n%s", again)
	}
}
