package rollout

import (
	"slices"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout/internal/window"
)

// gates keep a step from changing and deleting its apps. The first that is closed is what the step
// waits for. To add one, give v1alpha1.Step its field, put a function in this list, and write a
// scenario in testdata.
var gates = []gate{
	{check: pauseGate, whenSkipped: true},
	{check: abortGate, whenSkipped: true},
	{check: keptBackGate, whenSkipped: true, whenIdle: true},
	{check: approvalGate, whenIdle: true},
	{check: windowGate},
}

// gate is one condition on the start of a step.
type gate struct {
	// check returns nil if the gate is open. One that time alone opens calls wakeAt.
	check func(gateInput) *wait
	// whenSkipped is set if a person's skip does not open the gate.
	whenSkipped bool
	// whenIdle is set if the gate is also checked for a step that has nothing to change or delete.
	whenIdle bool
}

// gateInput is what a gate reads: the step, with its spec and status, and what surrounds it.
type gateInput struct {
	*step
	set     *v1alpha1.FleetSetStatus
	now     time.Time
	rolling bool
}

// closedGate returns the wait of the first gate that is closed, or nil.
func closedGate(s gateInput) *wait {
	idle := !s.hasWork() && !slices.ContainsFunc(s.joiners, func(m member) bool { return m.changed && m.app.Release != "" })
	for _, g := range gates {
		if s.skipped && !g.whenSkipped || idle && !g.whenIdle {
			continue
		}
		if w := g.check(s); w != nil {
			if w.blocked = true; !g.whenIdle {
				w.message, w.joinersOnly = w.message+wouldDelete(s.step), !s.hasWork()
			}
			return w
		}
	}
	return nil
}

// waitsFor is the wait of a closed gate. It reads "step prod waits for WHAT".
func waitsFor(reason v1alpha1.WaitReason, what string) *wait {
	return &wait{reason: reason, message: what, phrasing: asGate}
}

func pauseGate(s gateInput) *wait {
	if s.set.Paused == nil {
		return nil
	}
	return &wait{reason: v1alpha1.WaitPaused, message: "paused" + s.set.Paused.Attribution()}
}

func abortGate(s gateInput) *wait {
	if s.set.Aborted == nil {
		return nil
	}
	return &wait{reason: v1alpha1.WaitAborted, message: "aborted" + s.set.Aborted.Attribution()}
}

// keptBackGate holds a whole step. Without steps, each app is kept back for itself.
func keptBackGate(s gateInput) *wait {
	if s.kept == 0 || !s.rolling {
		return nil
	}
	return keptBackWait(s.step)
}

// approvalGate is closed when the step, or one that it guards, has come to something that no approval covers.
func approvalGate(s gateInput) *wait {
	approval := s.status.Approved
	closed := needsApproval(s.spec) && approval == nil
	if s.changed == 0 {
		asks := s.unselected > 0 || needsApproval(s.spec) && slices.ContainsFunc(s.guards, (*step).hasWork)
		closed = asks && (approval == nil || approval.Partial)
	}
	if !closed {
		return nil
	}
	return waitsFor(v1alpha1.WaitApproval, "approval of release "+s.set.Release+wouldDelete(s.guards...))
}

func windowGate(s gateInput) *wait {
	if len(s.spec.Windows) == 0 {
		return nil
	}
	calendar, err := window.Parse(s.spec.Windows)
	if err != nil {
		return &wait{reason: v1alpha1.WaitInvalidSpec, message: "windows" + err.Error()}
	}
	opens := calendar.NextOpen(s.now)
	if opens.Equal(s.now) {
		return nil
	}
	s.wakeAt(s.now.Add(time.Hour))
	if opens.IsZero() {
		return waitsFor(v1alpha1.WaitWindow, "a window, and none is in sight")
	}
	s.wakeAt(opens)
	return waitsFor(v1alpha1.WaitWindow, "its window, which opens at "+opens.UTC().Format(time.RFC3339))
}
