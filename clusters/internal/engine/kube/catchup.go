package kube

import (
	"context"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// CatchUp brings the cache up to the server for an object that was applied before. On a miss the cache
// asks the server itself.
func (c *Client) CatchUp(ctx context.Context, ref v1alpha1.ObjectRef, version string) error {
	cached, _ := c.Cache.Expect(ctx, ref, version)
	if cached == nil {
		return nil
	}
	switch live, err := c.Get(ctx, ref, version); {
	case err != nil:
		return err
	case live == nil:
		c.Cache.Deleted(ref, cached.GetUID())
	case live.GetResourceVersion() != cached.GetResourceVersion():
		c.Cache.Wrote(live)
	}
	return nil
}
