package build

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/parent"
	"flotilla.dev/flotilla/fleet/internal/controller/set/decide"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/internal/backoff"
)

const (
	// MaxRevisions is how many of a release's revisions a status shows.
	MaxRevisions = 20
	firstRetry   = time.Second
)

// Target is the one set that a Scheduler and its Fetches work for.
type Target struct {
	Builder *Builder
	Parents *parent.Tracker
	// Client is fenced, and reads from the API server.
	Client client.Client
	Store  *release.Store
	Log    *slog.Logger
	// Spawn runs work in the background, and what work returns on the goroutine that reconciles the set.
	Spawn func(ctx context.Context, work func() func())
	// Made is called for each new release.
	Made func()

	// amended holds, for each release, the roster for which it needs no further amendment.
	amended sync.Map
}

// Requests are how any goroutine tells a Scheduler that something has changed.
type Requests struct {
	// Regenerate asks for a build, and Reread for one that resolves the sources anew.
	Regenerate, Reread atomic.Bool
	// HubChanged makes the next poll a whole build, since something that a build may read has changed.
	HubChanged atomic.Bool

	repos  atomic.Pointer[map[string]bool]
	parent atomic.Pointer[types.NamespacedName]
	// pulls holds the time of the last hint, for each list of pull requests that the set has read.
	pulls sync.Map
	// repull asks for a build that reads the hinted lists and the sources anew, and scans no organization.
	repull atomic.Bool
}

// PullsHinted takes an scm.PullsHint, and reports whether it concerns the set.
func (r *Requests) PullsHinted(hint string) bool {
	_, reads := r.pulls.Load(hint)
	if reads {
		r.pulls.Store(hint, time.Now())
		r.repull.Store(true)
	}
	return reads
}

func (r *Requests) pullsChanged(hint string) time.Time {
	at, _ := r.pulls.LoadOrStore(hint, time.Time{})
	return at.(time.Time)
}

// Reads reports whether the set may read a repository, whose URL is normalized.
func (r *Requests) Reads(repoURL string) bool {
	repos := r.repos.Load()
	return repos == nil || (*repos)[repoURL]
}

// Follows reports whether an app is the set's parent.
func (r *Requests) Follows(app types.NamespacedName) bool {
	own := r.parent.Load()
	return own != nil && *own == app
}

// Scheduler starts the builds of one set, one at a time. It belongs to the goroutine that reconciles the set.
type Scheduler struct {
	// Last is the result so far.
	Last decide.Build
	// Read is the set as the last build read it, which may be newer than the cache's.
	Read *v1alpha1.FleetSet

	target   *Target
	requests *Requests
	poll     time.Duration
	// due is when the sources are polled, or a failed build is tried again after delay.
	due   time.Time
	delay time.Duration
	// reread is the age past which a resolved revision is not used, and refreshed that for a generator's answers.
	reread, refreshed time.Time
	// readings are those of the last build that succeeded, which began at builtAt.
	readings release.Readings
	builtAt  time.Time
	// ancestryDelay is the wait before a retry if that build could not read an ancestry, and otherwise zero.
	ancestryDelay time.Duration
	// checkedRoster is the last for whose new clusters the sources were read again.
	checkedRoster string
	// followed is the parent's answer that the last build went by, and offered the last that it gave.
	followed, offered *v1alpha1.Parent
	// endRest is set while rest polls.
	endRest context.CancelFunc
}

// NewScheduler goes on from a set's stored status. poll is how often its sources are read again.
func NewScheduler(target *Target, requests *Requests, set *v1alpha1.FleetSet, poll time.Duration) *Scheduler {
	status := &set.Status
	s := &Scheduler{Read: set, target: target, requests: requests, poll: poll, followed: status.Parent, Last: decide.Build{
		Latest: target.Store.Newest(), Generation: status.ObservedGeneration, Refresh: status.ObservedRefresh,
		Revisions: status.Revisions, Parent: status.Parent, Ancestry: status.Ancestry,
	}}
	// An error stands until a build says otherwise.
	if status.ObservedGeneration == set.Generation && status.Phase != v1alpha1.RolloutError {
		s.Last.Spec = &set.Spec
	}
	return s
}

// NewestOf reads the release that another set's status names as its newest, which may be nil.
func (s *Scheduler) NewestOf(ctx context.Context, set *v1alpha1.FleetSet) (*release.Release, error) {
	store, err := s.target.Builder.Open(ctx, s.target.Client, set)
	if err != nil {
		return nil, err
	}
	return store.Get(set.Status.LatestRelease)
}

// Inherit replaces the set's releases by those of another, and reports whether that had any. names is as
// in release.Store.Inherit. No build may be running, and nothing is decided until one has followed.
func (s *Scheduler) Inherit(ctx context.Context, set, from *v1alpha1.FleetSet, names map[string]string) (bool, error) {
	t := s.target
	theirs, err := t.Builder.Open(ctx, t.Client, from)
	if err != nil || theirs.Newest() == "" {
		return false, err
	}
	if err := t.Store.Inherit(ctx, theirs, names, set.Spec.Template.Metadata.Name); err != nil {
		return false, err
	}
	s.Last.Latest, s.Last.Spec, s.Last.Done = t.Store.Newest(), nil, false
	t.amended.Clear()
	return true, nil
}

// Schedule starts a build if one is needed and none runs. It returns how soon it must be called again,
// apart from the end of a build.
func (s *Scheduler) Schedule(ctx context.Context, set *v1alpha1.FleetSet, apps decide.Apps) time.Duration {
	last, now := &s.Last, time.Now()
	defer func() { last.Applied = s.target.Parents.AppliedBy(last.Parent) }()
	if last.Running {
		return time.Hour
	}
	refresh := set.Annotations[v1alpha1.AnnotationRefresh]
	j := &job{target: s.target, set: set, catchUp: refresh != last.Refresh, followed: s.followed, checkedRoster: s.checkedRoster}
	if s.followed == nil && last.Generation == set.Generation {
		j.read = last.Revisions
	}
	moved := s.parentMoved(ctx, j)
	pushed, changed := s.requests.Reread.Swap(false), !last.Done || set.Generation != last.Generation || j.catchUp
	asked := pushed || changed
	repull := s.requests.repull.Swap(false)
	regenerate, due := s.requests.Regenerate.Swap(false) || moved || repull, !now.Before(s.due)
	if !regenerate && !asked && !due {
		return s.due.Sub(now)
	}

	interval := min(s.poll, cmp.Or(generator.RequeueAfter(set), s.poll))
	j.notBefore = now.Add(-interval)
	if s.endRest != nil {
		s.endRest()
		s.endRest, s.due = nil, now
	}
	switch {
	case changed, pushed && s.requests.repos.Load() != nil:
		// Until a build has succeeded, a set hears of the pushes to all repositories, which are no reason to scan.
		s.reread, s.refreshed = now, now
	case last.Err != nil && due && s.delay <= firstRetry:
		// An old answer may be the cause of an error, such as a pull request whose branch is gone. One new scan tells.
		s.reread, s.refreshed = now, now
	case pushed || repull || last.Err != nil && due:
		s.reread = now
	case due:
		// Sets that poll one repository at about the same time share the request.
		j.notBefore = now.Add(-interval / 10)
	}
	if j.refreshed, j.pullsChanged = s.refreshed, s.requests.pullsChanged; s.reread.After(j.notBefore) {
		j.notBefore = s.reread
	}
	// A build reads the hub, the sources, and what generators ask elsewhere. If only the sources may
	// have changed, their revisions tell whether it is needed.
	rebuildAt := s.rebuildAt(len(apps))
	pollOnly := !s.requests.HubChanged.Swap(false) && !regenerate && !asked && last.Err == nil && generator.RequeueAfter(set) == 0 && now.Before(rebuildAt)
	readings := s.readings
	last.Running, j.apps = true, maps.Clone(apps)
	s.target.Spawn(ctx, func() func() {
		if pollOnly && j.still(ctx, readings, j.notBefore) {
			return func() {
				last.Running, j.apps = false, nil
				s.rest(ctx, interval, rebuildAt, func(ctx context.Context) bool { return j.still(ctx, readings, time.Now().Add(-interval/10)) })
			}
		}
		built, err := j.run(ctx)
		return func() {
			if s.finish(j, refresh, err, interval); err != nil {
				return
			}
			if asked || due {
				s.due = now.Add(interval)
			}
			s.succeed(j, built, now, interval)
		}
	})
	return time.Hour
}

// parentMoved reports whether the set's parent has new revisions for it. Each offer brings one build.
// One that fails is tried again after its delay, like any other.
func (s *Scheduler) parentMoved(ctx context.Context, j *job) bool {
	s.requests.parent.Store(new(s.target.Parents.Of(j.set)))
	before := s.offered
	s.offered = s.target.Parents.Peek(ctx, j.child())
	if !parent.Same(s.offered, s.followed) {
		return !parent.Same(s.offered, before)
	}
	if s.Last.Current(j.set) {
		s.Last.Parent = s.offered
	}
	return false
}

// finish takes the end of any job.
func (s *Scheduler) finish(j *job, refresh string, err error, interval time.Duration) {
	last := &s.Last
	last.Running, s.Read, s.followed, s.checkedRoster = false, j.set, j.followed, j.checkedRoster
	if errors.Is(err, errMoved) {
		s.requests.Reread.Store(true)
		return
	}
	last.Done, last.Err, last.Latest = true, err, s.target.Store.Newest()
	last.Spec, last.Generation, last.Refresh = &j.set.Spec, j.set.Generation, refresh
	if err != nil {
		s.target.Log.Warn("the set gives no release", "error", err)
		s.delay = backoff.Policy{First: firstRetry, Max: interval}.Next(s.delay)
		s.due = time.Now().Add(s.delay)
	}
}

func (s *Scheduler) succeed(j *job, built *release.Release, began time.Time, interval time.Duration) {
	s.delay, s.readings, s.builtAt = 0, built.Readings, began
	if j.ancestryErr == nil {
		s.ancestryDelay = 0
	} else {
		s.ancestryDelay = backoff.Policy{First: firstRetry, Max: interval}.Next(s.ancestryDelay)
		if retry := time.Now().Add(s.ancestryDelay); retry.Before(s.due) {
			s.due = retry
		}
	}
	revisions := built.Resolved(MaxRevisions)
	if !slices.Equal(revisions, s.Last.Revisions) {
		s.Last.Rewritten = decide.Rewritten(s.Last.Revisions, revisions, j.ancestry)
	}
	s.Last.Revisions, s.Last.Parent, s.Last.Ancestry, s.Last.Withheld = revisions, j.followed, j.ancestry, j.withheld
	s.Last.Readings = decide.ReadingsOf(built)
	repos := map[string]bool{}
	for _, pin := range built.Pins {
		repos[pin.RepoURL] = true
	}
	s.requests.repos.Store(&repos)
}
