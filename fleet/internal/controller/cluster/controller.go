// Package cluster is the controller of the FleetClusters that this replica owns. For each, a reconciler
// reads the connection and the other registrations, has package decide say whether the cluster is
// served, starts or ends the Session in which its apps run, and writes the status: see reconciler.reconcile.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/agent/gateway"
	"flotilla.dev/flotilla/fleet/internal/cloud"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/suspension"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/shard"
)

// Options configure a Controller.
type Options struct {
	Hub *hub.Hub
	// Dir holds the cache files.
	Dir string
	// Retention is how long the file of a cluster that has moved away is kept. Zero means 15 minutes.
	Retention time.Duration
	// AuditInterval is the mean time between two checks of a cached kind. Zero means 10 minutes.
	AuditInterval time.Duration
	// AllowExec lists the commands that a cluster's credentials may run.
	AllowExec []string
	// Cloud stands in for the clouds' own commands. It may be nil.
	Cloud *cloud.Identities
	// Agents admits the agents of the clusters that have one.
	Agents *gateway.Gateway
	// MayWrite, if set, is asked before each write to a member. An error fails the write unsent.
	MayWrite func(cluster string) error
	// Apps runs a cluster's apps until ctx ends, and returns when none of them writes any more.
	// It is called anew whenever the connection, the registration or its credentials change.
	Apps    func(ctx context.Context, s Session)
	Metrics prometheus.Registerer
}

// Session is one owner's unbroken connection to one cluster, or a time without one.
type Session struct {
	// Name is the FleetCluster's.
	Name string
	// Cluster is nil when there is no connection or the registration is refused, and Problem then says why.
	Cluster *clusters.Cluster
	Problem string
	// Hub writes to the hub behind the claim's fence. It reads from the API server.
	Hub *hub.Fenced
	// Checked is called once every app's status on the hub has been re-checked in this session.
	Checked func()
}

// Controller serves the clusters that this replica owns.
type Controller struct {
	options Options
	// rules is nil until the health rules have been read.
	rules atomic.Pointer[clusters.HealthRules]

	// appsChanged says that some app has changed since the clusters were last weighed.
	appsChanged atomic.Bool

	// opening has a token for each standby that is connecting.
	opening chan struct{}

	mu sync.Mutex
	// served is by the FleetCluster's name. The ring serves one name once at a time.
	served   map[string]*reconciler
	standbys map[shard.Key]*standby
}

// New returns a Controller.
func New(o Options) (*Controller, error) {
	if o.Retention < 0 || o.AuditInterval < 0 || (o.AuditInterval > 0 && o.AuditInterval < time.Second) {
		return nil, errors.New("the cache's retention must not be negative, and its audit interval must be at least 1s")
	}
	o.Retention = cmp.Or(o.Retention, 15*time.Minute)
	c := &Controller{options: o, opening: make(chan struct{}, parallelStandbys), served: map[string]*reconciler{}, standbys: map[shard.Key]*standby{}}
	if o.Metrics != nil {
		if err := o.Metrics.Register(collector{c}); err != nil {
			return nil, fmt.Errorf("register the cache's metrics: %w", err)
		}
	}
	return c, nil
}

// Run tells the served clusters of changes on the hub, and removes the cache files of clusters that
// have moved away, until ctx ends.
func (c *Controller) Run(ctx context.Context) error {
	h := c.options.Hub
	// No reconcile runs before followRules, so none misses the index.
	scopeKeys := func(o client.Object) []string { return decide.IndexKeys(o.(*v1alpha1.FleetCluster)) }
	if err := h.Cache.IndexField(ctx, &v1alpha1.FleetCluster{}, indexScope, scopeKeys); err != nil {
		return fmt.Errorf("index the FleetClusters: %w", err)
	}
	err := errors.Join(
		h.Watch(ctx, &v1alpha1.FleetCluster{}, c.clusterChanged),
		h.Watch(ctx, &corev1.Secret{}, c.secretChanged),
		h.Summaries.Watch(ctx, c.appChanged),
		suspension.Watch(ctx, h, func(covers func(suspension.Subject) bool) {
			c.wake(func(own *v1alpha1.FleetCluster) bool { return covers(suspension.OfCluster(own)) })
		}),
		c.followRules(ctx),
	)
	if err != nil {
		return err
	}
	ticker := time.NewTicker(min(max(c.options.Retention/4, time.Second), time.Minute))
	defer ticker.Stop()
	for weigh := time.Tick(weighEvery); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-weigh:
			c.reweigh()
		case now := <-ticker.C:
			c.removeOldFiles(now)
		}
	}
}

// Serve serves a claimed cluster until ctx ends.
func (c *Controller) Serve(ctx context.Context, claim *shard.Claim) {
	r := c.takeUp(claim)
	if err := r.run(ctx, claim); err != nil {
		r.log.Error("cannot serve a cluster", "error", err)
	}
	startRetention(r.link.options.CacheFile)
	c.mu.Lock()
	delete(c.served, claim.Key.Name)
	c.mu.Unlock()
}

func (c *Controller) reconcilers() []*reconciler {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Values(c.served))
}
