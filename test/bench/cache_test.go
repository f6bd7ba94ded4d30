package bench_test

import (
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
)

const cacheObjectsPerApp = 100

// BenchmarkReplicaCache measures a whole controller process. Its apps have 100 ConfigMaps each.
// FLOTILLA_BENCH_OBJECTS changes the size.
func BenchmarkReplicaCache(b *testing.B) {
	objects, err := strconv.Atoi(os.Getenv("FLOTILLA_BENCH_OBJECTS"))
	if err != nil {
		objects = 10_000
	}
	e := e2e.New(b)
	dev := e2e.Own(b, "large", sandbox.ClusterOptions{OwnEtcd: true, BriefAudit: true})
	e.Register("dev", dev, "", nil)
	replica := e.Start(1)[0]
	cacheDeploy(e, objects/cacheObjectsPerApp)

	metric := func(name string) float64 {
		value, err := replica.Metric(b.Context(), name)
		e2e.Must(b, err)
		return value
	}
	memory := func(when string) {
		b.ReportMetric(metric("go_memstats_heap_alloc_bytes")/(1<<20), when+"-heap-MiB")
		// The collector's next goal lies that many percent above what it last found live.
		live := metric("go_memstats_next_gc_bytes") * 100 / (100 + metric("go_gc_gogc_percent"))
		b.ReportMetric(live/(1<<20), when+"-live-heap-MiB")
		b.ReportMetric(metric("process_resident_memory_bytes")/(1<<20), when+"-resident-MiB")
	}
	memory("synced")
	b.ReportMetric(metric("flotilla_cache_file_bytes")/(1<<20), "file-MiB")
	b.ReportMetric(metric("flotilla_cache_bytes")/metric("flotilla_cache_objects"), "B/object")

	var repairs []time.Duration
	for i := range min(21, objects/cacheObjectsPerApp) {
		repairs = append(repairs, cacheRepair(e, cacheObjectName(i, 0), func() {}))
	}
	slices.Sort(repairs)
	b.ReportMetric(repairs[len(repairs)/2].Seconds(), "drift-median-s")
	b.ReportMetric(repairs[len(repairs)-1].Seconds(), "drift-max-s")

	// restart reports the time until an edit of the last app is repaired, and until every app is checked.
	restart := func(when string, object int, prepare func()) {
		epoch := e.AwaitCluster("dev", "is checked", cacheChecked).Status.Epoch
		replica.Kill()
		prepare()
		var began time.Time
		repair := cacheRepair(e, cacheObjectName(objects/cacheObjectsPerApp-1, object), func() {
			began = time.Now()
			e2e.Must(b, replica.Launch())
		})
		e.AwaitCluster("dev", "is checked again", func(c *v1alpha1.FleetCluster) bool { return c.Status.Epoch > epoch && cacheChecked(c) })
		b.ReportMetric(time.Since(began).Seconds(), when+"-checked-s")
		b.ReportMetric(repair.Seconds(), when+"-repair-s")
		b.ReportMetric(float64(len(e.Requests("dev").Since(began).Where(sandbox.Request.IsList))), when+"-lists")
	}
	restart("warm", 1, func() {})
	memory("warm")
	restart("cold", 2, func() { e2e.Must(b, os.RemoveAll(replica.DataDir+"/clusters")) })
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
