package set

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/analysis"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/rollout"
)

const (
	buildTimeout   = 10 * time.Minute
	restoreTimeout = time.Minute
)

// makeRelease stores a new release, if the set now gives some app something other than the newest does.
func (r *runner) makeRelease(ctx context.Context, job *buildJob) (*release.Release, error) {
	ctx, cancel := context.WithTimeout(ctx, buildTimeout)
	defer cancel()
	if job.set.DeletionTimestamp != nil {
		return r.makeLastRelease(ctx, job)
	}
	if err := r.followParent(ctx, job); err != nil {
		return nil, err
	}
	set, apps, inUse := job.set, job.apps, job.inUse
	latest, err := r.releases.Get(r.releases.Newest())
	if err != nil {
		return nil, err
	}
	request, err := r.request(ctx, set, apps)
	if err != nil {
		return nil, err
	}
	request.NotBefore, request.Inputs.NotBefore, request.Redo = job.notBefore, job.refreshed, redone(apps, latest)
	request.Followed = followedBy(r.Parents, job.followed)
	built, err := r.candidate(ctx, request, latest)
	if err == nil {
		built, err = r.admitJoiners(ctx, job, request, built, latest)
	}
	if err != nil {
		return nil, err
	}
	job.ancestry = r.ancestry(ctx, job, built)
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

// makeLastRelease stores a release without apps, for a set that is to delete them step by step. It reads no source.
func (r *runner) makeLastRelease(ctx context.Context, job *buildJob) (*release.Release, error) {
	latest, err := r.releases.Get(r.releases.Newest())
	if err = cmp.Or(err, rollout.Validate(job.set.Spec.Strategy)); err != nil {
		return nil, err
	}
	empty := &release.Release{}
	if empty.Same(latest) {
		return empty, nil
	}
	return empty, r.releases.Put(ctx, empty.Following(latest, r.Hub.Now(), nil))
}

// ancestry lists the commits that a build contains. It only serves those who wait for one, so a failure holds up no release.
func (r *runner) ancestry(ctx context.Context, job *buildJob, built *release.Release) []v1alpha1.Ancestry {
	ancestry, err := r.builder.Ancestry(ctx, r.Parents.Refs(job.set, job.followed), built.Readings)
	if err != nil {
		r.log.Warn("cannot list the commits that a revision contains", "error", err)
	}
	return ancestry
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
	next, names := current, r.releases.Names()
	if i := slices.Index(names, name); i+1 < len(names) {
		if next, err = r.releases.Get(names[i+1]); err != nil || next == nil {
			next = current
		}
	}
	amended, err := r.builder.Amend(ctx, request, stored, next, current)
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

// restorable returns why the apps cannot go back to a release, errPending, or nil. Each asker gets a check of its own.
func (r *runner) restorable(ctx context.Context, w *world, name, asker string) error {
	set, apps, newest := r.set, maps.Clone(w.apps), r.build.latest
	_, err := r.restores.get(ctx, r, name+" "+asker, func(ctx context.Context) (none struct{}, err error) {
		stored, err := r.releases.Get(name)
		if err != nil || stored == nil {
			return none, cmp.Or(err, fmt.Errorf("release %s is no longer stored", name))
		}
		if err := r.builder.Check(ctx, set.Namespace, stored, r.admitter(set)); err != nil {
			return none, err
		}
		// An older release knows nothing of the clusters that have come and gone since. A mistake in
		// the set's newest spec must not keep it from rolling back, so this is done as far as it can be.
		latest, _ := r.releases.Get(newest)
		if request, err := r.request(ctx, set, apps); err == nil && latest != nil && !namedIn(&set.Status, "")[name] {
			if _, err := r.amend(ctx, request, name, latest); errors.Is(err, release.ErrStale) {
				return none, err
			}
		}
		return none, nil
	})
	if errors.Is(err, release.ErrStale) {
		r.build.err = err
	}
	return err
}
