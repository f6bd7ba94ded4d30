package hub

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/internal/wake"
)

// lookupsLinger is how long the apps of a lookup stay watched, in case of another.
const lookupsLinger = time.Minute

var errStopped = errors.New("stopped before the cache was filled")

// stores are those of one namespace's informers. Reading them spares the lookup of the kind and the
// copy that Cache.Get would make.
type stores struct {
	apps                                             *appStore
	clusters, configMaps, secrets, sets, suspensions toolscache.Indexer
}

func (s *stores) note(kind runtime.Object, store toolscache.Indexer) {
	switch kind.(type) {
	case *v1alpha1.FleetCluster:
		s.clusters = store
	case *corev1.Secret:
		s.secrets = store
	case *corev1.ConfigMap:
		s.configMaps = store
	case *v1alpha1.FleetSet:
		s.sets = store
	case *v1alpha1.FleetSuspension:
		s.suspensions = store
	}
}

// startCache returns once the cache of the controller's namespace is filled. Unless it is shared with other
// replicas, it holds every app.
func startCache(ctx context.Context, h *Hub, shared bool) (err error) {
	h.namespaces = &namespaces{own: h.Namespace, apps: newAppWatchers(), listeners: map[*listener]struct{}{}, teams: map[string]*team{}}
	if h.namespaces.Cache, h.namespaces.ownStores, err = newCache(h, h.Namespace); err != nil {
		return err
	}
	if h.appReader, err = appClient(h.Config, &http.Client{Transport: counting{h.informerClient().Transport, &h.appBytes}}); err != nil {
		return err
	}
	h.Cache, h.Summaries = h.namespaces, Summaries{namespaces: h.namespaces, live: h.Live, shares: newShares()}
	h.Summaries.lookups = h.Summaries.Lingering(ctx, lookupsLinger)
	for _, kind := range []client.Object{
		&v1alpha1.FleetSet{}, &v1alpha1.FleetCluster{}, &v1alpha1.FleetProject{}, &v1alpha1.FleetSuspension{}, &corev1.Secret{}, &corev1.ConfigMap{},
	} {
		if _, err := h.Cache.GetInformer(ctx, kind); err != nil {
			return err
		}
	}
	go runCache(ctx, h.namespaces.Cache, h.Log)
	// The apps come second, because the clusters decide which are selected.
	if !h.Cache.WaitForCacheSync(ctx) {
		return errStopped
	}
	if shared {
		if err := followClusters(ctx, h); err != nil {
			return err
		}
	}
	if !syncApps(ctx, ctx, h, h.Namespace, h.namespaces.ownStores.apps) {
		return errStopped
	}
	h.namespaces.apps.admit(h.namespaces.ownStores.apps)
	return nil
}

// followClusters keeps the selections up with the clusters that there are.
func followClusters(ctx context.Context, h *Hub) error {
	register := func() {
		registered := sets.New[string]()
		for _, cluster := range h.Clusters() {
			registered.Insert(shardOf(cluster.Name))
		}
		h.Summaries.shares.change(func() bool { h.Summaries.shares.registered = registered; return true })
	}
	register()
	changed := wake.New()
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-changed:
				register()
			}
		}
	}()
	_, err := Follow(ctx, h.Cache, &v1alpha1.FleetCluster{}, func(old, current *v1alpha1.FleetCluster) {
		if old == nil || current == nil {
			changed.Raise()
		} else if old.Status.Owner != current.Status.Owner {
			h.Summaries.forgetWhole(current.Name)
		}
	})
	return err
}

// syncApps keeps a store current while life lasts. It reports whether the store was filled before ctx ended.
func syncApps(life, ctx context.Context, h *Hub, namespace string, store *appStore) bool {
	y := &appSync{
		store: store, feed: appFeed{client: h.appReader, namespace: namespace}, shares: h.Summaries.shares, log: h.Log,
		team: namespace != h.Namespace, urgent: wake.New(), routine: wake.New(),
	}
	filled := make(chan struct{})
	go y.run(life, filled)
	select {
	case <-filled:
		return true
	case <-ctx.Done():
		return false
	}
}

func newCache(h *Hub, namespace string) (cache.Cache, *stores, error) {
	notStored, err := labels.Parse("!" + LabelStored)
	if err != nil {
		return nil, nil, err
	}
	newInformer, err := Informers(h.Config, h.informerClient(), namespace)
	if err != nil {
		return nil, nil, err
	}
	own := &stores{apps: newAppStore(h.namespaces.apps, &h.summarizer, h.rightShard)}
	c, err := cache.New(h.Config, cache.Options{
		HTTPClient:        h.informerClient(),
		Scheme:            Scheme,
		Mapper:            h.mapper,
		DefaultNamespaces: map[string]cache.Config{namespace: {}},
		DefaultTransform:  cache.TransformStripManagedFields(),
		ByObject:          map[client.Object]cache.ByObject{&corev1.Secret{}: {Label: notStored}},
		NewInformer: func(source toolscache.ListerWatcher, kind runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
			informer := newInformer(source, kind, resync, indexers)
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
