package protocol

import (
	"cmp"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// keyTable claims, serves and releases the keys.
type keyTable struct {
	*agenda
	members   *membership
	keys      []*entry
	gathering gathering
	// swaps counts those under way, during a step.
	swaps int
	// unplaced means that the keys' targets must be worked out again.
	unplaced bool
}

// entry is what the replica knows and does about one key.
type entry struct {
	Object
	incarnation Incarnation
	target      string
	// next is the replica whose turn comes after the target's.
	next string
	// heir is the target once the silent replicas have expired.
	heir     string
	prepared bool

	// held is the claim being served, or zero.
	held     v1alpha1.Ownership
	stopping bool
	// swap is the one that has not been answered yet, if any.
	swap    *Swap
	retryAt Time
	// unnoted means that no step has seen this ownership yet.
	unnoted bool

	free, freeWhenSent, misplaced stopwatch
}

// SeeKey takes a key's state, which may be out of date.
func (k *keyTable) SeeKey(o Object) {
	i, known := k.findKey(o.Key)
	if !known {
		k.keys = slices.Insert(k.keys, i, &entry{})
	}
	e := k.keys[i]
	if !known || e.Weight != o.Weight || e.Selector != nil || o.Selector != nil {
		e.Key, e.Weight, e.Selector, k.unplaced = o.Key, o.Weight, o.Selector, true
	}
	e.advance(o.Ownership)
}

// SeeOwnership takes the ownership, which may be out of date, of a key that is already known.
func (k *keyTable) SeeOwnership(key Key, o v1alpha1.Ownership) {
	if i, known := k.findKey(key); known {
		k.keys[i].advance(o)
	}
}

// KeyGone says that a key's object has been deleted, or is no longer this ring's to serve.
func (k *keyTable) KeyGone(key Key) {
	if i, known := k.findKey(key); known {
		k.revoke(k.keys[i])
		k.setPrepared(k.keys[i], false)
		k.keys, k.unplaced = slices.Delete(k.keys, i, i+1), true
	}
}

func (k *keyTable) findKey(key Key) (int, bool) {
	return slices.BinarySearchFunc(k.keys, key, func(e *entry, key Key) int {
		return cmp.Or(cmp.Compare(e.Key.Kind, key.Kind), cmp.Compare(e.Key.Name, key.Name), cmp.Compare(e.Key.UID, key.UID))
	})
}

// advance ignores old news: epochs only grow, and within one a release follows the claim.
func (e *entry) advance(o v1alpha1.Ownership) {
	if o.Epoch > e.Ownership.Epoch || o.Epoch == e.Ownership.Epoch && o.Owner == "" && e.Ownership.Owner != "" {
		e.setOwnership(o)
	}
}

func (e *entry) setOwnership(o v1alpha1.Ownership) {
	e.Ownership, e.incarnation, e.free = o, ParseIncarnation(o.Incarnation), stopwatch{}
	e.unnoted = true
}

// Names returns the names of the known keys of a kind.
func (k *keyTable) Names(kind string) (names []string) {
	for _, e := range k.keys {
		if e.Key.Kind == kind {
			names = append(names, e.Key.Name)
		}
	}
	return names
}
