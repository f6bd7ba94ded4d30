package lua

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"flotilla.dev/flotilla/internal/subprocess"
)

const (
	processName = "flotilla-health-worker"
	maxWorkers  = 4
)

// workerLimits end a worker that enforceLimits does not: one that neither answers nor uses processor
// time, or that asks for too much at once. Go maps some memory that it never touches.
var workerLimits = subprocess.Limits{Time: 30 * time.Second, Memory: memoryLimit + 192<<20}

// All scripts share these.
var (
	workers = subprocess.NewPool[job, reply](processName, time.Minute)
	slots   = make(chan struct{}, maxWorkers)
)

type job struct {
	Source string
	Object json.RawMessage
}

type reply struct {
	Result
	Error string
}

func runInWorker(j *job) (answer reply, err error) {
	slots <- struct{}{}
	defer func() { <-slots }()
	err = workers.Use(context.Background(), workerLimits, func(exchange func(*job) (reply, error)) (err error) {
		answer, err = exchange(j)
		return err
	})
	switch {
	case errors.Is(err, subprocess.ErrProcessorTime):
		return reply{}, errTime
	case errors.Is(err, subprocess.ErrMemory), errors.Is(err, subprocess.ErrRecursion):
		return reply{}, errMemory
	}
	return answer, err
}

func init() {
	subprocess.Serve(processName, func() func(*job) reply {
		debug.SetMemoryLimit(memoryLimit / 2)
		scripts := compiled{}
		return func(j *job) reply {
			done := make(chan struct{})
			go enforceLimits(processorTime()+timeLimit, done)
			defer func() { done <- struct{}{} }()
			return scripts.run(*j)
		}
	})
}

func enforceLimits(deadline time.Duration, done <-chan struct{}) {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for {
		select {
		case <-done:
			return
		case <-time.After(5 * time.Millisecond):
		}
		if metrics.Read(heap); heap[0].Value.Uint64() > memoryLimit {
			os.Exit(subprocess.ExitMemory)
		}
		if processorTime() > deadline {
			os.Exit(subprocess.ExitProcessorTime)
		}
	}
}
