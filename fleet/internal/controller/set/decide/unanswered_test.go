package decide

import (
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestAnAppKeepsTheFirstReleaseThatItsStatusHasNotAnswered(t *testing.T) {
	for name, c := range map[string]struct {
		compared   int64
		kept, want string
	}{
		"all is answered":               {5, "old", ""},
		"nothing was compared":          {0, "", ""},
		"the present spec is the first": {4, "old", "present"},
		"an earlier spec is the first":  {3, "first", "first"},
		"a request has followed it":     {3, "", "present"},
	} {
		app := &v1alpha1.FleetApp{Spec: v1alpha1.FleetAppSpec{Release: &v1alpha1.AppRelease{Digest: "present"}}}
		app.Generation, app.Status.Ledger.ComparedGeneration = 5, c.compared
		if got := unanswered(annotate(app, v1alpha1.AnnotationUnanswered, c.kept).Summary()); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
