package clusters

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/directive"
)

// CheckAnnotations returns why a sync would refuse a rendered object's hook, wave or options.
func CheckAnnotations(obj *unstructured.Unstructured) error {
	_, err := directive.Of(obj)
	return err
}

// SkipsSomeSyncs reports whether an object is a Helm hook that runs at installs and not at upgrades, or the other way round.
func SkipsSomeSyncs(obj *unstructured.Unstructured) bool {
	directives, _ := directive.Of(obj)
	other := map[v1alpha1.HelmEvent]v1alpha1.HelmEvent{v1alpha1.HelmInstall: v1alpha1.HelmUpgrade, v1alpha1.HelmUpgrade: v1alpha1.HelmInstall}
	return slices.ContainsFunc(directives.Only, func(o directive.Occasion) bool {
		return other[o.Event] != "" && !slices.Contains(directives.Only, directive.Occasion{Phase: o.Phase, Event: other[o.Event]})
	})
}

// HoldsUpWaves reports whether some of a render's objects are applied only once one of them is Healthy.
func HoldsUpWaves(obj *unstructured.Unstructured, all []*unstructured.Unstructured) bool {
	own, _ := directive.Of(obj)
	return !own.IgnoreHealth && slices.ContainsFunc(all, func(other *unstructured.Unstructured) bool {
		theirs, _ := directive.Of(other)
		return !theirs.Hook && theirs.Wave > own.Wave
	})
}

// WaveOf returns an object's sync wave.
func WaveOf(obj *unstructured.Unstructured) int {
	directives, _ := directive.Of(obj)
	return directives.Wave
}
