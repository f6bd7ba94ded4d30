package chaos

import (
	"bytes"
	"runtime"
	"runtime/pprof"
	"strings"
	"testing"
)

func TestLiveBytesCountWhatIsHeldAndNoGarbage(t *testing.T) {
	live := func() int {
		var data bytes.Buffer
		runtime.GC()
		if err := pprof.WriteHeapProfile(&data); err != nil {
			t.Fatal(err)
		}
		n, err := liveBytes(data.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		return n
	}
	const size = 128 << 20
	held := make([]byte, size)
	with := live()
	runtime.KeepAlive(held)
	if freed := with - live(); freed < size/2 || freed > size*3/2 {
		t.Errorf("%d bytes became garbage, and the profile fell by %d", size, freed)
	}
}

func TestGrowthNamesTheMeasureThatRises(t *testing.T) {
	rest := Footprint{Goroutines: 200, OpenFiles: 30, Heap: 12 << 20, DiskFiles: 5, DiskBytes: 1 << 20}
	if err := Growth([]Footprint{rest, rest, rest, rest}); err != nil {
		t.Error(err)
	}
	if Growth([]Footprint{rest, rest}) == nil {
		t.Error("two rounds were enough to judge")
	}
	for name, leak := range map[string]func(*Footprint){
		"goroutines":    func(p *Footprint) { p.Goroutines += 5 },
		"heap":          func(p *Footprint) { p.Heap += 600 << 10 },
		"open files":    func(p *Footprint) { p.OpenFiles += 3 },
		"files on disk": func(p *Footprint) { p.DiskFiles += 3 },
		"snapshots":     func(p *Footprint) { p.Snapshots += 4 },
		"bytes on disk": func(p *Footprint) { p.DiskBytes += 300 << 10 },
	} {
		var rounds []Footprint
		for p := rest; len(rounds) < 4; leak(&p) {
			rounds = append(rounds, p)
		}
		if err := Growth(rounds); err == nil || !strings.HasSuffix(err.Error(), name) || strings.Contains(err.Error(), "\n") {
			t.Errorf("a leak of %s gave: %v", name, err)
		}
	}
}
