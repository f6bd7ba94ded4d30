package hub

import (
	"context"
	"sync"

	"flotilla.dev/flotilla/api/v1alpha1"
)

type appWatcher func(old, current *v1alpha1.AppSummary)

func (w appWatcher) tell(old, current *cachedApp) {
	var before, after *v1alpha1.AppSummary
	if old != nil {
		before = old.AppSummary
	}
	if current != nil {
		after = current.AppSummary
	}
	w(before, after)
}

// appWatchers tells of the changes in the stores of all admitted namespaces, one at a time.
type appWatchers struct {
	mu       sync.Mutex
	watchers map[*appWatcher]struct{}
	admitted map[*appStore]bool
}

func newAppWatchers() *appWatchers {
	return &appWatchers{watchers: map[*appWatcher]struct{}{}, admitted: map[*appStore]bool{}}
}

// tell needs mu.
func (a *appWatchers) tell(store *appStore, old, current *cachedApp) {
	if a.admitted[store] {
		for w := range a.watchers {
			w.tell(old, current)
		}
	}
}

func (a *appWatchers) add(ctx context.Context, w appWatcher) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.watchers[&w] = struct{}{}
	for store := range a.admitted {
		for _, app := range store.apps.List() {
			w.tell(nil, app.(*cachedApp))
		}
	}
	context.AfterFunc(ctx, func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.watchers, &w)
	})
}

func (a *appWatchers) admit(store *appStore) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.admitted[store] = true
	for _, app := range store.apps.List() {
		a.tell(store, nil, app.(*cachedApp))
	}
}

func (a *appWatchers) dismiss(store *appStore) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, app := range store.apps.List() {
		store.remove(app.(*cachedApp))
	}
	delete(a.admitted, store)
}
