package app

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

// record is an app as the hub holds it, and the progress that the hub may not hold yet.
type record struct {
	// app is the newest copy seen. It is never changed.
	app *v1alpha1.FleetApp
	// ahead is set while app is newer than the informer's copy.
	ahead bool
	// confirmed is set once the API server itself has given app. Until then the informer may lag
	// behind what the cluster's last owner wrote, and nothing may be written to the cluster.
	confirmed bool
	// progress is a status of which only the fields that progressOf keeps count.
	progress v1alpha1.FleetAppStatus
}

// progressOf returns the part of a status that records what was done, and not what was seen.
func progressOf(s *v1alpha1.FleetAppStatus) *v1alpha1.FleetAppStatus {
	return &v1alpha1.FleetAppStatus{
		Cluster: s.Cluster, ClusterIdentity: s.ClusterIdentity,
		OperationState: s.OperationState, Ledger: s.Ledger, Inventory: s.Inventory, LeftBehind: s.LeftBehind, History: s.History,
	}
}

// older reports whether an app is an earlier version of another.
func older(a, b *v1alpha1.FleetApp) bool {
	order, err := resourceversion.CompareResourceVersion(a.ResourceVersion, b.ResourceVersion)
	return err == nil && order < 0
}

// knows reports whether the informer's copy, which may be a brief, tells nothing new.
func (r *record) knows(cached *v1alpha1.FleetApp) bool {
	return r.app != nil && (cached.ResourceVersion == r.app.ResourceVersion || r.ahead && older(cached, r.app))
}

// observe takes the informer's whole copy, unless it is older than what is known.
func (r *record) observe(cached *v1alpha1.FleetApp) {
	if !r.ahead || !older(cached, r.app) {
		r.ahead = false
		r.adopt(cached)
	}
}

// catchUp brings the record up to the version of a brief, from the API server if the replica does
// not hold the app whole.
func (r *record) catchUp(ctx context.Context, h *hub.Hub, fenced *hub.Fenced, brief *v1alpha1.FleetApp) error {
	if whole := h.Held(brief); whole != nil {
		r.observe(whole)
		return nil
	}
	if r.knows(brief) {
		r.ahead = r.app.ResourceVersion != brief.ResourceVersion
		return nil
	}
	whole, err := fenced.RecallApp(ctx, brief)
	return r.take(brief, whole, err)
}

// adopt keeps unsaved progress only if nobody else has recorded any.
func (r *record) adopt(app *v1alpha1.FleetApp) {
	if r.app != nil && r.app.ResourceVersion == app.ResourceVersion {
		r.app = app
		return
	}
	if r.app == nil || !equality.Semantic.DeepEqual(progressOf(&app.Status), progressOf(&r.app.Status)) {
		r.progress = *progressOf(&app.Status).DeepCopy()
	}
	r.app = app
}

// confirm returns a conflict if the app on the hub is newer than the one that decisions were made on.
func (r *record) confirm(ctx context.Context, fenced *hub.Fenced) error {
	if r.confirmed {
		return nil
	}
	before := r.app
	live, err := fenced.GetApp(ctx, client.ObjectKeyFromObject(before))
	if err := r.take(before, live, err); err != nil {
		return err
	}
	if r.confirmed = true; r.app.ResourceVersion != before.ResourceVersion {
		return stale(before)
	}
	return nil
}

func stale(app *v1alpha1.FleetApp) error {
	return apierrors.NewConflict(v1alpha1.GroupVersion.WithResource("fleetapps").GroupResource(), app.Name, fmt.Errorf("version %s is stale", app.ResourceVersion))
}

// take adopts the outcome of a read. It returns a conflict if the hub no longer has the app that known is a version of.
func (r *record) take(known, live *v1alpha1.FleetApp, err error) error {
	if apierrors.IsNotFound(err) || err == nil && live.UID != known.UID {
		return stale(known)
	}
	if err != nil {
		return fmt.Errorf("read the app on the hub: %w", err)
	}
	r.adopt(live)
	r.ahead = true
	return nil
}

// store replaces the status on the hub.
func (r *record) store(ctx context.Context, fenced *hub.Fenced, status v1alpha1.FleetAppStatus) error {
	draft := *r.app
	draft.Status = status
	updated, err := fenced.WriteAppStatus(ctx, &draft)
	return r.wrote(updated, "write the app's status", err)
}

// removeRequest clears the app's operation field, provided that nothing about the app has changed.
func (r *record) removeRequest(ctx context.Context, fenced *hub.Fenced) error {
	updated := &v1alpha1.FleetApp{}
	updated.Namespace, updated.Name = r.app.Namespace, r.app.Name
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q},"operation":null}`, r.app.ResourceVersion)
	return r.wrote(updated, "remove the app's request", fenced.Patch(ctx, updated, client.RawPatch(types.MergePatchType, patch)))
}

func (r *record) wrote(updated *v1alpha1.FleetApp, what string, err error) error {
	if err != nil {
		// After a conflict the informer brings the newer copy. After any other error the write may
		// have happened all the same.
		r.confirmed = false
		return fmt.Errorf("%s on the hub: %w", what, err)
	}
	updated.ManagedFields = nil
	r.app, r.ahead, r.confirmed = updated, true, true
	return nil
}
