package health

import (
	"fmt"
	"testing"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestAStatusWithoutAGenerationCountsOnceItAnswersTheWrite(t *testing.T) {
	written := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	// look is the object at some seconds after flotilla's write. answered is when its operator last wrote.
	type look struct {
		at, answered int
		generation   int64
		status       string
		want         v1alpha1.HealthCode
	}
	const waits, well, ill = v1alpha1.HealthProgressing, v1alpha1.HealthHealthy, v1alpha1.HealthDegraded
	for name, c := range map[string]struct {
		kind     string
		declared bool
		looks    []look
	}{
		"an old success":           {"example.com/v1 Widget", true, []look{{0, -60, 2, "{phase: Ready}", waits}, {1, 1, 2, "{phase: Failed}", ill}}},
		"an old failure":           {"example.com/v1 Widget", true, []look{{0, -60, 2, "{phase: Failed}", waits}, {10, -60, 2, "{phase: Failed}", ill}}},
		"no answer":                {"example.com/v1 Widget", false, []look{{9, -60, 2, "{phase: Ready}", waits}, {10, -60, 2, "{phase: Ready}", well}}},
		"an answer in that second": {"example.com/v1 Widget", true, []look{{0, 0, 2, "{phase: Ready}", waits}, {0, 0, 2, "{phase: Ready, size: 2}", well}}},
		"an answer, seen first":    {"example.com/v1 Widget", true, []look{{1, 1, 2, "{phase: Ready}", well}}},
		"a change of labels":       {"example.com/v1 Widget", true, []look{{60, -60, 2, "{phase: Ready}", well}, {0, -60, 2, "{phase: Ready}", well}, {0, -60, 3, "{phase: Ready}", waits}}},
		"a first status":           {"example.com/v1 Widget", true, []look{{0, 0, 1, "{phase: Ready}", well}}},
		"a named generation":       {"example.com/v1 Widget", true, []look{{0, -60, 2, "{phase: Ready, observedGeneration: 2}", well}}},
		"a status never written":   {"example.com/v1 Widget", true, []look{{0, -60, 2, "null", waits}, {10, -60, 2, "null", well}}},
		"a kind with no status":    {"example.com/v1 Widget", false, []look{{0, -60, 1, "null", well}, {0, -60, 2, "null", well}}},
		"a shipped rule":           {"velero.io/v1 Schedule", false, []look{{0, -60, 2, "{phase: Enabled}", waits}}},
		"a rule for a whole group": {"apiextensions.crossplane.io/v1 Composition", false, []look{{0, -60, 2, "{}", well}}},
		"a rule that reads none":   {"networking.istio.io/v1 VirtualService", true, []look{{0, -60, 2, "null", well}}},
		"a built-in kind":          {"networking.k8s.io/v1 Ingress", true, []look{{0, -60, 2, "{loadBalancer: {ingress: [{ip: a}]}}", well}}},
	} {
		var before Sighting
		for i, l := range c.looks {
			at := func(seconds int) time.Time { return written.Add(time.Duration(seconds) * time.Second) }
			obj, _ := objectOf(t, fmt.Sprintf("%s | status: %s, metadata: {managedFields: [{manager: flotilla, time: %q}, {manager: operator, subresource: status, time: %q}]}",
				c.kind, l.status, written.Format(time.RFC3339), at(l.answered).Format(time.RFC3339)))
			obj.SetGeneration(l.generation)
			got := (*Assessor)(nil).Observe(obj, Circumstances{Now: at(l.at), KindHasStatus: c.declared, Before: before})
			if before = got.Sighting; got.Status != l.want || (got.Wait > 0) != (l.want == waits) {
				t.Errorf("%s, look %d: got %+v, want %s", name, i+1, got, l.want)
			}
		}
	}
}
