package hub

import (
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
)

// requirement is "in" or "notin" on one label. The zero value matches everything.
type requirement struct {
	in     bool
	values sets.Set[string]
}

// selector is a label selector on apps.
type selector struct{ shard, set requirement }

func (s selector) matches(app *cachedApp) bool {
	return s.shard.values.Has(app.shard) == s.shard.in && s.set.values.Has(app.Labels[v1alpha1.LabelSet]) == s.set.in
}

func (s selector) String() string {
	var terms []string
	add := func(label string, r requirement) {
		if operator := " notin ("; len(r.values) > 0 {
			if r.in {
				operator = " in ("
			}
			terms = append(terms, label+operator+strings.Join(sets.List(r.values), ",")+")")
		}
	}
	add(destination.LabelShard, s.shard)
	add(v1alpha1.LabelSet, s.set)
	return strings.Join(terms, ",")
}

// selection is what a replica watches of one namespace. It names what is left out, so an app whose label
// is missing or names no cluster is watched by all. It is never changed.
type selection struct {
	// registered holds the shards of all clusters, and foreign those of them that no Share needs.
	registered, foreign sets.Set[string]
	// sets names those whose apps are watched on foreign clusters too. It is empty if foreign is.
	sets sets.Set[string]
	// owned holds the parts that a Share owns. One whose number rises is listed anew.
	owned map[Part]uint64
}

func newSelection(namespace string, registered sets.Set[string], shares map[*Share]struct{}) *selection {
	s := &selection{registered: registered, foreign: registered.Clone(), sets: sets.New[string](), owned: map[Part]uint64{}}
	for share := range shares {
		for part, need := range share.needs {
			if !part.touches(namespace) {
				continue
			}
			if need.owned > 0 {
				s.owned[part] = max(s.owned[part], need.owned)
			}
			switch {
			case part.shard != "":
				s.foreign.Delete(part.shard)
			case part.set != "":
				s.sets.Insert(part.set)
			default:
				clear(s.foreign)
			}
		}
	}
	if s.complete() {
		clear(s.sets)
	}
	return s
}

func (s *selection) complete() bool { return len(s.foreign) == 0 }

func (s *selection) owns(shard string) bool { return s.owned[Part{shard: shard}] > 0 }

func (s *selection) covers(app *cachedApp) bool {
	return !s.foreign.Has(app.shard) || s.sets.Has(app.Labels[v1alpha1.LabelSet])
}

func (s *selection) meets(part Part, n need) bool {
	switch {
	case n.owned > 0:
		return s.owned[part] >= n.owned
	case part.shard != "":
		return !s.foreign.Has(part.shard)
	}
	return s.complete() || s.sets.Has(part.set)
}

func (s *selection) equal(other *selection) bool {
	return s.registered.Equal(other.registered) && s.foreign.Equal(other.foreign) && s.sets.Equal(other.sets) && maps.Equal(s.owned, other.owned)
}

// selectors returns that of the clusters, and then that of the sets, if any. No app matches both, and
// the apps of one set all come in one order.
func (s *selection) selectors() []selector {
	all := []selector{{shard: requirement{values: s.foreign}, set: requirement{values: s.sets}}}
	if len(s.sets) > 0 {
		all = append(all, selector{set: requirement{true, s.sets}})
	}
	return all
}

// gains returns what must be listed to get here from another selection.
func (s *selection) gains(before *selection) (gains []selector) {
	shards, named := before.foreign.Difference(s.foreign), sets.New[string]()
	if !before.complete() {
		named = s.sets.Difference(before.sets)
	}
	for part, number := range s.owned {
		switch {
		case number <= before.owned[part]:
		case part.shard != "":
			shards.Insert(part.shard)
		default:
			named.Insert(part.set)
		}
	}
	if len(shards) > 0 {
		gains = append(gains, selector{shard: requirement{true, shards}})
	}
	if len(named) > 0 {
		gains = append(gains, selector{set: requirement{true, named}})
	}
	return gains
}
