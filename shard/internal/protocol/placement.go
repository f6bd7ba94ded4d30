package protocol

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"flotilla.dev/flotilla/shard/internal/ring"
)

// Rank ranks replicas. A key goes to one of the best rank among those that it allows.
type Rank int

// The standings, best first.
const (
	// Member replicas have a live Lease and are alive in gossip: they are the ring.
	Member Rank = iota
	// Unheard replicas have a live Lease only.
	Unheard
	// Draining replicas keep only the keys that no other can take.
	Draining
)

// Replica is a replica that can take keys.
type Replica struct {
	ID     string
	Labels labels.Set
	Rank   Rank
}

// Replica ranks the holder of an Active Lease.
func (l *Lease) Replica(heard bool) Replica {
	r := Replica{ID: l.ID, Labels: l.Labels}
	if l.Drain {
		r.Rank = Draining
	} else if !heard {
		r.Rank = Unheard
	}
	return r
}

// Candidates returns the replicas among which the ring chooses for a key.
func Candidates(replicas []Replica, o *Object) (ids []string) {
	best := Draining
	for _, r := range replicas {
		if r.Rank > best || !o.Allows(r.Labels) {
			continue
		}
		if r.Rank < best {
			best, ids = r.Rank, ids[:0]
		}
		ids = append(ids, r.ID)
	}
	return ids
}

// Place returns the replica for each of the objects, which are of one kind. Each kind is balanced
// by itself, so that a new set moves no cluster.
func Place(r *ring.Ring, replicas []Replica, objects []*Object) []string {
	members := Candidates(replicas, &Object{})
	items := make([]ring.Item, len(objects))
	for i, o := range objects {
		// The name leaves out the UID, so that an object that is made again stays where its cache is.
		items[i] = ring.Item{Name: o.Key.String(), Weight: o.Weight, Candidates: members}
		if o.Selector != nil {
			items[i].Candidates = Candidates(replicas, o)
		}
	}
	return r.Place(len(members), items)
}

func (m *Machine) place() {
	if m.stale {
		m.changes++
		m.listReplicas()
	} else if !m.unplaced {
		return
	}
	m.stale, m.unplaced = false, false
	for rest := m.keys; len(rest) > 0; {
		var objects []*Object
		for _, e := range rest {
			if e.Key.Kind == rest[0].Key.Kind {
				objects = append(objects, &e.Object)
			}
		}
		targets := Place(m.ring, m.replicas, objects)
		heirs := m.heirs(objects, targets)
		for i, target := range targets {
			e := rest[i]
			candidates := Candidates(m.replicas, &e.Object)
			e.target, e.heir = target, heirs[i]
			e.next = m.ring.First(e.Key.String(), func(id string) bool { return id != target && slices.Contains(candidates, id) })
		}
		rest = rest[len(objects):]
	}
}

func (m *Machine) listReplicas() {
	var ids []string
	m.replicas, m.unheard = nil, nil
	for _, p := range m.peers {
		own := p == m.self.peer
		if !p.live() || p.lease.State == Leaving || own && (!m.self.active || m.self.leaving) {
			continue
		}
		heard := own || m.heard[p.lease.Run]
		if !heard {
			m.unheard = append(m.unheard, p.id)
		}
		m.replicas, ids = append(m.replicas, p.lease.Replica(heard)), append(ids, p.id)
	}
	if !m.ring.Covers(ids) {
		m.ring = ring.New(ids)
	}
}
