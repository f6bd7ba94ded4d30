package cache

import (
	"crypto/rand"
	"fmt"
	"runtime"
	"runtime/metrics"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/proxy"
)

const (
	mebibyte   = 1 << 20
	heapLimit  = 150
	benchEdits = 3000
)

// BenchmarkCache runs the cache alone, on ConfigMaps with random contents. A start is timed from before
// the file is opened to the first answer, and the heap is sampled every 10 ms.
func BenchmarkCache(b *testing.B) {
	for _, objects := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint("objects=", objects), func(b *testing.B) {
			r, link := benchRig(b)
			r.inParallel(objects, func(i int) error { return r.cluster.Client.Create(b.Context(), r.benchObject(i)) })
			stopSampling := samplePeakHeap()

			b.ReportMetric(r.timeStart().Seconds(), "cold-s")
			if held := r.Stats(); held.Values != objects {
				b.Fatalf("the cache holds %d objects", held.Values)
			}
			b.ReportMetric(float64(link.Bytes())/mebibyte, "cold-traffic-MiB")
			r.stop()
			b.ReportMetric(r.timeStart().Seconds(), "warm-s")
			r.wantLists(ReasonFirst, 0)

			began := time.Now()
			for i := range objects {
				if r.known(configMaps, benchName(i)) == nil {
					b.Fatalf("%s is absent", benchName(i))
				}
			}
			b.ReportMetric(float64(objects)/time.Since(began).Seconds(), "reads/s")
			e2e.Must(b, r.watches()[0].audit(b.Context()))
			peak, stats := stopSampling(), r.Stats()
			b.ReportMetric(peak, "peak-heap-MiB")
			b.ReportMetric(liveHeap(), "live-heap-MiB")
			b.ReportMetric(resident(b), "resident-MiB")
			b.ReportMetric(float64(stats.FileBytes)/mebibyte, "file-MiB")
			b.ReportMetric(float64(stats.Bytes)/float64(objects), "B/object")
			b.ReportMetric(r.replayRate(), "events/s")
			b.ReportMetric(0, "ns/op")
			if peak > heapLimit {
				b.Errorf("the heap reached %.0f MiB, and may reach %d", peak, heapLimit)
			}
		})
	}
}

// BenchmarkUnmanagedSecrets makes a cold start with 100 managed Secrets, before and after the
// cluster gets 20,000 others, and also counts what their creation sends to a running cache.
func BenchmarkUnmanagedSecrets(b *testing.B) {
	r, link := benchRig(b)
	for i := range 100 {
		r.apply(r.managed(secrets, benchName(i), rand.Text()))
	}
	coldStart := func(when string) {
		r.stop()
		r.path += "-" + when
		r.start()
		before := link.Bytes()
		r.known(secrets, benchName(0))
		b.ReportMetric(float64(link.Bytes()-before)/1024, when+"-list-KiB")
		b.ReportMetric(liveHeap(), when+"-heap-MiB")
	}
	coldStart("before")
	before := link.Bytes()
	r.inParallel(20_000, func(i int) error {
		return r.cluster.Client.Create(b.Context(), &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: r.namespace, Name: fmt.Sprint("unmanaged-", i)},
			StringData: map[string]string{"value": strings.Repeat(rand.Text(), 40)},
		})
	})
	b.ReportMetric(float64(link.Bytes()-before)/1024, "meanwhile-KiB")
	coldStart("after")
	b.ReportMetric(0, "ns/op")
}

func benchRig(b *testing.B) (*rig, *proxy.Proxy) {
	r := newRig(b, e2e.Own(b, "bench", sandbox.ClusterOptions{OwnEtcd: true, BriefAudit: true}))
	r.options.Namespaces = nil
	return r, r.throughProxy()
}

func benchName(i int) string { return fmt.Sprintf("object-%06d", i) }

// benchObject is about 2 KiB as the server returns it, and belongs to one of many apps.
func (r *rig) benchObject(i int) *corev1.ConfigMap {
	marked := r.blank(configMaps, benchName(i))
	mark.Stamp(marked, "hub", fmt.Sprint("apps/app-", i/100), 1)
	var value strings.Builder
	for value.Len() < 1450 {
		value.WriteString(rand.Text())
	}
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: r.namespace, Name: benchName(i), Labels: marked.GetLabels(), Annotations: marked.GetAnnotations()},
		Data:       map[string]string{"value": value.String()},
	}
}

func (r *rig) inParallel(n int, do func(i int) error) {
	var group errgroup.Group
	group.SetLimit(32)
	for i := range n {
		group.Go(func() error { return do(i) })
	}
	e2e.Must(r.t, group.Wait())
}

// timeStart runs from before the file is opened until the first answer.
func (r *rig) timeStart() time.Duration {
	began := time.Now()
	r.start()
	r.known(configMaps, benchName(0))
	return time.Since(began)
}

// replayRate is how fast edits that were made during a stop are taken in: the server cannot accept
// writes as fast as it can replay them.
func (r *rig) replayRate() float64 {
	r.stop()
	r.inParallel(benchEdits, func(i int) error { return r.cluster.Client.Update(r.t.Context(), r.benchObject(i)) })
	var first time.Time
	seen, done := 0, make(chan time.Duration, 1)
	r.onChange = func(app string) {
		if app == "" {
			return
		}
		if seen++; seen == 1 {
			first = time.Now()
		} else if seen == benchEdits {
			done <- time.Since(first)
		}
	}
	r.start()
	select {
	case took := <-done:
		return benchEdits / took.Seconds()
	case <-time.After(e2e.Patience):
		r.t.Fatalf("the edits were not replayed; lists: %v", r.Stats().Lists)
		return 0
	}
}

func heapNow() float64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64()) / mebibyte
}

func liveHeap() float64 {
	runtime.GC()
	runtime.GC() // The first only moves pooled buffers aside.
	return heapNow()
}

// samplePeakHeap counts garbage too, as a memory limit would.
func samplePeakHeap() (stop func() float64) {
	peak, stopped := liveHeap(), make(chan struct{})
	var sampling sync.WaitGroup
	sampling.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(10 * time.Millisecond):
				peak = max(peak, heapNow())
			}
		}
	})
	return func() float64 {
		close(stopped)
		sampling.Wait()
		return peak
	}
}

// resident is 0 where the system does not say.
func resident(b *testing.B) float64 {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	families, err := registry.Gather()
	e2e.Must(b, err)
	for _, family := range families {
		if family.GetName() == "process_resident_memory_bytes" {
			return family.GetMetric()[0].GetGauge().GetValue() / mebibyte
		}
	}
	return 0
}
