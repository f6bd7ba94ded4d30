// Package kube reads and writes single objects of one cluster for the sync engine. It knows nothing of
// apps and operations, and tells the cache of what it has written.
package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/cache"
	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
	"flotilla.dev/flotilla/clusters/internal/fields"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// ConflictRetries is how often a write is tried again at once on an object that keeps changing.
const ConflictRetries = 5

// Client reads from the cache or the server. Its requests are made as the user in their context.
type Client struct {
	Conn  *connect.Conn
	Cache *cache.Cache
}

// Resource returns the client for an object's kind. An empty version is the preferred one.
func (c *Client) Resource(ctx context.Context, ref v1alpha1.ObjectRef, version string) (dynamic.ResourceInterface, error) {
	if err := c.Conn.Allows(ref); err != nil {
		return nil, syncerr.Refuse("%w", err)
	}
	resource, err := c.Conn.APIs.Resolve(ctx, plan.Kind(ref).WithVersion(version))
	if err != nil {
		return nil, err
	}
	if resource.Namespaced != (ref.Namespace != "") {
		return nil, syncerr.WaitFor(syncerr.Soon, "the kind of %s, whose scope has only now become known", ref)
	}
	return c.Conn.Acting.Resource(resource.GroupVersionResource).Namespace(ref.Namespace), nil
}

// Get asks the server, and returns nil for an object that is absent. Secret values are in the clear.
func (c *Client) Get(ctx context.Context, ref v1alpha1.ObjectRef, version string) (*unstructured.Unstructured, error) {
	client, err := c.Resource(ctx, ref, version)
	if syncerr.IsWait(err) {
		return nil, nil // No object has an identity of the wrong scope.
	}
	if err != nil {
		return nil, err
	}
	obj, err := client.Get(ctx, ref.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return obj, err
}

// Fresh is Get in the cache's form, for which an object of a kind that is not served is absent.
func (c *Client) Fresh(ctx context.Context, ref v1alpha1.ObjectRef, version string) (*unstructured.Unstructured, error) {
	obj, err := c.Get(ctx, ref, version)
	if obj == nil {
		if syncerr.NotServed(err) {
			err = nil
		}
		return nil, err
	}
	return c.Redacted(obj), nil
}

// Cached reads the cache. For an object that was applied before, that also notices a stripped label.
func (c *Client) Cached(ctx context.Context, ref v1alpha1.ObjectRef, version string, applied bool) (*unstructured.Unstructured, error) {
	if applied {
		return c.Cache.Expect(ctx, ref, version)
	}
	return c.Cache.Get(ctx, ref, version)
}

// Redacted returns an object in the form of the cache. Only a Secret is copied for that.
func (c *Client) Redacted(obj *unstructured.Unstructured) *unstructured.Unstructured {
	if plan.IsSecret(mark.Ref(obj)) {
		return c.Cache.Redact(obj)
	}
	return obj
}

// Namespaces returns the client for Namespaces, even in a cluster that is confined to a few.
func (c *Client) Namespaces() dynamic.ResourceInterface {
	return c.Conn.Acting.Resource(corev1.SchemeGroupVersion.WithResource("namespaces"))
}

// Pages calls visit for each page of a list until it returns false.
func (c *Client) Pages(ctx context.Context, resource connect.Resource, namespace, selector string, visit func(*unstructured.UnstructuredList) bool) error {
	const pageSize = 100
	for options := (metav1.ListOptions{Limit: pageSize, LabelSelector: selector}); ; {
		page, err := c.Conn.Acting.Resource(resource.GroupVersionResource).Namespace(namespace).List(ctx, options)
		if err != nil {
			return err
		}
		if options.Continue = page.GetContinue(); !visit(page) || options.Continue == "" {
			return nil
		}
	}
}

// List returns the objects of a kind that keep accepts.
func (c *Client) List(ctx context.Context, kind schema.GroupKind, namespace, selector string, keep func(*unstructured.Unstructured) bool) ([]*unstructured.Unstructured, error) {
	resource, err := c.Conn.APIs.Lookup(kind.WithVersion(""))
	if err != nil {
		return nil, err
	}
	return c.list(ctx, resource, namespace, selector, keep)
}

func (c *Client) list(ctx context.Context, resource connect.Resource, namespace, selector string, keep func(*unstructured.Unstructured) bool) (found []*unstructured.Unstructured, err error) {
	err = c.Pages(ctx, resource, namespace, selector, func(page *unstructured.UnstructuredList) bool {
		for _, item := range page.Items {
			if keep(&item) {
				found = append(found, &item)
			}
		}
		return true
	})
	if apierrors.IsNotFound(err) {
		return found, nil
	}
	return found, err
}

// derivedKinds hold nothing of their own: the cluster makes them from other objects.
var derivedKinds = map[string]bool{
	"Event": true, "Event.events.k8s.io": true, "Endpoints": true, "PodMetrics.metrics.k8s.io": true,
	"PackageManifest.packages.operators.coreos.com": true,
}

// Contents returns those objects in a Namespace, or of a CRD's kind, that keep accepts. After an error it returns what it has.
func (c *Client) Contents(ctx context.Context, container *unstructured.Unstructured, selector string, keep func(*unstructured.Unstructured) bool) (found []*unstructured.Unstructured, err error) {
	defined, _ := plan.Defines(container)
	namespace := ""
	if plan.IsNamespace(mark.Ref(container)) {
		namespace = container.GetName()
	}
	resources := c.Conn.APIs.Resources()
	if len(resources) == 0 {
		return nil, errors.New("its contents are not known")
	}
	if namespace == "" && len(c.Conn.APIs.Versions(defined)) == 0 {
		// Objects stay stored while no version of their kind is served.
		return nil, errors.New("its kind is not served, so that its objects cannot be listed")
	}
	for _, resource := range resources {
		kind := resource.GroupVersionKind().GroupKind()
		if kind == defined || namespace != "" && resource.Namespaced && !derivedKinds[kind.String()] {
			objects, err := c.list(ctx, resource, namespace, selector, keep)
			if found = append(found, objects...); err != nil {
				return found, fmt.Errorf("its %s cannot be listed: %w", resource.Resource, err)
			}
		}
	}
	return found, nil
}

// OwnedWithin reports whether all of an object's owners are in its namespace, and so are judged in its
// place. What a cluster-scoped object keeps there is in no other way accounted for.
func (c *Client) OwnedWithin(obj *unstructured.Unstructured) bool {
	owners := obj.GetOwnerReferences()
	return len(owners) > 0 && !slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool {
		resource, err := c.Conn.APIs.Lookup(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind().WithVersion(""))
		return err != nil || !resource.Namespaced
	})
}

// Pods lists the pods of a Job or a Pod. live is nil once the hook is gone.
func (c *Client) Pods(ctx context.Context, ref v1alpha1.ObjectRef, live *unstructured.Unstructured) ([]corev1.Pod, error) {
	options := metav1.ListOptions{LabelSelector: "job-name=" + ref.Name}
	if plan.IsPod(ref) {
		options = metav1.ListOptions{FieldSelector: "metadata.name=" + ref.Name}
	} else if live != nil {
		if selector, _, _ := unstructured.NestedStringMap(live.Object, "spec", "selector", "matchLabels"); len(selector) > 0 {
			options.LabelSelector = labels.FormatLabels(selector)
		}
	}
	list, err := c.Conn.Acting.Resource(corev1.SchemeGroupVersion.WithResource("pods")).Namespace(ref.Namespace).List(ctx, options)
	if err != nil {
		return nil, err
	}
	var pods corev1.PodList
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(list.UnstructuredContent(), &pods)
	return pods.Items, err
}

// PatchMetadata sets one field of an object's metadata, if the object is still as given.
func (c *Client) PatchMetadata(ctx context.Context, obj *unstructured.Unstructured, field string, value any) (*unstructured.Unstructured, error) {
	client, err := c.Resource(ctx, mark.Ref(obj), obj.GroupVersionKind().Version)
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

// ShareReplicas gives a workload's count a second field manager, which stands for whoever had set it.
func (c *Client) ShareReplicas(ctx context.Context, workload *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	client, err := c.Resource(ctx, mark.Ref(workload), workload.GroupVersionKind().Version)
	if err != nil {
		return nil, err
	}
	count := &unstructured.Unstructured{Object: fields.KeepReplicas(map[string]any{"spec": map[string]any{}}, workload.Object)}
	count.SetGroupVersionKind(workload.GroupVersionKind())
	count.SetName(workload.GetName())
	count.SetUID(workload.GetUID())
	shared, err := client.Apply(ctx, workload.GetName(), count, metav1.ApplyOptions{FieldManager: v1alpha1.FieldManager + "-replicas"})
	if apierrors.IsConflict(err) {
		return workload, nil // An autoscaler has taken it meanwhile.
	}
	return shared, err
}

// Delete deletes an object, if it is still as given.
func (c *Client) Delete(ctx context.Context, obj *unstructured.Unstructured, propagation metav1.DeletionPropagation) error {
	ref, uid, resourceVersion := mark.Ref(obj), obj.GetUID(), obj.GetResourceVersion()
	client, err := c.Resource(ctx, ref, obj.GroupVersionKind().Version)
	if err != nil {
		return err
	}
	err = client.Delete(ctx, ref.Name, metav1.DeleteOptions{
		Preconditions:     &metav1.Preconditions{UID: &uid, ResourceVersion: &resourceVersion},
		PropagationPolicy: &propagation,
	})
	if err == nil || apierrors.IsNotFound(err) {
		c.Cache.Deleted(ref, uid)
		return nil
	}
	return err
}

// Retry calls write, and after a conflict again with what the object has become.
// It is done once the object is gone, or another has its name.
func (c *Client) Retry(ctx context.Context, obj *unstructured.Unstructured, write func(*unstructured.Unstructured) error) error {
	uid := obj.GetUID()
	for try := 0; ; try++ {
		err := write(obj)
		if apierrors.IsNotFound(err) {
			return nil
		}
		if !apierrors.IsConflict(err) || try == ConflictRetries {
			return err
		}
		if obj, err = c.Fresh(ctx, mark.Ref(obj), obj.GroupVersionKind().Version); obj == nil || obj.GetUID() != uid {
			return err
		}
	}
}

// Release takes the finalizer off a hook.
func (c *Client) Release(ctx context.Context, hook *unstructured.Unstructured) error {
	return c.Retry(ctx, hook, func(hook *unstructured.Unstructured) error {
		if !mark.Held(hook) {
			return nil
		}
		released, err := c.PatchMetadata(ctx, hook, "finalizers", missing(hook.GetFinalizers(), []string{v1alpha1.FinalizerHook}))
		if err == nil {
			c.Cache.Wrote(released)
		}
		return err
	})
}

// Discard deletes a hook, or an object that is to be created anew. Its pods go in the background.
func (c *Client) Discard(ctx context.Context, obj *unstructured.Unstructured) error {
	if err := c.Release(ctx, obj); err != nil {
		return err
	}
	return c.Retry(ctx, obj, func(obj *unstructured.Unstructured) error {
		return c.Delete(ctx, obj, metav1.DeletePropagationBackground)
	})
}

// missing returns the items of from that list lacks.
func missing(from, list []string) []string {
	return slices.DeleteFunc(from, func(item string) bool { return slices.Contains(list, item) })
}
