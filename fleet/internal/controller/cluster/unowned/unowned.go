// Package unowned makes a cluster without a writer visible: it and its apps read Unknown.
package unowned

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

const (
	// grace outlasts the turns that replicas take at a free key, so an ordinary handoff marks nothing.
	grace = 4 * time.Second
	// longestGrace holds while clusters keep being claimed: hundreds take longer than one, and
	// marking their apps would slow their new owners.
	longestGrace = 30 * time.Second
	// pace is the least time between two sweeps, and recheck the most while some cluster is unowned.
	pace    = 250 * time.Millisecond
	recheck = time.Second
	// lastSweep bounds what a replica that is shutting down spends on marking.
	lastSweep = 5 * time.Second
)

// Ring is what Run asks of the replicas' ring. *shard.Node is one.
type Ring interface {
	hub.Ring
	// Unowned says why a cluster has no writer, or "", and whether no replica can take it.
	Unowned(*v1alpha1.FleetCluster) (why string, lasting bool)
}

// Run marks unowned clusters and their apps until ctx ends. If this replica has left the ring by
// then, it also marks the clusters that no other is left to serve, since none will be there to do it.
func Run(ctx context.Context, h *hub.Hub, ring Ring) error {
	changed := make(chan struct{}, 1)
	notify := func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	ring.Subscribe(ctx, notify)
	if err := h.Watch(ctx, &v1alpha1.FleetCluster{}, func(_, _ client.Object) { notify() }); err != nil {
		return err
	}

	m := &marker{hub: h, ring: ring}
	var again <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			if err := m.sweepLast(context.WithoutCancel(ctx)); err != nil {
				h.Log.Warn("could not mark all that is left without an owner", "error", err)
			}
			return nil
		case <-changed:
		case <-again:
		}
		if err := m.sweep(ctx); err != nil && ctx.Err() == nil {
			h.Log.Warn("could not mark an unowned cluster", "error", err)
		}
		if again = nil; len(m.since) > 0 {
			again = time.After(recheck)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pace):
		}
	}
}

type marker struct {
	hub  *hub.Hub
	ring Ring
	// since holds when each unowned cluster was first seen so.
	since map[vacancy]time.Time
	// claimed is when a cluster was last seen to have got an owner.
	claimed time.Time
}

type vacancy struct {
	cluster types.UID
	epoch   int64
}

func (m *marker) sweep(ctx context.Context) error {
	known := m.since
	m.since = map[vacancy]time.Time{}
	wait := grace
	if time.Since(m.claimed) < grace {
		wait = longestGrace
	}
	defer func() {
		if len(m.since) < len(known) {
			m.claimed = time.Now()
		}
	}()
	var errs []error
	for _, cluster := range m.hub.Clusters() {
		why, lasting := m.ring.Unowned(cluster)
		if why == "" {
			continue
		}
		v := vacancy{cluster.UID, cluster.Status.Epoch}
		since, seen := known[v]
		if !seen {
			since = time.Now()
		}
		m.since[v] = since
		// A replica that matches a selector may be only just starting.
		if waited := time.Since(since); waited >= wait || lasting && waited >= recheck {
			errs = append(errs, m.markIfResponsible(ctx, cluster, why))
		}
	}
	return errors.Join(errs...)
}

func (m *marker) markIfResponsible(ctx context.Context, cluster *v1alpha1.FleetCluster, why string) error {
	// Asked before each write: the replica may have been frozen since the last, and the cluster claimed.
	still := func() bool {
		current := m.hub.Cluster(cluster.Name)
		return m.ring.Responsible(cluster.Name) && current != nil && current.Status.Epoch == cluster.Status.Epoch
	}
	if !still() {
		return nil
	}
	if unowned, err := m.writeCluster(ctx, cluster, why); !unowned {
		return err
	}
	return m.writeApps(ctx, cluster, m.hub.AppsNear(cluster), why, still)
}

// sweepLast reads from the hub, because the cache has stopped, perhaps before it saw the releases.
// All clusters come before any app: in a large fleet the time does not reach for every app.
func (m *marker) sweepLast(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, lastSweep)
	defer cancel()
	var list v1alpha1.FleetClusterList
	if err := m.hub.Live.List(ctx, &list, client.InNamespace(m.hub.Namespace)); err != nil {
		return err
	}
	clusters, causes := list.Items, make([]string, len(list.Items))
	var writes errgroup.Group
	writes.SetLimit(parallelWrites)
	for i := range clusters {
		if why, lasting := m.ring.Unowned(&clusters[i]); lasting {
			writes.Go(func() error {
				unowned, err := m.writeCluster(ctx, &clusters[i], why)
				if unowned {
					causes[i] = why
				}
				return err
			})
		}
	}
	err := writes.Wait()
	if cmp.Or(causes...) == "" {
		return err
	}
	for _, namespace := range m.hub.Namespaces() {
		var listed v1alpha1.FleetAppList
		err = cmp.Or(err, m.hub.Live.List(ctx, &listed, client.InNamespace(namespace)))
		apps := make([]*v1alpha1.FleetApp, len(listed.Items))
		for i := range apps {
			apps[i] = &listed.Items[i]
		}
		for i, why := range causes {
			if why != "" && ctx.Err() == nil {
				err = cmp.Or(err, m.writeApps(ctx, &clusters[i], apps, why, func() bool { return ctx.Err() == nil }))
			}
		}
	}
	return cmp.Or(err, ctx.Err())
}
