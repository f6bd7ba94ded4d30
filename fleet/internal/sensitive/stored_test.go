package sensitive

import (
	"context"
	"encoding/json"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/test/e2e/stored"
)

// alone is a hub on which no other app has secrets.
type alone struct{ stored.Objects }

func (alone) List(context.Context, client.ObjectList, ...client.ListOption) error { return nil }

func TestTheValuesThatEachVersionStoredAreKnown(t *testing.T) {
	stored.EachWith(t, "secretive", func(t *testing.T, objects stored.Objects) {
		var app v1alpha1.FleetApp
		objects.Read(t, "secretive", &app)
		_, key, err := hub.ReadIdentity(t.Context(), objects, app.Namespace)
		if err != nil {
			t.Fatal(err)
		}
		known, err := Load(t.Context(), alone{objects}, key, &app)
		if err != nil || !known.Anywhere || !slices.Contains(known.Values, "recorded-password") {
			t.Errorf("got %+v, %v", known, err)
		}
	})
}

// A change of either digest would unmask the objects that deleted apps have left.
func TestAStoredRecordNamesItsClusterAndObjectsAsTodaysDoes(t *testing.T) {
	const plain, label = `{"values": ["old"], "objects": ["FQC4t0JAZfoh"]}`, "sensitive.flotilla.dev/ef260e9aa3c673af"
	r := &record{secret: &corev1.Secret{}}
	if err := json.Unmarshal([]byte(plain), r); err != nil {
		t.Fatal(err)
	}
	isNew := r.addObjects("dev", []v1alpha1.ObjectRef{{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web"}})
	if _, labelled := r.secret.Labels[label]; isNew || !labelled {
		t.Errorf("it has the objects %q and the labels %v", r.Objects, r.secret.Labels)
	}
}
