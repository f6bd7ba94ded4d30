package source

import (
	"context"
	"sync"
	"time"

	"flotilla.dev/flotilla/fleet/internal/source/outage"
)

// answers lets callers share requests: for each question, at most one is under way.
type answers[T any] struct {
	mu        sync.Mutex
	questions map[string]*question[T]
}

type question[T any] struct{ running, good, failed *attempt[T] }

type attempt[T any] struct {
	begun, ended time.Time
	done         chan struct{}
	value        T
	err          error
}

// since returns the answer of a request begun at or after notBefore, and makes one if there is none.
// A failure answers for keepFailure, so that many apps do not each try a wrong password. ask is given
// the last good answer, and runs to its end even if ctx does not.
func (a *answers[T]) since(ctx context.Context, key string, notBefore time.Time, keepFailure time.Duration, ask func(last T) (T, error)) (none T, err error) {
	if now := time.Now(); notBefore.After(now) {
		notBefore = now
	}
	for {
		try := a.pick(key, notBefore, keepFailure, ask)
		select {
		case <-ctx.Done():
			return none, outage.Mark(ctx.Err())
		case <-try.done:
		}
		if !try.begun.Before(notBefore) {
			return try.value, try.err
		}
	}
}

func (a *answers[T]) pick(key string, notBefore time.Time, keepFailure time.Duration, ask func(T) (T, error)) *attempt[T] {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.questions == nil {
		a.questions = map[string]*question[T]{}
	}
	q := a.questions[key]
	if q == nil {
		q = &question[T]{}
		a.questions[key] = q
	}
	switch {
	case q.good != nil && !q.good.begun.Before(notBefore):
		return q.good
	case q.running != nil:
		return q.running
	case q.failed != nil && !q.failed.begun.Before(notBefore) && time.Since(q.failed.ended) < keepFailure:
		return q.failed
	}
	var last T
	if q.good != nil {
		last = q.good.value
	}
	try := &attempt[T]{begun: time.Now(), done: make(chan struct{})}
	q.running = try
	go func() {
		try.value, try.err = ask(last)
		a.mu.Lock()
		defer a.mu.Unlock()
		if q.running, try.ended = nil, time.Now(); try.err == nil {
			q.good, q.failed = try, nil
		} else {
			q.failed = try
		}
		close(try.done)
	}()
	return try
}
