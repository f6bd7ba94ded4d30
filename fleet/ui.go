package fleet

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	appcontroller "flotilla.dev/flotilla/fleet/internal/controller/app"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/review"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/signin"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/usercache"
	"flotilla.dev/flotilla/fleet/internal/web/server"
	"flotilla.dev/flotilla/fleet/internal/web/ticket"
	"flotilla.dev/flotilla/fleet/internal/workload"
)

// UIOptions configure a dashboard that runs on the user's own machine.
type UIOptions struct {
	// Hub holds the user's credentials, and Namespace is the controller's.
	Hub       *rest.Config
	Namespace string
	// Teams are more namespaces to show, besides those that the projects name.
	Teams []string
	// Port is on the loopback address. Zero takes any.
	Port int
	// AllowExec lists the commands that a cluster's credentials may run.
	AllowExec []string
	// Server is for what only a replica can do, or read.
	Server ServerOptions
	// Ready is called with the link that opens the dashboard.
	Ready func(link string)
}

// ServeUI serves the dashboard, with the user's own rights, until ctx ends.
func ServeUI(ctx context.Context, o UIOptions) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cache, err := usercache.Open(ctx, o.Hub, o.Namespace, o.Teams)
	if err != nil {
		return err
	}
	replicas, err := o.Server.replicas(o.Hub)
	if err != nil {
		return err
	}
	gate, key := signin.NewPersonal(o.Hub)
	apps := &usercache.Apps{Cache: cache}
	handler, err := dashboard.New(ctx, dashboard.Options{
		Namespace: o.Namespace, Gate: gate, Watch: cache.Watch, Current: cache.Current, Live: cache.Live, Doubt: cache.Doubt,
		Apps: apps, NeedApps: apps.Need, NeedApp: func(ctx context.Context, _ types.NamespacedName) error { return apps.Need(ctx) },
		Namespaces: cache.Namespaces, Members: userMembers{replicas, o},
	})
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(o.Port)))
	if err != nil {
		return fmt.Errorf("listen for the browser; choose another --port: %w", err)
	}
	o.Ready("http://" + listener.Addr().String() + "/#key=" + key)
	return server.Run(ctx, listener, server.Private(handler, false))
}

// userMembers is the dashboard.Members of flotilla ui. A user who may read a cluster's credentials needs no
// replica to look at it. All else goes to the cluster's owner.
type userMembers struct {
	replicas ticket.Replicas
	options  UIOptions
}

func (userMembers) Vouched(*http.Request, types.NamespacedName, v1alpha1.AppSubresource) (string, error) {
	return "", nil
}

func (m userMembers) Relay(v dashboard.Visit) (http.RoundTripper, error) {
	if v.Cluster != nil && v.Subresource != v1alpha1.SubresourceLogs && v.Subresource != v1alpha1.SubresourceRestart {
		if _, err := m.config(v.Request.Context(), v.Cluster); err == nil {
			return nil, nil
		}
	}
	return ticket.Transport{Replicas: m.replicas, App: v.App, Subresource: v.Subresource}, nil
}

func (m userMembers) config(ctx context.Context, cluster *v1alpha1.FleetCluster) (*rest.Config, error) {
	options, err := memberOptions(ctx, m.replicas.Client, registry.Access{Hub: m.options.Hub, AllowExec: m.options.AllowExec}, cluster)
	return options.Config, err
}

func (m userMembers) Access(ctx context.Context, app *v1alpha1.FleetApp, cluster *v1alpha1.FleetCluster) (*workload.Access, error) {
	if cluster == nil || cluster.Status.Connection.State == v1alpha1.ConnectionDisconnected {
		return nil, apierrors.NewServiceUnavailable("cluster " + app.Status.ClusterDisplayName() + " is not connected")
	}
	config, err := m.config(ctx, cluster)
	if err != nil {
		return nil, err
	}
	access, err := workload.New(app, config)
	if err != nil {
		return nil, err
	}
	c := m.replicas.Client
	id, key, err := hub.ReadIdentity(ctx, c, m.options.Namespace)
	if err != nil {
		// This user has the cluster's credentials, so the masks only spare the screen.
		return access, nil
	}
	if err := appcontroller.Conceal(ctx, access, review.Ancestry{Live: c, Sets: c, HubID: id, Key: key}, app); err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	return access, nil
}

func (m userMembers) Diff(ctx context.Context, app *v1alpha1.FleetApp, _ *v1alpha1.FleetCluster, waiting bool) (_ []clusters.ObjectDiff, err error) {
	if waiting {
		if app, err = withWaitingRelease(ctx, m.replicas.Client, m.options.Namespace, app); err != nil {
			return nil, err
		}
	}
	return DiffApp(ctx, m.options.Hub, m.options.Namespace, app, nil, m.options.AllowExec)
}

func (m userMembers) FailedHooks(ctx context.Context, app *v1alpha1.FleetApp) (*workload.FailedHooks, error) {
	_, key, err := hub.ReadIdentity(ctx, m.replicas.Client, m.options.Namespace)
	if err != nil {
		return nil, fmt.Errorf("what was kept of failed hooks cannot be read: %w", err)
	}
	return workload.LoadFailedHooks(ctx, m.replicas.Client, key, app)
}

func (userMembers) Restart(context.Context, *v1alpha1.FleetApp, workload.RestartRequest, string) (workload.Restarted, error) {
	return workload.Restarted{}, errors.New("only the owner of a cluster writes to it")
}
