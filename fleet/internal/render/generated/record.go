package generated

import (
	"fmt"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Begin returns the record with which the render of an app's charts starts.
func (r Record) Begin() Record {
	r.Values = slices.Clone(r.Values)
	for i := range r.Values {
		r.Values[i].Recent, r.Values[i].Unused = !r.Values[i].Unused, true
	}
	return r
}

// MaxUnused is how many values a record keeps for objects that have left the app's charts.
const MaxUnused = 500

// End returns the record to store once all charts are rendered. It fails if a new rotation names what is not there.
func End(state *State) (Record, error) {
	record, r := state.Record, rotationOf(state)
	for _, selector := range r.only {
		if r.open && r.first && !slices.ContainsFunc(record.Values, func(v Value) bool {
			return !v.Unused && v.Rotation == r.stamp && slices.ContainsFunc(v.Places, func(p Place) bool { return names(selector, p) })
		}) {
			return Record{}, fmt.Errorf("the annotation %s names %q, which holds no generated value that can be rotated: write NAME or NAME/KEY of an object that a chart of the app renders",
				v1alpha1.AnnotationRotate, selector)
		}
	}
	unused := 0
	record.Values = slices.DeleteFunc(slices.Clone(record.Values), func(v Value) bool {
		if v.Unused {
			unused++
		}
		return v.Unused && unused > MaxUnused
	})
	record.Rotation = r.stamp
	return record, nil
}

// with returns the record with new values in front, and without those that they replace.
func (r Record) with(t *trace, values map[*call]Value, sources map[*call]source) Record {
	var all []Value
	replaced := map[*Value]bool{}
	for _, c := range t.calls {
		v, ok := values[c]
		if !ok {
			continue
		}
		v.Position, v.InLoop, v.Places = c.position, c.inLoop, nil
		for _, s := range c.sites() {
			v.Places = append(v.Places, s.Place)
		}
		if entry := sources[c].entry; entry != nil {
			replaced[entry] = true
			// An object that has left may come back after the others that hold the value have gone.
			for _, p := range entry.Places {
				if !t.fields[Place{Object: p.Object, Path: p.Path}] && !slices.Contains(v.Places, p) {
					v.Places = append(v.Places, p)
				}
			}
		}
		all = append(all, v)
	}
	for i := range r.Values {
		if !replaced[&r.Values[i]] {
			all = append(all, r.Values[i])
		}
	}
	r.Values = all
	return r
}
