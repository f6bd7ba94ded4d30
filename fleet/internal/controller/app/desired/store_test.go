package desired

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
)

func storeIn(t *testing.T) *store {
	s, err := newStore(filepath.Join(t.TempDir(), "renders"))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func renderOf(size int) *Target {
	return &Target{Render: decide.Render{Objects: []*unstructured.Unstructured{{Object: map[string]any{
		"password": "correct-horse", "large": int64(1<<53 + 1), "ratio": 0.5, "empty": []any{}, "none": nil, "text": strings.Repeat("a", size),
	}}}}}
}

func TestRendersRestInSealedFilesThatEqualOnesShare(t *testing.T) {
	s := storeIn(t)
	small, large, twin, varying := renderOf(1), renderOf(smallRender), renderOf(smallRender), renderOf(1)
	varying.varying = []int{0}
	for _, each := range []*Target{small, large, twin, varying} {
		if s.put(each); (each.Objects != nil) != (each == varying) {
			t.Fatalf("%+v: want only a render that varies to keep its objects", each)
		}
	}
	if files, _ := os.ReadDir(s.dir); len(files) != 1 {
		t.Errorf("the files are %v, want one", files)
	}
	if file, err := os.ReadFile(large.stored.path); err != nil || bytes.Contains(file, []byte("correct-horse")) {
		t.Errorf("the file is missing (%v), or shows a secret", err)
	}
	s.recent.Clear()
	for size, each := range map[int]*Target{1: small, smallRender: twin} {
		if err := s.load(each); err != nil || !reflect.DeepEqual(each.Objects, renderOf(size).Objects) {
			t.Errorf("load gave %v and %v", err, each.Objects)
		}
	}
}

// A cluster remembers what it derives from an object by its address.
func TestTheLastRenderKeepsItsObjectsWhateverItsSize(t *testing.T) {
	s, first, large := storeIn(t), renderOf(1), renderOf(recentBudget/4)
	object := large.Objects[0]
	s.put(first)
	s.put(large)
	if err := s.load(large); err != nil || large.Objects[0] != object {
		t.Errorf("the object was read again: %v", err)
	}
	if _, kept := s.recent.Get(first.stored.sum); kept {
		t.Error("an earlier render stays in memory beyond the budget")
	}
}

func TestADamagedRenderIsRefusedAndItsSuccessorGetsANewFile(t *testing.T) {
	s, damaged, again := storeIn(t), renderOf(smallRender), renderOf(smallRender)
	s.put(damaged)
	s.recent.Clear()
	if err := os.Truncate(damaged.stored.path, 40); err != nil {
		t.Fatal(err)
	}
	if s.load(damaged) == nil {
		t.Error("a damaged file was read as a render")
	}
	s.put(again)
	s.recent.Clear()
	if err := s.load(again); err != nil || len(again.Objects) != 1 {
		t.Errorf("the new render gives %v and %v", again.Objects, err)
	}
	runtime.KeepAlive(damaged)
}

func TestARenderThatNoAppWantsLeavesNothingBehind(t *testing.T) {
	s := storeIn(t)
	s.put(renderOf(smallRender))
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		runtime.GC()
		files, _ := os.ReadDir(s.dir)
		if len(files) == 0 && s.recent.Spent() == 0 {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("the store keeps %v, and %d bytes", files, s.recent.Spent())
		}
	}
}
