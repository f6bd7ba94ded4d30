package hub

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
)

// Summaries reads the cached apps. An answer is never older than what a Fenced client of this replica
// has last written or read. The results are shared, and must not be changed.
type Summaries struct{ hub *Hub }

func (s Summaries) summary(app *v1alpha1.FleetApp) *v1alpha1.AppSummary {
	if app == nil {
		return nil
	}
	summary := app.Summary()
	if summary.Status.Kinds == nil {
		summary.Status.Kinds = s.hub.Kinds(app)
	}
	return summary
}

func (s Summaries) get(key types.NamespacedName) *v1alpha1.FleetApp {
	if stores := s.hub.storesOf(key.Namespace); stores != nil {
		return stores.written.get(key)
	}
	return nil
}

// Get returns an app, or nil.
func (s Summaries) Get(key types.NamespacedName) *v1alpha1.AppSummary { return s.summary(s.get(key)) }

func (s Summaries) list(query func(toolscache.Indexer) []any, namespaces ...string) (apps []*v1alpha1.AppSummary) {
	for _, namespace := range namespaces {
		if stores := s.hub.storesOf(namespace); stores != nil {
			found := stores.written.list(query)
			apps = slices.Grow(apps, len(found))
			for _, app := range found {
				apps = append(apps, s.summary(app))
			}
		}
	}
	return apps
}

func byIndex(index, value string) func(toolscache.Indexer) []any {
	return func(store toolscache.Indexer) []any {
		items, _ := store.ByIndex(index, value)
		return items
	}
}

// All returns the apps of all namespaces.
func (s Summaries) All() []*v1alpha1.AppSummary {
	return s.list(toolscache.Indexer.List, s.hub.Namespaces()...)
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
	stores := s.hub.storesOf(namespace)
	return stores != nil && stores.written.ahead(byIndex(indexSet, set))
}

// OnCluster returns the apps whose status names a FleetCluster.
func (s Summaries) OnCluster(cluster string) []*v1alpha1.AppSummary {
	return s.list(byIndex(indexCluster, cluster), s.hub.Namespaces()...)
}

// ForCluster returns the apps whose status names a cluster, or whose destination may.
func (s Summaries) ForCluster(c *v1alpha1.FleetCluster) []*v1alpha1.AppSummary {
	apps, namespaces := s.OnCluster(c.Name), s.hub.Namespaces()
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
	return s.hub.Watch(ctx, &v1alpha1.FleetApp{}, func(old, current client.Object) {
		before, _ := old.(*v1alpha1.FleetApp)
		after, _ := current.(*v1alpha1.FleetApp)
		changed(s.summary(before), s.summary(after))
	})
}

// Held returns an app whole, at the version of its summary or a later one, or nil if this replica
// holds only the summary.
func (s Summaries) Held(app *v1alpha1.AppSummary) *v1alpha1.FleetApp {
	stores := s.hub.storesOf(app.Namespace)
	if stores == nil {
		return nil
	}
	stores.written.mu.Lock()
	whole, pending := stores.written.stillPending(keyOf(app))
	stores.written.mu.Unlock()
	if !pending {
		if whole, _ = lookup[*v1alpha1.FleetApp](stores.apps, keyOf(app)); whole != nil {
			whole = s.hub.Held(whole)
		}
	}
	if whole == nil || whole.UID != app.UID {
		return nil
	}
	return whole
}

// Whole is Held, and reads the app from the API server where that gives none.
func (s Summaries) Whole(ctx context.Context, app *v1alpha1.AppSummary) (*v1alpha1.FleetApp, error) {
	if whole := s.Held(app); whole != nil {
		return whole, nil
	}
	whole := &v1alpha1.FleetApp{}
	return whole, s.hub.Live.Get(ctx, keyOf(app), whole)
}

// returned notes an app that the API server has returned.
func (s Summaries) returned(app *v1alpha1.FleetApp) {
	app.ManagedFields = nil
	if stores := s.hub.storesOf(app.Namespace); stores != nil {
		stores.written.add(app)
	}
}

// refused notes why a write has failed, if it has, and returns err.
func (s Summaries) refused(key types.NamespacedName, err error) error {
	switch stores := s.hub.storesOf(key.Namespace); {
	case stores == nil:
	case apierrors.IsNotFound(err):
		stores.written.deleted(key)
	case apierrors.IsConflict(err):
		stores.written.conflicted(key)
	}
	return err
}
