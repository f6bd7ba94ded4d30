package fields

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"
)

// Policy says what becomes of the fields that a live object has and its manifest lacks.
type Policy struct {
	Ignore Ignore
	// Kept is what Keeping gave for the object. If it is empty, all that people have added stays.
	Kept string
	// Changed says that the manifest is not the one that was last applied.
	Changed bool
	// Scalable says that spec.replicas is a count that an autoscaler may set.
	Scalable bool
	// KeepIgnored leaves an ignored field as it is when it leaves the manifest.
	KeepIgnored bool
}

// fate is what becomes of an extra.
type fate int

const (
	stays fate = iota
	// leaving is flotilla's own, which an apply removes.
	leaving
	// added is a person's, and is removed.
	added
	// outdated is a default that no longer follows from the manifest, and is removed.
	outdated
	// released is flotilla's own, and keeps its value without an owner.
	released
	// suspect stays, unless the server refuses the manifest beside it. It may hold other extras.
	suspect
)

// extra is a field or a list item that the live object has and the manifest lacks.
type extra struct {
	place
	fate fate
	// path names items by their keys, and is the same whatever the manifest holds.
	path string
	// manager is the program with which a person added it.
	manager string
	// guarded is set on a suspect that a controller owns, and that nothing in the manifest takes the place of.
	guarded bool
}

// place is the way to a field of the live object.
type place struct {
	// steps holds names and indexes, and elements the same way in managedFields.
	steps, elements []string
	// field is the server's name for it, less the indexes.
	field string
}

func (p place) child(name string) place {
	return place{append(slices.Clip(p.steps), name), append(slices.Clip(p.elements), "f:"+name), p.field + "." + name}
}

func (p place) item(index int, element string) place {
	return place{append(slices.Clip(p.steps), strconv.Itoa(index)), append(slices.Clip(p.elements), element), p.field}
}

// survey lists an object's extras.
type survey struct {
	Policy
	protected protection
	kept      map[string]bool
	workload  bool
	// peopleOnly passes over the parts of the object that no person has written.
	peopleOnly bool
	found      []extra
}

func extrasOf(root cursor, policy Policy, peopleOnly bool) []extra {
	manifest, _ := root.want.(map[string]any)
	s := survey{
		Policy: policy, protected: protectionOf(root, policy), peopleOnly: peopleOnly,
		kept: splitHashes(strings.TrimPrefix(policy.Kept, KeepNothing)), workload: podSpecs[kindOf(manifest)] != nil,
	}
	s.shared(root, place{})
	return s.found
}

func serverOwned(path string) bool {
	name, ok := strings.CutPrefix(path, ".metadata.")
	return uncompared(path) || ok && slices.Contains(serverMetadata, name)
}

// shared visits a field that both the manifest and the live object have.
func (s *survey) shared(c cursor, at place) {
	if s.peopleOnly && person(c.owners) == "" {
		return
	}
	switch c.shape() {
	case byField:
		live, _ := c.live.(map[string]any)
		swapped := false
		for name, want := range c.want.(map[string]any) {
			swapped = swapped || want != nil && live[name] == nil
		}
		for _, name := range slices.Sorted(maps.Keys(live)) {
			switch child := c.field(name); {
			case child.live == nil, serverOwned(child.path):
			case child.want != nil:
				s.shared(child, at.child(name))
			case !s.peopleOnly && !s.protects(child) && stale(c, name, s.workload):
				s.found = append(s.found, extra{place: at.child(name), fate: outdated, path: child.path})
			default:
				s.suspect(child, at.child(name), swapped)
				s.lacking(child, at.child(name))
			}
		}
	case byKey, byValue:
		s.list(c, at)
	}
}

// list visits the items of a list that is merged by key or by value, and returns the origins of those that stay.
func (s *survey) list(c cursor, at place) (staying origins) {
	items, elements := c.liveItems()
	want, _ := c.want.([]any)
	paired := 0
	for _, item := range items {
		if item.want != nil {
			paired++
		}
	}
	for i, item := range items {
		if item.want != nil {
			s.shared(item, at.item(i, elements[i]))
			continue
		}
		s.suspect(item, at.item(i, elements[i]), paired < len(want))
		// An item goes by whoever made it, whatever others have changed in it.
		item.owners = slices.DeleteFunc(item.owners, func(o owner) bool { return len(o.set) > 0 && o.set["."] == nil })
		staying |= s.judge(item, at.item(i, elements[i]))
	}
	return staying
}

// liveItems returns a cursor at each item of the live list, and the item's element in managedFields.
func (c cursor) liveItems() (items []cursor, elements []string) {
	live, _ := c.live.([]any)
	want, _ := c.want.([]any)
	keyed, keys := c.has("k:"), c.keys()
	for i, value := range live {
		item := cursor{live: value, liveMask: c.liveMask.item(i), trusted: c.trusted, index: i}
		var element string
		if keyed {
			item.path, element = c.path+label(value, keys), keyElement(value, keys)
		} else {
			text, _ := json.Marshal(value) // The value was read from JSON.
			item.path, element = c.path+"["+string(text)+"]", "v:"+string(text)
			if slices.ContainsFunc(want, func(wanted any) bool { return equal(wanted, value) }) {
				item.want = value
			}
		}
		item.owners = c.ownersOf(element)
		items, elements = append(items, item), append(elements, element)
	}
	if keyed {
		for _, item := range c.items() {
			if item.live != nil {
				items[item.index].want, items[item.index].wantMask = item.want, item.wantMask
			}
		}
	}
	return items, elements
}

// lacking visits a field that the manifest lacks, and returns the origins of what stays of it.
func (s *survey) lacking(c cursor, at place) (staying origins) {
	live, isMap := c.live.(map[string]any)
	switch {
	case c.has("k:"), c.has("v:"):
		return s.list(c, at)
	case !isMap || !c.has("f:"):
		return s.judge(c, at)
	}
	for _, name := range slices.Sorted(maps.Keys(live)) {
		if child := c.field(name); child.live != nil {
			staying |= s.lacking(child, at.child(name))
		}
	}
	// As in an apply, the defaults in a part that flotilla made go with it.
	if staying == 0 && c.ours() && !s.protects(c) {
		s.found = append(s.found, extra{place: at, fate: leaving, path: c.path})
	}
	return staying
}

func (s *survey) protects(c cursor) bool { return c.masked() || s.protected.covers(c.path) }

// judge decides on one value or item, and returns its origins if it stays.
func (s *survey) judge(c cursor, at place) (staying origins) {
	from := originsOf(c.owners)
	x := extra{place: at, path: c.path}
	switch protected := s.protects(c) || c.ignored(); {
	case from.only(fromFlotilla) && (s.Scalable && c.path == replicasPath || s.KeepIgnored && c.masked()):
		x.fate = released
	case from == fromApply, from.only(fromFlotilla) && !protected:
		x.fate = leaving
	case from.only(fromFlotilla|fromPerson) && !protected && !s.keepsAll() && !s.kept[shortHash(c.path)]:
		x.fate, x.manager = added, person(c.owners)
	}
	s.found = append(s.found, x)
	if x.fate == stays || x.fate == released {
		return from
	}
	return 0
}

func (s *survey) suspect(c cursor, at place, swapped bool) {
	if s.peopleOnly || s.protects(c) || c.want == nil && (c.has("k:") || c.has("v:")) {
		return
	}
	guarded := originsOf(c.owners)&fromController != 0 && !swapped
	s.found = append(s.found, extra{place: at, fate: suspect, path: c.path, guarded: guarded})
}
