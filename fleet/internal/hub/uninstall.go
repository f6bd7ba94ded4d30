package hub

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Uninstalling reports whether the objects of a kind are being deleted along with their CRD or with
// the controller's namespace. Nobody means that to empty the members. kind is an empty object.
//
// The hub says so when it refuses a dry run of a create, which takes no right to read CRDs or namespaces.
func (h *Hub) Uninstalling(ctx context.Context, kind client.Object, namespace string) (bool, error) {
	kind.SetNamespace(namespace)
	kind.SetGenerateName("probe-")
	switch err := h.Client.Create(ctx, kind, client.DryRunAll); {
	case err == nil:
		return false, nil
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return namespace == h.Namespace, nil
	case strings.Contains(err.Error(), "custom resource definition is terminating"):
		return true, nil
	// These are verdicts on the object, which come after the two above. Any other refusal tells
	// nothing: the controller's own rights go with its namespace.
	case apierrors.IsInvalid(err), strings.Contains(err.Error(), "admission webhook") && strings.Contains(err.Error(), "denied the request"):
		return false, nil
	default:
		return false, fmt.Errorf("ask the hub whether flotilla is being uninstalled: %w", err)
	}
}
