package hub

import (
	"sync"

	"flotilla.dev/flotilla/fleet/internal/destination"
)

// destinations keeps the index of all clusters from one change of them to the next.
type destinations struct {
	mu      sync.Mutex
	version string
	index   *destination.Index
}

// Destinations resolves destinations among the FleetClusters as the cache holds them now.
func (h *Hub) Destinations() *destination.Index {
	d := &h.destinations
	d.mu.Lock()
	defer d.mu.Unlock()
	if version := h.spaces.stores.clusters.LastStoreSyncResourceVersion(); version == "" || version != d.version {
		d.version, d.index = version, destination.NewIndex(h.Clusters())
	}
	return d.index
}
