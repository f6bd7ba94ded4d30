package app

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestRendersBeyondTheBudgetRestInSealedFiles(t *testing.T) {
	s, err := newShelf(filepath.Join(t.TempDir(), "renders"))
	if err != nil {
		t.Fatal(err)
	}
	s.room.Store(1)
	render := func() *target {
		return &target{objects: []*unstructured.Unstructured{{Object: map[string]any{
			"password": "correct-horse", "large": int64(1<<53 + 1), "ratio": 0.5, "empty": []any{}, "none": nil,
		}}}}
	}
	first, second, varying := render(), render(), render()
	varying.varying = []int{0}
	for _, each := range []*target{first, second, varying} {
		s.put(each)
	}
	if first.objects == nil || second.objects != nil || varying.objects == nil {
		t.Fatalf("in memory: %v, %v and %v, want the second alone put away", first.objects, second.objects, varying.objects)
	}
	if file, err := os.ReadFile(second.place.path); err != nil || bytes.Contains(file, []byte("correct-horse")) {
		t.Errorf("the file is missing (%v), or shows a secret", err)
	}
	if err := s.fetch(second); err != nil || !cmp.Equal(second.objects, first.objects) {
		t.Errorf("fetch gave %v and %v, want %v", err, second.objects, first.objects)
	}

	s.put(second)
	if err := os.Truncate(second.place.path, 40); err != nil {
		t.Fatal(err)
	}
	if s.fetch(second) == nil {
		t.Error("a damaged file was read as a render")
	}
}
