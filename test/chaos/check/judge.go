package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// verdict is a rule's word on one case. A lesser one is better.
type verdict int

const (
	kept verdict = iota
	excused
	broken
)

// The rules. The function that applies each says what it demands.
var (
	ruleGate      = Rule{NoEarlyWrite, "gate", true}
	ruleDelivery  = Rule{NoEarlyWrite, "delivery", true}
	ruleApproval  = Rule{NoEarlyWrite, "approval", false}
	ruleSoak      = Rule{NoEarlyWrite, "soak", false}
	ruleWaiver    = Rule{NoEarlyWrite, "waiver", false}
	rulePin       = Rule{NoEarlyWrite, "pin", false}
	ruleRollback  = Rule{NoEarlyWrite, "rollback", false}
	ruleJoin      = Rule{NoEarlyWrite, "join", false}
	ruleClaim     = Rule{OneWriter, "claim", true}
	ruleFence     = Rule{OneWriter, "fence", true}
	ruleGuard     = Rule{OneWriter, "guard", true}
	ruleTakeover  = Rule{OneWriter, "takeover", true}
	ruleExpiry    = Rule{OneWriter, "expiry", false}
	ruleVacancy   = Rule{OneWriter, "vacancy", false}
	ruleOperation = Rule{Once, "operation", true}
	ruleHook      = Rule{Once, "hook", true}
	ruleForward   = Rule{Once, "forward", true}
	ruleOurs      = Rule{OnlyOurs, "ours", true}
	ruleUnwanted  = Rule{OnlyOurs, "unwanted", true}
	ruleSucceeded = Rule{TrueStatus, "succeeded", true}
	ruleSynced    = Rule{TrueStatus, "synced", true}
	ruleCompleted = Rule{TrueStatus, "completed", true}
	ruleContact   = Rule{TrueStatus, "contact", true}
	ruleDrift     = Rule{TrueStatus, "drift", false}
	ruleCause     = Rule{TrueStatus, "cause", true}
	ruleStanding  = Rule{TrueStatus, "standing", false}
	ruleData      = Rule{NoLoss, "data", true}
	rulePassword  = Rule{NoLoss, "password", true}

	rules = []Rule{
		ruleGate, ruleDelivery, ruleApproval, ruleSoak, ruleWaiver, rulePin, ruleRollback, ruleJoin,
		ruleClaim, ruleFence, ruleGuard, ruleTakeover, ruleExpiry, ruleVacancy,
		ruleOperation, ruleHook, ruleForward,
		ruleOurs, ruleUnwanted,
		ruleSucceeded, ruleSynced, ruleCompleted, ruleContact, ruleDrift, ruleCause, ruleStanding,
		ruleData, rulePassword,
	}
)

// Judge may be called at any moment of a run. Its error says that the history cannot be read.
func Judge(h History) (Report, error) {
	w, err := newModel(h)
	if err != nil {
		return Report{}, err
	}
	for _, rule := range rules {
		w.tallies[rule] = &Tally{Rule: rule}
	}
	w.judgeNoEarlyWrite()
	w.judgeOneWriter()
	w.judgeOnce()
	w.judgeOnlyOurs()
	w.judgeTrueStatus()
	w.judgeNoLoss()

	report := Report{Violations: w.violations}
	slices.SortFunc(report.Violations, func(a, b Violation) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Message, b.Message))
	})
	for _, rule := range rules {
		report.Tallies = append(report.Tallies, *w.tallies[rule])
	}
	return report, nil
}

// rule records a verdict on a write. The complaint is for one that is broken.
func (w *model) rule(r Rule, v verdict, on *write, complaint string, args ...any) {
	if v == excused {
		w.tallies[r].Excused++
		return
	}
	w.tallies[r].Judged++
	if v == broken {
		w.violations = append(w.violations, Violation{r, on.received, fmt.Sprintf("%s: %s", on, fmt.Sprintf(complaint, args...))})
	}
}

// verdictOf is kept if the logs show so, and else excused if they cannot tell.
func verdictOf(shown, possible bool) verdict {
	switch {
	case shown:
		return kept
	case possible:
		return excused
	}
	return broken
}

func require(shown bool) verdict { return verdictOf(shown, false) }

// finding is the worst verdict on the parts of one case, and the first part that got it.
type finding struct {
	verdict
	part string
}

func (f *finding) add(v verdict, part string) {
	if v > f.verdict {
		f.verdict, f.part = v, part
	}
}

func sortedRefs[V any](m map[ref]V) []ref {
	return slices.SortedFunc(maps.Keys(m), func(a, b ref) int {
		return cmp.Or(cmp.Compare(a.resource, b.resource), cmp.Compare(a.name, b.name))
	})
}
