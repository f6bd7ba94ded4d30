package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// forward opens each step whose earlier steps all prove the release now.
func (p *planner) forward(moves *mover, removals *remover) {
	open, now, rolling := true, p.in.Now, p.in.Strategy.Rolling()
	var renderers []string
	for i, s := range p.steps {
		s.renderers = renderers
		s.status.Unchanged = s.status.Unchanged && !s.hasWork()
		keepBack(p.in, s)
		verify(s, now, p.in.Measurements)
		closed := closedGate(gateInput{s, &p.Status, now, rolling})
		p.runTimeout(s, open && closed == nil)
		trouble := s.trouble()
		if failure := s.failure(); failure != "" {
			p.failed, p.failure = append(p.failed, i), cmp.Or(p.failure, "step "+s.spec.Name+": "+failure)
		}
		mayStart := open && closed == nil && (s.skipped || !s.halted() || !rolling)
		if open {
			moves.rename(s, s.apps)
		}
		moves.fill(s, mayStart)
		if mayStart {
			moves.start(s)
			if s.healthy() || s.skipped || !rolling {
				removals.remove(i)
			}
			if s.deleting() {
				// The app may be gone before the next decision.
				verify(s, now, nil)
			}
		}

		wait := p.waitOf(s, trouble, closed)
		switch {
		case !open:
			s.status.Phase = v1alpha1.StepWaiting
		case wait == nil:
			complete(s, p.Status.Release)
			noteRenderers(s, i, p.in.Renders, p.Status.Release)
		default:
			s.status.Phase = v1alpha1.StepProgressing
			if wait.blocked {
				s.status.Phase = v1alpha1.StepBlocked
			}
			// Later steps do not wait for a skipped one, so what they wait for matters more.
			if earlier := p.Status.WaitingFor; earlier == nil || !s.skipped {
				p.waitFor(i, wait)
			}
			open = s.skipped && p.Status.Paused == nil && p.Status.Aborted == nil
		}
		renderers = union(renderers, s.status.Renderers)
	}
	p.finish()
	p.waitForLeavers(removals)
}

func complete(s *step, release string) {
	s.status.Phase, s.status.Group, s.status.StartedAt = v1alpha1.StepCompleted, nil, nil
	// A skip is for one release: the next must not inherit a soak that never ran.
	s.status.Verified = len(s.apps) > 0 && (s.status.Verified || !s.verifies())
	if s.status.Unchanged {
		s.status.Phase = v1alpha1.StepUnchanged
	}
	s.status.CompletedRelease = ""
	if len(s.apps) > 0 {
		s.status.CompletedRelease = release
	}
}

// finish completes the release once no step holds it. A skipped step does not, if it has nothing
// left to do and a later step has proved the release.
func (p *planner) finish() {
	laterProof := false
	for _, s := range slices.Backward(p.steps) {
		idle := !slices.ContainsFunc(s.apps, func(m member) bool { return m.changed || m.app.State == Pending })
		if !s.status.Phase.Passed() && (!s.skipped || !idle || !laterProof) {
			return
		}
		laterProof = laterProof || s.proved > 0
	}
	if !laterProof && len(p.Unmatched) > 0 {
		p.Status.Phase = v1alpha1.RolloutBlocked
		p.Status.WaitingFor = &v1alpha1.Wait{Reason: v1alpha1.WaitNoStepMatches, Message: "no step selects any of the apps; check the steps' matchExpressions and the template's labels"}
		return
	}
	p.Status.Phase, p.Status.WaitingFor, p.Status.Aborted = v1alpha1.RolloutCompleted, nil, nil
	// A release without apps has proved nothing, so no cluster may fall back on it.
	if !laterProof {
		return
	}
	p.Status.CompletedRelease = p.Status.Release
	if r := record(&p.Status, p.Status.Release); r != nil {
		r.Outcome = v1alpha1.OutcomeCompleted
		if r.CompletedAt == nil {
			r.CompletedAt = new(metav1.NewTime(p.in.Now.Truncate(time.Second)))
		}
	}
}

// waitForLeavers keeps a step from reading as done, and the set too, until its leavers are gone.
func (p *planner) waitForLeavers(removals *remover) {
	for i, s := range p.steps {
		if len(s.leaving) == 0 || !s.status.Phase.Passed() {
			continue
		}
		s.status.Phase = v1alpha1.StepProgressing
		w := leaversWait(s, p.in.HoldDeletions)
		if removals.guarded || w != nil && w.blocked {
			s.status.Phase = v1alpha1.StepBlocked
		}
		// A deletion that waits for those of another step is not the cause of anything.
		if w != nil && !removals.othersFirst(i) && p.Status.WaitingFor == nil {
			p.waitFor(i, w)
		}
	}
	// A skipped step need not pass for the release to complete, and its leavers may be all that is left.
	for i, s := range p.steps {
		if w := leaversWait(s, p.in.HoldDeletions); w != nil && p.Status.WaitingFor == nil {
			p.waitFor(i, w)
		}
	}
}

// runTimeout fails a step that takes too long. The time that it stands idle behind a gate does not count.
func (p *planner) runTimeout(s *step, open bool) {
	timeout, status := s.spec.Timeout.Value(), s.status
	inFlight := slices.ContainsFunc(s.apps, func(m member) bool { return m.affected && !m.changed && !m.waived && !m.steady() })
	held := func(m member) bool { return (m.app.HeldBy != "" || s.unprovedRenderer(m)) && !m.proved() }
	if slices.ContainsFunc(s.apps, held) && !slices.ContainsFunc(s.apps, func(m member) bool { return !m.changed && !m.steady() && !m.waived && !held(m) }) {
		open, inFlight = false, false
	}
	passed := s.proved+s.waived == len(s.apps) && (status.Verified || !s.verifies())
	switch {
	case timeout == 0 || s.skipped || passed || status.Verified || !open && !inFlight:
		status.StartedAt = nil
	case status.StartedAt == nil:
		status.StartedAt = new(metav1.NewMicroTime(p.in.Now))
	}
	if status.StartedAt == nil || status.Failure != "" {
		return
	}
	if deadline := status.StartedAt.Add(timeout); p.in.Now.Before(deadline) {
		s.wakeAt(deadline)
		return
	}
	status.Failure = fmt.Sprintf("timed out after %s", s.spec.Timeout)
	if wait := p.progress(s); wait != nil {
		status.Failure += ", waiting for " + wait.message
	}
}
