package hub

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// IdentityMetadata reads the metadata of the identity Secret. Its UID and creation time are new after
// the hub has been restored from an export, while the ID stays.
func (h *Hub) IdentityMetadata(ctx context.Context) (metav1.ObjectMeta, error) {
	var secret corev1.Secret
	if err := h.Live.Get(ctx, client.ObjectKey{Namespace: h.Namespace, Name: identityName}, &secret); err != nil {
		return metav1.ObjectMeta{}, fmt.Errorf("read Secret %s/%s on the hub: %w", h.Namespace, identityName, err)
	}
	return secret.ObjectMeta, nil
}
