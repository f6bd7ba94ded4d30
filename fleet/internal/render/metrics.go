package render

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"flotilla.dev/flotilla/fleet/internal/render/worker"
)

type metrics struct {
	renders  *prometheus.CounterVec
	duration *prometheus.HistogramVec
	hits     prometheus.Counter
}

func newMetrics(registry prometheus.Registerer, pool *worker.Pool, cacheBytes func() int) (*metrics, error) {
	m := &metrics{
		renders: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "flotilla_renders_total",
			Help: "Renders that ran, by tool and result (ok, invalid or limit).",
		}, []string{"tool", "result"}),
		duration: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "flotilla_render_duration_seconds",
			Help:    "Time of a render, with its wait for a worker.",
			Buckets: prometheus.ExponentialBuckets(0.005, 4, 8),
		}, []string{"tool"}),
		hits: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "flotilla_render_cache_hits_total",
			Help: "Requests for a source's objects that an earlier render answered.",
		}),
	}
	if registry == nil {
		return m, nil
	}
	size := prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "flotilla_render_cache_bytes",
		Help: "Estimated memory of the kept renders.",
	}, func() float64 { return float64(cacheBytes()) })
	count := func(name, help string, value *atomic.Int64) error {
		return registry.Register(prometheus.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, func() float64 { return float64(value.Load()) }))
	}
	return m, errors.Join(
		registry.Register(m.renders), registry.Register(m.duration), registry.Register(m.hits), registry.Register(size),
		count("flotilla_render_workers_started_total", "Render processes that were started.", &pool.Started),
		count("flotilla_render_chart_loads_total", "Times that a chart was sent to a render process and loaded there.", &pool.ChartLoads),
		count("flotilla_render_template_parses_total", "Times that a render process parsed a chart's templates.", &pool.TemplateParses),
	)
}

func (m *metrics) observe(tool, result string, took time.Duration) {
	m.renders.WithLabelValues(tool, result).Inc()
	m.duration.WithLabelValues(tool).Observe(took.Seconds())
}
