package protocol

import (
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func (k *keyTable) stepKeys(now Time) {
	for _, p := range k.members.peers {
		p.named, p.doubts = false, p.doubts[:0]
	}
	k.stepGathering(now)
	k.swaps = 0
	for _, e := range k.keys {
		if e.swap != nil {
			k.swaps++
		}
		if e.unnoted && e.Ownership.Owner != "" {
			k.members.peer(e.Ownership.Owner).claimed = now
		}
		e.unnoted = false
	}
	for _, e := range k.keys {
		free := k.vacant(now, e)
		k.stepPreparation(e, free)
		if e.serving() && e.held != e.Ownership {
			// Only an edit by hand takes a key from a live incarnation.
			k.revoke(e)
		}
		switch {
		case !k.members.self.active || e.swap != nil:
		case e.serving():
			if !e.stopping && k.mustGiveUp(now, e) {
				e.stopping = true
				k.do(Stop{e.Key})
			}
		case e.Ownership.Owner == k.members.config.ID && e.incarnation == k.members.self.incarnation:
			k.stepUnserved(now, e)
		case e.free.track(now, free) && k.mayClaim(e) && k.due(now, e.retryAt) && k.hasTurn(now, e):
			if k.claim(e); e.swap == nil {
				// It waits behind other claims.
				k.setPrepared(e, true)
			}
		}
	}
}

func (e *entry) serving() bool { return e.held.Owner != "" }

// vacant reports whether nobody can write for a key, and notes what must be found out to tell.
func (k *keyTable) vacant(now Time, e *entry) bool {
	if e.Ownership.Owner == "" {
		return true
	}
	p := k.members.peer(e.Ownership.Owner)
	p.named = true
	ended, known := p.ended(now, e.incarnation)
	if !known && !slices.Contains(p.doubts, e.incarnation) {
		p.doubts = append(p.doubts, e.incarnation)
	}
	return ended
}

// stepUnserved settles a key that names this incarnation and is not being served. It is never just
// taken up again: a release whose answer was lost may still land, unless the epoch has moved on.
func (k *keyTable) stepUnserved(now Time, e *entry) {
	switch {
	case !k.due(now, e.retryAt):
	case e.target == k.members.config.ID:
		k.claim(e)
	default:
		k.swap(e, v1alpha1.Ownership{Epoch: e.Ownership.Epoch})
	}
}

func (k *keyTable) mayClaim(e *entry) bool {
	return !k.members.self.leaving && e.Allows(k.members.config.Labels)
}

func (k *keyTable) mustGiveUp(now Time, e *entry) bool {
	if !e.misplaced.track(now, e.target != k.members.config.ID) {
		return false
	}
	if !k.mayClaim(e) {
		return true
	}
	target := k.members.peer(e.target)
	if now-target.moved > Late {
		return false
	}
	if k.members.self.lease.Drain && !target.lease.Drain {
		return true
	}
	// Two replicas whose rings differ could pass a key back and forth for ever.
	if !e.misplaced.track(now, slices.Equal(k.members.unheard, target.lease.Unheard) && target.lease.Placement == k.members.self.lease.Placement) {
		return false
	}
	if len(k.members.unheard) > 0 {
		return k.due(now, e.misplaced.since+settleInDoubt)
	}
	return k.due(now, e.misplaced.since+settle)
}

func (k *keyTable) claim(e *entry) {
	k.swap(e, v1alpha1.Ownership{Owner: k.members.config.ID, Incarnation: k.members.self.incarnation.String(), Epoch: e.Ownership.Epoch + 1})
}

// swap leaves the key to a later step while too many are under way. That step decides anew, where a
// queue would go on with what an older ring wanted.
func (k *keyTable) swap(e *entry, to v1alpha1.Ownership) {
	if k.swaps >= maxSwaps {
		return
	}
	k.swaps++
	e.swap = &Swap{Key: e.Key, From: e.Ownership, To: to}
	// Kept apart from the stopwatch, which the watch may reset before the answer comes.
	e.freeWhenSent = e.free
	k.do(*e.swap)
}

// SwapDone answers a Swap. If it was Observed, current is the ownership that the hub held.
func (k *keyTable) SwapDone(now Time, s Swap, outcome Outcome, current v1alpha1.Ownership) {
	k.members.checkIncarnation(now)
	i, known := k.findKey(s.Key)
	// A key that went and came back may have a later swap on its way, which could undo this one.
	if !known || k.keys[i].swap == nil || *k.keys[i].swap != s {
		return
	}
	e := k.keys[i]
	e.swap = nil
	switch {
	case outcome == Failed:
		e.retryAt = now + retryAfter
	case outcome == Observed && e.Ownership == s.From:
		e.setOwnership(current)
	case outcome == Observed:
		e.advance(current)
	default:
		e.advance(s.To)
		if k.members.self.active && !k.members.self.leaving && e.Ownership == s.To && e.incarnation == k.members.self.incarnation {
			k.serve(now, e)
		}
	}
}

func (k *keyTable) serve(now Time, e *entry) {
	e.held, e.misplaced = e.Ownership, stopwatch{}
	serve := Serve{Key: e.Key, Ownership: e.held}
	if e.freeWhenSent.running {
		serve.Waited = now - e.freeWhenSent.since
	}
	k.do(serve)
}

// Stopped says that the work under a claim has ended, and that none of its writes is on its way.
func (k *keyTable) Stopped(now Time, key Key, claim v1alpha1.Ownership) {
	i, known := k.findKey(key)
	if !known || k.keys[i].held != claim {
		return
	}
	e := k.keys[i]
	if !e.stopping {
		// Work that ends unasked is started again, but not in a tight loop.
		e.retryAt = now + RenewEvery
	}
	e.held, e.stopping = v1alpha1.Ownership{}, false
}

func (k *keyTable) revoke(e *entry) {
	if e.serving() {
		e.held, e.stopping = v1alpha1.Ownership{}, false
		// Work that the caller has not been told of yet must never start.
		k.actions = slices.DeleteFunc(k.actions, func(a Action) bool {
			serve, ok := a.(Serve)
			return ok && serve.Key == e.Key
		})
		k.do(Revoke{e.Key})
	}
}

func (k *keyTable) revokeAll() {
	for _, e := range k.keys {
		k.revoke(e)
		e.free = stopwatch{}
	}
}

// busy reports whether some key is being served, claimed or released.
func (k *keyTable) busy() bool {
	return slices.ContainsFunc(k.keys, func(e *entry) bool { return e.serving() || e.swap != nil })
}
