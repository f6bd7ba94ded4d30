package rollout

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Plan decides which release is rolled out, and which apps take it now.
func Plan(in Input) Decision {
	status := in.Status.DeepCopy()
	status.LatestRelease = in.Latest
	policy := policyOf(in.Strategy)
	_, stored := in.Releases[status.Release]
	newer := status.Release != in.Latest
	if !stored || newer && (in.SetDeleted || status.Rollback == nil && policy.OnNewRelease != v1alpha1.NewReleaseFinish) {
		advance(&in, status)
	}
	if in.SetDeleted {
		retry(status)
	}

	p := decide(&in, status)
	if p.yields() {
		advance(&in, &p.Status)
		p = decide(&in, &p.Status)
	}
	if policy.OnFailure == v1alpha1.FailureRollback && p.failure != "" && p.canRollBack() {
		if in.NoRollback == "" {
			rollBackFailure(&p.Status, p.failed, v1alpha1.Record{Reason: p.failure, At: metav1.NewTime(in.Now)})
			p = decide(&in, &p.Status)
		} else if wait := p.Status.WaitingFor; wait != nil {
			wait.Message += "; no rollback: " + in.NoRollback
		}
	}
	p.Status.UnchangedApps = unchangedApps(&in, p.Status.Release, p.steps, p.Unmatched)
	p.Remembers = !equality.Semantic.DeepEqual(memory(&in.Status), memory(&p.Status))
	return p.Decision
}

// planner makes one decision about one release.
type planner struct {
	Decision
	in    *Input
	steps []*step
	// failed holds the indexes of the steps that the release has made fail, and failure says why the first did.
	failed  []int
	failure string
	// unreturned is set while a rollback has apps left to move.
	unreturned bool
}

func decide(in *Input, status *v1alpha1.FleetSetStatus) *planner {
	p := &planner{in: in, Decision: Decision{Status: *status.DeepCopy()}}
	p.Status.WaitingFor = nil
	p.steps, p.Unmatched = sortApps(in, &p.Status)
	moves, removals := &mover{in: in, set: &p.Status}, newRemover(in, &p.Status, p.steps)
	if p.Status.Rollback != nil {
		p.backward(moves)
	} else {
		p.forward(moves, removals)
	}
	if removals.guarded {
		waitForGuard(&p.Status, in.Set)
	}
	p.Give, p.Delete = moves.given, removals.deleted
	for _, s := range p.steps {
		p.Status.Proved += s.status.Proved
		p.Measure = append(p.Measure, s.measure...)
		if !s.wake.IsZero() && (p.Wake.IsZero() || s.wake.Before(p.Wake)) {
			p.Wake = s.wake
		}
	}
	if before := in.Status.WaitingFor; p.Status.WaitingFor != nil {
		if in.Status.Release != status.Release {
			before = nil
		}
		Continue(before, p.Status.WaitingFor, in.Now)
	}
	return p
}

// yields reports whether the release must make way for a newer one.
func (p *planner) yields() bool {
	switch s := &p.Status; {
	case s.Rollback != nil:
		return s.Rollback.From != p.in.Latest && !p.unreturned
	case s.Release == p.in.Latest:
		return false
	case s.CompletedRelease == s.Release || s.Aborted != nil:
		return true
	}
	begun := false
	for _, s := range p.steps {
		if s.trouble() != nil || s.kept > 0 {
			return true
		}
		begun = begun || slices.ContainsFunc(s.apps, func(m member) bool { return m.affected && !m.changed })
	}
	return !begun
}

func (p *planner) canRollBack() bool {
	s := &p.Status
	_, stored := p.in.Releases[s.CompletedRelease]
	return stored && s.CompletedRelease != s.Release && s.Rollback == nil && s.Paused == nil && s.Aborted == nil
}

func record(status *v1alpha1.FleetSetStatus, release string) *v1alpha1.ReleaseRecord {
	if i := slices.IndexFunc(status.History, func(r v1alpha1.ReleaseRecord) bool { return r.Name == release }); i >= 0 {
		return &status.History[i]
	}
	return nil
}

// memory is status without what the next decision works out anew. UnchangedApps stays, since it would
// misjudge an app that is written before it is stored.
func memory(status *v1alpha1.FleetSetStatus) *v1alpha1.FleetSetStatus {
	m := status.DeepCopy()
	m.Phase, m.Apps, m.Proved, m.WaitingFor = "", 0, 0, nil
	for i := range m.Steps {
		s := &m.Steps[i]
		s.Phase, s.Apps, s.Updated, s.Proved, s.Failed = "", 0, 0, 0, 0
	}
	return m
}
