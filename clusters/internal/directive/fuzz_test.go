package directive

import (
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func FuzzSpacesChangeNoDirectiveAndOnlyArgosAreRefused(f *testing.F) {
	f.Add("PreSync,PostSync", "HookSucceeded", "-3", "Prune=false,Replace=true")
	f.Add("pre-install,test,crd-install", "hook-failed", "x", "Prune")
	f.Add("Skip", "", "", "")
	f.Fuzz(func(t *testing.T, hook, policy, wave, options string) {
		of := func(spell func(string) string, keys ...string) (Directives, error) {
			annotations := map[string]any{}
			for i, key := range keys {
				annotations[key] = spell([]string{hook, policy, wave, options}[i])
			}
			return Of(&unstructured.Unstructured{Object: map[string]any{"metadata": map[string]any{"annotations": annotations}}})
		}
		spaced := func(text string) string { return " " + strings.ReplaceAll(text, ",", " ,, ") + "\n" }
		for _, keys := range [][]string{{argoHook, argoDeletePolicy, argoWave, AnnotationOptions}, {helmHook, helmDeletePolicy, helmWeight}} {
			want, err := of(strings.Clone, keys...)
			if got, spacedErr := of(spaced, keys...); (err == nil) != (spacedErr == nil) || !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, %v, and with spaces %+v, %v", want, err, got, spacedErr)
			}
			if err != nil && (keys[0] == helmHook || !strings.HasPrefix(err.Error(), "annotation argocd.argoproj.io/")) {
				t.Errorf("got %v", err)
			}
			if _, optionsErr := (Options{}).With(want.Options); err == nil && (optionsErr != nil || want.Cleanup == 0 || len(want.Phases) > 0 && !want.Hook) {
				t.Errorf("got %+v, %v", want, optionsErr)
			}
		}
	})
}
