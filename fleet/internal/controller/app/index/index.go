// Package index tells who renders what on a cluster, so that no app deletes or fights over an object
// that is another's.
//
// Placement says which cluster serves an app. An Index holds the last good render of each app of one
// cluster. Before an app deletes objects, a Finder looks for Successors: what the other apps will
// render once they have caught up with its commit, including those that do not exist yet.
package index

import (
	"hash/maphash"
	"maps"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/refs"
	"flotilla.dev/flotilla/fleet/internal/project"
)

// Entry is what the other apps of a cluster may know of one. Nothing in it is ever changed.
type Entry struct {
	// project is empty in the Entry of an app that the Index does not hold.
	project                 string
	deleting, sourcesFailed bool
	// noStatus says that the app's status has not been read, as it is not until its first reconcile.
	noStatus bool
	// inventory holds a hash of each object in it, which takes a thirtieth of the memory.
	inventory []uint64
	// refs are of its last good render, which was of spec at Pins. spec is nil if there is none.
	refs refs.Set
	spec *v1alpha1.FleetAppSpec
	Pins []string
}

var hashSeed = maphash.MakeSeed()

func entryOf(meta *metav1.ObjectMeta, spec *v1alpha1.FleetAppSpec) Entry {
	return Entry{project: project.Of(spec), deleting: meta.DeletionTimestamp != nil}
}

func (e Entry) exists() bool { return e.project != "" }

// Index holds the apps of one cluster. It is safe for concurrent use.
type Index struct {
	wake func(types.NamespacedName)

	mu   sync.RWMutex
	apps map[types.NamespacedName]Entry
	// named holds the apps that render an object of a name.
	named map[string][]*types.NamespacedName
	// waiting holds the apps with a deletion that waits. changes counts the events that may end such a wait.
	waiting map[types.NamespacedName]bool
	changes int
}

// New takes a function that queues an app, and does not block.
func New(wake func(types.NamespacedName)) *Index {
	return &Index{wake: wake, apps: map[types.NamespacedName]Entry{}, named: map[string][]*types.NamespacedName{}, waiting: map[types.NamespacedName]bool{}}
}

// Changes counts the events that may end the wait for a successor.
func (x *Index) Changes() int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.changes
}

// Lacks reports whether an app's render is known, and does not hold an object.
func (x *Index) Lacks(key types.NamespacedName, ref v1alpha1.ObjectRef) bool {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.apps[key].spec != nil && !x.apps[key].refs.Has(ref)
}

// All returns a copy of the entries.
func (x *Index) All() map[types.NamespacedName]Entry {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return maps.Clone(x.apps)
}

// Keys returns the apps.
func (x *Index) Keys() []types.NamespacedName {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return slices.Collect(maps.Keys(x.apps))
}

// Update publishes an app and its last good render, which may be nil.
func (x *Index) Update(app *v1alpha1.FleetApp, r *decide.Render) {
	next, waits := entryOf(&app.ObjectMeta, &app.Spec), false
	next.sourcesFailed, next.inventory = decide.SourcesFailed(app.Status.Conditions), make([]uint64, len(app.Status.Inventory))
	for i, entry := range app.Status.Inventory {
		next.inventory[i], waits = maphash.Comparable(hashSeed, entry.ObjectRef), waits || entry.Pending.Waits()
	}
	if r != nil && app.DeletionTimestamp == nil {
		next.refs, next.spec, next.Pins = r.Refs, r.Spec, r.Pins
	}
	x.put(Key(app), next, waits)
}

// Expect publishes an app that is yet to be reconciled.
func (x *Index) Expect(app *v1alpha1.AppSummary) {
	next := entryOf(&app.ObjectMeta, &app.Spec)
	next.noStatus = true
	x.put(Key(app), next, false)
}

// Remove takes an app out.
func (x *Index) Remove(key types.NamespacedName) { x.put(key, Entry{}, false) }

// Key identifies an app, its summary or a set.
func Key(object metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
}

// put takes whether one of the app's deletions waits.
func (x *Index) put(key types.NamespacedName, next Entry, waits bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	before := x.apps[key]
	moved := !slices.Equal(before.refs, next.refs)
	if moved || before.exists() && !next.exists() || before.sourcesFailed && !next.sourcesFailed {
		x.changes++
		x.wakeConcerned(key, before.refs, next.refs)
	}
	if delete(x.waiting, key); waits {
		x.waiting[key] = true
	}
	if moved {
		for _, ref := range before.refs {
			if x.named[ref.Name] = slices.DeleteFunc(x.named[ref.Name], func(k *types.NamespacedName) bool { return *k == key }); len(x.named[ref.Name]) == 0 {
				delete(x.named, ref.Name)
			}
		}
		shared := new(key)
		for _, ref := range next.refs {
			x.named[ref.Name] = append(x.named[ref.Name], shared)
		}
	}
	if x.apps[key] = next; !next.exists() {
		delete(x.apps, key)
	}
}

// wakeConcerned queues the apps whose deletions wait, and those that share an object which an app has
// let go of, since it is now theirs to repair. The caller holds mu.
func (x *Index) wakeConcerned(changed types.NamespacedName, before, after refs.Set) {
	concerned := maps.Clone(x.waiting)
	for _, ref := range before {
		if after.Has(ref) {
			continue
		}
		ref.Namespace = ""
		for _, key := range x.named[ref.Name] {
			if x.apps[*key].refs.Has(ref) {
				concerned[*key] = true
			}
		}
	}
	delete(concerned, changed)
	for key := range concerned {
		x.wake(key)
	}
}

// Elsewhere returns the clusters.App.Elsewhere of an app that renders own. successors, which may be nil,
// also holds apps that are yet to be created, among them the app itself if it is to return.
func (x *Index) Elsewhere(self types.NamespacedName, own refs.Set, successors *Successors) func(v1alpha1.ObjectRef) (string, bool) {
	if successors == nil {
		successors = &Successors{}
	}
	return func(ref v1alpha1.ObjectRef) (string, bool) {
		x.mu.RLock()
		defer x.mu.RUnlock()
		var first string
		consider := func(key types.NamespacedName) {
			other := x.apps[key]
			foreseen, holds := successors.foresee(self, key, ref)
			if key == self && !foreseen || key != self && other.deleting {
				return
			}
			renders := other.refs.Has(ref)
			if foreseen {
				// An object that moves here is no longer the other app's. One that is to be pruned is
				// safe for as long as either of the other app's renders holds it.
				renders = holds || (renders && !own.Has(ref))
			}
			if renders && mayHold(x.apps[self], other, ref) && (first == "" || key.String() < first) {
				first = key.String()
			}
		}
		for _, key := range x.named[ref.Name] {
			consider(*key)
		}
		for _, found := range successors.surveys {
			for _, key := range found.named[ref.Name] {
				consider(key)
			}
		}
		return first, first != ""
	}
}

// Shares reports whether another app may render one of an app's objects.
func (x *Index) Shares(self types.NamespacedName, own refs.Set) bool {
	elsewhere := x.Elsewhere(self, own, nil)
	return slices.ContainsFunc(own, func(ref v1alpha1.ObjectRef) bool {
		ref.Namespace = ""
		_, shared := elsewhere(ref)
		return shared
	})
}

// mayHold keeps an app from staking a claim to another project's object by merely rendering it.
func mayHold(self, other Entry, ref v1alpha1.ObjectRef) bool {
	return !self.exists() || !other.exists() || other.noStatus || self.project == other.project ||
		slices.Contains(other.inventory, maphash.Comparable(hashSeed, ref))
}
