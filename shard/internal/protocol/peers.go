package protocol

import (
	"cmp"
	"maps"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// membership keeps this replica's Lease, and follows the others'. It knows nothing of keys.
type membership struct {
	*agenda
	config Config
	self   holder
	peers  []*peer
	// heard holds the processes, by Run, that gossip calls alive, and unheard the other live replicas.
	heard   map[string]bool
	unheard []string
	note    string
	// ended is called when this replica's incarnation ends.
	ended func()
	// stale means that the replicas and the keys' targets must be worked out again.
	stale   bool
	changes int
}

// peer is what the replica knows and does about the Lease of one ID, its own included.
type peer struct {
	id string
	// lease is nil when there is none.
	lease *Lease
	// moved is when the Lease was first seen as its holder last wrote it.
	moved Time
	// vouchedUntil is the end of the write window of the last renewal that was seen as it happened.
	vouchedUntil Time
	vouched      bool
	// silent means that its Lease is live, and seems about to expire.
	silent bool

	request *request
	retryAt Time

	// doubts are incarnations that keys name and the Lease does not account for. Either the view of
	// the Lease is old or the Lease was deleted; a request sent from now on tells which.
	doubts []Incarnation
	// lost holds when each such incarnation was known to have no Lease to renew.
	lost map[Incarnation]Time
	// named means that some key names this ID as its owner.
	named bool
	// claimed is when it was last seen to claim a key.
	claimed Time
}

type request struct {
	LeaseRequest
	sent Time
	// known is the Lease as it was known when the request was sent.
	known  *Lease
	doubts []Incarnation
}

func (p *peer) live() bool { return p.lease != nil && !p.lease.State.Ended() }

// accountsFor reports whether the Lease tells the fate of an incarnation.
func (l *Lease) accountsFor(i Incarnation) bool {
	return l != nil && l.Incarnation.Lineage == i.Lineage && l.Incarnation.Number >= i.Number
}

func (m *membership) findPeer(id string) (int, bool) {
	return slices.BinarySearchFunc(m.peers, id, func(p *peer, id string) int { return cmp.Compare(p.id, id) })
}

func (m *membership) peer(id string) *peer {
	i, known := m.findPeer(id)
	if !known {
		m.peers = slices.Insert(m.peers, i, &peer{id: id})
	}
	return m.peers[i]
}

// SeeLease takes a change to a Lease from a watch.
func (m *membership) SeeLease(now Time, l Lease) {
	p := m.peer(l.ID)
	if m.merge(now, p, &l) {
		p.vouchedUntil = now + WriteWindow
	}
}

// SeeLeases takes all the Leases as they were at a version. A list does not show when they were renewed.
func (m *membership) SeeLeases(now Time, version int64, leases []Lease) {
	for _, l := range leases {
		m.merge(now, m.peer(l.ID), &l)
	}
	for _, p := range m.peers {
		if !slices.ContainsFunc(leases, func(l Lease) bool { return l.ID == p.id }) {
			m.LeaseGone(now, p.id, version)
		}
	}
}

// LeaseGone says that a Lease did not exist at a version.
func (m *membership) LeaseGone(now Time, id string, version int64) {
	if p := m.peer(id); p.lease != nil && p.lease.Version <= version {
		m.setLease(now, p, nil)
	}
}

func (m *membership) merge(now Time, p *peer, l *Lease) (renewed bool) {
	return (p.lease == nil || l.Version > p.lease.Version) && m.setLease(now, p, l)
}

func (m *membership) setLease(now Time, p *peer, l *Lease) (renewed bool) {
	old := p.lease
	p.lease = l
	if old == nil || l == nil || old.Incarnation != l.Incarnation || old.Drain != l.Drain || !sameSay(old, l) {
		m.stale = true
	}
	renewed = l != nil && (old == nil || old.Incarnation != l.Incarnation || old.Beat != l.Beat)
	if renewed {
		p.moved = now
	}
	return renewed
}

func (m *membership) request(now Time, p *peer, verb Verb, l Lease) {
	p.request = &request{LeaseRequest{verb, l}, now, p.lease, slices.Clone(p.doubts)}
	m.do(p.request.LeaseRequest)
}

// LeaseDone answers the request about the Lease of id. Unless it Failed, current is what the hub
// then held, or nil.
func (m *membership) LeaseDone(now Time, id string, outcome Outcome, current *Lease) {
	p := m.peer(id)
	r := p.request
	p.request = nil
	if p == m.self.peer {
		m.ownRequestDone(now, r, outcome, current)
	}
	if outcome == Failed {
		p.retryAt = now + retryAfter
		return
	}
	// With no news since the request, its answer stands even if it goes back, as a restored hub does.
	if p.lease == r.known {
		m.setLease(now, p, current)
	} else if current != nil {
		m.merge(now, p, current)
	}
	for _, doubt := range r.doubts {
		if _, known := p.lost[doubt]; !known && !current.accountsFor(doubt) {
			if p.lost == nil {
				p.lost = map[Incarnation]Time{}
			}
			p.lost[doubt] = now
		}
	}
}

// ended reports whether an incarnation is sure never to write again. known is false while nothing
// accounts for it.
func (p *peer) ended(now Time, i Incarnation) (ended, known bool) {
	if p.lease.accountsFor(i) {
		return p.lease.Incarnation != i || p.lease.State.Ended(), true
	}
	since, lost := p.lost[i]
	return lost && now >= since+LeaseDuration, lost
}

func (m *membership) stepPeers(now Time) {
	for _, p := range m.peers {
		if vouched := p.live() && !m.due(now, p.vouchedUntil); vouched != p.vouched {
			p.vouched = vouched
			m.changes++
		}
		if p.request == nil && !m.self.leaving && m.due(now, p.retryAt) {
			m.stepPeer(now, p)
		}
		if len(p.lost) > 0 {
			maps.DeleteFunc(p.lost, func(_ Incarnation, since Time) bool {
				return m.due(now, since+LeaseDuration) && !p.named
			})
		}
	}
	m.peers = slices.DeleteFunc(m.peers, func(p *peer) bool {
		return p.lease == nil && p.request == nil && !p.named && p != m.self.peer
	})
}

func (m *membership) stepPeer(now Time, p *peer) {
	own := p == m.self.peer
	switch {
	case p.live() && m.due(now, p.moved+LeaseDuration) && (own && m.self.rival.running || !own && m.mayJudge(now)):
		// The write succeeds only if the holder has not renewed since, however old this view is.
		expired := *p.lease
		expired.State = Expired
		m.request(now, p, Write, expired)
	case len(p.doubts) > 0:
		m.request(now, p, Read, Lease{ID: p.id})
	case p.lease != nil && !p.live() && !p.named && !own && m.self.active && now >= p.moved+keepEnded:
		m.request(now, p, Delete, *p.lease)
	}
}

// Hear gives the processes, by Run, that gossip calls alive.
func (m *membership) Hear(runs map[string]bool) { m.heard, m.stale = runs, true }

// Live reports whether an owner has been seen to renew within its write window.
func (m *membership) Live(now Time, o v1alpha1.Ownership) bool {
	incarnation := ParseIncarnation(o.Incarnation)
	if o.Owner == m.config.ID {
		return now < m.SafeUntil() && incarnation == m.self.incarnation
	}
	i, known := m.findPeer(o.Owner)
	return known && m.peers[i].live() && m.peers[i].lease.Incarnation == incarnation && now < m.peers[i].vouchedUntil
}

// Leases returns the live Leases of the other replicas.
func (m *membership) Leases() (leases []Lease) {
	for _, p := range m.peers {
		if p.live() && p != m.self.peer {
			leases = append(leases, *p.lease)
		}
	}
	return leases
}
