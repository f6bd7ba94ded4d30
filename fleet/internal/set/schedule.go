package set

import (
	"cmp"
	"context"
	"sync"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/release"
)

const (
	maxRevisions = 20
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
