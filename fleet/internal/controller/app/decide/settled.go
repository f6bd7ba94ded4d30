package decide

import (
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

// Settled reports whether no operation runs, and the app's status holds all progress. To adopt the app
// into an empty Record then gives this one again.
func (r *Record) Settled() bool {
	return !operation.Active(&r.Progress) && SameStatus(ProgressOf(&r.Progress), ProgressOf(&r.App.Status))
}

// SameStatus reports whether two statuses mean the same. Most that do are identical, which is
// cheaper to see: the semantic comparison allocates for each field.
func SameStatus(a, b *v1alpha1.FleetAppStatus) bool {
	return reflect.DeepEqual(a, b) || equality.Semantic.DeepEqual(a, b)
}
