package shard_test

import (
	"fmt"
	"math/bits"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/shard"
	"flotilla.dev/flotilla/shard/internal/protocol"
	"flotilla.dev/flotilla/shard/internal/ring"
	"flotilla.dev/flotilla/shard/internal/store"
	"flotilla.dev/flotilla/test/e2e"
)

func TestSmallChangesDoNotChangeAWeightBackAndForth(t *testing.T) {
	var weight int32
	for apps := range 5000 {
		before := weight
		weight = shard.Weigh(apps, 10*apps, before)
		if weight < before || bits.OnesCount32(uint32(weight)) != 1 {
			t.Fatalf("%d apps weigh %d, and one fewer weighed %d", apps, weight, before)
		}
		if fewer := apps * 9 / 10; weight != before && shard.Weigh(fewer, 10*fewer, weight) != weight {
			t.Fatalf("the weight %d, reached at %d apps, is lost again at %d", weight, apps, fewer)
		}
	}
	if empty := shard.Weigh(0, 0, weight); weight != 512 || empty != 1 {
		t.Errorf("5,000 apps weigh %d, and none %d", weight, empty)
	}
}

func TestALargeKeyBesideSmallOnesGetsAReplicaToItself(t *testing.T) {
	hub, err := store.New(&rest.Config{Host: "https://127.0.0.1:1"}, "fleet")
	e2e.Must(t, err)
	replicas := []protocol.Replica{{ID: "a"}, {ID: "b"}, {ID: "c"}}
	for large, object := range map[int]func(metav1.ObjectMeta, int) client.Object{
		2000: func(meta metav1.ObjectMeta, apps int) client.Object {
			return &v1alpha1.FleetCluster{ObjectMeta: meta, Status: v1alpha1.FleetClusterStatus{Weight: shard.Weigh(apps, 5*apps, 0)}}
		},
		10_000: func(meta metav1.ObjectMeta, apps int) client.Object {
			return &v1alpha1.FleetSet{ObjectMeta: meta, Status: v1alpha1.FleetSetStatus{Weight: shard.Weigh(apps, 0, 0)}}
		},
	} {
		for seed := range 20 {
			var keys []*protocol.Object
			for i, apps := 0, large; i <= 50; i, apps = i+1, 10 {
				keys = append(keys, new(hub.ObjectOf(object(metav1.ObjectMeta{Namespace: "fleet", Name: fmt.Sprint(seed, "-", i)}, apps))))
			}
			placed, counts := protocol.Place(ring.New([]string{"a", "b", "c"}), replicas, keys), map[string]int{}
			for _, id := range placed {
				counts[id]++
			}
			if counts[placed[0]] != 1 || len(counts) != 3 {
				t.Fatalf("%s with %d apps is on %s, and the replicas have %v keys", keys[0].Key, large, placed[0], counts)
			}
		}
	}
}
