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
	// of is the state that cause was read for.
	of v1alpha1.HealthStatus
}

type troubles map[incarnation]trouble

// inquiry judges the health of one app's objects, once each, and reads the causes that are due.
type inquiry struct {
	*Engine
	app         string
	before, now troubles
	// recheck, unless zero, is when some verdict may change although its object does not.
	recheck time.Duration
}

func (e *Engine) inquire(app string) *inquiry {
	before, _ := e.troubles.get(app)
	return &inquiry{Engine: e, app: app, before: before, now: troubles{}}
}

func (q *inquiry) health(ctx context.Context, live *unstructured.Unstructured) v1alpha1.HealthStatus {
	seen := q.observeHealth(ctx, live)
	state := seen.HealthStatus
	state.Message = clip(state.Message)
	if seen.Wait > 0 {
		q.recheckAfter(seen.Wait)
		return state
	}
	if state.Status == v1alpha1.HealthUnknown {
		// A script that could not be run may run again.
		q.recheckAfter(explainEvery)
	}
	if state.Status != v1alpha1.HealthProgressing && state.Status != v1alpha1.HealthDegraded || terminating(live) || len(q.now) == explainLimit {
		return state
	}
	key := incarnation{live.GetUID(), live.GetGeneration()}
	t, known := q.before[key]
	t = q.investigate(ctx, live, state, t, known)
	q.now[key] = t
	state.Message = withCause(state.Message, t.cause)
	return state
}

func (q *inquiry) recheckAfter(wait time.Duration) {
	if wait = max(wait, soon); q.recheck == 0 || wait < q.recheck {
		q.recheck = wait
	}
}

// close remembers the troubles, and returns when the next comparison is due, or zero.
func (q *inquiry) close() time.Duration {
	if len(q.now) == 0 {
		q.troubles.delete(q.app)
	} else {
		q.troubles.set(q.app, q.now)
	}
	for _, t := range q.now {
		q.recheckAfter(time.Until(t.due))
	}
	return q.recheck
}

// stuck returns the message of an object for which an operation waits, with its cause once that is due.
func (p *pass) stuck(ctx context.Context, live *unstructured.Unstructured, state v1alpha1.HealthStatus) string {
	if p.observeHealth(ctx, live).Wait > 0 {
		return state.Message
	}
	key := incarnation{live.GetUID(), live.GetGeneration()}
	t, known := p.attempt.troubles.get(key)
	t = p.investigate(ctx, live, state, t, known)
	p.attempt.troubles.set(key, t)
	return withCause(clip(describe(state)), t.cause)
}

// investigate reads a trouble's cause if that is due. The readings grow rarer as the trouble lasts.
// A cause is not carried over to another state for longer than the first reading takes, and to a failure not at all.
func (e *Engine) investigate(ctx context.Context, live *unstructured.Unstructured, state v1alpha1.HealthStatus, t trouble, known bool) trouble {
	now, failed := time.Now(), state.Status == v1alpha1.HealthDegraded && t.of.Status != state.Status
	if !known || state != t.of && t.due.Sub(now) > explainAfter {
		t.since, t.due = now, now.Add(explainAfter)
	}
	if t.of = state; !now.Before(t.due) || failed {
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
