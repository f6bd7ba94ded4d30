package desired

import (
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/render/generated"
)

func TestOnlyGeneratedFieldsAreInherited(t *testing.T) {
	parse := func(text string) *unstructured.Unstructured {
		obj := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(text), &obj.Object); err != nil {
			t.Fatal(err)
		}
		return obj
	}
	for _, c := range []struct {
		manifest, live, want string
		paths                [][]string
	}{
		{
			"{kind: Secret, stringData: {password: new, token: new, user: git}}", "{kind: Secret, data: {password: b2xk, user: b2xk}}",
			"{kind: Secret, stringData: {password: old, token: new, user: git}}", [][]string{{"stringData", "password"}, {"stringData", "token"}},
		},
		{
			"{env: [{name: KEY, value: new}, {name: MODE, value: git}]}", "{env: [{name: INJECTED, value: x}, {name: MODE, value: old}, {name: KEY, value: old}]}",
			"{env: [{name: KEY, value: old}, {name: MODE, value: git}]}", [][]string{{"env", "0", "value"}},
		},
		{"{args: [a, new], spec: {k: new}}", "{args: [b, old], spec: {k: old, default: 1}}", "{args: [a, old], spec: {k: old}}", [][]string{{"args", "1"}, {"spec"}}},
	} {
		manifest := parse(c.manifest)
		if got := inherited(manifest, parse(c.live), c.paths); !reflect.DeepEqual(got, parse(c.want)) || !reflect.DeepEqual(manifest, parse(c.manifest)) {
			t.Errorf("%s: got %v, and the manifest is now %v", c.manifest, got, manifest)
		}
	}
}

func TestChecksumsAreInheritedOnlyIfTheDataStays(t *testing.T) {
	object := func(kind, field, value string) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "v1", "kind": kind, "metadata": map[string]any{"name": "web"}, field: map[string]any{"v": value},
		}}
	}
	for url, want := range map[string]string{"same": "old", "changed": "new"} {
		secret, pod := object("Secret", "stringData", url), object("Pod", "spec", "new")
		d := draft{
			render: &keptRender{Objects: []*unstructured.Unstructured{secret, pod}},
			loose:  map[v1alpha1.ObjectRef][][]string{generated.IDOf(secret, "shop"): nil, generated.IDOf(pod, "shop"): {{"spec", "v"}}},
		}
		err := d.inherit("shop", among([]*unstructured.Unstructured{object("Secret", "data", "c2FtZQ=="), object("Pod", "spec", "old")}, "shop"))
		if err != nil || !reflect.DeepEqual(d.render.Objects, []*unstructured.Unstructured{secret, object("Pod", "spec", want)}) {
			t.Errorf("%s: got %v, %v", url, d.render.Objects, err)
		}
	}
}
