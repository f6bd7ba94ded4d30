package build

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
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
