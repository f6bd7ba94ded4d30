package lua

import (
	"encoding/json"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"
)

const (
	processName = "flotilla-health-worker"
	idleTime    = time.Minute
)

// How a worker ends that went over a limit.
const (
	// exitMemory is also the status with which Go ends when the kernel refuses memory, or a stack overflows.
	exitMemory = 2
	exitTime   = 3
)

type job struct {
	Source string
	Object json.RawMessage
}

type reply struct {
	Result
	Error string
}

// A worker is the program itself, started again. It takes over here, so that a test can be its own worker.
func init() {
	if len(os.Args) == 1 && os.Args[0] == processName {
		serve()
		os.Exit(0)
	}
}

// serve answers jobs until the parent is gone, or sends none for a while.
func serve() {
	// A signal to the whole process group is for the parent.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	time.Local = time.UTC
	runtime.GOMAXPROCS(1)
	debug.SetMemoryLimit(memoryLimit / 2)
	debug.SetMaxStack(memoryLimit / 2)
	confine()
	jobs, replies, scripts := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout), compiled{}
	for {
		var j job
		idle := time.AfterFunc(idleTime, func() { os.Exit(0) })
		if jobs.Decode(&j) != nil || !idle.Stop() {
			return
		}
		done := make(chan struct{})
		go enforceLimits(processorTime()+timeLimit, done)
		answer := scripts.run(j)
		done <- struct{}{}
		if replies.Encode(answer) != nil {
			return
		}
	}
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
			os.Exit(exitMemory)
		}
		if processorTime() > deadline {
			os.Exit(exitTime)
		}
	}
}
