package directive

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func annotated(values map[string]any) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"metadata": map[string]any{"annotations": values}}}
}

func TestAnnotationsMapAsInArgoCD(t *testing.T) {
	for name, c := range map[string]struct {
		given map[string]any
		want  Directives
	}{
		"none":                {nil, Directives{}},
		"several phases":      {map[string]any{argoHook: "PreSync, SyncFail"}, Directives{Hook: true, Phases: []Phase{PreSync, SyncFail}}},
		"skip":                {map[string]any{argoHook: "Skip"}, Directives{Hook: true}},
		"install and upgrade": {map[string]any{helmHook: "pre-install,pre-upgrade"}, Directives{Hook: true, Phases: []Phase{PreSync}, Only: []Occasion{{PreSync, v1alpha1.HelmInstall}, {PreSync, v1alpha1.HelmUpgrade}}}},
		"delete hooks":        {map[string]any{helmHook: "pre-delete,post-delete"}, Directives{Hook: true, Phases: []Phase{PreDelete, PostDelete}}},
		"test":                {map[string]any{helmHook: "test"}, Directives{Hook: true}},
		"rollback, any case":  {map[string]any{helmHook: "Post-Rollback"}, Directives{Hook: true, Phases: []Phase{PostSync}, Only: []Occasion{{PostSync, v1alpha1.HelmRollback}}}},
		"crd-install":         {map[string]any{helmHook: "crd-install"}, Directives{}},
		"Argo CD's hook wins": {map[string]any{argoHook: "Sync", helmHook: "post-install"}, Directives{Hook: true, Phases: []Phase{Sync}}},
		"weight":              {map[string]any{helmWeight: "-5"}, Directives{Wave: -5}},
		"bad weight":          {map[string]any{helmWeight: "high"}, Directives{}},
		"wave over weight":    {map[string]any{helmWeight: "-5", argoWave: " 2 "}, Directives{Wave: 2}},
		"both policies":       {map[string]any{argoDeletePolicy: "HookFailed", helmDeletePolicy: "hook-succeeded,odd"}, Directives{Cleanup: OnFailure | OnSuccess}},
		"keep":                {map[string]any{helmPolicy: "keep", AnnotationOptions: "Delete=true"}, Directives{Options: []string{"Delete=true", "Delete=false"}}},
		"beside a number":     {map[string]any{"count": int64(1), argoHook: "Sync"}, Directives{Hook: true, Phases: []Phase{Sync}}},
	} {
		if c.want.Cleanup == 0 {
			c.want.Cleanup = BeforeCreation
		}
		got, err := Of(annotated(c.given))
		if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestAWrongValueIsRefusedByName(t *testing.T) {
	for key, value := range map[string]string{argoHook: "presync", argoDeletePolicy: "Always", argoWave: "1.5", AnnotationOptions: "Prune"} {
		if _, err := Of(annotated(map[string]any{key: value})); err == nil || !strings.Contains(err.Error(), key) || !strings.Contains(err.Error(), value) {
			t.Errorf("%s: %s gave %v", key, value, err)
		}
	}
}

func TestAnObjectsOptionsOverrideTheApps(t *testing.T) {
	app, err := Options{}.With([]string{"Prune=confirm", "Replace=true", "Validate=false"})
	if err != nil {
		t.Fatal(err)
	}
	got := Directives{Options: []string{"Prune=true", "Replace = false", "Delete=false"}}.Over(app)
	if want := (Options{SkipValidation: true, Delete: Never}); got != want {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}
