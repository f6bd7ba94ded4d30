package engine

import (
	"context"
	"encoding/json"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/mark"
)

// patchMetadata sets one field of an object's metadata, if the object is still as given.
func (e *Engine) patchMetadata(ctx context.Context, obj *unstructured.Unstructured, field string, value any) (*unstructured.Unstructured, error) {
	client, err := e.client(ctx, mark.Ref(obj), version(obj))
	if err != nil {
		return nil, err
	}
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{
		"uid": obj.GetUID(), "resourceVersion": obj.GetResourceVersion(), field: value,
	}})
	if err != nil {
		return nil, err
	}
	return client.Patch(ctx, obj.GetName(), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: v1alpha1.FieldManager})
}

// remove deletes an object, if it is still as given.
func (e *Engine) remove(ctx context.Context, obj *unstructured.Unstructured, propagation metav1.DeletionPropagation) error {
	ref, uid, resourceVersion := mark.Ref(obj), obj.GetUID(), obj.GetResourceVersion()
	client, err := e.client(ctx, ref, version(obj))
	if err != nil {
		return err
	}
	err = client.Delete(ctx, ref.Name, metav1.DeleteOptions{
		Preconditions:     &metav1.Preconditions{UID: &uid, ResourceVersion: &resourceVersion},
		PropagationPolicy: &propagation,
	})
	if err == nil || apierrors.IsNotFound(err) {
		e.Cache.Deleted(ref, uid)
		return nil
	}
	return err
}

// persist calls write, and after a conflict again with what the object has become.
// It is done once the object is gone, or another has its name.
func (e *Engine) persist(ctx context.Context, obj *unstructured.Unstructured, write func(*unstructured.Unstructured) error) error {
	uid := obj.GetUID()
	for try := 0; ; try++ {
		err := write(obj)
		if apierrors.IsNotFound(err) {
			return nil
		}
		if !apierrors.IsConflict(err) || try == conflictRetries {
			return err
		}
		if obj, err = e.fresh(ctx, mark.Ref(obj), version(obj)); obj == nil || obj.GetUID() != uid {
			return err
		}
	}
}

func held(obj *unstructured.Unstructured) bool {
	return slices.Contains(obj.GetFinalizers(), v1alpha1.FinalizerHook)
}

// release takes the finalizer off a hook.
func (e *Engine) release(ctx context.Context, hook *unstructured.Unstructured) error {
	return e.persist(ctx, hook, func(hook *unstructured.Unstructured) error {
		if !held(hook) {
			return nil
		}
		released, err := e.patchMetadata(ctx, hook, "finalizers", missing(hook.GetFinalizers(), []string{v1alpha1.FinalizerHook}))
		if err == nil {
			e.Cache.Wrote(released)
		}
		return err
	})
}

// discard deletes a hook, or an object that is to be created anew. Its pods go in the background.
func (e *Engine) discard(ctx context.Context, obj *unstructured.Unstructured) error {
	if err := e.release(ctx, obj); err != nil {
		return err
	}
	return e.persist(ctx, obj, func(obj *unstructured.Unstructured) error {
		return e.remove(ctx, obj, metav1.DeletePropagationBackground)
	})
}
