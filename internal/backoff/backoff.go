// Package backoff spaces out the retries of something that keeps failing.
package backoff

import (
	"context"
	"time"
)

// Policy doubles a delay from First up to Max.
type Policy struct{ First, Max time.Duration }

// Next returns the delay that follows previous, which is zero before the first failure.
func (p Policy) Next(previous time.Duration) time.Duration {
	return min(max(2*previous, p.First), p.Max)
}

// Delay returns the delay after a number of failures in a row.
func (p Policy) Delay(failures int) (delay time.Duration) {
	for ; failures > 0 && delay < p.Max; failures-- {
		delay = p.Next(delay)
	}
	return delay
}

// Sleep waits for d, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
