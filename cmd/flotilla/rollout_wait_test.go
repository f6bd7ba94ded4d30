package main

import (
	"strings"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestAWaitForACommitThatMadeNoReleaseEndsWithTheReleaseUnderWay(t *testing.T) {
	// at is a set whose sources are at a commit. Commit a made r1, and d made r2.
	at := func(commit, release string, phase v1alpha1.RolloutPhase, first v1alpha1.ReleaseOutcome) *v1alpha1.FleetSet {
		return &v1alpha1.FleetSet{Status: v1alpha1.FleetSetStatus{
			Release: release, LatestRelease: release, Phase: phase, Revisions: []v1alpha1.ResolvedRevision{{Revision: commit}},
			History: []v1alpha1.ReleaseRecord{{Name: "r1", Revisions: []string{"a"}, Outcome: first}, {Name: "r2", Revisions: []string{"d"}}},
		}}
	}
	for _, c := range []struct {
		then *v1alpha1.FleetSet
		want string
	}{
		{at("c", "r1", v1alpha1.RolloutCompleted, v1alpha1.OutcomeCompleted), "r1 is complete"},
		{at("d", "r2", v1alpha1.RolloutProgressing, v1alpha1.OutcomeCompleted), "r1 is complete"},
		{at("d", "r2", v1alpha1.RolloutProgressing, v1alpha1.OutcomeSuperseded), "a newer one has taken its place"},
	} {
		goal := rolloutGoal{revision: "b"}
		if done, _, err := goal.judge(at("b", "r1", v1alpha1.RolloutProgressing, "")); done || err != nil {
			t.Fatalf("the wait ended while r1 was under way: %v", err)
		}
		done, message, err := goal.judge(c.then)
		if err != nil {
			message = err.Error()
		}
		if !done || !strings.Contains(message, c.want) {
			t.Errorf("at %+v: got %t, %q, want %q", c.then.Status, done, message, c.want)
		}
	}
}
