package check

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// scenario goes on from newRecording. It must break exactly the rules in breaks, and be excused by those in excuses.
type scenario struct {
	name            string
	breaks, excuses []Rule
	play            func(*recording)
}

func only(rules ...Rule) []Rule { return rules }

var scenarios = slices.Concat(earlyWriteScenarios, gateScenarios, oneWriterScenarios, onceScenarios, onlyOursScenarios, trueStatusScenarios)

func TestScenarios(t *testing.T) {
	for _, scenario := range scenarios {
		t.Run(scenario.name, func(t *testing.T) {
			s := newRecording(t)
			scenario.play(s)
			report := s.judge()
			for _, tally := range report.Tallies {
				broke := slices.ContainsFunc(report.Violations, func(v Violation) bool { return v.Rule == tally.Rule })
				if want := slices.Contains(scenario.breaks, tally.Rule); broke != want {
					t.Errorf("the rule %q is broken: %t, want %t\n%v", tally.Name, broke, want, report.Violations)
				}
				if slices.Contains(scenario.excuses, tally.Rule) && tally.Excused == 0 {
					t.Errorf("the rule %q excused nothing\n%s", tally.Name, report)
				}
			}
		})
	}
}

func TestSomeScenarioBreaksEachRule(t *testing.T) {
	for _, rule := range rules {
		if !slices.ContainsFunc(scenarios, func(scenario scenario) bool { return slices.Contains(scenario.breaks, rule) }) {
			t.Errorf("no scenario breaks the rule %q", rule.Name)
		}
	}
}

func goodRun(t *testing.T) *recording {
	s := newRecording(t)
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
	err := emptyRecording(t).judge().Err()
	for _, promise := range Promises {
		if err == nil || !strings.Contains(err.Error(), string(promise)) {
			t.Errorf("got %v, which does not name %q", err, promise)
		}
	}
}

func TestARunWithoutAFailoverOrAPruneFails(t *testing.T) {
	err := newRecording(t).judge().Err()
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
