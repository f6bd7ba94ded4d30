package app

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"flotilla.dev/flotilla/internal/backoff"
	"flotilla.dev/flotilla/internal/turn"
)

var retryBackoff = backoff.Policy{First: 10 * time.Millisecond, Max: 10 * time.Second}

// queue holds apps, and gives each to one worker at a time. An app's failures slow only that app.
// Unlike client-go's, it has no goroutine while it is empty: a replica has one for each cluster.
type queue struct {
	mu    sync.Mutex
	items map[types.NamespacedName]*queued
	// routine apps wait in backlog, and all others in ready. Workers take from the two in turn, so neither starves.
	routine        sets.Set[types.NamespacedName]
	ready, backlog []types.NamespacedName
	backlogsTurn   bool
	// work is nil before start and after stop. idle is how many more workers may run.
	work    func(types.NamespacedName) error
	idle    int
	stopped bool
	workers sync.WaitGroup
}

type queued struct {
	wanted, running bool
	// added says that it is wanted by more than Mention, and wasAdded that the running work was.
	added, wasAdded bool
	// retry is the last wait after a failure.
	retry time.Duration
	// timer, if set, adds the app at due.
	timer *time.Timer
	due   time.Time
}

func newQueue() *queue {
	return &queue{items: map[types.NamespacedName]*queued{}, routine: sets.New[types.NamespacedName]()}
}

// start lets up to that many workers run until stop is called.
func (q *queue) start(ctx context.Context, workers int, log *slog.Logger, work func(context.Context, types.NamespacedName) error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.idle = workers
	q.work = func(key types.NamespacedName) error {
		if ctx.Err() != nil {
			return nil
		}
		err := work(ctx, key)
		if err != nil && ctx.Err() == nil && !apierrors.IsConflict(err) {
			log.Warn("an app will be tried again", "app", key.String(), "error", err)
		}
		return err
	}
	for range q.waiting() {
		q.addWorker()
	}
}

// stop returns once no worker works any more.
func (q *queue) stop() {
	q.mu.Lock()
	q.stopped, q.ready, q.backlog = true, nil, nil
	for _, item := range q.items {
		if item.timer != nil {
			item.timer.Stop()
		}
	}
	q.mu.Unlock()
	q.workers.Wait()
}

// Len is how many apps wait for a worker.
func (q *queue) Len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.waiting()
}

func (q *queue) waiting() int { return len(q.ready) + len(q.backlog) }

// Add makes sure that work on the app begins after this call.
func (q *queue) Add(key types.NamespacedName) { q.AddAfter(key, 0) }

// AddRoutine is Add for an app that is probably as it should be. Until Expedite, other apps pass it, however it is added again.
func (q *queue) AddRoutine(key types.NamespacedName) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.routine.Insert(key)
	q.add(key, 0)
}

// Expedite undoes the low priority that AddRoutine has given an app. It adds nothing.
func (q *queue) Expedite(key types.NamespacedName) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.routine.Has(key) {
		return
	}
	q.routine.Delete(key)
	if i := slices.Index(q.backlog, key); i >= 0 {
		q.backlog = slices.Delete(q.backlog, i, i+1)
		q.push(key)
	}
}

// Mention is Add for news that the worker may have had already: see onlyMentioned.
func (q *queue) Mention(key types.NamespacedName) {
	q.mu.Lock()
	defer q.mu.Unlock()
	added := q.items[key] != nil && q.items[key].added
	if q.add(key, 0); !q.stopped {
		q.items[key].added = added
	}
}

// onlyMentioned tells the worker that holds an app whether nothing but Mention has brought it.
func (q *queue) onlyMentioned(key types.NamespacedName) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return !q.items[key].wasAdded
}

// AddAfter is Add after a wait. Of several waits, only the one that ends first counts.
func (q *queue) AddAfter(key types.NamespacedName, wait time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.add(key, wait)
}

func (q *queue) add(key types.NamespacedName, wait time.Duration) {
	if q.stopped {
		return
	}
	item := q.items[key]
	if item == nil {
		item = &queued{}
		q.items[key] = item
	}
	switch due := time.Now().Add(wait); {
	case wait <= 0:
		if !item.wanted && !item.running {
			q.push(key)
			q.addWorker()
		}
		item.wanted, item.added = true, true
	case item.timer == nil || due.Before(item.due):
		if item.timer != nil {
			item.timer.Stop()
		}
		item.due, item.timer = due, time.AfterFunc(wait, func() {
			q.mu.Lock()
			defer q.mu.Unlock()
			if item.due.Equal(due) {
				item.timer = nil
			}
			q.add(key, 0)
		})
	}
}

func (q *queue) push(key types.NamespacedName) {
	if q.routine.Has(key) {
		q.backlog = append(q.backlog, key)
	} else {
		q.ready = append(q.ready, key)
	}
}

// pop needs an app that waits.
func (q *queue) pop() (key types.NamespacedName) {
	if len(q.ready) == 0 || q.backlogsTurn && len(q.backlog) > 0 {
		key, q.backlog, q.backlogsTurn = q.backlog[0], q.backlog[1:], false
	} else {
		key, q.ready, q.backlogsTurn = q.ready[0], q.ready[1:], true
	}
	return key
}

func (q *queue) addWorker() {
	if q.idle > 0 {
		q.idle--
		q.workers.Go(q.drain)
	}
}

func (q *queue) drain() {
	// A turn for each app would keep a changed one behind all the others of a large cluster.
	turn.Wait()
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.waiting() > 0 {
		key := q.pop()
		item := q.items[key]
		item.wanted, item.running = false, true
		item.added, item.wasAdded = false, item.added
		q.mu.Unlock()
		err := q.work(key)
		q.mu.Lock()
		if item.running = false; err == nil {
			item.retry = 0
		} else {
			item.retry = retryBackoff.Next(item.retry)
			q.add(key, item.retry)
		}
		if item.wanted && !q.stopped {
			q.push(key)
		} else if item.timer == nil {
			delete(q.items, key)
		}
	}
	q.ready, q.backlog = nil, nil
	q.idle++
}
