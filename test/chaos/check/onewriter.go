package check

import (
	"slices"
	"time"
)

func (w *model) judgeOneWriter() {
	for _, wr := range w.memberWrites {
		w.judgeClaim(wr.write, wr.log, ref{"fleetclusters", wr.cluster})
		w.judgeGuard(wr.write)
	}
	for _, wr := range w.hubWrites {
		w.judgeHubWrite(wr)
	}
	for key, t := range w.hub {
		switch key.resource {
		case "fleetclusters":
			for _, l := range w.lives[key] {
				w.judgeVacancies(l, t)
			}
			w.judgeTakeovers(t)
		case "fleetsets":
			w.judgeTakeovers(t)
		case "leases":
			w.judgeExpiries(t)
		}
	}
}

// judgeHubWrite holds an app's status to its cluster's claim and its spec to either that or its
// set's. Without a claim, a replica may only say that it does not know.
func (w *model) judgeHubWrite(wr *write) {
	i := slices.IndexFunc(w.apps, func(a *app) bool { return wr.resource == "fleetapps" && a.Name == wr.name })
	switch {
	case i < 0 && wr.claim == (claim{}):
	case i < 0:
		w.judgeClaim(wr, w.Hub, wr.claim.key)
	case wr.status && wr.claim == (claim{}):
		if wr.outcome == accepted {
			status := &wr.got.app.Status
			w.rule(ruleClaim, require(status.Sync.Status == "Unknown" && status.Health.Status == "Unknown"), wr,
				"it names no claim, and says %s and %s", status.Sync.Status, status.Health.Status)
		}
	case wr.status || wr.claim.key.resource == "fleetclusters":
		w.judgeClaim(wr, w.Hub, ref{"fleetclusters", w.apps[i].Cluster})
	default:
		w.judgeClaim(wr, w.Hub, ref{"fleetsets", w.apps[i].Set})
	}
}

// judgeClaim counts refused writes too: that the server stopped one is no credit to the fence.
func (w *model) judgeClaim(wr *write, log *Log, key ref) {
	if wr.claim.key != key {
		w.rule(ruleClaim, broken, wr, "it needs a claim on %s", key)
		return
	}
	if t := w.tenure(wr); t != nil && t.owner != "" {
		w.rule(ruleClaim, require(t.owner == wr.claim.replica), wr, "the hub gave that epoch to %s", t.owner)
	} else {
		line := w.timeline(key)
		then := line.at(wr.received)
		next := slices.IndexFunc(line.states, func(s *write) bool {
			return s.got.key.Epoch >= wr.claim.epoch && (then < 0 || s.got.uid == line.states[then].got.uid)
		})
		if next < 0 {
			next = len(line.states)
		}
		w.rule(ruleClaim, verdictOf(false, line.hides(line.before(next), wr.received)), wr, "the hub gave that epoch to nobody")
	}

	ended := w.ended(wr)
	switch {
	case ended.Equal(never):
		// Only a claim that has ended puts the fence to the test.
	case !wr.received.After(ended):
		w.rule(ruleFence, kept, wr, "")
	case wr.sent != nil && w.made[log][wr.sent.revision].After(ended):
		w.rule(ruleFence, broken, wr, "the claim had ended at %s, and the write builds on a change made after that", clock(ended))
	default:
		w.rule(ruleFence, verdictOf(false, w.mayBeOnItsWay(wr, ended)), wr, "the claim had ended at %s, and nothing held the write up", clock(ended))
	}
}

// judgeGuard demands the preconditions that make a late write harmless, of every write, since any may be late.
func (w *model) judgeGuard(wr *write) {
	if wr.sent != nil && wr.verb != "create" && wr.resource != "namespaces" {
		w.rule(ruleGuard, require(wr.sent.revision != 0 && (wr.sent.uid != "" || !wr.deletes())), wr, "it lacks the resourceVersion, or the UID of what it deletes")
	}
}

// judgeTakeovers demands that a key changes hands only once released, or when its owner's Lease has ended.
func (w *model) judgeTakeovers(t *timeline) {
	for i := 1; i < len(t.states); i++ {
		state := t.states[i]
		was, is := t.states[i-1].got.key, state.got.key
		if was.Epoch == 0 || state.got.uid != t.states[i-1].got.uid || is.Owner == "" || is.Epoch == was.Epoch && is.Incarnation == was.Incarnation {
			continue
		}
		if is.Epoch <= was.Epoch {
			w.rule(ruleTakeover, broken, state, "%s takes the key at epoch %d, which had been reached before", is.Owner, is.Epoch)
			continue
		}
		old := w.terms[was.Incarnation]
		free := was.Owner == "" || was.Incarnation == is.Incarnation || old != nil && old.ended.Before(state.received)
		unclear := t.hides(t.before(i), state.received) || old == nil || old.lease.hides(old.renewed, state.received)
		w.rule(ruleTakeover, verdictOf(free, unclear), state, "%s takes the key from %s, whose Lease had not ended", is.Owner, was.Owner)
	}
}

// judgeExpiries demands that a Lease is ended by another only after it has stood still for its duration.
func (w *model) judgeExpiries(t *timeline) {
	// The replicas' monotonic clocks may run a little faster than the wall clock.
	const slew = 100 * time.Millisecond
	var renewal *write
	for _, state := range t.states {
		l := state.got.lease
		if state.by != flotilla {
			continue
		}
		if l.state == "Expired" && renewal != nil && !renewal.got.lease.ended() {
			silence := state.answered.Sub(renewal.received)
			w.rule(ruleExpiry, require(silence+slew >= time.Duration(l.seconds)*time.Second), state, "it ends a Lease that was renewed %s before", silence)
		}
		renewal = state
	}
}

// judgeVacancies demands that a cluster whose owner has gone does not go on reading Connected.
func (w *model) judgeVacancies(l life, t *timeline) {
	for epoch, held := range l.tenures {
		gone := held.ended
		if term := w.terms[held.incarnation]; term != nil && term.renewed.Before(gone) {
			gone = term.renewed
		}
		due := gone.Add(patience)
		i := t.at(due)
		if !w.attended(gone) || i < 0 {
			continue
		}
		s := t.states[i].got.key
		w.rule(ruleVacancy, verdictOf(t.states[i].got.uid != l.uid || s.Epoch != epoch || s.Connection.State != "Connected", t.hides(t.states[i].received, due)), t.states[i],
			"it still read Connected at %s, and its owner had gone at %s", clock(due), clock(gone))
	}
}
