package worker

import (
	"context"
	"errors"
	"sync"
	"time"
)

var errInterrupted = errors.New("the render made way for another")

// scheduler carries out what its queue decides.
type scheduler struct {
	mu       sync.Mutex
	queue    *queue
	attempts map[*ticket]*attempt
	// recheck fires while jobs wait, since a running one becomes overdue by time alone.
	recheck *time.Timer
}

// attempt is one wait for a worker, and the run that follows it.
type attempt struct {
	granted   chan struct{}
	interrupt context.CancelCauseFunc
}

func newScheduler(workers int) *scheduler {
	s := &scheduler{queue: newQueue(workers), attempts: map[*ticket]*attempt{}}
	s.recheck = time.AfterFunc(timeSlice, func() { s.update(func(time.Time) {}) })
	s.recheck.Stop()
	return s
}

// run calls work once the owner gets a worker, and again each time that work's context has interrupted it.
func (s *scheduler) run(ctx context.Context, owner Owner, work func(context.Context) error) (err error) {
	var t *ticket
	defer s.update(func(now time.Time) {
		s.queue.remove(t, now, err == nil)
		delete(s.attempts, t)
	})
	for {
		running, interrupt := context.WithCancelCause(ctx)
		a := &attempt{make(chan struct{}), interrupt}
		s.update(func(now time.Time) {
			if t == nil {
				t = s.queue.add(owner)
			} else {
				s.queue.requeue(t, now)
			}
			s.attempts[t] = a
		})
		select {
		case <-a.granted:
			err = work(running)
		case <-ctx.Done():
			err = ctx.Err()
		}
		interrupt(nil)
		if !errors.Is(err, context.Canceled) || !errors.Is(context.Cause(running), errInterrupted) {
			return err
		}
	}
}

// update changes the queue, and then starts and interrupts jobs as it says.
func (s *scheduler) update(change func(now time.Time)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	change(now)
	for t := s.queue.start(now); t != nil; t = s.queue.start(now) {
		close(s.attempts[t].granted)
	}
	if t := s.queue.interrupt(now); t != nil {
		s.attempts[t].interrupt(errInterrupted)
	}
	if len(s.attempts) > len(s.queue.running) {
		s.recheck.Reset(timeSlice / 16)
	}
}
