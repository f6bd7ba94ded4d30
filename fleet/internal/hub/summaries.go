package hub

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
)

// Summaries reads the cached apps. An answer is never older than what a Fenced client of this replica
// has last written or read. The results are shared, and must not be changed.
type Summaries struct {
	namespaces *namespaces
	live       client.Reader
}

func (s Summaries) get(key types.NamespacedName) *cachedApp {
	if stores := s.namespaces.stores(key.Namespace); stores != nil {
		return stores.apps.get(key)
	}
	return nil
}

// Get returns an app, or nil.
func (s Summaries) Get(key types.NamespacedName) *v1alpha1.AppSummary {
	if app := s.get(key); app != nil {
		return app.AppSummary
	}
	return nil
}

func (s Summaries) list(selected query, namespaces ...string) (apps []*v1alpha1.AppSummary) {
	for _, namespace := range namespaces {
		if stores := s.namespaces.stores(namespace); stores != nil {
			apps = stores.apps.appendSelected(apps, selected)
		}
	}
	return apps
}

// All returns the apps of all namespaces.
func (s Summaries) All() []*v1alpha1.AppSummary {
	return s.list(toolscache.Indexer.List, s.namespaces.names()...)
}

// InNamespace returns the apps of one namespace.
func (s Summaries) InNamespace(namespace string) []*v1alpha1.AppSummary {
	return s.list(toolscache.Indexer.List, namespace)
}

// OfSet returns the apps that a set controls, by name. The map is the caller's.
func (s Summaries) OfSet(namespace, set string) map[string]*v1alpha1.AppSummary {
	found := s.list(byIndex(indexSet, set), namespace)
	apps := make(map[string]*v1alpha1.AppSummary, len(found))
	for _, app := range found {
		apps[app.Name] = app
	}
	return apps
}

// CountOfSet returns how many apps a set controls.
func (s Summaries) CountOfSet(namespace, set string) int {
	return len(s.list(byIndex(indexSet, set), namespace))
}

// Lagging reports whether some write to a set's apps has yet to come back through Watch. If the app
// is deleted while the watch is broken it never does, so the caller should read again later.
func (s Summaries) Lagging(namespace, set string) bool {
	stores := s.namespaces.stores(namespace)
	return stores != nil && stores.apps.lags(byIndex(indexSet, set))
}

// OnCluster returns the apps whose status names a FleetCluster.
func (s Summaries) OnCluster(cluster string) []*v1alpha1.AppSummary {
	return s.list(byIndex(indexCluster, cluster), s.namespaces.names()...)
}

// ForCluster returns the apps whose status names a cluster, or whose destination may.
func (s Summaries) ForCluster(c *v1alpha1.FleetCluster) []*v1alpha1.AppSummary {
	apps, namespaces := s.OnCluster(c.Name), s.namespaces.names()
	for _, key := range destination.Keys(c) {
		apps = append(apps, s.list(byIndex(indexDestination, key), namespaces...)...)
	}
	seen := make(map[types.NamespacedName]bool, len(apps))
	return slices.DeleteFunc(apps, func(app *v1alpha1.AppSummary) bool {
		twice := seen[keyOf(app)]
		seen[keyOf(app)] = true
		return twice
	})
}

// Watch is Hub.Watch for apps.
func (s Summaries) Watch(ctx context.Context, changed func(old, current *v1alpha1.AppSummary)) error {
	summaryOf := func(app *cachedApp) *v1alpha1.AppSummary {
		if app == nil {
			return nil
		}
		return app.AppSummary
	}
	_, err := Follow(ctx, s.namespaces, &v1alpha1.FleetApp{}, func(old, current *cachedApp) { changed(summaryOf(old), summaryOf(current)) })
	return err
}

// Held returns an app whole, at the version of its summary or a later one, or nil if this replica
// holds only the summary.
func (s Summaries) Held(app *v1alpha1.AppSummary) *v1alpha1.FleetApp {
	if cached := s.get(keyOf(app)); cached != nil && cached.UID == app.UID {
		return cached.whole.load(cached.AppSummary)
	}
	return nil
}

// Whole is Held, and reads the app from the API server where that gives none.
func (s Summaries) Whole(ctx context.Context, app *v1alpha1.AppSummary) (*v1alpha1.FleetApp, error) {
	if whole := s.Held(app); whole != nil {
		return whole, nil
	}
	whole := &v1alpha1.FleetApp{}
	return whole, s.live.Get(ctx, keyOf(app), whole)
}

// forgetWhole keeps only the summaries of the apps on a cluster.
func (s Summaries) forgetWhole(cluster string) {
	for _, namespace := range s.namespaces.names() {
		if stores := s.namespaces.stores(namespace); stores != nil {
			for _, item := range byIndex(indexCluster, cluster)(stores.apps.informed) {
				item.(*cachedApp).whole.Store(nil)
			}
		}
	}
}

// answered notes what the API server has said to a request for an app.
func (s Summaries) answered(key types.NamespacedName, app *v1alpha1.FleetApp, err error) {
	switch stores := s.namespaces.stores(key.Namespace); {
	case stores == nil:
	case err != nil:
		stores.apps.refused(key, err)
	case app != nil:
		stores.apps.returned(app)
	}
}
