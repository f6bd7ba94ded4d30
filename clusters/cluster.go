// Package clusters is one member cluster: its connection, its watch cache, and the syncing and
// health of the apps on it.
package clusters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/cache"
	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/engine"
	"flotilla.dev/flotilla/clusters/internal/health"
	"flotilla.dev/flotilla/clusters/internal/tombstone"
)

// Options say how to reach a cluster, and where to cache it.
type Options struct {
	// Name is what messages call the cluster.
	Name   string
	Config *rest.Config
	// Namespaces, if any, confine flotilla. ClusterResources then allows cluster-scoped objects too.
	Namespaces       []string
	ClusterResources bool
	// Fence, if set, is the last thing that every request passes.
	Fence func(http.RoundTripper) http.RoundTripper
	// Discovery is the State.Discovery of an earlier connection to the cluster, or empty. It only saves requests.
	Discovery string
	// HubID goes into the mark of every applied object.
	HubID string
	// DigestKey keys the digests of secret values, and the encryption of CacheFile.
	DigestKey []byte
	// CacheFile is where watched objects are kept. Without one nothing is watched, every read asks
	// the server, and Open fails if the cluster does not answer.
	CacheFile string
	// AuditInterval is the mean time between two checks of a cached kind. Zero means 10 minutes.
	AuditInterval time.Duration
	// Log may be nil.
	Log *slog.Logger
}

// Cluster is a connection to one member cluster.
type Cluster struct {
	conn       *connect.Conn
	cache      *cache.Cache
	log        *slog.Logger
	engine     *engine.Engine
	tombstones *tombstone.Store
	// health holds nil until rules are set, which is the Assessor of the built-in rules.
	health atomic.Pointer[health.Assessor]

	stop func()

	mu          sync.RWMutex
	subscribers map[*func(app string)]struct{}
	touched     touchedApps
}

// Open returns a Cluster that keeps itself connected until Close. It waits for the outcome of the
// first attempt, or until ctx ends; State tells which.
func Open(ctx context.Context, o Options) (c *Cluster, err error) {
	if o.Name == "" || o.Config == nil || o.HubID == "" || len(o.DigestKey) == 0 {
		return nil, errors.New("a cluster needs a name, a config, a hub ID and a digest key")
	}
	c = &Cluster{
		subscribers: map[*func(string)]struct{}{},
		log:         cmp.Or(o.Log, slog.New(slog.DiscardHandler)).With("cluster", o.Name),
	}
	attempted := make(chan struct{})
	noteAttempt := sync.OnceFunc(func() { close(attempted) })
	if c.conn, err = connect.New(connect.Options{
		Name: o.Name, Config: o.Config, Namespaces: o.Namespaces, ClusterResources: o.ClusterResources, Fence: o.Fence, Discovery: o.Discovery,
		Changed: func() {
			c.cache.DropUnserved()
			noteAttempt()
			c.publish("")
		},
	}); err != nil {
		return nil, err
	}
	if c.cache, err = cache.Open(cache.Options{
		Conn: c.conn, Path: o.CacheFile, Hub: o.HubID, Key: o.DigestKey, AuditEvery: cmp.Or(o.AuditInterval, 10*time.Minute),
		Changed: c.publish, Log: c.log,
	}); err != nil {
		return nil, fmt.Errorf("open the cache of cluster %s: %w", o.Name, err)
	}
	c.engine, c.tombstones = engine.New(c.conn, c.cache, o.HubID, o.DigestKey, c.health.Load), newTombstones(c.conn, o)
	c.start(context.WithoutCancel(ctx))

	select {
	case <-attempted:
	case <-ctx.Done():
	}
	if err := c.conn.State().Problem; err != nil && o.CacheFile == "" {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { c.conn.Run(ctx, c.cache.Follow) })
	running.Go(func() { c.cache.Run(ctx) })
	c.stop = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		c.cache.Close()
	})
}

// Close ends the watches and saves the cache.
func (c *Cluster) Close() { c.stop() }

// Subscribe calls changed, until ctx ends, with "namespace/name" of the app whose object changed,
// or with "" when any app may be affected: the connection, the served APIs or a whole kind changed.
// It begins with the apps whose objects have changed in the last ten minutes.
// changed must not block.
func (c *Cluster) Subscribe(ctx context.Context, changed func(app string)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.subscribers[&changed] = struct{}{}
	for _, app := range c.touched.list() {
		changed(app)
	}
	context.AfterFunc(ctx, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.subscribers, &changed)
	})
}

func (c *Cluster) publish(app string) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if app != "" {
		c.touched.add(app)
	}
	for changed := range c.subscribers {
		(*changed)(app)
	}
}

// APIVersions returns each served "group/version" and "group/version/Kind", sorted. The caller must not change it.
func (c *Cluster) APIVersions() []string { return c.conn.APIs.Names() }

// NamespaceUID asks the cluster for a namespace's UID. It is "" for one that is absent or may not be read.
func (c *Cluster) NamespaceUID(ctx context.Context, name string) (string, error) {
	return c.conn.NamespaceUID(ctx, name)
}

// Warm starts to watch the kinds of these references, which need no names, and waits for their lists.
func (c *Cluster) Warm(ctx context.Context, kinds []v1alpha1.ObjectRef) { c.cache.Warm(ctx, kinds) }

// Refresh lists every cached kind again. It returns when all are done, with the first failure.
func (c *Cluster) Refresh(ctx context.Context) error { return c.cache.Refresh(ctx) }
