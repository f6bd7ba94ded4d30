// Package job runs slow work, such as a fetch or a render, outside a reconcile. The reconcile asks
// for the result, and is run again when there is one.
package job

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"flotilla.dev/flotilla/internal/backoff"
)

// ErrPending is a job's result until it has another.
var ErrPending = errors.New("still under way")

// Runner is what the jobs of one app share.
type Runner struct {
	// Context ends all of them.
	Context context.Context
	// Wake queues the app.
	Wake func()
	// MaxRetry bounds the back-off after failures.
	MaxRetry time.Duration

	mu sync.Mutex
	// running ends each run that is under way. A context for each app would cost an idle one 400 bytes.
	running []*context.CancelFunc
}

// Cancel ends the runs that are under way.
func (r *Runner) Cancel() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, cancel := range r.running {
		(*cancel)()
	}
}

func (r *Runner) spawn(run func(context.Context)) context.CancelFunc {
	ctx, cancel := context.WithCancel(r.Context)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.running = append(r.running, &cancel)
	go func() {
		run(ctx)
		cancel()
		r.mu.Lock()
		defer r.mu.Unlock()
		r.running = slices.DeleteFunc(r.running, func(other *context.CancelFunc) bool { return other == &cancel })
	}()
	return cancel
}

// Job holds the result for one key at a time. It is not safe for concurrent use.
type Job[K comparable, V any] struct {
	// state is nil before the first Get. An app has eight jobs, and most apps use one.
	*state[K, V]
}

type state[K comparable, V any] struct {
	key K
	// running is nil unless a run is under way.
	running chan result[V]
	cancel  context.CancelFunc
	result  result[V]
	// wait is the back-off that set retryAt.
	wait    time.Duration
	retryAt time.Time
	timer   *time.Timer
}

type result[V any] struct {
	value V
	err   error
}

// Get returns the result for key, or ErrPending. A failure stays the result while it is retried.
func (j *Job[K, V]) Get(r *Runner, key K, run func(context.Context) (V, error)) (V, error) {
	if j.state == nil || j.key != key {
		j.stop()
		j.state = cmp.Or(j.state, new(state[K, V]))
		j.key, j.result = key, result[V]{err: ErrPending}
		j.start(r, run)
	}
	select {
	case j.result = <-j.running:
		j.stop()
		j.planRetry(r)
	default:
	}
	if j.Failed() && !j.Busy() && !time.Now().Before(j.retryAt) {
		j.start(r, run)
	}
	return j.result.value, j.result.err
}

// Peek returns what Get last gave for key, and starts nothing.
func (j *Job[K, V]) Peek(key K) (value V, err error) {
	if j.state == nil || j.key != key {
		return value, nil
	}
	return j.result.value, j.result.err
}

func (j *Job[K, V]) start(r *Runner, run func(context.Context) (V, error)) {
	done := make(chan result[V], 1)
	j.running = done
	j.cancel = r.spawn(func(ctx context.Context) {
		value, err := run(ctx)
		if ctx.Err() == nil {
			done <- result[V]{value, err}
			r.Wake()
		}
	})
}

func (j *Job[K, V]) planRetry(r *Runner) {
	if j.result.err == nil {
		j.wait = 0
		return
	}
	j.wait = backoff.Policy{First: time.Second, Max: r.MaxRetry}.Next(j.wait)
	j.retryAt = time.Now().Add(j.wait)
	j.timer = time.AfterFunc(j.wait, r.Wake)
}

func (j *Job[K, V]) stop() {
	if j.Busy() {
		j.cancel()
		j.running, j.cancel = nil, nil
	}
	if j.state != nil && j.timer != nil {
		j.timer.Stop()
		j.timer = nil
	}
}

// Replace gives another result for the key of the last Get.
func (j *Job[K, V]) Replace(value V) { j.result.value = value }

// Reset cancels the job and forgets its result.
func (j *Job[K, V]) Reset() {
	j.stop()
	j.state = nil
}

// ResetBackoff lets the next Get retry a failure.
func (j *Job[K, V]) ResetBackoff() {
	if j.state != nil {
		j.retryAt, j.wait = time.Time{}, 0
	}
}

// Busy reports whether a run has begun whose result Get has yet to return.
func (j *Job[K, V]) Busy() bool { return j.state != nil && j.running != nil }

// Failed reports whether the last run failed.
func (j *Job[K, V]) Failed() bool {
	return j.state != nil && j.result.err != nil && !errors.Is(j.result.err, ErrPending)
}
