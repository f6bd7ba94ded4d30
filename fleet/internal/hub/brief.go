package hub

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Brief returns an app without the parts of its status that only its cluster's owner needs, which
// are those that grow with what it deploys. It shares the rest with app.
//
// A replica's cache holds briefs. The status of one must never be written back whole.
func Brief(app *v1alpha1.FleetApp) *v1alpha1.FleetApp {
	brief := *app
	brief.ManagedFields = nil
	s := &brief.Status
	s.Ledger, s.Resources, s.Inventory, s.History, s.Sync = v1alpha1.Ledger{}, nil, nil, nil, v1alpha1.SyncStatus{Status: s.Sync.Status}
	s.LeftBehind = slices.Clone(s.LeftBehind)
	for i := range s.LeftBehind {
		s.LeftBehind[i].Objects = nil
	}
	if op := s.OperationState; op != nil {
		s.OperationState = &v1alpha1.OperationState{Phase: op.Phase, Message: op.Message}
	}
	return &brief
}

// KindCount says how many objects of a kind an inventory holds.
type KindCount = v1alpha1.KindCount

// CountKinds sums up the inventory of a whole app.
func CountKinds(app *v1alpha1.FleetApp) []KindCount { return app.Summary().Status.Kinds }

// remainders holds what a replica keeps of each app besides its brief. It is filled as apps are
// decoded, so it is never behind the cache.
type remainders struct {
	replica string

	mu   sync.Mutex
	apps map[types.NamespacedName]remainder
	// foreign holds the FleetClusters that another replica owns.
	foreign map[string]bool
	// wholeOn holds the whole apps by their status.cluster.
	wholeOn map[string]map[types.NamespacedName]struct{}
	// lastOf holds the last app seen of each set.
	lastOf map[types.NamespacedName]*v1alpha1.FleetApp
}

type remainder struct {
	uid   types.UID
	kinds []KindCount
	// whole is nil for an app on another replica's cluster. A cluster without an owner may be this
	// one's next, as after a restart, and reading its apps one by one would then be slow.
	whole *v1alpha1.FleetApp
}

func newRemainders(replica string) *remainders {
	return &remainders{
		replica: replica, apps: map[types.NamespacedName]remainder{}, foreign: map[string]bool{},
		wholeOn: map[string]map[types.NamespacedName]struct{}{}, lastOf: map[types.NamespacedName]*v1alpha1.FleetApp{},
	}
}

// keep takes an app that has just been decoded, and returns its brief.
func (r *remainders) keep(app *v1alpha1.FleetApp) *v1alpha1.FleetApp {
	key, next := client.ObjectKeyFromObject(app), remainder{uid: app.UID, kinds: CountKinds(app)}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.dropWhole(key)
	if cluster := app.Status.Cluster; !r.foreign[cluster] {
		if next.whole = app; r.wholeOn[cluster] == nil {
			r.wholeOn[cluster] = map[types.NamespacedName]struct{}{}
		}
		r.wholeOn[cluster][key] = struct{}{}
	}
	r.apps[key] = next
	set := types.NamespacedName{Namespace: app.Namespace, Name: SetOf(app)}
	if sibling := r.lastOf[set]; sibling != nil {
		share(app, sibling)
	}
	brief := Brief(app)
	r.lastOf[set] = brief
	return brief
}

// share makes app point at those parts of sibling that are equal to its own. The apps of a set
// differ in little, and nothing in the cache is ever changed.
func share(app, sibling *v1alpha1.FleetApp) {
	adopt(&app.Labels, sibling.Labels)
	adopt(&app.OwnerReferences, sibling.OwnerReferences)
	adopt(&app.Finalizers, sibling.Finalizers)
	adopt(&app.Spec.Source, sibling.Spec.Source)
	adopt(&app.Spec.Sources, sibling.Spec.Sources)
	adopt(&app.Spec.SyncPolicy, sibling.Spec.SyncPolicy)
	adopt(&app.Spec.IgnoreDifferences, sibling.Spec.IgnoreDifferences)
}

func adopt[T any](own *T, other T) {
	if reflect.DeepEqual(*own, other) {
		*own = other
	}
}

func (r *remainders) dropWhole(key types.NamespacedName) {
	if known := r.apps[key]; known.whole != nil {
		cluster := known.whole.Status.Cluster
		if delete(r.wholeOn[cluster], key); len(r.wholeOn[cluster]) == 0 {
			delete(r.wholeOn, cluster)
		}
		known.whole = nil
		r.apps[key] = known
	}
}

func (r *remainders) appChanged(old, current client.Object) {
	app, ok := old.(*v1alpha1.FleetApp)
	if !ok || current != nil {
		return
	}
	key := client.ObjectKeyFromObject(app)
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.lastOf, types.NamespacedName{Namespace: app.Namespace, Name: SetOf(app)})
	if r.apps[key].uid == app.UID {
		r.dropWhole(key)
		delete(r.apps, key)
	}
}

func (r *remainders) clusterChanged(old, current client.Object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	cluster, exists := current.(*v1alpha1.FleetCluster)
	switch {
	case !exists:
		delete(r.foreign, old.GetName())
	case cluster.Status.Owner == "" || cluster.Status.Owner == r.replica:
		delete(r.foreign, cluster.Name)
	default:
		r.foreign[cluster.Name] = true
		for key := range r.wholeOn[cluster.Name] {
			r.dropWhole(key)
		}
	}
}

func (r *remainders) of(brief *v1alpha1.FleetApp) remainder {
	r.mu.Lock()
	defer r.mu.Unlock()
	if known := r.apps[client.ObjectKeyFromObject(brief)]; known.uid == brief.UID {
		return known
	}
	return remainder{}
}

// Kinds sums up the inventory of an app of the cache. Do not change the result.
func (h *Hub) Kinds(cached *v1alpha1.FleetApp) []KindCount {
	if h.remainders == nil {
		return CountKinds(cached)
	}
	return h.remainders.of(cached).kinds
}

// Held returns an app of the cache whole, at that version or a later one, or nil if this replica
// holds only the brief. Do not change the result.
func (h *Hub) Held(cached *v1alpha1.FleetApp) *v1alpha1.FleetApp {
	if h.remainders == nil {
		return cached
	}
	return h.remainders.of(cached).whole
}

// Whole is Held, and reads the app from the API server where that gives none.
func (h *Hub) Whole(ctx context.Context, cached *v1alpha1.FleetApp) (*v1alpha1.FleetApp, error) {
	if app := h.Held(cached); app != nil {
		return app, nil
	}
	app := &v1alpha1.FleetApp{}
	return app, h.Live.Get(ctx, client.ObjectKeyFromObject(cached), app)
}
