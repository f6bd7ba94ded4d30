package plan

import (
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestWhatShowsThatAnAppIsInstalled(t *testing.T) {
	web := v1alpha1.ObjectRef{Group: "apps", Kind: "Deployment", Name: "web"}
	config := v1alpha1.ObjectRef{Kind: "ConfigMap", Name: "web"}
	for name, c := range map[string]struct {
		objects []Presence
		want    bool
	}{
		"no objects":                      {nil, false},
		"nothing exists":                  {[]Presence{{Ref: web}, {Ref: config}}, false},
		"only its Namespace":              {[]Presence{{Ref: Namespace("shop"), Exists: true}}, false},
		"what an uninstall left":          {[]Presence{{Ref: web}, {Ref: config, Exists: true, Independent: true}}, false},
		"one object of its own":           {[]Presence{{Ref: web}, {Ref: config, Exists: true}}, true},
		"a workload of the former app":    {[]Presence{{Ref: web, Exists: true, Independent: true}, {Ref: config}}, true},
		"every object, of the former app": {[]Presence{{Ref: config, Exists: true, Independent: true}}, true},
	} {
		if got := Installed(c.objects); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
