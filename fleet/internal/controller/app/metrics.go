package app

import (
	"cmp"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
)

type metrics struct {
	operations *prometheus.CounterVec
	duration   prometheus.Histogram
	heals      *prometheus.CounterVec
	writes     prometheus.Counter
	// These are read from the sessions at each scrape, so they end with a cluster's claim.
	apps, info, held, queued *prometheus.Desc
	perApp                   bool
	sessions                 func() []*session
	// argo is nil unless it was asked for.
	argo *argoMetrics
}

func newMetrics(sessions func() []*session, perApp, argoCD bool) *metrics {
	var argo *argoMetrics
	if argoCD {
		argo = newArgoMetrics(sessions)
	}
	return &metrics{
		sessions: sessions, perApp: perApp, argo: argo,
		operations: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "flotilla_app_operations_total", Help: "Operations that ended, by phase.",
		}, []string{"cluster", "phase"}),
		duration: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "flotilla_app_operation_duration_seconds", Help: "Time from an operation's start to its end, hooks and retries included.",
			Buckets: []float64{1, 2, 5, 15, 30, 60, 120, 300, 900, 3600},
		}),
		heals: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "flotilla_app_heals_total", Help: "Repairs of drift, by result.",
		}, []string{"cluster", "result"}),
		writes: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "flotilla_app_status_writes_total", Help: "Writes of an app's status to the hub.",
		}),
		apps: prometheus.NewDesc("flotilla_apps", "Apps that this replica serves, by state.", []string{"cluster", "sync", "health"}, nil),
		info: prometheus.NewDesc("flotilla_app_info", "1 for each app that this replica serves.",
			[]string{"namespace", "name", "cluster", "sync", "health"}, nil),
		held: prometheus.NewDesc("flotilla_app_held", "Apps that write nothing, or not all, until a person acts.",
			[]string{"cluster", "reason"}, nil),
		queued: prometheus.NewDesc("flotilla_app_queue_length", "Apps that wait for one of their cluster's workers.", []string{"cluster"}, nil),
	}
}

func (m *metrics) ended(app types.UID, cluster string, op *v1alpha1.OperationState) {
	if m.argo != nil {
		m.argo.ended(app, op)
	}
	m.operations.WithLabelValues(cluster, string(op.Phase)).Inc()
	m.duration.Observe(op.FinishedAt.Sub(op.StartedAt.Time).Seconds())
}

func (m *metrics) healed(cluster string, ok bool) {
	result := "failed"
	if ok {
		result = "repaired"
	}
	m.heals.WithLabelValues(cluster, result).Inc()
}

func (m *metrics) counters() []prometheus.Collector {
	all := []prometheus.Collector{m.operations, m.duration, m.heals, m.writes}
	if m.argo != nil {
		all = append(all, m.argo)
	}
	return all
}

// Describe implements prometheus.Collector.
func (m *metrics) Describe(ch chan<- *prometheus.Desc) {
	for _, c := range m.counters() {
		c.Describe(ch)
	}
	ch <- m.apps
	ch <- m.info
	ch <- m.held
	ch <- m.queued
}

// Collect implements prometheus.Collector.
func (m *metrics) Collect(ch chan<- prometheus.Metric) {
	for _, c := range m.counters() {
		c.Collect(ch)
	}
	for _, s := range m.sessions() {
		ch <- prometheus.MustNewConstMetric(m.queued, prometheus.GaugeValue, float64(s.queue.Len()), s.Name)
		counts, held := map[[2]string]int{}, map[string]int{}
		for _, key := range s.index.Keys() {
			app := s.hub.Summaries.Get(key)
			if app == nil {
				continue
			}
			status := &app.Status
			if ready := v1alpha1.Readiness(status.Conditions); decide.Reason(ready.Reason).NeedsPerson() {
				held[ready.Reason]++
			}
			sync, health := cmp.Or(string(status.Sync.Status), "Unknown"), cmp.Or(string(status.Health.Status), "Unknown")
			counts[[2]string{sync, health}]++
			if m.perApp {
				ch <- prometheus.MustNewConstMetric(m.info, prometheus.GaugeValue, 1, key.Namespace, key.Name, s.Name, sync, health)
			}
		}
		for state, count := range counts {
			ch <- prometheus.MustNewConstMetric(m.apps, prometheus.GaugeValue, float64(count), s.Name, state[0], state[1])
		}
		for reason, count := range held {
			ch <- prometheus.MustNewConstMetric(m.held, prometheus.GaugeValue, float64(count), s.Name, reason)
		}
	}
}
