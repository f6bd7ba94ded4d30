package set

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/parent"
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
	// checkedRoster is the last for whose new clusters the sources were read again, and withheld names
	// the apps of those that wait for the set's parent.
	checkedRoster string
	withheld      []string
	// followed is the parent's word that the last build went by. parent is that of the last that
	// succeeded, and goes with revisions and ancestry.
	followed, parent *v1alpha1.Parent
	ancestry         []v1alpha1.Ancestry
	// parentApp names the parent, and offered is what it last had for the set.
	offered   *v1alpha1.Parent
	parentApp atomic.Pointer[types.NamespacedName]
}

func (b *buildState) start(set *v1alpha1.FleetSet, latest string) {
	b.latest = latest
	b.generation, b.refresh, b.revisions = set.Status.ObservedGeneration, set.Status.ObservedRefresh, set.Status.Revisions
	b.followed, b.parent, b.ancestry = set.Status.Parent, set.Status.Parent, set.Status.Ancestry
	// An error stands until a build says otherwise.
	if b.generation == set.Generation && set.Status.Phase != v1alpha1.RolloutError {
		b.spec = &set.Spec
	}
}

// restart is for releases that have been replaced. Nothing is decided until a build has followed them.
func (b *buildState) restart(latest string) {
	b.latest, b.spec, b.done = latest, nil, false
	b.amended.Clear()
}

// current reports whether the newest release is known to be what the set's spec gives.
func (b *buildState) current(set *v1alpha1.FleetSet) bool {
	return b.done && b.err == nil && b.generation == set.Generation
}

// buildJob is one build: what it starts from, and what it has found besides the release.
type buildJob struct {
	set   *v1alpha1.FleetSet
	apps  map[string]*v1alpha1.FleetApp
	inUse map[string]bool
	// notBefore is the age past which a resolved revision is not used, and refreshed that for a generator's answers.
	notBefore, refreshed time.Time
	// catchUp says that a person has asked for the newest commit, so the parent must read it first.
	catchUp bool
	// followed and read are as in a parent.Child.
	followed      *v1alpha1.Parent
	read          []v1alpha1.ResolvedRevision
	checkedRoster string

	withheld []string
	ancestry []v1alpha1.Ancestry
}

func (j *buildJob) child() parent.Child {
	return parent.Child{Object: j.set, Last: j.followed, Read: j.read}
}

func (r *runner) scheduleBuild(ctx context.Context, w *world) {
	b, set, now := &r.build, r.set, time.Now()
	if b.running {
		return
	}
	refresh := set.Annotations[v1alpha1.AnnotationRefresh]
	job := &buildJob{set: set, apps: w.apps, catchUp: refresh != b.refresh, followed: b.followed, checkedRoster: b.checkedRoster}
	if b.followed == nil && b.generation == set.Generation {
		job.read = b.revisions
	}
	b.parentApp.Store(new(r.Parents.Of(set)))
	followed := r.Parents.Peek(ctx, job.child())
	if parent.Same(followed, b.followed) && b.current(set) {
		b.parent = followed
	}
	// Each offer brings one build. One that fails is tried again after its back-off, like any other.
	moved := !parent.Same(followed, b.followed) && !parent.Same(followed, b.offered)
	b.offered = followed
	asked := r.reread.Swap(false) || !b.done || set.Generation != b.generation || refresh != b.refresh
	due := !now.Before(b.due)
	regenerate := r.regenerate.Swap(false) || moved
	if !regenerate && !asked && !due {
		r.after(b.due.Sub(now))
		return
	}
	interval := min(r.Poll, cmp.Or(generator.RequeueAfter(set), r.Poll))
	job.notBefore = now.Add(-interval)
	switch {
	case asked || b.err != nil && due:
		b.refreshed = now
	case due:
		// Sets that poll one repository at about the same time share the request.
		job.notBefore = now.Add(-interval / 10)
	}
	if b.refreshed.After(job.notBefore) {
		job.notBefore = b.refreshed
	}
	b.running, job.inUse, job.refreshed = true, namedIn(&set.Status, ""), b.refreshed
	// A build reads the hub, the sources, and what generators ask elsewhere. If only the sources may
	// have changed, their revisions tell whether it is needed.
	calm := !r.stirred.Swap(false) && !regenerate && !asked && b.err == nil && generator.RequeueAfter(set) == 0 && now.Sub(b.builtAt) < rebuildEvery
	readings := b.readings
	r.spawn(ctx, func() func() {
		if calm && r.builder.Still(ctx, readings, followedBy(r.Parents, job.followed), job.notBefore) {
			return func() { b.running, b.due = false, now.Add(interval) }
		}
		built, err := r.makeRelease(ctx, job)
		return func() {
			b.running, b.followed, b.checkedRoster = false, job.followed, job.checkedRoster
			if job.set.UID == r.set.UID && newer(job.set, r.set) {
				r.set = job.set
			}
			if errors.Is(err, errMoved) {
				r.reread.Store(true)
				return
			}
			b.done, b.err, b.latest = true, err, r.releases.Newest()
			b.spec, b.generation, b.refresh = &job.set.Spec, job.set.Generation, refresh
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
			b.parent, b.ancestry, b.withheld = job.followed, job.ancestry, job.withheld
			repos := map[string]bool{}
			for _, pin := range built.Pins {
				repos[pin.RepoURL] = true
			}
			r.repos.Store(&repos)
		}
	})
}
