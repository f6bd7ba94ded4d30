package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// derivedKinds hold nothing of their own: the cluster makes them from other objects.
var derivedKinds = map[string]bool{
	"Event": true, "Event.events.k8s.io": true, "Endpoints": true, "PodMetrics.metrics.k8s.io": true,
	"PackageManifest.packages.operators.coreos.com": true,
}

// furniture is what the cluster puts into every namespace.
var furniture = map[string]bool{
	"ServiceAccount default": true, "ConfigMap kube-root-ca.crt": true,
	"ConfigMap openshift-service-ca.crt": true, "ConfigMap istio-ca-root-cert": true,
}

// checkVacant lets a Namespace or a CRD go only if nothing else would go with it, or a person has
// confirmed that. What cannot be listed counts as occupied.
func (p *pass) checkVacant(ctx context.Context, container *unstructured.Unstructured) error {
	if err := p.trespass(ctx, container); err != nil || p.approved() {
		return err
	}
	ref := mark.Ref(container)
	var occupant *unstructured.Unstructured
	err := p.contents(ctx, container, "", func(obj *unstructured.Unstructured) bool {
		trivial := plan.IsNamespace(ref) && (p.ownedWithin(obj) || furniture[obj.GetKind()+" "+obj.GetName()])
		if !trivial && !terminating(obj) && !p.spent(obj) {
			occupant = obj
		}
		return occupant == nil
	})
	switch {
	case occupant != nil:
		return awaitConfirmation(fmt.Sprintf("%s, which still holds %s", ref, mark.Ref(occupant)))
	case err != nil:
		return awaitConfirmation(fmt.Sprintf("%s, %s", ref, clip(err.Error())))
	}
	return nil
}

// ownedWithin reports whether all of an object's owners are in its namespace, and so are judged in its
// place. What a cluster-scoped object keeps there is in no other way accounted for.
func (e *Engine) ownedWithin(obj *unstructured.Unstructured) bool {
	owners := obj.GetOwnerReferences()
	return len(owners) > 0 && !slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool {
		resource, err := e.Conn.Lookup(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind().WithVersion(""))
		return err != nil || !resource.Namespaced
	})
}

// contents calls visit for the objects in a Namespace, or of a CRD's kind, until it returns false.
func (e *Engine) contents(ctx context.Context, container *unstructured.Unstructured, selector string, visit func(*unstructured.Unstructured) bool) error {
	defined, _ := plan.Defines(container)
	namespace := ""
	if plan.IsNamespace(mark.Ref(container)) {
		namespace = container.GetName()
	}
	resources := e.Conn.Resources()
	if len(resources) == 0 {
		return errors.New("whose contents are not known")
	}
	if namespace == "" && len(e.Conn.Versions(defined)) == 0 {
		// Objects stay stored while no version of their kind is served.
		return errors.New("whose kind is not served, so that its objects cannot be listed")
	}
	more := true
	for _, resource := range resources {
		kind := resource.GroupVersion().WithKind(resource.Kind).GroupKind()
		if inside := kind == defined || namespace != "" && resource.Namespaced && !derivedKinds[kind.String()]; !inside || !more {
			continue
		}
		err := e.list(ctx, resource, namespace, selector, func(obj *unstructured.Unstructured) bool {
			more = visit(obj)
			return more
		})
		if err != nil {
			return fmt.Errorf("whose %s cannot be listed: %w", resource.Resource, err)
		}
	}
	return nil
}

// list calls visit for the objects of a kind until it returns false.
func (e *Engine) list(ctx context.Context, resource connect.Resource, namespace, selector string, visit func(*unstructured.Unstructured) bool) error {
	const pageSize = 100
	options := metav1.ListOptions{Limit: pageSize, LabelSelector: selector}
	for {
		page, err := e.Conn.Acting.Resource(resource.GroupVersionResource).Namespace(namespace).List(ctx, options)
		if apierrors.IsNotFound(err) {
			return nil
		}
		if err != nil {
			return err
		}
		for i := range page.Items {
			if !visit(&page.Items[i]) {
				return nil
			}
		}
		if options.Continue = page.GetContinue(); options.Continue == "" {
			return nil
		}
	}
}
