package set

import (
	"maps"
	"reflect"
	"sync/atomic"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/rollout"
)

// A pass costs as much as the set has apps, so one for each change of an app would make a rollout
// quadratic. News that may stop a rollout or open a gate brings a pass at once, and the rest waits.
// No decision depends on this: a pass always reads the newest state.

// attention counts the proofs that have come in.
type attention struct {
	proofs, enough atomic.Int64
}

// begin is called before a pass reads the apps. The function that it returns takes what the pass saw.
// limited says that some step has a maxUpdate.
func (a *attention) begin() func(states map[string]rollout.App, limited bool) {
	a.enough.Store(0)
	before := a.proofs.Load()
	return func(states map[string]rollout.App, limited bool) {
		var awaited int64
		for _, state := range states {
			if state.Release != "" && state.State != rollout.Failed && state.State != rollout.Unreachable && (state.State != rollout.Healthy || !state.Confirmed) {
				awaited++
			}
		}
		// An eighth keeps a step with maxUpdate full. Each of a step's last proofs is enough alone.
		if limited {
			awaited /= 4
		}
		a.enough.Store(before + awaited/2)
	}
}

// routinePace is how often a set of that many apps looks at routine news, and writes its progress.
func routinePace(apps int) time.Duration {
	const perApp, shortest, longest = 5 * time.Millisecond, 500 * time.Millisecond, 5 * time.Second
	return min(max(time.Duration(apps)*perApp, shortest), longest)
}

// poke asks for a pass at once.
func (r *runner) poke() { signal(r.wake) }

// nudge asks for one at the routine pace.
func (r *runner) nudge() { signal(r.routine) }

// proved asks for one at once if enough proofs have come in.
func (r *runner) proved() {
	if r.attention.proofs.Add(1) >= r.attention.enough.Load() {
		r.poke()
	} else {
		r.nudge()
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// appNews returns how a set is to be told of a change of an app. Either version may be nil.
func appNews(before, after *v1alpha1.FleetApp) func(*runner) {
	if before == nil || after == nil || before.UID != after.UID || before.Generation != after.Generation ||
		!before.DeletionTimestamp.Equal(after.DeletionTimestamp) || !sameMetadata(before, after) {
		return (*runner).poke
	}
	switch was, is := reportedState(before), reportedState(after); {
	case was == is:
		return (*runner).nudge
	case was == rollout.Pending && is == rollout.Healthy:
		return (*runner).proved
	}
	return (*runner).poke
}

func reportedState(app *v1alpha1.FleetApp) rollout.State {
	if releaseOf(app) == "" || app.Status.ObservedGeneration != app.Generation {
		return rollout.Pending
	}
	state, _ := rollout.Reported(app)
	return state
}

func (c *Controller) appChanged(old, current client.Object) {
	before, _ := old.(*v1alpha1.FleetApp)
	after, _ := current.(*v1alpha1.FleetApp)
	var tell func(*runner)
	concerns := func(r *runner, app *v1alpha1.FleetApp) bool {
		return app != nil && r.claim.Key.Namespace == app.Namespace && (r.name == hub.SetOf(app) || r.waitsOnOthers.Load())
	}
	c.each(func(r *runner) {
		if concerns(r, before) || concerns(r, after) {
			if tell == nil {
				tell = appNews(before, after)
			}
			r.stirred.Store(true)
			tell(r)
		}
	})
}

// stir makes each set's next poll a whole build.
func (c *Controller) stir(_, _ client.Object) {
	c.each(func(r *runner) { r.stirred.Store(true) })
}

func (c *Controller) clusterChanged(old, current client.Object) {
	c.clusters.forget()
	c.stir(old, current)
	before, _ := old.(*v1alpha1.FleetCluster)
	after, _ := current.(*v1alpha1.FleetCluster)
	switch {
	case before == nil || after == nil || before.Generation != after.Generation ||
		!maps.Equal(before.Labels, after.Labels) || !maps.Equal(before.Annotations, after.Annotations):
		c.each(func(r *runner) {
			r.regenerate.Store(true)
			r.poke()
		})
	case !reflect.DeepEqual(footing(before), footing(after)):
		c.each((*runner).proved)
	default:
		c.each((*runner).nudge)
	}
}

// footing is the part of a cluster's status on which the proofs of its apps rest.
func footing(c *v1alpha1.FleetCluster) v1alpha1.FleetClusterStatus {
	s := &c.Status
	return v1alpha1.FleetClusterStatus{
		Ownership: s.Ownership, CheckedEpoch: s.CheckedEpoch, Identity: s.Identity, Connection: v1alpha1.Connection{State: s.Connection.State},
	}
}
