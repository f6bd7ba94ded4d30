package chaos

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// Footprint is what the replica that is never ended holds, while it serves the whole fleet at rest.
type Footprint struct {
	Goroutines, OpenFiles int
	// Heap is live after a collection.
	Heap                 int
	DiskFiles, DiskBytes int
	// Snapshots hold the commit in use, which is spread over 1 to 8 of them in turn. Each is an open
	// file on disk, and is left out of OpenFiles and DiskFiles.
	Snapshots int
}

func (p Footprint) String() string {
	return fmt.Sprintf("%d goroutines, %d KiB of heap, %d open files, %d KiB on disk in %d files and %d snapshots",
		p.Goroutines, p.Heap>>10, p.OpenFiles, p.DiskBytes>>10, p.DiskFiles, p.Snapshots)
}

// settling outlasts the retention of caches.
const settling = 30 * time.Second

// footprint has the veteran serve the whole fleet for the time of the measurement. So what
// it holds depends on no placement, which changes as clusters join and weights change.
func (f *Fleet) footprint(ctx context.Context, round int) (p Footprint, err error) {
	f.note("%s serves alone", veteran)
	for _, id := range mortals {
		if err := f.replicas[id].end(false); err != nil {
			return p, err
		}
	}
	if err := f.converge(ctx, []string{veteran}); err != nil {
		return p, err
	}
	sleep(ctx, settling)
	if p, err = f.measure(ctx, round); err != nil {
		return p, err
	}
	for _, id := range mortals {
		if err := f.replicas[id].start(ctx); err != nil {
			return p, err
		}
	}
	return p, f.Converge(ctx)
}

func (f *Fleet) measure(ctx context.Context, round int) (p Footprint, err error) {
	r := f.replicas[veteran]
	if p.Heap, err = f.heaps.save(ctx, round); err != nil {
		return p, fmt.Errorf("profile the heap of %s: %w", r.ID, err)
	}
	metric := func(name string) int {
		value, failure := r.Metric(ctx, name)
		if failure == nil && value == 0 {
			failure = fmt.Errorf("%s has no metric %s", r.ID, name)
		}
		err = errors.Join(err, failure)
		return int(value)
	}
	// A poll of Git may be under way, so the least of several samples counts.
	for i := range 8 {
		goroutines, files := metric("go_goroutines"), metric("process_open_fds")
		if i == 0 {
			p.Goroutines, p.OpenFiles = goroutines, files
		}
		p.Goroutines, p.OpenFiles = min(p.Goroutines, goroutines), min(p.OpenFiles, files)
		sleep(ctx, 200*time.Millisecond)
	}
	for path, size := range r.disk.files() {
		if p.DiskBytes += int(size); strings.HasSuffix(path, ".snapshot") {
			p.Snapshots++
		} else {
			p.DiskFiles++
		}
	}
	p.OpenFiles -= p.Snapshots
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
		{"snapshots", func(p Footprint) int { return p.Snapshots }, 7},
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
