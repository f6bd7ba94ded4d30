package decide_test

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/set/decide"
	"flotilla.dev/flotilla/fleet/internal/destination"
	"flotilla.dev/flotilla/fleet/internal/release"
)

// hub stands where the API server and the clusters' owners would.
type hub struct {
	now      time.Time
	version  int
	clusters map[string]*v1alpha1.FleetCluster
	sets     map[string]*ownedSet
	apps     decide.Apps
	// refused says, by cluster, why no app may sync there.
	refused map[string]string
	// commit is what builds read, if that matters.
	commit string
}

// ownedSet is a set, and what its owner remembers.
type ownedSet struct {
	*v1alpha1.FleetSet
	store        *release.Store
	build        decide.Build
	written      decide.Written
	events       decide.Events
	predecessors []v1alpha1.Predecessor
	tookFrom     map[string]bool
	generated    map[string]decide.Generated
	inherited    bool
	summary      string
	// keep is how many releases are kept besides those in use, or 0 for all.
	keep int
}

func newHub() *hub {
	return &hub{
		now: time.Date(2030, time.January, 7, 12, 0, 0, 0, time.UTC), clusters: map[string]*v1alpha1.FleetCluster{},
		sets: map[string]*ownedSet{}, apps: decide.Apps{}, refused: map[string]string{},
	}
}

// noSecrets lets a release.Store work from memory alone.
type noSecrets struct{ client.Client }

func (noSecrets) List(context.Context, client.ObjectList, ...client.ListOption) error { return nil }
func (noSecrets) Create(context.Context, client.Object, ...client.CreateOption) error { return nil }
func (noSecrets) Delete(context.Context, client.Object, ...client.DeleteOption) error { return nil }

func (h *hub) register(name string) {
	c := &v1alpha1.FleetCluster{}
	c.Name, c.Spec.Server, c.Status.Identity, c.Status.Connection.State = name, "https://"+name, name, v1alpha1.ConnectionConnected
	h.clusters[name] = c
}

func (h *hub) state(set *ownedSet) *decide.State {
	c := cache{h, set.Name}
	return &decide.State{
		Now: h.now, Set: set.FleetSet, Apps: c.AppsOf(set.Name), Clusters: destination.NewIndex(slices.Collect(maps.Values(h.clusters))),
		Releases: set.store, Cache: c, Build: set.build, Written: set.written, Predecessors: set.predecessors, Generated: set.generated,
	}
}

// save stores an app. One that is being deleted goes with its last finalizer.
func (h *hub) save(app *v1alpha1.FleetApp) *v1alpha1.AppSummary {
	h.version++
	stored := app.DeepCopy().Summary()
	stored.ResourceVersion = strconv.Itoa(h.version)
	if before := h.apps[app.Name]; before == nil {
		stored.UID, stored.Generation, stored.CreationTimestamp = types.UID(stored.ResourceVersion), 1, metav1.NewTime(h.now)
	} else if stored.Status = before.Status; !reflect.DeepEqual(before.Spec, stored.Spec) {
		stored.Generation++
	}
	if h.apps[app.Name] = stored; stored.DeletionTimestamp != nil && len(stored.Finalizers) == 0 {
		delete(h.apps, app.Name)
	}
	return stored
}

// report is the cluster's owner telling of an app that has two objects.
func (h *hub) report(name string, health v1alpha1.HealthCode) {
	app := *h.apps[name]
	given, cluster := cmp.Or(app.Spec.Release, &v1alpha1.AppRelease{}), app.Spec.Destination.Name
	app.Status = v1alpha1.AppSummaryStatus{
		ObservedGeneration: app.Generation, Cluster: cluster, ClusterIdentity: h.clusters[cluster].Status.Identity, Renderer: "a",
		Release: given.Name, SyncedDigest: given.Digest, Health: v1alpha1.HealthStatus{Status: health, Message: string(health)},
		Kinds: []v1alpha1.KindCount{{Kind: schema.GroupKind{Kind: "ConfigMap"}, Count: 2}},
	}
	app.Status.Sync.Status, app.Operation, h.apps[name] = v1alpha1.SyncSynced, nil, &app
}

// cache is the decide.Cache of one set.
type cache struct {
	*hub
	set string
}

func (c cache) OtherSets() decide.Sets {
	sets := decide.Sets{}
	for name, set := range c.sets {
		sets[name] = set.FleetSet
	}
	delete(sets, c.set)
	return sets
}

func (c cache) AppsOf(set string) decide.Apps {
	apps := maps.Clone(c.apps)
	maps.DeleteFunc(apps, func(_ string, app *v1alpha1.AppSummary) bool { return v1alpha1.SetOf(app) != set })
	return apps
}

func (c cache) AppsFor(cluster *v1alpha1.FleetCluster) (apps []*v1alpha1.AppSummary) {
	for _, name := range slices.Sorted(maps.Keys(c.apps)) {
		if c.apps[name].Spec.Destination.Name == cluster.Name {
			apps = append(apps, c.apps[name])
		}
	}
	return apps
}

func (c cache) Refusal(_ string, _ *v1alpha1.FleetAppSpec, cluster *v1alpha1.FleetCluster) (string, time.Time) {
	return c.refused[cluster.Name], time.Time{}
}

func (c cache) App(name string) *v1alpha1.AppSummary                            { return c.apps[name] }
func (c cache) Registered(cluster string) bool                                  { return c.clusters[cluster] != nil }
func (cache) OwnerLive(*v1alpha1.FleetCluster) bool                             { return true }
func (cache) SetSuspension() string                                             { return "" }
func (cache) AppSuspension(*v1alpha1.AppSummary, *v1alpha1.FleetCluster) string { return "" }
