package release_test

import (
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/test/e2e"
)

func TestAnAppsReleaseIsTheNewestThatGaveItTheSame(t *testing.T) {
	ctx := t.Context()
	store, err := release.Open(ctx, noHub{}, "flotilla", "shop", nil)
	e2e.Must(t, err)
	var spec v1alpha1.FleetSetSpec
	e2e.Must(t, yaml.UnmarshalStrict([]byte(`
generators: [{list: {elements: [{part: db}, {part: web}]}}]
template: {metadata: {name: "{{part}}"}, spec: {source: {repoURL: "https://git.example/shop", path: "{{part}}"}, destination: {name: dev}}}`), &spec))
	var latest *release.Release
	for _, given := range [][2]string{{"1", "1"}, {"1", "2"}, {"3", "3"}} {
		built := &release.Release{Spec: spec, Apps: []release.App{{Name: "db", Given: given[0]}, {Name: "preview", Given: "1"}, {Name: "web", Given: given[1]}}}
		latest = built.Following(latest, time.Now(), nil)
		e2e.Must(t, store.Put(ctx, latest))
	}
	// No generator gives the preview any more, so it leaves the newest release itself.
	current := &release.Release{Apps: []release.App{{Name: "db"}, {Name: "web"}}}
	amended, err := new(release.Builder).Amend(ctx, release.Request{Set: &v1alpha1.FleetSet{}}, latest, current, current)
	e2e.Must(t, err)
	e2e.Must(t, store.Put(ctx, amended))
	e2e.Must(t, store.Trim(ctx, release.Kept, nil))

	for _, c := range []struct {
		app, given string
		number     int
		has        bool
	}{{"db", "1", 2, true}, {"web", "1", 1, true}, {"web", "3", 3, true}, {"preview", "1", 3, false}, {"db", "2", 0, false}} {
		r, err := store.Holder(c.app, c.given, "r0-gone")
		if e2e.Must(t, err); (r != nil) != (c.number > 0) || r != nil && r.Number != c.number || (r.App(c.app) != nil) != c.has {
			t.Errorf("%s at %s comes from %+v", c.app, c.given, r)
		}
	}
}
