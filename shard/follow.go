package shard

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/internal/backoff"
	"flotilla.dev/flotilla/internal/wake"
	"flotilla.dev/flotilla/shard/internal/gossip"
	"flotilla.dev/flotilla/shard/internal/protocol"
	"flotilla.dev/flotilla/shard/internal/store"
)

// cacheBackoff is the longest that an informer waits before it watches again after an outage.
const cacheBackoff = time.Minute

func (n *Node) listLeases(ctx context.Context) (version int64, err error) {
	list, err := n.store.Leases(ctx)
	if err != nil {
		return 0, err
	}
	if list.Unreadable != nil {
		n.options.Log.Error("ignoring a Lease; its replica's keys stay where they are", "error", list.Unreadable)
	}
	n.tell(func(m *protocol.Machine, now protocol.Time) { m.SeeLeases(now, list.Version, list.Leases) })
	return list.Version, nil
}

// followLeases is no informer, because an informer's back-off is longer than a Lease.
func (n *Node) followLeases(ctx context.Context, version int64) {
	reconnected := wake.New()
	n.tasks.Go(func() { n.catchUp(ctx, reconnected) })
	for {
		err := n.store.WatchLeases(ctx, version, func(id string, version int64, lease *protocol.Lease) {
			n.tell(func(m *protocol.Machine, now protocol.Time) {
				if lease == nil {
					m.LeaseGone(now, id, version)
				} else {
					m.SeeLease(now, *lease)
				}
			})
		})
		for listed := false; !listed; listed = err == nil {
			if !backoff.Sleep(ctx, 500*time.Millisecond) {
				return
			}
			if err != nil {
				n.options.Log.Debug("lost sight of the Leases", "error", err)
				reconnected.Raise()
			}
			request, cancel := context.WithTimeout(ctx, protocol.RequestTimeout)
			version, err = n.listLeases(request)
			cancel()
		}
	}
}

// catchUp reads the keys' owners from the hub for as long after an outage as the cache may be
// behind. Otherwise a key that is released then would not be seen to be free.
func (n *Node) catchUp(ctx context.Context, outage wake.Signal) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-outage:
		}
		for end := time.Now().Add(cacheBackoff); time.Now().Before(end) && backoff.Sleep(ctx, protocol.RenewEvery); {
			n.readOwners(ctx)
		}
	}
}

// readOwners ignores errors, because it only adds to what the cache reports.
func (n *Node) readOwners(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, protocol.RequestTimeout)
	defer cancel()
	see := func(obj client.Object) {
		o := n.store.ObjectOf(obj)
		n.tell(func(m *protocol.Machine, _ protocol.Time) { m.SeeOwnership(o.Key, o.Ownership) })
	}
	clusters, _ := n.store.Clusters(ctx)
	for i := range clusters {
		see(&clusters[i])
	}
	n.mu.Lock()
	namespaces := map[string]bool{}
	for _, name := range n.machine.Names(store.KindSet) {
		namespaces[n.store.Locate(name).Namespace] = true
	}
	n.mu.Unlock()
	for namespace := range namespaces {
		sets, _ := n.store.Sets(ctx, namespace)
		for i := range sets {
			see(&sets[i])
		}
	}
}

// followKeys returns once the machine has seen every key that exists.
func (n *Node) followKeys(ctx context.Context) error {
	changed := func(old, current client.Object) {
		var was, is protocol.Object
		if old != nil {
			was = n.store.ObjectOf(old)
		}
		if current != nil {
			is = n.store.ObjectOf(current)
		}
		if was.Key == is.Key && was.Weight == is.Weight && was.Ownership == is.Ownership && old.GetGeneration() == current.GetGeneration() {
			return
		}
		n.tell(func(m *protocol.Machine, _ protocol.Time) {
			if old != nil && was.Key != is.Key {
				m.KeyGone(was.Key)
			}
			if current != nil {
				m.SeeKey(is)
			}
		})
	}
	if err := n.follow(ctx, &v1alpha1.FleetCluster{}, changed); err != nil {
		return err
	}
	return n.follow(ctx, &v1alpha1.FleetSet{}, changed)
}

func (n *Node) followGossipKey(ctx context.Context, g *gossip.Gossip) error {
	changed := wake.New()
	n.tasks.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-changed:
			}
			request, cancel := context.WithTimeout(ctx, protocol.RequestTimeout)
			key, err := n.store.GossipKey(request)
			cancel()
			if err == nil {
				g.SetKey(key)
			} else if ctx.Err() == nil {
				n.options.Log.Error("gossip keeps its key", "error", err)
				backoff.Sleep(ctx, protocol.Late)
				changed.Raise()
			}
		}
	})
	return n.follow(ctx, &corev1.Secret{}, func(old, current client.Object) {
		if current == nil {
			current = old
		}
		if current.GetName() == store.GossipSecret {
			changed.Raise()
		}
	})
}

// follow reports the objects of a kind until ctx ends, and returns after those that exist.
// One of old and current may be nil.
func (n *Node) follow(ctx context.Context, kind client.Object, changed func(old, current client.Object)) error {
	informer, err := n.options.Cache.GetInformer(ctx, kind)
	if err != nil {
		return fmt.Errorf("watch %T on the hub: %w", kind, err)
	}
	_, anywhere := kind.(*v1alpha1.FleetSet)
	ours := func(event any) client.Object {
		if tombstone, ok := event.(toolscache.DeletedFinalStateUnknown); ok {
			event = tombstone.Obj
		}
		if obj, ok := event.(client.Object); ok && (anywhere || obj.GetNamespace() == n.options.Namespace) {
			return obj
		}
		return nil
	}
	report := func(before, after any) {
		if old, current := ours(before), ours(after); old != nil || current != nil {
			changed(old, current)
		}
	}
	registration, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc: func(obj any) { report(nil, obj) }, UpdateFunc: report, DeleteFunc: func(obj any) { report(obj, nil) },
	})
	if err != nil {
		return fmt.Errorf("watch %T on the hub: %w", kind, err)
	}
	context.AfterFunc(ctx, func() { _ = informer.RemoveEventHandler(registration) })
	select {
	case <-registration.HasSyncedChecker().Done():
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
