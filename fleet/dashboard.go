package fleet

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync/atomic"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/signin"
	"flotilla.dev/flotilla/fleet/internal/web/server"
)

// DashboardOptions say how browsers reach a replica, and how users sign in besides with a token.
type DashboardOptions struct {
	// CertFile and KeyFile are for TLS. Without them the replica signs a certificate itself.
	CertFile, KeyFile string
	// BehindProxy allows plain HTTP from other machines, because TLS ends at a proxy in front.
	BehindProxy bool
	// OIDCIssuer, if set, is a provider whose ID tokens for OIDCClientID the hub accepts.
	OIDCIssuer, OIDCClientID string
	// OIDCSecretFile holds the client's secret, and OIDCCAFile the provider's CA. Either may be empty.
	OIDCSecretFile, OIDCCAFile string
	// OIDCScopes are asked for besides openid.
	OIDCScopes []string
}

// serveHTTP answers the probes from the start, and the dashboard once the replica has started.
func serveHTTP(ctx context.Context, listener net.Listener, started *atomic.Pointer[replica], o server.Options) error {
	starting := errors.New("reading the hub")
	o.Ready = func() error {
		if r := started.Load(); r != nil {
			return r.node.Ready()
		}
		return starting
	}
	o.Dashboard = http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if r := started.Load(); r != nil {
			r.dashboard.ServeHTTP(w, request)
			return
		}
		http.Error(w, starting.Error(), http.StatusServiceUnavailable)
	})
	o.Push = pushHandler(started)
	return server.Serve(ctx, listener, o)
}

func (r *replica) newDashboard(ctx context.Context, o Options) (http.Handler, error) {
	d := o.Dashboard
	gate, err := signin.New(r.hub.Config, r.hub.DigestKey, signin.OIDC{
		Issuer: d.OIDCIssuer, ClientID: d.OIDCClientID, SecretFile: d.OIDCSecretFile, CAFile: d.OIDCCAFile, Scopes: d.OIDCScopes,
	})
	if err != nil {
		return nil, err
	}
	m := memberReader{r, registry.Access{Hub: r.hub.Config, AllowExec: o.AllowExec}}
	return dashboard.New(ctx, dashboard.Options{
		Namespace: o.Namespace, Gate: gate, Watch: r.hub.Watch, Apps: r.hub.Summaries,
		Current: r.node.Ready, Live: r.node.Live, Reach: m.reach, Diff: m.diff,
	})
}

// memberReader reads any cluster for the dashboard, whichever replica owns it, within the app's project.
type memberReader struct {
	*replica
	access registry.Access
}

func (m memberReader) admit(ctx context.Context, app *v1alpha1.FleetApp, cluster *v1alpha1.FleetCluster) (*project.Grant, clusters.Options, error) {
	found, err := m.projects.Find(app.Namespace, project.Of(&app.Spec))
	if err != nil {
		return nil, clusters.Options{}, err
	}
	grant, err := found.Grant(client.ObjectKeyFromObject(app), app.Spec.Destination, cluster)
	if err != nil {
		return nil, clusters.Options{}, err
	}
	options, err := memberOptions(ctx, m.hub.Cache, m.access, cluster)
	return grant, options, err
}

func memberOptions(ctx context.Context, hubReader client.Reader, access registry.Access, cluster *v1alpha1.FleetCluster) (clusters.Options, error) {
	credentials, err := registry.Credentials(ctx, hubReader, cluster)
	if err != nil {
		return clusters.Options{}, err
	}
	return access.Options(cluster, credentials)
}

func (m memberReader) reach(ctx context.Context, app *v1alpha1.FleetApp, cluster *v1alpha1.FleetCluster) (*rest.Config, error) {
	grant, options, err := m.admit(ctx, app, cluster)
	if err == nil && grant.User != "" {
		options.Config.Impersonate = rest.ImpersonationConfig{UserName: grant.User}
	}
	return options.Config, err
}

func (m memberReader) diff(ctx context.Context, app *v1alpha1.FleetApp, cluster *v1alpha1.FleetCluster) ([]clusters.ObjectDiff, error) {
	grant, options, err := m.admit(ctx, app, cluster)
	if err != nil {
		return nil, err
	}
	options.HubID, options.DigestKey = m.hub.ID, m.hub.DigestKey
	member, err := clusters.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	defer member.Close()
	return m.apps.Diff(ctx, member, grant, app)
}
