package cluster

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/controller/suspension"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/internal/wake"
	"flotilla.dev/flotilla/shard"
)

const (
	// retryEvery is the pause after a failure, for which no event may come.
	retryEvery   = 2 * time.Second
	writeTimeout = 10 * time.Second
	weighEvery   = 30 * time.Second
	// indexScope holds each FleetCluster's decide.IndexKeys.
	indexScope = "scope"
)

// reconciler serves one claim. It has a goroutine of its own, so that a slow cluster delays no other.
type reconciler struct {
	hub *hub.Hub
	key shard.Key
	// claim and writer are nil before run.
	claim  atomic.Pointer[shard.Claim]
	writer *hub.Fenced
	rules  func() *clusters.HealthRules
	log    *slog.Logger
	woken  wake.Signal
	// seen is the FleetCluster of the last reconcile, for the event handlers.
	seen atomic.Pointer[v1alpha1.FleetCluster]

	link     *link
	agents   agents
	sessions sessions
	// superseded is the resourceVersion that the last status write replaced.
	superseded string
	weighed    time.Time
}

func newReconciler(o Options, key shard.Key, rules func() *clusters.HealthRules) *reconciler {
	r := &reconciler{hub: o.Hub, key: key, rules: rules, log: o.Hub.Log.With("cluster", key.Name), woken: wake.New()}
	r.agents = agents{gateway: o.Agents, changed: r.woken.Raise}
	r.link = &link{
		access: registry.Access{Hub: o.Hub.Config, AllowExec: o.AllowExec, Cloud: o.Cloud, Tunnel: r.agents.admit}, log: r.log, changed: r.woken.Raise, began: time.Now(),
		options: clusters.Options{
			Fence: fence(r.claim.Load, o.MayWrite), HubID: o.Hub.ID, DigestKey: o.Hub.DigestKey,
			CacheFile: cacheFile(o.Dir, key), AuditInterval: o.AuditInterval, Log: o.Hub.Log,
		},
	}
	r.sessions = sessions{name: key.Name, runApps: o.Apps, log: r.log, checked: r.woken.Raise}
	return r
}

func (r *reconciler) run(ctx context.Context, claim *shard.Claim) (err error) {
	// The tunnel outlasts the last write, whose answer the next owner waits for.
	defer r.agents.close()
	defer r.link.close()
	defer r.sessions.end()
	r.claim.Store(claim)
	if r.writer, err = r.hub.Fenced(claim.Transport); err != nil {
		return err
	}
	r.sessions.writer = r.writer
	for ctx.Err() == nil {
		var retry <-chan time.Time
		if failed := r.reconcile(ctx); failed || r.link.cluster.Load() == nil {
			retry = time.After(retryEvery)
		}
		select {
		case <-ctx.Done():
		case <-r.woken:
		case <-retry:
		}
	}
	return nil
}

func (r *reconciler) reconcile(ctx context.Context) (failed bool) {
	// The order of overlapping registrations depends on the informer itself having shown every earlier write.
	own := r.hub.Cluster(r.key.Name)
	if own == nil || own.UID != r.key.UID || own.Status.Ownership != r.claim.Load().Ownership || own.ResourceVersion == r.superseded || r.rules() == nil {
		return false
	}
	r.seen.Store(own)

	wanted := readEndpoint(ctx, r.hub.Cache, own)
	if r.link.outdated(wanted) {
		// The status stops vouching for the old connection before a new one is waited for.
		r.sessions.end()
		r.link.close()
		r.woken.Raise()
		status := own.Status
		status.CheckedEpoch = 0
		return !r.writeStatus(ctx, own, status)
	}
	r.link.connect(ctx, wanted, *r.rules())

	state, connection := r.read(ctx, own)
	decision := decide.Reconcile(state)

	switch decision.Session {
	case decide.SessionNone:
		r.sessions.end()
	case decide.SessionRefused:
		r.sessions.ensure(ctx, sessionKey{problem: decision.Status.Connection.Message})
	case decide.SessionServing:
		r.sessions.ensure(ctx, connection)
	}
	if asked := own.Annotations[v1alpha1.AnnotationRefresh]; state.Link.State == decide.LinkUp && asked != "" && asked != decision.Status.ObservedRefresh {
		r.link.refresh(ctx, asked)
	}
	return !r.writeStatus(ctx, own, decision.Status) || state.ReadError != nil
}

// read also returns the key of a session on the connection that the state describes.
func (r *reconciler) read(ctx context.Context, own *v1alpha1.FleetCluster) (s decide.State, connection sessionKey) {
	s = decide.State{Cluster: own, Suspended: suspension.Why(r.hub, suspension.OfCluster(own)), Weight: own.Status.Weight}
	s.Link, connection = r.link.state()
	s.Agent, s.Now = r.agents.status(), r.hub.Now()
	s.UnusedHub = own.Annotations[v1alpha1.AnnotationOrigin] == registry.OriginHub && len(r.hub.Summaries.ForCluster(own)) == 0
	var matchKeys []string
	if s.Link.State == decide.LinkUp && !s.UnusedHub {
		s.NamespaceUIDs, s.ReadError = r.namespaceUIDs(ctx, own)
		matchKeys = decide.MatchKeys(s.Link.Identity, decide.WantedScope(&own.Spec, s.NamespaceUIDs))
	}
	if s.ReadError == nil {
		s.Others, s.ReadError = otherRegistrations(ctx, r.hub.Cache, own, matchKeys)
	}
	s.AppsChecked = r.sessions.hasChecked(connection)
	if s.AppsChecked && (s.Weight == 0 || time.Since(r.weighed) >= weighEvery/2) {
		r.weighed, s.Weight = time.Now(), weightOf(r.hub, own)
	}
	return s, connection
}

// namespaceUIDs returns the UIDs of a confined registration's namespaces. For a whole cluster it
// returns those by which other registrations know this same cluster.
func (r *reconciler) namespaceUIDs(ctx context.Context, own *v1alpha1.FleetCluster) (map[string]string, error) {
	uids := map[string]string{}
	for _, name := range own.Spec.Namespaces {
		uid, err := r.link.namespaceUID(ctx, name, "")
		if err != nil {
			return nil, fmt.Errorf("read the namespaces of cluster %s: %w", own.DisplayName(), err)
		} else if uid != "" {
			uids[name] = uid
		}
	}
	if len(own.Spec.Namespaces) > 0 {
		return uids, nil
	}
	confined, err := listOthers(ctx, r.hub.Cache, own, client.MatchingFields{indexScope: decide.IndexKeyConfined})
	for i := range confined {
		name, identity := decide.IdentityNamespace(&confined[i]), confined[i].Status.Identity
		uid, err := r.link.namespaceUID(ctx, name, identity)
		if err != nil {
			// A doubt about another registration is no reason to stop serving this one.
			break
		} else if uid == identity {
			uids[name] = uid
		}
	}
	return uids, err
}

// otherRegistrations returns decide.State.Others. One may be among them twice.
func otherRegistrations(ctx context.Context, cache client.Reader, own *v1alpha1.FleetCluster, matchKeys []string) (others []v1alpha1.FleetCluster, err error) {
	if held := own.Status.Scope; held != nil && held.Turn == 0 {
		return listOthers(ctx, cache, own)
	}
	for _, key := range matchKeys {
		found, err := listOthers(ctx, cache, own, client.MatchingFields{indexScope: key})
		if err != nil {
			return nil, err
		}
		others = append(others, found...)
	}
	return others, nil
}

// listOthers returns the other registrations that have a scope. They are the informer's own.
func listOthers(ctx context.Context, cache client.Reader, own *v1alpha1.FleetCluster, options ...client.ListOption) ([]v1alpha1.FleetCluster, error) {
	var list v1alpha1.FleetClusterList
	if err := cache.List(ctx, &list, append(options, client.UnsafeDisableDeepCopy)...); err != nil {
		return nil, fmt.Errorf("list the FleetClusters: %w", err)
	}
	return slices.DeleteFunc(list.Items, func(c v1alpha1.FleetCluster) bool { return c.UID == own.UID || c.Status.Scope == nil }), nil
}

// weightOf counts inventories, which unlike the cache are the same for every replica.
func weightOf(h *hub.Hub, cluster *v1alpha1.FleetCluster) int32 {
	apps, objects := h.Summaries.OnCluster(cluster.Name), 0
	for _, app := range apps {
		for _, kind := range app.Status.Kinds {
			objects += kind.Count
		}
	}
	return shard.Weigh(len(apps), objects, cluster.Status.Weight)
}

// writeStatus reports false if the write must be tried again although no event may come.
func (r *reconciler) writeStatus(ctx context.Context, own *v1alpha1.FleetCluster, status v1alpha1.FleetClusterStatus) bool {
	if ctx.Err() != nil || equality.Semantic.DeepEqual(own.Status, status) {
		return true
	}
	next := own.DeepCopy()
	status.DeepCopyInto(&next.Status)
	switch err := r.writer.WriteClusterStatus(ctx, next, writeTimeout); {
	case err == nil && next.ResourceVersion != own.ResourceVersion, apierrors.IsConflict(err):
		r.superseded = own.ResourceVersion
	case err != nil && ctx.Err() == nil && !apierrors.IsNotFound(err):
		r.log.Warn("cannot write the FleetCluster's status", "error", err)
		return false
	}
	return true
}
