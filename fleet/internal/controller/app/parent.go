package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/parent"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// resolution is the revisions of an app's sources, and the parent that gave some of them.
type resolution struct {
	pins   []string
	parent *v1alpha1.Parent
}

// asChild describes an app to the tracker of parents. pinsOf is the digest of its present sources.
func asChild(app *v1alpha1.FleetApp, ledger *v1alpha1.Ledger, pinsOf string) parent.Child {
	child := parent.Child{Object: app, Last: ledger.Parent}
	if ledger.Parent == nil && ledger.PinsOf == pinsOf && app.Annotations[v1alpha1.AnnotationMark] != "" {
		child.Read = parent.Resolved(&app.Spec, ledger.Pins)
	}
	return child
}

// parentDemand changes whenever an app's parent writes it, or has other revisions for it. It is empty without a parent.
func parentDemand(ctx context.Context, parents *parent.Tracker, app *v1alpha1.FleetApp, ledger *v1alpha1.Ledger, pinsOf string) string {
	mark := app.Annotations[v1alpha1.AnnotationMark]
	if mark == "" || app.Spec.Release != nil {
		return ""
	}
	if p := parents.Peek(ctx, asChild(app, ledger, pinsOf)); p != nil {
		return fmt.Sprint(mark, p.Revisions, p.Pending, p.Reason)
	}
	return mark
}

// resolve pins an app's sources. Those on a branch that its parent follows get the parent's commit.
func (c *Controller) resolve(ctx context.Context, app *v1alpha1.FleetApp, child parent.Child, notBefore time.Time) (found resolution, err error) {
	if app.Operation != nil || app.Annotations[v1alpha1.AnnotationRefresh] != app.Status.ObservedRefresh {
		c.parents.CatchUp(ctx, child)
	}
	if found.parent, err = c.parents.Follow(ctx, child); err != nil {
		return found, err
	}
	if found.parent != nil {
		// The parent may have written the app again since this copy of it was read. That write's event starts anew.
		if now := c.hub.App(client.ObjectKeyFromObject(app)); now != nil && now.Annotations[v1alpha1.AnnotationMark] != app.Annotations[v1alpha1.AnnotationMark] && older(app, now) {
			return found, errPending
		}
	}
	found.pins, err = c.renderer.ResolveWith(ctx, app, func(ctx context.Context, ref source.Ref) (string, error) {
		if revision, err := c.parents.Revision(ctx, found.parent, ref); revision != "" || err != nil {
			return revision, err
		}
		return c.parents.Sources.Resolve(ctx, ref, notBefore)
	})
	return found, err
}

// appliedRevisions returns the status.applied that goes with a status. Only an app with children has one.
func appliedRevisions(app *v1alpha1.FleetApp, s *v1alpha1.FleetAppStatus, f findings) *v1alpha1.AppliedRevisions {
	if !slices.ContainsFunc(s.Inventory, v1alpha1.InventoryEntry.IsChild) && (f.shown == nil || !slices.ContainsFunc(f.shown.footprint, v1alpha1.ObjectRef.IsChild)) {
		return nil
	}
	op := s.OperationState
	if op == nil || !f.refreshed || f.stale != nil || f.pins == nil {
		return parent.Applied(app, op, nil)
	}
	newest := &parent.Render{Pins: f.pins, Parent: s.Ledger.Parent}
	if f.problem == nil && f.shown != nil {
		// Syncs by hand of some objects each can add up to the whole.
		matches := !automated(&app.Spec) && op.Phase.Completed() && s.Sync.Status == v1alpha1.SyncSynced
		newest.Attempted, newest.Deployed = op.Digest == f.shown.Inputs, s.Ledger.Deployed == f.shown.Output || matches
	}
	return parent.Applied(app, op, newest)
}
