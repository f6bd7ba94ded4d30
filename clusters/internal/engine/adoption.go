package engine

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/fields"
)

// annotationPredecessor on an app names one more field manager to take over from. It is Argo CD's.
const annotationPredecessor = "argocd.argoproj.io/client-side-apply-migration-manager"

// succeed takes over the fields of an object that has just been applied. The second apply removes
// what the predecessors had in their manifest and flotilla has not.
func (p *pass) succeed(ctx context.Context, t *task, accepted *unstructured.Unstructured, from fields.Predecessors) (*unstructured.Unstructured, error) {
	var released map[string]any
	if from != nil {
		var err error
		if released, err = p.helmManifest(ctx, accepted, &p.helmReleases); err != nil {
			return nil, err
		}
	}
	entries := fields.Adopt(accepted.Object, from, released)
	if entries == nil {
		return accepted, nil
	}
	adopted, err := p.patchMetadata(ctx, accepted, "managedFields", entries)
	if err != nil {
		return nil, fmt.Errorf("take over its fields: %w", err)
	}
	return p.send(ctx, t, adopted, false)
}

// skipHooksOfAdoption runs no hook for an app that is new to flotilla and already in the cluster,
// exactly as rendered: nothing is being deployed.
func (p *pass) skipHooksOfAdoption(ctx context.Context, all []*task) error {
	var hooks, ordinary []*task
	for _, t := range all {
		if t.Hook {
			hooks = append(hooks, t)
		} else {
			ordinary = append(ordinary, t)
		}
	}
	if len(p.app.Inventory)+len(p.op.Results) > 0 || len(hooks) == 0 || p.empty ||
		slices.ContainsFunc(ordinary, func(t *task) bool { return p.workOf(t.key) != change }) {
		return nil
	}
	err := each(ctx, ordinary, func(ctx context.Context, t *task) error {
		live, err := p.get(ctx, t.Ref, t.version())
		if err != nil {
			return err
		}
		accepted, err := p.dryRun(ctx, t)
		if err == nil && (live == nil || accepted == nil || !reflect.DeepEqual(content(live), content(accepted))) {
			return refuse("%s would change", t.Ref)
		}
		return err
	})
	if rejected(err) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, t := range hooks {
		result := t.result("", "not run: the app was taken over unchanged")
		result.HookPhase = v1alpha1.OperationSucceeded
		p.ledger.record(result)
		p.attempt.work.set(t.key, nothing)
	}
	return nil
}

// content is an object without its metadata and status.
func content(obj *unstructured.Unstructured) map[string]any {
	rest := maps.Clone(obj.Object)
	delete(rest, "metadata")
	delete(rest, "status")
	return rest
}
