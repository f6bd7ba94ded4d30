package sensitive

import (
	"context"
	"slices"
	"testing"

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
