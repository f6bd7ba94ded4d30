package release

import (
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
)

func TestAnInheritedReleaseKeepsAnAppThatALaterCommitDrops(test *testing.T) {
	t := newStoreTest(test)
	first := &Release{Apps: []App{{Name: "old-db"}, {Name: "old-web"}}}
	e2e.Must(t, yaml.UnmarshalStrict([]byte(`
generators: [{list: {elements: [{part: db}, {part: web}]}}]
template: {metadata: {name: "old-{{part}}"}, spec: {source: {repoURL: "https://git.example/shop", path: "{{part}}"}, destination: {name: dev}}}`), &first.Spec))
	theirs := t.open()
	e2e.Must(t, theirs.Put(t.Context(), first.Following(nil, time.Now(), nil)))
	own, err := Open(t.Context(), t.hub.Client, t.namespace, "new", nil)
	e2e.Must(t, err)
	e2e.Must(t, own.Inherit(t.Context(), theirs, map[string]string{"old-db": "new-db", "old-web": "new-web"}, "new-{{part}}"))
	inherited, err := own.Get(own.Newest())
	e2e.Must(t, err)

	current := &Release{Apps: []App{{Name: "new-web"}}}
	amended, err := new(Builder).Amend(t.Context(), Request{Set: &v1alpha1.FleetSet{}}, inherited, current, current)
	if e2e.Must(t, err); amended.App("new-db") == nil {
		t.Errorf("the release now holds %+v", amended.Apps)
	}
}
