package shard_test

import (
	"strings"
	"testing"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/e2e/shard/rig"
	"flotilla.dev/flotilla/test/sandbox"
)

func TestARolloutGoesOnAfterTheOwnersOfItsSetAndClusterAreKilled(t *testing.T) {
	r := newRig(t)
	brake := r.NewBrake()
	r.AddClusters(4).Start(3)
	r.Deliver()
	owners := r.Settle(r.Replicas...)

	commit, _ := brake.Push("c0")
	killed := []*sandbox.Replica{r.Replica(owners["c0"]), r.Replica(owners[rig.Set])}
	for _, replica := range killed {
		replica.Kill()
	}
	r.Finish(commit)
	r.Settle(r.Others(killed...)...)
	r.Witness()
	for _, replica := range r.Overview().Replicas {
		if replica.ID == owners["c0"] && (replica.State != "Expired" || replica.Clusters != 0) {
			t.Errorf("the killed replica is listed as %+v", replica)
		}
	}
}

func TestAReplicaFrozenInTheMiddleOfASyncWritesNothingWhenItWakes(t *testing.T) {
	r := newRig(t)
	brake := r.NewBrake()
	r.AddClusters(3).Start(2)
	r.Deliver()
	frozen := r.Replica(r.Settle(r.Replicas...)["c0"])

	commit, release := brake.Push("c0")
	frozen.Freeze()
	// The answer waits in its socket, and the next thing that it has to do is the second wave.
	release()
	r.Finish(commit)
	r.Deliver()

	woke := time.Now()
	frozen.Thaw()
	r.Settle(r.Replicas...)
	r.Deliver()
	r.Witness()
	if stale := e2e.Audit(t, r.Server).By(r.User).Since(woke).Containing(`"v2"`); len(stale) > 0 {
		t.Errorf("after it woke, the old version was sent:\n%s", stale)
	}
	if lost, err := frozen.Metric(t.Context(), "flotilla_shard_leases_lost_total"); err != nil || lost == 0 {
		t.Errorf("it counts %v lost Leases: %v", lost, err)
	}
}

func TestASurvivorConnectsBeforeItClaimsAndWritesNothing(t *testing.T) {
	r := newRig(t)
	r.AddClusters(1).Start(2)
	r.Deliver()
	owner := r.Replica(r.Settle(r.Replicas...)["c0"])
	before := r.AwaitCluster("c0", "has the digest of its discovery", func(c *v1alpha1.FleetCluster) bool { return c.Status.DiscoveryDigest != "" })
	r.AwaitSet(rig.Set, "is weighed", func(s *v1alpha1.FleetSet) bool { return s.Status.Weight == 1 })

	killed := time.Now()
	owner.Kill()
	r.AwaitCluster("c0", "is checked by another", func(c *v1alpha1.FleetCluster) bool { return c.Status.CheckedEpoch > before.Status.Epoch })
	requests := e2e.Audit(t, r.Server).By(r.User).Since(killed)
	e2e.WantNone(t, "write", requests.Writes())
	// A connection asks once whether the server is ready. The User-Agent names a claim once there is one.
	connects := requests.Where(func(r sandbox.Request) bool { return r.URI == "/readyz" })
	if len(connects) != 1 || strings.Contains(connects[0].UserAgent, "epoch") {
		t.Errorf("want one connection, from before the claim, got:\n%s", connects)
	}
	r.Deliver()
	r.Witness()
}

func TestAReplicaKilledAndRestartedOnItsDataDirectoryDoesNotWaitForItsLease(t *testing.T) {
	r := newRig(t)
	brake := r.NewBrake()
	replica := r.AddClusters(2).Start(1)[0]
	r.Deliver()

	second := r.NewReplica()
	second.DataDir = replica.DataDir
	e2e.Must(t, second.Launch())
	if state := second.Wait(); state.Success() || !strings.Contains(second.Log(), "is in use by another flotilla process") {
		t.Errorf("a second process on the directory ended with %s:\n%s", state, second.Log())
	}

	commit, _ := brake.Push("c0")
	replica.Kill()
	e2e.Must(t, replica.Start(t.Context()))
	r.Finish(commit)
	r.Witness()
	// Any other process would have had to see the Lease stand still, and mark it.
	if marks := r.HubRequests().For("leases", "").Containing("Expired"); len(marks) > 0 {
		t.Errorf("the Lease was marked expired:\n%s", marks)
	}
}
