// Package set is the FleetSet controller: it generates a set's apps, pins them in releases, and
// gives each release to the apps that the rollout allows.
//
// Start at reconciler.reconcile. It reads a decide.State, has package build make releases in the
// background, asks package decide for an Outcome, and carries that out: the set's status first, and
// then the writes of its apps.
package set

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/event"
	"flotilla.dev/flotilla/fleet/internal/controller/parent"
	"flotilla.dev/flotilla/fleet/internal/controller/set/build"
	"flotilla.dev/flotilla/fleet/internal/controller/set/decide"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/internal/backoff"
	"flotilla.dev/flotilla/shard"
)

var retries = backoff.Policy{First: 200 * time.Millisecond, Max: 15 * time.Second}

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
	builder *build.Builder
	metrics *metrics
	events  *event.Recorder
	images  imageQueue
	// moving is that of all triggers.
	moving atomic.Int64

	mu       sync.Mutex
	triggers map[*trigger]bool
}

// New returns a Controller.
func New(o Options) (*Controller, error) {
	builder, err := build.NewBuilder(o.Hub, o.Projects, o.Sources, o.Renderer)
	if err != nil {
		return nil, err
	}
	return &Controller{
		Options: o, builder: builder, triggers: map[*trigger]bool{}, images: make(imageQueue, 1),
		metrics: newMetrics(o.Metrics, o.Hub.Now), events: event.NewRecorder(v1alpha1.GroupVersion.WithKind("FleetSet"), o.Hub.Log, o.Hub.Now),
	}, nil
}

// Serve serves a claimed set until ctx ends.
func (c *Controller) Serve(ctx context.Context, claim *shard.Claim) {
	// In logs and metrics, a team's set has its namespace in front.
	id := claim.Key.Name
	if claim.Key.Namespace != c.Hub.Namespace {
		id = claim.Key.Namespace + "/" + id
	}
	log := c.Hub.Log.With("set", id)
	defer c.metrics.forget(id)
	// All that a reconciler knows is on the hub, so a new one is the cure for any doubt about it.
	for delay := retries.First; ; delay = retries.Next(delay) {
		err := c.serve(ctx, claim, id)
		if ctx.Err() != nil {
			return
		}
		log.Warn("reading the set anew", "error", err)
		backoff.Sleep(ctx, delay)
	}
}

// serve runs one reconciler.
func (c *Controller) serve(ctx context.Context, claim *shard.Claim, id string) error {
	ctx, cancel := context.WithCancel(ctx)
	t := newTrigger(types.NamespacedName{Namespace: claim.Key.Namespace, Name: claim.Key.Name})
	t.moving = &c.moving
	c.mu.Lock()
	c.triggers[t] = true
	c.mu.Unlock()
	defer func() {
		cancel()
		t.background.Wait()
		t.moves(0)
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.triggers, t)
	}()
	r, err := newReconciler(ctx, c, claim, id, t)
	if err != nil {
		return err
	}
	return r.run(ctx)
}

// Forecast returns the apps that a set gives by its sources' newest revisions. Any replica may ask,
// also about a set that does not exist yet.
func (c *Controller) Forecast(ctx context.Context, set *v1alpha1.FleetSet, notBefore time.Time) ([]*v1alpha1.FleetApp, error) {
	return c.builder.Forecast(ctx, set, notBefore)
}

// Preview returns what applying set would do to the apps, in the order of its steps, and whether
// the deletion guard would hold the removals. It writes nothing, and reads apps through share.
func (c *Controller) Preview(ctx context.Context, share *hub.Share, set *v1alpha1.FleetSet) (changes []decide.Change, held bool, err error) {
	if err := share.Need(ctx, hub.SetApps(set.Namespace, set.Name)); err != nil {
		return nil, false, fmt.Errorf("read the set's apps: %w", err)
	}
	apps := c.Hub.Summaries.OfSet(set.Namespace, set.Name)
	built, err := c.builder.Preview(ctx, set, apps)
	if err != nil {
		return nil, false, err
	}
	var added []string
	for i := range built.Apps {
		if name := built.Apps[i].Name; apps[name] == nil {
			added = append(added, name)
		}
	}
	others, err := findApps(ctx, share, set.Namespace, added)
	if err != nil {
		return nil, false, fmt.Errorf("look for other apps with the names of the new ones: %w", err)
	}
	stored := &v1alpha1.FleetSet{}
	if c.Hub.Cache.Get(ctx, client.ObjectKeyFromObject(set), stored) != nil {
		stored = nil
	}
	return decide.Preview(set, stored, apps, built, func(name string) *v1alpha1.AppSummary { return others[name] })
}

// findApps reads a few apps by name, and more in one list, since a command may be far from the hub.
func findApps(ctx context.Context, share *hub.Share, namespace string, names []string) (found decide.Apps, err error) {
	const few = 10
	if found = (decide.Apps{}); len(names) > few {
		err = share.Need(ctx, hub.Part{}.In(namespace))
	}
	for i := 0; i < len(names) && err == nil; i++ {
		found[names[i]], err = share.Find(ctx, types.NamespacedName{Namespace: namespace, Name: names[i]})
	}
	return found, err
}
