package subprocess

import (
	"bufio"
	"encoding/gob"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"syscall"
	"time"
)

// The statuses with which a worker ends that has gone over a limit. Go's runtime uses 2.
const (
	ExitMemory        = 3
	ExitProcessorTime = 4
)

// maxKept is the most memory that a worker may hold between jobs.
const maxKept = 256 << 20

// envelope is what a worker sends for each job.
type envelope[Reply any] struct {
	Reply Reply
	// Retire says that the worker has grown too large to keep.
	Retire bool
}

// Serve answers jobs, and never returns, if this process was started as a worker of that name. Call
// it from init, so that any program with a Pool, a test included, can be its own worker.
func Serve[Job, Reply any](name string, setUp func() (run func(*Job) Reply)) {
	if len(os.Args) != 2 || os.Args[0] != name {
		return
	}
	if memory, err := strconv.ParseInt(os.Args[1], 10, 64); err == nil {
		serve(memory, setUp)
	}
	os.Exit(1)
}

func serve[Job, Reply any](memory int64, setUp func() func(*Job) Reply) {
	out := bufio.NewWriter(os.Stdout)
	replies := gob.NewEncoder(out)
	isolate(memory)
	jobs, run := make(chan *Job), setUp()
	go receive(os.Stdin, jobs)
	for job := range jobs {
		stop := watchMemory(memory)
		reply := run(job)
		stop()
		if replies.Encode(envelope[Reply]{reply, MemoryInUse() > min(memory/2, maxKept)}) != nil || out.Flush() != nil {
			return
		}
	}
}

// receive ends the process as soon as the parent is gone, even in the middle of a job.
func receive[Job any](in io.Reader, jobs chan<- *Job) {
	decoder := gob.NewDecoder(in)
	for {
		job := new(Job)
		if decoder.Decode(job) != nil {
			os.Exit(0)
		}
		jobs <- job
	}
}

func isolate(memory int64) {
	// A signal to the whole process group is for the parent, which may need workers while it stops.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	// Libraries print warnings that quote values.
	log.SetOutput(io.Discard)
	if null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		os.Stdout, os.Stderr = null, null
	}
	time.Local = time.UTC
	// A job uses one core. With more, threads spin and wake each other between small jobs.
	runtime.GOMAXPROCS(1)
	debug.SetMemoryLimit(memory * 3 / 4)
	debug.SetMaxStack(int(memory / 8))
	limitProcess(memory)
}

func watchMemory(limit int64) (stop func()) {
	done := make(chan struct{})
	go func() {
		ticker := time.NewTicker(20 * time.Millisecond)
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				if MemoryInUse() > limit {
					os.Exit(ExitMemory)
				}
			}
		}
	}()
	return func() { close(done) }
}

// MemoryInUse is what this process holds, in bytes.
func MemoryInUse() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
