package main

import (
	"strings"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestAWaitForACommitFollowsItsDescendantsItsParentAndOneStep(t *testing.T) {
	hash := func(digit string) string { return strings.Repeat(digit, 40) }
	short := func(digit string) string { return hash(digit)[:v1alpha1.AbbreviatedCommit] }
	// Commit a made r1, c merged e and made r2, and d made r3, which waits for prod's approval.
	base := v1alpha1.FleetSetStatus{
		Release: "r3", LatestRelease: "r3", Phase: v1alpha1.RolloutBlocked, WaitingFor: &v1alpha1.Wait{Reason: v1alpha1.WaitApproval, Message: "approval"},
		Revisions: []v1alpha1.ResolvedRevision{{Revision: hash("d")}},
		Ancestry:  []v1alpha1.Ancestry{{Commits: []string{short("d"), short("c") + " " + short("e"), short("b"), short("a")}}},
		Steps: []v1alpha1.StepStatus{
			{Name: "dev", Phase: v1alpha1.StepCompleted, CompletedRelease: "r3"}, {Name: "prod", Phase: v1alpha1.StepBlocked, CompletedRelease: "r1"},
		},
		History: []v1alpha1.ReleaseRecord{
			{Name: "r1", Revisions: []string{hash("a")}, Outcome: v1alpha1.OutcomeCompleted},
			{Name: "r2", Revisions: []string{hash("c")}, Outcome: v1alpha1.OutcomeSuperseded}, {Name: "r3", Revisions: []string{hash("d")}},
		},
	}
	complete := func(s *v1alpha1.FleetSetStatus) { s.Phase, s.WaitingFor = v1alpha1.RolloutCompleted, nil }
	parent := func(reason string) func(*v1alpha1.FleetSetStatus) {
		return func(s *v1alpha1.FleetSetStatus) {
			complete(s)
			s.Parent = &v1alpha1.Parent{App: "hub/root", Pending: []string{hash("f")}, Reason: reason}
		}
	}
	for name, c := range map[string]struct {
		commit, step string
		edit         func(*v1alpha1.FleetSetStatus)
		outcome      string
		text         string
	}{
		"a completed commit":         {commit: "a", outcome: "ok", text: "r1 is complete"},
		"a skipped commit waits":     {commit: "b", outcome: "wait", text: "approval"},
		"a superseded commit waits":  {commit: "c", outcome: "wait", text: "approval"},
		"a descendant completes":     {commit: "b", edit: complete, outcome: "ok", text: "r3 is complete"},
		"a merged commit":            {commit: "e", edit: complete, outcome: "ok", text: "r3 is complete"},
		"an earlier descendant did":  {commit: "b", edit: func(s *v1alpha1.FleetSetStatus) { s.History[1].Outcome = v1alpha1.OutcomeCompleted }, outcome: "ok", text: "r2 is complete"},
		"a commit of another branch": {commit: "f", edit: complete, outcome: "wait", text: "has not read"},
		"a force push drops it":      {commit: "c", edit: func(s *v1alpha1.FleetSetStatus) { s.Ancestry = nil }, outcome: "fail", text: "taken its place"},
		"a step that has passed":     {commit: "b", step: "dev", outcome: "ok", text: "step dev has passed release r3"},
		"a step that has not":        {commit: "b", step: "prod", outcome: "wait", text: "approval"},
		"a later step fails":         {commit: "d", step: "dev", edit: func(s *v1alpha1.FleetSetStatus) { s.WaitingFor.Reason = v1alpha1.WaitAppFailed }, outcome: "ok"},
		"no such step":               {commit: "d", step: "qa", outcome: "fail", text: "its steps are dev, prod"},
		"the parent has yet to sync": {commit: "f", edit: parent(v1alpha1.ReasonOutOfSync), outcome: "wait", text: "hub/root has yet to apply fffffff"},
		"the parent fails":           {commit: "f", edit: parent(v1alpha1.ReasonSyncFailed), outcome: "fail", text: "SyncFailed"},
		"only the parent reads the repository": {commit: "f", outcome: "ok", edit: func(s *v1alpha1.FleetSetStatus) {
			complete(s)
			s.Parent = &v1alpha1.Parent{Revisions: []v1alpha1.ResolvedRevision{{Revision: hash("f")}}}
		}},
	} {
		set := &v1alpha1.FleetSet{Status: *base.DeepCopy()}
		if c.edit != nil {
			c.edit(&set.Status)
		}
		goal, outcome := rolloutGoal{revision: hash(c.commit)[:shortCommit], step: c.step}, "wait"
		done, text, err := goal.judge(set)
		if err != nil {
			outcome, text = "fail", err.Error()
		} else if done {
			outcome = "ok"
		}
		if outcome != c.outcome || !strings.Contains(text, c.text) {
			t.Errorf("%s: got %s, %q, want %s, %q", name, outcome, text, c.outcome, c.text)
		}
	}
}
