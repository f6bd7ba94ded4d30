package kube

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/mark"
)

// Claims finds the claims that hold data. It asks the server, because the cache sees only what
// flotilla applied, and asks once for each namespace and owner. It serves one call and one goroutine.
type Claims struct {
	client *Client
	listed map[string][]*unstructured.Unstructured
	owners map[types.UID][]metav1.OwnerReference
}

// NewClaims has read nothing yet.
func NewClaims(client *Client) *Claims {
	return &Claims{client: client, listed: map[string][]*unstructured.Unstructured{}, owners: map[types.UID][]metav1.OwnerReference{}}
}

// In lists with the connection's own rights: what the app's user cannot see would go all the same.
func (c *Claims) In(ctx context.Context, namespace string) ([]*unstructured.Unstructured, error) {
	if claims, ok := c.listed[namespace]; ok {
		return claims, nil
	}
	claims, err := c.client.List(connect.As(ctx, ""), schema.GroupKind{Kind: "PersistentVolumeClaim"}, namespace, "", deletion.HoldsData)
	if err != nil {
		return nil, err
	}
	c.listed[namespace] = claims
	return claims, nil
}

// OwnedBy returns the claims that the garbage collector would delete with an object.
func (c *Claims) OwnedBy(ctx context.Context, owner *unstructured.Unstructured) (owned []*unstructured.Unstructured, err error) {
	ref := mark.Ref(owner)
	claims, err := c.In(ctx, ref.Namespace)
	for i := 0; i < len(claims) && err == nil; i++ {
		// A StatefulSet's controller may not have written the owner yet.
		goes := deletion.IsStatefulSet(ref) && deletion.MadeBy(owner, claims[i].GetName())
		if !goes {
			goes, err = c.descends(ctx, claims[i].GetNamespace(), claims[i].GetOwnerReferences(), owner.GetUID(), ownerDepth)
		}
		if goes {
			owned = append(owned, claims[i])
		}
	}
	return owned, err
}

// ownerDepth bounds a chain of owners, such as claim, StatefulSet, node pool, database.
const ownerDepth = 5

// descends reports whether the garbage collector would follow owners from root. A claim that a Pod
// owns is an ephemeral volume.
func (c *Claims) descends(ctx context.Context, namespace string, owners []metav1.OwnerReference, root types.UID, depth int) (bool, error) {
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

func (c *Claims) ownersOf(ctx context.Context, namespace string, owner metav1.OwnerReference) ([]metav1.OwnerReference, error) {
	if above, ok := c.owners[owner.UID]; ok {
		return above, nil
	}
	kind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()
	ref := v1alpha1.ObjectRef{Group: kind.Group, Kind: kind.Kind, Name: owner.Name}
	if resource, err := c.client.Conn.APIs.Lookup(kind.WithVersion("")); err == nil && resource.Namespaced {
		ref.Namespace = namespace
	}
	live, err := c.client.Fresh(connect.As(ctx, ""), ref, "")
	if err != nil {
		return nil, err
	}
	if c.owners[owner.UID] = nil; live != nil && live.GetUID() == owner.UID {
		c.owners[owner.UID] = live.GetOwnerReferences()
	}
	return c.owners[owner.UID], nil
}

// MountedBy returns a claim with data that one of the workloads, all of one namespace, uses. It may be nil.
func (c *Claims) MountedBy(ctx context.Context, namespace string, workloads []*unstructured.Unstructured) (*unstructured.Unstructured, error) {
	claims, err := c.In(ctx, namespace)
	for _, claim := range claims {
		if slices.ContainsFunc(workloads, func(w *unstructured.Unstructured) bool { return deletion.Mounts(w, claim.GetName()) }) {
			return claim, nil
		}
	}
	return nil, err
}

// RunBy returns a claim with data that a custom object owns, or that one of its StatefulSets uses. It may be nil.
func (c *Claims) RunBy(ctx context.Context, custom v1alpha1.ObjectRef) (*unstructured.Unstructured, error) {
	if claims, err := c.In(ctx, custom.Namespace); len(claims) == 0 {
		return nil, err
	}
	live, err := c.client.Fresh(ctx, custom, "")
	if err != nil || live == nil {
		return nil, err
	}
	if owned, err := c.OwnedBy(ctx, live); err != nil {
		return nil, err
	} else if len(owned) > 0 {
		return owned[0], nil
	}
	sets, err := c.client.List(connect.As(ctx, ""), schema.GroupKind{Group: "apps", Kind: "StatefulSet"}, custom.Namespace, "", deletion.HasClaims)
	var own []*unstructured.Unstructured
	for i := 0; i < len(sets) && err == nil; i++ {
		var descends bool
		if descends, err = c.descends(ctx, custom.Namespace, sets[i].GetOwnerReferences(), live.GetUID(), ownerDepth); descends {
			own = append(own, sets[i])
		}
	}
	if err != nil {
		return nil, err
	}
	return c.MountedBy(ctx, custom.Namespace, own)
}
