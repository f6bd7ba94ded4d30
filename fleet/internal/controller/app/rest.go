package app

import (
	"time"
)

// restAfter is long enough for the events of a reconcile's own writes to come back.
const restAfter = 2 * time.Second

// idleness tells when a worker has had no reconcile for restAfter.
type idleness struct {
	since time.Time
	timer *time.Timer
}

// restWhenIdle has the worker give up its copy of the app, now or when it is next mentioned, if the
// hub holds all of it. Most of a replica's apps are idle, so this sets the size of its heap.
func (w *worker) restWhenIdle() {
	if w.idle.timer != nil {
		w.idle.timer.Stop()
		w.idle.timer = nil
	}
	if wait := restAfter - time.Since(w.idle.since); wait > 0 {
		w.idle.timer = time.AfterFunc(wait, func() { w.queue.Mention(w.key) })
	} else if w.record.Settled() && w.hub.Summaries.Compact(w.record.App) {
		w.record.Record, w.operator.started = nil, nil
		w.hub.Log.Debug("an app is idle", "app", w.key, "version", w.version)
	}
}
