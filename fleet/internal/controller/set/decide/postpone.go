package decide

import (
	"slices"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout"
)

const (
	// A set of more than manyApps postpones the apps that must wait, until no app has turned healthy for stalled.
	manyApps = 100
	stalled  = 5 * time.Minute
)

// postpones reports whether the apps that have yet to be given a release are not to be made now. One that is
// made only to be seen waiting costs the hub twice as much as one that is made with its release, so a
// large set makes them only when its rollout stands still, or when a deletion or another set waits for them.
func postpones(p *Plan, requeue *Requeue) bool {
	s, status := p.state, &p.decision.Status
	wait := status.WaitingFor
	moving := status.Phase == v1alpha1.RolloutProgressing && wait != nil && wait.Reason == v1alpha1.WaitAppProgressing
	if !moving || status.Paused != nil || status.Aborted != nil || status.Apps <= manyApps || len(s.Apps) >= int(status.Apps) || len(p.input.Leaving) > 0 {
		return false
	}
	// Before a cutover nothing moves, and people compare every app with what runs.
	if app := s.Apps[wait.App]; app != nil && readyOf(app.Status.Conditions).Reason == v1alpha1.ReasonObserveOnly {
		return false
	}
	progressed := wait.Since.Time
	for _, app := range p.input.Apps {
		if app.State == rollout.Healthy && app.Since.After(progressed) {
			progressed = app.Since
		}
	}
	if s.Now.Sub(progressed) >= stalled {
		return false
	}
	requeue.wakeAt(progressed.Add(stalled))
	for _, other := range s.Cache.OtherSets() {
		if other.Status.Removal != nil || Retiring(other) || slices.Contains(other.Spec.DependsOn, s.Set.Name) {
			return false
		}
	}
	return true
}
