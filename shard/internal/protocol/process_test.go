package protocol_test

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/shard/internal/protocol"
)

// process does for a Machine what shard.Node does, with the model in place of the network.
type process struct {
	model            *model
	id, run, dataDir string
	machine          *protocol.Machine
	// Its clock is up to two hours from the others', and runs up to 2 percent fast or slow.
	offset time.Duration
	rate   float64

	work      map[protocol.Key]v1alpha1.Ownership
	prepared  map[protocol.Key]bool
	safeUntil protocol.Time
	alarm     time.Duration

	dead, frozen bool
	// pending holds what came while it was frozen.
	pending []func()
	// unsent loses its requests, and unanswered all that the hub sends to it.
	unsent, unanswered bool
	deafTo             []*process
	// leasesSeen and keysSeen are when the last event of each watch arrives. Each is in order.
	leasesSeen, keysSeen time.Duration
}

func (w *model) start(id, dataDir string) *process {
	p := &process{
		model: w, id: id, run: fmt.Sprintf("run%d-", len(w.processes)), dataDir: dataDir, work: map[protocol.Key]v1alpha1.Ownership{},
		prepared: map[protocol.Key]bool{}, offset: w.upTo(2 * time.Hour), rate: 0.98 + 0.04*w.rand.Float64(),
	}
	config := protocol.Config{ID: id, Run: p.run, DataDirID: dataDir}
	if p.onEdge() {
		config.Labels = edge
	}
	p.machine = protocol.New(config)
	w.processes = append(w.processes, p)
	p.list(func(_ *time.Duration, see func()) { see() })
	p.step()
	w.gossip(200 * time.Millisecond)
	return p
}

func (p *process) onEdge() bool { return (p.id[1]-'0')%2 == 0 }

func (p *process) clock() protocol.Time {
	return p.offset + time.Duration(float64(p.model.now)*p.rate)
}

func (p *process) kill() {
	p.dead = true
	p.model.gossip(8 * time.Second)
}

func (p *process) freeze() {
	p.frozen = true
	p.model.gossip(8 * time.Second)
}

// thaw checks first, because the work may run before the machine hears of the time.
func (p *process) thaw() {
	p.frozen = false
	p.model.check()
	for _, input := range p.pending {
		p.deliver(input)
	}
	p.pending = nil
	p.model.gossip(2 * time.Second)
}

func (p *process) later(d time.Duration, input func()) { p.model.after(d, func() { p.deliver(input) }) }

func (p *process) deliver(input func()) {
	switch {
	case p.dead:
	case p.frozen:
		p.pending = append(p.pending, input)
	default:
		input()
		// Inputs that come together may share a step, and a busy process steps late.
		if w := p.model; w.rough && w.oneIn(20) {
			p.later(w.upTo(100*time.Millisecond), func() {})
		} else {
			p.step()
		}
	}
}

// watch sends an event, unless the link is down. Then list makes up for it.
func (p *process) watch(last *time.Duration, see func()) {
	if w := p.model; !p.dead && !p.unanswered && !w.hub.down {
		*last = max(*last, w.now+w.latency())
		p.later(*last-w.now, see)
	}
}

func (p *process) list(send func(last *time.Duration, see func())) {
	h := &p.model.hub
	version, leases, objects := h.version, slices.Collect(maps.Values(h.leases)), slices.Clone(h.objects)
	send(&p.leasesSeen, func() { p.machine.SeeLeases(p.clock(), version, leases) })
	send(&p.keysSeen, func() {
		for _, o := range objects {
			p.machine.SeeKey(o)
		}
	})
}

func (p *process) reconnect() {
	p.unsent, p.unanswered = false, false
	p.list(p.watch)
}

// call sends a request. apply runs at the hub, maybe after the timeout, and returns the answer.
func (p *process) call(apply func() (answer func()), fail func()) {
	w, over := p.model, false
	finish := func(result func()) {
		if !over {
			over = true
			result()
		}
	}
	timeout := w.now + protocol.RequestTimeout
	// A dead link may refuse at once, or hang.
	if (p.unsent || w.hub.down) && w.oneIn(2) {
		timeout = w.now + time.Millisecond
	}
	w.after(timeout-w.now, func() {
		if !over {
			p.deliver(func() { finish(fail) })
		}
	})
	if p.unsent || w.hub.down || w.rough && w.oneIn(30) {
		return
	}
	w.after(w.latency(), func() {
		if w.hub.down {
			return
		}
		if answer := apply(); !p.unanswered && (!w.rough || !w.oneIn(30)) {
			p.later(w.latency(), func() { finish(answer) })
		}
	})
}

func (p *process) step() {
	w, now := p.model, p.clock()
	actions, wake := p.machine.Step(now)
	renewed := p.machine.SafeUntil() != p.safeUntil
	p.safeUntil = p.machine.SafeUntil()
	for _, action := range actions {
		p.carryOut(action)
	}
	if renewed || len(actions) > 0 {
		w.check()
	}
	if _, lasting := p.machine.Rival(); lasting || p.machine.Done() {
		p.kill()
	}
	if at := w.now + time.Duration(float64(wake-now)/p.rate) + time.Microsecond; p.alarm <= w.now || at < p.alarm-time.Millisecond {
		p.alarm = at
		w.after(at-w.now, func() {
			if p.alarm == at {
				p.deliver(func() {})
			}
		})
	}
}

func (p *process) carryOut(action protocol.Action) {
	w, m := p.model, p.machine
	switch a := action.(type) {
	case protocol.LeaseRequest:
		p.call(func() func() {
			outcome, current := w.applyLease(a)
			return func() { m.LeaseDone(p.clock(), a.Lease.ID, outcome, current) }
		}, func() { m.LeaseDone(p.clock(), a.Lease.ID, protocol.Failed, nil) })
	case protocol.Swap:
		w.after(w.swapsTake, func() {
			p.call(func() func() {
				outcome, current := w.applySwap(a)
				return func() { m.SwapDone(p.clock(), a, outcome, current) }
			}, func() { m.SwapDone(p.clock(), a, protocol.Failed, v1alpha1.Ownership{}) })
		})
	case protocol.Serve:
		p.work[a.Key] = a.Ownership
		w.serves++
	case protocol.Stop:
		p.endWork(a.Key)
	case protocol.Revoke:
		delete(p.work, a.Key)
	case protocol.Prepare:
		p.prepared[a.Key] = true
		w.preparations++
	case protocol.Forgo:
		delete(p.prepared, a.Key)
	}
}

func (p *process) endWork(key protocol.Key) {
	claim := p.work[key]
	p.later(p.model.latency(), func() {
		if p.work[key] == claim {
			delete(p.work, key)
		}
		p.machine.Stopped(p.clock(), key, claim)
	})
}
