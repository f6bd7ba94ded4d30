package set

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/set/build"
	"flotilla.dev/flotilla/fleet/internal/controller/set/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/set/rendercheck"
	"flotilla.dev/flotilla/fleet/internal/controller/suspension"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/fleet/internal/review"
	"flotilla.dev/flotilla/internal/backoff"
	"flotilla.dev/flotilla/shard"
)

const (
	// maxPause bounds the rest that follows a reconcile, in which events pile up for the next.
	maxPause = 100 * time.Millisecond
	// rollbackGrace is how long a failed rollout says nothing, while its rollback is being checked.
	rollbackGrace = 2 * time.Second
)

// reconciler serves one set for one claim, on one goroutine.
type reconciler struct {
	hub     *hub.Hub
	ring    hub.Ring
	scope   build.Scope
	claim   *shard.Claim
	trigger *trigger
	// share has the set's apps, and those of others that the last reconcile has asked for.
	share *hub.Share

	releases *release.Store
	builds   *build.Scheduler
	fetches  *build.Fetches
	set      *setWriter
	apps     *appWriter
	actions  *actions
	takeover *takeover
	handover *handover
	analyses *analyses
	diffs    *diffs
	images   *images
	// hinted holds the last hint about each other set and each ref, so that it is sent once.
	hinted map[[3]string]decide.Hint
	// deciding is how long the last reconcile computed.
	deciding time.Duration
}

// reconcile reads the set and its apps, decides, and writes.
func (r *reconciler) reconcile(ctx context.Context) error {
	state, err := r.read(ctx)
	if state == nil {
		return err
	}
	if err := r.releases.Stale(); err != nil && !decide.DeletedByHand(state.Set) {
		return r.set.fail(ctx, err)
	}
	lifecycle := r.admit
	if decide.Retiring(state.Set) {
		lifecycle = r.retire
	}
	if rolls, err := lifecycle(ctx, state); !rolls || err != nil {
		return err
	}
	r.trigger.after(r.builds.Schedule(ctx, state.Set, state.Apps))
	if state.Build = r.builds.Last; state.Build.Spec == nil {
		return nil
	}
	if err := r.actions.take(ctx, state); err != nil {
		return err
	}
	plan, outcome, err := r.decide(ctx, state)
	if errors.Is(err, build.ErrPending) {
		r.trigger.after(rollbackGrace)
		return nil
	} else if err != nil {
		return r.set.fail(ctx, err)
	}
	r.images.update(ctx, state, &outcome.Status)
	r.diffs.update(ctx, state, &outcome)
	return cmp.Or(r.apply(ctx, outcome), r.releases.Trim(ctx, release.Kept, plan.InUse(&r.set.current.Status)))
}

// read returns nil if the set is gone, or is no longer this claim's.
func (r *reconciler) read(ctx context.Context) (*decide.State, error) {
	cached := &v1alpha1.FleetSet{}
	if err := r.hub.Cache.Get(ctx, r.trigger.set, cached); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	r.set.observe(cached, r.builds.Read)
	set := r.set.current
	// A cache that lacks the set's deletion may also lack the successor that was applied just before.
	if cached.UID != r.claim.Key.UID || set.Status.Ownership != r.claim.Ownership || set.DeletionTimestamp != nil && cached.DeletionTimestamp == nil {
		return nil, nil
	}
	return &decide.State{
		Now: r.hub.Now(), Set: set, Apps: r.hub.Summaries.OfSet(set.Namespace, set.Name), Clusters: visibleClusters(r.hub, r.scope, set),
		Releases: r.releases, Cache: &cache{ctx, r.hub, r.share, r.ring, r.scope.Projects, set, map[string]error{}}, Build: r.builds.Last, Written: r.apps.written,
		Predecessors: r.takeover.predecessors, Generated: r.takeover.generated, Inventories: r.handover.inventories,
		Measurements: r.analyses.results, Renders: rendercheck.Answers(set), Suspensions: suspension.Covering(r.hub, suspension.OfSet(set)),
	}, nil
}

// decide runs the pure decision, and fetches in the background what its plan calls for.
func (r *reconciler) decide(ctx context.Context, state *decide.State) (plan *decide.Plan, outcome decide.Outcome, err error) {
	// An action may have taken long enough for a window to close.
	state.Now = r.hub.Now()
	if plan, err = decide.NewPlan(*state); err != nil {
		return nil, outcome, err
	}
	if to := plan.Rollback(); to != "" {
		// The check is quick unless it must fetch, and the failure is best told together with its rollback.
		err := r.fetches.Restorable(ctx, state, to, state.Build.Latest)
		if errors.Is(err, build.ErrPending) && r.fetches.RestoringSince(time.Now().Add(-rollbackGrace)) {
			return nil, outcome, err
		} else if err != nil {
			plan.RefuseRollback(err)
			r.trigger.after(build.Remembered)
		}
	}
	hotfixes, err := r.fetches.Hotfixes(ctx, state.Set, plan.DueHotfixes())
	if err == nil {
		outcome, err = plan.Outcome(hotfixes)
	}
	return plan, outcome, err
}

// apply stores the set's status, and only then writes its apps.
func (r *reconciler) apply(ctx context.Context, out decide.Outcome) error {
	r.deciding = time.Since(r.trigger.began)
	r.requeue(out.Requeue)
	r.apps.checked(out.Checked...)
	if err := r.set.publish(ctx, out.Status, out.Urgent); err != nil {
		return err
	}
	r.analyses.start(ctx, out.Measure)
	return cmp.Or(r.apps.write(ctx, out.Writes), r.takeover.read(ctx, out.Read))
}

func (r *reconciler) requeue(next decide.Requeue) {
	r.trigger.expect(next.Proofs, next.WatchOthers)
	if !next.Wake.IsZero() {
		r.trigger.after(next.Wake.Sub(r.hub.Now()))
	}
	if next.Rebuild {
		r.trigger.rebuild()
	}
	for _, hint := range next.Hints {
		if key := [3]string{hint.Set, hint.Ours.RepoURL, hint.Ours.Chart + " " + hint.Ours.TargetRevision}; r.hinted[key] != hint {
			r.hinted[key] = hint
			r.ring.Hint(hint.Ours.RepoURL)
		}
	}
}

// admit prepares a set that stays, and reports whether its rollout may go on. While apps are being
// taken over, the rollout would see them as missing, and forget their proofs.
func (r *reconciler) admit(ctx context.Context, state *decide.State) (rolls bool, err error) {
	if err := r.set.setFinalizer(ctx, true); err != nil {
		return false, err
	}
	state.Set = r.set.current
	done, err := r.takeover.run(ctx, state)
	if err != nil && !apierrors.IsConflict(err) {
		err = r.set.fail(ctx, err)
	}
	return done, err
}

// retire serves a set that has left its parent's source, or is deleted. It reports whether the rollout
// is to go on, to delete the apps step by step.
func (r *reconciler) retire(ctx context.Context, state *decide.State) (rolls bool, err error) {
	if state.Set.DeletionTimestamp == nil {
		if err := cmp.Or(r.actions.take(ctx, state), r.handover.run(ctx, state)); err != nil {
			return false, err
		}
		return false, r.apply(ctx, decide.AwaitRemoval(state))
	}
	// With --cascade=orphan the apps, releases and actions stay, for a new set of the same name to adopt.
	orphan, uninstalling := slices.Contains(state.Set.Finalizers, metav1.FinalizerOrphanDependents), false
	if len(state.Apps) > 0 && !orphan {
		if uninstalling, err = r.hub.Uninstalling(ctx, &v1alpha1.FleetSet{}, state.Set.Namespace); err == nil && !uninstalling {
			err = r.handover.run(ctx, state)
		}
		if err != nil || !uninstalling && decide.Removed(state.Set) && len(state.Apps) > 0 {
			return err == nil, err
		}
	}
	switch {
	case !slices.Contains(state.Set.Finalizers, v1alpha1.FinalizerApps) || state.Build.Running:
		return false, nil
	case orphan:
	case len(state.Apps) > 0:
		return false, r.apply(ctx, decide.Delete(state, uninstalling))
	default:
		if err := r.deleteRecords(ctx, state.Set); err != nil {
			return false, err
		}
	}
	return false, r.set.setFinalizer(ctx, false)
}

// deleteRecords deletes the releases and actions of a set whose apps are gone.
func (r *reconciler) deleteRecords(ctx context.Context, set *v1alpha1.FleetSet) error {
	// The garbage collector may have orphaned the apps before this replica saw that it was asked to.
	var left v1alpha1.FleetAppList
	err := r.set.client.List(ctx, &left, client.InNamespace(set.Namespace), client.MatchingLabels{v1alpha1.LabelSet: set.Name}, client.Limit(1))
	if err != nil || len(left.Items) > 0 {
		return err
	}
	return cmp.Or(r.releases.Trim(ctx, 0, nil), r.actions.trim(ctx, 0))
}

// run reconciles until ctx ends, or until the stored releases must be read again.
func (r *reconciler) run(ctx context.Context) error {
	r.share = r.hub.Summaries.NewShare()
	defer r.share.Close()
	if err := r.share.OwnSet(ctx, r.trigger.set); err != nil {
		return err
	}
	var delay time.Duration
	for r.trigger.wait(ctx, r.set.current.Status.Apps) {
		r.deciding = 0
		switch err := r.reconcile(ctx); {
		case errors.Is(err, release.ErrStale):
			return err
		case err == nil || ctx.Err() != nil:
			delay = 0
			r.share.Trim(r.trigger.began)
		case apierrors.IsConflict(err):
			r.trigger.after(retries.First)
		default:
			delay = retries.Next(delay)
			r.set.log.Warn("the rollout cannot go on", "release", r.set.current.Status.Release, "error", err, "retryIn", delay)
			backoff.Sleep(ctx, delay)
			r.trigger.now()
		}
		backoff.Sleep(ctx, min(4*r.deciding, maxPause))
	}
	return ctx.Err()
}

// newReconciler reads from the API server, because the cache may not have the last owner's last writes.
func newReconciler(ctx context.Context, c *Controller, claim *shard.Claim, id string, t *trigger) (*reconciler, error) {
	fenced, err := c.Hub.Fenced(claim.Transport)
	if err != nil {
		return nil, err
	}
	stored := &v1alpha1.FleetSet{}
	if err := fenced.Get(ctx, t.set, stored); err != nil {
		return nil, err
	}
	releases, err := c.builder.Open(ctx, fenced, stored)
	set := newSetWriter(c, fenced, t, id, stored, releases)
	if err != nil {
		return nil, set.fail(ctx, err)
	}
	c.metrics.observe(id, &stored.Status)
	found := &images{renderer: c.Renderer, trigger: t, queue: c.images, searches: map[string]*imageSearch{}}
	set.outbox.Images = found.awaited
	target := &build.Target{
		Builder: c.builder, Parents: c.Parents, Client: fenced, Store: releases, Log: set.log, Spawn: t.spawn, Made: func() { c.metrics.released(id) },
	}
	builds, fetches := build.NewScheduler(target, &t.builds, stored, c.Poll), &build.Fetches{Target: target}
	apps := &appWriter{set: set, trigger: t, written: decide.Written{Checked: map[string]decide.Version{}, Renamed: map[string]int64{}}}
	return &reconciler{
		hub: c.Hub, ring: c.Ring, scope: c.builder.Scope, claim: claim, trigger: t,
		releases: releases, builds: builds, fetches: fetches, set: set, apps: apps, images: found,
		actions: &actions{cache: c.Hub.Cache, set: set, fetches: fetches, answered: map[types.UID]bool{}},
		takeover: &takeover{
			set: set, apps: apps, builds: builds, fetches: fetches, predecessors: stored.Status.Predecessors,
			tookFrom: map[string]bool{}, copyable: map[types.UID]bool{}, generated: map[string]decide.Generated{},
		},
		handover: &handover{summaries: c.Hub.Summaries, apps: apps, inventories: map[types.UID]decide.Inventory{}},
		analyses: &analyses{secrets: c.Hub.Live, scope: c.builder.Scope, trigger: t, running: map[[2]string]bool{}},
		diffs:    &diffs{ancestry: review.AncestryOn(c.Hub, c.Renderer), trigger: t, done: map[string]v1alpha1.StepDiff{}, retryAt: map[string]time.Time{}},
		hinted:   map[[3]string]decide.Hint{},
	}, nil
}
