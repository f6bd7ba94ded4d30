// Package fields works on an object field by field: which of a manifest's fields differ in the
// cluster, which are to be left alone, and who owns them.
//
// It needs no schema. An object's managedFields show which lists are merged by key and which
// values are replaced whole.
package fields

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/internal/jsonobject"
)

// owner is one field manager's part of managedFields, at and below a cursor.
type owner struct {
	manager string
	// entry is the whole of the manager's entry.
	entry map[string]any
	set   map[string]any
}

// cursor stands at one field of a manifest and at the same field of the live object.
type cursor struct {
	path               string
	want, live         any
	wantMask, liveMask *mask
	owners             []owner
	trusted            []string
	// index is where an item stands in the live list.
	index int
}

func managedFields(obj map[string]any) []any {
	metadata, _ := obj["metadata"].(map[string]any)
	entries, _ := metadata["managedFields"].([]any)
	return entries
}

func start(want, live map[string]any, ignore Ignore) cursor {
	c := cursor{want: want, live: live, wantMask: ignore.mask(want), liveMask: ignore.mask(live), trusted: ignore.managers}
	for _, item := range managedFields(live) {
		entry, _ := item.(map[string]any)
		manager, _ := entry["manager"].(string)
		if set, ok := entry["fieldsV1"].(map[string]any); ok {
			c.owners = append(c.owners, owner{manager, entry, set})
		}
	}
	return c
}

func (c cursor) ownersOf(element string) []owner {
	var owners []owner
	for _, o := range c.owners {
		if set, ok := o.set[element].(map[string]any); ok {
			owners = append(owners, owner{o.manager, o.entry, set})
		}
	}
	return owners
}

func (c cursor) field(name string) cursor {
	want, _ := c.want.(map[string]any)
	live, _ := c.live.(map[string]any)
	return cursor{
		path: c.path + "." + name, want: want[name], live: live[name],
		wantMask: c.wantMask.at(name), liveMask: c.liveMask.at(name),
		owners: c.ownersOf("f:" + name), trusted: c.trusted,
	}
}

// element returns any one element of the owners' sets that has the prefix.
func (c cursor) element(prefix string) (string, bool) {
	for _, o := range c.owners {
		for name := range o.set {
			if rest, ok := strings.CutPrefix(name, prefix); ok {
				return rest, true
			}
		}
	}
	return "", false
}

func (c cursor) has(prefix string) bool {
	_, ok := c.element(prefix)
	return ok
}

type shape int

const (
	// whole is a scalar, or a list or map that the server replaces as one value.
	whole shape = iota
	byField
	byKey
	byValue
)

func (c cursor) shape() shape {
	switch want := c.want.(type) {
	case map[string]any:
		// An empty map is owned as a leaf, whatever the schema says of it.
		if c.has("f:") || len(c.owners) == 0 || len(want) == 0 && c.ours() {
			return byField
		}
	case []any:
		if c.has("k:") {
			return byKey
		}
		if c.has("v:") {
			return byValue
		}
	}
	return whole
}

// items pairs the items of a list that is merged by key.
func (c cursor) items() []cursor {
	want, _ := c.want.([]any)
	live, _ := c.live.([]any)
	keys := c.keys()

	items := make([]cursor, len(want))
	paired := make([]bool, len(live))
	for i, item := range want {
		items[i] = cursor{path: c.path + label(item, keys), want: item, wantMask: c.wantMask.at(strconv.Itoa(i)), trusted: c.trusted}
	}
	// An item may leave a key to its default, as ports do with protocol. Those choose last.
	for _, partial := range []bool{false, true} {
		for i := range items {
			for j := 0; j < len(live) && items[i].live == nil; j++ {
				if !paired[j] && sameKeys(want[i], live[j], keys, partial) {
					paired[j] = true
					items[i].live, items[i].liveMask, items[i].index = live[j], c.liveMask.item(j), j
					items[i].owners = c.ownersOf(keyElement(live[j], keys))
				}
			}
		}
	}
	return items
}

// keys names the fields by which a list is merged.
func (c cursor) keys() []string {
	sample, _ := c.element("k:")
	key, err := jsonobject.Decode([]byte(sample))
	if err != nil {
		return nil
	}
	return slices.Sorted(maps.Keys(key))
}

func keyOf(item any, keys []string) map[string]any {
	all, _ := item.(map[string]any)
	key := make(map[string]any, len(keys))
	for _, name := range keys {
		if value := all[name]; value != nil {
			key[name] = value
		}
	}
	return key
}

func keyElement(item any, keys []string) string {
	text, _ := json.Marshal(keyOf(item, keys)) // The item was read from JSON.
	return "k:" + string(text)
}

func label(item any, keys []string) string {
	key := keyOf(item, keys)
	var parts []string
	for _, name := range keys {
		if value, ok := key[name]; ok {
			parts = append(parts, fmt.Sprintf("%s=%v", name, value))
		}
	}
	return "[" + strings.Join(parts, ",") + "]"
}

func sameKeys(want, live any, keys []string, partial bool) bool {
	a, _ := want.(map[string]any)
	b, _ := live.(map[string]any)
	for _, name := range keys {
		if (!partial || a[name] != nil) && !equal(a[name], b[name]) {
			return false
		}
	}
	return true
}

func (c cursor) ours() bool {
	return slices.ContainsFunc(c.owners, func(o owner) bool { return o.manager == v1alpha1.FieldManager })
}

// rival returns another manager that owns the field, or "".
func (c cursor) rival() string {
	for _, o := range c.owners {
		if o.manager != v1alpha1.FieldManager {
			return o.manager
		}
	}
	return ""
}

func (c cursor) masked() bool { return c.wantMask.covers() || c.liveMask.covers() }

// ignored is meaningful for a whole value only: owning one field of a map is not owning the map.
func (c cursor) ignored() bool {
	return c.masked() || slices.ContainsFunc(c.owners, func(o owner) bool { return slices.Contains(c.trusted, o.manager) })
}
