package kube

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
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
	"flotilla.dev/flotilla/clusters/internal/fields"
)

// Request brings one object to its manifest.
type Request struct {
	Client dynamic.ResourceInterface
	// Body is the manifest. Live is nil if there is no object. Unless it is a dry run, the object is
	// written only if it is still as Live has it, or still absent.
	Body, Live *unstructured.Unstructured
	Policy     fields.Policy
	// SkipValidation drops unknown fields in place of refusing them.
	SkipValidation bool
	DryRun         bool
}

func (r Request) validation() string {
	if r.SkipValidation {
		return metav1.FieldValidationIgnore
	}
	return metav1.FieldValidationStrict
}

func (r Request) dryRun() []string {
	if r.DryRun {
		return []string{metav1.DryRunAll}
	}
	return nil
}

func (r Request) requireLive(body *unstructured.Unstructured) {
	body.SetUID(r.Live.GetUID())
	body.SetResourceVersion(r.Live.GetResourceVersion())
}

// Replace updates the object whole, but for its finalizers and a count of replicas that the manifest lacks.
func (r Request) Replace(ctx context.Context) (*unstructured.Unstructured, error) {
	r.requireLive(r.Body)
	if r.Policy.Scalable {
		r.Body.Object = fields.KeepReplicas(r.Body.Object, r.Live.Object)
	}
	r.Body.SetFinalizers(append(r.Body.GetFinalizers(), missing(r.Live.GetFinalizers(), r.Body.GetFinalizers())...))
	return r.Client.Update(ctx, r.Body, metav1.UpdateOptions{DryRun: r.dryRun(), FieldManager: v1alpha1.FieldManager, FieldValidation: r.validation()})
}

// Apply writes the object by an apply where that does it, and else by a creation or a patch. It reports which.
func (r Request) Apply(ctx context.Context) (accepted *unstructured.Unstructured, applied bool, err error) {
	switch {
	case r.DryRun:
	case r.Live != nil:
		r.requireLive(r.Body)
	default:
		// The server ignores the version if the object is absent, and else finds it stale.
		r.Body.SetResourceVersion("1")
	}
	if r.Live == nil {
		if accepted, err = r.apply(ctx); !unmergeable(err) {
			return accepted, true, err
		}
		r.Body.SetResourceVersion("")
		if accepted, err = r.Create(ctx); apierrors.IsAlreadyExists(err) {
			err = apierrors.NewConflict(schema.GroupResource{Resource: r.Body.GetKind()}, r.Body.GetName(), errors.New("it was created meanwhile"))
		}
		return accepted, false, err
	}
	update := fields.NewUpdate(r.Body.Object, r.Live.Object, r.Policy)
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
	dry := r
	dry.DryRun = true
	var trouble error
	update, found := update.Resolve(refusedFields(err), func(update fields.Update) bool {
		if trouble != nil {
			return false
		}
		_, err := dry.patch(ctx, update)
		if err != nil && (!syncerr.Rejected(err) || syncerr.WebhookDown(err)) {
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

func (r Request) apply(ctx context.Context) (*unstructured.Unstructured, error) {
	body := &unstructured.Unstructured{Object: r.Body.Object}
	options := metav1.ApplyOptions{DryRun: r.dryRun(), FieldManager: v1alpha1.FieldManager, Force: true}
	for {
		accepted, err := r.Client.Apply(ctx, body.GetName(), body, options)
		if err == nil {
			return accepted, nil
		}
		var mended bool
		if body.Object, mended = fields.WithoutNulls(body.Object, err.Error()); !mended && r.SkipValidation {
			body.Object, mended = fields.WithoutUndeclared(body.Object, err.Error())
		}
		if !mended {
			return nil, err
		}
	}
}

// Create is a plain creation.
func (r Request) Create(ctx context.Context) (*unstructured.Unstructured, error) {
	return r.Client.Create(ctx, r.Body, metav1.CreateOptions{DryRun: r.dryRun(), FieldManager: v1alpha1.FieldManager, FieldValidation: r.validation()})
}

func (r Request) patch(ctx context.Context, update fields.Update) (*unstructured.Unstructured, error) {
	patch := &unstructured.Unstructured{Object: update.Patch()}
	if !r.DryRun {
		r.requireLive(patch)
	}
	data, err := json.Marshal(patch.Object)
	if err != nil {
		return nil, err
	}
	options := metav1.PatchOptions{DryRun: r.dryRun(), FieldManager: v1alpha1.FieldManager, FieldValidation: r.validation()}
	accepted, err := r.Client.Patch(ctx, r.Body.GetName(), types.MergePatchType, data, options)
	if apierrors.IsNotFound(err) {
		return nil, apierrors.NewConflict(schema.GroupResource{Resource: r.Body.GetKind()}, r.Body.GetName(), errors.New("it was deleted meanwhile"))
	}
	return accepted, withoutQuotedObject(err)
}

// unmergeable reports whether an apply was refused for a list with two items of one key, or with an item
// that has none. Every other way of writing takes such a list.
func unmergeable(err error) bool {
	return err != nil && syncerr.Mentions(err, "duplicate entries for key", "associative list with keys")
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
