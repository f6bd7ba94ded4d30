package sandbox

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
)

// rbacMarker is a role and a binding that change after a test's own. An API server authorizes from a watch of
// each kind, so once it goes by the marker, it has seen every earlier change of those two kinds.
type rbacMarker struct {
	mu      sync.Mutex
	version int
}

const rbacMarkerManifests = `
apiVersion: rbac.authorization.k8s.io/v1
kind: %[1]s
metadata: {name: sandbox-marker}
rules: [{apiGroups: [""], resources: [%[2]s], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: %[1]sBinding
metadata: {name: sandbox-marker}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %[1]s, name: sandbox-marker}
subjects: [{kind: User, name: %[2]s}]
`

// awaitRBAC waits until the roles and bindings among objects that have been applied are in force.
func (c *Cluster) awaitRBAC(ctx context.Context, applied []*unstructured.Unstructured) error {
	for _, kind := range []string{"Role", "ClusterRole"} {
		if !slices.ContainsFunc(applied, func(o *unstructured.Unstructured) bool { return o.GetKind() == kind || o.GetKind() == kind+"Binding" }) {
			continue
		}
		if err := c.awaitMarker(ctx, kind); err != nil {
			return fmt.Errorf("wait until %s goes by its %ss: %w", c.Name, kind, err)
		}
	}
	return nil
}

func (c *Cluster) awaitMarker(ctx context.Context, kind string) error {
	c.rbac.mu.Lock()
	defer c.rbac.mu.Unlock()
	c.rbac.version++
	name := fmt.Sprint("marker-", c.rbac.version)
	marker, err := Parse(fmt.Sprintf(rbacMarkerManifests, kind, name))
	if err != nil {
		return err
	}
	if err := c.apply(ctx, metav1.NamespaceSystem, marker); err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: name, ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: metav1.NamespaceSystem, Verb: "get", Resource: name},
		}}
		err := c.Client.Create(ctx, review)
		return review.Status.Allowed, err
	})
}
