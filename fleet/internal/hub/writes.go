package hub

import (
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	toolscache "k8s.io/client-go/tools/cache"
)

// longestLag is how long an informer is expected to deliver a version that the API server has
// returned. After a restore of the hub it never will.
const longestLag = 2 * time.Minute

// ownWrites lets a replica read its own writes. It lays the objects that the API server has returned
// over an informer's store, each until the informer has reached its version.
type ownWrites[T metav1.Object] struct {
	cached toolscache.Indexer

	mu sync.Mutex
	// pending has the indexes of cached.
	pending toolscache.Indexer
	since   map[types.NamespacedName]time.Time
}

func newOwnWrites[T metav1.Object](cached toolscache.Indexer) *ownWrites[T] {
	pending := toolscache.NewIndexer(toolscache.MetaNamespaceKeyFunc, cached.GetIndexers())
	return &ownWrites[T]{cached: cached, pending: pending, since: map[types.NamespacedName]time.Time{}}
}

// Newer reports whether one resourceVersion is later than another of the same kind.
func Newer(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order > 0
}

func keyOf(object metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
}

// A store in memory fails only for an unknown index.
func lookup[T any](store toolscache.Store, key types.NamespacedName) (found T, exists bool) {
	item, _, _ := store.GetByKey(key.String())
	found, exists = item.(T)
	return found, exists
}

// add notes an object that the API server has returned.
func (w *ownWrites[T]) add(object T) {
	w.mu.Lock()
	defer w.mu.Unlock()
	key := keyOf(object)
	if known, exists := lookup[T](w.pending, key); exists && Newer(known.GetResourceVersion(), object.GetResourceVersion()) {
		return
	}
	_ = w.pending.Update(object)
	w.since[key] = time.Now()
	w.stillPending(key)
}

// delivered frees the memory of a write, if the informer has caught up with it.
func (w *ownWrites[T]) delivered(key types.NamespacedName) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stillPending(key)
}

// deleted forgets the writes of an object that is gone.
func (w *ownWrites[T]) deleted(key types.NamespacedName) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.drop(key)
}

// conflicted forgets an overdue write: the hub has refused to build on it, so it may have been restored.
func (w *ownWrites[T]) conflicted(key types.NamespacedName) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.since[key]) > longestLag {
		w.drop(key)
	}
}

func (w *ownWrites[T]) drop(key types.NamespacedName) {
	delete(w.since, key)
	_ = w.pending.Delete(toolscache.ExplicitKey(key.String()))
}

// stillPending returns the object if the informer has yet to deliver it, and otherwise drops it.
func (w *ownWrites[T]) stillPending(key types.NamespacedName) (object T, pending bool) {
	if object, pending = lookup[T](w.pending, key); !pending {
		return object, false
	}
	reached := w.cached.LastStoreSyncResourceVersion()
	if cached, exists := lookup[T](w.cached, key); exists {
		pending = Newer(object.GetResourceVersion(), cached.GetResourceVersion())
	} else {
		// An informer that has passed this version and lacks the object has seen it deleted.
		pending = Newer(object.GetResourceVersion(), reached) && time.Since(w.since[key]) < longestLag
	}
	if !pending {
		w.drop(key)
	}
	return object, pending
}

func (w *ownWrites[T]) get(key types.NamespacedName) T {
	w.mu.Lock()
	defer w.mu.Unlock()
	object, pending := w.stillPending(key)
	if !pending {
		object, _ = lookup[T](w.cached, key)
	}
	return object
}

// list returns the objects that query selects from a store.
func (w *ownWrites[T]) list(query func(toolscache.Indexer) []any) (objects []T) {
	w.mu.Lock()
	defer w.mu.Unlock()
	listed := map[types.NamespacedName]bool{}
	for _, item := range query(w.pending) {
		if object, pending := w.stillPending(keyOf(item.(T))); pending {
			objects, listed[keyOf(object)] = append(objects, object), true
		}
	}
	cached := query(w.cached)
	objects = slices.Grow(objects, len(cached))
	for _, item := range cached {
		object := item.(T)
		if key := keyOf(object); !w.since[key].IsZero() {
			// The write may have taken the object out of what query selects.
			if written, _ := lookup[T](w.pending, key); listed[key] || Newer(written.GetResourceVersion(), object.GetResourceVersion()) {
				continue
			}
		}
		objects = append(objects, object)
	}
	return objects
}

// ahead reports whether query selects an object that the informer has yet to deliver.
func (w *ownWrites[T]) ahead(query func(toolscache.Indexer) []any) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(query(w.pending)) > 0
}
