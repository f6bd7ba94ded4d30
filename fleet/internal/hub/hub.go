// Package hub is one replica's access to the hub cluster. Hub reads from a cache, Summaries reads the
// apps that some Share needs, and Fenced writes on behalf of a claim. What Fenced has written to an app, Summaries
// shows at once, so no controller has to remember its own writes.
package hub

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// LabelStored marks a Secret that flotilla keeps for itself. These can be large and many, so they
// stay out of the cache and are read through Live.
const LabelStored = "flotilla.dev/stored"

// Scheme knows Kubernetes' kinds and flotilla's.
var Scheme = func() *runtime.Scheme {
	s := runtime.NewScheme()
	utilruntime.Must(clientgoscheme.AddToScheme(s))
	utilruntime.Must(v1alpha1.AddToScheme(s))
	return s
}()

// Hub is a connection to the hub cluster.
type Hub struct {
	Config    *rest.Config
	Namespace string
	// Client reads from Cache. Its writes are not fenced, so they are for idempotent housekeeping.
	Client client.Client
	// Live reads from the API server.
	Live client.Reader
	// Cache holds flotilla's objects, the Secrets and the ConfigMaps of Namespace, and the sets,
	// actions, approvals and suspensions of the namespaces given to Admit. Apps are read only through Summaries.
	Cache cache.Cache
	// Summaries reads the apps of those namespaces, with this replica's own writes.
	Summaries Summaries
	// ID tells this hub's marks from another's.
	ID string
	// DigestKey keys the digests of secret values, so that they cannot be guessed without the hub.
	DigestKey []byte
	// ObserveOnly makes a cluster that has not been cut over an observed one. Set it before any use.
	ObserveOnly bool
	Log         *slog.Logger

	namespaces                           *namespaces
	destinations                         destinations
	settings                             parsedSettings
	http                                 *http.Client
	mapper                               meta.RESTMapper
	clock                                clock
	summarizer                           summarizer
	appReader                            rest.Interface
	appBytes                             atomic.Int64
	specSlots, statusSlots, clusterSlots *semaphore.Weighted
}

// Connect checks that the hub serves flotilla's kinds and returns once the cache is filled.
// The cache runs until ctx ends.
func Connect(ctx context.Context, config *rest.Config, namespace, replica string, log *slog.Logger) (*Hub, error) {
	return connect(ctx, config, namespace, log, replica, true)
}

// ConnectCommand is Connect for a command. It writes nothing, so a controller must have run in the namespace.
// With allApps the cache holds every app whole, and otherwise those that a Share needs.
func ConnectCommand(ctx context.Context, config *rest.Config, namespace string, allApps bool) (*Hub, error) {
	return connect(ctx, config, namespace, nil, "", !allApps)
}

// connect takes no replica for a command.
func connect(ctx context.Context, config *rest.Config, namespace string, log *slog.Logger, replica string, shared bool) (*Hub, error) {
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	h := &Hub{Config: rest.CopyConfig(config), Namespace: namespace, Log: log}
	h.summarizer.ownedElsewhere = func(name string) bool {
		cluster := h.Cluster(name)
		return replica != "" && cluster != nil && cluster.Status.Owner != "" && cluster.Status.Owner != replica
	}
	h.specSlots, h.statusSlots = semaphore.NewWeighted(parallelAppSpecs), semaphore.NewWeighted(parallelAppStatuses)
	h.clusterSlots = semaphore.NewWeighted(parallelClusterStatuses)
	// The server's priority and fairness sets the pace; a limit here would only slow rollouts.
	h.Config.QPS = -1
	// Every write of an app would be warned about the name of Argo CD's finalizer.
	h.Config.WarningHandlerWithContext = rest.NoWarnings{}

	var err error
	if h.http, err = newHTTPClient(h.Config); err != nil {
		return nil, fmt.Errorf("prepare a connection to the hub %s: %w", config.Host, err)
	}
	h.clock.next = cmp.Or(h.http.Transport, http.DefaultTransport)
	h.http = &http.Client{Transport: &h.clock, Timeout: h.http.Timeout}
	if h.mapper, err = apiutil.NewDynamicRESTMapper(h.Config, h.http); err != nil {
		return nil, fmt.Errorf("prepare a connection to the hub %s: %w", config.Host, err)
	}
	live, err := h.newClient(h.http, nil)
	if err != nil {
		return nil, err
	}
	h.Live = live
	if err := checkAccess(ctx, h); err != nil {
		return nil, err
	}
	if replica == "" {
		h.ID, h.DigestKey, err = ReadIdentity(ctx, live, namespace)
	} else {
		h.ID, h.DigestKey, err = loadIdentity(ctx, live, namespace)
	}
	if err != nil {
		return nil, err
	}
	if err := startCache(ctx, h, shared); err != nil {
		return nil, fmt.Errorf("watch namespace %s on the hub %s: %w", namespace, config.Host, err)
	}
	if h.Client, err = h.newClient(h.http, &client.CacheOptions{Reader: h.Cache}); err != nil {
		return nil, err
	}
	return h, nil
}

func (h *Hub) newClient(httpClient *http.Client, reads *client.CacheOptions) (client.Client, error) {
	c, err := client.New(h.Config, client.Options{HTTPClient: httpClient, Scheme: Scheme, Mapper: h.mapper, Cache: reads})
	if err != nil {
		return nil, fmt.Errorf("make a client for the hub %s: %w", h.Config.Host, err)
	}
	return c, nil
}

// checkAccess fails at once where an informer would retry for ever.
func checkAccess(ctx context.Context, h *Hub) error {
	lists := []client.ObjectList{
		&v1alpha1.FleetSetList{}, &v1alpha1.FleetAppList{}, &v1alpha1.FleetClusterList{}, &v1alpha1.FleetProjectList{},
		&v1alpha1.FleetActionList{}, &v1alpha1.FleetApprovalList{}, &v1alpha1.FleetSuspensionList{}, &corev1.SecretList{}, &corev1.ConfigMapList{},
	}
	for _, list := range lists {
		err := h.Live.List(ctx, list, client.InNamespace(h.Namespace), client.Limit(1))
		if meta.IsNoMatchError(err) {
			return fmt.Errorf("the hub %s lacks flotilla's CRDs; run kubectl apply --server-side -f config/crd/: %w", h.Config.Host, err)
		}
		if err != nil {
			return fmt.Errorf("read namespace %s on the hub %s: %w", h.Namespace, h.Config.Host, err)
		}
	}
	return nil
}
