package chaos

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Footprint is what the replica that is never ended holds, once the fleet has come to rest.
type Footprint struct {
	Goroutines, OpenFiles int
	// Heap is live after a collection.
	Heap                 int
	DiskFiles, DiskBytes int
}

func (p Footprint) String() string {
	return fmt.Sprintf("%d goroutines, %d KiB of heap, %d open files, %d KiB in %d files on disk",
		p.Goroutines, p.Heap>>10, p.OpenFiles, p.DiskBytes>>10, p.DiskFiles)
}

// settling outlasts the moves of keys after gossip has healed, and the retention of caches.
const settling = 30 * time.Second

func (f *Fleet) footprint(ctx context.Context) (p Footprint, err error) {
	sleep(ctx, settling)
	r := f.replicas[veteran]
	metric := func(name string) int {
		value, failure := r.Metric(ctx, name)
		if failure == nil && value == 0 {
			failure = fmt.Errorf("%s has no metric %s", r.ID, name)
		}
		err = errors.Join(err, failure)
		return int(value)
	}
	// Scrapes make garbage, and so collections. The first runs finalizers, the second empties pools.
	const collections = "go_gc_duration_seconds_count"
	for until := metric(collections) + 3; err == nil && metric(collections) < until; {
	}
	p.Heap = metric("go_memstats_next_gc_bytes") * 100 / (100 + metric("go_gc_gogc_percent"))
	// A poll of Git or a round of gossip may be under way, so the least of several samples counts.
	for i := range 8 {
		goroutines, files := metric("go_goroutines"), metric("process_open_fds")
		if i == 0 {
			p.Goroutines, p.OpenFiles = goroutines, files
		}
		p.Goroutines, p.OpenFiles = min(p.Goroutines, goroutines), min(p.OpenFiles, files)
		sleep(ctx, 200*time.Millisecond)
	}
	for _, size := range r.disk.files() {
		p.DiskFiles++
		p.DiskBytes += int(size)
	}
	return p, err
}

// Growth fails if a measure ends higher than it was in the first half of a run, by more than it
// varies at rest. It needs four rounds or more.
func Growth(rounds []Footprint) (problems error) {
	if len(rounds) < 4 {
		return fmt.Errorf("growth cannot be judged from %d rounds", len(rounds))
	}
	for _, measure := range []struct {
		name  string
		of    func(Footprint) int
		slack int
	}{
		{"goroutines", func(p Footprint) int { return p.Goroutines }, 8},
		{"bytes of heap", func(p Footprint) int { return p.Heap }, 1 << 20},
		{"open files", func(p Footprint) int { return p.OpenFiles }, 4},
		{"files on disk", func(p Footprint) int { return p.DiskFiles }, 4},
		{"bytes on disk", func(p Footprint) int { return p.DiskBytes }, 512 << 10},
	} {
		early := 0
		for _, p := range rounds[:len(rounds)/2] {
			early = max(early, measure.of(p))
		}
		if last := measure.of(rounds[len(rounds)-1]); last > early+measure.slack {
			problems = errors.Join(problems, fmt.Errorf("%s has grown from at most %d to %d %s", veteran, early, last, measure.name))
		}
	}
	return problems
}
