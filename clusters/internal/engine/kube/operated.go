package kube

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
)

// Operated returns the objects with flotilla's label and a finalizer of their operator, among those that a rule covers
// and that may be listed.
func (c *Client) Operated(ctx context.Context, o deletion.Operated) (found []*unstructured.Unstructured, err error) {
	for _, resource := range c.Conn.APIs.Resources() {
		if resource.Group != o.Group || !o.Has(resource.Resource) || !resource.Watchable || o.Namespace != "" && !resource.Namespaced {
			continue
		}
		objects, err := c.list(ctx, resource, o.Namespace, v1alpha1.LabelManaged+"=true", deletion.NeedsOperator)
		if found = append(found, objects...); err != nil && !syncerr.Rejected(err) {
			return nil, fmt.Errorf("list the %s that an operator may have to finalize: %w", resource.Resource, err)
		}
	}
	return found, nil
}
