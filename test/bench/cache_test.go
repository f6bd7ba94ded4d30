package bench_test

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
	"flotilla.dev/flotilla/test/sandbox/process"
)

const cacheObjectsPerApp = 100

// BenchmarkReplicaCache measures a whole controller process. Its apps have 100 ConfigMaps each.
// FLOTILLA_BENCH_OBJECTS lists the sizes, as in 10000,100000.
func BenchmarkReplicaCache(b *testing.B) {
	for _, objects := range objectCounts(b, "10000") {
		b.Run(fmt.Sprint("objects=", objects), func(b *testing.B) { measureReplicaCache(b, objects) })
	}
}

func objectCounts(b *testing.B, usual string) (counts []int) {
	for text := range strings.SplitSeq(cmp.Or(os.Getenv("FLOTILLA_BENCH_OBJECTS"), usual), ",") {
		count, err := strconv.Atoi(text)
		e2e.Must(b, err)
		counts = append(counts, count)
	}
	return counts
}

// gauges reads the metrics of one replica, which serves profiles so that it can be made to collect.
type gauges struct {
	*e2e.Env
	b       *testing.B
	replica *sandbox.Replica
}

func startGauged(b *testing.B, e *e2e.Env, args ...string) gauges {
	address, err := process.Address()
	e2e.Must(b, err)
	return gauges{e, b, e.Start(1, append(args, pprofFlag, address)...)[0]}
}

func (g gauges) read(name string) float64 {
	value, err := g.replica.Metric(g.b.Context(), name)
	e2e.Must(g.b, err)
	return value
}

func (g gauges) cpu() float64 { return g.read("process_cpu_seconds_total") }

func (g gauges) reportMemory(when string) {
	g.b.ReportMetric(g.read("process_resident_memory_bytes")/(1<<20), when+"-resident-MiB")
	g.b.ReportMetric(g.read("go_memstats_next_gc_bytes")/(1<<20), when+"-heap-goal-MiB")
	// The first collection runs the cleanups, and the second frees what they have let go of.
	for range 2 {
		e2e.Must(g.b, saveProfile(askProfile(g.Env, g.replica, "heap?gc=1"), os.DevNull))
	}
	g.b.ReportMetric(g.read("go_memstats_heap_alloc_bytes")/(1<<20), when+"-live-heap-MiB")
}

func measureReplicaCache(b *testing.B, objects int) {
	e := e2e.New(b)
	dev := e2e.Own(b, "large", sandbox.ClusterOptions{OwnEtcd: true, BriefAudit: true})
	e.Register("dev", dev, "", nil)
	g := startGauged(b, e)
	saveProfiles := profile(e, "synced")
	cacheDeploy(e, objects/cacheObjectsPerApp)
	b.ReportMetric(g.cpu(), "synced-cpu-s")
	g.reportMemory("synced")
	saveProfiles()
	b.ReportMetric(g.read("flotilla_cache_file_bytes")/(1<<20), "file-MiB")
	b.ReportMetric(g.read("flotilla_cache_bytes")/g.read("flotilla_cache_objects"), "B/object")

	var repairs []time.Duration
	for i := range min(21, objects/cacheObjectsPerApp) {
		repairs = append(repairs, cacheRepair(e, cacheObjectName(i, 0), func() {}))
	}
	slices.Sort(repairs)
	b.ReportMetric(repairs[len(repairs)/2].Seconds(), "drift-median-s")
	b.ReportMetric(repairs[len(repairs)-1].Seconds(), "drift-max-s")

	// restart reports the time until an edit of the last app is repaired, and the time and the CPU until every app is checked.
	restart := func(when string, object int, prepare func()) {
		epoch := e.AwaitCluster("dev", "is checked", cacheChecked).Status.Epoch
		g.replica.Kill()
		prepare()
		var began time.Time
		repair := cacheRepair(e, cacheObjectName(objects/cacheObjectsPerApp-1, object), func() {
			began = time.Now()
			e2e.Must(b, g.replica.Launch())
			saveProfiles = profile(e, when)
		})
		awaitAll(e, &v1alpha1.FleetClusterList{}, []string{"dev"}, "the cluster is checked again", func(c *v1alpha1.FleetCluster) bool { return c.Status.Epoch > epoch && cacheChecked(c) })
		b.ReportMetric(time.Since(began).Seconds(), when+"-checked-s")
		b.ReportMetric(g.cpu(), when+"-checked-cpu-s")
		b.ReportMetric(g.cpu()*1e6/float64(objects), when+"-checked-cpu-µs/object")
		b.ReportMetric(repair.Seconds(), when+"-repair-s")
		b.ReportMetric(float64(len(e.Requests("dev").Since(began).Where(sandbox.Request.IsList))), when+"-lists")
		g.reportMemory(when)
		saveProfiles()
	}
	restart("warm", 1, func() {})
	restart("cold", 2, func() { e2e.Must(b, os.RemoveAll(g.replica.DataDir+"/clusters")) })
	b.ReportMetric(0, "ns/op")
}

func cacheChecked(c *v1alpha1.FleetCluster) bool { return c.Status.CheckedEpoch == c.Status.Epoch }

func cacheObjectName(app, object int) string { return fmt.Sprintf("app-%04d-%02d", app, object) }

// cacheDeploy gives each app a folder of its own, so that no two share a render.
func cacheDeploy(e *e2e.Env, apps int) {
	files := gitserver.Files{}
	for app := range apps {
		var folder strings.Builder
		for object := range cacheObjectsPerApp {
			fmt.Fprintf(&folder, "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata:\n  value: ", cacheObjectName(app, object))
			for range 55 {
				folder.WriteString(rand.Text())
			}
			folder.WriteString("\n")
		}
		files[fmt.Sprintf("app-%04d/objects.yaml", app)] = folder.String()
	}
	e.Commit(files)
	for app := range apps {
		e.Apply(fmt.Sprintf(`
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata: {name: app-%04[1]d}
spec:
  source: {repoURL: "${REPO}", path: app-%04[1]d}
  destination: {name: dev, namespace: "${NAMESPACE}"}
  syncPolicy: {automated: {selfHeal: true}}
`, app))
	}
	// Apps finish in any order, so only a standstill is a failure.
	for synced := 0; synced < apps; time.Sleep(2 * time.Second) {
		e2e.Eventually(e.T, "another app is synced", func() error {
			var list v1alpha1.FleetAppList
			if err := e.Hub.Client.List(e.T.Context(), &list, client.InNamespace(e.Namespace)); err != nil {
				return err
			}
			now := len(slices.DeleteFunc(list.Items, func(a v1alpha1.FleetApp) bool { return a.Status.Sync.Status != v1alpha1.SyncSynced }))
			if now <= synced {
				return fmt.Errorf("still %d of %d", now, apps)
			}
			synced = now
			return nil
		})
	}
}

// cacheRepair edits an object, calls edited, and returns the time from then until the edit is undone.
func cacheRepair(e *e2e.Env, name string, edited func()) time.Duration {
	dev := e.Member("dev")
	edit := &corev1.ConfigMap{}
	e.Patch(dev, name, edit, `{"data": {"value": "by hand"}}`)
	began := time.Now()
	edited()
	changes, err := dev.Client.Watch(e.T.Context(), &corev1.ConfigMapList{}, client.InNamespace(e.Namespace), client.MatchingFields{"metadata.name": name},
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: edit.ResourceVersion}})
	e2e.Must(e.T, err)
	defer changes.Stop()
	for deadline := time.After(5 * e2e.Patience); ; {
		var event watch.Event
		select {
		case event = <-changes.ResultChan():
		case <-deadline:
		}
		current, ok := event.Object.(*corev1.ConfigMap)
		if !ok {
			e.T.Fatalf("%s was not repaired", name)
		}
		if current.Data["value"] != "by hand" {
			return time.Since(began)
		}
	}
}
