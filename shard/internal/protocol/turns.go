package protocol

import (
	"slices"
	"time"
)

// gathering is the wait of a replica that has restarted for others that may be restarting with it.
// Without it the first one back would take their keys, and fill its cache for nothing.
type gathering struct {
	// restarted means that the Lease was found as a process on the same data directory left it.
	restarted, began, over bool
	since, until           Time
}

func (m *Machine) stepGathering(now Time) {
	g := &m.gathering
	if g.over || !m.self.active {
		return
	}
	if !g.began {
		g.began, g.since = true, now
	}
	away := len(m.unheard) > 0 || slices.ContainsFunc(m.peers, func(p *peer) bool { return p != m.self.peer && p.lease != nil && !p.live() })
	g.until, g.over = now, !g.restarted || !away || m.due(now, g.since+gather)
}

// hasTurn reports whether a free key has been left long enough to replicas that have a better right to it.
func (m *Machine) hasTurn(now Time, e *entry) bool {
	var wait time.Duration
	first := e.target
	if owner := m.returned(e); owner == m.self.peer {
		return true
	} else if owner != nil {
		first, wait = owner.id, resumeTurn
	}
	switch m.config.ID {
	case e.target:
	case e.next:
		wait += nextTurn
	default:
		wait += lastTurn
	}
	since := e.free.since
	if g := &m.gathering; since <= g.since {
		if !g.over {
			return false
		}
		since = g.until
	}
	// A replica that is working through many keys has not passed this one over.
	if i, known := m.findPeer(first); known && first != m.config.ID {
		since = max(since, min(m.peers[i].claimed, since+longestTurn))
	}
	return m.due(now, since+wait)
}

// returned is the last owner of a free key, if it is back and may have the key again.
func (m *Machine) returned(e *entry) *peer {
	if i, known := m.findPeer(e.Ownership.Owner); known {
		if p := m.peers[i]; p.live() && p.lease.State == Active && !p.lease.Drain && e.Allows(p.lease.Labels) {
			return p
		}
	}
	return nil
}
