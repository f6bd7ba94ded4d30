package app

import (
	"context"
	"errors"
	"time"
)

// errPending is a job's answer until it has another.
var errPending = errors.New("still under way")

// jobs is what the jobs of one app share.
type jobs struct {
	ctx context.Context
	// wake queues the app.
	wake func()
	// longestWait bounds the back-off after failures.
	longestWait time.Duration
}

// job is slow work, such as a fetch or a render, that runs outside the cluster's workers. It
// answers for one key at a time. Only the worker that holds the app may call it.
type job[K comparable, V any] struct {
	key     K
	started bool
	// running is nil unless a run is under way.
	running chan answer[V]
	cancel  context.CancelFunc
	answer  answer[V]
	// wait is the back-off that set retryAt.
	wait    time.Duration
	retryAt time.Time
	timer   *time.Timer
}

type answer[V any] struct {
	value V
	err   error
}

// get returns the answer for key, or errPending. A failure stays the answer while it is retried.
func (j *job[K, V]) get(env jobs, key K, run func(context.Context) (V, error)) (V, error) {
	if !j.started || j.key != key {
		j.stop()
		j.key, j.started, j.answer = key, true, answer[V]{err: errPending}
		j.start(env, run)
	}
	select {
	case j.answer = <-j.running:
		j.stop()
		j.planRetry(env)
	default:
	}
	if j.failed() && !j.busy() && !time.Now().Before(j.retryAt) {
		j.start(env, run)
	}
	return j.answer.value, j.answer.err
}

func (j *job[K, V]) start(env jobs, run func(context.Context) (V, error)) {
	ctx, cancel := context.WithCancel(env.ctx)
	done := make(chan answer[V], 1)
	j.running, j.cancel = done, cancel
	go func() {
		value, err := run(ctx)
		if ctx.Err() == nil {
			done <- answer[V]{value, err}
			env.wake()
		}
	}()
}

func (j *job[K, V]) planRetry(env jobs) {
	if j.answer.err == nil {
		j.wait = 0
		return
	}
	j.wait = min(max(time.Second, 2*j.wait), env.longestWait)
	j.retryAt = time.Now().Add(j.wait)
	j.timer = time.AfterFunc(j.wait, env.wake)
}

func (j *job[K, V]) stop() {
	if j.busy() {
		j.cancel()
		j.running = nil
	}
	if j.timer != nil {
		j.timer.Stop()
	}
}

// replace gives another answer for the present key.
func (j *job[K, V]) replace(value V) { j.answer.value = value }

// drop forgets the job and its answer.
func (j *job[K, V]) drop() {
	j.stop()
	*j = job[K, V]{}
}

// hurry ends the back-off of a job that failed.
func (j *job[K, V]) hurry() { j.retryAt, j.wait = time.Time{}, 0 }

func (j *job[K, V]) busy() bool   { return j.running != nil }
func (j *job[K, V]) failed() bool { return j.answer.err != nil && !errors.Is(j.answer.err, errPending) }
