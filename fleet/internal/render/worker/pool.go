// Package worker runs renders in child processes, and shares those fairly among projects and sources.
package worker

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"flotilla.dev/flotilla/fleet/internal/render/build"
	"flotilla.dev/flotilla/internal/subprocess"
)

// ErrNoWorker is the cause when a worker cannot start or is ended from outside. The job is not at fault.
var ErrNoWorker = subprocess.ErrNoWorker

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
	*subprocess.Pool[build.Job, reply]
	// These count the workers' build.Effort.
	ChartLoads, TemplateParses atomic.Int64

	limits    Limits
	scheduler *scheduler
}

// NewPool returns a Pool with no worker yet.
func NewPool(limits Limits) *Pool {
	return &Pool{Pool: subprocess.NewPool[build.Job, reply](processName, limits.Idle), limits: limits, scheduler: newScheduler(limits.Workers)}
}

// Run renders a task, once the scheduler lets its owner.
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
	var answer reply
	limits := subprocess.Limits{Time: p.limits.Time, Memory: p.limits.memoryBeside(subprocess.MemoryInUse())}
	err = p.Use(ctx, limits, func(exchange func(*build.Job) (reply, error)) (err error) {
		if answer, err = exchange(job); err == nil && answer.NeedChart {
			if job.Helm.Chart, err = task.Chart(); err == nil {
				answer, err = exchange(job)
			}
		}
		return err
	})
	switch {
	case errors.Is(err, subprocess.ErrTimeout):
		return nil, &LimitError{fmt.Sprintf("the render takes longer than the limit of %g s", limits.Time.Seconds())}
	case errors.Is(err, subprocess.ErrMemory):
		return nil, &LimitError{fmt.Sprintf("the render needs more than the limit of %d MiB of memory", limits.Memory>>20)}
	case errors.Is(err, subprocess.ErrRecursion):
		return nil, &LimitError{"the render recurses without end"}
	case err != nil:
		return nil, err
	}
	p.ChartLoads.Add(int64(answer.Effort.ChartLoads))
	p.TemplateParses.Add(int64(answer.Effort.TemplateParses))
	if answer.Output == nil {
		return nil, &InputError{answer.Problem}
	}
	return answer.Output, nil
}
