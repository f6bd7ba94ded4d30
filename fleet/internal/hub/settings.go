package hub

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Secrets lists the namespace's Secrets, less flotilla's stored ones. They are the cache's own: do not change them.
func (h *Hub) Secrets(ctx context.Context) ([]corev1.Secret, error) {
	var list corev1.SecretList
	err := h.Cache.List(ctx, &list, client.UnsafeDisableDeepCopy)
	return list.Items, err
}

// ConfigMap returns the data of a ConfigMap of the namespace, or nil if there is none.
func (h *Hub) ConfigMap(ctx context.Context, name string) (map[string]string, error) {
	var found corev1.ConfigMap
	err := h.Cache.Get(ctx, client.ObjectKey{Namespace: h.Namespace, Name: name}, &found)
	return found.Data, client.IgnoreNotFound(err)
}

// SecretsVersion changes whenever the answer of Secrets does.
func (h *Hub) SecretsVersion() string { return h.spaces.stores.secrets.LastStoreSyncResourceVersion() }
