package apprequest

import (
	"context"
	"time"

	"flotilla.dev/flotilla/internal/backoff"
)

// Await polls for a replica's answer, for a person who may have no right to watch. Most answers take a
// few hundredths of a second, so it begins quickly. It returns ctx's error if that ends between two polls.
func Await(ctx context.Context, answered func(context.Context) (bool, error)) error {
	polls := backoff.Policy{First: 20 * time.Millisecond, Max: 250 * time.Millisecond}
	for pause := polls.First; backoff.Sleep(ctx, pause); pause = polls.Next(pause) {
		if done, err := answered(ctx); done || err != nil {
			return err
		}
	}
	return ctx.Err()
}
