package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
)

const defaultInterval = 30 * time.Second

func (s *step) verifies() bool {
	return len(s.apps) > 0 && (s.spec.Soak.Value() > 0 || len(s.spec.Analysis) > 0)
}

// deleting: the step is deleting an app, which its soak and analysis must follow like any change. A
// deletion that waits for a person has already removed all but the app's data.
func (s *step) deleting() bool {
	return s.verifies() && slices.ContainsFunc(s.leaving, func(l leaver) bool { return l.Deleting && !l.Stuck })
}

// verify runs a step's soak and analysis. They belong to what the apps run, not to a release's
// name, so a release that changes none of them keeps both.
func verify(s *step, now time.Time, results []Measurement) {
	status := s.status
	if changing := s.changed > 0 || s.deleting(); changing || !s.verifies() {
		status.Verified = status.Verified && !changing
		status.HealthySince, status.Analysis = nil, nil
		return
	}
	if status.Verified || status.Failure != "" || s.skipped {
		return
	}
	status.Analysis = checksOf(s)
	if since := healthySince(s, now); !since.Equal(status.HealthySince) {
		// A break forgets the measurements that passed, but not those that failed.
		status.HealthySince = since
		for i := range status.Analysis {
			status.Analysis[i].Passed, status.Analysis[i].MeasuredAt = 0, nil
		}
	}
	if status.HealthySince == nil {
		return
	}
	end := status.HealthySince.Add(s.spec.Soak.Value())
	soaked := !now.Before(end)
	if !soaked {
		s.wakeAt(end)
	}
	passed := true
	for i := range s.spec.Analysis {
		passed = analyse(s, i, results, now, end) && passed
	}
	status.Verified = soaked && passed && s.proved+s.waived == len(s.apps)
}

// healthySince is the start of the step's unbroken health, or nil. An app's own record shows a
// break that happened while the set had no owner.
func healthySince(s *step, now time.Time) *metav1.MicroTime {
	if !s.healthy() {
		return nil
	}
	since := s.status.HealthySince
	if since == nil {
		return new(metav1.NewMicroTime(now))
	}
	for _, m := range s.apps {
		if m.steady() && m.app.Since.After(since.Time) && !m.app.Since.After(now) {
			since = new(metav1.NewMicroTime(m.app.Since))
		}
	}
	return since
}

func checksOf(s *step) []v1alpha1.CheckStatus {
	var checks []v1alpha1.CheckStatus
	for _, spec := range s.spec.Analysis {
		check := v1alpha1.CheckStatus{Name: spec.Name}
		if i := slices.IndexFunc(s.status.Analysis, func(c v1alpha1.CheckStatus) bool { return c.Name == spec.Name }); i >= 0 {
			check = s.status.Analysis[i]
		}
		checks = append(checks, check)
	}
	return checks
}

// analyse counts a check's result and asks for the next. A check passes with enough good
// measurements, of which the last was taken at the end of the soak or later.
func analyse(s *step, index int, results []Measurement, now, soakEnd time.Time) (passed bool) {
	spec, check, round := &s.spec.Analysis[index], &s.status.Analysis[index], s.status.HealthySince.Time
	for _, m := range results {
		if m.Step == s.spec.Name && m.Check == spec.Name && m.round.Equal(round) && (check.MeasuredAt == nil || check.MeasuredAt.Time.Before(now)) {
			check.MeasuredAt, check.Problem = new(metav1.NewMicroTime(now)), m.Problem
			check.Passed += int32(one(m.Problem == ""))
			check.Failed += int32(one(m.Problem != ""))
		}
	}
	if check.Failed > spec.FailureLimit {
		s.status.Failure = fmt.Sprintf("analysis %s failed: %s", spec.Name, check.Problem)
		return false
	}
	due := now
	if last := check.MeasuredAt; last != nil {
		enough := check.Passed >= max(spec.Count, 1) && check.Problem == ""
		if enough && !last.Time.Before(soakEnd) {
			return true
		}
		if due = last.Add(cmp.Or(spec.Interval.Value(), defaultInterval)); enough && soakEnd.Before(due) {
			due = soakEnd
		}
	}
	if due.After(now) {
		s.wakeAt(due)
		return false
	}
	ask := Measurement{Step: s.spec.Name, Check: spec.Name, round: round}
	for _, m := range s.apps {
		if !m.waived {
			ask.Apps = append(ask.Apps, m.Name)
		}
	}
	s.measure = append(s.measure, ask)
	return false
}
