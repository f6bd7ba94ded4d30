package render

import (
	"fmt"
	"runtime"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// BenchmarkInputs is a set's pass over its apps after a commit that touches none of them. Each app
// has its own directory or value file. The fetch is not timed.
func BenchmarkInputs(b *testing.B) {
	const apps = 10_000
	for _, layout := range []struct{ tool, source, file, content string }{
		{"directory", "path: apps/%d", "a.yaml", configMap("a%d")},
		{"kustomize", "path: apps/%d", "kustomization.yaml", "resources: [../../base]\nnamePrefix: a%d-"},
		{"helm", "{path: chart, helm: {valueFiles: [/apps/%d/values.yaml]}}", "values.yaml", "a: %d"},
	} {
		b.Run(layout.tool, func(b *testing.B) {
			content := chartOf(deployment)
			content["base/kustomization.yaml"], content["base/web.yaml"] = "resources: [web.yaml]", deployment
			for i := range apps {
				content[fmt.Sprintf("apps/%d/%s", i, layout.file)] = fmt.Sprintf(layout.content, i)
			}
			f := newFixture(b, content)
			var all []*v1alpha1.FleetApp
			for i := range apps {
				all = append(all, f.app(fmt.Sprint("app-", i), fmt.Sprintf(layout.source, i)))
			}
			pass := func(apps []*v1alpha1.FleetApp, began time.Time) {
				for _, app := range apps {
					must(f.Inputs(b.Context(), app, must(f.Resolve(b.Context(), app, began))))
				}
			}
			pass(all, time.Now())
			for b.Loop() {
				b.StopTimer()
				began := time.Now()
				f.commit(files{"README.md": began.String()})
				pass(all[:1], began)
				b.StartTimer()
				pass(all, began)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*apps), "µs/app")
		})
	}
}

// BenchmarkFleet is one replica's part in a rollout to a large fleet: each commit changes what all its
// apps render to. The hub has a Secret for each cluster, and the clusters serve 400 APIs.
func BenchmarkFleet(b *testing.B) {
	const apps, clusters = 3333, 1000
	helpers := ""
	for i := range 100 {
		helpers += fmt.Sprintf(`{{- define "h%d" -}}{{- if and .Values.a (not .Values.b) -}}{{ printf "%%s-%%s" .Release.Name .Chart.Name | trunc 63 }}{{- else -}}{{ .Values.c | default "c" | quote }}{{- end -}}{{- end -}}`, i)
	}
	for _, layout := range []struct{ name, source string }{
		{"shared-directory", "{path: base, targetRevision: HEAD%.0s}"},
		{"own-directory", "path: apps/%s"},
		{"kustomize", "{path: overlay, kustomize: {commonAnnotations: {cluster: c%s}}}"},
		{"chart", "{path: chart, helm: {values: 'cluster: c%s'}}"},
		{"chart-with-100-helpers", "{path: large, helm: {values: 'cluster: c%s'}}"},
	} {
		b.Run(layout.name, func(b *testing.B) {
			f := newFixture(b, files{
				"overlay/kustomization.yaml": "resources: [../base/a.yaml]",
				"chart/Chart.yaml":           chartYAML("web", "1.0.0"), "large/Chart.yaml": chartYAML("web", "1.0.0"), "large/templates/_helpers.tpl": helpers,
			})
			f.secrets = make([]corev1.Secret, clusters)
			for i := range 400 {
				f.caps.APIVersions = append(f.caps.APIVersions, fmt.Sprintf("group%d.k8s.io/v1/Kind", i))
			}
			var all []*v1alpha1.FleetApp
			for i := range apps {
				all = append(all, f.app(fmt.Sprint("app-", i), fmt.Sprintf(layout.source, fmt.Sprint(i))))
			}
			var own time.Duration
			children := cpu(syscall.RUSAGE_CHILDREN)
			for round := 0; b.Loop(); round++ {
				b.StopTimer()
				version := fmt.Sprint("version: v", round)
				template := configMap("a", version, "cluster: {{ .Values.cluster }}")
				content := files{"base/a.yaml": configMap("a", version), "chart/templates/a.yaml": template, "large/templates/a.yaml": template}
				for i := 0; i < apps && layout.name == "own-directory"; i++ {
					content[fmt.Sprintf("apps/%d/a.yaml", i)] = configMap(fmt.Sprint("a", i), version)
				}
				// The workers are still running, so these children are those of the Git server.
				server := cpu(syscall.RUSAGE_CHILDREN)
				f.commit(content)
				revisions := must(f.Resolve(b.Context(), all[0], time.Now()))
				children += cpu(syscall.RUSAGE_CHILDREN) - server
				own -= cpu(syscall.RUSAGE_SELF)
				b.StartTimer()
				for _, app := range all {
					must(f.Render(b.Context(), app, revisions, f.caps))
				}
				own += cpu(syscall.RUSAGE_SELF)
			}
			f.Close()
			renders := float64(b.N * apps)
			b.ReportMetric(float64(own.Microseconds())/renders, "own-µs/app")
			b.ReportMetric(float64((cpu(syscall.RUSAGE_CHILDREN)-children).Microseconds())/renders, "worker-µs/app")

			counted, held := f.Renderer.renders.Spent()+f.used.Spent(), heap()
			f.Renderer.renders, f.used = nil, nil
			b.ReportMetric(float64(held-heap())/apps, "kept-B/app")
			b.ReportMetric(float64(counted)/apps, "counted-B/app")
		})
	}
}

func cpu(who int) time.Duration {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(who, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func heap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
