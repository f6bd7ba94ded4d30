package rendercheck

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/rollout"
)

func TestOnlyWhatAChartMakesUpIsLeftOut(t *testing.T) {
	object := func(password, image any) map[string]any {
		return map[string]any{"containers": []any{map[string]any{"password": password, "image": image}}}
	}
	shared := object("made-up", "web:v1")
	got := repeatable(&render.Result{
		Objects:       []*unstructured.Unstructured{{Object: shared}},
		VaryingFields: map[int][][]string{0: {{"containers", "0", "password"}, {"containers", "7", "image"}}},
	})
	if diff := cmp.Diff([]map[string]any{object(nil, "web:v1"), object("made-up", "web:v1")}, append(got, shared)); diff != "" {
		t.Error(diff)
	}
}

func TestAnswersFromBeforeAnEditDoNotCount(t *testing.T) {
	set := &v1alpha1.FleetSet{}
	set.Generation, set.Annotations = 4, map[string]string{
		v1alpha1.AnnotationRenderedByPrefix + "new":     "4 r2-abcde 1 ff00",
		v1alpha1.AnnotationRenderedByPrefix + "old":     "3 r2-abcde 1 ff00",
		v1alpha1.AnnotationRenderedByPrefix + "garbled": "4 r2-abcde",
		"other": "4 r2-abcde 1 ff00",
	}
	if diff := cmp.Diff([]rollout.Render{{Build: "new", Release: "r2-abcde", Steps: 1, Digest: "ff00"}}, Answers(set)); diff != "" {
		t.Error(diff)
	}
}
