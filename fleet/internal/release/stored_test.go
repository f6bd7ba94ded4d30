package release

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/e2e/stored"
)

func TestAnAppThatHasLeftIsFoundInWhatEachVersionStored(t *testing.T) {
	stored.EachWith(t, "leaving-member", func(t *testing.T, objects stored.Objects) {
		var app v1alpha1.FleetApp
		var secret corev1.Secret
		objects.Read(t, "leaving-member", &app)
		objects.Read(t, "flotilla-release.leaving.2.1.0", &secret)
		editions, err := gather([]corev1.Secret{secret})
		e2e.Must(t, err)
		// The release that the app names is gone.
		store := &Store{editions: editions, decoded: map[string]*Release{}, holdings: map[string][]uint64{}}
		r, err := store.Holder(app.Name, app.Annotations[v1alpha1.AnnotationGiven], app.Spec.Release.Name)
		if e2e.Must(t, err); r == nil || r.Name == app.Spec.Release.Name || r.App(app.Name) != nil {
			t.Errorf("want a release after %s that the app has left, got %+v", app.Spec.Release.Name, r)
		}
	})
}
