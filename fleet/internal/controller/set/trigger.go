package set

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/fleet/internal/controller/set/build"
)

// trigger decides when one set is reconciled. A reconcile costs as much as the set has apps, so one for
// each change of an app would make a rollout quadratic. A change that may stop a rollout or open a gate
// brings one at once, and the rest waits. No decision depends on this: a reconcile reads the newest state.
type trigger struct {
	set             types.NamespacedName
	urgent, routine chan struct{}
	// proofs counts those that have come in. At enough, they are urgent.
	proofs, enough atomic.Int64
	watchOthers    atomic.Bool
	builds         build.Requests
	// finished carries the last step of background work to the goroutine that reconciles.
	finished   chan func()
	background sync.WaitGroup
	// moving counts the apps that the moving rollouts of all the replica's sets change.
	moving *atomic.Int64

	// Only that goroutine uses the rest. began and proofsBefore are from the start of the last reconcile.
	began, wakeAt time.Time
	proofsBefore  int64
	// ownMoving is the set's part of moving.
	ownMoving int64
}

func newTrigger(set types.NamespacedName) *trigger {
	return &trigger{set: set, urgent: make(chan struct{}, 1), routine: make(chan struct{}, 1), finished: make(chan func()), moving: new(atomic.Int64)}
}

// routinePace is how often a set of that many apps looks at routine changes, and writes its progress.
// A rollout lasts as long as all that move with it take, so the pace slows with their number. Otherwise
// each app would cost more, the more sets there are.
func (t *trigger) routinePace(apps int32) time.Duration {
	const perApp, shortest, longest, busy = 5 * time.Millisecond, 500 * time.Millisecond, 5 * time.Second, 5000
	return min(max(time.Duration(apps)*perApp, shortest), longest) * time.Duration(max(t.moving.Load()/busy, 1))
}

// moves says how many apps have yet to prove the release while the rollout is moving, and otherwise 0.
// The most counts, so that the pace holds to the rollout's end.
func (t *trigger) moves(apps int32) {
	most := int64(apps)
	if apps > 0 {
		most = max(most, t.ownMoving)
	}
	t.moving.Add(most - t.ownMoving)
	t.ownMoving = most
}

// concerns reports whether a change of a set, or of something that belongs to it, matters to this one.
func (t *trigger) concerns(namespace, set string) bool {
	return t.set.Namespace == namespace && (t.set.Name == set || t.watchOthers.Load())
}

// now asks for a reconcile at once, and later for one at the routine pace.
func (t *trigger) now()   { signal(t.urgent) }
func (t *trigger) later() { signal(t.routine) }

// proved asks for one at once if enough proofs have come in.
func (t *trigger) proved() {
	if t.proofs.Add(1) >= t.enough.Load() {
		t.now()
	} else {
		t.later()
	}
}

func (t *trigger) rebuild() {
	t.builds.Regenerate.Store(true)
	t.now()
}

func (t *trigger) hubChanged() { t.builds.HubChanged.Store(true) }

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// after makes sure of another reconcile within d.
func (t *trigger) after(d time.Duration) {
	if at := time.Now().Add(d); at.Before(t.wakeAt) {
		t.wakeAt = at
	}
}

// expect says how many proofs, since this reconcile began, make the next one urgent, and whether
// changes of other sets do.
func (t *trigger) expect(proofs int64, others bool) {
	t.enough.Store(t.proofsBefore + proofs)
	// Another set may have changed since this reconcile read it.
	if watched := t.watchOthers.Swap(others); others && !watched {
		t.now()
	}
}

// spawn runs work in the background, and the function that it returns between two reconciles.
func (t *trigger) spawn(ctx context.Context, work func() func()) {
	t.background.Go(func() {
		select {
		case t.finished <- work():
		case <-ctx.Done():
		}
	})
}

// wait returns when a reconcile of a set with that many apps is due, or false when ctx ends.
func (t *trigger) wait(ctx context.Context, apps int32) bool {
	for {
		select {
		case <-ctx.Done():
			return false
		case <-t.routine:
			t.after(time.Until(t.began.Add(t.routinePace(apps))))
			continue
		case finish := <-t.finished:
			finish()
		case <-t.urgent:
		case <-time.After(time.Until(t.wakeAt)):
		}
		t.enough.Store(0)
		t.began, t.wakeAt, t.proofsBefore = time.Now(), time.Now().Add(time.Hour), t.proofs.Load()
		return true
	}
}
