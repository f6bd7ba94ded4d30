package sensitive

import (
	"slices"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/test/e2e/stored"
)

func TestTheValuesThatEachVersionStoredAreKnown(t *testing.T) {
	stored.EachWith(t, "secretive", func(t *testing.T, objects stored.Objects) {
		var app v1alpha1.FleetApp
		objects.Read(t, "secretive", &app)
		_, key, err := hub.ReadIdentity(t.Context(), objects, app.Namespace)
		if err != nil {
			t.Fatal(err)
		}
		known, err := Load(t.Context(), objects, key, &app)
		if err != nil || !known.Anywhere || !slices.Contains(known.Values, "recorded-password") {
			t.Errorf("got %+v, %v", known, err)
		}
	})
}
