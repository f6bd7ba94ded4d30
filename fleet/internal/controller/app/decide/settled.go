package decide

import (
	"k8s.io/apimachinery/pkg/api/equality"

	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

// Settled reports whether no operation runs, and the app's status holds all progress. To adopt the app
// into an empty Record then gives this one again.
func (r *Record) Settled() bool {
	return !operation.Active(&r.Progress) && equality.Semantic.DeepEqual(ProgressOf(&r.Progress), ProgressOf(&r.App.Status))
}
