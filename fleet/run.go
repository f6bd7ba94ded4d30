// Package fleet runs flotilla's controllers, and offers what the command line does with them.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"golang.org/x/sync/errgroup"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/agent/gateway"
	"flotilla.dev/flotilla/fleet/internal/cloud"
	"flotilla.dev/flotilla/fleet/internal/controller/app"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/unowned"
	"flotilla.dev/flotilla/fleet/internal/controller/parent"
	"flotilla.dev/flotilla/fleet/internal/controller/refresh"
	"flotilla.dev/flotilla/fleet/internal/controller/set"
	"flotilla.dev/flotilla/fleet/internal/controller/set/rendercheck"
	"flotilla.dev/flotilla/fleet/internal/controller/suspension"
	"flotilla.dev/flotilla/fleet/internal/filestore"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/notify"
	"flotilla.dev/flotilla/fleet/internal/peer"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/render/plugin"
	"flotilla.dev/flotilla/fleet/internal/sensitive"
	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/fleet/internal/web/server"
	"flotilla.dev/flotilla/shard"
)

// Run runs one replica until ctx ends, and returns once it has handed over its clusters and sets.
func Run(ctx context.Context, o Options) error {
	if err := o.complete(); err != nil {
		return err
	}
	certificate, err := server.Certificate(o.Dashboard.CertFile, o.Dashboard.KeyFile)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", o.HTTPBind)
	if err != nil {
		return fmt.Errorf("listen for HTTP: %w", err)
	}
	// Other replicas are told of the port that was taken.
	o.HTTPBind = listener.Addr().String()
	metrics := prometheus.NewRegistry()
	metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	// The hub's cache and the controllers outlive ctx, because the handover needs them.
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	group, background := errgroup.WithContext(background)
	if o.PprofBind != "" {
		profiles, err := listenForProfiles(o.PprofBind)
		if err != nil {
			return errors.Join(err, listener.Close())
		}
		group.Go(func() error { return serveProfiles(background, profiles) })
	}
	var started atomic.Pointer[replica]
	serveAgents, err := o.Agents.listen(background, &started)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	group.Go(serveAgents)
	group.Go(func() error {
		return serveHTTP(background, listener, &started, server.Options{Metrics: metrics, TLS: certificate, BehindProxy: o.Dashboard.BehindProxy})
	})

	keep := context.AfterFunc(ctx, stop)
	r, err := newReplica(background, o, metrics)
	if err == nil {
		r.dashboard, err = r.newDashboard(background, o)
	}
	if keep() && err == nil {
		started.Store(r)
		err = r.run(ctx, background, group)
	} else if ctx.Err() != nil {
		err = nil
	}
	stop()
	return errors.Join(err, group.Wait())
}

// replica is the parts of one controller process.
type replica struct {
	id       string
	hub      *hub.Hub
	projects *project.Projects
	node     *shard.Node
	peers    *peer.Network
	files    *filestore.Store
	cloud    *cloud.Identities
	sources  *source.Store
	renderer *render.Renderer
	apps     *app.Controller
	clusters *cluster.Controller
	sets     *set.Controller
	agents   *gateway.Gateway

	dashboard http.Handler
}

func newReplica(ctx context.Context, o Options, metrics prometheus.Registerer) (r *replica, err error) {
	r = &replica{id: o.ID, cloud: cloud.FromEnvironment()}
	if r.hub, err = hub.Connect(ctx, o.Hub, o.Namespace, o.ID, o.Log); err != nil {
		return nil, err
	}
	r.hub.ObserveOnly = o.ObserveOnly
	metrics.MustRegister(r.hub.Collectors()...)
	if r.projects, err = project.Load(ctx, r.hub); err != nil {
		return nil, err
	}
	// The node comes first: it locks the data directory.
	if r.node, err = shard.New(shard.Options{
		ID: o.ID, Namespace: o.Namespace, DataDir: o.DataDir, Labels: o.Labels,
		GossipBind: o.GossipBind, GossipAdvertise: o.GossipAdvertise, HTTPBind: o.HTTPBind,
		Hub: r.hub.Config, Cache: r.hub.Cache, Serve: r.serve, Prepare: r.prepare, OnHint: r.hint, Log: o.Log, Metrics: metrics,
	}); err != nil {
		return nil, err
	}
	if r.peers, err = peer.New(r.hub.DigestKey, r.node.HTTPAddress); err != nil {
		return nil, err
	}
	r.files = filestore.New(r.hub)
	if r.sources, err = source.New(source.Options{
		Dir: filepath.Join(o.DataDir, "sources"), Secrets: r.hub.Secrets, ConfigMap: r.hub.ConfigMap, Permit: r.projects.PermitRepo,
		PermitURL: r.projects.PermitURL, Files: r.files, Signers: r.projects.Signers, Cloud: r.cloud, Retention: o.SourceRetention, Log: o.Log, Metrics: metrics,
	}); err != nil {
		return nil, err
	}
	if r.renderer, err = render.New(withHubSettings(render.Options{
		Sources: r.sources, Secrets: r.hub.Secrets, DigestKey: r.hub.DigestKey, Plugins: plugin.Sidecars(o.PluginSockets), Log: o.Log, Metrics: metrics,
	}, r.hub)); err != nil {
		return nil, err
	}
	parents := &parent.Tracker{Hub: r.hub, Sources: r.sources, History: source.NewHistory(r.sources), Hint: r.node.Hint}
	if r.apps, err = app.New(app.Options{
		Hub: r.hub, Parents: parents, Projects: r.projects, Renderer: r.renderer, Dir: filepath.Join(o.DataDir, "renders"), Poll: o.Poll, Metrics: metrics,
		MetricsPerApp: o.MetricsPerApp, MetricsArgoCD: o.MetricsArgoCD,
		Generate: func(ctx context.Context, set *v1alpha1.FleetSet, notBefore time.Time) ([]*v1alpha1.FleetApp, error) {
			return r.sets.Forecast(ctx, set, notBefore)
		},
	}); err != nil {
		return nil, err
	}
	if r.agents, err = gateway.New(ctx, r.hub, r.peers.Transport, metrics); err != nil {
		return nil, err
	}
	r.peers.Handle(gateway.PeerPath, http.HandlerFunc(r.agents.ServePeer))
	if r.clusters, err = cluster.New(cluster.Options{
		Hub: r.hub, Dir: filepath.Join(o.DataDir, "clusters"), AllowExec: o.AllowExec, Cloud: r.cloud, Apps: r.apps.Serve, Agents: r.agents,
		MayWrite: r.hub.MayWrite, AuditInterval: o.CacheAudit, Retention: o.CacheRetention, Metrics: metrics,
	}); err != nil {
		return nil, err
	}
	r.sets, err = set.New(set.Options{
		Hub: r.hub, Ring: r.node, Parents: parents, Projects: r.projects, Sources: r.sources, Renderer: r.renderer, Poll: o.Poll, Metrics: metrics,
	})
	return r, err
}

// run starts the controllers in group, and serves keys until ctx ends or one of them fails.
func (r *replica) run(ctx, background context.Context, group *errgroup.Group) error {
	defer r.renderer.Close()
	group.Go(func() error { return r.sources.Run(background) })
	group.Go(func() error { return r.files.Run(background, r.node) })
	group.Go(func() error { return sensitive.Run(background, r.hub, r.node) })
	group.Go(func() error { return r.projects.Run(background, r.node) })
	group.Go(func() error { return r.clusters.Run(background) })
	group.Go(func() error { return r.apps.Run(background, r.node) })
	group.Go(func() error { return r.sets.Run(background) })
	group.Go(func() error { return registry.Run(background, r.hub, r.node) })
	group.Go(func() error { return rendercheck.Run(background, r.hub, r.renderer) })
	group.Go(func() error { return hub.LabelApps(background, r.hub) })
	group.Go(func() error { return refresh.Run(background, r.hub, r.node) })
	group.Go(func() error { return suspension.Run(background, r.hub, r.node, r.id) })
	group.Go(func() error { return unowned.Run(background, r.hub, r.node) })
	group.Go(func() error {
		return (&notify.Apps{Hub: r.hub, Ring: r.node, Allow: r.projects.MayNotify}).Run(background)
	})

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(background, cancel)()
	return r.node.Run(ctx)
}

func (r *replica) serve(ctx context.Context, claim *shard.Claim) {
	switch claim.Key.Kind {
	case shard.KindCluster:
		r.serveCluster(ctx, claim)
	case shard.KindSet:
		r.sets.Serve(ctx, claim)
	}
}

func (r *replica) prepare(ctx context.Context, key shard.Key) {
	if key.Kind == shard.KindCluster {
		r.prepareCluster(ctx, key)
	}
}

func (r *replica) hint(repoURL string) {
	r.apps.Hint(repoURL)
	r.sets.Hint(repoURL)
}
