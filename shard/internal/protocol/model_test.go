package protocol_test

import (
	"container/heap"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/shard/internal/protocol"
)

// model runs real Machines against a model of the hub, on a virtual clock. A seed fixes all of it.
type model struct {
	rand   *rand.Rand
	now    time.Duration
	queue  queue
	events int

	hub       hub
	processes []*process
	// rough makes messages slow, or loses them, now and then.
	rough bool
	// swapsTake is the time that a busy hub adds to each claim and release.
	swapsTake time.Duration
	// without names a safeguard to take out.
	without safeguard

	// violation is the first time that a key had two writers.
	violation            error
	serves, preparations int
	// lostSwaps counts those that another had beaten.
	lostSwaps int
}

type safeguard string

const (
	fencing        safeguard = "fencing"
	compareAndSwap safeguard = "compare-and-swap"
	directoryLock  safeguard = "the lock on the data directory"
)

// newModel starts replicas r0, r1 and so on within a renewal period. The even ones are labelled net=edge.
func newModel(seed uint64, replicas, clusters int) *model {
	w := &model{rand: rand.New(rand.NewPCG(seed, 0)), hub: hub{leases: map[string]protocol.Lease{}}}
	w.addKey("FleetSet", "set")
	for i := range clusters {
		w.addKey("FleetCluster", fmt.Sprintf("c%d-%d", seed, i))
	}
	for i := range replicas {
		id := fmt.Sprint("r", i)
		w.start(id, "dataDir of "+id)
		w.run(w.upTo(protocol.RenewEvery))
	}
	return w
}

func (w *model) upTo(d time.Duration) time.Duration { return time.Duration(w.rand.Int64N(int64(d))) }
func (w *model) oneIn(n int) bool                   { return w.rand.IntN(n) == 0 }

// latency is that of one message. A rough one may outlast a request's timeout, and even a Lease.
func (w *model) latency() time.Duration {
	switch {
	case w.rough && w.oneIn(40):
		return w.upTo(15 * time.Second)
	case w.rough && w.oneIn(10):
		return w.upTo(2 * time.Second)
	}
	return w.upTo(20 * time.Millisecond)
}

func (w *model) after(d time.Duration, do func()) {
	w.events++
	heap.Push(&w.queue, &event{w.now + d, w.events, do})
}

func (w *model) run(d time.Duration) { w.runUntil(d, func() bool { return false }) }

// runUntil returns how long it took until done, or limit.
func (w *model) runUntil(limit time.Duration, done func() bool) time.Duration {
	start := w.now
	for len(w.queue) > 0 && w.queue[0].at <= start+limit {
		next := heap.Pop(&w.queue).(*event)
		w.now = next.at
		if next.do(); done() {
			return w.now - start
		}
	}
	w.now = start + limit
	return limit
}

// writers returns the processes whose fence would pass a write for a key now.
func (w *model) writers(key protocol.Key) (writers []*process) {
	for _, p := range w.processes {
		if _, serving := p.work[key]; serving && !p.dead && !p.frozen && (p.clock() < p.safeUntil || w.without == fencing) {
			writers = append(writers, p)
		}
	}
	return writers
}

// check is called whenever a process may have become a writer, so it covers every instant.
// Besides being alone, a writer must hold the latest claim: that finds a race before it is lost.
func (w *model) check() {
	for _, o := range w.hub.objects {
		for _, p := range w.writers(o.Key) {
			if w.violation == nil && p.work[o.Key] != o.Ownership {
				w.violation = fmt.Errorf("at %s, %s may write for %s under %v, which is now %v", w.now, p.id, o.Key, p.work[o.Key], o.Ownership)
			}
		}
		if w.violation == nil && len(w.writers(o.Key)) > 1 {
			w.violation = fmt.Errorf("at %s, %s has two writers", w.now, o.Key)
		}
	}
}

// owners returns the ID of each key's writer, or "".
func (w *model) owners() (ids []string) {
	for _, o := range w.hub.objects {
		ids = append(ids, "")
		for _, p := range w.writers(o.Key) {
			ids[len(ids)-1] = p.id
		}
	}
	return ids
}

// servedWithout reports whether every key has a writer, none of which is one of ids.
func (w *model) servedWithout(ids ...string) bool {
	return !slices.ContainsFunc(w.owners(), func(id string) bool { return id == "" || slices.Contains(ids, id) })
}

func (w *model) living() []*process {
	return slices.DeleteFunc(slices.Clone(w.processes), func(p *process) bool { return p.dead })
}

// gossip lets each process learn whom it hears. A death takes longer to notice than a join.
func (w *model) gossip(within time.Duration) {
	for _, p := range w.living() {
		p.later(w.upTo(within), func() {
			runs := map[string]bool{}
			for _, other := range w.living() {
				runs[other.run] = !other.frozen && !slices.Contains(p.deafTo, other)
			}
			p.machine.Hear(runs)
		})
	}
}

// hub is linearizable, like the API server. Only what the processes see of it is stale.
type hub struct {
	down    bool
	version int64
	leases  map[string]protocol.Lease
	objects []protocol.Object
}

func (w *model) addKey(kind, name string) {
	w.hub.objects = append(w.hub.objects, protocol.Object{Key: protocol.Key{Kind: kind, Name: name}, Weight: 1})
	w.changeKey(len(w.hub.objects)-1, func(*protocol.Object) {})
}

var edge = labels.Set{"net": "edge"}

func (w *model) changeKey(i int, change func(*protocol.Object)) {
	change(&w.hub.objects[i])
	o := w.hub.objects[i]
	for _, p := range w.processes {
		p.watch(&p.keysSeen, func() { p.machine.SeeKey(o) })
	}
}

func (w *model) putLease(l protocol.Lease) *protocol.Lease {
	w.hub.version++
	l.Version = w.hub.version
	w.hub.leases[l.ID] = l
	for _, p := range w.processes {
		p.watch(&p.leasesSeen, func() { p.machine.SeeLease(p.clock(), l) })
	}
	return new(l)
}

func (w *model) deleteLease(id string) {
	w.hub.version++
	version := w.hub.version
	delete(w.hub.leases, id)
	for _, p := range w.processes {
		p.watch(&p.leasesSeen, func() { p.machine.LeaseGone(p.clock(), id, version) })
	}
}

func (w *model) drain(id string, drain bool) {
	if l, ok := w.hub.leases[id]; ok {
		l.Drain = drain
		w.putLease(l)
	}
}

func (w *model) applyLease(r protocol.LeaseRequest) (protocol.Outcome, *protocol.Lease) {
	current, exists := w.hub.leases[r.Lease.ID]
	matches := current.Version == r.Lease.Version || w.without == compareAndSwap
	switch {
	case r.Verb == protocol.Write && matches:
		return protocol.Applied, w.putLease(r.Lease)
	case r.Verb == protocol.Delete && matches:
		w.deleteLease(r.Lease.ID)
		return protocol.Applied, nil
	case exists:
		return protocol.Observed, &current
	}
	return protocol.Observed, nil
}

func (w *model) applySwap(s protocol.Swap) (protocol.Outcome, v1alpha1.Ownership) {
	i := slices.IndexFunc(w.hub.objects, func(o protocol.Object) bool { return o.Key == s.Key })
	if current := w.hub.objects[i].Ownership; current != s.From && w.without != compareAndSwap {
		w.lostSwaps++
		return protocol.Observed, current
	}
	w.changeKey(i, func(o *protocol.Object) { o.Ownership = s.To })
	w.check()
	return protocol.Applied, s.To
}

type event struct {
	at    time.Duration
	order int
	do    func()
}

type queue []*event

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(e any)   { *q = append(*q, e.(*event)) }
func (q queue) Less(i, j int) bool {
	return q[i].at < q[j].at || q[i].at == q[j].at && q[i].order < q[j].order
}

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
