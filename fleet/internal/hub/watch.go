package hub

import (
	"context"
	"errors"
	"fmt"

	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Watch calls changed for every object of a kind that exists, and then for every change, until ctx
// ends. old is nil for a new object and current is nil for a deleted one. The objects are the
// cache's own: changed must not alter them, and must not block. For apps, use Summaries.Watch.
func (h *Hub) Watch(ctx context.Context, kind client.Object, changed func(old, current client.Object)) error {
	if _, isApp := kind.(*v1alpha1.FleetApp); isApp {
		return errors.New("the cache holds only summaries of apps: use Summaries.Watch")
	}
	_, err := Follow(ctx, h.Cache, kind, changed)
	return err
}

// Follow is Watch on any cache, whose informer holds objects of the type T.
func Follow[T any](ctx context.Context, c cache.Informers, kind client.Object, changed func(old, current T)) (toolscache.ResourceEventHandlerRegistration, error) {
	informer, err := c.GetInformer(ctx, kind)
	if err != nil {
		return nil, fmt.Errorf("watch %T on the hub: %w", kind, err)
	}
	var none T
	registration, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(obj any) { changed(none, obj.(T)) },
		UpdateFunc: func(old, obj any) { changed(old.(T), obj.(T)) },
		DeleteFunc: func(obj any) {
			if gone, ok := withoutTombstone(obj).(T); ok {
				changed(gone, none)
			}
		},
	})
	if err != nil {
		return nil, fmt.Errorf("watch %T on the hub: %w", kind, err)
	}
	context.AfterFunc(ctx, func() { _ = informer.RemoveEventHandler(registration) })
	return registration, nil
}

func withoutTombstone(event any) any {
	if tombstone, ok := event.(toolscache.DeletedFinalStateUnknown); ok {
		return tombstone.Obj
	}
	return event
}
