package render

import (
	"context"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Reads returns a digest of each file that the app reads at these revisions, by its repository and
// path. It renders nothing. The keys may hold a URL's password, so they are not for showing.
func (r *Renderer) Reads(ctx context.Context, app *v1alpha1.FleetApp, revisions []string) (map[string]string, error) {
	plans, err := r.plan(ctx, app, revisions)
	if err != nil {
		return nil, err
	}
	digests := map[string]string{}
	for _, p := range plans {
		if err := p.Reads(digests); err != nil {
			return nil, err
		}
	}
	return digests, nil
}
