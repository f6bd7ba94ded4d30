package shard_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/shard"
	"flotilla.dev/flotilla/shard/internal/fence"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/process"
)

func TestKeysFollowReplicasThatJoinAndLeave(t *testing.T) {
	f := newFleet(t, 9)
	a := f.start("a")
	f.awaitSettled(9, "a")
	b := f.start("b")
	f.start("c")
	for name, claim := range f.awaitSettled(9, "a", "b", "c") {
		e2e.Eventually(t, "b sees the owner of "+name+" live", func() error {
			if current := f.claims()[name]; current == nil || !b.Live(current.Ownership) {
				return fmt.Errorf("it does not see %+v", claim.Ownership)
			}
			return nil
		})
	}
	a.leave(t)
	f.awaitSettled(9, "b", "c")
	if a.metric(t, "flotilla_shard_handoff_seconds") < 18 || b.metric(t, "flotilla_shard_members") != 2 {
		t.Error("the metrics do not show 9 claims and 9 stops by a, and 2 members")
	}
}

func TestADrainedReplicaKeepsOnlyWhatNoOtherCanTake(t *testing.T) {
	f := newFleet(t, 6)
	f.addCluster("edge", map[string]string{"net": "edge"})
	f.start("a", func(o *shard.Options) { o.Labels = map[string]string{"net": "edge"} })
	f.awaitSettled(7, "a")
	if _, err := f.operator.Drain(t.Context(), "a"); err == nil || !strings.Contains(err.Error(), "no other replica") {
		t.Fatalf("draining the only replica gave %v", err)
	}
	b := f.start("b")
	f.awaitSettled(7, "a", "b")

	kept, err := f.operator.Drain(t.Context(), "a")
	if err != nil || !slices.Equal(kept, []string{"FleetCluster/edge"}) {
		t.Fatalf("the drain kept %v: %v", kept, err)
	}
	for name, claim := range f.awaitSettled(7, "a", "b") {
		if (claim.Owner == "a") != (name == "edge") {
			t.Errorf("%s is served by %s", name, claim.Owner)
		}
	}
	b.leave(t)
	f.awaitSettled(7, "a")
}

func TestALateRenewalEndsEveryClaimAndTheReplicaRecovers(t *testing.T) {
	f := newFleet(t, 2)
	var late atomic.Bool
	front := f.hub.Intercept(func(w http.ResponseWriter, r *http.Request, hub http.Handler) {
		if late.Load() && r.Method == http.MethodPatch {
			http.Error(w, "overloaded", http.StatusServiceUnavailable)
			return
		}
		hub.ServeHTTP(w, r)
	})
	t.Cleanup(front.Close)
	a := f.start("a", func(o *shard.Options) { o.Hub.Host = front.URL })
	old := f.awaitSettled(2, "a")["c0"]

	var arrived atomic.Int32
	member := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { arrived.Add(1) }))
	defer member.Close()
	write := func(claim *shard.Claim) error {
		resp, err := (&http.Client{Transport: claim.Transport(http.DefaultTransport)}).Post(member.URL, "text/plain", strings.NewReader("x"))
		if err != nil {
			return err
		}
		return resp.Body.Close()
	}

	late.Store(true)
	f.awaitSettled(0)
	if err := a.Ready(); err == nil || a.Live(old.Ownership) || a.Responsible("anything") {
		t.Errorf("without a Lease it is ready (%v), live or responsible", err)
	}
	late.Store(false)
	renewed := f.awaitSettled(2, "a")["c0"]
	if err := write(old); !errors.Is(err, fence.ErrFenced) || arrived.Load() != 0 {
		t.Errorf("a write under the old claim gave %v, and %d arrived", err, arrived.Load())
	}
	if err := write(renewed); err != nil || renewed.Epoch <= old.Epoch {
		t.Errorf("a write under epoch %d, after %d, gave %v", renewed.Epoch, old.Epoch, err)
	}
	if a.metric(t, "flotilla_shard_fenced_writes_total") == 0 || a.metric(t, "flotilla_shard_leases_lost_total") == 0 {
		t.Error("the metrics show no fenced write, or no lost Lease")
	}
}

func TestADeletedLeaseIsMadeAgain(t *testing.T) {
	f := newFleet(t, 4)
	f.start("a")
	f.start("b")
	before := f.awaitSettled(4, "a", "b")
	e2e.Must(t, f.hub.Client.DeleteAllOf(t.Context(), &coordinationv1.Lease{}, client.InNamespace(f.namespace)))
	e2e.Eventually(t, "every cluster has a new claim", func() error {
		for name, claim := range f.awaitSettled(4, "a", "b") {
			if claim.Epoch == before[name].Epoch {
				return errors.New(name + " has not")
			}
		}
		return nil
	})
}

func TestAClusterThatIsMadeAgainIsANewKey(t *testing.T) {
	f := newFleet(t, 0)
	first := f.addCluster("dev", nil)
	f.start("a")
	f.awaitSettled(1, "a")
	e2e.Must(t, f.hub.Client.Delete(t.Context(), first))
	second := f.addCluster("dev", nil)
	e2e.Eventually(t, "the new object is served", func() error {
		if claim := f.claims()["dev"]; claim == nil || claim.Key.UID != second.UID {
			return fmt.Errorf("the claim is %+v", claim)
		}
		return nil
	})
}

func TestSetsOfOtherNamespacesInTheCacheAreKeysAndClustersThereAreNot(t *testing.T) {
	f := newFleet(t, 1)
	team := f.namespace + "-team"
	e2e.Must(t, f.hub.CreateNamespace(t.Context(), team))
	e2e.Must(t, f.hub.Apply(t.Context(), team, `
{apiVersion: flotilla.dev/v1alpha1, kind: FleetCluster, metadata: {name: foreign}, spec: {server: "https://kubernetes.default.svc"}}
---
{apiVersion: flotilla.dev/v1alpha1, kind: FleetSet, metadata: {name: web}, spec: {generators: [], template: {}}}
`))
	f.start("a")
	f.start("b")
	var owner string
	e2e.Eventually(t, "the set is served", func() error {
		claims := f.claims()
		why, err := f.operator.Why(t.Context(), shard.KindSet, team+"/web")
		if web := claims["web"]; err != nil || len(claims) != 2 || web == nil || web.Key.Namespace != team || why.Owner != web.Owner || len(why.Ring) != 2 {
			return fmt.Errorf("the claims are %v, and the explanation %+v (error: %w)", claims, why, err)
		}
		owner = why.Owner
		return nil
	})
	_, err := f.operator.Drain(t.Context(), owner)
	e2e.Must(t, err)
	if why, err := f.operator.Why(t.Context(), shard.KindSet, team+"/web"); err != nil || why.Owner == owner || why.Owner == "" || f.claims()["foreign"] != nil {
		t.Errorf("after %s was drained: %+v, %v", owner, why, err)
	}
}

func TestASecondProcessWithTheSameIDOrDataDirectoryIsRefused(t *testing.T) {
	f := newFleet(t, 2)
	a := f.start("a")
	f.awaitSettled(2, "a")
	if _, err := shard.New(a.options); err == nil || !strings.Contains(err.Error(), "in use by another flotilla process") {
		t.Errorf("the same data directory gave %v", err)
	}
	if err := f.start("a").ended(); err == nil || !strings.Contains(err.Error(), "another running process has the ID a") {
		t.Errorf("the same ID gave %v", err)
	}
	f.awaitSettled(2, "a")
}

func TestBadOptionsAreRefusedByName(t *testing.T) {
	f := newFleet(t, 0)
	good := f.start("a").options
	for want, change := range map[string]func(*shard.Options){
		"--id":               func(o *shard.Options) { o.ID = "Replica_1" },
		"--labels":           func(o *shard.Options) { o.Labels = map[string]string{"net": "a b"} },
		"--gossip-bind":      func(o *shard.Options) { o.GossipBind = "localhost" },
		"--gossip-advertise": func(o *shard.Options) { o.GossipAdvertise = "0.0.0.0:1" },
	} {
		o := good
		o.DataDir, o.Metrics = t.TempDir(), nil
		change(&o)
		if _, err := shard.New(o); err == nil || !strings.HasPrefix(err.Error(), want+":") {
			t.Errorf("a bad %s gave %v", want, err)
		}
	}
}

func TestAShortGossipKeyIsRefusedUntilItIsRotated(t *testing.T) {
	f := newFleet(t, 1)
	e2e.Must(t, f.hub.Client.Create(t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: f.namespace, Name: "flotilla-gossip"}, StringData: map[string]string{"key": "hunter2"},
	}))
	if err := f.start("a").ended(); err == nil || !strings.Contains(err.Error(), "at least 32") || strings.Contains(err.Error(), "hunter2") {
		t.Fatalf("a short key gave %v", err)
	}
	e2e.Must(t, f.operator.RotateKey(t.Context()))
	f.start("a")
	f.awaitSettled(1, "a")
}

func TestHintsReachEveryReplicaAfterTheKeyIsRotated(t *testing.T) {
	f := newFleet(t, 9)
	a := f.start("a")
	f.start("b")
	f.awaitSettled(9, "a", "b")
	e2e.Must(t, f.operator.RotateKey(t.Context()))
	f.start("c")
	f.awaitSettled(9, "a", "b", "c")
	a.Hint("https://git.example/apps.git")
	for _, id := range []string{"a", "b", "c"} {
		f.awaitHint(id, "https://git.example/apps.git")
	}
}

func TestHintsGoByTheLeaseWithoutTheirPasswordWhenGossipIsCut(t *testing.T) {
	f := newFleet(t, 0)
	deaf := func(o *shard.Options) {
		// A port that is reserved for this test, and on which nothing listens.
		address, err := process.Address()
		e2e.Must(t, err)
		o.GossipAdvertise = address
	}
	a, b := f.start("a", deaf), f.start("b", deaf)
	e2e.Eventually(t, "b has a hint from a", func() error {
		a.Hint("https://user:secret@git.example/apps.git")
		f.mu.Lock()
		defer f.mu.Unlock()
		if hints := f.hints["b"]; len(hints) == 0 || hints[0] != "https://git.example/apps.git" {
			return fmt.Errorf("it has %q (not ready: %w)", hints, b.Ready())
		}
		return nil
	})
}
