package decide

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/test/e2e/stored"
)

func TestTheLostOperationThatEachVersionStoredIsTakenForACrash(t *testing.T) {
	stored.EachWith(t, "crashed-app", func(t *testing.T, objects stored.Objects) {
		var settings corev1.ConfigMap
		s := newState()
		objects.Read(t, "settings", &settings)
		objects.Read(t, "crashed-app", s.App)
		s.Progress, s.Sources.Render = *ProgressOf(&s.App.Status).DeepCopy(), renderOf("i3", "o3")
		if !MissedSpec(s) {
			t.Errorf("generation %d after %d leaves out no spec", s.App.Generation, s.Progress.Ledger.ComparedGeneration)
		}
		compareWith(s, clusters.Trace{Operation: 2, Basis: settings.Annotations[v1alpha1.AnnotationBasis]})
		if !RecordLost(s) {
			t.Errorf("the app with %v takes the object with %v for a restored hub's", s.App.Annotations, settings.Annotations)
		}
	})
}
