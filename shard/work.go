package shard

import (
	"context"
	"time"

	"flotilla.dev/flotilla/shard/internal/fence"
	"flotilla.dev/flotilla/shard/internal/protocol"
)

// stopTimeout is how long Serve may take to return before its key is handed on without it.
const stopTimeout = 5 * time.Second

// work is one call of Options.Serve.
type work struct {
	key      protocol.Key
	fence    *fence.Fence
	returned chan struct{}
}

func (n *Node) keyOf(key protocol.Key) Key {
	object := n.store.Locate(key.Name)
	return Key{Kind: KeyKind(key.Kind), Namespace: object.Namespace, Name: object.Name, UID: key.UID}
}

// serve, stopWork and revokeWork are called with n.mu held.
func (n *Node) serve(s protocol.Serve) {
	w := &work{key: s.Key, fence: fence.New(n.safe, n.metrics.fencedWrites.Inc), returned: make(chan struct{})}
	claim := &Claim{Key: n.keyOf(s.Key), Ownership: s.Ownership, fence: w.fence}
	previous := n.work[s.Key.String()]
	n.work[s.Key.String()] = w
	n.metrics.handoff.WithLabelValues("claim").Observe(s.Waited.Seconds())
	n.options.Log.Info("serving", "key", s.Key.String(), "epoch", s.Ownership.Epoch)

	// Run does not wait for this goroutine: a Serve that hangs must not keep the process alive.
	go func() {
		// Two calls for one name would share files.
		if previous != nil {
			<-previous.returned
		}
		if ctx := w.fence.Context(); ctx.Err() == nil {
			n.options.Serve(ctx, claim)
		}
		w.fence.Stop()
		close(w.returned)
		n.mu.Lock()
		defer n.mu.Unlock()
		if n.work[s.Key.String()] == w {
			delete(n.work, s.Key.String())
		}
	}()
	n.tasks.Add(1)
	context.AfterFunc(w.fence.Context(), func() {
		defer n.tasks.Done()
		n.finish(w, s)
	})
}

// finish tells the machine when work that has been stopped can write no more.
func (n *Node) finish(w *work, s protocol.Serve) {
	stopped := time.Now()
	select {
	case <-w.returned:
	case <-time.After(stopTimeout):
		n.options.Log.Warn("the work did not stop in time, and its writes are now refused", "key", s.Key.String())
	}
	w.fence.Drain()
	n.metrics.handoff.WithLabelValues("stop").Observe(time.Since(stopped).Seconds())
	n.options.Log.Info("stopped serving", "key", s.Key.String(), "epoch", s.Ownership.Epoch)
	n.tell(func(m *protocol.Machine, now protocol.Time) { m.Stopped(now, s.Key, s.Ownership) })
}

func (n *Node) stopWork(key protocol.Key) {
	if w := n.work[key.String()]; w != nil && w.key == key {
		w.fence.Stop()
	}
}

func (n *Node) revokeWork(key protocol.Key) {
	if w := n.work[key.String()]; w != nil && w.key == key {
		w.fence.Revoke()
	}
}
