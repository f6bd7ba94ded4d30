package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/desired"
	"flotilla.dev/flotilla/fleet/internal/controller/app/index"
	"flotilla.dev/flotilla/fleet/internal/controller/app/job"
	"flotilla.dev/flotilla/fleet/internal/controller/event"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

// worker serves one app. The queue gives it to one goroutine at a time.
type worker struct {
	*scope
	uid  types.UID
	jobs *job.Runner
	// The last reconcile began with this generation of the app, and ended with this version.
	generation int64
	version    string
	idle       idleness

	record     *record
	sources    *desired.Sources
	renderWait decide.RenderWait
	cluster    *clusterClient
	dryRun     *dryRun
	operator   operator
	healer     healer
	pruner     pruner
	// secrets is nil until there has been a render. Other goroutines read it.
	secrets atomic.Pointer[knownSecrets]
}

func newWorker(ctx context.Context, s *session, app *v1alpha1.FleetApp) *worker {
	c, key := s.controller, index.Key(app)
	jobs := &job.Runner{Context: ctx, Wake: func() { s.queue.Add(key) }, MaxRetry: c.options.Poll}
	sc := &scope{key: key, hub: s.hub, queue: s.queue, poll: c.options.Poll, metrics: c.metrics}
	record := newRecord(sc, s.Hub, c.events, &c.workers, app)
	successors := &successors{poll: sc.poll, finder: s.finder, jobs: jobs}
	cluster := &clusterClient{scope: sc, member: s.Cluster, index: s.index, placement: c.placement, successors: successors}
	sources := desired.NewSources(s.desired, jobs, func(s *decide.State) clusters.App { return cluster.describe(s, nil, nil) })
	successors.capabilities = sources.Capabilities
	return &worker{
		scope: sc, uid: app.UID, jobs: jobs, record: record, sources: sources, cluster: cluster,
		dryRun:   &dryRun{scope: sc, cluster: cluster, sources: sources},
		operator: operator{scope: sc, record: record, cluster: cluster, sources: sources, successors: successors},
		healer:   healer{scope: sc, record: record, cluster: cluster, earlier: desired.NewEarlier(sources)},
		pruner:   pruner{scope: sc, record: record, cluster: cluster, successors: successors},
	}
}

// process reconciles the app and writes its status. It reports whether the status on the hub can be relied on.
func (w *worker) process(ctx context.Context, s *decide.State) (reliable bool, err error) {
	// Every reader takes such a status for Unknown, and a write would lose it.
	if s.App.Status.Unreadable != "" {
		return false, s.App.Status.DecodeError()
	}
	if err := w.sources.Open(); err != nil {
		w.log(s).Info("an app's render is made again, because its file is lost", "error", err)
	}
	defer w.sources.Close(s)
	w.generation = s.App.Generation
	err = w.reconcile(ctx, s)
	w.noteSecrets()
	w.operator.started = s.Progress.OperationState
	reliable, reportErr := w.record.report(ctx, s)
	w.version, w.idle.since = s.App.ResourceVersion, time.Now()
	return reliable, errors.Join(err, reportErr)
}

// reconcile reads the app's state, and then acts on it until what is left to do is to wait.
func (w *worker) reconcile(ctx context.Context, s *decide.State) error {
	if s.Problem = decide.UnreadableInventory(s); s.Problem != nil || !w.read(s) {
		return nil
	}
	w.noteSecrets()
	switch decide.ModeOf(s) {
	case decide.Wait:
		return nil
	case decide.Delete:
		return w.delete(ctx, s)
	case decide.Observe:
		return w.observe(ctx, s)
	}

	w.cluster.compare(ctx, s)
	decide.NoteBuild(s)
	if s.Held = findHold(ctx, s, w.cluster, w.dryRun); s.Held != nil {
		return w.operator.answer(ctx, s, s.Held)
	}
	mayHeal, err := w.operator.run(ctx, s)
	if mayHeal {
		err = w.healer.run(ctx, s)
	}
	if s.Held == nil && !s.Operating() {
		s.Held = decide.NewRender(s)
	}
	if err != nil {
		return err
	}
	return errors.Join(w.sources.KeepUnchanged(ctx, s), w.pruner.run(ctx, s))
}

// read completes the state with the app's rights and sources. It reports false if the app may not use the cluster.
func (w *worker) read(s *decide.State) bool {
	changed, err := w.cluster.authorize(s)
	if changed {
		// A render may have read a repository that is now refused, or failed on one that is now allowed.
		w.sources.Invalidate()
		w.healer.earlier.Retain(nil)
	}
	if err != nil {
		w.sources.Withdraw()
		if s.Problem, s.Sources.Refreshed = unplaced(err), true; decide.Cascades(s.App) {
			s.Problem.Message += "; the app's objects are deleted once that is allowed, or remove the finalizer to leave them"
		}
		return false
	}
	if former, objects := s.Progress.Cluster, len(s.Progress.Inventory); decide.Arrive(s, w.hub.Now()) {
		w.log(s).Warn("an app now deploys to another cluster; its objects in the former one stay", "former", former, "objects", objects)
	}
	if w.sources.Update(s); s.Deleting() {
		w.sources.Withdraw()
		w.healer.earlier.Retain(nil)
		return true
	}
	w.sources.Load(s)
	w.wakeAt(w.renderWait.Update(s, w.hub.Now()))
	w.cluster.index.Update(s.App, w.sources.LastGood().Plain())
	return true
}

// observe tells what a sync would change, and sends the cluster nothing but reads and dry runs.
func (w *worker) observe(ctx context.Context, s *decide.State) error {
	w.wakeIn(w.poll)
	if s.Sources.Render != nil {
		result, _ := w.dryRun.get(ctx, s, s.Progress.Inventory)
		decide.Observed(s, result)
	}
	return w.operator.answer(ctx, s, nil)
}

// delete removes the app's objects, and then the finalizer of an app that is being deleted.
func (w *worker) delete(ctx context.Context, s *decide.State) error {
	if s.Problem = decide.DeletionProblem(s); decide.DeletionDue(s) {
		if decide.UninstallMatters(s) {
			uninstalling, err := w.hub.Uninstalling(ctx, &v1alpha1.FleetApp{}, s.App.Namespace)
			if err != nil {
				return err
			}
			if uninstalling {
				w.log(s).Warn("a deleted app's objects stay, because flotilla is being uninstalled")
				return w.record.finalize(ctx, s)
			}
		}
		if !s.Problem.Has(decide.Deleting) {
			return nil
		}
		if _, err := w.operator.run(ctx, s); err != nil || !decide.Deleted(s) {
			s.Problem = cmp.Or(decide.DeletionWaits(s, w.operator.successors.doubt), s.Problem)
			return err
		}
	}
	if remains := decide.Remains(s); remains != nil {
		s.Problem = remains
		return nil
	}
	return w.record.finalize(ctx, s)
}

// scope is what all parts of a worker share. It never changes.
type scope struct {
	key     types.NamespacedName
	hub     *hub.Hub
	queue   *queue
	poll    time.Duration
	metrics *metrics
}

// wakeIn has the app reconciled again, unless something else does first.
func (sc *scope) wakeIn(wait time.Duration) { sc.queue.AddAfter(sc.key, wait) }

// wakeAt takes the hub's time, on which all replicas agree. Zero is never.
func (sc *scope) wakeAt(t time.Time) {
	if !t.IsZero() {
		sc.wakeIn(t.Sub(sc.hub.Now()))
	}
}

func (sc *scope) log(s *decide.State) *slog.Logger {
	return subjectOf(s, sc.hub.Namespace).Log(sc.hub.Log)
}

// subjectOf names the set as the set's own owner does: a team's has its namespace in front.
func subjectOf(s *decide.State, controllerNamespace string) event.Subject {
	subject := event.Subject{Set: v1alpha1.SetOf(s.App), App: index.Key(s.App).String(), Cluster: s.Cluster.Name}
	if subject.Set != "" && s.App.Namespace != controllerNamespace {
		subject.Set = s.App.Namespace + "/" + subject.Set
	}
	if release := s.App.Spec.Release; release != nil {
		subject.Release = release.Name
	}
	return subject
}
