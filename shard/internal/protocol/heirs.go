package protocol

import "slices"

// noteSilence marks the peers whose Lease seems about to expire. This replica must have renewed its own
// since theirs was due, or else the silence may be the hub's.
func (m *membership) noteSilence(now Time) {
	for _, p := range m.peers {
		silent := p != m.self.peer && p.live() && m.due(now, p.moved+Late) &&
			(p.silent || m.mayJudge(now) && m.self.renewed >= p.moved+RenewEvery+retryAfter)
		if silent != p.silent {
			p.silent, m.stale = silent, true
		}
	}
}

func (m *membership) isSilent(id string) bool {
	i, known := m.findPeer(id)
	return known && m.peers[i].silent
}

// heirs returns where objects that are now placed on targets will be, once the silent replicas have expired.
func (m *Machine) heirs(objects []*Object, targets []string) []string {
	staying := slices.DeleteFunc(slices.Clone(m.replicas), func(r Replica) bool { return m.isSilent(r.ID) })
	if len(staying) == len(m.replicas) {
		return targets
	}
	return Place(m.ring, staying, objects)
}

// stepPreparation prepares the keys of a silent owner, and ends any preparation once another replica has the key and renews.
func (k *keyTable) stepPreparation(e *entry, free bool) {
	id, owner := k.members.config.ID, e.Ownership.Owner
	expected := e.prepared && (free || owner == id) || e.heir == id && k.members.isSilent(owner)
	k.setPrepared(e, expected && k.members.self.active && k.mayClaim(e))
}

func (k *keyTable) setPrepared(e *entry, prepared bool) {
	switch {
	case prepared && !e.prepared:
		k.do(Prepare{e.Key})
	case !prepared && e.prepared:
		k.do(Forgo{e.Key})
	}
	e.prepared = prepared
}
