package source

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	rtmetrics "runtime/metrics"
	"testing"
	"time"

	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// BenchmarkLargeRepository reads 5,000 apps of 10 files each from a packed repository on loopback.
func BenchmarkLargeRepository(b *testing.B) {
	random, all := rand.New(rand.NewPCG(7, 8)), files{}
	for i := range 50_000 {
		all[fmt.Sprintf("teams/t%d/app%d/f%d.yaml", i/500, i/10, i%10)] = fmt.Sprintf("kind: ConfigMap\nname: c%d\n%s", i, noise(random, 1000))
	}
	repo := newRepo(b)
	must(repo.Commit("", all))
	must(repo.Git("repack", "-adq"))
	ref := Ref{RepoURL: repo.URL}

	b.Run("FirstFetch", func(b *testing.B) {
		var s *Store
		before, peak := liveHeap(), watchHeap()
		for b.Loop() {
			s = storeWith(b)
			must(open(b, s, ref))
		}
		b.ReportMetric(peak()-before, "peak-heap-MiB")
		b.ReportMetric(liveHeap()-before, "kept-heap-MiB")
		b.ReportMetric(float64(s.snapshots.Bytes())/(1<<20), "disk-MiB")
	})
	b.Run("NextCommit", func(b *testing.B) {
		s := storeWith(b)
		must(open(b, s, ref))
		before := s.snapshots.Bytes()
		for b.Loop() {
			b.StopTimer()
			must(repo.Apply(gitserver.Change{Files: files{"teams/t0/app0/f0.yaml": noise(random, 1000)}}))
			b.StartTimer()
			must(must(open(b, s, ref)).ReadFile("teams/t0/app0/f0.yaml"))
		}
		b.ReportMetric(float64(s.snapshots.Bytes()-before)/float64(b.N)/(1<<10), "disk-KiB/op")
	})
	b.Run("DigestOfEveryApp", func(b *testing.B) {
		s := storeWith(b)
		tree := must(open(b, s, ref))
		for b.Loop() {
			for i := range 5000 {
				must(tree.Digest(fmt.Sprintf("teams/t%d/app%d", i/50, i)))
			}
		}
	})
}

func heap() float64 {
	sample := []rtmetrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	rtmetrics.Read(sample)
	return float64(sample[0].Value.Uint64()) / (1 << 20)
}

func liveHeap() float64 {
	runtime.GC()
	runtime.GC() // The second empties the pools.
	return heap()
}

// watchHeap samples the heap, garbage included, until the function that it returns is called.
func watchHeap() func() float64 {
	result := make(chan float64)
	go func() {
		for peak := 0.0; ; peak = max(peak, heap()) {
			select {
			case result <- peak:
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	}()
	return func() float64 { return <-result }
}
