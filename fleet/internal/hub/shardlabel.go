package hub

import (
	"context"
	"encoding/json"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
	"flotilla.dev/flotilla/internal/backoff"
	"flotilla.dev/flotilla/internal/wake"
)

const (
	labelManager = "flotilla-shard"
	// labelPace spreads the writes to apps that lack the label, as all do after an upgrade.
	labelPace = 20 * time.Millisecond
)

// shardOf is short, because a selector names up to all clusters. Two clusters with one hash cost only traffic.
func shardOf(cluster string) string {
	hash := fnv.New32a()
	hash.Write([]byte(cluster))
	return strconv.FormatUint(uint64(hash.Sum32()%(36*36*36*36*36)), 36)
}

// rightShard returns the label that an app should have, or "" if every replica must see it.
func rightShard(app *v1alpha1.AppSummary, clusters *destination.Index, controllerNamespace string) string {
	cluster, _ := clusters.Find(app.Spec.Destination)
	status, set := &app.Status, v1alpha1.SetOf(app)
	switch {
	case cluster == nil:
	case status.Cluster != "" && status.Cluster != cluster.Name, len(status.LeftBehind) > 0:
		// Two clusters' owners have to do with it.
	case status.Cluster == "" && app.Namespace != controllerNamespace:
		// The label must not tell a team of a cluster that its project may refuse.
	case set != "" && app.Labels[v1alpha1.LabelSet] != set:
		// Its set's owner finds it no other way.
	case clusters.IsHub(cluster), slices.ContainsFunc(status.Kinds, func(k v1alpha1.KindCount) bool { return k.Kind.Group == v1alpha1.GroupVersion.Group }):
		// It may be the parent of any app.
	default:
		return shardOf(cluster.Name)
	}
	return ""
}

func (h *Hub) rightShard(app *v1alpha1.AppSummary) string {
	return rightShard(app, h.Destinations(), h.Namespace)
}

// labelsOf returns the labels to store for an app whose status is left as it is.
func (h *Hub) labelsOf(app *v1alpha1.FleetApp) map[string]string {
	next := &v1alpha1.AppSummary{ObjectMeta: app.ObjectMeta, Spec: app.Spec}
	if live := h.Summaries.Get(keyOf(app)); live != nil && live.UID == app.UID {
		next.Status = live.Status
	}
	labels := make(map[string]string, len(app.Labels)+1)
	maps.Copy(labels, app.Labels)
	if labels[destination.LabelShard] = h.rightShard(next); labels[destination.LabelShard] == "" {
		delete(labels, destination.LabelShard)
	}
	return labels
}

// labeler keeps LabelShard right. A wrong one may hide an app from a replica that needs it, so whoever
// sees one mends it at once. A missing one costs only traffic, and is left to the cluster's owner.
type labeler struct {
	hub              *Hub
	changed, missing workqueue.TypedDelayingInterface[types.NamespacedName]
}

// LabelApps keeps the labels of apps right, until ctx ends.
func LabelApps(ctx context.Context, h *Hub) error {
	l := &labeler{h, workqueue.NewTypedDelayingQueue[types.NamespacedName](), workqueue.NewTypedDelayingQueue[types.NamespacedName]()}
	var workers sync.WaitGroup
	defer workers.Wait()
	defer l.changed.ShutDown()
	defer l.missing.ShutDown()
	workers.Go(func() { l.work(ctx, l.changed) })
	workers.Go(func() { l.work(ctx, l.missing) })

	moved := wake.New()
	_ = h.Summaries.Watch(ctx, func(_, app *v1alpha1.AppSummary) {
		if app != nil {
			l.changed.Add(keyOf(app))
		}
	})
	err := h.Watch(ctx, &v1alpha1.FleetCluster{}, func(old, current client.Object) {
		if old == nil || current == nil || movesApps(old.(*v1alpha1.FleetCluster), current.(*v1alpha1.FleetCluster)) {
			moved.Raise()
		}
	})
	if err != nil && ctx.Err() == nil {
		return err
	}
	for ctx.Err() == nil {
		synced := h.Summaries.shares.nextSync()
		for _, app := range h.Summaries.cached(everyApp, h.Namespaces()...) {
			if app.shard != h.rightShard(app.AppSummary) {
				l.changed.Add(keyOf(app))
			}
		}
		backoff.Sleep(ctx, time.Second)
		select {
		case <-ctx.Done():
		case <-moved:
		case <-synced:
		}
	}
	return nil
}

// movesApps reports whether a change of a cluster can change what rightShard says.
func movesApps(old, current *v1alpha1.FleetCluster) bool {
	return old.Generation != current.Generation || old.DisplayName() != current.DisplayName() ||
		old.Status.Identity != current.Status.Identity || !equality.Semantic.DeepEqual(old.Status.Scope, current.Status.Scope)
}

func (l *labeler) work(ctx context.Context, queue workqueue.TypedDelayingInterface[types.NamespacedName]) {
	for key, stopped := queue.Get(); !stopped && ctx.Err() == nil; key, stopped = queue.Get() {
		// After a conflict the newer version brings the app back.
		if err := l.label(ctx, key, queue == l.missing); client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) && ctx.Err() == nil {
			l.hub.Log.Warn("cannot write an app's label "+destination.LabelShard, "app", key.String(), "error", err)
			queue.AddAfter(key, syncRetries.Max)
		}
		queue.Done(key)
	}
}

func (l *labeler) label(ctx context.Context, key types.NamespacedName, paced bool) error {
	store := l.hub.Summaries.store(key.Namespace)
	app := store.get(key)
	if app == nil {
		return nil
	}
	right := l.hub.rightShard(app.AppSummary)
	switch {
	case right == app.shard, app.shard == "" && !store.selection.Load().owns(right):
		return nil
	case app.shard == "" && !paced:
		l.missing.Add(key)
		return nil
	case !paced && !store.selection.Load().registered.Has(app.shard):
		// It hides the app from nobody, and may name a cluster that this replica is about to hear of.
		l.missing.AddAfter(key, routineDelay)
		return nil
	case paced:
		defer backoff.Sleep(ctx, labelPace)
	}
	labels := map[string]*string{destination.LabelShard: nil}
	if right != "" {
		labels[destination.LabelShard] = &right
	}
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"resourceVersion": app.ResourceVersion, "labels": labels}})
	if err != nil {
		return err
	}
	written := &v1alpha1.FleetApp{}
	written.Namespace, written.Name = key.Namespace, key.Name
	if err := l.hub.Client.Patch(ctx, written, client.RawPatch(types.MergePatchType, patch), client.FieldOwner(labelManager)); err != nil {
		return err
	}
	store.returned(written)
	return nil
}
