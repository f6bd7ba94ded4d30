package cache

import (
	"encoding/json"
	"strings"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/connect"
)

func FuzzARecordGivesItsObjectBackWithoutSecretValues(f *testing.F) {
	f.Add("web", "1 hub shop/web 7 /Secret/shop/web", "key", `{"Metadata": {"name": "other"}, "n": 9007199254740993}`)
	f.Add("a\x00b", "1 hub shop\x00web 7 /ConfigMap/shop/a\x00b", "kubectl.kubernetes.io/last-applied-configuration", "null")
	f.Fuzz(func(t *testing.T, name, mark, key, spec string) {
		const value = "c2VjcmV0IHZhbHVl"
		raw, err := json.Marshal(map[string]any{
			"metadata": map[string]any{"name": name, "namespace": "shop", "uid": "u", "annotations": map[string]string{"note/" + key: value, v1alpha1.AnnotationMark: mark}},
			"data":     map[string]string{key: value}, "spec": json.RawMessage(spec),
		})
		if err != nil || name == "" || strings.Contains(name+mark+key+spec, value) {
			t.Skip()
		}
		m, err := readMetadata(raw)
		if err != nil {
			t.Fatal(err)
		}
		c := &Cache{Options: Options{Hub: "hub", Key: []byte("key")}}
		for _, kind := range []string{"ConfigMap", "Secret"} {
			resource := connect.Resource{Kind: kind}
			resource.Version = "v1"
			sent, err := decode(resource, raw)
			if err != nil {
				t.Skip()
			}
			r, err := c.newRecord(resource, m, raw)
			if err != nil {
				t.Fatal(err)
			}
			got, err := r.object(resource)
			if err != nil || r.uid() != "u" || r.fingerprint() != m.fingerprint() || !sameJSON(got.Object, c.Redact(sent).Object) {
				t.Errorf("%q gives %v, %v", r, got, err)
			}
			if kind == "Secret" && strings.Contains(string(r), value) {
				t.Errorf("got %q", r)
			}
		}
	})
}

func sameJSON(a, b map[string]any) bool {
	one, _ := json.Marshal(a)
	two, _ := json.Marshal(b)
	return string(one) == string(two)
}
