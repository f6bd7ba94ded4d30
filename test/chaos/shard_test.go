package chaos_test

import (
	"flag"
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/e2e/shard/rig"
	"flotilla.dev/flotilla/test/sandbox"
)

var (
	hubOutage    = flag.Duration("hub-outage", 2*time.Minute, "how long the hub stays down")
	replicaSeed  = flag.Uint64("replica-seed", 1, "chooses the faults that replicas suffer")
	replicaRound = flag.Int("replica-rounds", 12, "how many faults replicas suffer")
)

func TestNoClusterChangesHandsWhenTheHubReturnsAfterMinutes(t *testing.T) {
	long(t)
	hub := e2e.Own(t, "hub", sandbox.ClusterOptions{Hub: true, OwnEtcd: true})
	r := rig.New(e2e.NewOn(t, hub)).AddClusters(6)
	r.Start(3)
	r.Deliver()
	owners := r.Settle(r.Replicas...)

	hub.Stop()
	time.Sleep(*hubOutage)
	returned := time.Now()
	e2e.Must(t, hub.Start(t.Context()))
	ready := time.Now()
	if after := r.Settle(r.Replicas...); !maps.Equal(after, owners) {
		t.Errorf("the owners were %v, and are %v", owners, after)
	}
	r.Deliver()
	t.Logf("a change had reached every cluster %s after the hub was ready", time.Since(ready))
	r.Witness()
	for _, write := range r.HubRequests().Since(returned).Writes().Accepted().Containing(`"incarnation"`) {
		if write.User != r.User+":"+owners[write.Name] {
			t.Errorf("%s belongs to %s, and was claimed by another: %s", write.Name, owners[write.Name], write)
		}
	}
}

func TestAReplicaWhoseConnectionsToTheHubGoSilentMakesNewOnes(t *testing.T) {
	long(t)
	r := rig.New(e2e.New(t)).AddClusters(2)
	_, hub := r.StartLinked(1)
	r.Deliver()
	silenced := time.Now()
	hub["r0"].Silence()
	r.Deliver()
	t.Logf("a change had reached every cluster after %s", time.Since(silenced))
	r.Witness()
}

func TestOneWayLossLeavesOneWriterAndHeals(t *testing.T) {
	long(t)
	r := rig.New(e2e.New(t)).AddClusters(6)
	gossip, hub := r.StartLinked(3)
	r.Deliver()
	owners := r.Settle(r.Replicas...)
	victim := r.Replica(owners["c0"])

	// It speaks, and hears nothing: first in gossip, then with the hub.
	gossip[victim.ID].Cut()
	time.Sleep(30 * time.Second)
	r.Deliver()
	gossip[victim.ID].Heal()
	r.Settle(r.Replicas...)

	hub[victim.ID].HangReplies()
	r.Deliver()
	r.Settle(r.Others(victim)...)
	hub[victim.ID].Heal()
	if healed := r.Settle(r.Replicas...); !maps.Equal(healed, owners) {
		t.Errorf("the owners were %v, and are %v", owners, healed)
	}
	r.Deliver()
	r.Witness()
}

func TestRolloutsSurviveRandomFaultsOfReplicas(t *testing.T) {
	long(t)
	r := rig.New(e2e.New(t)).AddClusters(6)
	gossip, hub := r.StartLinked(3)
	r.Deliver()
	start := func(replica *sandbox.Replica) func() {
		return func() { e2e.Must(t, replica.Start(t.Context())) }
	}
	faults := []struct {
		name  string
		begin func(*sandbox.Replica) (end func())
	}{
		{"killed", func(p *sandbox.Replica) func() { p.Kill(); return start(p) }},
		{"stopped", func(p *sandbox.Replica) func() { e2e.Must(t, p.Stop()); return start(p) }},
		{"frozen", func(p *sandbox.Replica) func() { p.Freeze(); return p.Thaw }},
		{"cut from the hub", func(p *sandbox.Replica) func() { hub[p.ID].Cut(); return hub[p.ID].Heal }},
		{"left hanging by the hub", func(p *sandbox.Replica) func() { hub[p.ID].Hang(); return hub[p.ID].Heal }},
		{"cut from gossip", func(p *sandbox.Replica) func() { gossip[p.ID].Cut(); return gossip[p.ID].Heal }},
		{"drained", func(p *sandbox.Replica) func() {
			r.CLI("shard", "drain", p.ID)
			return func() { r.CLI("shard", "drain", "--undo", p.ID) }
		}},
	}
	random := rand.New(rand.NewPCG(*replicaSeed, 0))
	order := random.Perm(len(faults))
	for round := range *replicaRound {
		fault, victim := faults[order[round%len(order)]], r.Replicas[random.IntN(len(r.Replicas))]
		commit := r.Push()
		time.Sleep(time.Duration(random.IntN(300)) * time.Millisecond)
		t.Logf("%s is %s", victim.ID, fault.name)
		end := fault.begin(victim)
		// Half of the faults last until the others have done the work. The rest end around the expiry.
		if random.IntN(2) == 0 {
			r.Finish(commit)
		} else {
			time.Sleep(time.Duration(random.IntN(13000)) * time.Millisecond)
		}
		end()
		r.Finish(commit)
		r.Settle(r.Replicas...)
	}
	r.Witness()
}
