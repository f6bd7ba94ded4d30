package bench_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/helmserver"
)

var siteChart = map[string]string{
	"Chart.yaml":  "apiVersion: v2\nname: site\nversion: 1.0.0\n",
	"values.yaml": "site: none\n",
	"templates/settings.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {value: {{ .Values.site | quote }}}
`,
}

// BenchmarkChart deploys one chart to every cluster, with values of the cluster's own. It fails if a
// replica fetches the chart twice, or a render worker parses it twice.
func BenchmarkChart(b *testing.B) {
	for _, size := range sizesOr(b, fleetSize{1000, 3, 1}) {
		b.Run(size.String(), func(b *testing.B) { newFleet(b, size).deployChart() })
	}
}

func (f *fleet) deployChart() {
	var fetches atomic.Int64
	charts := helmserver.Start(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, ".tgz") {
				fetches.Add(1)
			}
			next.ServeHTTP(w, r)
		})
	})
	defer charts.Close()
	e2e.Must(f.T, charts.Publish(siteChart))

	p := f.begin("chart")
	f.Apply(fmt.Sprintf(fleetSet, "site", `{repoURL: "`+charts.URL+`", chart: site, targetRevision: 1.0.0, helm: {values: "site: {{name}}"}}`))
	awaitAll(f.Env, &v1alpha1.FleetSetList{}, []string{"site"}, "the chart is rolled out", func(set *v1alpha1.FleetSet) bool {
		return sandbox.HasRead(set, "1.0.0") && set.Status.Phase == v1alpha1.RolloutCompleted
	})
	p.reportDelivery(len(f.clusters))
	f.checkMembers(1, func(cluster string) string { return cluster })

	parses, workers := replicasMetric(f.Env, "flotilla_render_chart_loads_total"), replicasMetric(f.Env, "flotilla_render_workers_started_total")
	p.report("fetches", float64(fetches.Load()))
	p.report("parses", parses)
	p.report("workers", workers)
	p.report("renders", replicasMetric(f.Env, "flotilla_renders_total"))
	if int(fetches.Load()) > len(f.Replicas) || parses == 0 || parses > workers {
		f.T.Errorf("%d replicas fetched the chart %d times, and %.0f workers parsed it %.0f times", len(f.Replicas), fetches.Load(), workers, parses)
	}
}
