package set

import (
	"context"
	"errors"
	"time"
)

// errPending is the answer of slow work until it has another.
var errPending = errors.New("its sources are being read")

// slowWork holds the answers of work that may fetch, and so runs beside the rollout. Only the
// runner's goroutine may use it.
type slowWork[T any] map[string]*slowAnswer[T]

type slowAnswer[T any] struct {
	began, ended time.Time
	value        T
	err          error
}

// get returns the answer for key, or errPending. A pass follows when the work has ended. Answers are
// forgotten after maxBackoff, so that what has failed is tried again.
func (s *slowWork[T]) get(ctx context.Context, r *runner, key string, work func(context.Context) (T, error)) (T, error) {
	if *s == nil {
		*s = slowWork[T]{}
	}
	for key, answer := range *s {
		if !answer.ended.IsZero() && time.Since(answer.ended) >= maxBackoff {
			delete(*s, key)
		}
	}
	answer := (*s)[key]
	if answer == nil {
		answer = &slowAnswer[T]{began: time.Now(), err: errPending}
		(*s)[key] = answer
		r.spawn(ctx, func() func() {
			ctx, cancel := context.WithTimeout(ctx, restoreTimeout)
			defer cancel()
			value, err := work(ctx)
			return func() { answer.value, answer.err, answer.ended = value, err, time.Now() }
		})
	}
	return answer.value, answer.err
}

// begunWithin reports whether some work that is still running began less than d ago.
func (s *slowWork[T]) begunWithin(d time.Duration) bool {
	for _, answer := range *s {
		if answer.ended.IsZero() && time.Since(answer.began) < d {
			return true
		}
	}
	return false
}
