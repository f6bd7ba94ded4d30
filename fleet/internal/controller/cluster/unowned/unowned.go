// Package unowned makes a cluster without a writer visible: it and its apps read Unknown.
package unowned

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/decide"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/internal/backoff"
	"flotilla.dev/flotilla/internal/wake"
)

const (
	// pace is the least time between two sweeps, and recheck the most while some cluster is unowned.
	pace    = 250 * time.Millisecond
	recheck = time.Second
	// listWait bounds how long the list of their apps delays the marking of clusters.
	listWait = 5 * time.Second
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
	changed := wake.New()
	ring.Subscribe(ctx, changed.Raise)
	if err := h.Watch(ctx, &v1alpha1.FleetCluster{}, func(_, _ client.Object) { changed.Raise() }); err != nil {
		return err
	}

	m := &marker{hub: h, ring: ring}
	share := h.Summaries.NewShare()
	defer share.Close()
	var vacancies decide.Vacancies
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
		var unowned, overdue []decide.Unowned
		for _, cluster := range h.Clusters() {
			if why, lasting := ring.Unowned(cluster); why != "" {
				unowned = append(unowned, decide.Unowned{Cluster: cluster, Why: why, Lasting: lasting})
			}
		}
		overdue, vacancies = vacancies.Overdue(unowned, time.Now())
		began, err := time.Now(), m.standIn(ctx, share, overdue)
		share.Trim(began)
		for _, u := range overdue {
			err = errors.Join(err, m.markIfResponsible(ctx, u.Cluster, u.Why))
		}
		if err != nil && ctx.Err() == nil {
			h.Log.Warn("could not mark an unowned cluster", "error", err)
		}
		if again = nil; len(unowned) > 0 {
			again = time.After(recheck)
		}
		backoff.Sleep(ctx, pace)
	}
}

// marker writes the statuses.
type marker struct {
	hub  *hub.Hub
	ring Ring
}

// standIn has this replica watch the apps of the clusters that it is to mark. Nobody else may, and one of them
// may be sent to another cluster meanwhile.
func (m *marker) standIn(ctx context.Context, share *hub.Share, overdue []decide.Unowned) error {
	var names []string
	for _, u := range overdue {
		if m.ring.Responsible(u.Cluster.Name) {
			names = append(names, u.Cluster.Name)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, listWait)
	defer cancel()
	return share.OwnClusters(ctx, names...)
}

func (m *marker) markIfResponsible(ctx context.Context, cluster *v1alpha1.FleetCluster, why string) error {
	// Asked before each write: the replica may have been frozen since the last, and the cluster claimed.
	stillUnowned := func() bool {
		current := m.hub.Cluster(cluster.Name)
		return m.ring.Responsible(cluster.Name) && current != nil && current.Status.Epoch == cluster.Status.Epoch
	}
	if !stillUnowned() {
		return nil
	}
	if unowned, err := m.writeCluster(ctx, cluster, why); !unowned {
		return err
	}
	return m.writeApps(ctx, cluster, m.hub.Summaries.ForCluster(cluster), why, stillUnowned)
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
		apps := make([]*v1alpha1.AppSummary, len(listed.Items))
		for i := range apps {
			apps[i] = listed.Items[i].Summary()
		}
		for i, why := range causes {
			if why != "" && ctx.Err() == nil {
				err = cmp.Or(err, m.writeApps(ctx, &clusters[i], apps, why, func() bool { return ctx.Err() == nil }))
			}
		}
	}
	return cmp.Or(err, ctx.Err())
}
