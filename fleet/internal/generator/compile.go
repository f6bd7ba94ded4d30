package generator

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/generator/expand"
)

// defaultIntervals holds every kind of generator, and its requeueAfterSeconds where that is unset.
var defaultIntervals = map[string]time.Duration{
	"list": 0, "clusters": 0, "git": 0, "matrix": 0, "merge": 0,
	"scmProvider": 30 * time.Minute, "pullRequest": 30 * time.Minute, "plugin": 30 * time.Minute,
	"clusterDecisionResource": 3 * time.Minute,
}

// root is one of spec.generators, with the template of its apps.
type root struct {
	node     *node
	template appTemplate
}

// node is a generator at any depth.
type node struct {
	// path ends in the generator's kind, as in spec.generators[0].matrix.
	path string
	// spec is the generator as written.
	spec     v1alpha1.Generator
	children []*node
	values   []value
	interval time.Duration
	// template is the generator's own, or nil.
	template map[string]any
	// settings is spec less its children, values and template. It is constant unless it uses the
	// parameters of a matrix's earlier children.
	settings expand.Template
	// dependent is set if anything in the node may use such parameters.
	dependent bool

	// fetched holds a leaf's parameter sets by its rendered settings, and result those of a node that is not dependent.
	fetched map[string][]params
	result  *[]params
}

// compiler parses a set's generators and templates. It reads nothing but the set.
type compiler struct {
	set    *v1alpha1.FleetSet
	engine *expand.Engine
	// strict is engine with missing keys as errors.
	strict *expand.Engine
}

func compile(set *v1alpha1.FleetSet) ([]root, error) {
	engine, err := expand.New(set.Spec.GoTemplate, set.Spec.GoTemplateOptions)
	if err != nil {
		return nil, fmt.Errorf("spec.goTemplateOptions: %w", err)
	}
	c := compiler{set, engine, engine.Strict()}
	roots := make([]root, len(set.Spec.Generators))
	for i, spec := range set.Spec.Generators {
		written, err := toObject(spec)
		if err != nil {
			return nil, err
		}
		if roots[i].node, err = c.compileNode(fmt.Sprintf("spec.generators[%d]", i), written, 0, false); err != nil {
			return nil, err
		}
		if roots[i].template, err = c.compileTemplate(roots[i].node); err != nil {
			return nil, err
		}
	}
	return roots, nil
}

// nodes lists a set's generators at all depths. A set that does not compile has none.
func nodes(set *v1alpha1.FleetSet) []*node {
	roots, _ := compile(set)
	var all []*node
	for _, r := range roots {
		all = append(all, r.node)
	}
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].children...)
	}
	return all
}

// compileNode reads one generator. It is scoped if it follows another child in a matrix, at any level above it.
func (c compiler) compileNode(path string, written map[string]any, depth int, scoped bool) (*node, error) {
	n := &node{fetched: map[string][]params{}}
	if err := Decode(written, &n.spec); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	kinds := slices.DeleteFunc(slices.Sorted(maps.Keys(written)), func(key string) bool { return key == "selector" || written[key] == nil })
	if len(kinds) != 1 {
		return nil, fmt.Errorf("%s: set exactly one of %s", path, strings.Join(slices.Sorted(maps.Keys(defaultIntervals)), ", "))
	}
	kind := kinds[0]
	body := maps.Clone(written[kind].(map[string]any))
	n.path, n.interval = path+"."+kind, defaultIntervals[kind]
	if seconds, ok := body["requeueAfterSeconds"].(float64); ok {
		n.interval = time.Duration(min(seconds, 1e9)) * time.Second
	}
	if err := n.readTemplate(body["template"], depth); err != nil {
		return nil, fmt.Errorf("%s.template: %w", n.path, err)
	}
	if err := c.compileValues(n, body["values"], scoped); err != nil {
		return nil, err
	}
	if kind == "matrix" || kind == "merge" {
		if err := c.compileChildren(n, body["generators"], depth+1, scoped); err != nil {
			return nil, err
		}
	}
	for _, key := range []string{"template", "values", "generators"} {
		delete(body, key)
	}
	if scoped {
		var err error
		if n.settings, err = c.engine.Compile(path, map[string]any{kind: body, "selector": written["selector"]}); err != nil {
			return nil, err
		}
		n.dependent = n.dependent || !n.settings.Constant()
	}
	return n, nil
}

func (c compiler) compileChildren(n *node, written any, depth int, scoped bool) error {
	children, _ := written.([]any)
	switch {
	case depth > maxDepth:
		return fmt.Errorf("%s: matrices and merges are nested more than the limit of %d deep", n.path, maxDepth)
	case len(children) == 0:
		return fmt.Errorf("%s.generators: name at least one generator", n.path)
	case n.spec.Merge != nil && len(n.spec.Merge.MergeKeys) == 0:
		return fmt.Errorf("%s.mergeKeys: name at least one parameter to merge by", n.path)
	}
	for i, item := range children {
		object, _ := item.(map[string]any)
		child, err := c.compileNode(fmt.Sprintf("%s.generators[%d]", n.path, i), object, depth, scoped || (n.spec.Matrix != nil && i > 0))
		if err != nil {
			return err
		}
		n.children = append(n.children, child)
		n.dependent = n.dependent || (scoped && child.dependent)
	}
	return nil
}

func (n *node) readTemplate(written any, depth int) error {
	var template v1alpha1.AppTemplate
	if err := Decode(written, &template); err != nil {
		return err
	}
	// Going through the type drops the empty fields that Argo CD writes out.
	object, err := toObject(template)
	if err != nil || len(object) == 0 {
		return err
	}
	if depth > 0 {
		return errors.New("a template has no effect inside a matrix or a merge; move it to the outermost generator, or remove it")
	}
	n.template = object
	return nil
}
