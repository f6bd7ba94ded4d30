package protocol_test

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"flotilla.dev/flotilla/shard/internal/protocol"
)

var (
	schedules = flag.Uint64("schedules", 2000, "how many random schedules of faults to simulate")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first schedule")
)

// faultsLast is how long a schedule's faults keep coming. Each lasts for up to as long again.
const faultsLast = 25 * time.Second

// A fault starts on a process, and may return what ends it.
var faults = []func(w *model, p *process) (end func()){
	func(w *model, p *process) func() { p.kill(); return nil },
	func(w *model, p *process) func() { p.kill(); return func() { w.restart(p) } },
	func(w *model, p *process) func() { p.kill(); w.restart(p); return nil },
	func(w *model, p *process) func() { p.deliver(p.machine.Leave); return func() { w.restart(p) } },
	func(w *model, p *process) func() { p.freeze(); return p.thaw },
	func(w *model, p *process) func() { p.unsent, p.unanswered = true, true; return p.reconnect },
	func(w *model, p *process) func() { p.unanswered = true; return p.reconnect },
	func(w *model, p *process) func() { p.unsent = true; return p.reconnect },
	func(w *model, p *process) func() { w.hub.down = true; return w.hubReturns },
	func(w *model, p *process) func() { w.drain(p.id, true); return func() { w.drain(p.id, false) } },
	func(w *model, p *process) func() { w.deleteLease(p.id); return nil },
	func(w *model, p *process) func() {
		w.start(fmt.Sprint("r", w.rand.IntN(5)), fmt.Sprint("dataDir ", len(w.processes)))
		return nil
	},
	// Started twice by mistake, which the lock on the directory prevents.
	func(w *model, p *process) func() { w.restart(p); return nil },
	// Stale reads: one watch stalls.
	func(w *model, p *process) func() {
		p.leasesSeen = max(p.leasesSeen, w.now+w.upTo(faultsLast))
		return nil
	},
	func(w *model, p *process) func() { p.keysSeen = max(p.keysSeen, w.now+w.upTo(faultsLast)); return nil },
	func(w *model, p *process) func() {
		p.deafTo = slices.DeleteFunc(w.living(), func(*process) bool { return w.oneIn(3) })
		w.gossip(5 * time.Second)
		return func() { p.deafTo = nil; w.gossip(2 * time.Second) }
	},
	func(w *model, p *process) func() {
		w.addKey("FleetCluster", fmt.Sprint("a", len(w.hub.objects)))
		return nil
	},
	func(w *model, p *process) func() {
		w.changeKey(1+w.rand.IntN(len(w.hub.objects)-1), func(o *protocol.Object) {
			if o.Weight = 1 << w.rand.IntN(4); w.oneIn(2) {
				o.Selector = edge.AsSelector()
			}
		})
		return nil
	},
	// A key leaves one process's cache for a moment.
	func(w *model, p *process) func() {
		i := w.rand.IntN(len(w.hub.objects))
		p.deliver(func() { p.machine.KeyGone(w.hub.objects[i].Key) })
		p.later(w.latency(), func() { p.machine.SeeKey(w.hub.objects[i]) })
		return nil
	},
	// Work that ends without being asked.
	func(w *model, p *process) func() {
		key := w.hub.objects[w.rand.IntN(len(w.hub.objects))].Key
		if _, serving := p.work[key]; serving {
			p.endWork(key)
		}
		return nil
	},
}

// restart starts a replica on the directory of p, unless that is locked.
func (w *model) restart(p *process) {
	if w.without == directoryLock || !slices.ContainsFunc(w.living(), func(other *process) bool { return other.dataDir == p.dataDir }) {
		w.start(p.id, p.dataDir)
	}
}

func (w *model) hubReturns() {
	w.hub.down = false
	for _, p := range w.living() {
		p.list(p.watch)
	}
}

// suffer runs one random schedule of faults to its end.
func suffer(seed uint64, without safeguard) *model {
	w := newModel(seed, 2+int(seed%2), 4)
	w.rough, w.without = seed%4 != 0, without
	var last time.Duration
	for range 2 + w.rand.IntN(7) {
		start, length := w.upTo(faultsLast), w.upTo(faultsLast)
		last = max(last, start+length)
		w.after(start, func() {
			if living := w.living(); len(living) > 0 {
				if end := faults[w.rand.IntN(len(faults))](w, living[w.rand.IntN(len(living))]); end != nil {
					w.after(length, end)
				}
			}
		})
	}
	w.run(last)
	return w
}

// calmDown requires that, in calm, every key finds an owner and then stays with it.
func (w *model) calmDown() error {
	w.rough = false
	for _, p := range w.living() {
		w.run(max(0, p.leasesSeen-w.now, p.keysSeen-w.now))
	}
	for range 5 {
		if !slices.ContainsFunc(w.living(), (*process).onEdge) {
			w.start("r8", "last dataDir")
		}
		before := w.serves
		w.run(16 * time.Second)
		if w.servedWithout() && w.serves == before {
			return errors.Join(w.violation, w.strayPreparation())
		}
	}
	return errors.Join(w.violation, fmt.Errorf("the owners have not settled: %q", w.owners()))
}

func TestEveryKeyHasOneWriterAtMostAndInTheEndAnOwner(t *testing.T) {
	const workers = 4
	var all sync.WaitGroup
	for worker := range uint64(workers) {
		all.Go(func() {
			for seed := *firstSeed + worker; seed < *firstSeed+*schedules; seed += workers {
				if err := suffer(seed, "").calmDown(); err != nil {
					t.Errorf("seed %d: %v", seed, err)
					return
				}
			}
		})
	}
	all.Wait()
}

func TestTheSimulationFailsWithoutEachSafeguard(t *testing.T) {
	const tries = 200
	for _, without := range []safeguard{fencing, compareAndSwap, directoryLock} {
		caught := 0
		for seed := range uint64(tries) {
			if suffer(seed, without).violation != nil {
				caught++
			}
		}
		t.Logf("without %s, %d of %d schedules fail", without, caught, tries)
		if caught == 0 {
			t.Errorf("without %s, no schedule fails", without)
		}
	}
}

func TestASeedFixesTheSchedule(t *testing.T) {
	for seed := range uint64(20) {
		if a, b := suffer(seed, ""), suffer(seed, ""); a.events != b.events || !slices.Equal(a.owners(), b.owners()) {
			t.Errorf("seed %d gave %d events and then %d", seed, a.events, b.events)
		}
	}
}
