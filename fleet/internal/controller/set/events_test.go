package set

import (
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestEachTurnOfARolloutIsToldOnce(t *testing.T) {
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
	var told story
	current := &status{Steps: []v1alpha1.StepStatus{{Name: "dev"}, {Name: "prod"}}}
	for i, turn := range []struct {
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
		turn.change(next)
		var got []string
		for _, e := range told.next(current, next) {
			got = append(got, map[bool]string{true: "!"}[e.Warning]+e.Reason+" "+e.Release)
		}
		if strings.Join(got, ", ") != turn.want {
			t.Errorf("turn %d: got %q, want %q", i, got, turn.want)
		}
		if again := new(story).next(next, next); len(again) > 0 {
			t.Errorf("turn %d is told again: %v", i, again)
		}
		current = next
	}
}

func TestAnAppThatFlapsDoesNotRestartTheWait(t *testing.T) {
	now := time.Now()
	registry := prometheus.NewRegistry()
	m := newMetrics(registry, func() time.Time { return now })
	for i, turn := range []struct {
		release, reason string
		want            float64
	}{{"r1", "AppFailed", 60}, {"r1", "AppProgressing", 120}, {"r1", "AppFailed", 180}, {"r2", "AppFailed", 60}, {"r2", "Soak", 60}} {
		m.observe("shop", &v1alpha1.FleetSetStatus{Release: turn.release, WaitingFor: &v1alpha1.Wait{Reason: v1alpha1.WaitReason(turn.reason), Since: metav1.NewTime(now)}})
		now = now.Add(time.Minute)
		families, err := registry.Gather()
		if err != nil {
			t.Fatal(err)
		}
		var got float64
		for _, family := range families {
			if family.GetName() == "flotilla_rollout_waiting_seconds" {
				got = family.GetMetric()[0].GetGauge().GetValue()
			}
		}
		if got != turn.want {
			t.Errorf("turn %d: the wait is %v s old, want %v", i, got, turn.want)
		}
	}
}
