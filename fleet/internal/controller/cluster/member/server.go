package member

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/shard"
)

const (
	// retryEvery is the pause after a step that failed, for which no event may come.
	retryEvery = 2 * time.Second
	// firstAnswer is how long a new connection may take before its apps read Unknown.
	firstAnswer  = 5 * time.Second
	writeTimeout = 10 * time.Second
)

// server serves one claim. It has a goroutine of its own, so that a slow cluster delays no other.
// The fields that are not atomic are that goroutine's.
type server struct {
	Options
	claim  *shard.Claim
	rules  func() *clusters.HealthRules
	writer *hub.Fenced
	log    *slog.Logger
	woken  chan struct{}
	began  time.Time

	seen    atomic.Pointer[v1alpha1.FleetCluster]
	cluster atomic.Pointer[clusters.Cluster]
	// opened stands for the registration and credentials that cluster or problem came from.
	opened      string
	problem     error
	unsubscribe context.CancelFunc
	uids        map[string]string

	session *session
	// superseded is the resourceVersion that the last status write replaced.
	superseded string
	weighed    time.Time
	// retry says that the last step met an error.
	retry bool

	refreshing sync.WaitGroup
	refreshed  atomic.Pointer[string]
	refreshAsk string
}

func newServer(o Options, claim *shard.Claim, rules func() *clusters.HealthRules) (*server, error) {
	writer, err := o.Hub.Fenced(claim.Transport)
	return &server{
		Options: o, claim: claim, rules: rules, writer: writer, log: o.Hub.Log.With("cluster", claim.Key.Name),
		woken: make(chan struct{}, 1), began: time.Now(),
	}, err
}

func (s *server) wake() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

func (s *server) run(ctx context.Context) {
	defer s.close()
	for ctx.Err() == nil {
		s.step(ctx)
		var retry <-chan time.Time
		if s.retry || s.cluster.Load() == nil {
			retry = time.After(retryEvery)
		}
		select {
		case <-ctx.Done():
		case <-s.woken:
		case <-retry:
		}
	}
}

// step acts only on a FleetCluster that shows this claim and every earlier write. The order of
// registrations depends on that.
func (s *server) step(ctx context.Context) {
	own := s.Hub.Cluster(s.claim.Key.Name)
	if own == nil || own.UID != s.claim.Key.UID || own.Status.Ownership != s.claim.Ownership || own.ResourceVersion == s.superseded {
		return
	}
	if s.rules() == nil {
		return
	}
	s.seen.Store(own)
	s.retry = false
	next := own.DeepCopy()

	if s.connect(ctx, own) {
		next.Status.ObservedGeneration = own.Generation
		s.report(ctx, own, next)
	} else {
		next.Status.CheckedEpoch = 0
		s.wake()
	}
	if ctx.Err() != nil || equality.Semantic.DeepEqual(own.Status, next.Status) {
		return
	}
	writeCtx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	switch err := s.writer.Status().Update(writeCtx, next); {
	case err == nil && next.ResourceVersion != own.ResourceVersion, apierrors.IsConflict(err):
		s.superseded = own.ResourceVersion
	case err != nil && ctx.Err() == nil && !apierrors.IsNotFound(err):
		s.retry = true
		s.log.Warn("cannot write the FleetCluster's status", "error", err)
	}
}

// connect makes the connection match the registration. It returns false when it has only closed the
// old one, so that the status stops vouching for that before a new one is waited for.
func (s *server) connect(ctx context.Context, own *v1alpha1.FleetCluster) bool {
	credentials, err := registry.Credentials(ctx, s.Hub.Cache, own)
	wanted, _ := json.Marshal([]any{own.Spec.Server, own.DisplayName(), own.Spec.Namespaces, own.Spec.ClusterResources, credentials, err != nil})
	if cluster := s.cluster.Load(); cluster != nil {
		if s.opened == string(wanted) && !cluster.State().Replaced {
			return true
		}
		s.close()
		return false
	}
	if s.opened, s.problem = string(wanted), err; err == nil {
		s.problem = s.open(ctx, own, credentials)
	}
	return true
}

func (s *server) open(ctx context.Context, own *v1alpha1.FleetCluster, credentials map[string][]byte) error {
	options, err := registry.Access{Hub: s.Hub.Config, AllowExec: s.AllowExec}.Options(own, credentials)
	if err != nil {
		return err
	}
	options.Fence, options.HubID, options.DigestKey = s.fence, s.Hub.ID, s.Hub.DigestKey
	options.CacheFile, options.AuditInterval, options.Log = s.file(), s.AuditInterval, s.Hub.Log
	waiting, cancel := context.WithTimeout(ctx, firstAnswer)
	defer cancel()
	cluster, err := clusters.Open(waiting, options)
	if err != nil {
		return err
	}
	ctx, s.unsubscribe = context.WithCancel(ctx)
	cluster.Subscribe(ctx, func(app string) {
		if app == "" {
			s.wake()
		}
	})
	s.uids = map[string]string{}
	s.cluster.Store(cluster)
	return nil
}

func (s *server) close() {
	s.endSession()
	if cluster := s.cluster.Swap(nil); cluster != nil {
		s.unsubscribe()
		cluster.Close()
		s.refreshing.Wait()
	}
}

// refresh relists in the background for each new value of the annotation.
func (s *server) refresh(ctx context.Context, cluster *clusters.Cluster, next *v1alpha1.FleetCluster) {
	asked := next.Annotations[v1alpha1.AnnotationRefresh]
	if done := s.refreshed.Load(); done != nil && *done == asked {
		next.Status.ObservedRefresh = asked
	}
	if asked == "" || asked == next.Status.ObservedRefresh || asked == s.refreshAsk {
		return
	}
	s.refreshAsk = asked
	s.refreshing.Go(func() {
		// A kind that fails is named in the status, and goes on being tried.
		if err := cluster.Refresh(ctx); err != nil && ctx.Err() == nil {
			s.log.Warn("a refresh was not complete", "error", err)
		}
		s.refreshed.Store(&asked)
		s.wake()
	})
}
