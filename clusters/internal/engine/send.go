package engine

import (
	"context"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/fields"
	"flotilla.dev/flotilla/clusters/internal/mark"
)

// creatable is the dry run of a creation. The server validates before it looks for a namesake.
func (p *pass) creatable(ctx context.Context, t *task) error {
	client, err := p.client(ctx, t.key.Ref, t.version())
	if err != nil {
		return err
	}
	options := metav1.CreateOptions{DryRun: dryRunOption(true), FieldManager: v1alpha1.FieldManager, FieldValidation: t.validation()}
	if _, err = client.Create(ctx, p.stamped(t, t.body.Object), options); apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// send applies or replaces an object. Unless it is a dry run, it does so only if the object is
// still as live has it, or still absent.
func (p *pass) send(ctx context.Context, t *task, live *unstructured.Unstructured, dry bool) (*unstructured.Unstructured, error) {
	client, err := p.client(ctx, t.key.Ref, t.version())
	if err != nil {
		return nil, err
	}
	body, err := p.bodyFor(ctx, t, live)
	if err != nil {
		return nil, err
	}
	replace := p.replaces(t, live)
	if replace && dry {
		// A replacement must name a version, and a dry run has no retry for a stale one.
		if live, err = p.get(ctx, t.Ref, t.version()); err != nil {
			return nil, err
		}
		replace = live != nil
	}
	if live != nil && (!dry || replace) {
		body.SetUID(live.GetUID())
		body.SetResourceVersion(live.GetResourceVersion())
	} else if !dry {
		// The server ignores the version if the object is absent, and else finds it stale.
		body.SetResourceVersion("1")
	}
	if replace {
		body.SetFinalizers(append(body.GetFinalizers(), missing(live.GetFinalizers(), body.GetFinalizers())...))
		return client.Update(ctx, body, metav1.UpdateOptions{DryRun: dryRunOption(dry), FieldManager: v1alpha1.FieldManager, FieldValidation: t.validation()})
	}
	options := metav1.ApplyOptions{DryRun: dryRunOption(dry), FieldManager: v1alpha1.FieldManager, Force: true}
	for {
		accepted, err := client.Apply(ctx, body.GetName(), body, options)
		if err == nil {
			return accepted, nil
		}
		var mended bool
		if body.Object, mended = fields.WithoutNulls(body.Object, err.Error()); !mended && t.options.SkipValidation {
			body.Object, mended = fields.WithoutUndeclared(body.Object, err.Error())
		}
		if !mended {
			return nil, err
		}
	}
}

// missing returns the items of from that list lacks.
func missing(from, list []string) []string {
	return slices.DeleteFunc(from, func(item string) bool { return slices.Contains(list, item) })
}

func (t *task) validation() string {
	if t.options.SkipValidation {
		return metav1.FieldValidationIgnore
	}
	return metav1.FieldValidationStrict
}

func dryRunOption(dry bool) []string {
	if dry {
		return []string{metav1.DryRunAll}
	}
	return nil
}

// bodyFor returns the manifest as it is to be sent, with the live values of the ignored fields.
func (p *pass) bodyFor(ctx context.Context, t *task, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	respect := t.options.Respect
	if p.op.Heal {
		respect = directive.RespectAll
	}
	if live == nil || t.Hook || t.ignore.Empty() || respect == directive.RespectNone {
		return p.stamped(t, t.body.Object), nil
	}
	if isSecret(t.Ref) {
		var err error
		if live, err = p.get(ctx, t.Ref, t.version()); live == nil {
			return p.stamped(t, t.body.Object), err
		}
	}
	return p.stamped(t, fields.Keep(t.body.Object, live.Object, t.ignore, respect == directive.RespectAll)), nil
}

// stamped returns a manifest under the task's identity and mark. Only its metadata is its own.
func (p *pass) stamped(t *task, manifest map[string]any) *unstructured.Unstructured {
	body := &unstructured.Unstructured{Object: maps.Clone(manifest)}
	body.Object["metadata"] = runtime.DeepCopyJSONValue(manifest["metadata"])
	body.SetName(t.key.Ref.Name)
	body.SetNamespace(t.key.Ref.Namespace)
	mark.Stamp(body, p.Hub, p.app.Name, p.op.Number)
	if t.Hook {
		// It fails only if the annotations are no map, which the server then says.
		_ = unstructured.SetNestedField(body.Object, p.runName(t.key.Phase, p.op.Attempt), "metadata", "annotations", v1alpha1.AnnotationHookRun)
	}
	if t.guarded() {
		body.SetFinalizers(append(body.GetFinalizers(), v1alpha1.FinalizerHook))
	}
	return body
}
