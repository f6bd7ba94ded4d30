package app

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// worked records each piece of work on a queue, which takes a second and fails for the app "bad".
type worked struct {
	*queue
	began time.Time
	mu    sync.Mutex
	log   []string
}

func named(name string) types.NamespacedName { return types.NamespacedName{Name: name} }

func startQueue(t *testing.T, workers int) *worked {
	w := &worked{queue: newQueue(), began: time.Now()}
	w.start(t.Context(), workers, slog.New(slog.DiscardHandler), func(_ context.Context, key types.NamespacedName) error {
		entry := key.Name + "@" + time.Since(w.began).String()
		if w.onlyMentioned(key) {
			entry += "?"
		}
		w.mu.Lock()
		w.log = append(w.log, entry)
		w.mu.Unlock()
		time.Sleep(time.Second)
		if key.Name == "bad" {
			return errors.New("refused")
		}
		return nil
	})
	t.Cleanup(w.stop)
	return w
}

func (w *worked) wantAfter(t *testing.T, wait time.Duration, want ...string) {
	t.Helper()
	time.Sleep(wait)
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	if slices.Sort(w.log); !slices.Equal(w.log, want) {
		t.Fatalf("worked on %v, want %v", w.log, want)
	}
	w.log = nil
}

func TestAnAppHasOneWorkerAtATimeAndMissesNoNews(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := startQueue(t, 2)
		for _, name := range []string{"a", "b", "c", "c"} {
			q.Add(named(name))
		}
		q.wantAfter(t, 0, "a@0s", "b@0s")
		q.Add(named("a"))
		q.Add(named("a"))
		q.wantAfter(t, time.Minute, "a@1s", "c@1s")
		q.queue.mu.Lock()
		defer q.queue.mu.Unlock()
		if len(q.items) > 0 || q.idle != 2 {
			t.Fatalf("an empty queue holds %d apps and %d workers", len(q.items), 2-q.idle)
		}
	})
}

func TestAMentionNeverHidesAnAdd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := startQueue(t, 1)
		q.Mention(named("a"))
		q.wantAfter(t, 0, "a@0s?")
		q.Add(named("a"))
		q.Mention(named("a"))
		q.Mention(named("b"))
		q.Add(named("b"))
		q.wantAfter(t, time.Minute, "a@2s", "b@1s")
	})
}

func TestTheShortestWaitCountsAndAFailureSlowsOnlyItsApp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := startQueue(t, 2)
		for _, wait := range []time.Duration{9, 2, 5} {
			q.AddAfter(named("a"), wait*time.Second)
		}
		q.Add(named("bad"))
		q.wantAfter(t, 3500*time.Millisecond, "a@2s", "bad@0s", "bad@1.01s", "bad@2.03s", "bad@3.07s")
		q.stop()
		q.Add(named("a"))
		q.Mention(named("b"))
		q.wantAfter(t, time.Minute)
	})
}

func TestAChangedAppPassesRoutineOnesAndDoesNotStarveThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := startQueue(t, 1)
		for _, name := range []string{"a", "b", "c", "d", "edited"} {
			q.AddRoutine(named(name))
		}
		q.wantAfter(t, 0, "a@0s")
		// The end of a routine app's render leaves it a routine one.
		q.Add(named("a"))
		q.Expedite(named("edited"))
		q.Add(named("new"))
		q.wantAfter(t, time.Second, "edited@1s")
		q.Add(named("edited"))
		q.wantAfter(t, time.Minute, "a@7s", "b@2s", "c@4s", "d@6s", "edited@5s", "new@3s")
		q.Expedite(named("b"))
		q.wantAfter(t, time.Minute)
	})
}
