package index

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/project"
)

// Placement tells which cluster serves an app, and what its project lets it do there.
type Placement struct {
	hub      *hub.Hub
	projects *project.Projects
	resolver registry.Resolver
}

// NewPlacement returns a Placement that reads the hub's cache.
func NewPlacement(h *hub.Hub, projects *project.Projects) *Placement {
	return &Placement{hub: h, projects: projects, resolver: registry.Resolver{Hub: h}}
}

// Of names the FleetCluster whose owner serves the app, or says why there is none.
func (p *Placement) Of(ctx context.Context, app *v1alpha1.AppSummary) (string, error) {
	if app.DeletionTimestamp != nil && app.Status.Cluster != "" {
		// What is to be deleted is where it was applied, whatever the spec says now.
		return app.Status.Cluster, nil
	}
	name, err := p.destination(ctx, Key(app), &app.Spec)
	if app.Status.Cluster != "" && name != app.Status.Cluster && app.Edited() {
		// An edited destination must not cost the app its inventory before its set undoes the edit.
		return app.Status.Cluster, nil
	}
	return name, err
}

// On reports whether a FleetCluster's owner serves the app.
func (p *Placement) On(ctx context.Context, app *v1alpha1.AppSummary, cluster string) bool {
	name, _ := p.Of(ctx, app)
	return name == cluster
}

func (p *Placement) destination(ctx context.Context, app types.NamespacedName, spec *v1alpha1.FleetAppSpec) (string, error) {
	cluster, err := p.resolver.Find(ctx, spec.Destination)
	// Only whoever runs flotilla is told whether a cluster is unknown or refused.
	if err != nil && app.Namespace == p.hub.Namespace {
		return "", err
	}
	if _, err := p.Grant(app, spec, cluster); err != nil {
		return "", err
	}
	return cluster.Name, nil
}

// Grant returns what an app's project lets it do on a cluster.
func (p *Placement) Grant(app types.NamespacedName, spec *v1alpha1.FleetAppSpec, cluster *v1alpha1.FleetCluster) (*project.Grant, error) {
	found, err := p.projects.Find(app.Namespace, project.Of(spec))
	if err != nil {
		return nil, err
	}
	return found.Grant(app, spec.Destination, cluster)
}

// Confine holds all that a cluster does for an app to its grant. Without one it does nothing.
func (p *Placement) Confine(app *clusters.App, grant *project.Grant) {
	if grant == nil {
		app.Permit = func(v1alpha1.ObjectRef, *unstructured.Unstructured) error { return project.ErrRefused }
		return
	}
	app.User = grant.User
	app.Permit = func(ref v1alpha1.ObjectRef, manifest *unstructured.Unstructured) error {
		return grant.Permit(ref, manifest, p.projects.OfApp)
	}
	if !grant.Trusted() {
		app.MayTake = func(other string) error { return grant.MayTake(other, p.projects.OfApp) }
	}
}
