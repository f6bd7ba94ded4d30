package build

import (
	"context"
	"time"

	"flotilla.dev/flotilla/internal/backoff"
)

// rebuildEvery bounds how long polls go without a build, should some input ever change unannounced.
// A build costs as much as the set has apps, so a larger set waits longer.
func rebuildEvery(apps int) time.Duration {
	const perApp, shortest, longest = 6 * time.Second, 10 * time.Minute, 24 * time.Hour
	return min(max(time.Duration(apps)*perApp, shortest), longest)
}

// rebuildAt returns the time from which a poll is a whole build. Only a build reads a missing ancestry again.
func (s *Scheduler) rebuildAt(apps int) time.Time {
	if s.ancestryDelay > 0 {
		return s.builtAt
	}
	return s.builtAt.Add(rebuildEvery(apps))
}

// rest polls in the background for as long as still says that nothing has changed, since a reconcile
// for each poll would read every app. A build is due when it ends, and at the latest at until.
func (s *Scheduler) rest(ctx context.Context, interval time.Duration, until time.Time, still func(context.Context) bool) {
	resting, end := context.WithCancel(ctx)
	s.due, s.endRest = until, end
	s.target.Spawn(resting, func() func() {
		for backoff.Sleep(resting, interval) {
			if s.requests.HubChanged.Load() || !still(resting) {
				break
			}
		}
		return func() {
			if resting.Err() == nil {
				s.due = time.Now()
			}
		}
	})
}
