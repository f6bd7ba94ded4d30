package set

import (
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestAnAppThatFlapsDoesNotRestartTheWait(t *testing.T) {
	now := time.Now()
	registry := prometheus.NewRegistry()
	m := newMetrics(registry, func() time.Time { return now })
	for i, change := range []struct {
		release, reason string
		want            float64
	}{{"r1", "AppFailed", 60}, {"r1", "AppProgressing", 120}, {"r1", "AppFailed", 180}, {"r2", "AppFailed", 60}, {"r2", "Soak", 60}} {
		m.observe("shop", &v1alpha1.FleetSetStatus{Release: change.release, WaitingFor: &v1alpha1.Wait{Reason: v1alpha1.WaitReason(change.reason), Since: metav1.NewTime(now)}})
		now = now.Add(time.Minute)
		families, err := registry.Gather()
		if err != nil {
			t.Fatal(err)
		}
		var got float64
		for _, family := range families {
			if family.GetName() == "flotilla_rollout_waiting_seconds" {
				got = family.GetMetric()[0].GetGauge().GetValue()
			}
		}
		if got != change.want {
			t.Errorf("change %d: the wait is %v s old, want %v", i, got, change.want)
		}
	}
}
