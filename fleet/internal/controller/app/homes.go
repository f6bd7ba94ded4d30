package app

import (
	"context"
	"sync"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/project"
)

// homes tells which cluster each destination names.
type homes struct {
	hub      *hub.Hub
	projects *project.Projects

	// mu is held across a reading, so that no answer from before a call of forget outlives it.
	mu        sync.Mutex
	directory *registry.Directory
}

func (h *homes) forget() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.directory = nil
}

// of names the FleetCluster whose owner serves the app, or says why there is none.
func (h *homes) of(ctx context.Context, app *v1alpha1.FleetApp) (string, error) {
	if app.DeletionTimestamp != nil && app.Status.Cluster != "" {
		// What is to be deleted is where it was applied, whatever the spec says now.
		return app.Status.Cluster, nil
	}
	name, err := h.destination(ctx, app)
	if app.Status.Cluster != "" && name != app.Status.Cluster && hub.Edited(app) {
		// An edited destination must not cost the app its inventory before its set undoes the edit.
		return app.Status.Cluster, nil
	}
	return name, err
}

func (h *homes) destination(ctx context.Context, app *v1alpha1.FleetApp) (string, error) {
	cluster, err := h.find(ctx, app.Spec.Destination)
	// Only whoever runs flotilla is told whether a cluster is unknown or refused.
	if err != nil && app.Namespace == h.hub.Namespace {
		return "", err
	}
	if _, err := grantFor(h.projects, app, cluster); err != nil {
		return "", err
	}
	return cluster.Name, nil
}

func (h *homes) find(ctx context.Context, d v1alpha1.Destination) (_ *v1alpha1.FleetCluster, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.directory == nil {
		// It reads only the hub's cache. One caller's end must not become everyone's answer.
		if h.directory, err = registry.NewDirectory(context.WithoutCancel(ctx), h.hub.Cache, h.hub.Namespace); err != nil {
			return nil, err
		}
	}
	return h.directory.Find(d)
}
