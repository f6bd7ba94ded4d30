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

const indexSet = "set"

// stores are those of one namespace's informers.
type stores struct {
	apps, clusters, configMaps, suspensions toolscache.Indexer
}

func (s *stores) note(kind runtime.Object, store toolscache.Indexer) {
	switch kind.(type) {
	case *v1alpha1.FleetApp:
		s.apps = store
	case *v1alpha1.FleetCluster:
		s.clusters = store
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

// AppsOf returns the apps that a set controls, by name.
func (h *Hub) AppsOf(namespace, set string) map[string]*v1alpha1.FleetApp {
	var items []any
	if s := h.storesOf(namespace); s != nil {
		items, _ = s.apps.ByIndex(indexSet, set)
	}
	apps := make(map[string]*v1alpha1.FleetApp, len(items))
	for _, item := range items {
		app := item.(*v1alpha1.FleetApp)
		apps[app.Name] = app
	}
	return apps
}

func indexBySet(item any) ([]string, error) {
	if set := SetOf(item.(*v1alpha1.FleetApp)); set != "" {
		return []string{set}, nil
	}
	return nil, nil
}

// Cluster returns a FleetCluster, or nil.
func (h *Hub) Cluster(name string) *v1alpha1.FleetCluster {
	return peek[v1alpha1.FleetCluster](h.spaces.stores.clusters, h.Namespace, name)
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
