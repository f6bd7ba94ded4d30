package lua

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"time"
)

const (
	maxWorkers = 4
	// answerTimeout ends a worker that neither answers nor uses up its processor time.
	answerTimeout = 30 * time.Second
)

var errNoWorker = errors.New("no process could run it")

// workers are shared by all scripts. They start on demand, and end by themselves when idle.
var workers = pool{slots: make(chan struct{}, maxWorkers)}

type pool struct {
	slots chan struct{}
	mu    sync.Mutex
	idle  []*worker
}

func (p *pool) run(j job) (reply, error) {
	p.slots <- struct{}{}
	defer func() { <-p.slots }()
	for {
		w := p.takeIdle()
		fresh := w == nil
		if fresh {
			var err error
			if w, err = startWorker(); err != nil {
				return reply{}, fmt.Errorf("%w: %w", errNoWorker, err)
			}
		}
		answer, err := w.exchange(j)
		if err == nil {
			p.mu.Lock()
			p.idle = append(p.idle, w)
			p.mu.Unlock()
		}
		// An idle worker may have ended meanwhile.
		if fresh || !errors.Is(err, errNoWorker) {
			return answer, err
		}
	}
}

func (p *pool) takeIdle() (w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		w, p.idle = p.idle[last], p.idle[:last]
	}
	return w
}

// worker is the parent's end of a child process.
type worker struct {
	cmd     *exec.Cmd
	jobs    io.Writer
	replies *json.Decoder
	ended   chan struct{}
}

func startWorker() (*worker, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	w := &worker{cmd: &exec.Cmd{Path: self, Args: []string{processName}, Env: []string{}}, ended: make(chan struct{})}
	if w.jobs, err = w.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := w.cmd.StdoutPipe()
	if err == nil {
		err = w.cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	w.replies = json.NewDecoder(out)
	go func() {
		_ = w.cmd.Wait() // exchange reads the exit status.
		close(w.ended)
	}()
	return w, nil
}

// exchange leaves the process ended if it returns an error.
func (w *worker) exchange(j job) (answer reply, err error) {
	kill := func() { _ = w.cmd.Process.Kill() }
	defer time.AfterFunc(answerTimeout, kill).Stop()
	if json.NewEncoder(w.jobs).Encode(j) == nil && w.replies.Decode(&answer) == nil {
		return answer, nil
	}
	<-w.ended
	switch w.cmd.ProcessState.ExitCode() {
	case exitTime:
		return reply{}, errTime
	case exitMemory:
		return reply{}, errMemory
	}
	return reply{}, fmt.Errorf("%w: it ended with %s", errNoWorker, w.cmd.ProcessState)
}
