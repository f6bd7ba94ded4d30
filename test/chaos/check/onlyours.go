package check

import (
	"slices"
	"time"
)

func (w *model) judgeOnlyOurs() {
	for _, wr := range w.memberWrites {
		switch {
		case wr.outcome != accepted || !wr.deletes() || wr.data:
		case wr.object == nil:
			w.rule(ruleOurs, broken, wr.write, "no commit ever held this object")
		default:
			w.rule(ruleOurs, wr.object.applied(wr.got.uid, wr.received), wr.write, "flotilla never applied the object with the UID %s", wr.got.uid)
			if !wr.object.hook {
				w.judgeUnwanted(wr)
			}
		}
	}
	for _, wr := range w.hubWrites {
		if wr.outcome == accepted && wr.deletes() && wr.resource == "fleetapps" && slices.ContainsFunc(w.apps, func(a *app) bool { return a.Name == wr.name }) {
			w.rule(ruleUnwanted, broken, wr, "the app's set still generates it")
		}
	}
}

// applied judges whether flotilla had applied the very object with this UID.
func (t *objectLog) applied(uid string, by time.Time) verdict {
	var made time.Time
	if i := slices.IndexFunc(t.foreign, func(w *write) bool { return w.created && w.got.uid == uid }); i >= 0 {
		made = t.foreign[i].received
	}
	return first(t.own,
		func(w *write) bool { return w.applies() && w.got.uid == uid },
		func(w *write) bool { return !w.deletes() && w.received.After(made) },
	).precedes(by)
}

// judgeUnwanted demands that some spec which the owner may be acting on lacks the object. That is any
// since the last for which it has recorded an operation.
func (w *model) judgeUnwanted(wr memberWrite) {
	a := wr.app
	from := max(0, a.at(wr.received))
	for from > 0 && !a.operates(a.states[from]) {
		from--
	}
	dropped := slices.ContainsFunc(a.states[from:], func(s *write) bool {
		c := a.dir.at[s.got.app.pinned()]
		if c == nil || !s.received.Before(wr.received) {
			return false
		}
		_, wanted := c.objects[wr.object.ref]
		return !wanted
	})
	unclear := w.late(wr.write) || slices.ContainsFunc(a.lost, func(s *write) bool { return !s.status && s.between(a.before(from), wr.received) })
	w.rule(ruleUnwanted, verdictOf(dropped, unclear), wr.write, "the release of %s holds this object", a.Name)
}

// operates reports whether a state's operation is for its spec.
func (a *app) operates(s *write) bool {
	c := a.dir.at[s.got.app.pinned()]
	return c != nil && c == a.dir.at[s.got.app.Status.OperationState.commit()]
}
