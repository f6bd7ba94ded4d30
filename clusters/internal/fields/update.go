package fields

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
)

// Update is the change from a live object to its manifest, for when an apply cannot make it: an apply
// removes only what flotilla alone owns, resets all of that, and takes no list with two items of one key.
type Update struct {
	root   cursor
	extras []extra
	// reversed holds the indexes of the suspects that go, and of the additions that stay.
	reversed []int
}

// NewUpdate changes neither of its objects.
func NewUpdate(manifest, live map[string]any, policy Policy) Update {
	root := start(manifest, live, policy.Ignore)
	return Update{root: root, extras: extrasOf(root, policy, false)}
}

// Needed reports whether an apply would be accepted and yet leave a wrong object.
func (u Update) Needed() bool {
	return slices.ContainsFunc(u.extras, func(x extra) bool { return x.fate == added || x.fate == outdated || x.fate == released })
}

// Patch returns the update as a JSON merge patch. It holds no live value but those in the lists that it changes.
func (u Update) Patch() map[string]any {
	live, _ := u.root.live.(map[string]any)
	entries, _ := runtime.DeepCopyJSONValue(managedFields(live)).([]any)
	gone := &mask{}
	for i, x := range u.extras {
		removed := (x.fate == leaving || x.fate == added || x.fate == outdated) != slices.Contains(u.reversed, i)
		if removed {
			gone.add(x.steps)
		}
		// What the server sets again to the same value would keep its owner.
		if removed || x.fate == released {
			disown(entries, x.elements)
		}
	}
	merged, _ := u.root.merged(gone).(map[string]any)
	if len(entries) > 0 {
		merged = edit(merged, []string{"metadata"}, func(metadata map[string]any) { metadata["managedFields"] = entries })
	}
	return mergePatch(live, merged)
}

func disown(entries []any, elements []string) {
	for _, item := range entries {
		entry, _ := item.(map[string]any)
		if set, ok := entry["fieldsV1"].(map[string]any); ok {
			subtract(set, elements)
		}
	}
}

// subtract takes a field out of a set, with the parents that held nothing else: an emptied set would claim its whole field.
func subtract(set map[string]any, elements []string) (found bool) {
	below, found := set[elements[0]].(map[string]any)
	if found && len(elements) > 1 {
		if !subtract(below, elements[1:]) {
			return false
		}
		if len(below) > 1 || len(below) == 1 && below["."] == nil {
			return true
		}
	}
	delete(set, elements[0])
	return found
}

// merged returns the manifest's value, with what the live one has besides but for what is gone.
func (c cursor) merged(gone *mask) any {
	if c.live == nil {
		return c.want
	}
	switch c.shape() {
	case byField:
		want := c.want.(map[string]any)
		live, _ := c.live.(map[string]any)
		out := map[string]any{}
		for name, value := range live {
			if rest := gone.at(name).strip(value); want[name] == nil && (gone.at(name) == nil || !empty(rest)) {
				out[name] = rest
			}
		}
		for name, value := range want {
			if value != nil {
				out[name] = c.field(name).merged(gone.at(name))
			}
		}
		return out
	case byKey:
		return c.mergedItems(gone)
	case byValue:
		out := slices.Clone(c.want.([]any))
		items, _ := c.liveItems()
		for i, item := range items {
			if item.want == nil && !gone.item(i).covers() {
				out = append(out, item.live)
			}
		}
		return out
	}
	return c.want
}

// mergedItems has the manifest's items in their order. Each of the others stays behind the item that it follows now.
func (c cursor) mergedItems(gone *mask) []any {
	live, _ := c.live.([]any)
	items := c.items()
	paired := make([]bool, len(live))
	for _, item := range items {
		if item.live != nil {
			paired[item.index] = true
		}
	}
	out := []any{}
	othersFrom := func(i int) {
		for ; i < len(live) && !paired[i]; i++ {
			if !gone.item(i).covers() {
				out = append(out, live[i])
			}
		}
	}
	othersFrom(0)
	for _, item := range items {
		if item.live == nil {
			out = append(out, item.want)
			continue
		}
		out = append(out, item.merged(gone.item(item.index)))
		othersFrom(item.index + 1)
	}
	return out
}

func mergePatch(from, to map[string]any) map[string]any {
	patch := maps.Clone(to)
	for name, old := range from {
		before, wasMap := old.(map[string]any)
		after, isMap := to[name].(map[string]any)
		switch {
		case equal(old, to[name]):
			delete(patch, name)
		case wasMap && isMap:
			patch[name] = mergePatch(before, after)
		default:
			patch[name] = to[name]
		}
	}
	return patch
}
