// Package app is the FleetApp controller: it renders, compares, syncs and heals the apps of the
// clusters that this replica owns, and writes their status.
//
// The router sends each change on the hub to the session of the app's cluster. A session has a queue,
// and a worker for each app. Read worker.reconcile first: it reads a decide.State, with the help of
// the packages desired and index, asks the package decide, and has one of its parts act.
package app

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/desired"
	"flotilla.dev/flotilla/fleet/internal/controller/app/index"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster"
	"flotilla.dev/flotilla/fleet/internal/controller/event"
	"flotilla.dev/flotilla/fleet/internal/controller/parent"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/internal/backoff"
)

// Options configure a Controller.
type Options struct {
	Hub      *hub.Hub
	Parents  *parent.Tracker
	Projects *project.Projects
	Renderer *render.Renderer
	// Generate tells which apps a set is about to have.
	Generate index.Generator
	// Dir holds the renders for which memory has no room. Without one, all stay in memory.
	Dir string
	// Poll is how often the sources of an app without a release are read again.
	Poll    time.Duration
	Metrics prometheus.Registerer
	// MetricsPerApp adds one series for each app.
	MetricsPerApp bool
	// MetricsArgoCD adds Argo CD's series of apps.
	MetricsArgoCD bool
}

// Controller runs apps.
type Controller struct {
	options   Options
	metrics   *metrics
	events    *event.Recorder
	placement *index.Placement
	generated *index.Generated
	desired   *desired.Shared
	// workers counts the apps being served.
	workers atomic.Int64

	mu       sync.Mutex
	sessions map[string]*session
}

// New returns a Controller.
func New(o Options) (*Controller, error) {
	c := &Controller{
		options: o, events: event.NewRecorder(v1alpha1.GroupVersion.WithKind("FleetApp"), o.Hub.Log, o.Hub.Now),
		placement: index.NewPlacement(o.Hub, o.Projects), generated: index.NewGenerated(o.Generate), sessions: map[string]*session{},
	}
	var err error
	if c.desired, err = desired.NewShared(o.Hub, o.Renderer, o.Parents, o.Dir); err != nil {
		return nil, err
	}
	if c.metrics = newMetrics(c.served, o.MetricsPerApp, o.MetricsArgoCD); o.Metrics != nil {
		if err := o.Metrics.Register(c.metrics); err != nil {
			return nil, fmt.Errorf("register the metrics of apps: %w", err)
		}
	}
	return c, nil
}

// Run routes the hub's events to the clusters being served, and reports on the apps whose
// destination is no cluster, until ctx ends.
func (c *Controller) Run(ctx context.Context, ring hub.Ring) error {
	r := newRouter(c, ring)
	defer r.stop()
	if err := r.start(ctx); err != nil {
		return err
	}
	if err := c.options.Hub.WatchSettings(ctx, func() { c.wake(func(*v1alpha1.AppSummary) bool { return true }) }); err != nil {
		return err
	}
	// A project's sourceNamespaces decide where a parent's children go.
	c.options.Projects.Subscribe(func(string) { c.wake(func(app *v1alpha1.AppSummary) bool { return app.Status.Applied != nil }) })
	go c.retainSources(ctx)
	for backoff.Sleep(ctx, c.options.Poll) {
		c.desired.Poll()
		c.wake(func(app *v1alpha1.AppSummary) bool { return app.Spec.Release == nil })
	}
	return nil
}

// retainSources opens every app's sources now and then. The store removes a copy that nobody opens,
// and an app needs its copy to heal after a restart while the source is down.
func (c *Controller) retainSources(ctx context.Context) {
	for backoff.Sleep(ctx, 12*time.Hour) {
		for _, s := range c.served() {
			for key, entry := range s.index.All() {
				if app := s.hub.Summaries.Get(key); app != nil && entry.Pins != nil {
					// The app's own reconciles report a source that fails.
					_, _ = c.options.Renderer.Inputs(ctx, app.WithoutStatus(), entry.Pins)
				}
			}
		}
	}
}

// Serve runs one cluster's apps until ctx ends.
func (c *Controller) Serve(ctx context.Context, m cluster.Session) {
	s := newSession(c, m)
	c.mu.Lock()
	c.sessions[m.Name] = s
	c.mu.Unlock()

	s.run(ctx)

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sessions[m.Name] == s {
		delete(c.sessions, m.Name)
	}
}

// Hint re-reads the sources of the apps that use a repository. It does not block.
func (c *Controller) Hint(repoURL string) {
	repo := source.Normalize(repoURL)
	c.desired.Hint(repo)
	c.wake(func(app *v1alpha1.AppSummary) bool {
		return app.Spec.Release == nil && slices.ContainsFunc(app.Spec.AllSources(), func(s v1alpha1.Source) bool { return source.Normalize(s.RepoURL) == repo })
	})
}

func (c *Controller) served() []*session {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Values(c.sessions))
}

// wake queues the served apps that match.
func (c *Controller) wake(matches func(*v1alpha1.AppSummary) bool) {
	for _, s := range c.served() {
		s.wake(matches)
	}
}

// notify queues an app in a cluster's session, if this replica has one.
func (c *Controller) notify(cluster string, key types.NamespacedName, how func(*queue, types.NamespacedName)) {
	if s := c.session(cluster); s != nil {
		how(s.queue, key)
	}
}

// session returns nil if this replica does not serve the cluster.
func (c *Controller) session(cluster string) *session {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sessions[cluster]
}
