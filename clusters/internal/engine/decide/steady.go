package decide

import (
	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/engine/desired"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
)

// YieldsToOwn reports whether the mark that an entry's write has left must stop the app's writes.
func (o Owner) YieldsToOwn(entry v1alpha1.InventoryEntry) bool {
	return o.App.Yields != nil && o.App.Yields(model.Trace{Ref: entry.ObjectRef, Operation: entry.Operation})
}

// AddSteady adds an object that AddRendered has found steady, and of which nothing has changed since.
func (r *Report) AddSteady(obj *desired.Object) {
	r.add(v1alpha1.ObjectStatus{ObjectRef: obj.Ref, Version: obj.Version(), Status: v1alpha1.SyncSynced}, v1alpha1.HealthStatus{Status: v1alpha1.HealthHealthy}, false)
}
