package protocol

import (
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// SafeUntil is the moment from which every write must be refused.
func (m *Machine) SafeUntil() Time {
	if !m.self.active {
		return 0
	}
	return m.self.safeUntil
}

// Done reports whether Leave has finished.
func (m *Machine) Done() bool { return m.self.done }

// Rival reports whether another process holds this replica's Lease, and whether it has gone on
// renewing for so long that it is no predecessor on its way out.
func (m *Machine) Rival() (held, lasting bool) {
	s := &m.self
	return s.rival.running, s.rival.running && s.moved-s.rival.since >= LeaseDuration
}

// Changes grows whenever the answers of Live, First, Leases or Vacancy may have changed.
func (m *Machine) Changes() int { return m.changes }

// Live reports whether an owner has been seen to renew within its write window.
func (m *Machine) Live(now Time, o v1alpha1.Ownership) bool {
	incarnation := ParseIncarnation(o.Incarnation)
	if o.Owner == m.config.ID {
		return now < m.SafeUntil() && incarnation == m.self.incarnation
	}
	i, known := m.findPeer(o.Owner)
	return known && m.peers[i].live() && m.peers[i].lease.Incarnation == incarnation && now < m.peers[i].vouchedUntil
}

// Vacancy reports whether an object is sure to have no writer, and whether any replica could take it.
func (m *Machine) Vacancy(now Time, o *Object) (vacant, takers bool) {
	vacant = o.Ownership.Owner == ""
	if i, known := m.findPeer(o.Ownership.Owner); known {
		vacant, _ = m.peers[i].ended(now, ParseIncarnation(o.Ownership.Incarnation))
	}
	// A replica that never got as far as a Lease may not have seen the others'.
	return vacant && m.self.began, len(Candidates(m.replicas, o)) > 0
}

// First reports whether this replica may write and is first on the ring for name.
func (m *Machine) First(now Time, name string) bool {
	members := Candidates(m.replicas, &Object{})
	return now < m.SafeUntil() && m.ring.First(name, func(id string) bool { return slices.Contains(members, id) }) == m.config.ID
}

// Leases returns the live Leases of the other replicas.
func (m *Machine) Leases() (leases []Lease) {
	for _, p := range m.peers {
		if p.live() && p != m.self.peer {
			leases = append(leases, *p.lease)
		}
	}
	return leases
}

// Names returns the names of the known keys of a kind.
func (m *Machine) Names(kind string) (names []string) {
	for _, e := range m.keys {
		if e.Key.Kind == kind {
			names = append(names, e.Key.Name)
		}
	}
	return names
}

// Census counts what the replica sees. Its maps are by kind.
type Census struct {
	Replicas       map[Rank]int
	Owned, Unowned map[string]int
	Load           map[string]int64
}

// Count takes a census. A key is unowned unless its owner is Live.
func (m *Machine) Count(now Time) Census {
	c := Census{map[Rank]int{}, map[string]int{}, map[string]int{}, map[string]int64{}}
	for _, r := range m.replicas {
		c.Replicas[r.Rank]++
	}
	for _, e := range m.keys {
		if e.serving() {
			c.Owned[e.Key.Kind]++
			c.Load[e.Key.Kind] += e.Weight
		}
		if !m.Live(now, e.Ownership) {
			c.Unowned[e.Key.Kind]++
		}
	}
	return c
}
