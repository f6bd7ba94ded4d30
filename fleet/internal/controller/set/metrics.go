package set

import (
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/set/decide"
)

var (
	appsDesc     = prometheus.NewDesc("flotilla_set_apps", "Apps of a set's release.", []string{"set"}, nil)
	provedDesc   = prometheus.NewDesc("flotilla_set_proved_apps", "Apps that prove a set's release now.", []string{"set"}, nil)
	releasesDesc = prometheus.NewDesc("flotilla_set_releases_total", "Releases made.", []string{"set"}, nil)
	phaseDesc    = prometheus.NewDesc("flotilla_set_phase",
		"1 for the phase that a set's rollout is in, and 0 for the others.", []string{"set", "phase"}, nil)
	stepDesc = prometheus.NewDesc("flotilla_rollout_step",
		"The number, from 1, of the first step that has not completed. There is no series once all have.", []string{"set", "step"}, nil)
	stepAppsDesc = prometheus.NewDesc("flotilla_rollout_step_apps",
		"Apps of a step: all, and those that are updated, proved or failed.", []string{"set", "step", "state"}, nil)
	waitingDesc = prometheus.NewDesc("flotilla_rollout_waiting_seconds",
		"How long a rollout has waited at one step, for its apps or for one other reason.", []string{"set", "step", "reason"}, nil)
	blockedDesc = prometheus.NewDesc("flotilla_rollout_blocked_seconds_total",
		"Time spent in the phases Blocked and Error.", []string{"set"}, nil)
	resultsDesc = prometheus.NewDesc("flotilla_rollouts_total",
		"Rollouts that ended, by result.", []string{"set", "result"}, nil)

	phases = []v1alpha1.RolloutPhase{
		v1alpha1.RolloutProgressing, v1alpha1.RolloutBlocked, v1alpha1.RolloutCompleted,
		v1alpha1.RolloutRollingBack, v1alpha1.RolloutRolledBack, v1alpha1.RolloutError,
	}
	outcomes = []v1alpha1.ReleaseOutcome{v1alpha1.OutcomeCompleted, v1alpha1.OutcomeSuperseded, v1alpha1.OutcomeAborted, v1alpha1.OutcomeRolledBack}
)

// metrics has series only for the sets that this replica owns. It works out times at each scrape,
// because a set that waits is not reconciled.
type metrics struct {
	now      func() time.Time
	duration prometheus.Histogram

	mu   sync.Mutex
	sets map[string]*setMetrics
}

// setMetrics is what is known of one set's rollout.
type setMetrics struct {
	release                string
	steps                  []v1alpha1.StepStatus
	wait                   *v1alpha1.Wait
	phase                  v1alpha1.RolloutPhase
	apps, proved, releases int32
	// blocked is counted up to the time at.
	blocked time.Duration
	at      time.Time
	results map[v1alpha1.ReleaseOutcome]int
}

func newMetrics(registerer prometheus.Registerer, now func() time.Time) *metrics {
	m := &metrics{now: now, sets: map[string]*setMetrics{}, duration: prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "flotilla_rollout_duration_seconds", Help: "Time from the making of a release to its first completion, gates included.",
		Buckets: []float64{5, 15, 30, 60, 120, 300, 600, 1800, 3600, 3 * 3600, 8 * 3600, 24 * 3600, 72 * 3600},
	})}
	if registerer != nil {
		registerer.MustRegister(m)
	}
	return m
}

// advance uses the replica's monotonic clock: the estimate of the hub's may step back.
func (s *setMetrics) advance() {
	now := time.Now()
	if decide.Halted(s.phase) {
		s.blocked += now.Sub(s.at)
	}
	s.at = now
}

func (m *metrics) observe(set string, status *v1alpha1.FleetSetStatus) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.sets[set]
	if s == nil {
		s = &setMetrics{results: map[v1alpha1.ReleaseOutcome]int{}}
		m.sets[set] = s
	}
	s.advance()
	wait := status.WaitingFor.DeepCopy()
	if s.release == status.Release && decide.SameWait(s.wait, wait) {
		wait.Since = s.wait.Since
	}
	s.release, s.steps, s.wait = status.Release, slices.Clone(status.Steps), wait
	s.phase, s.apps, s.proved = status.Phase, status.Apps, status.Proved
}

func (m *metrics) released(set string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s := m.sets[set]; s != nil {
		s.releases++
	}
}

func (m *metrics) ended(set string, endings []decide.Ending) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, e := range endings {
		if s := m.sets[set]; s != nil {
			s.results[e.Outcome]++
		}
		if e.First {
			m.duration.Observe(max(0, e.CompletedAt.Sub(e.CreatedAt.Time).Seconds()))
		}
	}
}

func (m *metrics) forget(set string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.sets, set)
}

// Describe implements prometheus.Collector.
func (m *metrics) Describe(out chan<- *prometheus.Desc) {
	m.duration.Describe(out)
	for _, d := range []*prometheus.Desc{appsDesc, provedDesc, releasesDesc, phaseDesc, stepDesc, stepAppsDesc, waitingDesc, blockedDesc, resultsDesc} {
		out <- d
	}
}

// Collect implements prometheus.Collector.
func (m *metrics) Collect(out chan<- prometheus.Metric) {
	m.duration.Collect(out)
	m.mu.Lock()
	defer m.mu.Unlock()
	for set, s := range m.sets {
		send := func(d *prometheus.Desc, kind prometheus.ValueType, value float64, labels ...string) {
			out <- prometheus.MustNewConstMetric(d, kind, value, append([]string{set}, labels...)...)
		}
		s.advance()
		send(appsDesc, prometheus.GaugeValue, float64(s.apps))
		send(provedDesc, prometheus.GaugeValue, float64(s.proved))
		if s.releases > 0 {
			send(releasesDesc, prometheus.CounterValue, float64(s.releases))
		}
		for _, phase := range phases {
			send(phaseDesc, prometheus.GaugeValue, map[bool]float64{true: 1}[phase == s.phase], string(phase))
		}
		send(blockedDesc, prometheus.CounterValue, s.blocked.Seconds())
		for _, outcome := range outcomes {
			send(resultsDesc, prometheus.CounterValue, float64(s.results[outcome]), string(outcome))
		}
		if s.wait != nil {
			send(waitingDesc, prometheus.GaugeValue, max(0, m.now().Sub(s.wait.Since.Time).Seconds()), s.wait.Step, string(s.wait.Reason))
		}
		if i := slices.IndexFunc(s.steps, func(step v1alpha1.StepStatus) bool { return !step.Phase.Passed() }); i >= 0 {
			send(stepDesc, prometheus.GaugeValue, float64(i+1), s.steps[i].Name)
		}
		// A series that came twice would fail the whole scrape.
		seen := map[string]bool{}
		for _, step := range s.steps {
			if seen[step.Name] {
				continue
			}
			seen[step.Name] = true
			for state, count := range map[string]int32{"all": step.Apps, "updated": step.Updated, "proved": step.Proved, "failed": step.Failed} {
				send(stepAppsDesc, prometheus.GaugeValue, float64(count), step.Name, state)
			}
		}
	}
}
