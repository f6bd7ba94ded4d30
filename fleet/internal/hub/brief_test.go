package hub

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestAReplicaHoldsAnAppWholeOnlyWhileItMayServeIt(t *testing.T) {
	h := &Hub{remainders: newRemainders("me")}
	give := func(owner string) {
		cluster := &v1alpha1.FleetCluster{ObjectMeta: metav1.ObjectMeta{Name: "dev"}}
		cluster.Status.Owner = owner
		h.remainders.clusterChanged(nil, cluster)
	}
	see := func(uid types.UID) *v1alpha1.FleetApp {
		entry := v1alpha1.InventoryEntry{ObjectRef: v1alpha1.ObjectRef{Kind: "Secret"}}
		return h.remainders.keep(&v1alpha1.FleetApp{
			ObjectMeta: metav1.ObjectMeta{Name: "web", UID: uid},
			Status:     v1alpha1.FleetAppStatus{Cluster: "dev", Inventory: []v1alpha1.InventoryEntry{entry, entry}},
		})
	}
	want := func(when string, brief *v1alpha1.FleetApp, held bool) {
		t.Helper()
		if whole := h.Held(brief); (whole != nil) != held || held && len(whole.Status.Inventory) != 2 {
			t.Fatalf("%s it holds %+v", when, whole)
		}
		if kinds := h.Kinds(brief); brief.Status.Inventory != nil || len(kinds) != 1 || kinds[0].Count != 2 {
			t.Fatalf("%s the brief has %v, and the kinds are %v", when, brief.Status.Inventory, kinds)
		}
	}

	first := see("1")
	want("while the cluster has no owner", first, true)
	give("me")
	want("as the owner", first, true)
	give("other")
	want("after another's claim", first, false)
	want("after a change on another's cluster", see("1"), false)
	give("me")
	second := see("2")
	if h.Held(first) != nil {
		t.Fatal("a deleted app is answered with its successor")
	}
	h.remainders.appChanged(first, nil)
	want("after a late word of its predecessor's deletion", second, true)
	h.remainders.appChanged(second, nil)
	if r := h.remainders; len(r.apps)+len(r.wholeOn)+len(r.lastOf) > 0 {
		t.Fatalf("a deleted app leaves %+v", r)
	}
}
