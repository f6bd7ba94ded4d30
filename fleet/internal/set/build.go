package set

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/analysis"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/registry"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/rollout"
)

const (
	buildTimeout   = 10 * time.Minute
	restoreTimeout = time.Minute
	maxRevisions   = 20
	// rebuildEvery bounds how long polls go without a build, should some input ever change unannounced.
	rebuildEvery = 10 * time.Minute
)

// buildState is where the making of releases stands. A build runs beside the rollout, so that a
// slow source delays no step.
type buildState struct {
	running bool
	// spec is the one that the last build read. The rollout follows its steps, and not newer ones,
	// because they select the labels of that build's apps.
	spec       *v1alpha1.FleetSetSpec
	generation int64
	refresh    string
	// done is false until the first build of this owner has ended, and err is the last one's.
	done      bool
	err       error
	revisions []v1alpha1.ResolvedRevision
	// latest is the newest release. It changes together with revisions, and so later than the store does.
	latest string
	// due is when the sources are polled, or a failed build is tried again.
	due     time.Time
	backoff time.Duration
	// refreshed is when someone last asked for the sources to be read anew.
	refreshed time.Time
	// readings are those of the last build, which began at builtAt.
	readings release.Readings
	builtAt  time.Time
	// amended holds, for each release, the roster for which it needs no further amendment.
	amended sync.Map
}

func (b *buildState) start(set *v1alpha1.FleetSet, latest string) {
	b.latest = latest
	b.generation, b.refresh, b.revisions = set.Status.ObservedGeneration, set.Status.ObservedRefresh, set.Status.Revisions
	// An error stands until a build says otherwise.
	if b.generation == set.Generation && set.Status.Phase != v1alpha1.RolloutError {
		b.spec = &set.Spec
	}
}

// current reports whether the newest release is known to be what the set's spec gives.
func (b *buildState) current(set *v1alpha1.FleetSet) bool {
	return b.done && b.err == nil && b.generation == set.Generation
}

func (r *runner) scheduleBuild(ctx context.Context, w *world) {
	b, set, now := &r.build, r.set, time.Now()
	if b.running {
		return
	}
	refresh := set.Annotations[v1alpha1.AnnotationRefresh]
	asked := r.reread.Swap(false) || !b.done || set.Generation != b.generation || refresh != b.refresh
	due := !now.Before(b.due)
	regenerate := r.regenerate.Swap(false)
	if !regenerate && !asked && !due {
		r.after(b.due.Sub(now))
		return
	}
	interval := min(r.Poll, cmp.Or(generator.RequeueAfter(set), r.Poll))
	notBefore := now.Add(-interval)
	switch {
	case asked || b.err != nil && due:
		b.refreshed, notBefore = now, now
	case due:
		// Sets that poll one repository at about the same time share the request.
		notBefore = now.Add(-interval / 10)
	}
	b.running = true
	inUse, apps, refreshed := namedIn(&set.Status, ""), w.apps, b.refreshed
	// A build reads the hub, the sources, and what generators ask elsewhere. If only the sources may
	// have changed, their revisions tell whether it is needed.
	calm := !r.stirred.Swap(false) && !regenerate && !asked && b.err == nil && generator.RequeueAfter(set) == 0 && now.Sub(b.builtAt) < rebuildEvery
	readings := b.readings
	r.spawn(ctx, func() func() {
		if calm && r.builder.Still(ctx, readings, notBefore) {
			return func() { b.running, b.due = false, now.Add(interval) }
		}
		built, err := r.makeRelease(ctx, set, apps, inUse, notBefore, refreshed)
		return func() {
			b.running, b.done, b.err, b.latest = false, true, err, r.releases.Newest()
			b.spec, b.generation, b.refresh = &set.Spec, set.Generation, refresh
			if err != nil {
				r.log.Warn("the set gives no release", "error", err)
				b.backoff = min(max(2*b.backoff, time.Second), interval)
				b.due = time.Now().Add(b.backoff)
				return
			}
			if asked || due {
				b.due = now.Add(interval)
			}
			b.backoff, b.revisions, b.readings, b.builtAt = 0, built.Resolved(maxRevisions), built.Readings, now
			repos := map[string]bool{}
			for _, pin := range built.Pins {
				repos[pin.RepoURL] = true
			}
			r.repos.Store(&repos)
		}
	})
}

// makeRelease stores a new release, if the set now gives some app something other than the newest does.
func (r *runner) makeRelease(ctx context.Context, set *v1alpha1.FleetSet, apps map[string]*v1alpha1.FleetApp,
	inUse map[string]bool, notBefore, refreshed time.Time) (*release.Release, error) {
	ctx, cancel := context.WithTimeout(ctx, buildTimeout)
	defer cancel()
	latest, err := r.releases.Get(r.releases.Newest())
	if err != nil {
		return nil, err
	}
	request, err := r.request(ctx, set, apps)
	if err != nil {
		return nil, err
	}
	request.NotBefore, request.Inputs.NotBefore, request.Redo = notBefore, refreshed, redone(apps, latest)
	built, err := r.candidate(ctx, request, latest)
	if err != nil {
		return nil, err
	}
	if latest != nil {
		// The newest comes last, so that a joiner's older release is there when the rollout first sees it.
		delete(inUse, latest.Name)
		for name := range maps.Keys(inUse) {
			if _, err := r.amend(ctx, request, name, built); err != nil {
				return nil, err
			}
		}
		if latest, err = r.amend(ctx, request, latest.Name, built); err != nil {
			return nil, err
		}
	}
	if built.Same(latest) {
		return built, nil
	}
	next := built.Following(latest, r.Hub.Now(), func(name string) bool { return apps[name] == nil || releaseOf(apps[name]) == "" })
	if err := r.releases.Put(ctx, next); err != nil {
		return nil, err
	}
	r.log.Info("made a release", "release", next.Name, "apps", len(next.Apps))
	r.metrics.releases.WithLabelValues(r.idOf(r.claim.Key)).Inc()
	return built, nil
}

// request checks a set's own fields, and gathers what a build of it needs.
func (c *Controller) request(ctx context.Context, set *v1alpha1.FleetSet, apps map[string]*v1alpha1.FleetApp) (release.Request, error) {
	request := release.Request{Set: set, Inputs: c.inputs}
	overrides, err := newOverrides(&set.Spec)
	if err = cmp.Or(err, validateSteps(set.Spec.Strategy), c.checkCycle(ctx, set)); err != nil {
		return request, err
	}
	request.Adjust = func(app *v1alpha1.FleetApp) error { return overrides.adjust(ctx, app, apps[app.Name]) }
	if !deletesApps(&set.Spec) {
		request.Retain = retained(apps)
	}
	// The list lags for a moment behind a new cluster Secret.
	_ = wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, 10*time.Second, true, func(ctx context.Context) (bool, error) {
		request.Inputs.Clusters, err = registry.List(ctx, c.Hub)
		return err == nil, nil
	})
	err = cmp.Or(err, ctx.Err(), c.confine(&request))
	return request, err
}

func validateSteps(strategy *v1alpha1.Strategy) error {
	for i, step := range rollout.Steps(strategy) {
		for j, check := range step.Analysis {
			if err := analysis.Validate(check); err != nil {
				return fmt.Errorf("spec.strategy.rollingSync.steps[%d].analysis[%d]: %w", i, j, err)
			}
		}
	}
	return rollout.Validate(strategy)
}

// candidate builds what the set gives now. A new destination must be a registered cluster that the
// project allows; an old one that no longer is holds only its own step.
func (c *Controller) candidate(ctx context.Context, request release.Request, latest *release.Release) (*release.Release, error) {
	built, err := c.builder.Build(ctx, request)
	if err != nil {
		return nil, err
	}
	type place struct {
		v1alpha1.Destination
		project string
	}
	checked := map[place]bool{}
	var clusters *registry.Directory
	for i := range built.Apps {
		app := &built.Apps[i]
		to := place{app.Spec.Destination, app.Spec.Project}
		if before := latest.App(app.Name); checked[to] || before != nil && to == (place{before.Spec.Destination, before.Spec.Project}) {
			continue
		}
		checked[to] = true
		if clusters == nil {
			if clusters, err = registry.NewDirectory(ctx, c.Hub.Cache, c.Hub.Namespace); err != nil {
				return nil, err
			}
		}
		if err := c.checkDestination(clusters, request.Set.Namespace, app); err != nil {
			return nil, fmt.Errorf("app %s: %w", app.Name, err)
		}
	}
	return built, nil
}

// amend brings a stored release up to date with the clusters that have joined and left.
func (r *runner) amend(ctx context.Context, request release.Request, name string, current *release.Release) (*release.Release, error) {
	stored, err := r.releases.Get(name)
	roster := current.Roster()
	if known, _ := r.build.amended.Load(name); err != nil || stored == nil || known == roster {
		return stored, err
	}
	amended, err := r.builder.Amend(ctx, request, stored, current)
	switch {
	case errors.Is(err, source.ErrUnavailable) || ctx.Err() != nil:
		return nil, cmp.Or(err, ctx.Err())
	case err != nil:
		// Its commit may be gone for good. The clusters that joined then wait for a newer release.
		r.log.Warn("cannot extend a release to new clusters", "release", name, "error", err)
		amended = stored
	case amended != stored:
		if err := r.releases.Put(ctx, amended); err != nil {
			return nil, err
		}
	}
	r.build.amended.Store(name, roster)
	return amended, nil
}

// restorable returns why the apps cannot go back to a release, or nil.
func (r *runner) restorable(ctx context.Context, w *world, name string) error {
	ctx, cancel := context.WithTimeout(ctx, restoreTimeout)
	defer cancel()
	stored, err := r.releases.Get(name)
	if err != nil || stored == nil {
		return cmp.Or(err, fmt.Errorf("release %s is no longer stored", name))
	}
	if err := r.builder.Check(ctx, r.set.Namespace, stored, r.admitter(r.set)); err != nil {
		return err
	}
	// An older release knows nothing of the clusters that have come and gone since. A mistake in
	// the set's newest spec must not keep it from rolling back, so this is done as far as it can be.
	latest, _ := r.releases.Get(r.build.latest)
	if request, err := r.request(ctx, r.set, w.apps); err == nil && latest != nil && !namedIn(&r.set.Status, "")[name] {
		if _, err := r.amend(ctx, request, name, latest); errors.Is(err, release.ErrStale) {
			r.build.err = err
			return err
		}
	}
	return nil
}
