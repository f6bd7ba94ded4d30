package hub

import (
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	toolscache "k8s.io/client-go/tools/cache"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
)

// longestLag is how long an informer is expected to deliver a version that the API server has
// returned. After a restore of the hub it never will.
const longestLag = 2 * time.Minute

// cachedApp is what an informer holds in place of a FleetApp.
type cachedApp struct {
	*v1alpha1.AppSummary
	// whole is nil for an app on another replica's cluster. A cluster without an owner may be this
	// one's next, as after a restart, and reading its apps one by one would then be slow.
	whole wholeApp
}

func newCachedApp(app *v1alpha1.FleetApp, keepWhole bool) *cachedApp {
	app.ManagedFields = nil
	cached := &cachedApp{AppSummary: app.Summary()}
	if keepWhole {
		cached.whole.Store(app)
	}
	return cached
}

// The indexes of apps. Those of controller-runtime would hold each app twice, and copy it for each answer.
const (
	indexSet         = "set"
	indexDestination = "destination"
	indexCluster     = "cluster"
)

func addAppIndexes(indexers toolscache.Indexers) {
	for name, valueOf := range map[string]func(*cachedApp) string{
		indexSet:         func(app *cachedApp) string { return v1alpha1.SetOf(app) },
		indexDestination: func(app *cachedApp) string { return destination.Key(app.Spec.Destination) },
		indexCluster:     func(app *cachedApp) string { return app.Status.Cluster },
	} {
		indexers[name] = func(item any) ([]string, error) {
			if value := valueOf(item.(*cachedApp)); value != "" {
				return []string{value}, nil
			}
			return nil, nil
		}
	}
}

// query selects items of a store. A store in memory fails only for an unknown index.
type query func(toolscache.Indexer) []any

func byIndex(index, value string) query {
	return func(store toolscache.Indexer) []any {
		items, _ := store.ByIndex(index, value)
		return items
	}
}

func lookup[T any](store toolscache.Store, key types.NamespacedName) *T {
	item, _, _ := store.GetByKey(key.String())
	found, _ := item.(*T)
	return found
}

func keyOf(object metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
}

// Newer reports whether one resourceVersion is later than another of the same kind.
func Newer(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order > 0
}

// appStore holds one namespace's apps, and lets a replica read its own writes: it lays the apps that
// the API server has returned over the informer's, each until the informer has reached its version.
type appStore struct {
	informed toolscache.Indexer

	mu sync.Mutex
	// pending has the indexes of informed, and since says when each of its apps was returned.
	pending toolscache.Indexer
	since   map[types.NamespacedName]time.Time
}

func newAppStore(informed toolscache.Indexer) *appStore {
	pending := toolscache.NewIndexer(toolscache.MetaNamespaceKeyFunc, informed.GetIndexers())
	return &appStore{informed: informed, pending: pending, since: map[types.NamespacedName]time.Time{}}
}

// returned notes an app that the API server has returned.
func (s *appStore) returned(app *v1alpha1.FleetApp) {
	key, written := keyOf(app), newCachedApp(app, true)
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := lookup[cachedApp](s.pending, key); known == nil || !Newer(known.ResourceVersion, app.ResourceVersion) {
		_ = s.pending.Update(written)
		s.since[key] = time.Now()
		s.stillPending(key)
	}
}

// refused notes why a write has failed. After a conflict over a version that the informer is overdue
// with, the hub may have been restored.
func (s *appStore) refused(key types.NamespacedName, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) && time.Since(s.since[key]) > longestLag {
		s.drop(key)
	}
}

func (s *appStore) drop(key types.NamespacedName) {
	delete(s.since, key)
	_ = s.pending.Delete(toolscache.ExplicitKey(key.String()))
}

// stillPending returns a returned app if the informer has yet to deliver it, and otherwise drops it.
func (s *appStore) stillPending(key types.NamespacedName) *cachedApp {
	since, exists := s.since[key]
	if !exists {
		return nil
	}
	written, reached := lookup[cachedApp](s.pending, key), s.informed.LastStoreSyncResourceVersion()
	if informed := lookup[cachedApp](s.informed, key); informed != nil {
		if Newer(written.ResourceVersion, informed.ResourceVersion) {
			return written
		}
	} else if !Newer(reached, written.ResourceVersion) && reached != written.ResourceVersion && time.Since(since) < longestLag {
		// An informer that has reached the version and lacks the app has seen it deleted.
		return written
	}
	s.drop(key)
	return nil
}

func (s *appStore) get(key types.NamespacedName) *cachedApp {
	s.mu.Lock()
	defer s.mu.Unlock()
	if written := s.stillPending(key); written != nil {
		return written
	}
	return lookup[cachedApp](s.informed, key)
}

func (s *appStore) appendSelected(apps []*v1alpha1.AppSummary, selected query) []*v1alpha1.AppSummary {
	s.mu.Lock()
	defer s.mu.Unlock()
	listed := map[types.NamespacedName]bool{}
	for _, item := range selected(s.pending) {
		if written := s.stillPending(keyOf(item.(*cachedApp))); written != nil {
			apps, listed[keyOf(written)] = append(apps, written.AppSummary), true
		}
	}
	informed := selected(s.informed)
	apps = slices.Grow(apps, len(informed))
	for _, item := range informed {
		app := item.(*cachedApp)
		// A write may also have taken the app out of what is selected.
		if key := keyOf(app); s.since[key].IsZero() || !listed[key] && !Newer(lookup[cachedApp](s.pending, key).ResourceVersion, app.ResourceVersion) {
			apps = append(apps, app.AppSummary)
		}
	}
	return apps
}

// lags reports whether an app is selected that the informer has yet to deliver.
func (s *appStore) lags(selected query) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(selected(s.pending)) > 0
}
