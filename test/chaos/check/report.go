package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Promise is one of the six in the README.
type Promise string

// The promises.
const (
	NoEarlyWrite Promise = "no early write"
	OneWriter    Promise = "one writer"
	Once         Promise = "once"
	OnlyOurs     Promise = "only ours"
	TrueStatus   Promise = "true status"
	NoLoss       Promise = "no loss"
)

// Promises lists all six.
var Promises = []Promise{NoEarlyWrite, OneWriter, Once, OnlyOurs, TrueStatus, NoLoss}

// Rule is one thing that a promise implies.
type Rule struct {
	Promise Promise
	Name    string
	// Essential rules judge something in every run that exercises their promise. The others need a long one.
	Essential bool
}

// Violation is one breach of a rule.
type Violation struct {
	Rule
	At      time.Time
	Message string
}

func (v Violation) String() string {
	return fmt.Sprintf("%s %s (%s): %s", clock(v.At), v.Promise, v.Name, v.Message)
}

// Tally is how much a rule judged.
type Tally struct {
	Rule
	// Judged counts the cases that the logs decide, violations included.
	Judged int
	// Excused counts those that pass only by a write whose outcome is unknown, or by the window
	// that a request on its way leaves open.
	Excused int
}

// Report is the verdict on a History.
type Report struct {
	// Violations are in the order of time.
	Violations []Violation
	Tallies    []Tally
}

// Broken returns the violations of one promise.
func (r Report) Broken(p Promise) []Violation {
	return slices.DeleteFunc(slices.Clone(r.Violations), func(v Violation) bool { return v.Promise != p })
}

// Err is the verdict on a whole run: it fails for a violation, and for an essential rule that had
// nothing to judge.
func (r Report) Err() error {
	const shown = 20
	var errs []error
	for _, v := range r.Violations[:min(shown, len(r.Violations))] {
		errs = append(errs, errors.New(v.String()))
	}
	if more := len(r.Violations) - shown; more > 0 {
		errs = append(errs, fmt.Errorf("and %d more violations", more))
	}
	for _, t := range r.Tallies {
		if t.Essential && t.Judged == 0 {
			errs = append(errs, fmt.Errorf("the run did not exercise %q: the rule %q had nothing to judge", t.Promise, t.Name))
		}
	}
	return errors.Join(errs...)
}

// String is a table of the tallies.
func (r Report) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%-15s %-10s %8s %8s %8s\n", "promise", "rule", "judged", "excused", "broken")
	for _, t := range r.Tallies {
		broken := 0
		for _, v := range r.Violations {
			if v.Rule == t.Rule {
				broken++
			}
		}
		fmt.Fprintf(&b, "%-15s %-10s %8d %8d %8d\n", t.Promise, t.Name, t.Judged, t.Excused, broken)
	}
	return b.String()
}

func clock(t time.Time) string { return t.UTC().Format("15:04:05.000") }
