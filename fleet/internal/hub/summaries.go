package hub

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
)

// lookupTimeout bounds the wait for apps of another replica's share.
const lookupTimeout = 30 * time.Second

// Summaries reads the cached apps, which are those that some Share needs: an app that it lacks may exist
// all the same. An answer is never older than what a Fenced client of this replica has last written or read.
// The results are shared, and must not be changed.
type Summaries struct {
	namespaces *namespaces
	live       client.Reader
	shares     *shares
	// lookups keeps for a while what Need and Find have asked for.
	lookups *Share
}

// store returns nil for a namespace that is not admitted.
func (s Summaries) store(namespace string) *appStore {
	if stores := s.namespaces.stores(namespace); stores != nil {
		return stores.apps
	}
	return nil
}

func (s Summaries) get(key types.NamespacedName) *cachedApp { return s.store(key.Namespace).get(key) }

// Need is Share.Need for one who reads the apps at once, and waits for no change of them.
func (s Summaries) Need(ctx context.Context, part Part) error {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	return s.lookups.Need(ctx, part)
}

// Find is Get for one who must know whether the app exists, on whichever replica's cluster.
func (s Summaries) Find(ctx context.Context, key types.NamespacedName) (*v1alpha1.AppSummary, error) {
	store := s.store(key.Namespace)
	if app := store.get(key); app != nil && store.selection.Load().owns(app.shard) {
		return app.AppSummary, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	return s.lookups.Find(ctx, key)
}

// Complete reports whether all apps of a namespace are watched now.
func (s Summaries) Complete(namespace string) bool {
	store := s.store(namespace)
	return store == nil || store.selection.Load().complete()
}

// Tends reports whether this replica should do the housekeeping for an app. It is Ring.Responsible among the
// replicas that are sure to watch the app. A watcher must not call it.
func (s Summaries) Tends(key types.NamespacedName, ring Ring) bool {
	store := s.store(key.Namespace)
	app := store.get(key)
	if app == nil {
		return false
	}
	// Watchers are told of a gained cluster's apps just before the selection has it, and are not told again.
	store.watchers.mu.Lock()
	selected := store.selection.Load()
	store.watchers.mu.Unlock()
	return selected.owns(app.shard) || !selected.registered.Has(app.shard) && ring.Responsible(key.String())
}

// Get returns an app, or nil.
func (s Summaries) Get(key types.NamespacedName) *v1alpha1.AppSummary {
	if app := s.get(key); app != nil {
		return app.AppSummary
	}
	return nil
}

func (s Summaries) cached(selected query, namespaces ...string) (apps []*cachedApp) {
	for _, namespace := range namespaces {
		if store := s.store(namespace); store != nil {
			items := selected(store.apps)
			apps = slices.Grow(apps, len(items))
			for _, item := range items {
				apps = append(apps, item.(*cachedApp))
			}
		}
	}
	return apps
}

func (s Summaries) list(selected query, namespaces ...string) []*v1alpha1.AppSummary {
	cached := s.cached(selected, namespaces...)
	apps := make([]*v1alpha1.AppSummary, len(cached))
	for i, app := range cached {
		apps[i] = app.AppSummary
	}
	return apps
}

// All returns the apps of all namespaces.
func (s Summaries) All() []*v1alpha1.AppSummary { return s.list(everyApp, s.namespaces.names()...) }

// InNamespace returns the apps of one namespace.
func (s Summaries) InNamespace(namespace string) []*v1alpha1.AppSummary {
	return s.list(everyApp, namespace)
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

// CountOfSet returns how many apps a set of any replica's controls. If they cannot be read, it returns too few.
func (s Summaries) CountOfSet(ctx context.Context, namespace, set string) int {
	_ = s.Need(ctx, SetApps(namespace, set))
	return len(s.cached(byIndex(indexSet, set), namespace))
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

// Watch is Hub.Watch for apps. To changed, an app is also created when it comes into the replica's share,
// and deleted when it leaves. No app can change while changed runs.
func (s Summaries) Watch(ctx context.Context, changed func(old, current *v1alpha1.AppSummary)) error {
	s.namespaces.apps.add(ctx, changed)
	return nil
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

// forgetWhole keeps only the summaries of the apps on a cluster that another replica has claimed.
func (s Summaries) forgetWhole(cluster string) {
	for _, app := range s.cached(byIndex(indexCluster, cluster), s.namespaces.names()...) {
		if store := s.store(app.Namespace); store != nil && !store.summarizer.keepsWhole(app, store.selection.Load()) {
			app.whole.Store(nil)
		}
	}
}

// answered notes what the API server has said to a request for an app.
func (s Summaries) answered(key types.NamespacedName, app *v1alpha1.FleetApp, err error) {
	switch store := s.store(key.Namespace); {
	case store == nil:
	case apierrors.IsNotFound(err):
		store.missing(key)
	case apierrors.IsAlreadyExists(err):
		s.shares.exists(key)
	case err == nil && app != nil:
		store.returned(app)
	}
}
