package engine

import (
	"context"
	"slices"
)

// catchUp brings the cache up to the server for the objects that would otherwise pass as unchanged
// on its word. The others are written, and a write names the version that it expects.
func catchUp(ctx context.Context, p *pass, tasks []*task) error {
	unchanged := slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool {
		_, surveyed := p.attempt.work.get(t.key)
		return surveyed || t.Hook || t.problem != nil || p.ledger.touched(t.key) || p.ledger.entry(t.Ref).Sent != t.digest
	})
	return each(ctx, unchanged, func(ctx context.Context, t *task) error {
		cached, _ := p.cached(ctx, t.Ref, t.version(), p.ledger.entry(t.Ref))
		if cached == nil {
			return nil // The survey asks the server.
		}
		switch live, err := p.get(ctx, t.Ref, t.version()); {
		case err != nil:
			return p.judge(t, err)
		case live == nil:
			p.Cache.Deleted(t.Ref, cached.GetUID())
		case live.GetResourceVersion() != cached.GetResourceVersion():
			p.Cache.Wrote(live)
		}
		return nil
	})
}
