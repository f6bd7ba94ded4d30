package engine

import (
	"context"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/fields"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// Diff returns what a sync with pruning would change, in the order of that sync.
func (e *Engine) Diff(ctx context.Context, app App) ([]ObjectDiff, error) {
	ctx = connect.As(ctx, app.User)
	// No mark carries this number, so the dry runs are those of a new operation.
	op := &Operation{Number: -1, Request: v1alpha1.SyncOperation{Prune: true}}
	t, err := e.newTarget(&app, nil, e.resolving(ctx))
	if err != nil {
		return nil, err
	}
	p := &pass{Engine: e, target: t, op: op, ledger: newLedger(&app, op), attempt: &attempt{}}
	tasks := tasksOf(p.stages(func(obj *object) bool { return !obj.Hook }, directive.Sync))
	var found table[*task, ObjectDiff]
	err = each(ctx, tasks, func(ctx context.Context, t *task) error {
		diff, err := p.diff(ctx, t)
		found.set(t, diff)
		return err
	})
	if err != nil {
		return nil, err
	}
	var diffs []ObjectDiff
	for _, t := range tasks {
		if diff, _ := found.get(t); diff.Problem != "" || !reflect.DeepEqual(diff.Live, diff.Target) {
			diffs = append(diffs, diff)
		}
	}
	r, err := pruning(ctx, p)
	for _, left := range r.doomed {
		diffs = append(diffs, present(ObjectDiff{Ref: left.entry.ObjectRef, Live: left.live}))
	}
	return diffs, err
}

func (p *pass) diff(ctx context.Context, t *task) (ObjectDiff, error) {
	diff := ObjectDiff{Ref: t.Ref, Target: p.stamped(t, t.body.Object)}
	var err error
	var accepted *unstructured.Unstructured
	if t.problem != nil {
		err = refusal{t.problem}
	} else if diff.Live, err = p.get(ctx, t.Ref, t.version()); err == nil {
		t.absent = diff.Live == nil
		if err = p.mayTake(p.app, diff.Live); err != nil {
			diff.Live = nil
		} else {
			accepted, err = p.dryRun(ctx, t)
		}
	}
	switch {
	case accepted != nil:
		diff.Target = accepted
	case err == nil:
		diff.Problem = "it would be deleted and created anew"
	case !rejected(err):
		return diff, err
	case !p.awaitsPrerequisite(t, err):
		diff.Problem = t.message(err)
	}
	return present(diff), nil
}

// awaitsPrerequisite reports whether all that is wrong is the lack of something that the sync creates.
func (p *pass) awaitsPrerequisite(t *task, err error) bool {
	if notServed(err) {
		return t.options.SkipDryRunOnMissing || slices.ContainsFunc(t.needs, func(need plan.Key) bool { return plan.IsCRD(need.Ref) })
	}
	return apierrors.IsNotFound(err) && (len(t.needs) > 0 || p.options.CreateNamespace && t.Ref.Namespace == p.app.Spec.Destination.Namespace)
}

// present leaves out what changes with every apply, and masks a Secret's values.
func present(diff ObjectDiff) ObjectDiff {
	diff.Live, diff.Target = tidy(diff.Live), tidy(diff.Target)
	if isSecret(diff.Ref) {
		maskSecrets(diff.Live, diff.Target)
	}
	return diff
}

func tidy(obj *unstructured.Unstructured) *unstructured.Unstructured {
	if obj == nil {
		return nil
	}
	obj = obj.DeepCopy()
	delete(obj.Object, "status")
	for _, path := range [][]string{
		{"managedFields"}, {"resourceVersion"}, {"generation"}, {"uid"}, {"creationTimestamp"},
		{"labels", v1alpha1.LabelManaged}, {"annotations", v1alpha1.AnnotationMark}, {"annotations", fields.LastApplied},
	} {
		unstructured.RemoveNestedField(obj.Object, append([]string{"metadata"}, path...)...)
	}
	for _, field := range []string{"labels", "annotations"} {
		if rest, _, _ := unstructured.NestedMap(obj.Object, "metadata", field); len(rest) == 0 {
			unstructured.RemoveNestedField(obj.Object, "metadata", field)
		}
	}
	return obj
}
