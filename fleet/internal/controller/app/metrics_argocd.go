package app

import (
	"cmp"
	"maps"
	"strconv"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// argoMetrics has the two series of apps that boards and alerts made for Argo CD read, with its labels.
type argoMetrics struct {
	info, syncs *prometheus.Desc
	sessions    func() []*session

	mu     sync.Mutex
	counts map[types.UID]map[syncResult]int
}

type syncResult struct {
	phase  v1alpha1.OperationPhase
	dryRun bool
}

func newArgoMetrics(sessions func() []*session) *argoMetrics {
	return &argoMetrics{
		sessions: sessions, counts: map[types.UID]map[syncResult]int{},
		info: prometheus.NewDesc("argocd_app_info", "1 for each app that this replica serves, with Argo CD's labels.", []string{
			"namespace", "name", "project", "dest_server", "autosync_enabled", "repo", "dest_namespace", "sync_status", "health_status", "operation",
		}, nil),
		syncs: prometheus.NewDesc("argocd_app_sync_total", "Syncs that ended, with Argo CD's labels.", []string{
			"namespace", "name", "project", "dest_server", "phase", "dry_run",
		}, nil),
	}
}

func (m *argoMetrics) ended(app types.UID, op *v1alpha1.OperationState) {
	if op.Deletion {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.counts[app] == nil {
		m.counts[app] = map[syncResult]int{}
	}
	m.counts[app][syncResult{op.Phase, op.Operation.Sync != nil && op.Operation.Sync.DryRun}]++
}

// Describe implements prometheus.Collector.
func (m *argoMetrics) Describe(ch chan<- *prometheus.Desc) {
	ch <- m.info
	ch <- m.syncs
}

// Collect implements prometheus.Collector. It forgets the counts of apps that have gone.
func (m *argoMetrics) Collect(ch chan<- prometheus.Metric) {
	m.mu.Lock()
	defer m.mu.Unlock()
	served := map[types.UID]bool{}
	for _, s := range m.sessions() {
		server := ""
		if cluster := s.hub.Cluster(s.Name); cluster != nil {
			server = cluster.Spec.Server
		}
		for _, key := range s.index.Keys() {
			// An app that changes its destination is in two sessions for a moment.
			if app := s.hub.Summaries.Get(key); app != nil && !served[app.UID] {
				served[app.UID] = true
				m.collect(ch, app, server)
			}
		}
	}
	maps.DeleteFunc(m.counts, func(app types.UID, _ map[syncResult]int) bool { return !served[app] })
}

func (m *argoMetrics) collect(ch chan<- prometheus.Metric, app *v1alpha1.AppSummary, server string) {
	var repo, operation string
	if sources := app.Spec.AllSources(); len(sources) > 0 {
		repo = source.Normalize(sources[0].RepoURL)
	}
	switch op := app.Status.OperationState; {
	case app.DeletionTimestamp != nil:
		operation = "delete"
	case app.Operation != nil || op != nil && !op.Phase.Completed():
		operation = "sync"
	}
	ch <- prometheus.MustNewConstMetric(m.info, prometheus.GaugeValue, 1, app.Namespace, app.Name, project.Of(&app.Spec), server,
		strconv.FormatBool(app.Spec.SyncPolicy.Automation() != nil), repo, app.Spec.Destination.Namespace,
		string(cmp.Or(app.Status.Sync.Status, v1alpha1.SyncUnknown)), string(cmp.Or(app.Status.Health.Status, v1alpha1.HealthUnknown)), operation)
	for result, count := range m.counts[app.UID] {
		ch <- prometheus.MustNewConstMetric(m.syncs, prometheus.CounterValue, float64(count), app.Namespace, app.Name, project.Of(&app.Spec), server,
			string(result.phase), strconv.FormatBool(result.dryRun))
	}
}
