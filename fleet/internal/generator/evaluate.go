package generator

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// evaluate returns a generator's parameter sets. The scope holds the parameters of the earlier
// children of the matrices around it. What is returned is shared: never change it.
func (p *evaluation) evaluate(ctx context.Context, n *node, scope params) ([]params, error) {
	if n.result != nil {
		return *n.result, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	spec, key, err := n.resolve(scope)
	if err != nil {
		return nil, err
	}
	var rows []params
	switch {
	case spec.Matrix != nil:
		rows, err = p.matrix(ctx, n, scope)
	case spec.Merge != nil:
		rows, err = p.merge(ctx, n, spec.Merge.MergeKeys, scope)
	default:
		rows, err = p.leaf(ctx, n, spec, key, scope)
	}
	if err != nil {
		return nil, err
	}
	if p.work += len(rows) + 1; p.work > maxWork {
		return nil, fmt.Errorf("%s: the set's generators make more than the limit of %d parameter sets on the way; narrow them with selectors", n.path, maxWork)
	}
	if rows, err = selectRows(rows, spec.Selector); err != nil {
		return nil, fmt.Errorf("%s.selector: %w", n.path[:strings.LastIndexByte(n.path, '.')], err)
	}
	if !n.dependent {
		n.result = &rows
	}
	return rows, nil
}

// resolve fills the scope into a generator's settings. Equal settings have the same key.
func (n *node) resolve(scope params) (spec *v1alpha1.Generator, key string, err error) {
	if n.settings.Constant() {
		return &n.spec, "", nil
	}
	rendered, err := n.settings.Render(scope)
	if err != nil {
		return nil, "", err
	}
	data, err := json.Marshal(rendered)
	if err != nil {
		return nil, "", err
	}
	spec = &v1alpha1.Generator{}
	if err := json.Unmarshal(data, spec); err != nil {
		return nil, "", fmt.Errorf("%s: %w", n.path, err)
	}
	return spec, string(data), nil
}

func (p *evaluation) leaf(ctx context.Context, n *node, spec *v1alpha1.Generator, key string, scope params) (rows []params, err error) {
	rows, ok := n.fetched[key]
	if !ok {
		if rows, err = p.fetch(ctx, n, spec); err != nil {
			return nil, fmt.Errorf("%s: %w", n.path, err)
		}
		if len(rows) > maxApps {
			return nil, fmt.Errorf("%s: %d parameter sets are more than the limit of %d", n.path, len(rows), maxApps)
		}
		n.fetched[key] = rows
	}
	if rows, err = p.addValues(rows, n.values, scope); err != nil {
		return nil, err
	}
	if spec.Clusters != nil && spec.Clusters.FlatList {
		clusters := make([]any, len(rows))
		for i, row := range rows {
			clusters[i] = row
		}
		return []params{{"clusters": clusters}}, nil
	}
	return rows, nil
}

func (p *evaluation) fetch(ctx context.Context, n *node, spec *v1alpha1.Generator) ([]params, error) {
	switch {
	case spec.List != nil:
		return p.list(spec.List)
	case spec.Clusters != nil:
		return p.clusters(spec.Clusters)
	case spec.Git != nil:
		return p.git(ctx, spec.Git)
	case spec.SCMProvider != nil:
		return p.repositories(ctx, spec.SCMProvider, p.oldest(n))
	case spec.PullRequest != nil:
		return p.pullRequests(ctx, spec.PullRequest, p.oldest(n))
	case spec.Plugin != nil:
		return p.plugin(ctx, spec.Plugin, p.oldest(n))
	}
	return p.decisions(ctx, spec.ClusterDecisionResource)
}
