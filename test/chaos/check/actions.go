package check

import (
	"slices"
	"time"
)

// asked reports whether someone did one of these things to the set between two times.
func (w *model) asked(set string, from, to time.Time, verbs ...Verb) bool {
	return slices.ContainsFunc(w.Actions, func(a Action) bool {
		return a.Set == set && slices.Contains(verbs, a.Verb) && a.At.After(from) && a.At.Before(to)
	})
}

// granted reports whether someone had approved or skipped the step, for what a commit gives it.
func (w *model) granted(verb Verb, s *step, sha string, by time.Time) bool {
	return slices.ContainsFunc(w.Actions, func(a Action) bool {
		return a.Verb == verb && a.Set == s.Set && a.Step == s.Number && a.At.Before(by) && s.same(a.Commit, sha)
	})
}

// pin is a Pin and the first Unpin after it. A time that has not come is never.
type pin struct {
	commit string
	// It may hold from asked to lifted, and surely holds from done to unasked.
	asked, done, unasked, lifted time.Time
}

func (w *model) pinsOf(a *app) (pins []pin) {
	orNever := func(t time.Time) time.Time {
		if t.IsZero() {
			return never
		}
		return t
	}
	for _, action := range w.Actions {
		if action.Set != a.Set || action.Cluster != a.Cluster {
			continue
		}
		if action.Verb == Pin {
			pins = append(pins, pin{action.Commit, action.At, orNever(action.Done), never, never})
		}
		for i := range pins {
			if p := &pins[i]; action.Verb == Unpin && p.unasked.Equal(never) {
				p.unasked, p.lifted = action.At, orNever(action.Done)
			}
		}
	}
	return pins
}

func (w *model) mayBePinned(a *app, from, to time.Time) bool {
	return slices.ContainsFunc(w.pinsOf(a), func(p pin) bool { return p.asked.Before(to) && p.lifted.After(from) })
}

// pinnedTo reports whether someone had asked for the app to have what a commit gives it.
func (w *model) pinnedTo(a *app, sha string, by time.Time) bool {
	return slices.ContainsFunc(w.pinsOf(a), func(p pin) bool { return p.asked.Before(by) && a.dir.at[p.commit] == a.dir.at[sha] })
}
