package unowned

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestWhichAppsAnUnownedClusterMarks(t *testing.T) {
	dev := &v1alpha1.FleetCluster{ObjectMeta: metav1.ObjectMeta{Name: "dev"}, Spec: v1alpha1.FleetClusterSpec{Server: "https://dev.example"}}
	for name, c := range map[string]struct {
		destination, cluster string
		observed             int64
		sync                 v1alpha1.SyncCode
		want                 bool
	}{
		"its own":                            {"dev", "dev", 2, v1alpha1.SyncSynced, true},
		"a new one":                          {"dev", "", 0, "", true},
		"one that is moving to it":           {"dev", "prod", 1, v1alpha1.SyncSynced, true},
		"one that has yet to move away":      {"prod", "dev", 1, v1alpha1.SyncSynced, true},
		"one whose new cluster is the cause": {"prod", "dev", 2, v1alpha1.SyncUnknown, false},
		"one that was reported as ambiguous": {"dev", "", 2, v1alpha1.SyncUnknown, false},
		"another cluster's":                  {"prod", "prod", 1, v1alpha1.SyncSynced, false},
	} {
		app := &v1alpha1.FleetApp{
			ObjectMeta: metav1.ObjectMeta{Generation: 2},
			Spec:       v1alpha1.FleetAppSpec{Destination: v1alpha1.Destination{Name: c.destination}},
			Status:     v1alpha1.FleetAppStatus{Cluster: c.cluster, ObservedGeneration: c.observed, Sync: v1alpha1.SyncStatus{Status: c.sync}},
		}
		if got := runsOn(app, dev); got != c.want {
			t.Errorf("%s: marked is %t", name, got)
		}
		if !markApp(app, "cause", metav1.Now()) || markApp(app, "cause", metav1.Now()) {
			t.Errorf("%s: it is not changed exactly once", name)
		}
	}
}
