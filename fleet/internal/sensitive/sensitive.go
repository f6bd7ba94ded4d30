// Package sensitive remembers the secret values that an app has deployed. A pod, its log and its Events may
// hold one long after the sources have replaced it, and no render can then tell what to mask.
package sensitive

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/internal/seal"
)

const (
	format  = "1"
	purpose = "sensitive values 1"
	// maxBytes bounds one app's values as JSON. The oldest go first.
	maxBytes = 512 << 10
)

// Known is what an app's renders have told of its secrets.
type Known struct {
	// Values holds the newest first, and is never changed.
	Values []string `json:"values,omitempty"`
	// Anywhere says that any field of any object may hold a secret. A template can put a decrypted value
	// anywhere, in any encoding, and a plugin does not tell what it injects.
	Anywhere bool `json:"anywhere,omitempty"`
}

// Any reports whether there is a secret.
func (k Known) Any() bool { return k.Anywhere || len(k.Values) > 0 }

// With adds what is newer, and reports whether that told anything.
func (k Known) With(newer Known) (all Known, grew bool) {
	if !newer.Any() {
		return k, false
	}
	all.Anywhere = k.Anywhere || newer.Anywhere
	had, seen, room := map[string]bool{}, map[string]bool{}, maxBytes
	for _, value := range k.Values {
		had[value] = true
	}
	for _, value := range slices.Concat(newer.Values, k.Values) {
		// JSON would change any other bytes.
		if seen[value] || !utf8.ValidString(value) {
			continue
		}
		if quoted, _ := json.Marshal(value); len(quoted) < room {
			room, seen[value], grew = room-len(quoted)-1, true, grew || !had[value]
			all.Values = append(all.Values, value)
		}
	}
	return all, grew || all.Anywhere != k.Anywhere
}

// Load returns what the hub remembers of an app. key is the hub's.
func Load(ctx context.Context, c client.Reader, key []byte, app *v1alpha1.FleetApp) (Known, error) {
	known, _, err := load(ctx, c, key, app)
	return known, err
}

// load takes a Secret that does not decrypt for an empty one, so that the next Remember replaces it.
func load(ctx context.Context, c client.Reader, key []byte, app *v1alpha1.FleetApp) (known Known, secret *corev1.Secret, err error) {
	secret = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{
		Namespace: app.Namespace, Name: "flotilla-sensitive-" + string(app.UID), Labels: map[string]string{hub.LabelStored: "sensitive"},
		OwnerReferences: []metav1.OwnerReference{{APIVersion: v1alpha1.GroupVersion.String(), Kind: "FleetApp", Name: app.Name, UID: app.UID}},
	}}
	if err := c.Get(ctx, client.ObjectKeyFromObject(secret), secret); client.IgnoreNotFound(err) != nil {
		return known, nil, fmt.Errorf("read which values of app %s are secret: %w", app.Name, err)
	} else if err != nil {
		return known, secret, nil
	}
	if found := string(secret.Data["format"]); found != format {
		return known, nil, fmt.Errorf("the Secret %s/%s has format %q, and this version reads %q: upgrade flotilla", secret.Namespace, secret.Name, found, format)
	}
	aead, err := seal.New(key, purpose)
	if err != nil {
		return known, nil, err
	}
	if plain, err := aead.Open(nil, nil, secret.Data["sealed"], []byte(secret.Name)); err != nil || json.Unmarshal(plain, &known) != nil {
		known = Known{}
	}
	return known, secret, nil
}

// Remember adds to what the hub remembers, in a Secret that goes with the app. It writes only what is new.
func Remember(ctx context.Context, c client.Client, key []byte, app *v1alpha1.FleetApp, newer Known) error {
	known, secret, err := load(ctx, c, key, app)
	known, grew := known.With(newer)
	if err != nil || !grew {
		return err
	}
	aead, err := seal.New(key, purpose)
	if err != nil {
		return err
	}
	plain, err := json.Marshal(known)
	if err != nil {
		return err
	}
	secret.Data = map[string][]byte{"format": []byte(format), "sealed": aead.Seal(nil, nil, plain, []byte(secret.Name))}
	if secret.ResourceVersion == "" {
		return c.Create(ctx, secret)
	}
	return c.Update(ctx, secret)
}
