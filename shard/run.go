package shard

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/shard/internal/fence"
	"flotilla.dev/flotilla/shard/internal/gossip"
	"flotilla.dev/flotilla/shard/internal/protocol"
)

// Run serves keys until ctx ends, then hands them all over and leaves the ring.
// The cache must keep running until Run has returned. A Node runs once.
func (n *Node) Run(ctx context.Context) error {
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer func() {
		stop()
		n.tasks.Wait()
		n.store.Disconnect()
		n.lock.Close()
	}()

	keep := context.AfterFunc(ctx, stop)
	if err := n.start(background); !keep() {
		return nil
	} else if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() {
		n.options.Log.Info("handing over all clusters and sets")
		n.tell(func(m *protocol.Machine, _ protocol.Time) {
			n.leaving = true
			m.Leave()
		})
	})()

	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-n.poked:
		case <-timer.C:
		}
		wait, done, err := n.step(background)
		if done {
			return err
		}
		timer.Reset(wait)
	}
}

func (n *Node) start(ctx context.Context) error {
	startup, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	key, err := n.store.GossipKey(startup)
	if err != nil {
		return err
	}
	version, err := n.listLeases(startup)
	if err != nil {
		return err
	}
	g, err := gossip.Start(gossip.Options{
		Run: n.run, Bind: n.bind, Advertise: n.advertise, Key: key, Hinted: n.options.OnHint, Log: n.options.Log,
		Heard: func(runs map[string]bool) { n.tell(func(m *protocol.Machine, _ protocol.Time) { m.Hear(runs) }) },
		Noted: func(note string) { n.tell(func(m *protocol.Machine, _ protocol.Time) { m.SetNote(note) }) },
	})
	if err != nil {
		return err
	}
	n.gossip.Store(g)
	// Before any change of key: with no peers known, gossip would drop the old one at once.
	g.SetPeers(n.peerNotes())
	n.tasks.Go(func() { g.Run(ctx) })
	n.tasks.Go(func() { n.announce(ctx, g) })
	n.tasks.Go(func() { n.followLeases(ctx, version) })
	return errors.Join(n.followGossipKey(ctx, g), n.followKeys(ctx))
}

// step lets the machine act, and returns how long it may then be left alone.
func (n *Node) step(ctx context.Context) (wait time.Duration, done bool, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	now, changes := fence.Now(), n.machine.Changes()
	actions, wake := n.machine.Step(now)

	// An old incarnation's claims are revoked before the fence opens for a new one.
	for _, action := range actions {
		if revoke, ok := action.(protocol.Revoke); ok {
			n.revokeWork(revoke.Key)
		}
	}
	n.setSafeUntil(n.machine.SafeUntil())
	for _, action := range actions {
		switch action := action.(type) {
		case protocol.LeaseRequest:
			n.tasks.Go(func() { n.requestLease(ctx, action) })
		case protocol.Swap:
			n.tasks.Go(func() { n.swap(ctx, action) })
		case protocol.Serve:
			n.serve(action)
		case protocol.Stop:
			n.stopWork(action.Key)
		case protocol.Prepare:
			preparing, forgo := context.WithCancel(ctx)
			n.preparing[action.Key] = forgo
			go n.options.Prepare(preparing, n.keyOf(action.Key))
		case protocol.Forgo:
			n.preparing[action.Key]()
			delete(n.preparing, action.Key)
		}
	}

	if n.machine.Changes() != changes {
		n.changed.Raise()
	}
	if _, lasting := n.machine.Rival(); lasting {
		return 0, true, fmt.Errorf("another running process has the ID %s in namespace %s: give each replica its own --id", n.options.ID, n.options.Namespace)
	}
	return wake - now, n.machine.Done(), nil
}

func (n *Node) setSafeUntil(until protocol.Time) {
	switch was := n.safeUntil.Swap(int64(until)); {
	case was == 0 && until != 0:
		n.options.Log.Info("holding a Lease")
	case was != 0 && until == 0 && !n.leaving:
		n.metrics.leasesLost.Inc()
		n.options.Log.Warn("the Lease was not renewed in time, or was taken away: all writes stop until there is a new one", "error", n.leaseErr)
	}
}

func (n *Node) requestLease(ctx context.Context, r protocol.LeaseRequest) {
	request, cancel := context.WithTimeout(ctx, protocol.RequestTimeout)
	defer cancel()
	outcome, current, err := n.store.Do(request, r)
	own := r.Lease.ID == n.options.ID
	if own && errors.Is(request.Err(), context.DeadlineExceeded) {
		n.store.Disconnect()
	}
	if outcome == protocol.Applied && r.Verb == protocol.Write && r.Lease.State == protocol.Expired {
		n.options.Log.Warn("marked a silent replica's Lease expired", "peer", r.Lease.ID)
	}
	n.tell(func(m *protocol.Machine, now protocol.Time) {
		if own {
			if err != nil && n.leaseErr == nil {
				n.options.Log.Warn("could not write the Lease", "error", err)
			}
			n.leaseErr = err
		} else if err != nil {
			n.options.Log.Debug("could not check a replica's Lease", "peer", r.Lease.ID, "error", err)
		}
		m.LeaseDone(now, r.Lease.ID, outcome, current)
	})
}

func (n *Node) swap(ctx context.Context, s protocol.Swap) {
	outcome, current, err := protocol.Failed, v1alpha1.Ownership{}, n.checkFence()
	if err == nil {
		request, cancel := context.WithTimeout(ctx, protocol.RequestTimeout)
		defer cancel()
		outcome, current, err = n.store.Swap(request, s, n.options.Cache, n.checkFence)
	}
	if err != nil && !errors.Is(err, fence.ErrFenced) {
		n.options.Log.Warn("could not claim or release", "key", s.Key.String(), "error", err)
	}
	n.tell(func(m *protocol.Machine, now protocol.Time) { m.SwapDone(now, s, outcome, current) })
}

func (n *Node) checkFence() error {
	if n.safe() {
		return nil
	}
	n.metrics.fencedWrites.Inc()
	return fence.ErrFenced
}

// announce passes the machine's news on, away from the loop that renews the Lease.
func (n *Node) announce(ctx context.Context, g *gossip.Gossip) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-n.changed:
		}
		g.SetPeers(n.peerNotes())
		n.mu.Lock()
		subscribers := slices.Collect(maps.Keys(n.subscribers))
		n.mu.Unlock()
		for _, changed := range subscribers {
			(*changed)()
		}
	}
}

func (n *Node) peerNotes() map[string]gossip.Note {
	n.mu.Lock()
	defer n.mu.Unlock()
	notes := map[string]gossip.Note{}
	for _, lease := range n.machine.Leases() {
		notes[lease.Run] = gossip.ParseNote(lease.Note)
	}
	return notes
}
