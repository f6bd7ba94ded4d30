package fields

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"sync/atomic"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/internal/jq"
)

// Rules is an app's ignoreDifferences, compiled.
type Rules []rule

type rule struct {
	v1alpha1.IgnoreDifference
	Ignore
}

// Ignore names the fields of one object whose live values are no drift.
type Ignore struct {
	pointers [][]string
	queries  []*query
	managers []string
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

// Compile checks an app's ignoreDifferences.
func Compile(list []v1alpha1.IgnoreDifference) (Rules, error) {
	rules := make(Rules, len(list))
	for i, given := range list {
		r := rule{given, Ignore{managers: given.ManagedFieldsManagers}}
		for _, pointer := range given.JSONPointers {
			if !strings.HasPrefix(pointer, "/") {
				return nil, fmt.Errorf("spec.ignoreDifferences[%d].jsonPointers: %q must start with a slash, as in /spec/replicas", i, pointer)
			}
			steps := strings.Split(pointer[1:], "/")
			for n, step := range steps {
				steps[n] = unescapePointer.Replace(step)
			}
			r.pointers = append(r.pointers, steps)
		}
		for _, expression := range given.JQPathExpressions {
			q := &query{field: fmt.Sprintf("spec.ignoreDifferences[%d].jqPathExpressions: %.200q", i, expression)}
			var err error
			if q.selector, err = jq.Compile(expression); err != nil {
				return nil, fmt.Errorf("%s: %w", q.field, err)
			}
			r.queries = append(r.queries, q)
		}
		rules[i] = r
	}
	return rules, nil
}

// For gathers the rules that select an object.
func (rules Rules) For(ref v1alpha1.ObjectRef) Ignore {
	var all Ignore
	for _, r := range rules {
		group, _ := path.Match(r.Group, ref.Group)
		kind, _ := path.Match(r.Kind, ref.Kind)
		if group && kind && (r.Name == "" || r.Name == ref.Name) && (r.Namespace == "" || r.Namespace == ref.Namespace) {
			all.pointers = append(all.pointers, r.pointers...)
			all.queries = append(all.queries, r.queries...)
			all.managers = append(all.managers, r.managers...)
		}
	}
	return all
}

// Empty reports whether nothing is ignored.
func (ig Ignore) Empty() bool { return len(ig.pointers)+len(ig.queries)+len(ig.managers) == 0 }

func (ig Ignore) mask(obj map[string]any) *mask {
	if len(ig.pointers)+len(ig.queries) == 0 {
		return nil
	}
	m := &mask{}
	for _, pointer := range ig.pointers {
		m.add(pointer)
	}
	// Check has told of a query that goes over a limit.
	_ = ig.addMatches(m, obj)
	return m
}

// Check fails if a jq expression goes over a limit on a manifest, so that it is not known what to ignore.
func (ig Ignore) Check(manifest map[string]any) error { return ig.addMatches(&mask{}, manifest) }

func (ig Ignore) addMatches(m *mask, obj map[string]any) error {
	if len(ig.queries) == 0 {
		return nil
	}
	input := jq.Input(obj)
	var failures []error
	for _, q := range ig.queries {
		paths, err := q.paths(input)
		failures = append(failures, err)
		for _, steps := range paths {
			found := make([]string, len(steps))
			for i, step := range steps {
				found[i] = fmt.Sprint(step)
			}
			m.add(found)
		}
	}
	return errors.Join(failures...)
}

// query is one jq expression of a rule.
type query struct {
	field    string
	selector *jq.Selector
	// failure spares the app's other objects an expression that has gone over a limit.
	failure atomic.Pointer[error]
}

func (q *query) paths(input any) ([]jq.Path, error) {
	if failure := q.failure.Load(); failure != nil {
		return nil, *failure
	}
	paths, err := q.selector.Paths(input)
	if err != nil {
		err = fmt.Errorf("%s: %w", q.field, err)
		q.failure.Store(&err)
	}
	return paths, err
}
