package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/index"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/controller/suspension"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/project"
)

// router tells each cluster's session of the changes to its apps.
type router struct {
	controller *Controller
	hub        *hub.Hub
	ring       hub.Ring
	// changed has one worker, which alone uses routed. unserved is apart because its workers write to the hub.
	changed, unserved *queue
	// routed is the cluster to which each app was last sent.
	routed map[types.NamespacedName]string
}

// everyApp is the key that stands for all apps in router.changed.
var everyApp = types.NamespacedName{}

func newRouter(c *Controller, ring hub.Ring) *router {
	return &router{controller: c, hub: c.options.Hub, ring: ring, changed: newQueue(), unserved: newQueue(), routed: map[types.NamespacedName]string{}}
}

func (r *router) start(ctx context.Context) error {
	c, parents := r.controller, r.controller.options.Parents
	r.changed.start(ctx, 1, r.hub.Log, r.route)
	r.unserved.start(ctx, 4, r.hub.Log, r.reconcileUnserved)
	r.ring.Subscribe(ctx, func() { r.changed.Add(everyApp) })
	c.options.Projects.Subscribe(func(name string) {
		r.changed.Add(everyApp)
		c.wake(func(app *v1alpha1.AppSummary) bool { return project.Of(&app.Spec) == name })
	})
	return errors.Join(
		r.hub.WatchObserved(ctx, func() { c.wake(func(*v1alpha1.AppSummary) bool { return true }) }),
		suspension.Watch(ctx, r.hub, r.suspensionChanged),
		parents.Watch(ctx, func(parent types.NamespacedName) {
			c.wake(func(app *v1alpha1.AppSummary) bool { return parents.Of(app) == parent })
		}),
		r.hub.Summaries.Watch(ctx, r.appChanged),
		r.hub.Watch(ctx, &v1alpha1.FleetCluster{}, r.clusterChanged),
		r.hub.Watch(ctx, &corev1.Secret{}, r.secretChanged),
	)
}

func (r *router) stop() {
	r.changed.stop()
	r.unserved.stop()
}

func (r *router) appChanged(old, current *v1alpha1.AppSummary) {
	key := index.Key(cmp.Or(old, current))
	if old != nil {
		if s := r.controller.session(old.Status.Cluster); s != nil {
			if current != nil && current.Generation != old.Generation {
				s.expedite(key)
			}
			// The cluster that held the app may have to let go of it.
			s.queue.Mention(key)
		}
	}
	r.changed.Add(key)
}

func (r *router) clusterChanged(old, current client.Object) {
	if registry.Affects(old, current) {
		r.changed.Add(everyApp)
	}
}

func (r *router) suspensionChanged(covers func(suspension.Subject) bool) {
	for _, s := range r.controller.served() {
		s.wake(func(app *v1alpha1.AppSummary) bool { return covers(s.subject(app)) })
	}
}

func (r *router) secretChanged(old, current client.Object) {
	if old != nil && current != nil && old.GetResourceVersion() == current.GetResourceVersion() {
		return
	}
	r.clusterChanged(old, current)
	r.controller.desired.SecretChanged()
	r.controller.wake(func(app *v1alpha1.AppSummary) bool { return decide.SourcesFailed(app.Status.Conditions) })
}

func (r *router) route(ctx context.Context, key types.NamespacedName) error {
	c := r.controller
	if key == everyApp {
		for _, app := range r.hub.Summaries.All() {
			if cluster, _ := c.placement.Of(ctx, app); cluster == "" || cluster != r.routed[index.Key(app)] || app.DeletionTimestamp != nil {
				r.changed.Add(index.Key(app))
			}
		}
		return nil
	}

	app, before := r.hub.Summaries.Get(key), r.routed[key]
	if app == nil {
		c.notify(before, key, (*queue).Add)
		delete(r.routed, key)
		return nil
	}
	cluster, _ := c.placement.Of(ctx, app)
	if r.routed[key] = cluster; cluster == before {
		c.notify(cluster, key, (*queue).Mention)
	} else {
		c.notify(before, key, (*queue).Add)
		c.notify(cluster, key, (*queue).Add)
	}
	if cluster == "" || app.DeletionTimestamp != nil || len(decide.ToEmpty(app)) > 0 {
		r.unserved.Add(key)
	}
	return nil
}

// reconcileUnserved does for an app what the owner of its cluster cannot, or there is no owner to do.
func (r *router) reconcileUnserved(ctx context.Context, key types.NamespacedName) error {
	app := r.hub.Summaries.Get(key)
	if app == nil {
		return nil
	}
	// The clusters that the app is to be removed from are reminded for as long as there are any.
	for _, former := range decide.ToEmpty(app) {
		for _, s := range r.controller.served() {
			if s.state().Identity == former.Identity {
				s.queue.Add(key)
			}
		}
		r.unserved.AddAfter(key, decide.ShortWait)
	}
	if !r.hub.Summaries.Tends(key, r.ring) {
		return nil
	}
	switch _, unknown := r.controller.placement.Of(ctx, app); {
	case decide.Cascades(app) && unknown != nil:
		return removeFinalizer(ctx, r.hub.Client, app.WithoutStatus())
	case decide.Cascades(app):
		return finalizeIfUnregistered(ctx, r.hub, app)
	case unknown != nil && app.DeletionTimestamp == nil:
		return client.IgnoreNotFound(reportUnserved(ctx, r.hub, r.controller.placement, app))
	}
	return nil
}

// reportUnserved writes the status of an app that has no cluster. Its inventory is kept, so that a
// mistyped destination, once corrected, has lost nothing.
func reportUnserved(ctx context.Context, h *hub.Hub, placement *index.Placement, summary *v1alpha1.AppSummary) error {
	app, err := h.Summaries.Whole(ctx, summary)
	if err != nil {
		return err
	}
	// That version may be newer, and have a cluster.
	_, unknown := placement.Of(ctx, app.Summary())
	if unknown == nil {
		return nil
	}
	// Every reader takes such a status for Unknown, and a write would lose it.
	if app.Status.Unreadable != "" {
		return app.Status.DecodeError()
	}
	updated := app.DeepCopy()
	s := &decide.State{Record: &decide.Record{App: app, Progress: updated.Status}, Problem: unplaced(unknown), ControllerNamespace: h.Namespace}
	if count := len(app.Status.Inventory); count > 0 {
		s.Problem.Message += fmt.Sprintf("; the app's %d objects stay on cluster %s", count, app.Status.ClusterDisplayName())
	}
	s.Progress.LeftBehind = decide.StillLeftBehind(app, s.Progress.LeftBehind)
	if updated.Status = decide.Status(s, h.Now()); decide.SameStatus(&app.Status, &updated.Status) {
		return nil
	}
	return h.Client.Status().Update(ctx, updated)
}

// unplaced says why an app has no cluster to work on.
func unplaced(err error) *decide.Problem {
	if errors.Is(err, project.ErrRefused) {
		return decide.NotPermitted.Because("%v", err)
	}
	return decide.UnknownCluster.Because("%v", err)
}

// finalizeIfUnregistered lets a deleted app go whose cluster is not registered, since nothing can be deleted there.
func finalizeIfUnregistered(ctx context.Context, h *hub.Hub, app *v1alpha1.AppSummary) error {
	name := app.Status.Cluster
	if name == "" || h.Cluster(name) != nil {
		return nil
	}
	if err := h.Live.Get(ctx, client.ObjectKey{Namespace: h.Namespace, Name: name}, &v1alpha1.FleetCluster{}); !apierrors.IsNotFound(err) {
		return err
	}
	h.Log.Warn("a deleted app's objects stay, because its cluster is no longer registered", "app", index.Key(app).String(), "cluster", name)
	return removeFinalizer(ctx, h.Client, app.WithoutStatus())
}
