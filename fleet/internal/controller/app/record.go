package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/event"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

// record reads and writes one app on the hub.
type record struct {
	*scope
	// Record is nil while the app rests.
	*decide.Record
	fenced *hub.Fenced
	events *event.Recorder
	// served counts the replica's apps.
	served *atomic.Int64

	// confirmed is set once the API server itself has given App. Until then the cache may lag behind
	// what the cluster's last owner wrote, and nothing may be written to the cluster.
	confirmed bool
	// checked is set once the status on the hub has been found true in this session.
	checked bool
	// behindSince is when the status on the hub began to lag.
	behindSince time.Time
	// delayed, if set, brings the reconcile that ends the lag. Most lags end sooner, and then need none.
	delayed *time.Timer
}

func newRecord(sc *scope, fenced *hub.Fenced, events *event.Recorder, served *atomic.Int64, app *v1alpha1.FleetApp) *record {
	r := &record{scope: sc, Record: new(decide.Record), fenced: fenced, events: events, served: served}
	r.Adopt(app)
	return r
}

// refresh brings the app up to the version of its summary, or back after a rest.
func (r *record) refresh(ctx context.Context, cached *v1alpha1.AppSummary) error {
	// The cache's copy is taken even at the same version, so that the answer to a write is not a second one.
	if r.Record != nil && cached.ResourceVersion == r.App.ResourceVersion && r.hub.Summaries.Held(cached) == nil {
		return nil
	}
	whole, err := r.fenced.WholeApp(ctx, cached)
	if err = readError(&cached.ObjectMeta, whole, err); err == nil {
		r.Record = cmp.Or(r.Record, new(decide.Record))
		r.Adopt(whole)
	}
	return err
}

// confirm returns a conflict if the app on the hub is newer than the one that decisions were made on.
func (r *record) confirm(ctx context.Context) error {
	if r.confirmed {
		return nil
	}
	before := &r.App.ObjectMeta
	live, err := r.fenced.GetApp(ctx, r.key)
	if err := readError(before, live, err); err != nil {
		return err
	}
	r.Adopt(live)
	if r.confirmed = true; live.ResourceVersion != before.ResourceVersion {
		return conflict(before)
	}
	return nil
}

func conflict(app *metav1.ObjectMeta) error {
	return apierrors.NewConflict(v1alpha1.GroupVersion.WithResource("fleetapps").GroupResource(), app.Name, fmt.Errorf("version %s is stale", app.ResourceVersion))
}

// readError is a conflict if the hub no longer has the app that known is a version of.
func readError(known *metav1.ObjectMeta, live *v1alpha1.FleetApp, err error) error {
	if apierrors.IsNotFound(err) || err == nil && live.UID != known.UID {
		return conflict(known)
	}
	if err != nil {
		return fmt.Errorf("read the app on the hub: %w", err)
	}
	return nil
}

// report brings the status on the hub up to date, now or soon, and says whether it can be relied on.
func (r *record) report(ctx context.Context, s *decide.State) (reliable bool, err error) {
	defer func() { r.checked = r.checked || reliable }()
	if r.delayed != nil {
		r.delayed.Stop()
		r.delayed = nil
	}
	if s.Finalized {
		return true, nil
	}
	now := r.hub.Now()
	status := decide.Status(s, now)
	if decide.SameStatus(&status, &r.App.Status) {
		r.behindSince = time.Time{}
		return true, nil
	}
	if r.behindSince.IsZero() {
		r.behindSince = now
	}
	delay, reliable := decide.WriteDelay(s, &status, r.checked, int(r.served.Load()))
	if due := r.behindSince.Add(delay); now.Before(due) {
		r.delayed = time.AfterFunc(due.Sub(now), func() { r.wakeIn(0) })
		return reliable, nil
	}
	err = r.write(ctx, s, status)
	return err == nil, err
}

// save writes the status now.
func (r *record) save(ctx context.Context, s *decide.State) error {
	return r.write(ctx, s, decide.Status(s, r.hub.Now()))
}

// saveOperation makes sure that the hub holds the operation as it stands, so that whoever comes next
// continues it and does not start another.
func (r *record) saveOperation(ctx context.Context, s *decide.State) error {
	if !decide.SameAttempt(&r.Progress, &r.App.Status) {
		return r.save(ctx, s)
	}
	return r.confirm(ctx)
}

func (r *record) write(ctx context.Context, s *decide.State, status v1alpha1.FleetAppStatus) error {
	next, before := *r.App, r.App.Status.OperationState
	next.Status = status
	updated, err := r.fenced.WriteAppStatus(ctx, &next)
	if err := r.wrote(updated, "write the app's status", err); err != nil {
		return err
	}
	r.behindSince = time.Time{}
	r.metrics.writes.Inc()
	// A success gets no Event, which spares the hub one write for each app and commit.
	if op := updated.Status.OperationState; decide.NewFailure(&updated.Status, before) {
		r.events.Record(ctx, r.fenced, updated, event.Event{
			Subject: subjectOf(s, r.hub.Namespace), Warning: true, Reason: v1alpha1.ReasonSyncFailed,
			Message: fmt.Sprintf("operation %d on cluster %s: %s", op.Number, s.Cluster.DisplayName, op.Message),
		})
	}
	return nil
}

// removeRequest clears the app's operation field, provided that nothing about the app has changed.
func (r *record) removeRequest(ctx context.Context) error {
	updated, err := r.fenced.PatchApp(ctx, r.key, fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q},"operation":null}`, r.App.ResourceVersion))
	return r.wrote(updated, "remove the app's request", err)
}

func (r *record) wrote(updated *v1alpha1.FleetApp, what string, err error) error {
	// After a conflict the cache brings the newer copy. After any other error the write may have happened all the same.
	if r.confirmed = err == nil; err != nil {
		return fmt.Errorf("%s on the hub: %w", what, err)
	}
	r.App = updated
	return nil
}

// finalize lets a deleted app go.
func (r *record) finalize(ctx context.Context, s *decide.State) error {
	err := removeFinalizer(ctx, r.fenced, r.App)
	s.Finalized = err == nil
	return err
}

// removeFinalizer fails if the app has changed since it was read.
func removeFinalizer(ctx context.Context, hub client.Client, app *v1alpha1.FleetApp) error {
	updated := app.DeepCopy()
	updated.Finalizers = slices.DeleteFunc(updated.Finalizers, v1alpha1.IsResourcesFinalizer)
	if err := hub.Patch(ctx, updated, client.MergeFromWithOptions(app, client.MergeFromWithOptimisticLock{})); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("remove the app's finalizer on the hub: %w", err)
	}
	return nil
}
