package install

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// fieldManager also tells which objects an earlier install made.
const fieldManager = "flotilla-install"

// Apply applies the namespace and then objects, none of them unless the hub accepts all.
func Apply(ctx context.Context, c client.Client, namespace string, objects []*unstructured.Unstructured, say func(string)) error {
	own := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": namespace}}}
	if err := apply(ctx, c, own); err != nil {
		return err
	}
	for _, object := range objects {
		if err := apply(ctx, c, object, client.DryRunAll); err != nil {
			return err
		}
	}
	for _, object := range objects {
		if err := apply(ctx, c, object); err != nil {
			return err
		}
		say(fmt.Sprintf("applied %s %s", object.GetKind(), object.GetName()))
	}
	return revoke(ctx, c, namespace, objects, say)
}

func apply(ctx context.Context, c client.Client, object *unstructured.Unstructured, options ...client.ApplyOption) error {
	options = append(options, client.FieldOwner(fieldManager), client.ForceOwnership)
	if err := c.Apply(ctx, client.ApplyConfigurationFromUnstructured(object.DeepCopy()), options...); err != nil {
		return fmt.Errorf("apply %s %s: %w", object.GetKind(), object.GetName(), err)
	}
	return nil
}

// revoke deletes what an earlier install made and this one's values leave out, above all rights.
func revoke(ctx context.Context, c client.Client, namespace string, wanted []*unstructured.Unstructured, say func(string)) error {
	optional := []schema.GroupVersionKind{
		rbacv1.SchemeGroupVersion.WithKind("ClusterRoleBinding"), rbacv1.SchemeGroupVersion.WithKind("RoleBinding"),
		{Group: "networking.k8s.io", Version: "v1", Kind: "NetworkPolicy"},
	}
	for _, kind := range optional {
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(kind)
		if err := c.List(ctx, &list, client.MatchingLabels{"app.kubernetes.io/name": "flotilla"}); err != nil {
			return fmt.Errorf("look for a %s that is no longer wanted: %w", kind.Kind, err)
		}
		for _, old := range list.Items {
			same := func(o *unstructured.Unstructured) bool {
				return o.GetKind() == kind.Kind && client.ObjectKeyFromObject(o) == client.ObjectKeyFromObject(&old)
			}
			if slices.ContainsFunc(wanted, same) || !madeFor(&old, namespace) {
				continue
			}
			if err := c.Delete(ctx, &old); client.IgnoreNotFound(err) != nil {
				return fmt.Errorf("delete %s %s: %w", kind.Kind, old.GetName(), err)
			}
			say(fmt.Sprintf("deleted %s %s", kind.Kind, old.GetName()))
		}
	}
	return nil
}

func madeFor(object *unstructured.Unstructured, namespace string) bool {
	installed := false
	for _, entry := range object.GetManagedFields() {
		installed = installed || entry.Manager == fieldManager
	}
	owner := object.GetNamespace()
	if subjects, _, _ := unstructured.NestedSlice(object.Object, "subjects"); len(subjects) > 0 {
		subject, _ := subjects[0].(map[string]any)
		owner, _ = subject["namespace"].(string)
	}
	return installed && owner == namespace
}

// Await waits until every replica runs the applied spec and is ready.
func Await(ctx context.Context, c client.Client, namespace string, say func(string)) error {
	last := ""
	err := wait.PollUntilContextCancel(ctx, 500*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		var replicas appsv1.StatefulSet
		if err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "flotilla"}, &replicas); err != nil {
			if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
				return false, err
			}
			return false, nil
		}
		status, want := replicas.Status, *replicas.Spec.Replicas
		if now := fmt.Sprintf("%d of %d replicas are updated, and %d ready", status.UpdatedReplicas, want, status.ReadyReplicas); now != last {
			last = now
			say(now)
		}
		return status.ObservedGeneration == replicas.Generation && status.UpdatedReplicas == want && status.ReadyReplicas == want, nil
	})
	if err != nil {
		return fmt.Errorf("%s; see kubectl --namespace %s describe pods: %w", last, namespace, err)
	}
	return nil
}
