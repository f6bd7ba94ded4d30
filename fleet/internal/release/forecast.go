package release

import (
	"context"
	"fmt"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Forecast returns the apps that Build would pin.
func (b *Builder) Forecast(ctx context.Context, request Request) ([]*v1alpha1.FleetApp, error) {
	generated, err := b.generate(ctx, request, newPinner(b.resolver(request.Followed, request.NotBefore), nil))
	if err != nil {
		return nil, err
	}
	apps := make([]*v1alpha1.FleetApp, len(generated))
	for i := range generated {
		app := generated[i].FleetApp
		app.Namespace, apps[i] = request.Set.Namespace, &app
		if err := request.Adjust(&app); err != nil {
			return nil, fmt.Errorf("app %s: %w", app.Name, err)
		}
	}
	return apps, nil
}
