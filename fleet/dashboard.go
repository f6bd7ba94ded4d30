package fleet

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/peer"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/signin"
	"flotilla.dev/flotilla/fleet/internal/web/server"
)

// dashboardLinger is how long a replica goes on watching all apps after its dashboard has last shown them.
const dashboardLinger = 10 * time.Minute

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
	o.Peers = func() *peer.Network {
		if r := started.Load(); r != nil {
			return r.peers
		}
		return nil
	}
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
	viewed := r.hub.Summaries.Lingering(ctx, dashboardLinger)
	handler, err := dashboard.New(ctx, dashboard.Options{
		NeedApps: func(ctx context.Context) error { return viewed.Need(ctx, hub.Part{}) },
		NeedApp: func(ctx context.Context, key types.NamespacedName) error {
			_, err := r.hub.Summaries.Find(ctx, key)
			return err
		},
		Namespace: o.Namespace, Gate: gate, Watch: r.hub.Watch, Apps: r.hub.Summaries, Namespaces: r.hub.Namespaces, Current: r.node.Ready, Live: r.node.Live,
		Members: replicaMembers{r, o.ID, registry.Access{Hub: r.hub.Config, AllowExec: o.AllowExec, Cloud: r.cloud, Tunnel: r.agents.Reader}},
	})
	if err == nil {
		r.peers.Handle(dashboard.MemberPaths, handler)
	}
	return handler, err
}
