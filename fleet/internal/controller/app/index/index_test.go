package index

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/refs"
)

func TestTheIndexAgreesWithAScan(t *testing.T) {
	anyRef := func(namespaces ...string) *rapid.Generator[v1alpha1.ObjectRef] {
		return rapid.Custom(func(t *rapid.T) v1alpha1.ObjectRef {
			return v1alpha1.ObjectRef{
				Kind: rapid.SampledFrom([]string{"Secret", "Role"}).Draw(t, "kind"), Name: rapid.StringMatching("[xy]").Draw(t, "name"),
				Namespace: rapid.SampledFrom(namespaces).Draw(t, "namespace"),
			}
		})
	}
	names := []string{"a", "b", "c"}
	rapid.Check(t, func(t *rapid.T) {
		r := New(func(types.NamespacedName) {})
		renders := map[string]refs.Set{}
		key := func(name string) types.NamespacedName { return types.NamespacedName{Namespace: "hub", Name: name} }
		for range 12 {
			name := rapid.SampledFrom(names).Draw(t, "app")
			if renders[name] = rapid.SliceOfN(anyRef("m", "n"), 0, 4).Draw(t, "objects"); len(renders[name]) == 0 {
				r.Remove(key(name))
			} else {
				renders[name] = refs.Union(renders[name], nil)
				r.Update(&v1alpha1.FleetApp{ObjectMeta: metav1.ObjectMeta{Namespace: "hub", Name: name}}, &decide.Render{Refs: renders[name]})
			}

			ref, want := anyRef("", "m", "n").Draw(t, "asked"), ""
			matches := func(held v1alpha1.ObjectRef) bool {
				return held.Kind == ref.Kind && held.Name == ref.Name && (ref.Namespace == "" || held.Namespace == ref.Namespace)
			}
			if i := slices.IndexFunc(names[1:], func(other string) bool { return slices.ContainsFunc(renders[other], matches) }); i >= 0 {
				want = key(names[1+i]).String()
			}
			if got, _ := r.Elsewhere(key("a"), renders["a"], nil)(ref); got != want {
				t.Fatalf("%v is rendered by %q, want %q", ref, got, want)
			}
		}
		for _, name := range names {
			r.Remove(key(name))
		}
		if len(r.named) > 0 {
			t.Fatalf("the index keeps %v", r.named)
		}
	})
}
