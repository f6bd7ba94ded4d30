package engine

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/health"
)

// comparison gathers a Comparison.
type comparison struct {
	*Engine
	*target
	result             Comparison
	outOfSync, unknown []string
	inquiry            *inquiry
}

// Compare tells an app's state from the cache.
func (e *Engine) Compare(ctx context.Context, app App) (Comparison, error) {
	ctx = connect.As(ctx, app.User)
	t, err := e.newTarget(&app, nil, e.Conn.Lookup)
	if is[refusal](err) {
		return Comparison{}, err
	}
	if err != nil {
		return Comparison{Sync: v1alpha1.SyncUnknown, Message: err.Error(), Health: unknownHealth(err), Inventory: app.Inventory}, nil
	}
	c := comparison{Engine: e, target: t, inquiry: e.inquire(app.Name)}
	c.result.Health.Status = v1alpha1.HealthHealthy

	entries := indexInventory(app.Inventory)
	for _, obj := range t.objects {
		if obj.Ref.Name != "" {
			c.result.Refs = append(c.result.Refs, obj.Ref)
		}
		if !obj.Hook {
			entries[obj.Ref] = c.addRendered(ctx, obj, entries[obj.Ref])
		}
	}
	for _, entry := range app.Inventory {
		// An object that has become a hook, or is to be skipped, is let go.
		if ordinary, rendered := t.ordinary[entry.ObjectRef]; ordinary || !rendered && c.addUnrendered(ctx, entry) {
			c.result.Inventory = append(c.result.Inventory, entries[entry.ObjectRef])
		}
	}

	switch {
	case len(c.unknown) > 0:
		c.result.Sync, c.result.Message = v1alpha1.SyncUnknown, c.unknown[0]+andMore(len(c.unknown)-1)
	case len(c.outOfSync) > 0:
		c.result.Sync, c.result.Message = v1alpha1.SyncOutOfSync, summary(c.outOfSync, "; ")
	default:
		c.result.Sync = v1alpha1.SyncSynced
	}
	c.result.RecheckAfter = c.inquiry.close()
	return c.result, ctx.Err()
}

func unknownHealth(err error) v1alpha1.HealthStatus {
	return v1alpha1.HealthStatus{Status: v1alpha1.HealthUnknown, Message: clip(err.Error())}
}

// addRendered returns the entry as it is to stay in the inventory.
func (c *comparison) addRendered(ctx context.Context, obj *object, entry v1alpha1.InventoryEntry) v1alpha1.InventoryEntry {
	status := v1alpha1.ObjectStatus{ObjectRef: obj.Ref, Version: obj.version(), Status: v1alpha1.SyncSynced}
	var live *unstructured.Unstructured
	if obj.problem == nil || applied(entry) && !obj.forbidden {
		var err error
		if live, err = c.cached(ctx, obj.Ref, obj.version(), entry); err != nil {
			c.addUnknown(status, err)
			return entry
		}
	}
	if err := c.mayTake(c.app, live); err != nil {
		obj.problem, live = err, nil
	}
	c.noteTrace(live)
	entry = obj.completed(entry, live)
	s := c.standingOf(c.app, obj, entry, live)
	if s.cause == "" || entry.Pending.Replacement != obj.digest {
		// The object is back in the source, or no longer has to be created anew.
		entry.Pending = v1alpha1.PendingDeletion{}
	}
	if s.cause != "" {
		status.Status = v1alpha1.SyncOutOfSync
		c.outOfSync = append(c.outOfSync, fmt.Sprintf("%s %s", obj.Ref, s.cause))
		if s.drift != nil {
			c.result.Drifted = append(c.result.Drifted, *s.drift)
		}
	}
	state := v1alpha1.HealthStatus{Status: v1alpha1.HealthMissing, Message: "not in the cluster"}
	if live != nil {
		state = c.inquiry.health(ctx, live)
	} else if obj.problem != nil {
		state.Message = "it cannot be applied"
	} else if !applied(entry) {
		state.Message = "not applied yet"
	}
	c.add(status, state, obj.IgnoreHealth)
	return entry
}

// addUnrendered reports whether the entry stays in the inventory.
func (c *comparison) addUnrendered(ctx context.Context, entry v1alpha1.InventoryEntry) bool {
	status := v1alpha1.ObjectStatus{ObjectRef: entry.ObjectRef, Status: v1alpha1.SyncOutOfSync, RequiresPruning: true}
	if err := c.app.permits(entry.ObjectRef, nil); err != nil {
		c.outOfSync = append(c.outOfSync, fmt.Sprintf("%s is no longer in the source, and cannot be pruned: %v", entry.ObjectRef, err))
		c.result.Resources = append(c.result.Resources, status)
		return true
	}
	live, err := c.cached(ctx, entry.ObjectRef, "", entry)
	if err == nil && live == nil && entry.UID == "" {
		// The cache may not have heard of a creation whose answer was lost.
		live, err = c.fresh(ctx, entry.ObjectRef, "")
	}
	if err != nil {
		c.addUnknown(status, err)
		return true
	}
	left := c.leftoverOf(c.target, deletion.Prune, entry, live)
	switch {
	case left == nil, left.verdict.Action == deletion.HandOver:
		return false
	case left.verdict.Forget:
		// The next operation lets go of it. Until then the source may take it back.
		return true
	case terminating(live):
		c.outOfSync = append(c.outOfSync, fmt.Sprintf("%s is being deleted%s", entry.ObjectRef, heldBy(live)))
	case !left.IgnoreExtraneous, entry.Pending.Waits():
		c.outOfSync = append(c.outOfSync, fmt.Sprintf("%s is no longer in the source, and has not been pruned", entry.ObjectRef))
	}
	c.noteTrace(live)
	status.Version = version(live)
	c.add(status, c.inquiry.health(ctx, live), left.IgnoreHealth)
	return true
}

func (c *comparison) addUnknown(status v1alpha1.ObjectStatus, err error) {
	status.Status = v1alpha1.SyncUnknown
	c.unknown = append(c.unknown, fmt.Sprintf("%s: %s", status.ObjectRef, clip(err.Error())))
	c.add(status, unknownHealth(err), false)
}

func (c *comparison) add(status v1alpha1.ObjectStatus, state v1alpha1.HealthStatus, ignoreHealth bool) {
	status.Health = &v1alpha1.HealthStatus{Status: state.Status}
	if state.Status != v1alpha1.HealthHealthy {
		status.Health.Message = state.Message
		if !ignoreHealth {
			state.Message = fmt.Sprintf("%s: %s", status.ObjectRef, describe(state))
			c.result.Health = health.Worst(c.result.Health, state)
		}
	}
	c.result.Resources = append(c.result.Resources, status)
}

func describe(state v1alpha1.HealthStatus) string {
	if state.Message == "" {
		return string(state.Status)
	}
	return state.Message
}

func heldBy(obj *unstructured.Unstructured) string {
	if finalizers := obj.GetFinalizers(); len(finalizers) > 0 {
		return ", held by finalizer " + summary(finalizers, ", ")
	}
	return ""
}

func indexInventory(inventory []v1alpha1.InventoryEntry) map[v1alpha1.ObjectRef]v1alpha1.InventoryEntry {
	entries := make(map[v1alpha1.ObjectRef]v1alpha1.InventoryEntry, len(inventory))
	for _, entry := range inventory {
		entries[entry.ObjectRef] = entry
	}
	return entries
}
