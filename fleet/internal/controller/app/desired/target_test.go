package desired

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

func secret(password string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{"name": "login", "generation": int64(1<<53 + 1)},
		"stringData": map[string]any{"password": password},
	}}
}

// The digests are stored in every app's status. If they change, an upgrade syncs the whole fleet.
func TestDigestsAreStableAndIgnoreRandomValues(t *testing.T) {
	identify := func(key, files, password string, varying ...int) operation.Digests {
		render := &Target{Render: decide.Render{Spec: &v1alpha1.FleetAppSpec{}, Objects: []*unstructured.Unstructured{secret(password)}}, varying: varying}
		if err := render.identify([]byte(key), files, ""); err != nil {
			t.Fatal(err)
		}
		return render.Digests
	}
	plain := identify("key", "files", "a")
	if want := (operation.Digests{Inputs: "daec8ca6a26fe626fda1ede3", Output: "92dc376d0e4ff26cdd9b89ba"}); plain != want {
		t.Errorf("got %+v", plain)
	}
	if other := identify("other key", "files", "a"); other.Output == plain.Output {
		t.Error("a digest can be computed without the hub's key")
	}
	if identify("key", "files", "a", 0) != identify("key", "files", "b", 0) {
		t.Error("a random value changes the digests")
	}
	if identify("key", "files", "a", 0).Output == identify("key", "other files", "a", 0).Output {
		t.Error("a change to an object with a random value goes unnoticed")
	}
}

func TestAKeptRenderReadsBackOrIsRefused(t *testing.T) {
	key := []byte("key")
	sealed, err := sealedSecret(&v1alpha1.FleetApp{}, "mine", keptFormat, &keptRender{Objects: []*unstructured.Unstructured{secret("a")}}, key)
	if err != nil {
		t.Fatal(err)
	}
	if kept, err := openKept(sealed, key); err != nil || kept.Objects[0].GetGeneration() != secret("a").GetGeneration() {
		t.Errorf("got %v, %v", kept, err)
	}
	copied := sealed.DeepCopy()
	copied.Name = "another app's"
	if _, err := openKept(copied, key); err == nil {
		t.Error("a copy under another name is accepted")
	}
	sealed.Data["objects"] = sealed.Data["objects"][:30]
	if _, err := openKept(sealed, key); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a truncated copy gives %v", err)
	}
	sealed.Data["format"] = []byte("3")
	if _, err := openKept(sealed, key); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a later format gives %v", err)
	}
}
