package worker

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"syscall"
	"time"

	"flotilla.dev/flotilla/fleet/internal/render/build"
)

// processName is the name that a worker is started under. Its one argument is its limit of memory.
const processName = "flotilla-render-worker"

// exitMemory is the status of a worker that went over its limit. Go's runtime uses 2.
const exitMemory = 3

// maxKept is the most memory that a worker may hold between jobs.
const maxKept = 256 << 20

// A worker is the program itself, started again. It takes over here rather than in main, so that
// any program that can render, a test included, can be its own worker.
func init() {
	if len(os.Args) != 2 || os.Args[0] != processName {
		return
	}
	if memory, err := strconv.ParseInt(os.Args[1], 10, 64); err == nil {
		serve(memory)
	}
	os.Exit(1)
}

// reply answers a job. Exactly one of Output, Problem and NeedChart is set.
type reply struct {
	Output    *build.Output
	Problem   string
	NeedChart bool
	Effort    build.Effort
	// Retire says that the worker has grown too large to keep.
	Retire bool
}

func serve(memory int64) {
	out := bufio.NewWriter(os.Stdout)
	replies := gob.NewEncoder(out)
	isolate(memory)
	jobs := make(chan *build.Job)
	go receive(os.Stdin, jobs)
	builder := build.NewBuilder()
	for job := range jobs {
		stop := watchMemory(memory)
		answer := run(builder, job)
		stop()
		answer.Retire = memoryInUse() > min(memory/2, maxKept)
		if replies.Encode(answer) != nil || out.Flush() != nil {
			return
		}
	}
}

// receive ends the process as soon as the parent is gone, even in the middle of a job.
func receive(in io.Reader, jobs chan<- *build.Job) {
	decoder := gob.NewDecoder(in)
	for {
		job := new(build.Job)
		if decoder.Decode(job) != nil {
			os.Exit(0)
		}
		jobs <- job
	}
}

func run(builder *build.Builder, job *build.Job) (answer reply) {
	defer func() {
		// The value of a panic may hold anything that the job does.
		if cause := recover(); cause != nil {
			answer = reply{Problem: fmt.Sprintf("%s panicked on this input (%T)", job.Tool(), cause)}
		}
	}()
	output, effort, err := builder.Run(job)
	switch {
	case errors.Is(err, build.ErrNeedChart):
		return reply{NeedChart: true}
	case err != nil:
		return reply{Problem: err.Error(), Effort: effort}
	}
	return reply{Output: output, Effort: effort}
}

func isolate(memory int64) {
	// A signal to the whole process group is for the parent, which may need renders while it stops.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	// The libraries print warnings that quote values.
	log.SetOutput(io.Discard)
	if null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		os.Stdout, os.Stderr = null, null
	}
	// Kustomize fetches any path that is a URL. It finds no git, because there is no PATH.
	http.DefaultTransport = offline{}
	time.Local = time.UTC
	// A job uses one core. With more, threads spin and wake each other between small jobs.
	runtime.GOMAXPROCS(1)
	debug.SetMemoryLimit(memory * 3 / 4)
	debug.SetMaxStack(int(memory / 8))
	limitProcess(memory)
}

type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("a render does not fetch URLs; commit the file to the repository")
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
				if memoryInUse() > limit {
					os.Exit(exitMemory)
				}
			}
		}
	}()
	return func() { close(done) }
}

func memoryInUse() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
