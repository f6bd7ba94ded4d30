package clusters

import (
	"context"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/engine"
)

// ErrLookupRefused is the cause when an app may not read what it looks up, or that is too large.
var ErrLookupRefused = engine.ErrLookupRefused

// Lookup is Helm's lookup, with the app's rights. It returns the JSON of an object, or without a name
// that of a list. It returns nothing only if the cluster has no such object or does not serve the kind.
func (c *Cluster) Lookup(ctx context.Context, app App, ref v1alpha1.ObjectRef, version string) ([]byte, error) {
	return c.engine.Lookup(ctx, app, ref, version)
}
