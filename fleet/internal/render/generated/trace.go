package generated

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// call is a call whose result depends on chance.
type call struct {
	class    class
	position string
	inLoop   bool
	// value marks the result, and key a certificate's private key.
	value, key *marker
	// parents made its arguments, and children took its result.
	parents, children []*call
	// hashed says that a hash lies on the way to it, and mixed that more than one value went into that hash.
	hashed, mixed bool
	// names are those that a certificate is asked for. They are empty if chance has a part in them.
	names string

	// twin is the call that this one repeats, where a template is included again for its checksum.
	twin *call
	// kept says that the result is to outlast the render.
	kept bool
}

// trace is a render with markers for values.
type trace struct {
	markers markers
	calls   []*call
	// byPosition has several positions for a call if the same edit is made of a value twice.
	byPosition map[string]*call
	edits      map[string]*call
	// faithful says that the markers are real values, for a chart that accepts no others.
	faithful bool

	objects []*unstructured.Unstructured
	ids     []v1alpha1.ObjectRef
	// sites are in the order of the text, and fields holds the Object and Path of every field.
	sites  []*site
	fields map[Place]bool
}

func newTrace(chart Chart, namespace string, lookup lookupFunc, faithful bool) (t *trace, err error) {
	t = &trace{byPosition: map[string]*call{}, edits: map[string]*call{}, fields: map[Place]bool{}, faithful: faithful}
	if t.objects, err = chart(newInterceptor(t.handle, lookup)); err != nil {
		return nil, err
	}
	for i, object := range t.objects {
		id := IDOf(object, namespace)
		id.Namespace, id.Name = t.markers.blanked(id.Namespace), t.markers.blanked(id.Name)
		t.ids = append(t.ids, id)
		t.locateIn(i)
	}
	t.classify()
	return t, nil
}

func (t *trace) handle(in invocation) []reflect.Value {
	var taken []*marker
	texts := in.texts()
	for _, text := range texts {
		taken = append(taken, t.markers.in(text)...)
	}
	if in.class == hash || in.class == edit {
		return t.follow(in, taken)
	}
	made, size, out := t.invent(in)
	if out != nil {
		return out
	}
	c := t.add(in, taken)
	c.value = t.mark(c, made.text, size)
	switch {
	case in.function == "genPrivateKey":
		c.value.pem = "PRIVATE KEY"
	case in.class == certificate:
		c.value.pem = "CERTIFICATE"
		if names := namesAskedFor(in); len(t.markers.in(names)) == 0 {
			c.names = names
		}
		if strings.HasSuffix(in.function, "WithKey") {
			made.key = texts[len(texts)-1]
		} else {
			c.key = t.mark(c, made.key, 0)
			c.key.pem = "PRIVATE KEY"
		}
	}
	return in.returning(made)
}

// invent returns a call's markers and the size of its real result, or else what the function fails with.
func (t *trace) invent(in invocation) (made result, size int, failure []reflect.Value) {
	// These take a tenth of a second and more.
	if slow := in.class == certificate || in.function == "genPrivateKey" || in.function == "bcrypt"; slow && !t.faithful {
		return result{newMarkerText(32), newMarkerText(32)}, 0, nil
	}
	out := in.run()
	made, ok := resultOf(out)
	if !ok || made.text == "" {
		return made, 0, out
	}
	size = len(made.text)
	switch in.function {
	case "randAlphaNum", "randAlpha", "randAscii", "shuffle":
		if !t.faithful {
			made.text = newMarkerText(size)
		}
	case "randNumeric":
		// A chart may count up to a number, so it gets no longer one. YAML would drop a leading zero.
		made.text = strings.Replace(made.text[:1], "0", "1", 1) + made.text[1:]
	}
	return made, size, nil
}

// follow makes a value of its own out of a result that hides some of the markers that went into it.
func (t *trace) follow(in invocation, taken []*marker) []reflect.Value {
	out := in.run()
	made, ok := resultOf(out)
	// A text with spaces is a file or a sentence, and keeping it whole would hold back the user's changes.
	// Nor has an edit that changed nothing used its arguments.
	prose := strings.ContainsAny(made.text, " \n") && in.function != "b64dec"
	if len(taken) == 0 || !ok || made.text == "" || prose || (in.function != "urlquery" && slices.Contains(in.texts(), made.text)) {
		return out
	}
	if in.function == "urlquery" && made.text == taken[0].text {
		// It would change a real value, though not the marker.
		made.text = newMarkerText(len(made.text))
	}
	shown := t.markers.in(made.text)
	if c := t.edits[made.text]; c != nil && !slices.Contains(taken, c.value) {
		t.byPosition[in.position] = c
		return in.returning(result{text: c.value.text})
	}
	if !slices.ContainsFunc(taken, func(m *marker) bool { return !slices.Contains(shown, m) }) {
		return out
	}
	c, text := t.add(in, taken), made.text
	if len(text) < shortestMarker && !t.faithful && strings.Trim(text, "0123456789") != "" {
		text = newMarkerText(0)
	}
	c.value, t.edits[made.text] = t.mark(c, text, len(made.text)), c
	if in.class == hash {
		c.hashed, c.mixed = true, c.mixed || !slices.Contains(in.texts(), taken[0].text)
	}
	return in.returning(result{text: text})
}

func (t *trace) add(in invocation, taken []*marker) *call {
	c := &call{class: in.class, position: in.position, inLoop: inLoop()}
	for _, m := range taken {
		if parent := m.call; !slices.Contains(c.parents, parent) {
			c.parents, parent.children = append(c.parents, parent), append(parent.children, c)
			c.hashed, c.mixed = c.hashed || parent.hashed, c.mixed || parent.mixed
		}
	}
	t.calls, t.byPosition[in.position] = append(t.calls, c), c
	return c
}

func (t *trace) mark(c *call, text string, size int) *marker {
	m := &marker{text: text, call: c, size: size}
	t.markers.add(m)
	return m
}

func (t *trace) locateIn(index int) {
	if len(t.calls) == 0 {
		return
	}
	for _, f := range fieldsOf(t.objects[index]) {
		place := Place{Object: t.ids[index], Path: t.markers.blanked(f.path)}
		t.fields[place] = true
		matches := t.markers.find(f.text, deepestEncoding)
		// A short number is too common to be sought anywhere else.
		if m := t.markers.byText[f.text]; m != nil && f.secret {
			matches = []match{{end: len(f.text), marker: m}}
		}
		locate(f.text, matches, f.list, nil, func(m *marker, layers []layer) {
			s := &site{Place: place, marker: m, object: t.objects[index], index: index, field: f, layers: layers}
			for _, l := range layers {
				s.Label, s.Above = s.Label+l.label, s.Above+l.above
			}
			t.sites, m.sites = append(t.sites, s), append(m.sites, s)
			slices.SortStableFunc(m.sites, func(a, b *site) int { return cmp.Compare(a.rank(), b.rank()) })
		})
	}
}

// held returns the sites of the values that are kept.
func (t *trace) held() []*site {
	return slices.DeleteFunc(slices.Clone(t.sites), func(s *site) bool { return !s.marker.call.kept })
}
