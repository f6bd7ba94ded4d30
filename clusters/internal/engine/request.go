package engine

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/fields"
)

// request brings one object to its manifest: by an apply where that does it, and else by a creation or a patch.
type request struct {
	client dynamic.ResourceInterface
	// body is the manifest, with the UID and version that the write depends on. live is nil if there is no object.
	body, live *unstructured.Unstructured
	policy     fields.Policy
	validation string
	dry        bool
}

// do also reports whether it was an apply that wrote the object.
func (r request) do(ctx context.Context) (accepted *unstructured.Unstructured, applied bool, err error) {
	if r.live == nil {
		if accepted, err = r.apply(ctx); !unmergeable(err) {
			return accepted, true, err
		}
		accepted, err = r.create(ctx)
		return accepted, false, err
	}
	update := fields.NewUpdate(r.body.Object, r.live.Object, r.policy)
	if applied = !update.Needed(); applied {
		accepted, err = r.apply(ctx)
	}
	if !applied || unmergeable(err) {
		applied = false
		accepted, err = r.patch(ctx, update)
	}
	if !apierrors.IsInvalid(err) {
		return accepted, applied, err
	}
	trial := r
	trial.dry = true
	var trouble error
	update, found := update.Resolve(refusedFields(err), func(update fields.Update) bool {
		if trouble != nil {
			return false
		}
		_, err := trial.patch(ctx, update)
		if err != nil && (!rejected(err) || webhookDown(err)) {
			trouble = err
		}
		return err == nil
	})
	switch {
	case trouble != nil:
		return nil, false, trouble
	case !found:
		return nil, false, err
	}
	accepted, err = r.patch(ctx, update)
	return accepted, false, err
}

func (r request) apply(ctx context.Context) (*unstructured.Unstructured, error) {
	body := &unstructured.Unstructured{Object: r.body.Object}
	options := metav1.ApplyOptions{DryRun: dryRunOption(r.dry), FieldManager: v1alpha1.FieldManager, Force: true}
	for {
		accepted, err := r.client.Apply(ctx, body.GetName(), body, options)
		if err == nil {
			return accepted, nil
		}
		var mended bool
		if body.Object, mended = fields.WithoutNulls(body.Object, err.Error()); !mended && r.validation == metav1.FieldValidationIgnore {
			body.Object, mended = fields.WithoutUndeclared(body.Object, err.Error())
		}
		if !mended {
			return nil, err
		}
	}
}

func (r request) create(ctx context.Context) (*unstructured.Unstructured, error) {
	r.body.SetResourceVersion("")
	return r.client.Create(ctx, r.body, metav1.CreateOptions{DryRun: dryRunOption(r.dry), FieldManager: v1alpha1.FieldManager, FieldValidation: r.validation})
}

func (r request) patch(ctx context.Context, update fields.Update) (*unstructured.Unstructured, error) {
	patch := &unstructured.Unstructured{Object: update.Patch()}
	if !r.dry {
		patch.SetUID(r.live.GetUID())
		patch.SetResourceVersion(r.live.GetResourceVersion())
	}
	data, err := json.Marshal(patch.Object)
	if err != nil {
		return nil, err
	}
	options := metav1.PatchOptions{DryRun: dryRunOption(r.dry), FieldManager: v1alpha1.FieldManager, FieldValidation: r.validation}
	accepted, err := r.client.Patch(ctx, r.body.GetName(), types.MergePatchType, data, options)
	if apierrors.IsNotFound(err) {
		return nil, apierrors.NewConflict(schema.GroupResource{Resource: r.body.GetKind()}, r.body.GetName(), errors.New("it was deleted meanwhile"))
	}
	return accepted, withoutQuotedObject(err)
}

// unmergeable reports whether an apply was refused for a list with two items of one key, or with an item
// that has none. Every other way of writing takes such a list.
func unmergeable(err error) bool {
	return err != nil && mentions(err, "duplicate entries for key", "associative list with keys")
}

func causesOf(err error) []metav1.StatusCause {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && status.ErrStatus.Details != nil {
		return status.ErrStatus.Details.Causes
	}
	return nil
}

func refusedFields(err error) []string {
	var names []string
	for _, cause := range causesOf(err) {
		names = append(names, cause.Field)
	}
	return names
}

// withoutQuotedObject shortens the refusal of a patch that does not fit the schema. It quotes the
// whole patched object, and so the live values of a Secret.
func withoutQuotedObject(err error) error {
	for _, cause := range causesOf(err) {
		if cause.Field != "patch" {
			continue
		}
		text := strings.TrimPrefix(cause.Message, "Invalid value: ")
		if object, err := strconv.QuotedPrefix(text); err == nil {
			return apierrors.NewBadRequest(strings.TrimPrefix(text[len(object):], ": "))
		}
		return apierrors.NewBadRequest("the manifest does not fit the schema of its kind")
	}
	return err
}
