package set

import (
	"context"
	"errors"
	"fmt"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/parent"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// This file keeps a release to one whole commit: the set's spec, its sources and its clusters are
// read at different times, and must fit together.

// errMoved says that a build was dropped, because a newer commit may describe a cluster that has joined.
var errMoved = errors.New("the sources have moved")

// followParent gives a build the spec and the parent's revisions that come from one commit.
func (r *runner) followParent(ctx context.Context, job *buildJob) error {
	if job.catchUp {
		r.Parents.CatchUp(ctx, job.child())
	}
	for {
		followed, err := r.Parents.Follow(ctx, job.child())
		if err != nil {
			return err
		}
		if followed == nil || job.followed != nil && job.followed.Operation == followed.Operation {
			job.followed = followed
			return nil
		}
		// Sets and apps come by different watches, so the cache may lack what that operation wrote.
		live := &v1alpha1.FleetSet{}
		if err := r.client.Get(ctx, r.key(), live); err != nil {
			return fmt.Errorf("read the set: %w", err)
		}
		if live.UID != job.set.UID || live.Generation == job.set.Generation {
			job.followed = followed
			return nil
		}
		job.set, job.read = live, nil
	}
}

// followedBy returns the release.Request.Followed of a set with a parent, which may be nil.
func followedBy(parents *parent.Tracker, p *v1alpha1.Parent) render.Resolver {
	return func(ctx context.Context, ref source.Ref) (string, error) { return parents.Revision(ctx, p, ref) }
}

// admitJoiners makes sure that a build has read every commit from before its new clusters were
// registered. It returns built without the apps for which the set's parent has yet to apply one.
func (r *runner) admitJoiners(ctx context.Context, job *buildJob, request release.Request, built, latest *release.Release) (*release.Release, error) {
	if latest == nil || len(built.Joiners(latest)) == 0 {
		return built, nil
	}
	if roster := built.Roster(); roster != job.checkedRoster {
		job.checkedRoster = roster
		began := time.Now()
		r.Parents.CatchUp(ctx, job.child())
		now := r.Parents.Peek(ctx, job.child())
		if !parent.Same(now, job.followed) || !r.builder.Still(ctx, built.Readings, request.Followed, began) {
			return nil, errMoved
		}
		job.followed = now
	}
	if job.followed == nil || len(job.followed.Pending) == 0 {
		return built, nil
	}
	request.NotBefore = time.Now()
	built, withheld, err := r.builder.Withhold(ctx, request, built, latest)
	job.withheld = withheld
	return built, err
}
