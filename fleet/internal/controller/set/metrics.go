package set

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// metrics has series only for the sets that this replica owns.
type metrics struct {
	apps, proved, phase *prometheus.GaugeVec
	releases            *prometheus.CounterVec
	rollouts            *rolloutMetrics
}

func newMetrics(registerer prometheus.Registerer, now func() time.Time) *metrics {
	rollouts := newRolloutMetrics(now)
	if registerer != nil {
		registerer.MustRegister(rollouts)
	}
	with := promauto.With(registerer)
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return with.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	return &metrics{
		rollouts: rollouts,
		apps:     gauge("flotilla_set_apps", "Apps of a set's release.", "set"),
		proved:   gauge("flotilla_set_proved_apps", "Apps that prove a set's release now.", "set"),
		phase:    gauge("flotilla_set_phase", "1 for the phase that a set's rollout is in, and 0 for the others.", "set", "phase"),
		releases: with.NewCounterVec(prometheus.CounterOpts{Name: "flotilla_set_releases_total", Help: "Releases made."}, []string{"set"}),
	}
}

func (m *metrics) observe(set string, status *v1alpha1.FleetSetStatus) {
	m.rollouts.observe(set, status)
	m.apps.WithLabelValues(set).Set(float64(status.Apps))
	m.proved.WithLabelValues(set).Set(float64(status.Proved))
	for _, phase := range []v1alpha1.RolloutPhase{
		v1alpha1.RolloutProgressing, v1alpha1.RolloutBlocked, v1alpha1.RolloutCompleted,
		v1alpha1.RolloutRollingBack, v1alpha1.RolloutRolledBack, v1alpha1.RolloutError,
	} {
		value := 0.0
		if phase == status.Phase {
			value = 1
		}
		m.phase.WithLabelValues(set, string(phase)).Set(value)
	}
}

func (m *metrics) forget(set string) {
	m.rollouts.forget(set)
	for _, vec := range []*prometheus.MetricVec{m.apps.MetricVec, m.proved.MetricVec, m.phase.MetricVec, m.releases.MetricVec} {
		vec.DeletePartialMatch(prometheus.Labels{"set": set})
	}
}
