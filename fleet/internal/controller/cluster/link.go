package cluster

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
)

// firstAnswer is how long a new connection may take before its apps read Unknown.
const firstAnswer = 5 * time.Second

// endpoint is a registration with its credentials, or with why those cannot be read.
type endpoint struct {
	cluster     *v1alpha1.FleetCluster
	credentials map[string][]byte
	err         error
	// fingerprint changes when a connection must be made anew.
	fingerprint string
}

func readEndpoint(ctx context.Context, cache client.Reader, c *v1alpha1.FleetCluster) endpoint {
	credentials, err := registry.Credentials(ctx, cache, c)
	login := credentials
	if c.Spec.Agent != nil {
		// That Secret says whom to admit, and changes with the agent's key.
		login = nil
	}
	fingerprint, _ := json.Marshal([]any{c.Spec.Server, c.DisplayName(), c.Spec.Namespaces, c.Spec.ClusterResources, c.Spec.Agent != nil, login, err != nil})
	return endpoint{c, credentials, err, string(fingerprint)}
}

// link is the connection to one cluster. Its fields that change belong to the reconciler's goroutine, unless they are atomic.
type link struct {
	access registry.Access
	// options lack what comes from the registration.
	options clusters.Options
	log     *slog.Logger
	changed func()
	began   time.Time

	// cluster is nil while there is no connection, and problem then says why.
	cluster     atomic.Pointer[clusters.Cluster]
	problem     error
	fingerprint string
	unsubscribe context.CancelFunc
	uids        map[[2]string]string

	refreshing     sync.WaitGroup
	refreshStarted string
	refreshed      atomic.Value
}

// outdated reports whether a connection is open that must not be used any more.
func (l *link) outdated(wanted endpoint) bool {
	cluster := l.cluster.Load()
	return cluster != nil && (l.fingerprint != wanted.fingerprint || cluster.State().Replaced)
}

// connect opens a connection if there is none, and gives it the health rules.
func (l *link) connect(ctx context.Context, to endpoint, rules clusters.HealthRules) {
	if l.cluster.Load() == nil {
		if l.fingerprint, l.problem = to.fingerprint, to.err; to.err == nil {
			l.problem = l.open(ctx, to)
		}
	}
	if cluster := l.cluster.Load(); cluster != nil {
		cluster.SetHealthRules(rules)
	}
}

func (l *link) open(ctx context.Context, to endpoint) error {
	registered, err := l.access.Options(to.cluster, to.credentials)
	if err != nil {
		return err
	}
	options := l.options
	options.Name, options.Config, options.Discovery = registered.Name, registered.Config, to.cluster.Status.DiscoveryDigest
	options.Namespaces, options.ClusterResources = registered.Namespaces, registered.ClusterResources
	waiting, cancel := context.WithTimeout(ctx, firstAnswer)
	defer cancel()
	cluster, err := clusters.Open(waiting, options)
	if err != nil {
		return err
	}
	ctx, l.unsubscribe = context.WithCancel(context.WithoutCancel(ctx))
	cluster.Subscribe(ctx, func(app string) {
		if app == "" {
			l.changed()
		}
	})
	l.uids = map[[2]string]string{}
	l.cluster.Store(cluster)
	return nil
}

// warm starts the watches that these apps will need, and waits for their lists.
func (l *link) warm(ctx context.Context, apps []*v1alpha1.AppSummary) {
	cluster := l.cluster.Load()
	if cluster == nil {
		return
	}
	kinds := map[v1alpha1.ObjectRef]bool{}
	for _, app := range apps {
		for _, k := range app.Status.Kinds {
			kinds[v1alpha1.ObjectRef{Group: k.Kind.Group, Kind: k.Kind.Kind, Namespace: app.Spec.Destination.Namespace}] = true
		}
	}
	cluster.Warm(ctx, slices.Collect(maps.Keys(kinds)))
}

func (l *link) close() {
	if cluster := l.cluster.Swap(nil); cluster != nil {
		l.unsubscribe()
		cluster.Close()
		l.refreshing.Wait()
	}
}

func (l *link) state() (decide.Link, sessionKey) {
	cluster := l.cluster.Load()
	if cluster == nil {
		return decide.Link{State: decide.LinkInvalid, Problem: l.problem.Error()}, sessionKey{}
	}
	state, stats := cluster.State(), cluster.CacheStats()
	described := decide.Link{
		State: decide.LinkDown, Problem: state.Message, Identity: state.Identity, Version: state.Version, Discovery: state.Discovery,
		CacheProblem: stats.Degraded, UnknownKinds: stats.Unknown, APIs: v1alpha1.NewServedAPIs(cluster.APIVersions()),
	}
	if described.Refreshed, _ = l.refreshed.Load().(string); state.Connected {
		described.State = decide.LinkUp
	}
	return described, sessionKey{cluster: cluster, connection: state.Connections}
}

// namespaceUID asks once a connection for each UID that a namespace is expected to have.
func (l *link) namespaceUID(ctx context.Context, name, expected string) (uid string, err error) {
	question := [2]string{name, expected}
	uid, known := l.uids[question]
	if !known {
		if uid, err = l.cluster.Load().NamespaceUID(ctx, name); err == nil {
			l.uids[question] = uid
		}
	}
	return uid, err
}

// refresh relists in the background, once for each value of the annotation.
func (l *link) refresh(ctx context.Context, asked string) {
	if asked == l.refreshStarted {
		return
	}
	l.refreshStarted = asked
	cluster := l.cluster.Load()
	l.refreshing.Go(func() {
		// A kind that fails is named in the status, and goes on being tried.
		if err := cluster.Refresh(ctx); err != nil && ctx.Err() == nil {
			l.log.Warn("a refresh was not complete", "error", err)
		}
		l.refreshed.Store(asked)
		l.changed()
	})
}
