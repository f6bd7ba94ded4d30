package bench_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// BenchmarkLargeApp deploys one app of many ConfigMaps. Then a commit changes one of them, and one is edited
// by hand. At last a new process changes them all, and prunes a tenth. FLOTILLA_BENCH_OBJECTS lists the sizes.
func BenchmarkLargeApp(b *testing.B) {
	for _, objects := range objectCounts(b, "1000,10000") {
		b.Run(fmt.Sprint("objects=", objects), func(b *testing.B) {
			e := e2e.New(b)
			dev := e2e.Own(b, "large", sandbox.ClusterOptions{OwnEtcd: true, BriefAudit: true})
			e.Register("dev", dev, "", nil)
			g := startGauged(b, e, "--poll-interval=1h")
			e.Commit(gitserver.Files{"README": ""})
			e.Apply(strings.Replace(fmt.Sprintf(selfHealApp, "large"), "selfHeal: true", "selfHeal: true, prune: true", 1))

			// A phase lasts until the replica is at rest again.
			measure := func(phase string, work func()) {
				saveProfiles, cpu, began := profile(e, phase), g.cpu(), time.Now()
				work()
				b.ReportMetric(time.Since(began).Seconds(), phase+"-s")
				for last := cpu - 1; g.cpu()-last > 0.03; time.Sleep(2 * time.Second) {
					last = g.cpu()
				}
				b.ReportMetric(g.cpu()-cpu, phase+"-cpu-s")
				g.reportMemory(phase)
				saveProfiles()
			}
			values := slices.Repeat([]string{"create"}, objects)
			measure("create", func() { deployLargeApp(e, values) })
			values[0] = "one"
			measure("one", func() { deployLargeApp(e, values) })
			measure("drift", func() { cacheRepair(e, "settings-1", func() {}) })
			e2e.Must(b, g.replica.Stop())
			e2e.Must(b, g.replica.Start(b.Context()))
			measure("change", func() { deployLargeApp(e, slices.Repeat([]string{"change"}, objects*9/10)) })
			b.ReportMetric(0, "ns/op")
		})
	}
}

// deployLargeApp commits a ConfigMap for each value, and waits until the cluster has just those.
func deployLargeApp(e *e2e.Env, values []string) {
	var file strings.Builder
	wanted := map[string]string{}
	for i, value := range values {
		wanted[fmt.Sprint("settings-", i)] = value
		file.WriteString("---\n" + configMap(fmt.Sprint("settings-", i), value) + "\n")
	}
	commit := e.Commit(gitserver.Files{"large/all.yaml": file.String()})
	e.Patch(e.Hub, "large", &v1alpha1.FleetApp{}, fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}}`, v1alpha1.AnnotationRefresh, commit))
	awaitAll(e, &v1alpha1.FleetAppList{}, []string{"large"}, "the app is ready", func(app *v1alpha1.FleetApp) bool {
		return app.Status.Sync.Revision == commit && e2e.ReadyCondition(app.Status.Conditions).Reason == v1alpha1.ReasonAppReady
	})
	var live corev1.ConfigMapList
	e2e.Must(e.T, e.Member("dev").Client.List(e.T.Context(), &live, client.InNamespace(e.Namespace)))
	for _, found := range live.Items {
		if value := found.Data["value"]; value != wanted[found.Name] {
			e.T.Fatalf("%s is at %q, not at %q", found.Name, value, wanted[found.Name])
		}
		delete(wanted, found.Name)
	}
	if len(wanted) != 0 {
		e.T.Fatalf("the cluster lacks %d objects", len(wanted))
	}
}
