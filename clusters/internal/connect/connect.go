// Package connect is the connection to one cluster's API server: clients, served APIs and scope.
package connect

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/internal/wake"
)

// Options configure a Conn.
type Options struct {
	Name   string
	Config *rest.Config
	// Namespaces, if any, confine the connection; ClusterResources then allows cluster-scoped objects.
	Namespaces       []string
	ClusterResources bool
	// Fence, if set, is the last thing that a request passes before the network.
	Fence func(http.RoundTripper) http.RoundTripper
	// Discovery is the Catalog.Digest of an earlier connection to the cluster, or empty. It only saves requests.
	Discovery string
	// Changed is called when the State or the served APIs have changed. It must not block.
	Changed func()
}

// Conn is a connection to one cluster. It stays bound to the first cluster that answers.
type Conn struct {
	// Name is the cluster's, for messages.
	Name string
	// Dynamic sends through the fence, with no rate limit of its own. Writes are refused while the
	// cluster's identity is in doubt.
	Dynamic dynamic.Interface
	// Acting is Dynamic as the user that As has put in a request's context.
	Acting dynamic.Interface
	// APIs are those that the cluster serves.
	APIs *Catalog

	options Options
	base    *url.URL
	http    *http.Client
	sockets *sockets
	poke    wake.Signal

	confirming lock
	confirmed  atomic.Uint64 // Breaks at the last check of the identity
	anchor     string        // the namespace that gave the identity; guarded by confirming

	lastContact atomic.Int64
	multiplexed atomic.Bool
	// skew is how far the server's clock is ahead, in nanoseconds.
	skew atomic.Int64

	mu    sync.Mutex
	state State
}

// New prepares a connection, and sends nothing before Run.
func New(o Options) (*Conn, error) {
	config := rest.CopyConfig(o.Config)
	config.QPS, config.RateLimiter, config.Timeout = -1, nil, 0
	config.UserAgent = cmp.Or(config.UserAgent, v1alpha1.FieldManager)
	config.WarningHandlerWithContext = rest.NoWarnings{}
	o.Config, o.Namespaces = config, slices.Sorted(slices.Values(o.Namespaces))

	c := &Conn{
		Name: o.Name, options: o, poke: wake.New(), confirming: make(lock, 1),
		state: State{Problem: fmt.Errorf("cluster %s has not answered yet", o.Name)},
	}
	c.sockets = newSockets(config.Dial, func() {
		// Without HTTP/2 sockets end all the time, and probes are frequent.
		if c.Pinged() {
			c.Poke()
		}
	})
	c.APIs = newCatalog(c)
	if err := c.makeClients(config); err != nil {
		return nil, fmt.Errorf("prepare a connection to cluster %s: %w", o.Name, err)
	}
	return c, nil
}

func (c *Conn) makeClients(config *rest.Config) (err error) {
	if c.base, _, err = rest.DefaultServerUrlFor(config); err != nil {
		return err
	}
	transport, err := c.newTransport(config)
	if err != nil {
		return err
	}
	// A redirect would carry the credentials to a server that nobody registered.
	c.http = &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	if c.Dynamic, err = dynamic.NewForConfigAndClient(config, c.http); err != nil {
		return err
	}
	c.Acting, err = newActing(config, c.base, c.http)
	return err
}

// Client returns the client for a resource. The namespace is ignored for a cluster-scoped one.
func (c *Conn) Client(r Resource, namespace string) dynamic.ResourceInterface {
	if !r.Namespaced {
		namespace = ""
	}
	return c.Dynamic.Resource(r.GroupVersionResource).Namespace(namespace)
}

// Confined reports whether the registration names its namespaces.
func (c *Conn) Confined() bool { return len(c.options.Namespaces) > 0 }

// Allows returns why the registration's namespaces exclude an object, or nil.
func (c *Conn) Allows(ref v1alpha1.ObjectRef) error {
	switch {
	case !c.Confined(), slices.Contains(c.options.Namespaces, ref.Namespace):
		return nil
	case ref.Namespace != "":
		return fmt.Errorf("%s is outside the namespaces that cluster %s is registered for (%s)",
			ref, c.Name, strings.Join(c.options.Namespaces, ", "))
	case !c.options.ClusterResources:
		return fmt.Errorf("%s is cluster-scoped, and cluster %s is registered for some namespaces only: set clusterResources to allow it",
			ref, c.Name)
	}
	return nil
}

// LastContact is when the server last answered. It is zero if it never has.
func (c *Conn) LastContact() time.Time {
	if nanos := c.lastContact.Load(); nanos != 0 {
		return time.Unix(0, nanos)
	}
	return time.Time{}
}

// Pinged reports whether HTTP/2 pings watch over the streams. Without them a silent stream looks idle.
func (c *Conn) Pinged() bool { return c.multiplexed.Load() }

// lock is a mutex whose waiters can give up.
type lock chan struct{}

func (l lock) take(ctx context.Context) error {
	select {
	case l <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l lock) release() { <-l }
