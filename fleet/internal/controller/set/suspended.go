package set

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/suspension"
)

// reportSuspension says in status that the set, or some of its apps, are suspended.
func (r *runner) reportSuspension(w *world, status *v1alpha1.FleetSetStatus) {
	if why := suspension.Why(r.Hub, suspension.Subject{Namespace: r.set.Namespace, Set: r.name}); why != "" {
		r.setCondition(status, v1alpha1.ConditionSuspended, true, v1alpha1.ReasonWritesSuspended, clip(why))
		return
	}
	count, first, why := 0, "", ""
	for name, app := range w.apps {
		if c := meta.FindStatusCondition(app.Status.Conditions, v1alpha1.ConditionSuspended); c != nil {
			if count++; first == "" || name < first {
				first, why = name, c.Message
			}
		}
	}
	if count == 0 {
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionSuspended)
		return
	}
	r.setCondition(status, v1alpha1.ConditionSuspended, true, "AppsSuspended", clip(fmt.Sprintf("%d of %d apps, such as %s: %s", count, len(w.apps), first, why)))
}
