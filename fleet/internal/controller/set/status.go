package set

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/event"
	"flotilla.dev/flotilla/fleet/internal/controller/set/build"
	"flotilla.dev/flotilla/fleet/internal/controller/set/decide"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/notify"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/shard"
)

// setWriter writes the FleetSet itself, and tells of what it has stored in metrics, Events and notifications.
type setWriter struct {
	// current is the newest version that is known, from the cache or from a write.
	current *v1alpha1.FleetSet
	// id names the set in logs and metrics.
	id  string
	log *slog.Logger
	hub *hub.Hub
	// client is fenced, and reads from the API server.
	client    *hub.Fenced
	trigger   *trigger
	metrics   *metrics
	recorder  *event.Recorder
	events    decide.Events
	outbox    *notify.Outbox
	published time.Time
}

// newSetWriter takes nil for releases that cannot be read, which keeps nobody from being told.
func newSetWriter(c *Controller, fenced *hub.Fenced, t *trigger, id string, set *v1alpha1.FleetSet, releases *release.Store) *setWriter {
	log := c.Hub.Log.With("set", id)
	outbox := &notify.Outbox{Secrets: c.Hub.Cache, Allow: c.builder.Scope.MayNotify, Now: c.Hub.Now, Log: log}
	if c.builder.Scope.IsTeams(set) {
		outbox.Secrets = fenced
	}
	outbox.Revisions = func(name string) []v1alpha1.ResolvedRevision {
		if releases != nil {
			if stored, _ := releases.Get(name); stored != nil {
				return stored.Resolved(build.MaxRevisions)
			}
		}
		return nil
	}
	return &setWriter{current: set, id: id, log: log, hub: c.Hub, client: fenced, trigger: t, metrics: c.metrics, recorder: c.events, outbox: outbox}
}

// observe takes any version that is newer than the current one.
func (w *setWriter) observe(versions ...*v1alpha1.FleetSet) {
	for _, set := range versions {
		if set.UID == w.current.UID && hub.Newer(set.ResourceVersion, w.current.ResourceVersion) {
			w.current = set
		}
	}
}

// setFinalizer adds or removes the finalizer that keeps a set until its apps are gone.
func (w *setWriter) setFinalizer(ctx context.Context, wanted bool) error {
	i := slices.Index(w.current.Finalizers, v1alpha1.FinalizerApps)
	if wanted == (i >= 0) {
		return nil
	}
	set := w.current.DeepCopy()
	if wanted {
		set.Finalizers = append(set.Finalizers, v1alpha1.FinalizerApps)
	} else {
		set.Finalizers = slices.Delete(set.Finalizers, i, i+1)
	}
	if err := w.client.Patch(ctx, set, client.MergeFromWithOptions(w.current, client.MergeFromWithOptimisticLock{})); err != nil {
		return client.IgnoreNotFound(err)
	}
	w.current = set
	return nil
}

// fail shows an error in the status, and returns it.
func (w *setWriter) fail(ctx context.Context, err error) error {
	return errors.Join(err, w.publish(ctx, decide.ErrorStatus(w.current, w.hub.Now(), err), true))
}

// publish writes a status that differs from the hub's. Progress alone is written at a slow pace.
func (w *setWriter) publish(ctx context.Context, status v1alpha1.FleetSetStatus, urgent bool) (err error) {
	before := &w.current.Status
	if w.current.Namespace != w.hub.Namespace {
		status.ControllerNamespace = w.hub.Namespace
	}
	status.Weight = shard.Weigh(int(status.Apps), 0, before.Weight)
	// Only what the hub has stored is sent.
	defer func() { w.outbox.Send(ctx, w.current, w.trigger.spawn) }()
	if status.Notifications, err = w.outbox.Record(ctx, w.current, &status); err != nil {
		return err
	}
	w.metrics.observe(w.id, &status)
	if wait := status.WaitingFor; wait != nil && wait.Reason == v1alpha1.WaitAppProgressing {
		w.trigger.moves(status.Apps - status.Proved)
	} else {
		w.trigger.moves(0)
	}
	same := equality.Semantic.DeepEqual
	if same(before, &status) {
		return nil
	}
	urgent = urgent || status.Phase != before.Phase || status.ObservedGeneration != before.ObservedGeneration ||
		status.ObservedRefresh != before.ObservedRefresh || !same(status.Deletion, before.Deletion) || !same(status.Notifications, before.Notifications)
	if wait := w.trigger.routinePace(status.Apps) - time.Since(w.published); !urgent && wait > 0 {
		w.trigger.after(wait)
		return nil
	}
	set := *w.current
	set.Status = status
	written := set.DeepCopy()
	if err := w.client.Status().Update(ctx, written); err != nil {
		return fmt.Errorf("write the set's status: %w", err)
	}
	w.current, w.published = written, time.Now()
	w.metrics.ended(w.id, decide.Endings(before, &written.Status))
	for _, e := range w.events.Between(before, &written.Status) {
		w.record(ctx, e)
	}
	return nil
}

// record writes an Event of the set, and logs it.
func (w *setWriter) record(ctx context.Context, e event.Event) {
	if e.Set = w.id; e.App != "" {
		e.App = w.current.Namespace + "/" + e.App
	}
	level := slog.LevelInfo
	if e.Warning {
		level = slog.LevelWarn
	}
	e.Log(w.hub.Log).Log(ctx, level, "rollout", "reason", e.Reason, "phase", w.current.Status.Phase, "message", e.Message)
	w.recorder.Record(ctx, w.client, w.current, e)
}
