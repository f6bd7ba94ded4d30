package hub

import (
	"context"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// The cache's indexes of FleetApps, for client.MatchingFields.
const (
	// IndexDestination is keyed by DestinationKey.
	IndexDestination = "destination"
	// IndexStatusCluster is keyed by status.cluster.
	IndexStatusCluster = "statusCluster"
)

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

// AppsNear lists the cache's apps whose status names a cluster, or whose destination may.
// They share memory with the cache: do not change them.
func (h *Hub) AppsNear(ctx context.Context, c *v1alpha1.FleetCluster) ([]v1alpha1.FleetApp, error) {
	var apps []v1alpha1.FleetApp
	keys, seen := DestinationKeys(c), map[client.ObjectKey]bool{}
	for _, match := range []client.MatchingFields{{IndexStatusCluster: c.Name}, {IndexDestination: keys[0]}, {IndexDestination: keys[1]}} {
		var list v1alpha1.FleetAppList
		if err := h.Cache.List(ctx, &list, match, client.UnsafeDisableDeepCopy); err != nil {
			return nil, err
		}
		for i := range list.Items {
			if key := client.ObjectKeyFromObject(&list.Items[i]); !seen[key] {
				seen[key], apps = true, append(apps, list.Items[i])
			}
		}
	}
	return apps, nil
}

// SetOf names the set that controls an app, or is empty.
func SetOf(app *v1alpha1.FleetApp) string {
	if owner := metav1.GetControllerOfNoCopy(app); owner != nil && owner.Kind == "FleetSet" {
		return owner.Name
	}
	return ""
}

func addIndexes(ctx context.Context, c cache.Cache) error {
	indexes := map[string]func(*v1alpha1.FleetApp) string{
		IndexDestination:   func(app *v1alpha1.FleetApp) string { return DestinationKey(app.Spec.Destination) },
		IndexStatusCluster: func(app *v1alpha1.FleetApp) string { return app.Status.Cluster },
	}
	for name, keyOf := range indexes {
		err := c.IndexField(ctx, &v1alpha1.FleetApp{}, name, func(obj client.Object) []string {
			if key := keyOf(obj.(*v1alpha1.FleetApp)); key != "" {
				return []string{key}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
