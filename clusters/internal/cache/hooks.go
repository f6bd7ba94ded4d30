package cache

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// hookIndex holds, for each app, when each of its objects was last seen with the hook finalizer.
type hookIndex struct {
	mu   sync.Mutex
	apps map[string]map[v1alpha1.ObjectRef]time.Time
}

func (x *hookIndex) add(app string, ref v1alpha1.ObjectRef) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.apps[app] == nil {
		set(&x.apps, app, map[v1alpha1.ObjectRef]time.Time{})
	}
	x.apps[app][ref] = time.Now()
}

func (x *hookIndex) of(app string) []v1alpha1.ObjectRef {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.Collect(maps.Keys(x.apps[app]))
}

// expire keeps a recent entry, because an object is indexed before it can be read.
func (x *hookIndex) expire(app string, ref v1alpha1.ObjectRef) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if time.Since(x.apps[app][ref]) > time.Minute {
		if delete(x.apps[app], ref); len(x.apps[app]) == 0 {
			delete(x.apps, app)
		}
	}
}

// HeldHooks returns the app's objects that have the hook finalizer, of those that have been listed or
// have changed since Open. It sends no request.
func (c *Cache) HeldHooks(ctx context.Context, app string) []*unstructured.Unstructured {
	var held []*unstructured.Unstructured
	for _, ref := range c.hooks.of(app) {
		switch obj, err := c.Get(ctx, ref, ""); {
		case obj != nil && slices.Contains(obj.GetFinalizers(), v1alpha1.FinalizerHook):
			held = append(held, obj)
		case err == nil:
			c.hooks.expire(app, ref)
		}
	}
	return held
}
