package fleet

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/convert"
	"flotilla.dev/flotilla/fleet/internal/destination"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/settings"
)

// withHubSettings has a renderer follow the settings, clusters and projects in the hub's cache.
func withHubSettings(o render.Options, h *hub.Hub) render.Options {
	o.KustomizeBuildOptions = func() string {
		// The Adapter reports a key that is wrong.
		now, _ := h.Settings()
		return now.KustomizeBuildOptions()
	}
	o.Adapter = func(app *v1alpha1.FleetApp) (convert.Adapter, error) {
		now, err := h.Settings()
		if err != nil {
			return convert.Adapter{}, err
		}
		var status *v1alpha1.AppSummaryStatus
		if summary := h.Summaries.Get(client.ObjectKeyFromObject(app)); summary != nil {
			status = &summary.Status
		}
		return convert.Hub{Namespace: h.Namespace, Settings: now, Clusters: h.Destinations(), Projects: h.Projects}.Adapter(app, status)
	}
	return o
}

// withSettingsRead is withHubSettings for a command that has no cache, and renders apps that it has read whole.
func withSettingsRead(ctx context.Context, o render.Options, c client.Reader, namespace string, clusters *destination.Index) (render.Options, error) {
	var stored corev1.ConfigMap
	var projects v1alpha1.FleetProjectList
	if err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: settings.ConfigMap}, &stored); client.IgnoreNotFound(err) != nil {
		return o, fmt.Errorf("read the ConfigMap %s/%s: %w", namespace, settings.ConfigMap, err)
	}
	if err := c.List(ctx, &projects, client.InNamespace(namespace)); err != nil {
		return o, fmt.Errorf("list the FleetProjects of namespace %s: %w", namespace, err)
	}
	read, err := settings.Parse(stored.Data)
	site := convert.Hub{Namespace: namespace, Settings: read, Clusters: clusters, Projects: func() []v1alpha1.FleetProject { return projects.Items }}
	o.KustomizeBuildOptions = read.KustomizeBuildOptions
	o.Adapter = func(app *v1alpha1.FleetApp) (convert.Adapter, error) { return site.Adapter(app, &app.Summary().Status) }
	return o, err
}
