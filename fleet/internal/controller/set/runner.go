package set

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/notify"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/rollout"
	"flotilla.dev/flotilla/shard"
)

const (
	minBackoff = 200 * time.Millisecond
	maxBackoff = 15 * time.Second
	// maxPause bounds the rest that follows a pass, in which events pile up for the next.
	maxPause = 100 * time.Millisecond
)

// runner serves one set for one claim. Only the atomic fields and the channels are shared.
type runner struct {
	*Controller
	name  string
	claim *shard.Claim
	// client is fenced, and reads from the API server.
	client *hub.Fenced
	log    *slog.Logger

	wake, routine chan struct{}
	attention     attention
	// regenerate asks for a build, and reread for one that resolves the sources anew.
	regenerate, reread atomic.Bool
	// stirred says that something on the hub which a build may read has changed since the last began.
	stirred       atomic.Bool
	waitsOnOthers atomic.Bool
	repos         atomic.Pointer[map[string]bool]
	// finished carries the last step of background work to the runner's own goroutine.
	finished   chan func()
	background sync.WaitGroup

	// set is the newest that is known, from the cache or from a write.
	set      *v1alpha1.FleetSet
	releases *release.Store
	build    buildState
	apps     appView
	analyses analyses
	takeover takeover
	handover handover
	// restores, pinRevisions and hotfixes are what rollbacks and pins wait for.
	restores     slowWork[struct{}]
	pinRevisions slowWork[v1alpha1.ResolvedRevision]
	hotfixes     slowWork[[]*release.App]
	story        story
	outbox       *notify.Outbox
	// answered holds the actions that the cache may still show as new.
	answered map[types.UID]bool
	// hinted holds, for each set that this one depends on, the revisions whose difference it was told of.
	hinted map[string]string
	// rejected is why the hub refused the last write of an app.
	rejected  error
	published time.Time
	wakeAt    time.Time
	// thinking is how long the last pass computed.
	thinking time.Duration
}

func newRunner(c *Controller, claim *shard.Claim, fenced *hub.Fenced, log *slog.Logger) *runner {
	return &runner{
		Controller: c, name: claim.Key.Name, claim: claim, client: fenced, log: log,
		wake: make(chan struct{}, 1), routine: make(chan struct{}, 1), finished: make(chan func()),
		answered: map[types.UID]bool{}, hinted: map[string]string{}, analyses: analyses{running: map[[2]string]bool{}},
		takeover: takeover{tookFrom: map[string]bool{}, copyable: map[types.UID]bool{}},
		handover: handover{differs: map[appPair]bool{}, hinted: map[string]string{}},
	}
}

func (r *runner) key() client.ObjectKey {
	return client.ObjectKey{Namespace: r.claim.Key.Namespace, Name: r.name}
}

// after makes sure of another pass within d.
func (r *runner) after(d time.Duration) {
	if at := time.Now().Add(d); at.Before(r.wakeAt) {
		r.wakeAt = at
	}
}

// spawn runs work in the background, and the function that it returns between two passes.
func (r *runner) spawn(ctx context.Context, work func() func()) {
	r.background.Go(func() {
		select {
		case r.finished <- work():
		case <-ctx.Done():
		}
	})
}

// run returns when ctx ends, or when what the runner knows can no longer be trusted.
func (r *runner) run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer r.background.Wait()
	defer cancel()
	r.outbox = r.newOutbox()
	if err := r.load(ctx); err != nil {
		return err
	}
	timer := time.NewTimer(0)
	defer timer.Stop()
	var passed time.Time
	for backoff := minBackoff; ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case finish := <-r.finished:
			finish()
		case <-r.wake:
		case <-timer.C:
		case <-r.routine:
			r.after(time.Until(passed.Add(routinePace(int(r.set.Status.Apps)))))
			timer.Reset(time.Until(r.wakeAt))
			continue
		}
		passed = time.Now()
		r.wakeAt, r.thinking = passed.Add(time.Hour), 0
		switch err := r.pass(ctx); {
		case errors.Is(err, release.ErrStale):
			return err
		case err == nil || ctx.Err() != nil:
			backoff = minBackoff
		case apierrors.IsConflict(err):
			r.after(minBackoff)
		default:
			r.log.Warn("the rollout cannot go on", "release", r.set.Status.Release, "error", err, "retryIn", backoff)
			sleep(ctx, backoff)
			backoff = min(2*backoff, maxBackoff)
			r.poke()
		}
		timer.Reset(time.Until(r.wakeAt))
		sleep(ctx, min(4*r.thinking, maxPause))
	}
}

// load reads from the API server, because the cache may not have the last owner's last writes.
func (r *runner) load(ctx context.Context) (err error) {
	r.set = &v1alpha1.FleetSet{}
	if err := r.client.Get(ctx, r.key(), r.set); err != nil {
		return err
	}
	if r.releases, err = release.Open(ctx, r.client, r.set.Namespace, r.name, r.signingKey(r.set)); err != nil {
		return errors.Join(err, r.publishError(ctx, err))
	}
	r.metrics.observe(r.idOf(r.claim.Key), &r.set.Status)
	r.build.start(r.set, r.releases.Newest())
	r.takeover.predecessors = r.set.Status.Predecessors
	return r.apps.load(ctx, r.client, r.set)
}

// pass reads the set and its apps, decides, and writes.
func (r *runner) pass(ctx context.Context) error {
	began := time.Now()
	cached := &v1alpha1.FleetSet{}
	if err := r.Hub.Cache.Get(ctx, r.key(), cached); err != nil {
		return client.IgnoreNotFound(err)
	}
	if cached.UID == r.set.UID && newer(cached, r.set) {
		r.set = cached
	}
	if cached.UID != r.claim.Key.UID || r.set.Status.Ownership != r.claim.Ownership {
		return nil
	}
	saw := r.attention.begin()
	w, err := r.look(ctx)
	if err != nil {
		return err
	}
	if errors.Is(r.build.err, release.ErrStale) && (r.set.DeletionTimestamp == nil || removed(r.set)) {
		return errors.Join(r.build.err, r.publishError(ctx, r.build.err))
	}
	if retiring(r.set) {
		if stepwise, err := r.retire(ctx, w, cached); !stepwise || err != nil {
			return err
		}
	} else {
		if err := r.addFinalizer(ctx); err != nil {
			return err
		}
		if busy, err := r.takeOver(ctx, w); err != nil && !apierrors.IsConflict(err) {
			return errors.Join(err, r.publishError(ctx, err))
		} else if busy {
			return err
		}
	}
	return r.roll(ctx, w, began, saw)
}

// roll takes the rollout as far as it can go now.
func (r *runner) roll(ctx context.Context, w *world, began time.Time, saw func(map[string]rollout.App, bool)) error {
	r.scheduleBuild(ctx, w)
	if r.build.spec == nil {
		return nil
	}
	if err := r.takeActions(ctx, w); err != nil {
		return err
	}
	if err := r.keepForSuccessors(ctx, w); err != nil {
		return err
	}
	decision, err := r.decide(ctx, w)
	if errors.Is(err, errPending) {
		r.after(rollbackPatience)
		return nil
	} else if err != nil {
		return errors.Join(err, r.publishError(ctx, err))
	}
	if w.rollbackPending {
		decision.Give, decision.Delete = nil, nil
	}
	saw(w.states, slices.ContainsFunc(rollout.Steps(r.build.spec.Strategy), func(s v1alpha1.Step) bool { return s.MaxUpdate != nil }))
	writes, err := r.appWrites(ctx, w, decision)
	r.thinking = time.Since(began)
	if err != nil {
		return errors.Join(err, r.publishError(ctx, err))
	}
	// A new owner must find what a gate has forgotten before it finds the writes that made it forget.
	status := r.report(w, decision)
	r.reportSuspension(w, &status)
	r.reportLineage(w, &status)
	if err := r.publish(ctx, status, decision.Remembers); err != nil {
		return err
	}
	r.measure(ctx, w, decision)
	if !decision.Wake.IsZero() {
		r.after(decision.Wake.Sub(r.Hub.Now()))
	}
	return cmp.Or(r.write(ctx, writes), r.releases.Trim(ctx, release.Kept, r.inUse(w)))
}
