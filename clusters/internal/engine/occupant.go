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
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/deletion"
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

// settleContainer takes the verdict on a Namespace or a CRD, by what else would go with it. What
// cannot be listed counts as occupied. It does nothing for other objects.
func (r *removal) settleContainer(ctx context.Context, left *leftover) error {
	if !plan.IsContainer(left.entry.ObjectRef) {
		return nil
	}
	var lost loss
	if !terminating(left.live) {
		if err := r.pass.trespass(ctx, left.live); is[refusal](err) {
			left.facts.Forbidden = err.Error()
		} else if err != nil {
			return err
		}
		if lost = r.occupants(ctx, left); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	left.facts.Occupants = lost.what
	r.settle(left, lost)
	return nil
}

// occupants returns what a container holds besides the objects of this removal, claims first. If one of
// those still waits, it notes that in the container's facts.
func (r *removal) occupants(ctx context.Context, container *leftover) loss {
	p := r.pass
	own := make(map[types.UID]*leftover, len(r.doomed))
	for _, left := range r.doomed {
		own[left.live.GetUID()] = left
	}
	var claims, ownedClaims, others []*unstructured.Unstructured
	err := p.contents(ctx, container.live, "", func(obj *unstructured.Unstructured) bool {
		inNamespace := plan.IsNamespace(container.entry.ObjectRef)
		switch left := own[obj.GetUID()]; {
		case terminating(obj):
		case left != nil:
			if left.verdict.Waits() && container.facts.HoldsWaiting == "" {
				container.facts.HoldsWaiting = fmt.Sprintf("it holds %s, which waits", left.entry.ObjectRef)
			}
		case inNamespace && p.ownedWithin(obj):
			if holdsData(obj) {
				ownedClaims = append(ownedClaims, obj)
			}
		case inNamespace && furniture[obj.GetKind()+" "+obj.GetName()], r.expendable(obj):
		case holdsData(obj):
			claims = append(claims, obj)
		default:
			others = append(others, obj)
		}
		return true
	})
	switch {
	case err != nil:
		return loss{what: "it may hold objects: " + clip(err.Error())}
	case len(claims)+len(others) == 0:
		return loss{}
	}
	return lossOf("it still holds %s", slices.Concat(claims, ownedClaims, others))
}

// expendable reports whether an object that is in no inventory may go with its Namespace or CRD: a
// spent hook, a scratch claim, or by a person's word the claim of one of the app's StatefulSets.
func (r *removal) expendable(obj *unstructured.Unstructured) bool {
	p := r.pass
	if p.spent(obj) {
		return r.byHand || !holdsData(obj)
	}
	if _, applied := mark.Of(obj); applied || !deletion.IsClaim(mark.Ref(obj)) || keepsForEver(obj) {
		return false
	}
	return deletion.Disposable(obj) || r.byHand && len(p.ledger.where(func(set v1alpha1.ObjectResult) bool {
		_, named := deletion.ClaimTemplate(obj.GetName(), set.Name)
		return named && set.Status == v1alpha1.ResultPruned && deletion.IsStatefulSet(set.ObjectRef) && set.Namespace == obj.GetNamespace()
	})) > 0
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
		return errors.New("its contents are not known")
	}
	if namespace == "" && len(e.Conn.Versions(defined)) == 0 {
		// Objects stay stored while no version of their kind is served.
		return errors.New("its kind is not served, so that its objects cannot be listed")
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
			return fmt.Errorf("its %s cannot be listed: %w", resource.Resource, err)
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
