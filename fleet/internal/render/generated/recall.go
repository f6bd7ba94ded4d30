package generated

import (
	"cmp"
	"fmt"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// source is the earlier value of a kept call.
type source struct {
	// old is nil if the value is to be made anew.
	old *Value
	// entry is what the record has for the same place.
	entry *Value
	// selected says that the open rotation covers the call, and due that the cluster has yet to get its new value.
	selected, due bool
	// foreign says that the cluster has a value that the record does not know.
	foreign bool
}

// deployed is an object as some earlier sync left it.
type deployed struct {
	texts map[string]string
	stamp string
}

// recall finds the earlier value of each kept call: in the cluster, in the record, or in former objects.
func recall(t *trace, record Record, live, former map[v1alpha1.ObjectRef]deployed, r rotation, restoring bool) map[*call]source {
	sites := t.held()
	recorded := recordedAt(sites, record)
	inLive, inFormer := readAt(sites, live, recorded), readAt(sites, former, nil)
	byPosition := map[string][]*Value{}
	for i, v := range record.Values {
		byPosition[v.Position] = append(byPosition[v.Position], &record.Values[i])
	}
	sources := map[*call]source{}
	for _, c := range t.calls {
		if !c.kept {
			continue
		}
		s := source{selected: r.selects(c)}
		for _, at := range c.sites() {
			s.entry = cmp.Or(s.entry, recorded[at].entry)
			object, exists := live[at.Object]
			s.due = s.due || (s.selected && exists && r.outdates(object.stamp))
		}
		entry := cmp.Or(s.entry, moved(c, t, byPosition[c.position]))
		if !c.shown() {
			s.entry = entry
		}
		inCluster := valueIn(c, inLive, func(at *site) bool { return !s.selected || !r.outdates(live[at.Object].stamp) })
		earlier := valueIn(c, inFormer, func(*site) bool { return !s.selected })
		if inCluster != nil && entry != nil && string(inCluster.Text) == string(entry.Text) {
			inCluster.Rotation = entry.Rotation
			if len(inCluster.Key) == 0 {
				inCluster.Key = entry.Key
			}
		} else {
			s.foreign = inCluster != nil
		}
		if entry != nil && s.selected && entry.Rotation != r.stamp {
			entry = nil
		}
		if s.old = cmp.Or(inCluster, entry, earlier); restoring {
			s.old = cmp.Or(entry, earlier, inCluster)
		}
		sources[c] = s
	}
	return sources
}

// claim is a value that may be a site's. No two sites get the value of one spot.
type claim struct {
	reading
	site  *site
	entry *Value
}

func assign(claims []claim) map[*site]claim {
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(b.score, a.score) })
	assigned, taken := map[*site]claim{}, map[string]bool{}
	for _, c := range claims {
		if _, done := assigned[c.site]; !done && !taken[c.spot] {
			assigned[c.site], taken[c.spot] = c, true
		}
	}
	return assigned
}

func recordedAt(sites []*site, record Record) map[*site]claim {
	type spot struct{ value, place int }
	spots := map[Place][]spot{}
	for i, v := range record.Values {
		for j, p := range v.Places {
			p.Above = ""
			spots[p] = append(spots[p], spot{i, j})
		}
	}
	var claims []claim
	for _, s := range sites {
		for _, at := range spots[Place{Object: s.Object, Path: s.Path, Label: s.Label}] {
			entry := &record.Values[at.value]
			claims = append(claims, claim{reading{spot: fmt.Sprint(at), score: likeness(s.Above, entry.Places[at.place].Above)}, s, entry})
		}
	}
	return assign(claims)
}

func readAt(sites []*site, objects map[v1alpha1.ObjectRef]deployed, recorded map[*site]claim) map[*site]claim {
	var claims []claim
	for _, s := range sites {
		known := ""
		if entry := recorded[s].entry; entry != nil {
			known = string(entry.Text)
		}
		for _, r := range s.read(objects[s.Object].texts[s.Path], known) {
			r.spot = fmt.Sprint(s.Object, s.Path, r.spot)
			claims = append(claims, claim{reading: r, site: s})
		}
	}
	return assign(claims)
}

// valueIn returns the call's value from the plainest of its sites that may be used and has one.
func valueIn(c *call, found map[*site]claim, usable func(*site) bool) *Value {
	first := func(m *marker) []byte {
		for _, s := range m.sites {
			if text := found[s].text; text != "" && usable(s) {
				return []byte(text)
			}
		}
		return nil
	}
	v := &Value{Text: first(c.value)}
	if v.Text == nil {
		return nil
	}
	if c.key != nil {
		v.Key = first(c.key)
	}
	return v
}

// moved returns the value that the same call gave before its object was renamed or the text around it
// changed, or that a call gave which shows nowhere. In a loop the same call may now be for somebody else.
func moved(c *call, t *trace, samePosition []*Value) *Value {
	for _, v := range samePosition {
		if !c.shown() && len(v.Places) == 0 {
			return v
		}
		if c.inLoop || v.InLoop || !v.Recent {
			continue
		}
		for _, s := range c.sites() {
			if slices.ContainsFunc(v.Places, func(p Place) bool {
				return p.Path == s.Path && p.Object.Kind == s.Object.Kind && (p.Object == s.Object || !slices.Contains(t.ids, p.Object))
			}) {
				return v
			}
		}
	}
	return nil
}
