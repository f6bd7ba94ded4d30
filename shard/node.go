package shard

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/internal/wake"
	"flotilla.dev/flotilla/shard/internal/datadir"
	"flotilla.dev/flotilla/shard/internal/fence"
	"flotilla.dev/flotilla/shard/internal/gossip"
	"flotilla.dev/flotilla/shard/internal/protocol"
	"flotilla.dev/flotilla/shard/internal/store"
)

// Node is one replica's part in the ring. It does the I/O of the protocol's state machine.
type Node struct {
	options         Options
	run             string
	bind, advertise netip.AddrPort
	lock            *datadir.Lock
	store           *store.Store
	metrics         *metrics
	gossip          atomic.Pointer[gossip.Gossip]

	// safeUntil is the machine's, where every write can read it.
	safeUntil atomic.Int64
	// poked asks for a step, and changed for a call of the subscribers.
	poked, changed wake.Signal
	// tasks counts the goroutines that Run waits for.
	tasks sync.WaitGroup

	mu      sync.Mutex
	machine *protocol.Machine
	// work holds the latest work for each object name, until it has returned.
	work        map[string]*work
	preparing   map[protocol.Key]context.CancelFunc
	subscribers map[*func()]bool
	// leaseErr is why the last request for the own Lease failed.
	leaseErr error
	leaving  bool
}

// New checks the options and locks the data directory, until Run returns.
func New(o Options) (*Node, error) {
	if err := o.complete(); err != nil {
		return nil, err
	}
	n := &Node{
		options: o, run: strings.ToLower(rand.Text()[:12]),
		poked: wake.New(), changed: wake.New(),
		work: map[string]*work{}, preparing: map[protocol.Key]context.CancelFunc{}, subscribers: map[*func()]bool{},
	}
	var err error
	if n.bind, n.advertise, err = gossip.ParseAddresses(o.GossipBind, o.GossipAdvertise); err != nil {
		return nil, err
	}
	if n.store, err = store.New(o.Hub, o.Namespace); err != nil {
		return nil, err
	}
	if n.lock, err = datadir.Open(o.DataDir); err != nil {
		return nil, err
	}
	n.machine = protocol.New(protocol.Config{ID: o.ID, Run: n.run, DataDirID: n.lock.ID, Labels: o.Labels, HTTPBind: o.HTTPBind})
	if n.metrics, err = newMetrics(o.Metrics, n.census); err != nil {
		n.lock.Close()
		return nil, err
	}
	return n, nil
}

// tell gives the machine an input. The clock is read under the lock, so that time never runs backwards.
func (n *Node) tell(input func(m *protocol.Machine, now protocol.Time)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	input(n.machine, fence.Now())
	n.poked.Raise()
}

func (n *Node) safe() bool { return int64(fence.Now()) < n.safeUntil.Load() }

func (n *Node) census() protocol.Census {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.machine.Count(fence.Now())
}

// Live reports whether the owner's incarnation has a live Lease, as this replica sees it.
func (n *Node) Live(o v1alpha1.Ownership) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.machine.Live(fence.Now(), o)
}

// Responsible reports whether this replica is first on the ring for name.
func (n *Node) Responsible(name string) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.machine.First(fence.Now(), name)
}

// Unowned says why a cluster is sure to have no writer, or returns "". If lasting is false, some
// replica can take it, and should within seconds. It goes on answering after Run has returned.
func (n *Node) Unowned(cluster *v1alpha1.FleetCluster) (why string, lasting bool) {
	object := n.store.ObjectOf(cluster)
	n.mu.Lock()
	vacant, takers := n.machine.Vacancy(fence.Now(), &object)
	n.mu.Unlock()
	switch {
	case !vacant:
		return "", false
	case takers:
		return "no replica has claimed it yet", false
	}
	return noTakers(cluster.Spec.ReplicaSelector), true
}

func noTakers(selector *metav1.LabelSelector) string {
	if selector == nil {
		return "no replica is running"
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return fmt.Sprintf("spec.replicaSelector is not valid: %v", err)
	}
	return fmt.Sprintf("no running replica has labels that match spec.replicaSelector (%s)", parsed)
}

// Subscribe calls changed, until ctx ends, when the answers of Live, Responsible or Unowned may
// have changed. changed must not block.
func (n *Node) Subscribe(ctx context.Context, changed func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.subscribers[&changed] = true
	context.AfterFunc(ctx, func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.subscribers, &changed)
	})
}

// Ready returns why the replica cannot serve, or nil.
func (n *Node) Ready() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	rival, _ := n.machine.Rival()
	switch {
	case n.leaving:
		return errors.New("shutting down")
	case n.safe():
		return nil
	case n.leaseErr != nil:
		return fmt.Errorf("holding no Lease: %w", n.leaseErr)
	case rival:
		return fmt.Errorf("waiting for the Lease of another process with the ID %s to expire", n.options.ID)
	}
	return errors.New("taking a Lease")
}

// Hint tells every replica, this one included, that a repository has changed. The others get the
// URL without its password, and not at all if it is longer than 2,048 bytes.
func (n *Node) Hint(repoURL string) {
	n.options.OnHint(repoURL)
	if g := n.gossip.Load(); g != nil && len(repoURL) <= gossip.MaxHintLength {
		g.Hint(withoutCredentials(repoURL))
	}
}

// withoutCredentials keeps the user of an SSH URL, which is part of the address. Elsewhere the user may be a token.
func withoutCredentials(repoURL string) string {
	u, err := url.Parse(repoURL)
	if err != nil || u.User == nil {
		return repoURL
	}
	if u.User = url.User(u.User.Username()); u.Scheme != "ssh" {
		u.User = nil
	}
	return u.String()
}
