package decide

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/engine/desired"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
	"flotilla.dev/flotilla/clusters/internal/health"
)

// difference is how an ordinary object in the cluster differs from its manifest.
type difference struct {
	// cause says why the object is out of sync. It is empty for one in sync.
	cause string
	// drift is set if a heal is the remedy.
	drift *model.Drift
}

func differenceOf(owner Owner, obj *desired.Object, entry v1alpha1.InventoryEntry, live *unstructured.Unstructured) difference {
	switch {
	case obj.Problem != nil:
		return difference{cause: "cannot be applied: " + obj.Problem.Error()}
	case !Applied(entry):
		return difference{cause: "has not been applied"}
	case entry.Sent != obj.Digest:
		return difference{cause: "has changed in the source"}
	case live == nil:
		return difference{cause: "was deleted in the cluster", drift: &model.Drift{Ref: obj.Ref, Deleted: true}}
	case deletion.Terminating(live):
		return difference{cause: "is being deleted"}
	}

	deviations, additions := obj.Drift(entry, live)
	other := owner.Other(live)
	if other == "" {
		deviations = append(deviations, additions...)
	}
	drift := &model.Drift{Ref: obj.Ref, Replaced: entry.UID != "" && live.GetUID() != entry.UID}
	for _, deviation := range deviations {
		drift.Fields = append(drift.Fields, deviation.Path)
		if drift.Manager == "" {
			drift.Manager = deviation.Manager
		}
	}
	if other != "" {
		if len(drift.Fields) == 0 {
			return difference{}
		}
		differs := ", and differs in " + syncerr.Summary(drift.Fields, ", ")
		if owner.keeper(live) == "" {
			return difference{cause: "was left by app " + other + differs, drift: drift}
		}
		// Two apps that healed one object would undo each other for ever.
		return difference{cause: "was last applied by app " + other + differs}
	}
	if len(drift.Fields) == 0 {
		drift.Fields = lostMarks(owner, entry, live)
	}
	if len(drift.Fields) == 0 {
		return difference{}
	}
	cause := "was changed in the cluster"
	if drift.Manager != "" {
		cause += " by " + drift.Manager
	}
	return difference{cause: cause + ": " + syncerr.Summary(drift.Fields, ", "), drift: drift}
}

// Applied reports whether the server has ever accepted the entry's object. One that is being created
// anew has no UID.
func Applied(entry v1alpha1.InventoryEntry) bool { return entry.UID != "" || entry.Sent != "" }

// lostMarks names what shows that the object is not as the inventory's apply left it. A mark of
// another operation is an apply that a crash kept off the record.
func lostMarks(owner Owner, entry v1alpha1.InventoryEntry, live *unstructured.Unstructured) []string {
	var paths []string
	if live.GetUID() != entry.UID {
		paths = append(paths, "metadata.uid")
	}
	if operation, ok := owner.marked(live); !ok || operation != entry.Operation {
		paths = append(paths, "metadata.annotations."+v1alpha1.AnnotationMark)
	}
	if label, _, _ := unstructured.NestedString(live.Object, "metadata", "labels", v1alpha1.LabelManaged); label != "true" {
		paths = append(paths, "metadata.labels."+v1alpha1.LabelManaged)
	}
	return paths
}

// Reading is what was read of one object. The zero value is an object that is absent.
type Reading struct {
	Live   *unstructured.Unstructured
	Health v1alpha1.HealthStatus
	// Err says why the object could not be read, and Refused why the app may not have it.
	Err, Refused error
}

// Report adds up the readings of an app's objects. It takes them one by one, so that a large app's
// objects need not be in memory together.
type Report struct {
	owner              Owner
	comparison         model.Comparison
	outOfSync, unknown []string
}

// NewReport starts with no object.
func NewReport(owner Owner) *Report {
	return &Report{owner: owner, comparison: model.Comparison{Health: v1alpha1.HealthStatus{Status: v1alpha1.HealthHealthy}}}
}

// AddRendered adds an ordinary object, and returns its entry as it is to stay in the inventory. The
// object is steady if it is the app's own, in sync and healthy, and its entry stays as it is.
func (r *Report) AddRendered(obj desired.Object, before v1alpha1.InventoryEntry, read Reading) (entry v1alpha1.InventoryEntry, steady bool) {
	status := v1alpha1.ObjectStatus{ObjectRef: obj.Ref, Version: obj.Version(), Status: v1alpha1.SyncSynced}
	if read.Err != nil {
		r.addUnknown(status, read.Err)
		return before, false
	}
	obj.Problem = cmp.Or(read.Refused, obj.Problem)
	r.noteYielded(read.Live)
	entry = obj.Completed(before, read.Live)
	diff := differenceOf(r.owner, &obj, entry, read.Live)
	if diff.cause == "" || entry.Pending.Replacement != obj.Digest {
		// The object is back in the source, or no longer has to be created anew.
		entry.Pending = v1alpha1.PendingDeletion{}
	}
	if diff.cause != "" {
		status.Status = v1alpha1.SyncOutOfSync
		r.outOfSync = append(r.outOfSync, fmt.Sprintf("%s %s", obj.Ref, diff.cause))
	}
	if diff.drift != nil {
		r.comparison.Drifted = append(r.comparison.Drifted, *diff.drift)
	}
	state := v1alpha1.HealthStatus{Status: v1alpha1.HealthMissing, Message: "not in the cluster"}
	switch {
	case read.Live != nil:
		state = read.Health
	case obj.Problem != nil:
		state.Message = "it cannot be applied"
	case !Applied(entry):
		state.Message = "not applied yet"
	}
	r.add(status, state, obj.IgnoreHealth)
	return entry, diff.cause == "" && state.Status == v1alpha1.HealthHealthy && entry == before && r.owner.Other(read.Live) == ""
}

// AddUnrendered adds an entry that has left the source, and reports whether it stays in the inventory.
// left is nil unless the entry's object was found.
func (r *Report) AddUnrendered(entry v1alpha1.InventoryEntry, left *Leftover, read Reading) bool {
	status := v1alpha1.ObjectStatus{ObjectRef: entry.ObjectRef, Status: v1alpha1.SyncOutOfSync, RequiresPruning: true}
	switch {
	case read.Refused != nil:
		r.outOfSync = append(r.outOfSync, fmt.Sprintf("%s is no longer in the source, and cannot be pruned: %v", entry.ObjectRef, read.Refused))
		r.comparison.Resources = append(r.comparison.Resources, status)
		return true
	case read.Err != nil:
		r.addUnknown(status, read.Err)
		return true
	case left == nil, left.Verdict.Action == deletion.HandOver:
		return false
	case left.Verdict.Forget:
		// The next operation lets go of it. Until then the source may take it back.
		return true
	case deletion.Terminating(left.Live):
		r.outOfSync = append(r.outOfSync, fmt.Sprintf("%s is being deleted%s", entry.ObjectRef, HeldBy(left.Live)))
	case !left.directives.IgnoreExtraneous, entry.Pending.Waits():
		r.outOfSync = append(r.outOfSync, fmt.Sprintf("%s is no longer in the source, and has not been pruned", entry.ObjectRef))
	}
	r.noteYielded(left.Live)
	status.Version = left.Live.GroupVersionKind().Version
	r.add(status, read.Health, left.directives.IgnoreHealth)
	return true
}

func (r *Report) noteYielded(live *unstructured.Unstructured) {
	if trace, ok := r.owner.Yields(live); ok {
		trace.At = live.GetCreationTimestamp().Time
		for _, write := range live.GetManagedFields() {
			if write.Manager == v1alpha1.FieldManager && write.Time != nil && write.Time.After(trace.At) {
				trace.At = write.Time.Time
			}
		}
		r.comparison.Yielded = append(r.comparison.Yielded, trace)
	}
}

func (r *Report) addUnknown(status v1alpha1.ObjectStatus, err error) {
	status.Status = v1alpha1.SyncUnknown
	r.unknown = append(r.unknown, fmt.Sprintf("%s: %s", status.ObjectRef, syncerr.Clip(err.Error())))
	r.add(status, UnknownHealth(err), false)
}

func (r *Report) add(status v1alpha1.ObjectStatus, state v1alpha1.HealthStatus, ignoreHealth bool) {
	status.Health = &v1alpha1.HealthStatus{Status: state.Status}
	if state.Status != v1alpha1.HealthHealthy {
		status.Health.Message = state.Message
		if !ignoreHealth {
			state.Message = fmt.Sprintf("%s: %s", status.ObjectRef, Describe(state))
			r.comparison.Health = health.Worst(r.comparison.Health, state)
		}
	}
	r.comparison.Resources = append(r.comparison.Resources, status)
}

// Comparison returns the sum. One object that could not be read makes the app Unknown.
func (r *Report) Comparison() model.Comparison {
	c := r.comparison
	switch {
	case len(r.unknown) > 0:
		c.Sync, c.Message = v1alpha1.SyncUnknown, r.unknown[0]+syncerr.AndMore(len(r.unknown)-1)
	case len(r.outOfSync) > 0:
		c.Sync, c.Message = v1alpha1.SyncOutOfSync, syncerr.Summary(r.outOfSync, "; ")
	default:
		c.Sync = v1alpha1.SyncSynced
	}
	return c
}

// UnknownHealth is the health of what could not be read.
func UnknownHealth(err error) v1alpha1.HealthStatus {
	return v1alpha1.HealthStatus{Status: v1alpha1.HealthUnknown, Message: syncerr.Clip(err.Error())}
}

// Describe words a health.
func Describe(state v1alpha1.HealthStatus) string { return cmp.Or(state.Message, string(state.Status)) }

// HeldBy names the finalizers of an object that is being deleted, as the end of a sentence.
func HeldBy(obj *unstructured.Unstructured) string {
	finalizers := syncerr.Summary(obj.GetFinalizers(), ", ")
	switch {
	case finalizers == "":
		return ""
	case deletion.NeedsOperator(obj):
		finalizers += " (if its operator is gone, install that again or remove the finalizer)"
	}
	return ", held by finalizer " + finalizers
}
