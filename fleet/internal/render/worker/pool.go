// Package worker runs renders in child processes. Helm cannot be cancelled and Go cannot recover
// from running out of memory, but a process can be ended.
package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"flotilla.dev/flotilla/fleet/internal/render/build"
)

// ErrNoWorker is the cause when a worker cannot start or is ended from outside. The job is not at fault.
var ErrNoWorker = errors.New("no render process is working")

// InputError says what is wrong with a job. The same job always gives the same one.
type InputError struct{ Message string }

func (e *InputError) Error() string { return e.Message }

// LimitError says which limit a job went over.
type LimitError struct{ Message string }

func (e *LimitError) Error() string { return e.Message }

// Task loads a job once a worker is free, so that waiting jobs hold no files.
type Task struct {
	Owner Owner
	// Job is called again if the render is interrupted.
	Job func() (*build.Job, error)
	// Chart is called only if the worker has not kept the job's chart.
	Chart func() (build.Files, error)
}

// Pool starts workers on demand.
type Pool struct {
	// These count the workers that were started, and their build.Effort.
	Started, ChartLoads, TemplateParses atomic.Int64

	limits    Limits
	scheduler *scheduler
	closed    context.Context
	close     context.CancelFunc
	live      sync.WaitGroup

	mu   sync.Mutex
	idle []*process
}

// NewPool returns a Pool with no worker yet.
func NewPool(limits Limits) *Pool {
	p := &Pool{limits: limits, scheduler: newScheduler(limits.Workers)}
	p.closed, p.close = context.WithCancel(context.Background())
	return p
}

// Close ends the workers, busy ones too, and waits for that.
func (p *Pool) Close() {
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

// Run renders a task, once it is its owner's turn.
func (p *Pool) Run(ctx context.Context, task Task) (output *build.Output, err error) {
	err = p.scheduler.run(ctx, task.Owner, func(ctx context.Context) (err error) {
		output, err = p.render(ctx, task)
		return err
	})
	return output, err
}

func (p *Pool) render(ctx context.Context, task Task) (*build.Output, error) {
	job, err := task.Job()
	if err != nil {
		return nil, err
	}
	// Every idle worker may have been ended from outside.
	for attempt := 0; ; attempt++ {
		output, err := p.attempt(ctx, job, task.Chart)
		if !errors.Is(err, ErrNoWorker) || attempt == p.limits.Workers {
			return output, err
		}
	}
}

func (p *Pool) attempt(ctx context.Context, job *build.Job, chart func() (build.Files, error)) (*build.Output, error) {
	w, err := p.take()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoWorker, err)
	}
	answer, err := p.exchange(ctx, w, job)
	if err == nil && answer.NeedChart {
		if job.Helm.Chart, err = chart(); err != nil {
			p.keep(w)
			return nil, err
		}
		answer, err = p.exchange(ctx, w, job)
	}
	switch {
	case err != nil:
		return nil, err
	case answer.Retire:
		p.discard(w)
	default:
		p.keep(w)
	}
	if answer.Output == nil {
		return nil, &InputError{answer.Problem}
	}
	return answer.Output, nil
}

// exchange discards the worker if it returns an error.
func (p *Pool) exchange(ctx context.Context, w *process, job *build.Job) (reply, error) {
	timed, cancel := context.WithTimeout(ctx, p.limits.Time)
	defer cancel()
	defer context.AfterFunc(p.closed, cancel)()
	spare := context.AfterFunc(timed, w.kill)
	answer, err := w.exchange(job)
	if spare() && err == nil {
		p.ChartLoads.Add(int64(answer.Effort.ChartLoads))
		p.TemplateParses.Add(int64(answer.Effort.TemplateParses))
		return answer, nil
	}
	cause := timed.Err()
	p.discard(w)
	switch {
	case ctx.Err() != nil:
		return reply{}, ctx.Err()
	case errors.Is(cause, context.DeadlineExceeded):
		return reply{}, &LimitError{fmt.Sprintf("the render takes longer than the limit of %g s", p.limits.Time.Seconds())}
	}
	return reply{}, w.postMortem()
}

// take prefers the worker that was used last, which is the likeliest to hold the chart.
func (p *Pool) take() (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed.Err() != nil {
		return nil, errors.New("flotilla is stopping")
	}
	memory := p.limits.memoryBeside(memoryInUse())
	for last := len(p.idle) - 1; last >= 0; last-- {
		w := p.idle[last]
		p.idle = p.idle[:last]
		w.expiry.Stop()
		if w.memory == memory {
			return w, nil
		}
		p.discard(w)
	}
	w, err := start(memory)
	if err == nil {
		p.live.Add(1)
		p.Started.Add(1)
	}
	return w, err
}

func (p *Pool) keep(w *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed.Err() != nil {
		p.discard(w)
		return
	}
	p.idle = append(p.idle, w)
	w.expiry = time.AfterFunc(p.limits.Idle, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if i := slices.Index(p.idle, w); i >= 0 {
			p.idle = slices.Delete(p.idle, i, i+1)
			p.discard(w)
		}
	})
}

func (p *Pool) discard(w *process) {
	w.end()
	p.live.Done()
}
