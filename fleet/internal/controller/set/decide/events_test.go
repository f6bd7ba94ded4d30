package decide

import (
	"strings"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestEachChangeOfARolloutIsToldOnce(t *testing.T) {
	type status = v1alpha1.FleetSetStatus
	hold := func(phase v1alpha1.RolloutPhase, reason, app string) func(*status) {
		return func(s *status) {
			s.Phase, s.WaitingFor = phase, &v1alpha1.Wait{Step: "prod", Reason: v1alpha1.WaitReason(reason), App: app}
		}
	}
	begin := func(s *status, release string) {
		s.Release, s.Phase, s.WaitingFor = release, v1alpha1.RolloutProgressing, nil
		s.History = append(s.History, v1alpha1.ReleaseRecord{Name: release})
	}
	var told Events
	current := &status{Steps: []v1alpha1.StepStatus{{Name: "dev"}, {Name: "prod"}}}
	for i, row := range []struct {
		change func(*status)
		want   string
	}{
		{func(s *status) { begin(s, "r1") }, "RolloutStarted r1"},
		{func(s *status) { s.Proved++ }, ""},
		{func(s *status) { s.Steps[0].CompletedRelease = "r1" }, "StepCompleted r1"},
		{hold(v1alpha1.RolloutBlocked, "Approval", ""), "RolloutWaiting r1"},
		{func(s *status) {
			s.Phase, s.WaitingFor, s.Steps[1].CompletedRelease, s.History[0].Outcome = v1alpha1.RolloutCompleted, nil, "r1", v1alpha1.OutcomeCompleted
		}, "StepCompleted r1, RolloutCompleted r1"},
		{hold(v1alpha1.RolloutProgressing, "AppProgressing", "a"), ""},
		{func(s *status) { s.Phase, s.WaitingFor = v1alpha1.RolloutCompleted, nil }, ""},
		{hold(v1alpha1.RolloutError, "SourceUnavailable", ""), "!RolloutError r1"},
		{func(s *status) { begin(s, "r2") }, "RolloutStarted r2"},
		{hold(v1alpha1.RolloutBlocked, "AppFailed", "a"), "!RolloutBlocked r2"},
		{hold(v1alpha1.RolloutBlocked, "AppFailed", "b"), ""},
		{hold(v1alpha1.RolloutProgressing, "AppProgressing", "b"), ""},
		{hold(v1alpha1.RolloutBlocked, "ClusterUnreachable", "b"), "!RolloutBlocked r2"},
		{hold(v1alpha1.RolloutBlocked, "AppFailed", "b"), ""},
		{hold(v1alpha1.RolloutProgressing, "Acting", ""), ""},
		{hold(v1alpha1.RolloutBlocked, "AppFailed", "b"), "!RolloutBlocked r2"},
		{func(s *status) { begin(s, "r3"); s.History[1].Outcome = v1alpha1.OutcomeSuperseded }, "RolloutSuperseded r2, RolloutStarted r3"},
		{func(s *status) { s.History[2].Outcome = v1alpha1.OutcomeAborted }, "!RolloutAborted r3"},
		{func(s *status) { hold(v1alpha1.RolloutBlocked, "Aborted", "")(s); s.Aborted = &v1alpha1.Record{} }, ""},
		{func(s *status) {
			s.Phase, s.Release, s.Rollback, s.History[2].Outcome = v1alpha1.RolloutRollingBack, "r1", &v1alpha1.Rollback{}, v1alpha1.OutcomeRolledBack
		}, "!RollbackStarted r3"},
		{hold(v1alpha1.RolloutRolledBack, "RolledBack", ""), "RollbackCompleted r1"},
		{func(s *status) { s.History = s.History[1:] }, ""},
	} {
		next := current.DeepCopy()
		row.change(next)
		var got []string
		for _, e := range told.Between(current, next) {
			got = append(got, map[bool]string{true: "!"}[e.Warning]+e.Reason+" "+e.Release)
		}
		if strings.Join(got, ", ") != row.want {
			t.Errorf("row %d: got %q, want %q", i, got, row.want)
		}
		if again := new(Events).Between(next, next); len(again) > 0 {
			t.Errorf("row %d is told again: %v", i, again)
		}
		current = next
	}
}
