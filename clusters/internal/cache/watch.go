package cache

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"flotilla.dev/flotilla/clusters/internal/store"
)

// patience is how long readers wait for a watch that is listing or resuming. After that its kind
// is unknown.
const patience = 5 * time.Second

var (
	errDropped = errors.New("the watch was dropped")
	errSlow    = errors.New("still waiting for the server")
)

// watch is one target's objects, and whether they can be trusted. It is in one of three states:
// current; waiting, when readers block; or failed, when they are told the problem.
type watch struct {
	cache  *Cache
	target target
	stop   context.CancelFunc

	mu    sync.Mutex
	table *store.Table // nil before the first list
	own   ownWrites
	// waiting is closed when that state ends, and is nil outside it.
	waiting chan struct{}
	problem error
	// lastError is why the last attempt failed, also while readers are still kept waiting.
	lastError error
	// needed is why the next attempt must list, or empty if it can resume.
	needed Reason
	// interrupt ends the attempt that is under way.
	interrupt context.CancelFunc
	// replaced says that readers may have seen objects that a list has since replaced.
	replaced bool
	// touched collects the keys that change during an audit.
	touched map[string]bool
	used    time.Time
	// asked says that no read has followed step.
	asked bool
	step  idleStep
	// lastFound is the key of the last read that found an object.
	lastFound atomic.Pointer[string]
	// unread says that Warm wants the watch and no app has read it yet, so its trouble is nobody's.
	unread atomic.Bool
}

func newWatch(c *Cache, t target, reason Reason, stop context.CancelFunc) *watch {
	w := &watch{cache: c, target: t, stop: stop, table: c.store.Table(t.tableName()), used: time.Now(), interrupt: func() {}}
	switch {
	case w.table == nil:
		w.needed = reason
	case w.table.Version() == "":
		w.needed = ReasonExpired
	}
	w.pause()
	return w
}

// pause makes readers of a current watch wait. The caller holds mu.
func (w *watch) pause() {
	if w.waiting != nil || w.problem != nil {
		return
	}
	waiting := make(chan struct{})
	w.waiting = waiting
	time.AfterFunc(patience, func() {
		w.mu.Lock()
		changed := false
		if w.waiting == waiting {
			cause := w.lastError
			if cause == nil {
				cause = errSlow
			}
			changed = w.settle(w.unknown(cause))
		}
		w.mu.Unlock()
		if changed {
			w.cache.Changed("")
		}
	})
}

// settle makes the watch current, or failed, and reports whether readers need to look again.
// The caller holds mu.
func (w *watch) settle(problem error) (changed bool) {
	if errors.Is(w.problem, errDropped) {
		return false
	}
	if w.waiting != nil {
		close(w.waiting)
		w.waiting = nil
	}
	changed = fmt.Sprint(problem) != fmt.Sprint(w.problem)
	w.problem = problem
	return changed
}

func (w *watch) unknown(cause error) error {
	return fmt.Errorf("cannot watch %s on cluster %s: %w", w.target, w.cache.Conn.Name, cause)
}

// current ends the wait, unless a list has been asked for meanwhile.
func (w *watch) current() {
	w.mu.Lock()
	changed := false
	if w.needed == "" {
		changed = w.settle(nil) || w.replaced
		w.lastError, w.replaced = nil, false
	}
	w.mu.Unlock()
	if changed {
		w.cache.Changed("")
	}
}

// failed records why an attempt ended. Unless that is lasting, readers wait for the next one.
func (w *watch) failed(cause error, lasting bool) {
	w.mu.Lock()
	w.lastError = cause
	w.pause()
	changed := (lasting || w.problem != nil) && w.settle(w.unknown(cause))
	w.mu.Unlock()
	if changed {
		w.cache.Log.Warn("a kind is unknown", "kind", w.target.String(), "error", cause)
		w.cache.Changed("")
	}
}

// relist distrusts the objects until a new list has replaced them.
func (w *watch) relist(reason Reason) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.distrust(reason)
	w.lastError = nil
	w.interrupt()
}

// distrust also keeps a restart from resuming. The caller holds mu.
func (w *watch) distrust(reason Reason) {
	if w.needed == "" {
		w.needed = reason
	}
	if w.table != nil {
		w.table.Advance("")
	}
	w.pause()
}

// awaitList returns once the list that relist asked for has been made, or has failed.
func (w *watch) awaitList(ctx context.Context) error {
	ticker := time.NewTicker(50 * time.Millisecond)
	defer ticker.Stop()
	for {
		w.mu.Lock()
		waiting, problem, failed := w.waiting != nil, w.problem, w.lastError != nil
		w.mu.Unlock()
		switch {
		case errors.Is(problem, errDropped):
			return nil
		case !waiting && (problem == nil || failed):
			return problem
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// discard ends the watch for good, with its objects.
func (w *watch) discard() {
	w.stop()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.settle(errDropped)
	if w.table != nil {
		w.table.Drop()
	}
}

func (w *watch) trouble() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if errors.Is(w.problem, errDropped) || w.unread.Load() {
		return nil
	}
	return w.problem
}

// idleStep is what is done about a watch that nobody reads.
type idleStep int

const (
	inUse idleStep = iota
	askOne
	askAll
	giveUp
)

// idle returns the next step if nobody has read the watch for idleAfter, and for askOne the app to ask.
func (w *watch) idle(now time.Time) (app string, step idleStep) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if now.Sub(w.used) < idleAfter {
		return "", inUse
	}
	if !w.asked {
		w.step = inUse
	}
	if w.used, w.asked, w.step = now, true, w.step+1; w.step == askOne {
		var last record
		if key := w.lastFound.Load(); key != nil {
			// An object that cannot be read has no app, and then all are asked.
			last, _ = w.record(*key)
		}
		if app = last.app(); app == "" || app == otherHub {
			app, w.step = "", askAll
		}
	}
	return app, w.step
}
