package health

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
)

const (
	// settlingTime is how long an operator is given to answer a new spec, if its status names no generation.
	settlingTime = 10 * time.Second
	// statusPatience is how long a new custom resource may be without a status before it counts as
	// one that never gets any. Many CRDs declare a status that no controller writes.
	statusPatience = 30 * time.Second
)

// Sighting is what an earlier look at an object showed. Without it, as after a failover, the times
// in the object's managedFields tell nearly as much, and never less safely.
type Sighting struct {
	generation int64
	// status is the digest of the first status that was seen with that generation.
	status  uint64
	settled bool
}

// Circumstances are what is known of a live object besides its fields.
type Circumstances struct {
	// Now is the time on the object's cluster.
	Now time.Time
	// KindHasStatus says that the kind declares a status, or has been seen with one.
	KindHasStatus bool
	Before        Sighting
}

// Observation is the health of a live object.
type Observation struct {
	v1alpha1.HealthStatus
	// Wait is how long the object stays Progressing only because its operator may yet answer.
	Wait time.Duration
	// Sighting is for the next call. It is zero if there is nothing to remember.
	Sighting Sighting
}

// Observe is Of for an object in a cluster, whose status may not yet answer the last write.
func (a *Assessor) Observe(obj *unstructured.Unstructured, c Circumstances) Observation {
	if obj.GetDeletionTimestamp() != nil {
		return Observation{HealthStatus: beingDeleted}
	}
	state, by := a.judge(obj)
	o, silent := Observation{HealthStatus: state}, !HasStatus(obj)
	// A user's rule that reads a status says that the kind has one.
	if by == byKind || silent && !c.KindHasStatus && by != byUsersRule {
		return o
	}
	if wait := obj.GetCreationTimestamp().Add(statusPatience).Sub(c.Now); by == byConvention && silent && state == healthy && wait > 0 {
		return Observation{HealthStatus: progressing("it is new, and no controller has given it a status yet"), Wait: wait}
	}
	if namesGeneration(obj.Object["status"], obj.GetGeneration()) {
		return o
	}
	var wait time.Duration
	if wait, o.Sighting = unsettled(obj, c); wait > 0 && (state.Status == v1alpha1.HealthHealthy || state.Status == v1alpha1.HealthDegraded) {
		o.HealthStatus, o.Wait = progressing("its controller may not yet have seen the change"), wait
	}
	return o
}

// HasStatus reports whether anything has been written into an object's status.
func HasStatus(obj *unstructured.Unstructured) bool {
	return len(field[map[string]any](obj.Object, "status")) > 0 || text(obj.Object, "status") != ""
}

// unsettled returns for how much longer the status may be that of the former spec.
func unsettled(obj *unstructured.Unstructured, c Circumstances) (time.Duration, Sighting) {
	seen, generation := c.Before, obj.GetGeneration()
	settled := Sighting{generation: generation, settled: true}
	if seen == settled {
		return 0, settled
	}
	written, answered := lastWrites(obj)
	wait := written.Add(settlingTime).Sub(c.Now)
	if wait <= 0 || HasStatus(obj) && (generation == 1 || answered.After(written)) {
		return 0, settled
	}
	// The times count whole seconds, and so miss an answer within the second of the write.
	status, _ := json.Marshal(obj.Object["status"]) // It was read from JSON.
	now := Sighting{generation: generation, status: xxhash.Sum64(status)}
	if seen.generation == generation && seen.status != now.status {
		return 0, settled
	}
	return wait, now
}

// lastWrites returns when flotilla last changed an object, and when another last changed its status.
func lastWrites(obj *unstructured.Unstructured) (written, answered time.Time) {
	for _, entry := range obj.GetManagedFields() {
		switch {
		case entry.Time == nil:
		case entry.Manager == v1alpha1.FieldManager && entry.Subresource == "":
			written = latest(written, entry.Time.Time)
		case entry.Subresource == "status", entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:status"`)):
			answered = latest(answered, entry.Time.Time)
		}
	}
	return written, answered
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// namesGeneration reports whether a status, or some part of it, says that it is of this generation.
func namesGeneration(status any, generation int64) bool {
	names := func(part any) bool { return namesGeneration(part, generation) }
	if fields, ok := status.(map[string]any); ok {
		return generation > 0 && observedGeneration(fields) == generation || names(fields["conditions"]) || names(fields["parents"]) || names(fields["ancestors"])
	}
	items, _ := status.([]any)
	return slices.ContainsFunc(items, names)
}
