package set

import (
	"context"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

// atlas holds clusters as the cache does. It is never changed.
type atlas struct {
	byName map[string]*v1alpha1.FleetCluster
	// byDestination is keyed by hub.DestinationKey.
	byDestination map[string]*v1alpha1.FleetCluster
}

func newAtlas(clusters []v1alpha1.FleetCluster) *atlas {
	a := &atlas{make(map[string]*v1alpha1.FleetCluster, len(clusters)), make(map[string]*v1alpha1.FleetCluster, 2*len(clusters))}
	for i := range clusters {
		a.byName[clusters[i].Name] = &clusters[i]
		for _, key := range hub.DestinationKeys(&clusters[i]) {
			a.byDestination[key] = &clusters[i]
		}
	}
	return a
}

// clusterOf returns the cluster that a destination names, or nil. app, which may be nil, settles
// which one it is where several have the same server.
func (a *atlas) clusterOf(to v1alpha1.Destination, app *v1alpha1.FleetApp) *v1alpha1.FleetCluster {
	if app != nil && app.Status.ObservedGeneration == app.Generation && app.Spec.Destination == to {
		if cluster := a.byName[app.Status.Cluster]; cluster != nil {
			return cluster
		}
	}
	return a.byDestination[hub.DestinationKey(to)]
}

// sharedAtlas is the atlas of all clusters, from one change of them to the next.
type sharedAtlas struct {
	// mu is held across a reading, so that none from before a call of forget outlives it.
	mu    sync.Mutex
	atlas *atlas
}

func (s *sharedAtlas) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.atlas = nil
}

// atlasOf returns the clusters that a set may know of.
func (c *Controller) atlasOf(ctx context.Context, set *v1alpha1.FleetSet) (*atlas, error) {
	read := func() (*atlas, error) {
		var list v1alpha1.FleetClusterList
		if err := c.Hub.Cache.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
			return nil, err
		}
		return newAtlas(c.visible(set, list.Items)), nil
	}
	if set.Namespace != c.Hub.Namespace {
		return read()
	}
	c.clusters.mu.Lock()
	defer c.clusters.mu.Unlock()
	var err error
	if c.clusters.atlas == nil {
		c.clusters.atlas, err = read()
	}
	return c.clusters.atlas, err
}
