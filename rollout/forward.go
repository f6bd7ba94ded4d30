package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout/internal/window"
)

// forward opens each step whose earlier steps all prove the release now.
func (p *pass) forward() {
	open := true
	var renderers []string
	for i, s := range p.steps {
		s.renderers = renderers
		s.status.Unchanged = s.status.Unchanged && !s.hasWork()
		p.keepBack(s)
		p.verify(s)
		shut := p.entry(i)
		p.runTimeout(s, open && shut == nil)
		trouble := s.trouble()
		if failure := s.failure(); failure != "" {
			p.failed, p.failure = append(p.failed, i), cmp.Or(p.failure, "step "+s.spec.Name+": "+failure)
		}
		mayStart := open && shut == nil && (s.skipped || !s.halted() || !rolling(p.in.Strategy))
		if open {
			p.rename(s, s.apps)
		}
		p.fill(s, mayStart)
		if mayStart {
			p.start(s)
			if s.healthy() || s.skipped || !rolling(p.in.Strategy) {
				p.remove(i)
			}
		}

		wait := p.waitOf(s, trouble, shut)
		switch {
		case !open:
			s.status.Phase = v1alpha1.StepWaiting
		case wait == nil:
			p.complete(s)
			p.noteRenderers(i)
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
	p.waitForLeavers()
}

func (p *pass) complete(s *step) {
	s.status.Phase, s.status.Group, s.status.StartedAt = v1alpha1.StepCompleted, nil, nil
	// A skip is for one release: the next must not inherit a soak that never ran.
	s.status.Verified = len(s.apps) > 0 && (s.status.Verified || !s.gated())
	if s.status.Unchanged {
		s.status.Phase = v1alpha1.StepUnchanged
	}
	s.status.CompletedRelease = ""
	if len(s.apps) > 0 {
		s.status.CompletedRelease = p.Status.Release
	}
}

// finish completes the release once no step holds it. A skipped step does not, if it has nothing
// left to do and a later step has proved the release.
func (p *pass) finish() {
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

// entry returns what keeps a step from starting apps, besides the steps before it.
func (p *pass) entry(index int) *wait {
	s := p.steps[index]
	joinerWaits := slices.ContainsFunc(s.joiners, func(m member) bool { return m.changed && m.app.Release != "" })
	switch {
	case p.Status.Paused != nil && (s.hasWork() || joinerWaits):
		return &wait{reason: v1alpha1.WaitPaused, message: "paused" + byWhom(p.Status.Paused) + wouldDelete(s), blocked: true}
	case p.Status.Aborted != nil && (s.hasWork() || joinerWaits):
		return &wait{reason: v1alpha1.WaitAborted, message: "aborted" + byWhom(p.Status.Aborted) + wouldDelete(s), blocked: true}
	case s.kept > 0 && rolling(p.in.Strategy):
		return s.keptBack()
	case s.skipped:
		return nil
	case p.unapproved(index):
		message := "approval of release " + p.Status.Release + wouldDelete(p.steps[index:p.guardsUpTo(index)]...)
		return &wait{reason: v1alpha1.WaitApproval, message: message, blocked: true, entry: true}
	case len(s.spec.Windows) == 0 || !s.hasWork() && !joinerWaits:
		return nil
	}
	calendar, err := window.Parse(s.spec.Windows)
	if err != nil {
		return &wait{reason: v1alpha1.WaitInvalidSpec, message: "windows" + err.Error(), blocked: true}
	}
	opens := calendar.NextOpen(p.in.Now)
	if opens.Equal(p.in.Now) {
		return nil
	}
	closed := &wait{reason: v1alpha1.WaitWindow, message: "a window, and none is in sight", blocked: true, entry: true, joinersOnly: !s.hasWork()}
	p.wakeAt(p.in.Now.Add(time.Hour))
	if !opens.IsZero() {
		closed.message = "its window, which opens at " + opens.UTC().Format(time.RFC3339)
		p.wakeAt(opens)
	}
	closed.message += wouldDelete(s)
	return closed
}

// runTimeout fails a step that takes too long. The time that it stands idle behind a gate does not count.
func (p *pass) runTimeout(s *step, open bool) {
	timeout, status := s.spec.Timeout.Value(), s.status
	inFlight := slices.ContainsFunc(s.apps, func(m member) bool { return m.affected && !m.changed && !m.waived && !m.steady() })
	held := func(m member) bool { return (m.app.HeldBy != "" || s.unprovedRenderer(m)) && !m.proved() }
	if slices.ContainsFunc(s.apps, held) && !slices.ContainsFunc(s.apps, func(m member) bool { return !m.changed && !m.steady() && !m.waived && !held(m) }) {
		open, inFlight = false, false
	}
	passed := s.proved+s.waived == len(s.apps) && (status.Verified || !s.gated())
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
		p.wakeAt(deadline)
		return
	}
	status.Failure = fmt.Sprintf("timed out after %s", s.spec.Timeout)
	if wait := p.progress(s); wait != nil {
		status.Failure += ", waiting for " + wait.message
	}
}
