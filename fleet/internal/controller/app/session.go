package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/desired"
	"flotilla.dev/flotilla/fleet/internal/controller/app/index"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster"
	"flotilla.dev/flotilla/fleet/internal/controller/suspension"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/render"
)

// parallelApps bounds how many apps of one cluster are worked on at once.
const parallelApps = 16

// session runs the apps of one cluster. Each cluster has its own, so a slow one holds up no other.
type session struct {
	cluster.Session
	controller *Controller
	hub        *hub.Hub
	log        *slog.Logger
	queue      *queue
	index      *index.Index
	finder     *index.Finder
	desired    *desired.Cluster

	mu      sync.Mutex
	workers map[types.NamespacedName]*worker
	// unchecked holds the apps whose status is from before this session.
	unchecked map[types.NamespacedName]struct{}
}

func newSession(c *Controller, m cluster.Session) *session {
	o := c.options
	s := &session{
		Session: m, controller: c, hub: o.Hub, log: o.Hub.Log.With("cluster", m.Name), queue: newQueue(), desired: c.desired.ForCluster(m.Hub, m.Cluster),
		workers: map[types.NamespacedName]*worker{}, unchecked: map[types.NamespacedName]struct{}{},
	}
	s.index = index.New(s.queue.Add)
	s.finder = &index.Finder{Hub: o.Hub, Placement: c.placement, Parents: o.Parents, Renderer: o.Renderer, Generated: c.generated, Cluster: m.Name, Member: m.Cluster, Index: s.index}
	return s
}

func (s *session) run(ctx context.Context) {
	defer func() {
		s.queue.stop()
		s.controller.workers.Add(-int64(len(s.workers)))
	}()
	cluster := cmp.Or(s.hub.Cluster(s.Name), &v1alpha1.FleetCluster{ObjectMeta: metav1.ObjectMeta{Name: s.Name}})
	for _, app := range s.hub.Summaries.ForCluster(cluster) {
		if key := index.Key(app); s.controller.placement.On(ctx, app, s.Name) {
			s.unchecked[key] = struct{}{}
			s.index.Expect(app)
			if app.Generation == app.Status.ObservedGeneration {
				s.desired.FirstRenders.Add(key)
				s.queue.AddRoutine(key)
			} else {
				s.queue.Add(key)
			}
		}
	}
	if s.Cluster != nil {
		s.Cluster.Subscribe(ctx, s.clusterChanged)
	}
	if len(s.unchecked) == 0 {
		s.Checked()
	}
	s.queue.start(ctx, parallelApps, s.log, s.process)
	<-ctx.Done()
}

// process takes one app from the queue.
func (s *session) process(ctx context.Context, key types.NamespacedName) (err error) {
	// Each write to the cluster fails unsent while the app is suspended, which stops an operation midway.
	ctx = cluster.WithWriteCheck(ctx, func() error {
		app := cmp.Or(s.hub.Summaries.Get(key), &v1alpha1.AppSummary{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}})
		if why := s.suspension(app); why != "" {
			return errors.New(why)
		}
		return nil
	})
	w, err := s.workerFor(ctx, key)
	if err != nil {
		return err
	}
	if w == nil {
		s.checked(key)
		return nil
	}
	defer func() {
		if s.index.Update(w.record.App, w.sources.LastGood().Plain()); err == nil {
			w.restWhenIdle()
		}
	}()
	if w.version == w.record.App.ResourceVersion && w.generation == w.record.App.Generation && s.queue.onlyMentioned(key) {
		// The event was that of the last reconcile's own write, or it is time to rest.
		return nil
	}
	member := s.describe()
	if key.Namespace != s.hub.Namespace && !member.Connected {
		// The cause names the cluster's address and its Secret, which a team may not know.
		member.Message = "whoever runs flotilla can see why"
	}
	reliable, err := w.process(ctx, &decide.State{
		Record: w.record.Record, Cluster: member, Suspended: s.suspension(w.record.App), Build: render.Build(), ControllerNamespace: s.hub.Namespace,
	})
	if reliable {
		s.checked(key)
	}
	return err
}

// workerFor returns the app's worker, with the app brought up to date, or nil if the app is not this session's.
func (s *session) workerFor(ctx context.Context, key types.NamespacedName) (*worker, error) {
	app, w := s.hub.Summaries.Get(key), s.worker(key)
	if w != nil && (app == nil || app.UID != w.uid) {
		s.dismiss(ctx, w)
		w = nil
	}
	if app == nil {
		s.index.Remove(key)
		return nil, nil
	}
	if w != nil {
		if err := w.record.refresh(ctx, app); err != nil {
			return nil, err
		}
		if w.record.App.ResourceVersion != app.ResourceVersion {
			app = w.record.App.Summary()
		}
	}
	if !s.controller.placement.On(ctx, app, s.Name) || app.DeletionTimestamp != nil && !decide.Cascades(app) {
		// Until another cluster has taken the app, its destination may still change back.
		if app.Status.Cluster != s.Name {
			s.dismiss(ctx, w)
			s.index.Remove(key)
		} else if w != nil {
			s.index.Update(w.record.App, w.sources.LastGood().Plain())
		}
		return nil, emptyFormerDestination(ctx, s, app)
	}
	if w != nil {
		return w, nil
	}
	return s.addWorker(ctx, app)
}

func (s *session) worker(key types.NamespacedName) *worker {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.workers[key]
}

func (s *session) addWorker(ctx context.Context, app *v1alpha1.AppSummary) (*worker, error) {
	whole, err := s.Hub.WholeApp(ctx, app)
	if err := readError(&app.ObjectMeta, whole, err); err != nil {
		return nil, err
	}
	if whole.ResourceVersion != app.ResourceVersion {
		// Whether this version belongs here is yet to be asked. Its event is on the way.
		return nil, conflict(&app.ObjectMeta)
	}
	w := newWorker(ctx, s, whole)
	s.index.Update(whole, nil)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.workers[w.key] = w
	s.controller.workers.Add(1)
	return w, nil
}

// dismiss forgets the worker, if any, of an app that is gone or has gone to another cluster.
func (s *session) dismiss(ctx context.Context, w *worker) {
	if w == nil {
		return
	}
	w.operator.abandon(ctx, &decide.State{Record: w.record.Record, Cluster: s.describe()})
	w.jobs.Cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.workers, w.key)
	s.controller.workers.Add(-1)
}

// clusterChanged queues the app, which is "namespace/name", or every app for "".
func (s *session) clusterChanged(app string) {
	if namespace, name, ok := strings.Cut(app, "/"); ok {
		// A mark may name an app that is gone, or that is in a namespace which the hub does not watch.
		key := types.NamespacedName{Namespace: namespace, Name: name}
		s.expedite(key)
		if s.worker(key) != nil {
			s.queue.Add(key)
		}
		return
	}
	for _, key := range s.index.Keys() {
		s.queue.Add(key)
	}
}

// wake queues the apps that match.
func (s *session) wake(matches func(*v1alpha1.AppSummary) bool) {
	for _, key := range s.index.Keys() {
		if app := s.hub.Summaries.Get(key); app != nil && matches(app) {
			s.queue.Add(key)
		}
	}
}

// expedite lets an app that has changed pass those that are only being checked again after the claim.
func (s *session) expedite(key types.NamespacedName) {
	s.desired.FirstRenders.Exempt(key)
	s.queue.Expedite(key)
}

// checked notes that the app's status on the hub is true.
func (s *session) checked(key types.NamespacedName) {
	s.mu.Lock()
	_, awaited := s.unchecked[key]
	delete(s.unchecked, key)
	last := awaited && len(s.unchecked) == 0
	s.mu.Unlock()
	if s.queue.Expedite(key); last {
		s.Checked()
	}
}

func (s *session) state() clusters.State {
	if s.Cluster == nil {
		return clusters.State{Message: s.Problem}
	}
	return s.Cluster.State()
}

func (s *session) describe() decide.Cluster {
	c := decide.Cluster{State: s.state(), Name: s.Name, DisplayName: s.Name, Observed: s.hub.Observed(s.Name)}
	if registered := s.hub.Cluster(s.Name); registered != nil {
		c.UID, c.DisplayName = registered.UID, registered.DisplayName()
	}
	return c
}

// suspension says who has suspended an app or its summary and why, or is empty.
func (s *session) suspension(app metav1.Object) string {
	if suspension.Skipped(app) {
		return fmt.Sprintf("app %s is suspended by its annotation %s", app.GetName(), v1alpha1.AnnotationSkipReconcile)
	}
	return suspension.Why(s.hub, s.subject(app))
}

func (s *session) subject(app metav1.Object) suspension.Subject {
	subject := suspension.OfApp(app, s.hub.Cluster(s.Name))
	subject.Clusters = append(subject.Clusters, s.Name)
	return subject
}
