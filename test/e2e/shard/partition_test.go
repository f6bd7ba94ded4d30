package shard_test

import (
	"maps"
	"net/http"
	"strings"
	"testing"

	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/e2e/shard/rig"
)

func TestEachClusterKeepsOneWriterWhileGossipIsCut(t *testing.T) {
	r := newRig(t).AddClusters(4)
	gossip, _ := r.StartLinked(3)
	r.Deliver()
	owners := r.Settle(r.Replicas...)

	for _, link := range gossip {
		link.Cut()
	}
	for _, replica := range r.Replicas {
		e2e.AwaitMetric(t, replica, 2, "flotilla_shard_members", `state="unheard"`)
	}
	r.Deliver()
	if list := r.CLI("shard", "list"); !strings.Contains(list, "does not hear") {
		t.Errorf("the cut does not show:\n%s", list)
	}

	for _, link := range gossip {
		link.Heal()
	}
	if healed := r.Settle(r.Replicas...); !maps.Equal(healed, owners) {
		t.Errorf("the owners were %v, and are %v", owners, healed)
	}
	r.Witness()
}

func TestAReplicaCutFromTheHubStopsWritingAndIsReplaced(t *testing.T) {
	r := newRig(t)
	brake := r.NewBrake()
	_, hub := r.AddClusters(3).StartLinked(2)
	r.Deliver()
	cut := r.Replica(r.Settle(r.Replicas...)["c0"])

	commit, release := brake.Push("c0")
	hub[cut.ID].Cut()
	r.Finish(commit)
	release()
	// It still reaches the members, where it would heal them back to the version that it knows.
	r.Deliver()
	if _, err := cut.Get(t.Context(), "/readyz"); err == nil {
		t.Error("it is ready without a Lease")
	}

	hub[cut.ID].Heal()
	r.Settle(r.Replicas...)
	r.Deliver()
	r.Witness()
}

func TestAClusterThatHangsThrottlesOrRefusesSlowsNoOther(t *testing.T) {
	r := newRig(t).AddClusters(2)
	hanging, refusing := r.Proxy(r.Server), r.Proxy(r.Server)
	throttle := make(chan struct{})
	throttling := r.Server.Intercept(func(w http.ResponseWriter, req *http.Request, server http.Handler) {
		select {
		case <-throttle:
			w.Header().Set("Retry-After", "600")
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			server.ServeHTTP(w, req)
		}
	})
	t.Cleanup(throttling.Close)
	for name, url := range map[string]string{"hangs": hanging.URL(), "refuses": refusing.URL(), "throttles": throttling.URL} {
		r.URL = url
		r.AddCluster(name)
	}
	replica := r.Start(1)[0]
	r.Deliver()

	hanging.Hang()
	refusing.Cut()
	close(throttle)
	r.Push()
	r.AwaitVersion("c0", "c1")
	r.AwaitUnknown("hangs", "hangs")
	r.AwaitUnknown("refuses", "refuses")
	r.AwaitHealthy("c1")
	// Nor do they keep a replica from leaving.
	e2e.Must(t, replica.Stop())
	r.Witness()
	if why := r.CLI("shard", "why", "--set", rig.Set); !strings.Contains(why, "no replica is running") {
		t.Errorf("the set was not released:\n%s", why)
	}
}
