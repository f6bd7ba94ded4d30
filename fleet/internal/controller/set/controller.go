// Package set is the FleetSet controller: it generates a set's apps, pins them in releases, and
// gives each release to the apps that the rollout allows.
package set

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/event"
	"flotilla.dev/flotilla/fleet/internal/controller/parent"
	"flotilla.dev/flotilla/fleet/internal/controller/suspension"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/shard"
)

// Options configure a Controller.
type Options struct {
	Hub *hub.Hub
	// Ring and Parents are not needed for Preview.
	Ring     hub.Ring
	Parents  *parent.Tracker
	Projects *project.Projects
	Sources  *source.Store
	Renderer *render.Renderer
	// Poll is how often a set's sources are read again.
	Poll    time.Duration
	Metrics prometheus.Registerer
}

// Controller serves the sets that this replica owns.
type Controller struct {
	Options
	builder  *release.Builder
	inputs   generator.Inputs
	metrics  *metrics
	events   *event.Recorder
	clusters sharedAtlas

	mu      sync.Mutex
	runners map[string]*runner
}

// New returns a Controller.
func New(o Options) (*Controller, error) {
	objects, err := generator.LiveObjects(o.Hub.Config)
	if err != nil {
		return nil, err
	}
	return &Controller{
		Options: o,
		builder: &release.Builder{Sources: o.Sources, History: source.NewHistory(o.Sources), Renderer: o.Renderer, DigestKey: o.Hub.DigestKey},
		inputs:  generator.Inputs{Namespace: o.Hub.Namespace, Objects: objects, Web: generator.NewWeb()},
		metrics: newMetrics(o.Metrics, o.Hub.Now),
		events:  event.NewRecorder("FleetSet", o.Hub.Log, o.Hub.Now),
		runners: map[string]*runner{},
	}, nil
}

// Run routes the hub's events to the sets being served, until ctx ends.
func (c *Controller) Run(ctx context.Context) error {
	c.Ring.Subscribe(ctx, func() { c.each((*runner).poke) })
	c.Projects.Subscribe(func(string) {
		c.each(func(r *runner) {
			r.regenerate.Store(true)
			r.poke()
		})
	})
	err := errors.Join(
		c.Hub.WatchObserved(ctx, func() { c.each((*runner).poke) }),
		suspension.Watch(ctx, c.Hub, func() { c.each((*runner).poke) }),
		c.Parents.Watch(ctx, c.parentChanged),
		c.route(ctx, &v1alpha1.FleetSet{}, client.Object.GetName),
		c.Hub.Watch(ctx, &v1alpha1.FleetApp{}, c.appChanged),
		c.route(ctx, &v1alpha1.FleetAction{}, func(o client.Object) string { return o.(*v1alpha1.FleetAction).Spec.Set }),
		c.route(ctx, &v1alpha1.FleetApproval{}, func(o client.Object) string { return o.(*v1alpha1.FleetApproval).Spec.Set }),
		c.Hub.Watch(ctx, &v1alpha1.FleetCluster{}, c.clusterChanged),
		c.Hub.Watch(ctx, &corev1.Secret{}, c.stir),
		c.Hub.Watch(ctx, &corev1.ConfigMap{}, c.stir),
		c.Hub.Watch(ctx, &v1alpha1.FleetSet{}, func(old, current client.Object) {
			if old == nil || current == nil || old.GetGeneration() != current.GetGeneration() {
				c.stir(old, current)
			}
		}),
	)
	if err != nil && ctx.Err() == nil {
		return err
	}
	<-ctx.Done()
	return nil
}

// route wakes the set that an object of a kind belongs to, and the sets that wait on others.
func (c *Controller) route(ctx context.Context, kind client.Object, setOf func(client.Object) string) error {
	return c.Hub.Watch(ctx, kind, func(old, current client.Object) {
		for _, obj := range []client.Object{old, current} {
			if obj == nil {
				continue
			}
			name := setOf(obj)
			c.each(func(r *runner) {
				if r.claim.Key.Namespace == obj.GetNamespace() && (r.name == name || r.waitsOnOthers.Load()) {
					r.poke()
				}
			})
		}
	})
}

func (c *Controller) parentChanged(app types.NamespacedName) {
	c.each(func(r *runner) {
		if own := r.build.parentApp.Load(); own != nil && *own == app {
			r.poke()
		}
	})
}

func (c *Controller) each(do func(*runner)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range c.runners {
		do(r)
	}
}

// Hint re-reads the sources of the sets that use a repository. It does not block.
func (c *Controller) Hint(repoURL string) {
	repoURL = source.Normalize(repoURL)
	c.each(func(r *runner) {
		if repos := r.repos.Load(); repos == nil || (*repos)[repoURL] {
			r.reread.Store(true)
			r.poke()
		}
	})
}

// idOf names a set in logs and metrics. A team's has its namespace in front.
func (c *Controller) idOf(key shard.Key) string {
	if key.Namespace == c.Hub.Namespace {
		return key.Name
	}
	return key.Namespace + "/" + key.Name
}

// Serve serves a claimed set until ctx ends.
func (c *Controller) Serve(ctx context.Context, claim *shard.Claim) {
	id := c.idOf(claim.Key)
	log := c.Hub.Log.With("set", id)
	fenced, err := c.Hub.Fenced(claim.Transport)
	if err != nil {
		log.Error("cannot serve the set", "error", err)
		return
	}
	defer c.metrics.forget(id)
	// All that a runner knows is on the hub, so a new one is the cure for any doubt about it.
	for wait := minBackoff; ctx.Err() == nil; wait = min(2*wait, maxBackoff) {
		r := newRunner(c, claim, fenced, log)
		c.mu.Lock()
		c.runners[id] = r
		c.mu.Unlock()
		err := r.run(ctx)
		c.mu.Lock()
		if c.runners[id] == r {
			delete(c.runners, id)
		}
		c.mu.Unlock()
		if ctx.Err() == nil {
			log.Warn("reading the set anew", "error", err)
			sleep(ctx, wait)
		}
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
