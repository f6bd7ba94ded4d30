package parent

import (
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e/stored"
)

func TestTheWaveThatEachVersionStoredIsFollowed(t *testing.T) {
	stored.EachWith(t, "late", func(t *testing.T, objects stored.Objects) {
		var root v1alpha1.FleetApp
		var set v1alpha1.FleetSet
		objects.Read(t, "root", &root)
		objects.Read(t, "late", &set)
		child := keyOf(v1alpha1.ObjectRef{Kind: "FleetSet", Namespace: set.Namespace, Name: set.Name})
		next := follow(facts{child: child, marked: 1, parent: root.Summary()})
		if applied := root.Summary().Status.Applied; next == nil || !Same(next, set.Status.Parent) || applied.Waves[child] != 3 {
			t.Errorf("want wave 3 in %+v, and got %+v after %+v", applied, next, set.Status.Parent)
		}
	})
}
