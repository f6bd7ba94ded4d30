package decide

import (
	"testing"

	"sigs.k8s.io/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/release"
)

func parse[T any](t *testing.T, text string) *T {
	t.Helper()
	value := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestOnlyAClosedPullRequestSpeaksForItsPreviewsData(t *testing.T) {
	const (
		pulls    = "{pullRequest: {github: {owner: a, repo: b}}}"
		clusters = "{clusters: {}}"
		both     = "{matrix: {generators: [" + pulls + ", " + clusters + "]}}"
	)
	on := func(name, cluster string) *release.Release {
		return &release.Release{Apps: []release.App{{Name: name, Spec: v1alpha1.FleetAppSpec{Destination: v1alpha1.Destination{Name: cluster}}}}}
	}
	app := parse[v1alpha1.FleetApp](t, "{metadata: {name: pr-1}, spec: {destination: {name: dev}}}")
	for name, c := range map[string]struct {
		generator   string
		own, latest *release.Release
		want        bool
	}{
		"it closed":                       {pulls, &release.Release{}, &release.Release{}, true},
		"the set was edited":              {pulls, on("pr-1", "dev"), on("preview-1", "dev"), false},
		"its release is not stored":       {pulls, nil, &release.Release{}, false},
		"it is no preview":                {clusters, &release.Release{}, &release.Release{}, false},
		"it closed on a selected cluster": {both, on("pr-2", "dev"), on("pr-2", "dev"), true},
		"its cluster may have left":       {both, on("pr-2", "lab"), on("pr-2", "lab"), false},
	} {
		set := &v1alpha1.FleetSet{Spec: *parse[v1alpha1.FleetSetSpec](t, "generators: ["+c.generator+"]")}
		if got := closedPreview(set, app.Summary(), c.own, c.latest); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
