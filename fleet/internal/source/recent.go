package source

import (
	"context"
	"sync"
	"time"

	"flotilla.dev/flotilla/fleet/internal/source/outage"
)

const maxRecent = 256

// recentOrigin spares the apps that a commit or a poll wakes together from each reading all Secrets,
// of which a hub has one for every cluster.
type recentOrigin struct {
	*origin
	at time.Time
	// repoURL has any alias resolved.
	repoURL string
	// trees holds a Tree for each pinned revision that was opened.
	trees sync.Map
}

func repositoryOf(ref Ref) Ref {
	ref.Revision = ""
	return ref
}

// recentOrigin asks Options.Permit every time.
func (s *Store) recentOrigin(ctx context.Context, ref Ref) (*recentOrigin, error) {
	key, permitted := repositoryOf(ref), false
	s.recent.ForgetIf(key, func(r *recentOrigin) bool { return time.Since(r.at) >= s.limits.recent })
	found, err := s.recent.Do(ctx, key, func() (r *recentOrigin, err error) {
		r, permitted = &recentOrigin{at: time.Now()}, true
		if r.repoURL, err = s.locate(ctx, ref); err == nil {
			r.origin, err = s.origin(ctx, ref, nil)
		}
		return r, err
	})
	switch {
	case err != nil && ctx.Err() != nil:
		err = outage.Mark(err)
	case err == nil && !permitted:
		err = s.permit(ref, found.repoURL)
	}
	return found, err
}
