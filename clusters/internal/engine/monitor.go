package engine

import (
	"context"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/engine/decide"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
	"flotilla.dev/flotilla/clusters/internal/health"
)

const (
	// maxSightings bounds the memory of objects, deleted ones included. Forgetting one costs at most a wait.
	maxSightings = 20_000
	// explainAfter keeps an ordinary rollout from costing any request.
	explainAfter = 5 * time.Second
	// explainEvery is the longest wait between two readings of one object's pods and Events.
	explainEvery   = 2 * time.Minute
	explainTimeout = 5 * time.Second
	// explainLimit bounds the objects of one app whose cause is read.
	explainLimit = 3
	// pollEvery is how often an object is judged again whose verdict may change without an event.
	pollEvery = 3 * time.Minute
)

// monitor judges the health of a cluster's objects, and reads why one is unhealthy.
type monitor struct {
	conn    *connect.Conn
	rules   func() *health.Assessor
	classes storageClasses
	// diagnoses holds those of each app's last comparison.
	diagnoses table[string, map[incarnation]diagnosis]

	mu sync.Mutex
	// sightings is what earlier verdicts have shown of the custom resources.
	sightings map[types.UID]health.Sighting
	// reporting holds the kinds that declare no status, and have been seen with one.
	reporting map[schema.GroupKind]bool
}

func newMonitor(conn *connect.Conn, rules func() *health.Assessor) *monitor {
	return &monitor{conn: conn, rules: rules, classes: storageClasses{conn: conn}, sightings: map[types.UID]health.Sighting{}, reporting: map[schema.GroupKind]bool{}}
}

func (m *monitor) observe(ctx context.Context, live *unstructured.Unstructured) health.Observation {
	kind, uid := live.GroupVersionKind(), live.GetUID()
	declared := m.conn.APIs.HasStatus(kind)
	m.mu.Lock()
	known := health.Circumstances{Now: m.conn.Now(), KindHasStatus: declared || m.reporting[kind.GroupKind()], Before: m.sightings[uid]}
	m.mu.Unlock()

	seen := m.rules().Observe(live, known)
	if seen.HealthStatus == health.Unbound && m.classes.awaitsConsumer(ctx, live) {
		seen.HealthStatus = v1alpha1.HealthStatus{Status: v1alpha1.HealthHealthy}
	}
	if seen.Sighting == known.Before {
		return seen
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.sightings) >= maxSightings {
		clear(m.sightings)
	}
	if m.sightings[uid] = seen.Sighting; !declared && health.HasStatus(live) {
		m.reporting[kind.GroupKind()] = true
	}
	return seen
}

// changesSilently reports whether no watch would tell that the verdict on an object has changed.
func (m *monitor) changesSilently(kind schema.GroupVersionKind) bool {
	resource, err := m.conn.APIs.Lookup(kind)
	return err == nil && !resource.Watchable || m.rules().ReadsClock(kind.GroupKind())
}

// incarnation is one spec of one object. A cause found for another is stale.
type incarnation struct {
	uid        types.UID
	generation int64
}

// diagnosis is what is known of why an object is unhealthy.
type diagnosis struct {
	since, due time.Time
	cause      string
	// of is the state that cause was read for.
	of v1alpha1.HealthStatus
}

// diagnose reads the cause of a state if that is due. d is the last diagnosis, or the zero value. The readings grow rarer as
// the state lasts. A cause is not carried over to another state for longer than the first reading takes, and to a failure not at all.
func (m *monitor) diagnose(ctx context.Context, live *unstructured.Unstructured, state v1alpha1.HealthStatus, d diagnosis) diagnosis {
	now, failed := time.Now(), state.Status == v1alpha1.HealthDegraded && d.of.Status != state.Status
	if d.since.IsZero() || state != d.of && d.due.Sub(now) > explainAfter {
		d.since, d.due = now, now.Add(explainAfter)
	}
	if d.of = state; !now.Before(d.due) || failed {
		d.cause = m.explain(ctx, live)
		d.due = now.Add(min(max(now.Sub(d.since)/2, explainAfter), explainEvery))
	}
	return d
}

func (m *monitor) explain(ctx context.Context, live *unstructured.Unstructured) string {
	ctx, cancel := context.WithTimeout(ctx, explainTimeout)
	defer cancel()
	return syncerr.Clip(health.Explain(ctx, m.conn.Acting, live))
}

// withCause reads the cause of a failure now, and adds it to the message.
func (m *monitor) withCause(ctx context.Context, live *unstructured.Unstructured, message string) string {
	return joinCause(message, m.explain(ctx, live))
}

func joinCause(message, cause string) string {
	if message == "" || strings.Contains(cause, message) {
		return cause
	}
	if strings.Contains(message, cause) {
		return message
	}
	return message + ": " + cause
}

// stuck returns the message of an object for which an operation waits, with its cause once that is due.
func (m *monitor) stuck(ctx context.Context, live *unstructured.Unstructured, state v1alpha1.HealthStatus, known *table[incarnation, diagnosis]) string {
	if m.observe(ctx, live).Wait > 0 {
		return state.Message
	}
	key := incarnation{live.GetUID(), live.GetGeneration()}
	d, _ := known.get(key)
	d = m.diagnose(ctx, live, state, d)
	known.set(key, d)
	return joinCause(syncerr.Clip(decide.Describe(state)), d.cause)
}

// healthCheck judges the health of one app's objects, once each, and reads the causes that are due.
type healthCheck struct {
	monitor     *monitor
	app         string
	before, now map[incarnation]diagnosis
	// recheck, unless zero, is when some verdict may change although its object does not.
	recheck time.Duration
}

func (m *monitor) check(app string) *healthCheck {
	before, _ := m.diagnoses.get(app)
	return &healthCheck{monitor: m, app: app, before: before, now: map[incarnation]diagnosis{}}
}

func (c *healthCheck) of(ctx context.Context, live *unstructured.Unstructured) v1alpha1.HealthStatus {
	seen := c.monitor.observe(ctx, live)
	state := seen.HealthStatus
	state.Message = syncerr.Clip(state.Message)
	if c.monitor.changesSilently(live.GroupVersionKind()) {
		c.recheckAfter(pollEvery)
	}
	if seen.Wait > 0 {
		c.recheckAfter(seen.Wait)
		return state
	}
	if state.Status == v1alpha1.HealthUnknown {
		// A script that could not be run may run again.
		c.recheckAfter(explainEvery)
	}
	if state.Status != v1alpha1.HealthProgressing && state.Status != v1alpha1.HealthDegraded || deletion.Terminating(live) || len(c.now) == explainLimit {
		return state
	}
	key := incarnation{live.GetUID(), live.GetGeneration()}
	c.now[key] = c.monitor.diagnose(ctx, live, state, c.before[key])
	state.Message = joinCause(state.Message, c.now[key].cause)
	return state
}

func (c *healthCheck) recheckAfter(wait time.Duration) {
	if wait = max(wait, syncerr.Soon); c.recheck == 0 || wait < c.recheck {
		c.recheck = wait
	}
}

// close remembers the diagnoses, and returns when the next comparison is due, or zero.
func (c *healthCheck) close() time.Duration {
	if len(c.now) == 0 {
		c.monitor.diagnoses.delete(c.app)
	} else {
		c.monitor.diagnoses.set(c.app, c.now)
	}
	for _, t := range c.now {
		c.recheckAfter(time.Until(t.due))
	}
	return c.recheck
}
