package check

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// tale goes on from newStory. It must break exactly the rules in breaks, and be excused by those in excuses.
type tale struct {
	name            string
	breaks, excuses []Rule
	tell            func(*story)
}

func only(rules ...Rule) []Rule { return rules }

var tales = slices.Concat(earlyWriteTales, gateTales, oneWriterTales, onceTales, onlyOursTales, trueStatusTales)

func TestTales(t *testing.T) {
	for _, tale := range tales {
		t.Run(tale.name, func(t *testing.T) {
			s := newStory(t)
			tale.tell(s)
			report := s.judge()
			for _, tally := range report.Tallies {
				broke := slices.ContainsFunc(report.Violations, func(v Violation) bool { return v.Rule == tally.Rule })
				if want := slices.Contains(tale.breaks, tally.Rule); broke != want {
					t.Errorf("the rule %q is broken: %t, want %t\n%v", tally.Name, broke, want, report.Violations)
				}
				if slices.Contains(tale.excuses, tally.Rule) && tally.Excused == 0 {
					t.Errorf("the rule %q excused nothing\n%s", tally.Name, report)
				}
			}
		})
	}
}

func TestSomeTaleBreaksEachRule(t *testing.T) {
	for _, rule := range rules {
		if !slices.ContainsFunc(tales, func(tale tale) bool { return slices.Contains(tale.breaks, rule) }) {
			t.Errorf("no tale breaks the rule %q", rule.Name)
		}
	}
}

func goodRun(t *testing.T) *story {
	s := newStory(t)
	s.writeSecret("b25l")
	s.rollOut("2")
	s.failOver("dev")
	s.writeSecret("b25l")
	s.rollOut("3")
	return s
}

func TestAGoodRunPassesWithNoExcuse(t *testing.T) {
	report := goodRun(t).judge()
	if err := report.Err(); err != nil {
		t.Error(err)
	}
	if slices.ContainsFunc(report.Tallies, func(t Tally) bool { return t.Excused > 0 }) {
		t.Errorf("no line is missing, and yet:\n%s", report)
	}
}

func TestARunThatExercisesNothingFailsEveryPromise(t *testing.T) {
	err := emptyStory(t).judge().Err()
	for _, promise := range Promises {
		if err == nil || !strings.Contains(err.Error(), string(promise)) {
			t.Errorf("got %v, which does not name %q", err, promise)
		}
	}
}

func TestARunWithoutAFailoverOrAPruneFails(t *testing.T) {
	err := newStory(t).judge().Err()
	for _, promise := range []Promise{OneWriter, OnlyOurs} {
		if err == nil || !strings.Contains(err.Error(), string(promise)) {
			t.Errorf("got %v, which does not name %q", err, promise)
		}
	}
}

func TestAGoodRunPassesAtEveryInstant(t *testing.T) {
	s := goodRun(t)
	h := s.history
	for h.Until = h.Commits[0].At; h.Until.Before(s.now); h.Until = h.Until.Add(10 * time.Millisecond) {
		if report, err := Judge(h); err != nil || len(report.Violations) > 0 {
			t.Fatalf("at %s: %v %v", clock(h.Until), err, report.Violations)
		}
	}
}
