package build

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"flotilla.dev/flotilla/fleet/internal/release"
)

func TestPollsWakeASetOnlyOnceSomethingHasChanged(t *testing.T) {
	for name, change := range map[string]func(r *Requests, moved *bool){
		"a source": func(_ *Requests, moved *bool) { *moved = true },
		"the hub":  func(r *Requests, _ *bool) { r.HubChanged.Store(true) },
	} {
		synctest.Test(t, func(t *testing.T) {
			finished := make(chan func())
			s := &Scheduler{requests: &Requests{}, target: &Target{Spawn: func(_ context.Context, work func() func()) {
				go func() { finished <- work() }()
			}}}
			began, polls, moved := time.Now(), 0, false
			s.rest(t.Context(), time.Minute, began.Add(time.Hour), func(context.Context) bool {
				still := !moved
				if polls++; polls == 10 {
					change(s.requests, &moved)
				}
				return still
			})
			(<-finished)()
			if due := s.due.Sub(began); due != 11*time.Minute {
				t.Errorf("%s changed after the tenth poll, and a build is due after %s", name, due)
			}
		})
	}
}

func TestAnAncestryThatCannotBeReadIsTriedAgainWithBackoff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const interval, apps = 5 * time.Second, 100_000
		s, down := &Scheduler{requests: &Requests{}}, errors.New("the server is down")
		for i, want := range []struct {
			ancestryErr error
			after       time.Duration
			builds      bool
		}{
			{down, time.Second, true}, {down, 2 * time.Second, true}, {down, 4 * time.Second, true}, {down, interval, true},
			{nil, interval, false}, {down, time.Second, true},
		} {
			began := time.Now()
			s.due = began.Add(interval)
			s.succeed(&job{ancestryErr: want.ancestryErr}, &release.Release{}, began, interval)
			after, builds := s.due.Sub(began), !s.due.Before(s.rebuildAt(apps))
			if after != want.after || builds != want.builds {
				t.Errorf("after build %d the next poll is in %s, and builds: %t; want %+v", i, after, builds, want)
			}
			time.Sleep(after)
		}
	})
}
