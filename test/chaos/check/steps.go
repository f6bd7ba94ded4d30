package check

import (
	"slices"
	"time"
)

// step is one step of a set, with the apps that were there from the start.
type step struct {
	Step
	apps []*app
}

func (w *model) readSteps() {
	w.steps = map[string][]*step{}
	for _, a := range w.apps {
		if w.stepOf(a) == nil {
			s := &step{Step: Step{Set: a.Set, Number: a.Step}}
			if i := slices.IndexFunc(w.Steps, func(gated Step) bool { return gated.Set == a.Set && gated.Number == a.Step }); i >= 0 {
				s.Step = w.Steps[i]
			}
			w.steps[a.Set] = append(w.steps[a.Set], s)
		}
		if s := w.stepOf(a); !a.Joins {
			s.apps = append(s.apps, a)
		}
	}
}

func (w *model) stepOf(a *app) *step {
	if i := slices.IndexFunc(w.steps[a.Set], func(s *step) bool { return s.Number == a.Step }); i >= 0 {
		return w.steps[a.Set][i]
	}
	return nil
}

func (w *model) earlier(a *app) []*step {
	return slices.DeleteFunc(slices.Clone(w.steps[a.Set]), func(s *step) bool { return s.Number >= a.Step })
}

// same reports whether two commits give the step the same content.
func (s *step) same(one, other string) bool {
	return !slices.ContainsFunc(s.apps, func(a *app) bool { return a.dir.at[one] != a.dir.at[other] })
}

// proof returns when an app had first proved what a commit gives it.
type proof func(a *app, sha string) moment

// passed judges whether a step had proved a commit by some time, or had a waiver on record: a skip
// of that content, a pin of the app's cluster, or room under maxFailures. Some app must prove it.
func (w *model) passed(s *step, sha string, by time.Time, proved proof) (worst finding) {
	if w.granted(Skip, s, sha, by) {
		return worst
	}
	var findings []finding
	excusable := s.MaxFailures
	for _, a := range s.apps {
		f := finding{proved(a, sha).precedes(by), a.Name}
		if c := a.dir.at[sha]; f.verdict != kept && c != nil && w.mayBePinned(a, c.committed, by) {
			excusable++
		}
		findings = append(findings, f)
	}
	slices.SortStableFunc(findings, func(a, b finding) int { return int(a.verdict - b.verdict) })
	return findings[max(0, len(findings)-1-excusable)]
}

// waivable reports whether a verdict on the step may rest on a waiver.
func (w *model) waivable(s *step, by time.Time) bool {
	return s.MaxFailures > 0 || w.asked(s.Set, time.Time{}, by, Skip)
}
