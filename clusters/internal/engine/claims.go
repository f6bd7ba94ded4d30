package engine

import (
	"context"
	"fmt"
	"slices"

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

// loss is what would be destroyed with an object. The zero value is nothing.
type loss struct {
	what string
	// objects are the others that would go. A confirmation covers exactly these.
	objects []*unstructured.Unstructured
}

// lossOf words a loss of other objects. format has one %s, for their names.
func lossOf(format string, objects []*unstructured.Unstructured) loss {
	const shown = 10
	if len(objects) == 0 {
		return loss{}
	}
	names := ""
	for i, obj := range objects[:min(shown, len(objects))] {
		if i > 0 {
			names += ", "
		}
		names += mark.Ref(obj).String()
	}
	return loss{fmt.Sprintf(format, names+andMore(len(objects)-shown)), objects}
}

// claimIndex finds the claims that hold data. It asks the server, because the cache sees only what
// flotilla applied, and asks once for each namespace and owner. It serves one pass and one goroutine.
type claimIndex struct {
	engine *Engine
	listed map[string][]*unstructured.Unstructured
	owners map[types.UID][]metav1.OwnerReference
}

func newClaimIndex(e *Engine) *claimIndex {
	return &claimIndex{engine: e, listed: map[string][]*unstructured.Unstructured{}, owners: map[types.UID][]metav1.OwnerReference{}}
}

func holdsData(obj *unstructured.Unstructured) bool {
	return deletion.IsClaim(mark.Ref(obj)) && deletion.Bound(obj) && !deletion.Disposable(obj) && !terminating(obj)
}

// in lists with the connection's own rights: what the app's user cannot see would go all the same.
func (c *claimIndex) in(ctx context.Context, namespace string) ([]*unstructured.Unstructured, error) {
	if claims, ok := c.listed[namespace]; ok {
		return claims, nil
	}
	resource, err := c.engine.Conn.Lookup(schema.GroupVersionKind{Kind: "PersistentVolumeClaim"})
	if err != nil {
		return nil, err
	}
	var claims []*unstructured.Unstructured
	if err := c.engine.list(connect.As(ctx, ""), resource, namespace, "", func(claim *unstructured.Unstructured) bool {
		if holdsData(claim) {
			claims = append(claims, claim)
		}
		return true
	}); err != nil {
		return nil, err
	}
	c.listed[namespace] = claims
	return claims, nil
}

// destroyedWith returns the data that the deletion of an object would destroy.
func (c *claimIndex) destroyedWith(ctx context.Context, live *unstructured.Unstructured) (loss, error) {
	ref := mark.Ref(live)
	switch {
	case deletion.Disposable(live):
		return loss{}, nil
	case holdsData(live):
		return loss{what: "it is bound to a volume, whose data would be lost"}, nil
	case deletion.IsVolume(ref):
		return loss{what: "it is a volume, whose data may be lost"}, nil
	case deletion.IsStatefulSet(ref) && deletion.DeletesClaims(live), plan.IsCustom(ref) && !ref.IsChild() && !runsOnce(ref):
	default:
		return loss{}, nil
	}
	claims, err := c.in(ctx, ref.Namespace)
	var owned []*unstructured.Unstructured
	for i := 0; i < len(claims) && err == nil; i++ {
		// A StatefulSet's controller may not have written the owner yet.
		goes := deletion.IsStatefulSet(ref) && deletion.MadeBy(live, claims[i].GetName())
		if !goes {
			goes, err = c.descends(ctx, claims[i].GetNamespace(), claims[i].GetOwnerReferences(), live.GetUID(), ownerDepth)
		}
		if goes {
			owned = append(owned, claims[i])
		}
	}
	if rejected(err) {
		return loss{what: "it is not known which claims would go with it: " + clip(err.Error())}, nil
	}
	return lossOf("the data of %s would go with it", owned), err
}

// ownerDepth bounds a chain of owners, such as claim, StatefulSet, node pool, database.
const ownerDepth = 5

// descends reports whether the garbage collector would follow owners from root. A claim that a Pod
// owns is an ephemeral volume.
func (c *claimIndex) descends(ctx context.Context, namespace string, owners []metav1.OwnerReference, root types.UID, depth int) (bool, error) {
	for _, owner := range owners {
		if owner.UID == root {
			return true, nil
		}
		if depth == 1 || owner.APIVersion == "v1" && owner.Kind == "Pod" {
			continue
		}
		above, err := c.ownersOf(ctx, namespace, owner)
		if err != nil {
			return false, err
		}
		if found, err := c.descends(ctx, namespace, above, root, depth-1); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

func (c *claimIndex) ownersOf(ctx context.Context, namespace string, owner metav1.OwnerReference) ([]metav1.OwnerReference, error) {
	if above, ok := c.owners[owner.UID]; ok {
		return above, nil
	}
	kind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()
	ref := v1alpha1.ObjectRef{Group: kind.Group, Kind: kind.Kind, Name: owner.Name}
	if resource, err := c.engine.Conn.Lookup(kind.WithVersion("")); err == nil && resource.Namespaced {
		ref.Namespace = namespace
	}
	live, err := c.engine.fresh(connect.As(ctx, ""), ref, "")
	if err != nil {
		return nil, err
	}
	if c.owners[owner.UID] = nil; live != nil && live.GetUID() == owner.UID {
		c.owners[owner.UID] = live.GetOwnerReferences()
	}
	return c.owners[owner.UID], nil
}

// mountedBy returns a claim with data that one of the workloads, all of one namespace, uses. It may be nil.
func (c *claimIndex) mountedBy(ctx context.Context, namespace string, workloads []*unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if len(workloads) == 0 {
		return nil, nil
	}
	claims, err := c.in(ctx, namespace)
	for _, claim := range claims {
		if slices.ContainsFunc(workloads, func(w *unstructured.Unstructured) bool { return deletion.Mounts(w, claim.GetName()) }) {
			return claim, nil
		}
	}
	return nil, err
}
