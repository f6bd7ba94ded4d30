package engine

import (
	"context"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/health"
)

const (
	// explainAfter keeps an ordinary rollout from costing any request.
	explainAfter = 5 * time.Second
	// explainEvery is the longest wait between two readings of one object's pods and Events.
	explainEvery   = 2 * time.Minute
	explainTimeout = 5 * time.Second
	// explainLimit bounds the objects of one app whose cause is read.
	explainLimit = 3
)

// incarnation is one spec of one object. A cause found for another is stale.
type incarnation struct {
	uid        types.UID
	generation int64
}

// trouble is what is known of why an object is unhealthy.
type trouble struct {
	since, due time.Time
	cause      string
}

type troubles map[incarnation]trouble

// inquiry judges the health of one app's objects, once each, and reads the causes that are due.
type inquiry struct {
	*Engine
	app         string
	before, now troubles
}

func (e *Engine) healthOf(live *unstructured.Unstructured) v1alpha1.HealthStatus {
	if e.awaitsConsumer(context.Background(), live) {
		return v1alpha1.HealthStatus{Status: v1alpha1.HealthHealthy}
	}
	if e.Conn.HasStatus(live.GroupVersionKind()) {
		return e.Health().OfReporting(live, time.Now())
	}
	return e.Health().Of(live)
}

func (e *Engine) inquire(app string) *inquiry {
	before, _ := e.troubles.get(app)
	return &inquiry{Engine: e, app: app, before: before, now: troubles{}}
}

func (q *inquiry) health(ctx context.Context, live *unstructured.Unstructured) v1alpha1.HealthStatus {
	state := q.healthOf(live)
	state.Message = clip(state.Message)
	if state.Status != v1alpha1.HealthProgressing && state.Status != v1alpha1.HealthDegraded || terminating(live) || len(q.now) == explainLimit {
		return state
	}
	key := incarnation{live.GetUID(), live.GetGeneration()}
	t, known := q.before[key]
	t = q.investigate(ctx, live, t, known, state.Status == v1alpha1.HealthDegraded)
	q.now[key] = t
	state.Message = withCause(state.Message, t.cause)
	return state
}

// close remembers the troubles, and returns when the next reading is due, or zero.
func (q *inquiry) close() (next time.Duration) {
	if len(q.now) == 0 {
		q.troubles.delete(q.app)
		return 0
	}
	q.troubles.set(q.app, q.now)
	next = explainEvery
	for _, t := range q.now {
		next = min(next, max(time.Until(t.due), soon))
	}
	return next
}

// stuck returns the message of an object for which an operation waits, with its cause once that is due.
func (p *pass) stuck(ctx context.Context, live *unstructured.Unstructured, state v1alpha1.HealthStatus) string {
	key := incarnation{live.GetUID(), live.GetGeneration()}
	t, known := p.attempt.troubles.get(key)
	t = p.investigate(ctx, live, t, known, false)
	p.attempt.troubles.set(key, t)
	return withCause(clip(describe(state)), t.cause)
}

// investigate reads a trouble's cause if that is due. The readings grow rarer as the trouble lasts.
func (e *Engine) investigate(ctx context.Context, live *unstructured.Unstructured, t trouble, known, urgent bool) trouble {
	now := time.Now()
	if !known {
		t = trouble{since: now, due: now.Add(explainAfter)}
	}
	if !now.Before(t.due) || !known && urgent {
		t.cause = e.explain(ctx, live)
		t.due = now.Add(min(max(now.Sub(t.since)/2, explainAfter), explainEvery))
	}
	return t
}

func (e *Engine) explain(ctx context.Context, live *unstructured.Unstructured) string {
	ctx, cancel := context.WithTimeout(ctx, explainTimeout)
	defer cancel()
	return clip(health.Explain(ctx, e.Conn.Acting, live))
}

func withCause(message, cause string) string {
	if message == "" || strings.Contains(cause, message) {
		return cause
	}
	if strings.Contains(message, cause) {
		return message
	}
	return message + ": " + cause
}
