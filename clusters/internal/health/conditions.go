package health

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// condition is an entry of status.conditions. One that is absent has an empty status.
type condition struct {
	kind, status, reason, message, severity string
	// changed is its lastTransitionTime.
	changed string
	// stale says that it describes an earlier generation.
	stale bool
}

func (c condition) is(status string) bool { return c.status == status && !c.stale }

// cause is the condition in words, and never empty.
func (c condition) cause() string {
	switch {
	case c.status == "" || c.stale:
		return "waiting for the condition " + c.kind
	case c.reason != "" && c.message != "":
		return c.reason + ": " + c.message
	case c.reason != "" || c.message != "":
		return c.reason + c.message
	}
	return c.kind + " is " + c.status
}

func conditionOf(obj *unstructured.Unstructured, kind string) condition {
	c := newCondition(conditionFields(obj, kind), obj)
	c.kind = kind
	return c
}

func newCondition(fields map[string]any, obj *unstructured.Unstructured) condition {
	c := condition{
		kind: text(fields, "type"), status: text(fields, "status"), reason: text(fields, "reason"), message: text(fields, "message"),
		severity: text(fields, "severity"), changed: text(fields, "lastTransitionTime"), stale: behind(fields, obj),
	}
	switch {
	case fields["status"] == true || strings.EqualFold(c.status, "true"):
		c.status = "True"
	case fields["status"] == false || strings.EqualFold(c.status, "false"):
		c.status = "False"
	}
	return c
}

// conditionsIn reads a list of conditions, or a map of them by type.
func conditionsIn(value any, obj *unstructured.Unstructured) (conditions []condition) {
	for _, entry := range entriesOf(value) {
		if fields, ok := entry.(map[string]any); ok {
			conditions = append(conditions, newCondition(fields, obj))
		}
	}
	return conditions
}

func entriesOf(conditions any) []any {
	byType, isMap := conditions.(map[string]any)
	if !isMap {
		entries, _ := conditions.([]any)
		return entries
	}
	var entries []any
	for _, kind := range slices.Sorted(maps.Keys(byType)) {
		entry := map[string]any{"type": kind, "status": byType[kind]}
		maps.Copy(entry, field[map[string]any](byType, kind))
		entries = append(entries, entry)
	}
	return entries
}

func conditionFields(obj *unstructured.Unstructured, kind string) map[string]any {
	for _, entry := range entriesOf(field[any](obj.Object, "status", "conditions")) {
		if fields, _ := entry.(map[string]any); text(fields, "type") == kind {
			return fields
		}
	}
	return nil
}

// observedGeneration is zero if fields has none. Some controllers write it as a string.
func observedGeneration(fields map[string]any) int64 {
	observed, ok := fields["observedGeneration"].(int64)
	if !ok {
		observed, _ = strconv.ParseInt(text(fields, "observedGeneration"), 10, 64)
	}
	return observed
}

// behind reports whether fields has an observedGeneration that is older than obj. Some controllers leave it at zero.
func behind(fields map[string]any, obj *unstructured.Unstructured) bool {
	observed := observedGeneration(fields)
	return observed > 0 && observed < obj.GetGeneration()
}

// unlessOutdated returns state only if the status is of the object's present spec.
func unlessOutdated(obj *unstructured.Unstructured, state v1alpha1.HealthStatus) v1alpha1.HealthStatus {
	status := field[map[string]any](obj.Object, "status")
	// A CRD gives -1 as the default to say that no controller has been there yet.
	if !behind(status, obj) && observedGeneration(status) >= 0 {
		return state
	}
	// Many controllers move the status's generation only on success, and date a failure in its condition.
	if state.Status == v1alpha1.HealthDegraded && namesGeneration(status["conditions"], obj.GetGeneration()) {
		return state
	}
	return unobserved(obj)
}

// standard judges the kinds of Kubernetes and flotilla that have no rule of their own. Their other
// conditions and phases are known to say nothing of health.
func standard(obj *unstructured.Unstructured) v1alpha1.HealthStatus {
	if state := unlessOutdated(obj, healthy); state != healthy {
		return state
	}
	if stalled := conditionOf(obj, "Stalled"); stalled.is("True") {
		return degraded(stalled.cause())
	} else if stalled.status == "True" {
		return unobserved(obj)
	}
	if reconciling := conditionOf(obj, "Reconciling"); reconciling.status == "True" {
		return progressing(reconciling.cause())
	}
	switch ready := conditionOf(obj, "Ready"); {
	case ready.stale:
		return unobserved(obj)
	case ready.status != "" && ready.status != "True":
		return progressing(ready.cause())
	}
	return healthy
}

// field returns the value at a path, or the zero value if there is none of that type.
func field[T any](fields map[string]any, path ...string) T {
	found, _, _ := unstructured.NestedFieldNoCopy(fields, path...)
	value, _ := found.(T)
	return value
}

var (
	text   = field[string]
	number = field[int64]
	flag   = field[bool]
	list   = field[[]any]
)
