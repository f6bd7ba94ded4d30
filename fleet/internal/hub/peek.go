package hub

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// This file has the reads that are made several times for each change of an app. They return the
// cache's own objects, which must not be changed. Cache.Get would look up the kind and copy.

// stores are those of one namespace's informers.
type stores struct {
	apps, clusters, configMaps, secrets, suspensions toolscache.Indexer
	written                                          *ownWrites[*v1alpha1.FleetApp]
}

func (s *stores) note(kind runtime.Object, store toolscache.Indexer) {
	switch kind.(type) {
	case *v1alpha1.FleetApp:
		s.apps, s.written = store, newOwnWrites[*v1alpha1.FleetApp](store)
	case *v1alpha1.FleetCluster:
		s.clusters = store
	case *corev1.Secret:
		s.secrets = store
	case *corev1.ConfigMap:
		s.configMaps = store
	case *v1alpha1.FleetSuspension:
		s.suspensions = store
	}
}

// storesOf returns nil for a namespace that is not admitted.
func (h *Hub) storesOf(namespace string) *stores {
	if namespace == h.Namespace {
		return h.spaces.stores
	}
	if t := h.spaces.team(namespace); t != nil {
		return t.stores
	}
	return nil
}

func peek[T any](store toolscache.Store, namespace, name string) *T {
	// A store in memory never fails.
	item, _, _ := store.GetByKey(namespace + "/" + name)
	found, _ := item.(*T)
	return found
}

// App returns an app, or nil. In a replica it is a brief.
func (h *Hub) App(key types.NamespacedName) *v1alpha1.FleetApp {
	if s := h.storesOf(key.Namespace); s != nil {
		return peek[v1alpha1.FleetApp](s.apps, key.Namespace, key.Name)
	}
	return nil
}

// Apps returns all apps.
func (h *Hub) Apps() (apps []*v1alpha1.FleetApp) {
	for _, namespace := range h.Namespaces() {
		if s := h.storesOf(namespace); s != nil {
			for _, item := range s.apps.List() {
				apps = append(apps, item.(*v1alpha1.FleetApp))
			}
		}
	}
	return apps
}

// AppsVersion returns a resourceVersion that the cache of a namespace's apps has reached, or "".
func (h *Hub) AppsVersion(namespace string) string {
	if s := h.storesOf(namespace); s != nil {
		return s.apps.LastStoreSyncResourceVersion()
	}
	return ""
}

// Cluster returns a FleetCluster, or nil.
func (h *Hub) Cluster(name string) *v1alpha1.FleetCluster {
	return peek[v1alpha1.FleetCluster](h.spaces.stores.clusters, h.Namespace, name)
}

// Clusters returns all FleetClusters.
func (h *Hub) Clusters() []*v1alpha1.FleetCluster {
	items := h.spaces.stores.clusters.List()
	all := make([]*v1alpha1.FleetCluster, len(items))
	for i, item := range items {
		all[i] = item.(*v1alpha1.FleetCluster)
	}
	return all
}

// Suspensions returns those of a namespace, expired or not.
func (h *Hub) Suspensions(namespace string) (all []*v1alpha1.FleetSuspension) {
	if s := h.storesOf(namespace); s != nil {
		for _, item := range s.suspensions.List() {
			all = append(all, item.(*v1alpha1.FleetSuspension))
		}
	}
	return all
}
