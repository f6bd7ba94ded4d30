package health

import (
	"cmp"
	"slices"
	"strings"
)

var (
	// summaries are the conditions that sum up the others, the most telling first.
	summaries = []string{"ready", "available", "healthy", "succeeded"}
	// Milestones are passed on the way, and so do not say that the object has arrived.
	milestones = wordSet("created initialized scheduled started submitted")
	// Activities may be False in an object that works: it is idle, or has finished.
	activities = wordSet("active running enabled idle current")
)

// readConditions reads a list of conditions, or a map of them by type. top says that they are the
// object's own, and not those of a part.
func (e *evidence) readConditions(at fieldPath, value any, top bool) {
	conditions := conditionsIn(value, e.obj)
	var summary condition
	for _, name := range summaries {
		if i := slices.IndexFunc(conditions, func(c condition) bool { return strings.EqualFold(c.kind, name) }); i >= 0 {
			summary = conditions[i]
			// Of equally grave findings the first gives the cause, and this one says most.
			conditions[0], conditions[i] = conditions[i], conditions[0]
			break
		}
	}
	for _, c := range conditions {
		s, whole := c.sense(summary)
		switch {
		case s == unclear:
			e.passOver(unreadField{path: at, condition: c, value: value})
		case c.stale && (s != good || whole):
			e.add(busy, unobserved(e.obj).Message)
		case !c.stale:
			e.add(s, c.cause())
			e.whole = e.whole || top && whole && s == good
		}
	}
}

// sense says what a condition tells, given the one that sums up the others, and whether that is of
// the whole object.
func (c condition) sense(summary condition) (s sense, whole bool) {
	words := wordsOf(c.kind)
	if len(words) == 0 {
		return unclear, false
	}
	last, fine := words[len(words)-1], summary.is("True")
	if len(words) == 2 && isNegation(words[0]) && vocabulary[last] == good {
		opposite := map[string]string{"True": "False", "False": "True"}
		c.kind, c.status = last, cmp.Or(opposite[c.status], c.status)
		return c.sense(summary)
	}
	kind := senseOf(c.kind)
	if (vocabulary[last] == good || milestones[last]) && kind != bad && !slices.Contains(words, "partially") && !slices.ContainsFunc(words, isNegation) {
		kind = good
	}
	whole = len(words) == 1 && kind == good && !milestones[last] && !activities[last]
	switch {
	case last == "warning" || last == "warnings":
		return unclear, false
	case kind == good:
		return c.senseOfGoal(last, whole, fine), whole
	case c.status != "True" && kind == busy && c.failed():
		return bad, false
	case c.status == "False" && kind == bad:
		return good, false
	case c.status != "True" && !fine && kind == unclear && c.failed():
		return bad, false
	case c.status != "True":
		return unclear, false
	case kind == busy && senseOf(c.reason) == good:
		// As in a Deployment, which stays Progressing once it is done.
		return unclear, false
	case kind == busy && fine && c.changed != "" && c.changed < summary.changed && last != "progressing" && last != "reconciling":
		// Some operators keep their conditions as a log, in which Creating stays True.
		return unclear, false
	}
	return kind, false
}

// senseOfGoal reads a condition that is True when all is well.
func (c condition) senseOfGoal(last string, whole, fine bool) sense {
	switch {
	case c.status == "True" && whole && lastWord(c.reason) == "failed" && senseOf(c.reason) == bad:
		return bad
	case c.status == "True" && (milestones[last] && !strings.Contains(c.reason, "Success") || last == "running" && (c.reason == "" || c.reason == c.kind)):
		return unclear
	case c.status == "True":
		return good
	case c.status == "False" && c.failed():
		return bad
	case activities[last], fine && !whole, fine && c.status != "False":
		// The summary knows better which parts matter.
		return unclear
	case senseOf(c.reason) == paused:
		return paused
	}
	return busy
}

// failed reports whether a condition's severity or reason tells of a fault, and not of a wait.
func (c condition) failed() bool {
	if c.severity != "" {
		return c.severity == "Error"
	}
	return senseOf(cmp.Or(c.reason, c.message)) == bad
}
