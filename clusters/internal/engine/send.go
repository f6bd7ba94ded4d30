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
	policy := t.policy(p.ledger.entry(t.Ref))
	policy.Scalable, policy.KeepIgnored = p.Conn.HasScale(body.GroupVersionKind()), p.respect(t) == directive.RespectAll
	if replace {
		if policy.Scalable {
			body.Object = fields.KeepReplicas(body.Object, live.Object)
		}
		body.SetFinalizers(append(body.GetFinalizers(), missing(live.GetFinalizers(), body.GetFinalizers())...))
		return client.Update(ctx, body, metav1.UpdateOptions{DryRun: dryRunOption(dry), FieldManager: v1alpha1.FieldManager, FieldValidation: t.validation()})
	}
	accepted, applied, err := request{client: client, body: body, live: live, policy: policy, validation: t.validation(), dry: dry}.do(ctx)
	if err != nil || applied || dry {
		return accepted, err
	}
	return p.claimFields(ctx, t.object, body, accepted)
}

// claimFields gives an object that was created or patched the field ownership of one that was applied.
// If someone edits it meanwhile, it is returned as it was written, so that the edit is seen as drift.
func (e *Engine) claimFields(ctx context.Context, o *object, body, written *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	digest := func(obj *unstructured.Unstructured) string {
		return fields.Deviate(o.comparedWith(obj), obj.Object, o.ignore).Digest()
	}
	first := e.redacted(written)
	err := e.persist(ctx, first, func(obj *unstructured.Unstructured) error {
		entries := fields.Claim(obj.Object, body.Object)
		if entries == nil || digest(obj) != digest(first) {
			return nil
		}
		claimed, err := e.patchMetadata(ctx, obj, "managedFields", entries)
		if err == nil {
			written = claimed
		}
		return err
	})
	return written, err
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

func (p *pass) respect(t *task) directive.Respect {
	if p.op.Heal {
		return directive.RespectAll
	}
	return t.options.Respect
}

// bodyFor returns the manifest as it is to be sent, with the live values of the ignored fields.
func (p *pass) bodyFor(ctx context.Context, t *task, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	manifest, respect := t.sentOver(live), p.respect(t)
	if live == nil || t.Hook || t.ignore.Empty() || respect == directive.RespectNone {
		return p.stamped(t, manifest), nil
	}
	if isSecret(t.Ref) {
		var err error
		if live, err = p.get(ctx, t.Ref, t.version()); live == nil {
			return p.stamped(t, manifest), err
		}
	}
	return p.stamped(t, fields.Keep(manifest, live.Object, t.ignore, respect == directive.RespectAll)), nil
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
