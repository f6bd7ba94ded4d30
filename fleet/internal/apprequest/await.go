package apprequest

import (
	"context"
	"time"

	"flotilla.dev/flotilla/internal/backoff"
)

// Await polls for a replica's answer, for a person who may have no right to watch. Most answers take a few
// hundredths of a second, so each pause is a fifth of the time so far. It returns ctx's error if that ends between two polls.
func Await(ctx context.Context, answered func(context.Context) (bool, error)) error {
	const shortest, longest = 20 * time.Millisecond, 250 * time.Millisecond
	for began := time.Now(); backoff.Sleep(ctx, min(max(time.Since(began)/5, shortest), longest)); {
		if done, err := answered(ctx); done || err != nil {
			return err
		}
	}
	return ctx.Err()
}
