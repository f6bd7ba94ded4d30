// Package app is the FleetApp controller: it renders, compares, syncs and heals the apps of the
// clusters that this replica owns, and writes their status.
package app

import (
	"context"
	"crypto/cipher"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/member"
	"flotilla.dev/flotilla/fleet/internal/controller/event"
	"flotilla.dev/flotilla/fleet/internal/controller/parent"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// Options configure a Controller.
type Options struct {
	Hub      *hub.Hub
	Parents  *parent.Tracker
	Projects *project.Projects
	Renderer *render.Renderer
	// Generate tells which apps a set is about to have.
	Generate Generator
	// Dir holds the renders for which memory has no room. Without one, all stay in memory.
	Dir string
	// Poll is how often the sources of an app without a release are read again.
	Poll    time.Duration
	Metrics prometheus.Registerer
	// MetricsPerApp adds one series for each app.
	MetricsPerApp bool
}

// Controller runs apps.
type Controller struct {
	hub      *hub.Hub
	parents  *parent.Tracker
	projects *project.Projects
	renderer *render.Renderer
	poll     time.Duration
	metrics  *metrics
	events   *event.Recorder
	homes    *homes
	shelf    *shelf
	// forecasts holds the apps that sets are about to have.
	forecasts *forecasts
	specs     cipher.AEAD
	// secrets counts the changes to the hub's Secrets, each of which may mend a failed fetch.
	secrets atomic.Int64
	// entries counts the apps being served.
	entries atomic.Int64

	mu       sync.Mutex
	sessions map[string]*session
	// polled and hinted are the times before which what is known of all repositories, or of one,
	// is stale. Apps that ask with the same time share one request.
	polled time.Time
	hinted map[string]time.Time
}

// New returns a Controller.
func New(o Options) (*Controller, error) {
	c := &Controller{
		hub: o.Hub, parents: o.Parents, projects: o.Projects, renderer: o.Renderer, poll: o.Poll, homes: &homes{hub: o.Hub, projects: o.Projects},
		sessions: map[string]*session{}, hinted: map[string]time.Time{}, forecasts: newForecasts(o.Generate, o.Hub.Now),
	}
	var err error
	if c.shelf, err = newShelf(o.Dir); err != nil {
		return nil, fmt.Errorf("prepare the store of renders: %w", err)
	}
	if c.specs, err = specCipher(o.Hub.DigestKey); err != nil {
		return nil, fmt.Errorf("prepare the encryption of applied specs: %w", err)
	}
	c.metrics, c.events = newMetrics(c.served, o.MetricsPerApp), event.NewRecorder("FleetApp", o.Hub.Log, o.Hub.Now)
	if o.Metrics != nil {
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
	go c.retainSources(ctx)
	ticker := time.NewTicker(c.poll)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case now := <-ticker.C:
			c.mu.Lock()
			c.polled = now
			maps.DeleteFunc(c.hinted, func(_ string, at time.Time) bool { return at.Before(now) })
			c.mu.Unlock()
			c.wake(func(app *v1alpha1.FleetApp) bool { return app.Spec.Release == nil })
		}
	}
}

// retainSources opens every app's sources now and then. The store removes a copy that nobody opens,
// and an app needs its copy to heal after a restart while the source is down.
func (c *Controller) retainSources(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(12 * time.Hour):
		}
		for _, s := range c.served() {
			for _, r := range s.residents.all() {
				if r.pins != nil {
					// The app's own passes report a source that fails.
					_, _ = c.renderer.Inputs(ctx, r.app, r.pins)
				}
			}
		}
	}
}

// Serve runs one cluster's apps until ctx ends.
func (c *Controller) Serve(ctx context.Context, m member.Session) {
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
	c.mu.Lock()
	c.hinted[repo] = time.Now()
	c.mu.Unlock()
	c.wake(func(app *v1alpha1.FleetApp) bool { return app.Spec.Release == nil && reads(app, repo) })
}

// staleBefore returns the time before which what is known of the app's sources is stale.
func (c *Controller) staleBefore(app *v1alpha1.FleetApp) time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	stale := c.polled
	if len(c.hinted) == 0 {
		return stale
	}
	for _, s := range app.Spec.AllSources() {
		if at := c.hinted[source.Normalize(s.RepoURL)]; at.After(stale) {
			stale = at
		}
	}
	return stale
}

// settlingTime is how long a render or a connection may take before the status says so. After a restart
// or when a step opens, all of a replica's apps wait at once, and writing that would only slow them.
func (c *Controller) settlingTime() time.Duration {
	const perApp, longest = 10 * time.Millisecond, 30 * time.Second
	return min(max(patience, time.Duration(c.entries.Load())*perApp), longest)
}

// reads reports whether the app has a source in the repository, whose URL is normalized.
func reads(app *v1alpha1.FleetApp, repo string) bool {
	return slices.ContainsFunc(app.Spec.AllSources(), func(s v1alpha1.Source) bool { return source.Normalize(s.RepoURL) == repo })
}

func (c *Controller) served() []*session {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Values(c.sessions))
}

// wake queues the served apps that match.
func (c *Controller) wake(matches func(*v1alpha1.FleetApp) bool) {
	for _, s := range c.served() {
		for key, r := range s.residents.all() {
			if matches(r.app) {
				s.queue.Add(key)
			}
		}
	}
}

// notify queues an app in a cluster's session, if this replica has one.
func (c *Controller) notify(cluster string, key types.NamespacedName, how func(*queue, types.NamespacedName)) {
	c.mu.Lock()
	s := c.sessions[cluster]
	c.mu.Unlock()
	if s != nil {
		how(s.queue, key)
	}
}
