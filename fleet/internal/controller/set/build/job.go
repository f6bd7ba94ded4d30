package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/parent"
	"flotilla.dev/flotilla/fleet/internal/controller/set/decide"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/rollout"
)

const buildTimeout = 10 * time.Minute

// errMoved says that a build was dropped, because a newer commit may describe a cluster that has joined.
var errMoved = errors.New("the sources have moved")

// job is one build. The set's spec, its sources and its clusters are read at different times, and the
// job sees to it that they come from one whole commit.
type job struct {
	target *Target
	set    *v1alpha1.FleetSet
	apps   decide.Apps
	// notBefore is the age past which a resolved revision is not used, and refreshed that for a generator's answers.
	notBefore, refreshed time.Time
	pullsChanged         func(hint string) time.Time
	// catchUp says that a person has asked for the newest commit, so the parent must read it first.
	catchUp bool
	// followed and read are as in a parent.Child.
	followed      *v1alpha1.Parent
	read          []v1alpha1.ResolvedRevision
	checkedRoster string

	withheld []string
	ancestry []v1alpha1.Ancestry
	// ancestryErr is why ancestry is not whole.
	ancestryErr error
}

// run returns what the set gives now, and stores it if that is something other than the newest release gives.
func (j *job) run(ctx context.Context) (*release.Release, error) {
	ctx, cancel := context.WithTimeout(ctx, buildTimeout)
	defer cancel()
	t, inUse := j.target, decide.NamedIn(&j.set.Status, "")
	latest, err := t.Store.Get(t.Store.Newest())
	if err != nil {
		return nil, err
	}
	if j.set.DeletionTimestamp != nil {
		// A release without apps has them deleted step by step. It reads no source.
		if err := rollout.Validate(j.set.Spec.Strategy); err != nil {
			return nil, err
		}
		return j.store(ctx, &release.Release{}, latest)
	}
	if err := j.followParent(ctx); err != nil {
		return nil, err
	}
	request, err := t.Builder.request(ctx, j.set, j.apps)
	if err != nil {
		return nil, err
	}
	request.NotBefore, request.Inputs.NotBefore, request.Redo, request.Followed = j.notBefore, j.refreshed, decide.Redo(j.apps, latest), j.revision
	request.Inputs.PullsChanged = j.pullsChanged
	built, err := t.Builder.build(ctx, request, latest)
	if err == nil {
		built, err = j.admitJoiners(ctx, request, built, latest)
	}
	if err != nil {
		return nil, err
	}
	// The ancestry only serves those who wait for a commit, so a failure holds up no release.
	if j.ancestry, j.ancestryErr = t.Builder.sources.Ancestry(ctx, t.Parents.Refs(j.set, j.followed), built.Readings); j.ancestryErr != nil {
		t.Log.Warn("cannot list the commits that a revision contains", "error", j.ancestryErr)
	}
	if latest != nil {
		// The newest comes last, so that a joiner's older release is there when the rollout first sees it.
		delete(inUse, latest.Name)
		for _, name := range append(slices.Collect(maps.Keys(inUse)), latest.Name) {
			if latest, err = t.amend(ctx, request, name, built); err != nil {
				return nil, err
			}
		}
	}
	return j.store(ctx, built, latest)
}

// store makes built the release after latest, unless the two give the same, and returns built.
func (j *job) store(ctx context.Context, built, latest *release.Release) (*release.Release, error) {
	if built.Same(latest) {
		return built, nil
	}
	t := j.target
	next := built.Following(latest, t.Builder.hub.Now(), func(name string) bool { return !decide.Deployed(j.apps[name]) })
	var err error
	// The description only serves people, so a failure holds up no release.
	if next.Description.Commit, err = t.Builder.sources.Commit(ctx, built, latest); err != nil {
		t.Log.Warn("cannot read a release's commit", "error", err)
	}
	if err := t.Store.Put(ctx, next); err != nil {
		return nil, err
	}
	t.Log.Info("made a release", "release", next.Name, "apps", len(next.Apps))
	t.Made()
	return built, nil
}

func (j *job) child() parent.Child {
	return parent.Child{Object: j.set, Last: j.followed, Read: j.read}
}

// revision is the job's release.Request.Followed.
func (j *job) revision(ctx context.Context, ref source.Ref) (string, error) {
	return j.target.Parents.Revision(ctx, j.followed, ref)
}

// still reports whether the sources resolve as they did, by answers from after notBefore.
func (j *job) still(ctx context.Context, readings release.Readings, notBefore time.Time) bool {
	return j.target.Builder.sources.Still(ctx, readings, j.revision, notBefore)
}

// followParent gives the job the spec and the parent's revisions that come from one commit.
func (j *job) followParent(ctx context.Context) error {
	if j.catchUp {
		j.target.Parents.CatchUp(ctx, j.child())
	}
	for {
		followed, err := j.target.Parents.Follow(ctx, j.child())
		if err != nil {
			return err
		}
		if followed != nil && (j.followed == nil || j.followed.Operation != followed.Operation) {
			// Sets and apps come by different watches, so the cache may lack what that operation wrote.
			live := &v1alpha1.FleetSet{}
			if err := j.target.Client.Get(ctx, client.ObjectKeyFromObject(j.set), live); err != nil {
				return fmt.Errorf("read the set: %w", err)
			}
			if live.UID == j.set.UID && live.Generation != j.set.Generation {
				j.set, j.read = live, nil
				continue
			}
		}
		j.followed = followed
		return nil
	}
}

// admitJoiners makes sure that a build has read every commit from before its new clusters were
// registered. It returns built without the apps for which the set's parent has yet to apply one.
func (j *job) admitJoiners(ctx context.Context, request release.Request, built, latest *release.Release) (_ *release.Release, err error) {
	if latest == nil || len(built.Joiners(latest)) == 0 {
		return built, nil
	}
	if roster := built.Roster(); roster != j.checkedRoster {
		j.checkedRoster = roster
		began := time.Now()
		j.target.Parents.CatchUp(ctx, j.child())
		now := j.target.Parents.Peek(ctx, j.child())
		if !parent.Same(now, j.followed) || !j.still(ctx, built.Readings, began) {
			return nil, errMoved
		}
		j.followed = now
	}
	if j.followed != nil && len(j.followed.Pending) > 0 {
		request.NotBefore = time.Now()
		built, j.withheld, err = j.target.Builder.sources.Withhold(ctx, request, built, latest)
	}
	return built, err
}

// amend brings a stored release up to date with the clusters that have joined and left.
func (t *Target) amend(ctx context.Context, request release.Request, name string, current *release.Release) (*release.Release, error) {
	stored, err := t.Store.Get(name)
	roster := current.Roster()
	if known, _ := t.amended.Load(name); err != nil || stored == nil || known == roster {
		return stored, err
	}
	next, names := current, t.Store.Names()
	if i := slices.Index(names, name); i+1 < len(names) {
		if next, err = t.Store.Get(names[i+1]); err != nil || next == nil {
			next = current
		}
	}
	amended, err := t.Builder.sources.Amend(ctx, request, stored, next, current)
	switch {
	case errors.Is(err, source.ErrUnavailable) || ctx.Err() != nil:
		return nil, cmp.Or(err, ctx.Err())
	case err != nil:
		// Its commit may be gone for good. The clusters that joined then wait for a newer release.
		t.Log.Warn("cannot extend a release to new clusters", "release", name, "error", err)
		amended = stored
	case amended != stored:
		if err := t.Store.Put(ctx, amended); err != nil {
			return nil, err
		}
	}
	t.noteAmended(name, roster, names)
	return amended, nil
}

// noteAmended also forgets the releases that are no longer stored.
func (t *Target) noteAmended(name, roster string, stored []string) {
	t.amended.Store(name, roster)
	for known := range t.amended.Range {
		if !slices.Contains(stored, known.(string)) {
			t.amended.Delete(known)
		}
	}
}
