package desired

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
)

func TestRendersBeyondTheBudgetRestInSealedFiles(t *testing.T) {
	s, err := newStore(filepath.Join(t.TempDir(), "renders"))
	if err != nil {
		t.Fatal(err)
	}
	s.room.Store(1)
	render := func() *Target {
		return &Target{Render: decide.Render{Objects: []*unstructured.Unstructured{{Object: map[string]any{
			"password": "correct-horse", "large": int64(1<<53 + 1), "ratio": 0.5, "empty": []any{}, "none": nil,
		}}}}}
	}
	first, second, varying := render(), render(), render()
	varying.varying = []int{0}
	for _, each := range []*Target{first, second, varying} {
		s.put(each)
	}
	if first.Objects == nil || second.Objects != nil || varying.Objects == nil {
		t.Fatalf("in memory: %v, %v and %v, want the second alone put away", first.Objects, second.Objects, varying.Objects)
	}
	if file, err := os.ReadFile(second.stored.path); err != nil || bytes.Contains(file, []byte("correct-horse")) {
		t.Errorf("the file is missing (%v), or shows a secret", err)
	}
	if err := s.load(second); err != nil || !reflect.DeepEqual(second.Objects, first.Objects) {
		t.Errorf("load gave %v and %v, want %v", err, second.Objects, first.Objects)
	}

	s.put(second)
	if err := os.Truncate(second.stored.path, 40); err != nil {
		t.Fatal(err)
	}
	if s.load(second) == nil {
		t.Error("a damaged file was read as a render")
	}
}
