package app

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/project"
)

// footprint holds the identities of a render's objects, sorted. It is made without knowing which
// kinds are namespaced, so every object has a namespace in it, and matches without one too.
type footprint []v1alpha1.ObjectRef

func footprintOf(objects []*unstructured.Unstructured, namespace string) footprint {
	f := make(footprint, len(objects))
	for i, obj := range objects {
		f[i] = v1alpha1.ObjectRef{Group: obj.GroupVersionKind().Group, Kind: obj.GetKind(), Namespace: cmp.Or(obj.GetNamespace(), namespace), Name: obj.GetName()}
	}
	slices.SortFunc(f, compareRefs)
	return f
}

// compareRefs puts the namespace last, so that a search can leave it out.
func compareRefs(a, b v1alpha1.ObjectRef) int {
	return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Kind, b.Kind), strings.Compare(a.Group, b.Group), strings.Compare(a.Namespace, b.Namespace))
}

func (f footprint) has(ref v1alpha1.ObjectRef) bool {
	_, found := slices.BinarySearchFunc(f, ref, func(held, wanted v1alpha1.ObjectRef) int {
		if wanted.Namespace == "" {
			held.Namespace = ""
		}
		return compareRefs(held, wanted)
	})
	return found
}

// with returns the union of two footprints, which need not be sorted. It is never nil.
func (f footprint) with(other footprint) footprint {
	all := append(append(footprint{}, f...), other...)
	slices.SortFunc(all, compareRefs)
	return slices.Compact(all)
}

// resident is what the other apps of a cluster may know of one. Nothing in it is ever changed.
type resident struct {
	app *v1alpha1.FleetApp
	// brief says that app lacks its inventory, as it does until its first pass.
	brief bool
	// footprint is of its last good render, which was of spec at pins. spec is nil if there is none.
	footprint footprint
	spec      *v1alpha1.FleetAppSpec
	pins      []string
}

// residents are the apps of one cluster.
type residents struct {
	mu   sync.RWMutex
	apps map[types.NamespacedName]resident
	// named holds the apps whose footprint has an object of a name.
	named map[string][]*types.NamespacedName
	// waiting holds the apps with a deletion that waits. changes counts the events that may end such a wait.
	waiting map[types.NamespacedName]bool
	changes int
	// wake, unless it is nil, queues an app. It must not block.
	wake func(types.NamespacedName)
}

func (r *residents) changeCount() int {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.changes
}

// lacks reports whether an app's render is known, and does not hold an object.
func (r *residents) lacks(key types.NamespacedName, ref v1alpha1.ObjectRef) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.apps[key].spec != nil && !r.apps[key].footprint.has(ref)
}

func (r *residents) all() map[types.NamespacedName]resident {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return maps.Clone(r.apps)
}

// update publishes an app and its last good render, which may be nil.
func (r *residents) update(key types.NamespacedName, app *v1alpha1.FleetApp, t *target) {
	next := resident{app: app}
	if t != nil && app.DeletionTimestamp == nil {
		next.footprint, next.spec, next.pins = t.footprint, t.spec, t.pins
	}
	r.put(key, next)
}

// expect publishes an app of which only the brief is known.
func (r *residents) expect(key types.NamespacedName, brief *v1alpha1.FleetApp) {
	r.put(key, resident{app: brief, brief: true})
}

func (r *residents) remove(key types.NamespacedName) { r.put(key, resident{}) }

func (r *residents) put(key types.NamespacedName, next resident) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.apps == nil {
		r.apps, r.named, r.waiting = map[types.NamespacedName]resident{}, map[string][]*types.NamespacedName{}, map[types.NamespacedName]bool{}
	}
	before := r.apps[key]
	moved := !slices.Equal(before.footprint, next.footprint)
	if moved || before.app != nil && (next.app == nil || troubledBySources(&before.app.Status) && !troubledBySources(&next.app.Status)) {
		r.changes++
		r.wakeConcerned(key, before.footprint, next.footprint)
	}
	if delete(r.waiting, key); next.app != nil && slices.ContainsFunc(next.app.Status.Inventory, func(e v1alpha1.InventoryEntry) bool { return e.Pending.Waits() }) {
		r.waiting[key] = true
	}
	if moved {
		for _, ref := range before.footprint {
			if r.named[ref.Name] = slices.DeleteFunc(r.named[ref.Name], func(k *types.NamespacedName) bool { return *k == key }); len(r.named[ref.Name]) == 0 {
				delete(r.named, ref.Name)
			}
		}
		shared := new(key)
		for _, ref := range next.footprint {
			r.named[ref.Name] = append(r.named[ref.Name], shared)
		}
	}
	if r.apps[key] = next; next.app == nil {
		delete(r.apps, key)
	}
}

// wakeConcerned queues the apps whose deletions wait, and those that share an object which an app has
// let go of, since it is now theirs to repair. The caller holds mu.
func (r *residents) wakeConcerned(changed types.NamespacedName, before, after footprint) {
	concerned := maps.Clone(r.waiting)
	for _, ref := range before {
		if after.has(ref) {
			continue
		}
		for _, key := range r.named[ref.Name] {
			// Without its namespace a reference matches whether or not its kind has one.
			if r.apps[*key].footprint.has(v1alpha1.ObjectRef{Group: ref.Group, Kind: ref.Kind, Name: ref.Name}) {
				concerned[*key] = true
			}
		}
	}
	for key := range concerned {
		if key != changed && r.wake != nil {
			r.wake(key)
		}
	}
}

// elsewhere returns the clusters.App.Elsewhere of an app that renders own. The outlook, which may be nil,
// also holds apps that are yet to be created, among them the app itself if it is to return.
func (r *residents) elsewhere(self types.NamespacedName, own footprint, outlook *outlook) func(v1alpha1.ObjectRef) (string, bool) {
	var ahead map[types.NamespacedName]footprint
	if outlook != nil {
		ahead = outlook.footprints
	}
	return func(ref v1alpha1.ObjectRef) (string, bool) {
		r.mu.RLock()
		defer r.mu.RUnlock()
		var first string
		consider := func(key types.NamespacedName) {
			other := r.apps[key]
			next, foreseen := ahead[key]
			if key == self && !foreseen || key != self && other.app != nil && other.app.DeletionTimestamp != nil {
				return
			}
			renders := other.footprint.has(ref)
			if foreseen {
				// An object that moves here is no longer the other app's. One that is to be pruned is
				// safe for as long as either of the other app's renders holds it.
				renders = next.has(ref) || (renders && !own.has(ref))
			}
			if renders && r.mayHold(self, other, ref) && (first == "" || key.String() < first) {
				first = key.String()
			}
		}
		for _, key := range r.named[ref.Name] {
			consider(*key)
		}
		for key := range ahead {
			consider(key)
		}
		return first, first != ""
	}
}

// mayHold keeps an app from staking a claim to another project's object by merely rendering it. The caller holds mu.
func (r *residents) mayHold(self types.NamespacedName, other resident, ref v1alpha1.ObjectRef) bool {
	own := r.apps[self].app
	return own == nil || other.app == nil || other.brief || project.Of(&own.Spec) == project.Of(&other.app.Spec) ||
		slices.ContainsFunc(other.app.Status.Inventory, func(e v1alpha1.InventoryEntry) bool { return e.ObjectRef == ref })
}
