package hub

import (
	"context"
	"sync"

	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
)

// The reads of this file return the cache's own objects, which must not be changed.

func all[T any](store toolscache.Store) []*T {
	items := store.List()
	objects := make([]*T, len(items))
	for i, item := range items {
		objects[i] = item.(*T)
	}
	return objects
}

// Cluster returns a FleetCluster, or nil.
func (h *Hub) Cluster(name string) *v1alpha1.FleetCluster {
	return lookup[v1alpha1.FleetCluster](h.namespaces.ownStores.clusters, client.ObjectKey{Namespace: h.Namespace, Name: name})
}

// Clusters returns all FleetClusters.
func (h *Hub) Clusters() []*v1alpha1.FleetCluster {
	return all[v1alpha1.FleetCluster](h.namespaces.ownStores.clusters)
}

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
	if version := h.namespaces.ownStores.clusters.LastStoreSyncResourceVersion(); version == "" || version != d.version {
		d.version, d.index = version, destination.NewIndex(h.Clusters())
	}
	return d.index
}

// Sets returns those of a namespace.
func (h *Hub) Sets(namespace string) []*v1alpha1.FleetSet {
	if s := h.namespaces.stores(namespace); s != nil {
		return all[v1alpha1.FleetSet](s.sets)
	}
	return nil
}

// Suspensions returns those of a namespace, expired or not.
func (h *Hub) Suspensions(namespace string) []*v1alpha1.FleetSuspension {
	if s := h.namespaces.stores(namespace); s != nil {
		return all[v1alpha1.FleetSuspension](s.suspensions)
	}
	return nil
}

// Secrets lists the namespace's Secrets, less flotilla's stored ones.
func (h *Hub) Secrets(ctx context.Context) ([]corev1.Secret, error) {
	var list corev1.SecretList
	err := h.Cache.List(ctx, &list, client.UnsafeDisableDeepCopy)
	return list.Items, err
}

// SecretsVersion changes whenever the answer of Secrets does.
func (h *Hub) SecretsVersion() string {
	return h.namespaces.ownStores.secrets.LastStoreSyncResourceVersion()
}

// ConfigMap returns the data of a ConfigMap of the namespace, or nil if there is none.
func (h *Hub) ConfigMap(ctx context.Context, name string) (map[string]string, error) {
	var found corev1.ConfigMap
	err := h.Cache.Get(ctx, client.ObjectKey{Namespace: h.Namespace, Name: name}, &found)
	return found.Data, client.IgnoreNotFound(err)
}
