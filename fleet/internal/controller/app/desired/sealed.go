package desired

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/internal/pack"
)

// ErrNotKeepable marks a failure to keep a render that no retry mends.
var ErrNotKeepable = errors.New("what differs between renders cannot be kept on the hub")

// sealedSecret returns a Secret that holds content, and goes with the app.
func sealedSecret[T keptRender | generatedValues](app *v1alpha1.FleetApp, name, format string, content *T, key []byte) (*corev1.Secret, error) {
	packed, err := pack.JSON(content)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotKeepable, err)
	}
	if size := len(packed) + len(format) + sha256.Size; size > corev1.MaxSecretSize {
		return nil, fmt.Errorf("%w: it takes %d bytes compressed, and a Secret holds %d: split the app, or give the chart fixed values in place of random ones",
			ErrNotKeepable, size, corev1.MaxSecretSize)
	}
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: app.Namespace, Name: name,
			OwnerReferences: []metav1.OwnerReference{{APIVersion: v1alpha1.GroupVersion.String(), Kind: "FleetApp", Name: app.Name, UID: app.UID}},
		},
		Data: map[string][]byte{"format": []byte(format), "objects": packed, "seal": hub.Seal(key, name, packed)},
	}, nil
}

// unseal reads the content of a Secret, which must have this format.
func unseal[T any](secret *corev1.Secret, format string, key []byte, content *T) error {
	if found := string(secret.Data["format"]); found != format {
		return fmt.Errorf("%w: Secret %s/%s has format %q, and this version reads %q: upgrade flotilla", ErrNotKeepable, secret.Namespace, secret.Name, found, format)
	}
	packed := secret.Data["objects"]
	if hmac.Equal(secret.Data["seal"], hub.Seal(key, secret.Name, packed)) && pack.OpenJSON(packed, pack.NoLimit, content) == nil {
		return nil
	}
	// The decoder's error may quote a secret.
	return fmt.Errorf("%w: Secret %s/%s is damaged, or not flotilla's: delete it, and the values are read from the cluster again", ErrNotKeepable, secret.Namespace, secret.Name)
}
