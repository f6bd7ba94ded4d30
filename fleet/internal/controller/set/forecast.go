package set

import (
	"context"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Forecast returns the apps that a set gives by its sources' newest revisions. Any replica may ask,
// also about a set that does not exist yet. Nothing is pinned or stored.
func (c *Controller) Forecast(ctx context.Context, set *v1alpha1.FleetSet, notBefore time.Time) ([]*v1alpha1.FleetApp, error) {
	request, err := c.request(ctx, set, c.Hub.AppsOf(set.Namespace, set.Name))
	if err != nil {
		return nil, err
	}
	request.NotBefore = notBefore
	return c.builder.Forecast(ctx, request)
}
