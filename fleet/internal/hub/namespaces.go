package hub

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

const (
	// admitTimeout bounds the first reading of a team's namespace.
	admitTimeout   = 30 * time.Second
	parallelAdmits = 8
)

// teamKinds, and apps, are read in team namespaces. Everything else counts only in the controller's.
var teamKinds = []struct {
	object client.Object
	list   client.ObjectList
}{
	{&v1alpha1.FleetSet{}, &v1alpha1.FleetSetList{}},
	{&v1alpha1.FleetAction{}, &v1alpha1.FleetActionList{}},
	{&v1alpha1.FleetApproval{}, &v1alpha1.FleetApprovalList{}},
	{&v1alpha1.FleetSuspension{}, &v1alpha1.FleetSuspensionList{}},
}

// teamKind returns the index in teamKinds of an object or a list, or -1.
func teamKind(obj runtime.Object) int {
	switch obj.(type) {
	case *v1alpha1.FleetSet, *v1alpha1.FleetSetList:
		return 0
	case *v1alpha1.FleetAction, *v1alpha1.FleetActionList:
		return 1
	case *v1alpha1.FleetApproval, *v1alpha1.FleetApprovalList:
		return 2
	case *v1alpha1.FleetSuspension, *v1alpha1.FleetSuspensionList:
		return 3
	}
	return -1
}

// namespaces is the cache of the controller's namespace, joined with one for each team namespace. Each
// has watches of its own, so the controller needs no right beyond the namespaces that it serves.
type namespaces struct {
	cache.Cache
	own       string
	ownStores *stores
	apps      *appWatchers

	// changing is held while a team or a listener is added or removed, and guards listeners.
	changing  sync.Mutex
	listeners map[*listener]struct{}
	mu        sync.RWMutex
	teams     map[string]*team
}

// team is the filled cache of one namespace.
type team struct {
	cache.Cache
	stores *stores
	// informers are in the order of teamKinds.
	informers []cache.Informer
	stop      context.CancelFunc
}

func (s *namespaces) team(namespace string) *team {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.teams[namespace]
}

func (s *namespaces) allTeams() map[string]*team {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return maps.Clone(s.teams)
}

// Get finds nothing in a namespace that is not admitted.
func (s *namespaces) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	if key.Namespace == s.own || teamKind(obj) < 0 {
		return s.Cache.Get(ctx, key, obj, opts...)
	}
	if t := s.team(key.Namespace); t != nil {
		return t.Get(ctx, key, obj, opts...)
	}
	return apierrors.NewNotFound(schema.GroupResource{Group: v1alpha1.GroupVersion.Group}, key.String())
}

// List covers the admitted namespaces too, unless it is given one.
func (s *namespaces) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	kind, namespace := teamKind(list), new(client.ListOptions).ApplyOptions(opts).Namespace
	if kind < 0 || namespace == s.own {
		return s.Cache.List(ctx, list, opts...)
	}
	if namespace != "" {
		if t := s.team(namespace); t != nil {
			return t.List(ctx, list, opts...)
		}
		return meta.SetList(list, nil)
	}
	teams := s.allTeams()
	if err := s.Cache.List(ctx, list, opts...); err != nil || len(teams) == 0 {
		return err
	}
	items, err := meta.ExtractList(list)
	if err != nil {
		return err
	}
	for _, t := range teams {
		part := teamKinds[kind].list.DeepCopyObject().(client.ObjectList)
		if err := t.List(ctx, part, opts...); err != nil {
			return err
		}
		more, err := meta.ExtractList(part)
		if err != nil {
			return err
		}
		items = append(items, more...)
	}
	return meta.SetList(list, items)
}

// stores returns nil for a namespace that is not admitted.
func (s *namespaces) stores(namespace string) *stores {
	if namespace == s.own {
		return s.ownStores
	}
	if t := s.team(namespace); t != nil {
		return t.stores
	}
	return nil
}

func (s *namespaces) names() []string {
	return append([]string{s.own}, slices.Sorted(maps.Keys(s.allTeams()))...)
}

// Namespaces lists those whose sets and apps the cache holds, the controller's first.
func (h *Hub) Namespaces() []string { return h.namespaces.names() }

// Serves reports whether the cache holds the sets and apps of a namespace.
func (h *Hub) Serves(namespace string) bool { return h.namespaces.stores(namespace) != nil }

// Admit makes the cache hold the sets, apps, actions, approvals and suspensions of exactly these namespaces
// besides the controller's, until ctx ends or the next call. To watchers, the objects of a
// namespace are created when it comes and deleted when it goes. Admit returns why each namespace
// that cannot be read is left out. Calls must not overlap.
func (h *Hub) Admit(ctx context.Context, namespaces []string) (unread map[string]error) {
	for namespace := range h.namespaces.allTeams() {
		if !slices.Contains(namespaces, namespace) {
			h.namespaces.remove(namespace)
		}
	}
	errs := make([]error, len(namespaces))
	var group errgroup.Group
	group.SetLimit(parallelAdmits)
	for i, namespace := range namespaces {
		if !h.Serves(namespace) {
			group.Go(func() error {
				errs[i] = admit(ctx, h, namespace)
				return nil
			})
		}
	}
	_ = group.Wait()
	unread = map[string]error{}
	for i, err := range errs {
		if err != nil {
			unread[namespaces[i]] = err
		}
	}
	return unread
}

func admit(life context.Context, h *Hub, namespace string) (err error) {
	ctx, cancel := context.WithTimeout(life, admitTimeout)
	defer cancel()
	t := &team{}
	if t.Cache, t.stores, err = newCache(h, namespace); err != nil {
		return err
	}
	// An informer would retry a refusal for ever.
	mayList := func(list client.ObjectList) error {
		return h.Live.List(ctx, list, client.InNamespace(namespace), client.Limit(1))
	}
	for _, kind := range teamKinds {
		if err := mayList(kind.list.DeepCopyObject().(client.ObjectList)); err != nil {
			return err
		}
		informer, err := t.GetInformer(ctx, kind.object)
		if err != nil {
			return err
		}
		t.informers = append(t.informers, informer)
	}
	if err := mayList(&v1alpha1.FleetAppList{}); err != nil {
		return err
	}
	life, t.stop = context.WithCancel(life)
	go runCache(life, t.Cache, h.Log)
	if !syncApps(life, ctx, h, namespace, t.stores.apps) || !t.WaitForCacheSync(ctx) {
		t.stop()
		return fmt.Errorf("its objects were not read within %s", admitTimeout)
	}
	h.namespaces.add(namespace, t)
	return nil
}
