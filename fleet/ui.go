package fleet

import (
	"context"
	"fmt"
	"net"
	"strconv"

	"k8s.io/client-go/rest"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/signin"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/usercache"
	"flotilla.dev/flotilla/fleet/internal/web/server"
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
	// Ready is called with the link that opens the dashboard.
	Ready func(link string)
}

// ServeUI serves the dashboard, with the user's own rights and without any replica, until ctx ends.
func ServeUI(ctx context.Context, o UIOptions) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cache, err := usercache.Open(ctx, o.Hub, o.Namespace, o.Teams)
	if err != nil {
		return err
	}
	hubClient, err := NewClient(o.Hub)
	if err != nil {
		return err
	}
	gate, key := signin.NewPersonal(o.Hub)
	handler, err := dashboard.New(ctx, dashboard.Options{
		Namespace: o.Namespace, Gate: gate, Watch: cache.Watch, Current: cache.Current, Live: cache.Live, Doubt: cache.Doubt, Apps: usercache.Apps{Cache: cache},
		Reach: func(ctx context.Context, _ *v1alpha1.FleetApp, cluster *v1alpha1.FleetCluster) (*rest.Config, error) {
			options, err := memberOptions(ctx, hubClient, registry.Access{Hub: o.Hub, AllowExec: o.AllowExec}, cluster)
			return options.Config, err
		},
		Diff: func(ctx context.Context, app *v1alpha1.FleetApp, _ *v1alpha1.FleetCluster) ([]clusters.ObjectDiff, error) {
			return DiffApp(ctx, o.Hub, o.Namespace, app, nil, o.AllowExec)
		},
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
