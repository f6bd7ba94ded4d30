package hub

import (
	"cmp"
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

var errStopped = errors.New("stopped before the cache was filled")

func (h *Hub) startCache(ctx context.Context) error {
	notStored, err := labels.Parse("!" + LabelStored)
	if err != nil {
		return err
	}
	owners := make(chan struct{})
	home, own, err := h.newCache(ctx, h.Namespace, map[client.Object]cache.ByObject{&corev1.Secret{}: {Label: notStored}}, owners)
	if err != nil {
		return err
	}
	h.spaces = &spaces{Cache: home, stores: own, home: h.Namespace, listeners: map[*listener]struct{}{}, teams: map[string]*team{}}
	h.Cache = h.spaces
	for _, kind := range []client.Object{
		&v1alpha1.FleetSet{}, &v1alpha1.FleetCluster{}, &v1alpha1.FleetProject{}, &v1alpha1.FleetSuspension{}, &corev1.Secret{}, &corev1.ConfigMap{},
	} {
		if _, err := h.Cache.GetInformer(ctx, kind); err != nil {
			return err
		}
	}
	err = h.Watch(ctx, &v1alpha1.FleetApp{}, func(old, current client.Object) {
		key := keyOf(cmp.Or(old, current))
		if s := h.storesOf(key.Namespace); s != nil {
			s.written.delivered(key)
		}
	})
	if err != nil {
		return err
	}
	known := func() bool { return true }
	if h.remainders != nil {
		clusters, err := Follow(ctx, h.Cache, &v1alpha1.FleetCluster{}, h.remainders.clusterChanged)
		if err = errors.Join(err, h.Watch(ctx, &v1alpha1.FleetApp{}, h.remainders.appChanged)); err != nil {
			return err
		}
		known = clusters.HasSynced
	}
	go h.runCache(ctx, home)
	if wait.PollUntilContextCancel(ctx, 5*time.Millisecond, true, func(context.Context) (bool, error) { return known(), nil }) != nil {
		return errStopped
	}
	close(owners)
	if !h.Cache.WaitForCacheSync(ctx) {
		return errStopped
	}
	return nil
}

// newCache reads no app until owners, unless it is nil, is closed: who owns its cluster decides whether one is kept whole.
func (h *Hub) newCache(ctx context.Context, namespace string, filters map[client.Object]cache.ByObject, owners <-chan struct{}) (cache.Cache, *stores, error) {
	patient := h.patientClient()
	apps, err := h.appClient(patient)
	if err != nil {
		return nil, nil, err
	}
	feed := appFeed{client: apps, namespace: namespace, ready: owners, keep: func(app *v1alpha1.FleetApp) *v1alpha1.FleetApp { return app }}
	if h.remainders != nil {
		feed.keep = h.remainders.keep
	}
	own := &stores{}
	c, err := cache.New(h.Config, cache.Options{
		HTTPClient:        patient,
		Scheme:            Scheme,
		Mapper:            h.mapper,
		DefaultNamespaces: map[string]cache.Config{namespace: {}},
		DefaultTransform:  cache.TransformStripManagedFields(),
		ByObject:          filters,
		NewInformer: func(source toolscache.ListerWatcher, kind runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
			if _, isApp := kind.(*v1alpha1.FleetApp); isApp {
				source = feed.listWatch()
				indexApps(indexers)
			}
			informer := toolscache.NewSharedIndexInformer(source, kind, resync, indexers)
			own.note(kind, informer.GetIndexer())
			return informer
		},
	})
	if err == nil {
		_, err = c.GetInformer(ctx, &v1alpha1.FleetApp{})
	}
	return c, own, err
}

func (h *Hub) runCache(ctx context.Context, c cache.Cache) {
	if err := c.Start(ctx); err != nil {
		h.Log.Error("the hub cache stopped", "error", err)
	}
}
