package app

import (
	"context"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/render"
)

// Diff returns what a sync would change. revisions is empty, or has one entry a source; without
// them it is the app's release, or else its sources as they are now.
func Diff(ctx context.Context, hubReader client.Reader, key []byte, r *render.Renderer, cluster *clusters.Cluster, app *v1alpha1.FleetApp, revisions []string) ([]clusters.ObjectDiff, error) {
	return diff(ctx, hubReader, key, r, cluster, app, revisions, func(*clusters.App) {})
}

// Diff is for a user who lacks the cluster's credentials: it reads no more than the app's project allows.
func (c *Controller) Diff(ctx context.Context, cluster *clusters.Cluster, grant *project.Grant, app *v1alpha1.FleetApp) ([]clusters.ObjectDiff, error) {
	return diff(ctx, c.hub.Live, c.hub.DigestKey, c.renderer, cluster, app, nil, func(subject *clusters.App) {
		confine(subject, grant, c.projects.OfApp)
	})
}

func diff(ctx context.Context, hubReader client.Reader, key []byte, r *render.Renderer, cluster *clusters.Cluster, app *v1alpha1.FleetApp,
	revisions []string, limit func(*clusters.App)) ([]clusters.ObjectDiff, error) {
	if err := checkRevisionCount(app, revisions); err != nil {
		return nil, err
	}
	var pins []string
	var err error
	if release := app.Spec.Release; release != nil && len(release.Revisions) > 0 && len(revisions) == 0 {
		pins = release.Revisions
	} else if pins, err = r.Resolve(ctx, atRevisions(app, revisions), time.Now()); err != nil {
		return nil, err
	}
	subject := clusters.App{
		Name: client.ObjectKeyFromObject(app).String(), UID: app.UID, Spec: &app.Spec, Annotations: app.Annotations, Inventory: app.Status.Inventory,
	}
	limit(&subject)
	t, err := completion{
		hub: hubReader, key: key, renderer: r, cluster: cluster, subject: subject, app: app, ledger: app.Status.Ledger, pins: pins,
		caps: render.Capabilities{KubeVersion: cluster.State().Version, APIVersions: cluster.APIVersions()}, request: &v1alpha1.Operation{},
	}.target(ctx)
	if err != nil {
		return nil, err
	}
	if err := t.inherit(ctx, cluster, subject); err != nil {
		return nil, err
	}
	subject.Objects = t.objects
	diffs, err := cluster.Diff(ctx, subject)
	if err != nil {
		return nil, fmt.Errorf("ask the app's cluster for a dry run: %w", err)
	}
	for i := range diffs {
		diffs[i].Problem = t.redact(diffs[i].Problem)
	}
	return diffs, nil
}
