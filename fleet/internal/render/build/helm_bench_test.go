package build

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"testing"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"flotilla.dev/flotilla/fleet/internal/render/generated"
)

// benchChart reads the chart in the directory that FLOTILLA_BENCH_CHART names, or else the demo's.
func benchChart(b *testing.B) Files {
	dir, files := os.DirFS(cmp.Or(os.Getenv("FLOTILLA_BENCH_CHART"), "../../../../test/demo/shop/chart")), Files{}
	err := fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(dir, name)
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	return files
}

// BenchmarkChartJobs is a worker's part for one more cluster, whose release has a name of its own: the
// render with no cluster, and that in an empty one.
func BenchmarkChartJobs(b *testing.B) {
	files, builder, cluster := benchChart(b), NewBuilder(), 0
	run := func(b *testing.B, state *generated.State) {
		cluster++
		job := &Job{Dir: ".", State: state, Helm: &Helm{ChartDigest: "chart", Chart: files, AppName: fmt.Sprint("cluster-", cluster)}}
		if out, _, err := builder.Run(job); err != nil || len(out.Objects) == 0 {
			b.Fatalf("no objects: %v", err)
		}
	}
	run(b, nil)
	for name, state := range map[string]*generated.State{"offline": nil, "in-cluster": {Imagined: true, Record: generated.Record{}.Begin()}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run(b, state)
			}
		})
	}
}

// BenchmarkTemplates executes one chart again and again, as for each cluster of a fleet, with flotilla's
// parsed templates and with Helm's plain call.
func BenchmarkTemplates(b *testing.B) {
	loaded, err := loadChart(".", benchChart(b))
	if err != nil {
		b.Fatal(err)
	}
	h := &helmRender{Helm: &Helm{AppName: "web"}, job: &Job{}, builder: NewBuilder(), chart: loaded, capabilities: chartutil.DefaultCapabilities}
	for name, execute := range map[string]func(*chart.Chart, chartutil.Values) (map[string]string, error){
		"helm": engine.Render,
		"flotilla": func(c *chart.Chart, scope chartutil.Values) (map[string]string, error) {
			return h.builder.execute("", c, scope, &noCluster{})
		},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				c, scope, err := h.scope(map[string]any{})
				if err == nil {
					_, err = execute(c, scope)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
