package generator

import (
	"fmt"
	"maps"
	"slices"

	"flotilla.dev/flotilla/fleet/internal/generator/expand"
)

// value is an entry of a generator's values.
type value struct {
	key      string
	template expand.Template
	// ofScope is the template with missing keys as errors, where there is a scope to try it on.
	ofScope expand.Template
}

func (c compiler) compileValues(n *node, written any, scoped bool) error {
	values, _ := written.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		v, path := value{key: key}, fmt.Sprintf("%s.values[%s]", n.path, key)
		var err error
		if v.template, err = c.engine.Compile(path, values[key]); err != nil {
			return err
		}
		if scoped && !v.template.Constant() {
			n.dependent = true
			if v.ofScope, err = c.strict.Compile(path, values[key]); err != nil {
				return err
			}
		}
		n.values = append(n.values, v)
	}
	return nil
}

func (p *evaluation) addValues(rows []params, values []value, scope params) ([]params, error) {
	if len(values) == 0 {
		return rows, nil
	}
	added := make([]params, len(rows))
	for i, row := range rows {
		texts := make(map[string]string, len(values))
		for _, v := range values {
			text, err := p.renderValue(v, row, scope)
			if err != nil {
				return nil, err
			}
			texts[v.key], _ = text.(string)
		}
		if err := p.reserve(entryBytes * (len(row) + len(texts))); err != nil {
			return nil, err
		}
		added[i] = maps.Clone(row)
		maps.Copy(added[i], p.shape(params{"values": texts}))
	}
	return added, nil
}

// renderValue gives what Argo CD's two rounds of expansion give, in one: the scope's parameters win,
// except in a Go template that needs others too.
func (p *evaluation) renderValue(v value, own, scope params) (any, error) {
	if v.ofScope.Constant() {
		return v.template.Render(own)
	}
	if !p.set.Spec.GoTemplate {
		return v.template.Render(overlay(own, scope))
	}
	if text, err := v.ofScope.Render(scope); err == nil {
		return text, nil
	}
	return v.template.Render(overlay(scope, own))
}
