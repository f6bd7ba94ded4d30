package dashboard

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/view"
	"flotilla.dev/flotilla/shard"
)

const (
	handoffsKept  = 2000
	handoffsShown = 50
)

// mirror points at the informers' own objects, so that a view of the whole fleet copies none.
type mirror struct {
	mu       sync.Mutex
	clusters map[string]*v1alpha1.FleetCluster
	sets     map[types.NamespacedName]*v1alpha1.FleetSet
	apps     map[types.NamespacedName]*v1alpha1.AppSummary
	// owners holds the last owner of each cluster and set, which a release of the claim erases on the hub.
	owners   map[types.UID]string
	handoffs []view.Handoff
	// next is closed at the next change. It is nil while nobody waits.
	next chan struct{}
}

func newMirror() *mirror {
	return &mirror{
		clusters: map[string]*v1alpha1.FleetCluster{}, sets: map[types.NamespacedName]*v1alpha1.FleetSet{},
		apps: map[types.NamespacedName]*v1alpha1.AppSummary{}, owners: map[types.UID]string{},
	}
}

func (m *mirror) note(old, current client.Object) {
	m.mu.Lock()
	defer m.mu.Unlock()
	gone := current == nil
	switch object := cmp.Or(current, old).(type) {
	case *v1alpha1.FleetSet:
		keep(m.sets, client.ObjectKeyFromObject(object), object, gone)
		m.noteOwner(shard.KindSet, object, object.Status.Ownership, gone)
	case *v1alpha1.FleetCluster:
		keep(m.clusters, object.Name, object, gone)
		m.noteOwner(shard.KindCluster, object, object.Status.Ownership, gone)
	}
	m.announce()
}

func (m *mirror) noteApp(old, current *v1alpha1.AppSummary) {
	m.mu.Lock()
	defer m.mu.Unlock()
	app := cmp.Or(current, old)
	keep(m.apps, types.NamespacedName{Namespace: app.Namespace, Name: app.Name}, app, current == nil)
	m.announce()
}

func (m *mirror) announce() {
	if m.next != nil {
		close(m.next)
		m.next = nil
	}
}

func keep[K comparable, V any](all map[K]V, key K, value V, gone bool) {
	if all[key] = value; gone {
		delete(all, key)
	}
}

func (m *mirror) noteOwner(kind shard.KeyKind, object client.Object, now v1alpha1.Ownership, gone bool) {
	before := m.owners[object.GetUID()]
	keep(m.owners, object.GetUID(), cmp.Or(now.Owner, before), gone)
	if before != "" && now.Owner != "" && now.Owner != before {
		m.handoffs = append(m.handoffs[max(0, len(m.handoffs)-handoffsKept+1):], view.Handoff{
			At: time.Now(), Kind: string(kind), Namespace: object.GetNamespace(), Name: object.GetName(), From: before, To: now.Owner, Epoch: now.Epoch,
		})
	}
}

// changed is closed at the next change.
func (m *mirror) changed() <-chan struct{} {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.next == nil {
		m.next = make(chan struct{})
	}
	return m.next
}

// snapshot holds everything. The caller removes what its user may not see.
func (m *mirror) snapshot() *view.Snapshot {
	m.mu.Lock()
	defer m.mu.Unlock()
	apps := slices.AppendSeq(make([]*v1alpha1.AppSummary, 0, len(m.apps)), maps.Values(m.apps))
	return &view.Snapshot{Clusters: destination.NewIndex(slices.Collect(maps.Values(m.clusters))), Sets: maps.Clone(m.sets), Apps: apps}
}

// find returns an app and the cluster that its status names. Either may be nil.
func (m *mirror) find(key types.NamespacedName) (*v1alpha1.AppSummary, *v1alpha1.FleetCluster) {
	m.mu.Lock()
	defer m.mu.Unlock()
	app := m.apps[key]
	if app == nil {
		return nil, nil
	}
	return app, m.clusters[app.Status.Cluster]
}

func (m *mirror) set(key types.NamespacedName) *v1alpha1.FleetSet {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.sets[key]
}

// recentHandoffs returns the newest first.
func (m *mirror) recentHandoffs(wanted func(view.Handoff) bool) []view.Handoff {
	m.mu.Lock()
	defer m.mu.Unlock()
	found := []view.Handoff{}
	for _, handoff := range slices.Backward(m.handoffs) {
		if len(found) < handoffsShown && wanted(handoff) {
			if cluster := m.clusters[handoff.Name]; cluster != nil && handoff.Kind == string(shard.KindCluster) {
				handoff.Name = cluster.DisplayName()
			}
			found = append(found, handoff)
		}
	}
	return found
}
