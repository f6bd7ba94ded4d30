package engine

import (
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/mark"
)

// Trace is a mark that the app's own operations left, or any that another hub left.
type Trace struct {
	Ref v1alpha1.ObjectRef
	// Hub is empty for this hub.
	Hub       string
	Operation int64
	// At is when flotilla last wrote to the object, by the cluster's clock. It is set in a Comparison.
	At time.Time
}

// traceOn returns false for an object that is nil, unmarked, or another app's of this hub.
func (e *Engine) traceOn(app *App, live *unstructured.Unstructured) (Trace, bool) {
	if live == nil || app.Yields == nil {
		return Trace{}, false
	}
	switch m, ok := mark.Of(live); {
	case ok && m.Hub != e.Hub:
		return Trace{Ref: m.Object, Hub: m.Hub, Operation: m.Operation}, true
	case ok && m.App == app.Name:
		return Trace{Ref: m.Object, Operation: m.Operation}, true
	}
	return Trace{}, false
}

func (c *comparison) noteTrace(live *unstructured.Unstructured) {
	if trace, ok := c.traceOn(c.app, live); ok && c.app.Yields(trace) {
		trace.At = live.GetCreationTimestamp().Time
		for _, write := range live.GetManagedFields() {
			if write.Manager == v1alpha1.FieldManager && write.Time != nil && write.Time.After(trace.At) {
				trace.At = write.Time.Time
			}
		}
		c.result.Yielded = append(c.result.Yielded, trace)
	}
}

// yield keeps a write from an object whose mark the comparison could not see yet.
func (p *pass) yield(live *unstructured.Unstructured) error {
	if trace, ok := p.traceOn(p.app, live); ok && p.app.Yields(trace) {
		return waitFor(shortly, "a decision on %s, which has the mark of a newer operation or of another hub", trace.Ref)
	}
	return nil
}

// seizes reports whether the object is another hub's, and the app is to take it over.
func (p *pass) seizes(live *unstructured.Unstructured) bool {
	trace, ok := p.traceOn(p.app, live)
	return ok && trace.Hub != "" && !p.app.Yields(trace)
}
