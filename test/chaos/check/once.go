package check

import (
	"slices"
	"strings"
	"time"
)

func (w *model) judgeOnce() {
	for _, a := range w.apps {
		w.judgeOperations(a)
		w.judgeDirection(a)
		for _, t := range a.objects {
			if t.hook {
				w.judgeRuns(a, t)
			}
		}
	}
}

// judgeOperations allows one operation each time that the spec comes to a content, and one for each request.
func (w *model) judgeOperations(a *app) {
	var (
		// due counts the operations that may yet begin for each content. Those by request are under nil.
		due        = map[*content]int{}
		seen       = map[string]bool{"": true}
		last       *content
		generation int64
		// unseen counts the operations that may be due to specs that the log lost.
		unseen int
	)
	for _, state := range a.states {
		app := state.got.app
		if state.got.generation > generation {
			// One lost spec is two changes: there, and back.
			unseen += 2 * int(state.got.generation-generation-1)
			generation = state.got.generation
			if app.Operation != nil {
				due[nil]++
			}
		}
		if c := a.dir.at[app.pinned()]; c != last && c != nil {
			due[c]++
			last = c
		}
		op := &app.Status.OperationState
		if seen[op.ID] {
			continue
		}
		seen[op.ID] = true
		var cause *content
		if op.Operation.InitiatedBy.Automated {
			if cause = a.dir.at[op.commit()]; cause == nil {
				w.rule(ruleOperation, broken, state, "the operation %s is for %q, which is no commit", op.ID, op.commit())
				continue
			}
		}
		v := verdictOf(due[cause] > 0, unseen > 0)
		w.rule(ruleOperation, v, state, "the operation %s is one more than the changes and requests for %q", op.ID, op.commit())
		switch v {
		case kept:
			due[cause]--
		case excused:
			unseen--
		}
	}
}

// judgeDirection demands a rollback or an unpin on record for each return to an older commit, which would run its hooks again.
func (w *model) judgeDirection(a *app) {
	set := w.timeline(ref{"fleetsets", a.Set})
	var since time.Time
	for _, c := range a.changes() {
		if c.from != nil {
			allowed := c.to.index > c.from.index || w.unpinned(a, c) || slices.ContainsFunc(set.states, func(s *write) bool {
				return s.between(since, c.received) && s.got.key.Rollback != nil && s.got.key.Release == c.got.app.Spec.Release.Name
			})
			w.rule(ruleForward, verdictOf(allowed, set.hides(since, c.received)), c.write, "it goes back from %s to %s, with no rollback on record", c.from, c.to)
		}
		since = c.since
	}
}

// operationOf returns the ID in a hook's annotation, and that with its phase. The attempt is left out.
func operationOf(hookRun string) (id, run string) {
	id, _, _ = strings.Cut(hookRun, " ")
	return id, hookRun[:max(0, strings.LastIndex(hookRun, " "))]
}

// judgeRuns demands that a hook belongs to an operation on the hub, and runs again in it only after it has failed.
func (w *model) judgeRuns(a *app, t *objectLog) {
	runs := map[string]*write{}
	for _, wr := range t.own {
		if !wr.created {
			continue
		}
		id, run := operationOf(wr.got.hookRun)
		earlier := runs[run]
		runs[run] = wr
		if earlier == nil {
			begun := a.begun(id)
			recorded := begun < len(a.states) && a.states[begun].received.Before(wr.received)
			unclear := a.hides(a.before(min(begun, a.at(wr.received)+1)), wr.received)
			w.rule(ruleHook, verdictOf(recorded, unclear), wr, "the hook runs for the operation %q, which was not on the hub", id)
			continue
		}
		failure := first(t.reports,
			func(r *write) bool { return r.got.failed && r.got.uid == earlier.got.uid },
			func(r *write) bool { return r.name == earlier.name && r.received.After(earlier.received) })
		v := failure.precedes(wr.received)
		if wr.got.hookRun == earlier.got.hookRun {
			// A retry has a new attempt.
			v = broken
		}
		if w.late(wr) || w.late(earlier) {
			v = min(v, excused)
		}
		w.rule(ruleHook, v, wr, "the hook runs as %q, and had run as %q at %s", wr.got.hookRun, earlier.got.hookRun, clock(earlier.received))
	}
}

// begun returns the index of the first state that shows an operation, or the number of states.
func (a *app) begun(id string) int {
	if i := slices.IndexFunc(a.states, func(s *write) bool { return s.got.app.Status.OperationState.ID == id }); i >= 0 && id != "" {
		return i
	}
	return len(a.states)
}
