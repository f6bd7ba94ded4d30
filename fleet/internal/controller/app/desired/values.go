package desired

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/render/generated"
)

const valuesFormat = "1"

// generatedValues is what an app's charts have made up. The hub holds it in one Secret for as long as the app exists.
type generatedValues struct {
	Record generated.Record `json:"record"`
	// Former holds objects of renders that were kept before there was a Record, and whose values it lacks.
	Former []*unstructured.Unstructured `json:"former,omitempty"`

	// stored is the Secret that was read, or nil.
	stored *corev1.Secret
}

func valuesName(app *v1alpha1.FleetApp) string { return fmt.Sprintf("flotilla-values-%s", app.UID) }

func readValues(ctx context.Context, c client.Reader, key []byte, app *v1alpha1.FleetApp) (*generatedValues, error) {
	v, secret := &generatedValues{}, &corev1.Secret{}
	err := c.Get(ctx, client.ObjectKey{Namespace: app.Namespace, Name: valuesName(app)}, secret)
	if err == nil {
		v.stored = secret
		return v, unseal(secret, valuesFormat, key, v)
	}
	var renders []corev1.Secret
	if apierrors.IsNotFound(err) {
		renders, err = listKept(ctx, c, app, "")
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errHubUnread, err)
	}
	// The oldest comes last, and so wins. It is the one that was deployed, since a success discards the others.
	slices.SortFunc(renders, func(a, b corev1.Secret) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	for i := range renders {
		kept, err := openKept(&renders[i], key)
		if err != nil {
			return nil, err
		}
		v.Former = append(v.Former, kept.Objects...)
	}
	return v, nil
}

// exists reports whether the hub has kept anything for the app.
func (v *generatedValues) exists() bool { return v.stored != nil || len(v.Former) > 0 }

func (v *generatedValues) formerJSON() (all [][]byte, err error) {
	all = make([][]byte, len(v.Former))
	for i := 0; i < len(all) && err == nil; i++ {
		all[i], err = json.Marshal(v.Former[i])
	}
	return all, err
}

// update takes the record of a render, and lets go of the former objects of which that render has every field.
func (v *generatedValues) update(record generated.Record, objects []*unstructured.Unstructured, namespace string) {
	v.Record = record
	v.Former = slices.DeleteFunc(v.Former, func(former *unstructured.Unstructured) bool {
		id := generated.IDOf(former, namespace)
		i := slices.IndexFunc(objects, func(obj *unstructured.Unstructured) bool { return generated.IDOf(obj, namespace) == id })
		if i < 0 {
			return id.Kind != "Secret" && id.Kind != "ConfigMap"
		}
		now := generated.DataOf(objects[i])
		for key := range generated.DataOf(former) {
			if _, has := now[key]; !has {
				return false
			}
		}
		return true
	})
}

// write fails with the API's own error if the Secret has changed since it was read.
func (v *generatedValues) write(ctx context.Context, c client.Client, key []byte, app *v1alpha1.FleetApp) error {
	secret, err := sealedSecret(app, valuesName(app), valuesFormat, v, key)
	if err != nil {
		return err
	}
	secret.Labels = map[string]string{hub.LabelStored: "values"}
	switch {
	case v.stored == nil:
		err = c.Create(ctx, secret)
	case bytes.Equal(v.stored.Data["seal"], secret.Data["seal"]):
		return nil
	default:
		secret.ResourceVersion = v.stored.ResourceVersion
		err = c.Update(ctx, secret)
	}
	if err == nil {
		v.stored = secret
	}
	return err
}
