// Package subprocess runs jobs in workers, which are the program itself, started again. A library
// cannot be cancelled and Go cannot recover from running out of memory, but a process can be ended.
package subprocess

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Why a job got no reply.
var (
	// ErrNoWorker says that a worker cannot start or was ended from outside. The job is not at fault.
	ErrNoWorker = errors.New("no worker process is running")
	// ErrTimeout is for Limits.Time, and ErrProcessorTime for a worker that ends with ExitProcessorTime.
	ErrTimeout       = errors.New("the worker did not answer in time")
	ErrProcessorTime = errors.New("the job went over its limit of processor time")
	ErrMemory        = errors.New("the job went over its limit of memory")
	ErrRecursion     = errors.New("the job recurses without end")
)

// Limits bound one exchange with a worker. Memory is in bytes.
type Limits struct {
	Time   time.Duration
	Memory int64
}

// Pool starts workers on demand, and keeps each for a while after its job. The caller bounds how many run at once.
type Pool[Job, Reply any] struct {
	// Started counts the workers that were started.
	Started atomic.Int64

	name    string
	maxIdle time.Duration
	closed  context.Context
	close   context.CancelFunc
	live    sync.WaitGroup

	mu   sync.Mutex
	idle []*process
}

// NewPool returns a Pool of the workers that Serve runs under name.
func NewPool[Job, Reply any](name string, maxIdle time.Duration) *Pool[Job, Reply] {
	p := &Pool[Job, Reply]{name: name, maxIdle: maxIdle}
	p.closed, p.close = context.WithCancel(context.Background())
	return p
}

// Close ends the workers, busy ones too, and waits for that.
func (p *Pool[Job, Reply]) Close() {
	p.mu.Lock()
	p.close()
	idle := p.idle
	p.idle = nil
	p.mu.Unlock()
	for _, w := range idle {
		w.expiry.Stop()
		p.discard(w)
	}
	p.live.Wait()
}

// Use lends one worker to talk, which must return once an exchange has failed. If the worker was ended
// from outside, as every idle one may have been, Use starts over with another.
func (p *Pool[Job, Reply]) Use(ctx context.Context, limits Limits, talk func(exchange func(*Job) (Reply, error)) error) error {
	for newWorkers := 0; ; {
		w, isNew, err := p.take(limits.Memory)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrNoWorker, err)
		}
		usable := true
		err = talk(func(job *Job) (Reply, error) {
			answer, err := p.exchange(ctx, w, limits.Time, job)
			usable = err == nil && !answer.Retire
			return answer.Reply, err
		})
		p.release(w, usable)
		if isNew {
			newWorkers++
		}
		if !errors.Is(err, ErrNoWorker) || newWorkers > 1 {
			return err
		}
	}
}

// exchange leaves the worker ended if it returns an error.
func (p *Pool[Job, Reply]) exchange(ctx context.Context, w *process, timeout time.Duration, job *Job) (answer envelope[Reply], err error) {
	timed, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	defer context.AfterFunc(p.closed, cancel)()
	spare := context.AfterFunc(timed, w.kill)
	if err = w.jobs.Encode(job); err == nil {
		err = w.replies.Decode(&answer)
	}
	if spare() && err == nil {
		return answer, nil
	}
	cause := timed.Err()
	w.end()
	switch {
	case ctx.Err() != nil:
		return answer, ctx.Err()
	case errors.Is(cause, context.DeadlineExceeded):
		return answer, ErrTimeout
	}
	return answer, w.postMortem()
}

// take prefers the worker that was used last, whose caches are the likeliest to fit the job.
func (p *Pool[Job, Reply]) take(memory int64) (w *process, isNew bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed.Err() != nil {
		return nil, false, errors.New("flotilla is stopping")
	}
	for last := len(p.idle) - 1; last >= 0; last-- {
		w, p.idle = p.idle[last], p.idle[:last]
		w.expiry.Stop()
		if w.memory == memory {
			return w, false, nil
		}
		p.discard(w)
	}
	if w, err = start(p.name, memory); err == nil {
		p.live.Add(1)
		p.Started.Add(1)
	}
	return w, true, err
}

func (p *Pool[Job, Reply]) release(w *process, usable bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !usable || p.closed.Err() != nil {
		p.discard(w)
		return
	}
	p.idle = append(p.idle, w)
	w.expiry = time.AfterFunc(p.maxIdle, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if i := slices.Index(p.idle, w); i >= 0 {
			p.idle = slices.Delete(p.idle, i, i+1)
			p.discard(w)
		}
	})
}

func (p *Pool[Job, Reply]) discard(w *process) {
	w.end()
	p.live.Done()
}
