package hub

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// The indexes of apps. Those of controller-runtime would hold each app twice, and copy it for each answer.
const (
	indexSet         = "set"
	indexDestination = "destination"
	indexCluster     = "cluster"
)

func indexApps(indexers toolscache.Indexers) {
	for name, keyOf := range map[string]func(*v1alpha1.FleetApp) string{
		indexSet:         SetOf,
		indexDestination: func(app *v1alpha1.FleetApp) string { return DestinationKey(app.Spec.Destination) },
		indexCluster:     func(app *v1alpha1.FleetApp) string { return app.Status.Cluster },
	} {
		indexers[name] = func(item any) ([]string, error) {
			if key := keyOf(item.(*v1alpha1.FleetApp)); key != "" {
				return []string{key}, nil
			}
			return nil, nil
		}
	}
}

// DestinationKey is "name:NAME" or "server:URL".
func DestinationKey(d v1alpha1.Destination) string {
	if d.Name != "" {
		return "name:" + d.Name
	}
	return "server:" + strings.TrimRight(d.Server, "/")
}

// DestinationKeys are the keys of the destinations that may name a cluster.
func DestinationKeys(c *v1alpha1.FleetCluster) [2]string {
	return [2]string{DestinationKey(v1alpha1.Destination{Name: c.DisplayName()}), DestinationKey(v1alpha1.Destination{Server: c.Spec.Server})}
}

// SetOf names the set that controls an app, or is empty.
func SetOf(app *v1alpha1.FleetApp) string {
	if owner := metav1.GetControllerOfNoCopy(app); owner != nil && owner.Kind == "FleetSet" {
		return owner.Name
	}
	return ""
}

// indexed returns the cache's own apps, which must not be changed.
func (h *Hub) indexed(index, key string, namespaces ...string) (apps []*v1alpha1.FleetApp) {
	for _, namespace := range namespaces {
		if s := h.storesOf(namespace); s != nil {
			// Only an unknown index fails.
			items, _ := s.apps.ByIndex(index, key)
			apps = slices.Grow(apps, len(items))
			for _, item := range items {
				apps = append(apps, item.(*v1alpha1.FleetApp))
			}
		}
	}
	return apps
}

// AppsOf returns the apps that a set controls, by name.
func (h *Hub) AppsOf(namespace, set string) map[string]*v1alpha1.FleetApp {
	found := h.indexed(indexSet, set, namespace)
	apps := make(map[string]*v1alpha1.FleetApp, len(found))
	for _, app := range found {
		apps[app.Name] = app
	}
	return apps
}

// CountAppsOf returns how many apps a set controls.
func (h *Hub) CountAppsOf(namespace, set string) int { return len(h.indexed(indexSet, set, namespace)) }

// AppsOn returns the apps whose status names a FleetCluster.
func (h *Hub) AppsOn(cluster string) []*v1alpha1.FleetApp {
	return h.indexed(indexCluster, cluster, h.Namespaces()...)
}

// AppsNear returns the apps whose status names a cluster, or whose destination may.
func (h *Hub) AppsNear(c *v1alpha1.FleetCluster) []*v1alpha1.FleetApp {
	keys, namespaces := DestinationKeys(c), h.Namespaces()
	apps := slices.Concat(h.AppsOn(c.Name), h.indexed(indexDestination, keys[0], namespaces...), h.indexed(indexDestination, keys[1], namespaces...))
	seen := make(map[[2]string]bool, len(apps))
	return slices.DeleteFunc(apps, func(app *v1alpha1.FleetApp) bool {
		key := [2]string{app.Namespace, app.Name}
		twice := seen[key]
		seen[key] = true
		return twice
	})
}
