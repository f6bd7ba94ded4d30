package hub

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The identity Secret is made by the first replica and never changed.
const (
	identityName   = "flotilla-identity"
	identityFormat = "1"
)

// ReadIdentity returns the ID and the digest key of the hub in namespace.
func ReadIdentity(ctx context.Context, c client.Reader, namespace string) (id string, key []byte, err error) {
	var secret corev1.Secret
	if err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: identityName}, &secret); err != nil {
		return "", nil, fmt.Errorf("read Secret %s/%s on the hub: %w", namespace, identityName, err)
	}
	if format := string(secret.Data["format"]); format != identityFormat {
		return "", nil, fmt.Errorf("the Secret %s/%s has format %q, and this version reads %q: upgrade flotilla", namespace, identityName, format, identityFormat)
	}
	id, key = string(secret.Data["id"]), secret.Data["digest-key"]
	if id == "" || len(key) == 0 {
		return "", nil, fmt.Errorf("the Secret %s/%s lacks id or digest-key: restore it from a backup", namespace, identityName)
	}
	return id, key, nil
}

func loadIdentity(ctx context.Context, c client.Client, namespace string) (id string, key []byte, err error) {
	if id, key, err = ReadIdentity(ctx, c, namespace); !apierrors.IsNotFound(err) {
		return id, key, err
	}
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: identityName, Labels: map[string]string{LabelStored: "identity"}},
		Immutable:  new(true),
		StringData: map[string]string{"format": identityFormat, "id": strings.ToLower(rand.Text()[:12]), "digest-key": rand.Text() + rand.Text()},
	}
	err = c.Create(ctx, secret)
	if apierrors.IsNotFound(err) {
		if err := client.IgnoreAlreadyExists(c.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})); err != nil {
			return "", nil, fmt.Errorf("create namespace %s on the hub: %w", namespace, err)
		}
		err = c.Create(ctx, secret)
	}
	if client.IgnoreAlreadyExists(err) != nil {
		return "", nil, fmt.Errorf("create Secret %s/%s on the hub: %w", namespace, identityName, err)
	}
	return ReadIdentity(ctx, c, namespace)
}

// IdentityMetadata reads the metadata of the identity Secret. Its UID and creation time are new after
// the hub has been restored from an export, while the ID stays.
func (h *Hub) IdentityMetadata(ctx context.Context) (metav1.ObjectMeta, error) {
	var secret corev1.Secret
	if err := h.Live.Get(ctx, client.ObjectKey{Namespace: h.Namespace, Name: identityName}, &secret); err != nil {
		return metav1.ObjectMeta{}, fmt.Errorf("read Secret %s/%s on the hub: %w", h.Namespace, identityName, err)
	}
	return secret.ObjectMeta, nil
}
