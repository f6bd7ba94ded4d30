package hub

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

var errStopped = errors.New("stopped before the cache was filled")

// stores are those of one namespace's informers. Reading them spares the lookup of the kind and the
// copy that Cache.Get would make.
type stores struct {
	apps                                       *appStore
	clusters, configMaps, secrets, suspensions toolscache.Indexer
}

func (s *stores) note(kind runtime.Object, store toolscache.Indexer) {
	switch kind.(type) {
	case *v1alpha1.FleetApp:
		s.apps = newAppStore(store)
	case *v1alpha1.FleetCluster:
		s.clusters = store
	case *corev1.Secret:
		s.secrets = store
	case *corev1.ConfigMap:
		s.configMaps = store
	case *v1alpha1.FleetSuspension:
		s.suspensions = store
	}
}

// startCache returns once the cache of the controller's namespace is filled.
func startCache(ctx context.Context, h *Hub) error {
	own, ownStores, err := newCache(h, h.Namespace)
	if err != nil {
		return err
	}
	h.namespaces = &namespaces{Cache: own, own: h.Namespace, ownStores: ownStores, listeners: map[*listener]struct{}{}, teams: map[string]*team{}}
	h.Cache, h.Summaries = h.namespaces, Summaries{h.namespaces, h.Live}
	for _, kind := range []client.Object{
		&v1alpha1.FleetSet{}, &v1alpha1.FleetCluster{}, &v1alpha1.FleetProject{}, &v1alpha1.FleetSuspension{}, &corev1.Secret{}, &corev1.ConfigMap{},
	} {
		if _, err := h.Cache.GetInformer(ctx, kind); err != nil {
			return err
		}
	}
	go runCache(ctx, own, h.Log)
	// The apps come second, because the owner of its cluster decides whether one is kept whole.
	if !h.Cache.WaitForCacheSync(ctx) {
		return errStopped
	}
	err = h.Summaries.Watch(ctx, func(old, current *v1alpha1.AppSummary) {
		// This read frees an own write that the informer has now delivered.
		if h.Summaries.Get(keyOf(cmp.Or(current, old))); current == nil {
			h.summarizer.lastOfSet.Delete(setKey(old))
		}
	})
	if err != nil {
		return err
	}
	_, err = Follow(ctx, h.Cache, &v1alpha1.FleetCluster{}, func(old, current *v1alpha1.FleetCluster) {
		if current != nil && (old == nil || old.Status.Owner != current.Status.Owner) && h.summarizer.ownedElsewhere(current.Name) {
			h.Summaries.forgetWhole(current.Name)
		}
	})
	return err
}

func newCache(h *Hub, namespace string) (cache.Cache, *stores, error) {
	notStored, err := labels.Parse("!" + LabelStored)
	if err != nil {
		return nil, nil, err
	}
	httpClient, own := h.informerClient(), &stores{}
	apps, err := appClient(h.Config, httpClient)
	if err != nil {
		return nil, nil, err
	}
	c, err := cache.New(h.Config, cache.Options{
		HTTPClient:        httpClient,
		Scheme:            Scheme,
		Mapper:            h.mapper,
		DefaultNamespaces: map[string]cache.Config{namespace: {}},
		DefaultTransform:  cache.TransformStripManagedFields(),
		ByObject:          map[client.Object]cache.ByObject{&corev1.Secret{}: {Label: notStored}, &v1alpha1.FleetApp{}: {Transform: h.summarizer.transform}},
		NewInformer: func(source toolscache.ListerWatcher, kind runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
			if _, isApp := kind.(*v1alpha1.FleetApp); isApp {
				source = appFeed{apps, namespace}.listWatch()
				addAppIndexes(indexers)
			}
			informer := toolscache.NewSharedIndexInformer(source, kind, resync, indexers)
			own.note(kind, informer.GetIndexer())
			return informer
		},
	})
	return c, own, err
}

func runCache(ctx context.Context, c cache.Cache, log *slog.Logger) {
	if err := c.Start(ctx); err != nil {
		log.Error("the hub cache stopped", "error", err)
	}
}
