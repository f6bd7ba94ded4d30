package generated

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// replay is the render that counts: each kept call gives its earlier value if that still fits.
type replay struct {
	trace   *trace
	sources map[*call]source
	// now is zero if no certificate is renewed for its age.
	now     time.Time
	results map[*call]result
	// again says that an authority must be made anew, since it has to sign and its key is lost.
	again bool
}

func (r *replay) run(chart Chart, lookup lookupFunc) ([]*unstructured.Unstructured, error) {
	for {
		r.results, r.again = map[*call]result{}, false
		objects, err := chart(newInterceptor(r.handle, lookup))
		if r.again {
			continue
		}
		if err != nil {
			return nil, err
		}
		return objects, r.check(objects)
	}
}

func (r *replay) handle(in invocation) []reflect.Value {
	c := r.trace.byPosition[in.position]
	if c != nil && c.twin != nil {
		c = c.twin
	}
	if c == nil || !c.kept {
		return in.run()
	}
	made, done := r.results[c]
	if !done {
		made, done = r.earlier(c, in)
	}
	if !done {
		r.replaceKeylessIssuer(c, in)
		out := in.run()
		if made, done = resultOf(out); !done {
			return out
		}
	}
	r.results[c] = made
	return in.returning(made)
}

func (r *replay) earlier(c *call, in invocation) (result, bool) {
	v := r.sources[c].old
	if v == nil {
		return result{}, false
	}
	old := result{string(v.Text), string(v.Key)}
	if strings.HasSuffix(in.function, "WithKey") {
		if old.key = ""; !c.opaque() {
			old.key = in.args[len(in.args)-1].String()
		}
	}
	if c.class == certificate {
		// The object that holds it is not written again, so the others must go on agreeing with it.
		if slices.ContainsFunc(c.sites(), (*site).installedOnce) && parseCertificate(old.text) != nil {
			return old, true
		}
		if keyLost := old.key == "" && c.key != nil && len(c.key.sites) > 0; keyLost || (!r.now.IsZero() && aged(old.text, r.now)) {
			return result{}, false
		}
	}
	return old, fits(old, in, c.opaque())
}

func (r *replay) replaceKeylessIssuer(c *call, in invocation) {
	if issuer, signed := issuerOf(in); !signed || issuer.key != "" {
		return
	}
	for _, parent := range c.parents {
		if s := r.sources[parent]; parent.class == certificate && s.old != nil {
			s.old = nil
			r.sources[parent], r.again = s, true
		}
	}
}

var (
	plainValue = regexp.MustCompile(`^[\w+/=][\w+/=.@-]*$`)
	layout     = regexp.MustCompile(`\s|\\n`)
)

// check refuses a render in which a value from the cluster has not arrived whole. A template that does
// not quote it would otherwise change it, or let whoever can edit a Secret write the app's manifests.
func (r *replay) check(objects []*unstructured.Unstructured) error {
	for _, s := range r.trace.held() {
		c := s.marker.call
		value := r.results[c].text
		if s.marker == c.key {
			value = r.results[c].key
		}
		if !r.sources[c].foreign || plainValue.MatchString(value) || len(s.layers) > 1 || strings.Contains(s.Path, blank) {
			continue
		}
		var text string
		if len(objects) == len(r.trace.objects) {
			text = layout.ReplaceAllString(textsOf(objects[s.index])[s.Path], "")
		}
		if !slices.ContainsFunc(spellings(value), func(spelling string) bool { return strings.Contains(text, layout.ReplaceAllString(spelling, "")) }) {
			return fmt.Errorf("the chart does not quote %s of %s %s, so it cannot keep the value that the cluster has: quote it in the template, set it in the values, or run flotilla app rotate",
				strings.Join(s.field.steps, "."), s.Object.Kind, strings.ReplaceAll(s.Object.Name, blank, "*"))
		}
	}
	return nil
}
