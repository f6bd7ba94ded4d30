package desired

import (
	"reflect"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
)

// The Output is the one that versions without lookups stored for this render.
func TestARenderFromBeforeLookupsStandsUntilItsInputsChange(t *testing.T) {
	identify := func(files string) *Target {
		render := &Target{Render: decide.Render{Spec: &v1alpha1.FleetAppSpec{}, Objects: []*unstructured.Unstructured{secret("a")}}, looksUp: true}
		if err := render.identify([]byte("key"), files, ""); err != nil {
			t.Fatal(err)
		}
		return render
	}
	ledger := v1alpha1.Ledger{Attempted: "daec8ca6a26fe626fda1ede3", Deployed: "92dc376d0e4ff26cdd9b89ba"}
	same, changed := identify("files"), identify("other files")
	if !same.deployedWithoutLookups(ledger) || changed.deployedWithoutLookups(ledger) {
		t.Errorf("with the same files %t, and with others %t", same.deployedWithoutLookups(ledger), changed.deployedWithoutLookups(ledger))
	}
	if changed.Output == same.Output || changed.Output == ledger.Deployed {
		t.Error("a change that shows only once a lookup finds something goes unnoticed")
	}
}

func TestWhenTheClusterIsReadAgain(t *testing.T) {
	now, byHand := time.Now(), &v1alpha1.Operation{}
	kept := func(looksUp bool) *Target { return &Target{origin: keptOnHub, looksUp: looksUp} }
	draftOf := func(age time.Duration) *Target { return &Target{origin: drafted, draft: &draft{madeAt: now.Add(-age)}} }
	for name, c := range map[string]struct {
		target          *Target
		cause           readCause
		request         *v1alpha1.Operation
		operating, want bool
	}{
		"at first":                       {target: &Target{}, operating: true, want: true},
		"kept, and refreshed":            {target: kept(true), cause: readCause{refresh: "1"}},
		"kept, and another cluster":      {target: kept(false), cause: readCause{cluster: "new"}, want: true},
		"kept, and synced by hand":       {target: kept(false), cause: readCause{request: 2}, request: byHand},
		"looked up, and synced by hand":  {target: kept(true), cause: readCause{request: 2}, request: byHand, want: true},
		"kept, and recovered":            {target: kept(false), cause: readCause{request: 2}, request: &v1alpha1.Operation{Recover: v1alpha1.RecoverHub}, want: true},
		"a new draft":                    {target: draftOf(0)},
		"a draft, and refreshed":         {target: draftOf(0), cause: readCause{refresh: "1"}, want: true},
		"an old draft":                   {target: draftOf(time.Hour), want: true},
		"an old draft in an operation":   {target: draftOf(time.Hour), operating: true},
		"a draft that could not be kept": {target: &Target{origin: drafted, draft: &draft{outdated: true}}, operating: true, want: true},
	} {
		if got := c.target.needsCompletion(c.cause, c.request, c.operating, now); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestAKeptRenderHoldsOnlyWhatTheClusterChanged(t *testing.T) {
	objects := func(pairs ...string) (all []*unstructured.Unstructured) {
		for i := 0; i < len(pairs); i += 2 {
			all = append(all, secret(pairs[i+1]))
			all[i/2].SetName(pairs[i])
		}
		return all
	}
	kept := difference(objects("random", "1", "fixed", "1", "found", "1", "dropped", "1"), []int{0},
		objects("random", "2", "fixed", "1", "found", "2", "added", "2"), "shop")
	// Another replica has made other random values, and the cluster serves one more API.
	got := kept.over(objects("monitor", "1", "random", "3", "fixed", "1", "found", "1", "dropped", "1"), []int{1}, "shop")
	if want := objects("monitor", "1", "fixed", "1", "random", "2", "found", "2", "added", "2"); len(kept.Objects) != 3 || !reflect.DeepEqual(got, want) {
		t.Errorf("%+v gives %v", kept, got)
	}
}
