package set

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/event"
	"flotilla.dev/flotilla/rollout"
)

// tell reports a change that the hub has stored. A new owner goes on from the stored status.
func (r *runner) tell(ctx context.Context, before, after *v1alpha1.FleetSetStatus) {
	id := r.idOf(r.claim.Key)
	r.metrics.rollouts.ended(id, endings(before, after))
	for _, e := range r.story.next(before, after) {
		e.Set = id
		if e.App != "" {
			e.App = r.set.Namespace + "/" + e.App
		}
		level := slog.LevelInfo
		if e.Warning {
			level = slog.LevelWarn
		}
		e.Log(r.Hub.Log).Log(ctx, level, "rollout", "reason", e.Reason, "phase", after.Phase, "message", e.Message)
		r.events.Record(ctx, r.client, r.set, e)
	}
}

// ending is a release that has just got its outcome.
type ending struct {
	v1alpha1.ReleaseRecord
	// first says that it had never completed before, and has now.
	first bool
}

func endings(before, after *v1alpha1.FleetSetStatus) []ending {
	var ended []ending
	for _, now := range after.History {
		var was v1alpha1.ReleaseRecord
		if i := slices.IndexFunc(before.History, func(h v1alpha1.ReleaseRecord) bool { return h.Name == now.Name }); i >= 0 {
			was = before.History[i]
		}
		if now.Outcome != "" && now.Outcome != was.Outcome {
			ended = append(ended, ending{now, was.CompletedAt == nil && now.CompletedAt != nil})
		}
	}
	return ended
}

// story turns a set's statuses into Events.
type story struct {
	// told holds the reasons that have blocked the rollout in its present wait.
	told []v1alpha1.WaitReason
}

// next returns what happened between two statuses, in order. None is about a single app's progress.
func (s *story) next(before, after *v1alpha1.FleetSetStatus) []event.Event {
	var events []event.Event
	add := func(warning bool, reason, release, format string, args ...any) {
		events = append(events, event.Event{
			Subject: event.Subject{Release: release}, Warning: warning, Reason: reason,
			Message: fmt.Sprintf("release %s ", release) + fmt.Sprintf(format, args...),
		})
	}
	completed := false
	for _, e := range endings(before, after) {
		switch e.Outcome {
		case v1alpha1.OutcomeCompleted:
			completed = completed || e.Name == after.Release
		case v1alpha1.OutcomeSuperseded:
			add(false, "RolloutSuperseded", e.Name, "has made way for %s", after.Release)
		case v1alpha1.OutcomeAborted:
			add(true, "RolloutAborted", e.Name, "was aborted%s", because(after.Aborted))
		case v1alpha1.OutcomeRolledBack:
			add(true, "RollbackStarted", e.Name, "is being rolled back to %s%s", after.Release, because(&cmp.Or(after.Rollback, &v1alpha1.Rollback{}).Record))
		}
	}
	if after.Rollback == nil && after.Release != "" {
		if after.Release != before.Release {
			add(false, "RolloutStarted", after.Release, "is rolling out to %d apps", after.Apps)
		}
		for _, step := range after.Steps {
			known := slices.ContainsFunc(before.Steps, func(was v1alpha1.StepStatus) bool {
				return was.Name == step.Name && was.CompletedRelease == after.Release
			})
			switch {
			case len(after.Steps) == 1 || step.CompletedRelease != after.Release || known:
			case step.Unchanged:
				add(false, "StepUnchanged", after.Release, "leaves step %s unchanged", step.Name)
			default:
				add(false, "StepCompleted", after.Release, "has passed step %s", step.Name)
			}
		}
	}
	if completed {
		add(false, "RolloutCompleted", after.Release, "is %s", rollout.Summary(after))
	}
	if after.Phase == v1alpha1.RolloutRolledBack && (before.Phase != after.Phase || before.Release != after.Release) {
		add(false, "RollbackCompleted", after.Release, "is restored")
	}
	if wait := s.newHold(before, after); wait != nil {
		events = append(events, holdEvent(after, wait))
	}
	return events
}

func because(record *v1alpha1.Record) string {
	var text strings.Builder
	if record != nil && record.User != "" {
		text.WriteString(" by " + record.User)
	}
	if record != nil && record.Reason != "" {
		text.WriteString(": " + record.Reason)
	}
	return text.String()
}

func halted(phase v1alpha1.RolloutPhase) bool {
	return phase == v1alpha1.RolloutBlocked || phase == v1alpha1.RolloutError
}

// sameWait reports whether two waits of one release are one. The reason of a step that waits for its
// apps changes with each restart of a failing pod, and for a moment at each handoff of a cluster.
func sameWait(a, b *v1alpha1.Wait) bool {
	onApps := func(w *v1alpha1.Wait) bool {
		return w.Reason == v1alpha1.WaitAppProgressing || w.Reason == v1alpha1.WaitAppFailed || w.Reason == v1alpha1.WaitClusterUnreachable
	}
	return a != nil && b != nil && a.Step == b.Step && (a.Reason == b.Reason || onApps(a) && onApps(b))
}

// newHold returns what has come to hold the rollout, once for each reason of one wait.
func (s *story) newHold(before, after *v1alpha1.FleetSetStatus) *v1alpha1.Wait {
	wait, was := after.WaitingFor, before.WaitingFor
	if before.Release != after.Release || !sameWait(was, wait) {
		s.told = nil
	} else if halted(before.Phase) && !slices.Contains(s.told, was.Reason) {
		s.told = append(s.told, was.Reason)
	}
	if wait == nil || !halted(after.Phase) || wait.Reason == v1alpha1.WaitAborted && after.Aborted != nil || slices.Contains(s.told, wait.Reason) {
		return nil
	}
	return wait
}

func holdEvent(status *v1alpha1.FleetSetStatus, wait *v1alpha1.Wait) event.Event {
	e := event.Event{
		Subject: event.Subject{Release: status.Release, App: wait.App},
		Warning: true, Reason: "RolloutBlocked", Message: string(wait.Reason) + ": " + wait.Message,
	}
	switch {
	case status.Phase == v1alpha1.RolloutError:
		e.Reason = "RolloutError"
	case wait.Reason.Intended():
		e.Warning, e.Reason = false, "RolloutWaiting"
	}
	return e
}
