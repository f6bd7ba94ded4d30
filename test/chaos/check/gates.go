package check

import (
	"slices"
	"time"
)

// change is a state in which an app's spec has come to other content.
type change struct {
	*write
	sha      string
	from, to *content
	// since is a time before which the spec did not have it.
	since time.Time
}

func (a *app) changes() (changes []change) {
	var last *content
	for i, state := range a.states {
		sha := state.got.app.pinned()
		if c := a.dir.at[sha]; c != nil && c != last {
			changes = append(changes, change{state, sha, last, c, a.before(i)})
			last = c
		}
	}
	return changes
}

// judgeGates takes the hub's word: an app is given content only when its gates are open for it. A
// rollback, an unpin and a join pass too, since they go to what the gates once let through.
func (w *model) judgeGates(a *app) {
	for _, c := range a.changes() {
		if w.judgePins(a, c); w.pinnedTo(a, c.sha, c.received) {
			continue
		}
		for _, s := range w.earlier(a) {
			w.judgeProof(s, c)
		}
		if s := w.stepOf(a); s.Approval {
			w.rule(ruleApproval, require(w.granted(Approve, s, c.sha, c.received) || w.granted(Skip, s, c.sha, c.received)), c.write,
				"it has %s, which nobody had approved for step %d", c.to, s.Number)
		}
	}
}

// clockSlack allows for a replica's estimate of the hub's clock, which it reads to the second.
const clockSlack = time.Second

func (w *model) judgeProof(s *step, c change) {
	rule := ruleGate
	if w.waivable(s, c.received) {
		rule = ruleWaiver
	}
	f := w.passed(s, c.sha, c.received, (*app).proved)
	w.rule(rule, f.verdict, c.write, "it has the commit %s, which %s of an earlier step had not proved", short(c.sha), f.part)
	if f.verdict != broken && s.Soak > 0 && !w.granted(Skip, s, c.sha, c.received) {
		f = w.passed(s, c.sha, c.received.Add(clockSlack-s.Soak), (*app).proved)
		w.rule(ruleSoak, f.verdict, c.write, "it has the commit %s, which %s had not yet run for %s", short(c.sha), f.part, s.Soak)
	}
}

// judgePins demands that a pinned app gets nothing but its pin.
func (w *model) judgePins(a *app, c change) {
	for _, p := range w.pinsOf(a) {
		if c.between(p.asked, p.unasked) {
			unclear := c.received.Before(p.done) || w.late(c.write) || a.hides(c.since, c.received)
			w.rule(rulePin, verdictOf(a.dir.at[p.commit] == c.to, unclear), c.write, "it has %s, and is pinned to %s", c.to, short(p.commit))
		}
	}
}

// judgeRollbacks demands that content which a rollback took from an app stays away until someone asks for it.
func (w *model) judgeRollbacks(a *app) {
	taken := map[*content]time.Time{}
	for _, c := range a.changes() {
		at, wasTaken := taken[c.to]
		if len(taken) > 0 {
			asked := w.asked(a.Set, c.to.committed, c.received, Retry) || w.asked(a.Set, at, c.received, Rollback) || w.pinnedTo(a, c.sha, c.received)
			w.rule(ruleRollback, require(!wasTaken || asked), c.write, "it has %s again, which was rolled back at %s", c.to, clock(at))
		}
		if c.from != nil && c.to.index < c.from.index && !w.unpinned(a, c) {
			taken[c.from] = c.received
		}
	}
}

// unpinned reports whether a change may be the return from a pin.
func (w *model) unpinned(a *app, c change) bool {
	return slices.ContainsFunc(w.pinsOf(a), func(p pin) bool { return p.unasked.Before(c.received) && a.dir.at[p.commit] == c.from })
}

// judgeJoin demands that a cluster which joins gets only commits that describe it.
func (w *model) judgeJoin(a *app) {
	last := ""
	for _, state := range a.states {
		if sha := state.got.app.pinned(); sha != last {
			w.rule(ruleJoin, require(a.dir.at[sha] != nil), state, "it has the commit %s, which is older than its cluster's file", short(sha))
			last = sha
		}
	}
}

// judgeStanding demands that a step does not ask again for an approval that it has, for as long as
// commits change only other steps and nobody steers.
func (w *model) judgeStanding(s *step) {
	for _, approval := range w.Actions {
		if approval.Verb != Approve || approval.Set != s.Set || approval.Step != s.Number || approval.Done.IsZero() {
			continue
		}
		approved, until := slices.IndexFunc(w.Commits, func(c Commit) bool { return c.SHA == approval.Commit }), never
		if i := slices.IndexFunc(w.Commits[approved+1:], func(c Commit) bool { return !s.same(c.SHA, approval.Commit) }); i >= 0 {
			until = w.Commits[approved+1+i].At
		}
		for _, state := range w.timeline(ref{"fleetsets", s.Set}).states {
			if state.between(approval.Done, until) && !w.asked(s.Set, approval.At, state.received, Rollback, Retry, Pin, Unpin, Join) {
				w.rule(ruleStanding, require(state.got.key.WaitingFor.Reason != "Approval"), state,
					"it waits for an approval, and step %d was approved with the same content at %s", s.Number, clock(approval.Done))
			}
		}
	}
}
