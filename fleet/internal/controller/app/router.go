package app

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/controller/suspension"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/project"
)

// router tells each cluster's session of the changes to its apps.
type router struct {
	*Controller
	ring hub.Ring
	// changed has one worker, which alone uses routed. strays is apart because its workers write to the hub.
	changed, strays *queue
	// routed is the cluster to which each app was last sent.
	routed map[types.NamespacedName]string
}

// everyApp is the key that stands for all apps in router.changed.
var everyApp = types.NamespacedName{}

func newRouter(c *Controller, ring hub.Ring) *router {
	return &router{Controller: c, ring: ring, changed: newQueue(), strays: newQueue(), routed: map[types.NamespacedName]string{}}
}

func (r *router) start(ctx context.Context) error {
	r.changed.start(ctx, 1, r.hub.Log, r.route)
	r.strays.start(ctx, 4, r.hub.Log, r.reportStray)
	r.ring.Subscribe(ctx, func() { r.changed.Add(everyApp) })
	r.projects.Subscribe(func(name string) {
		r.changed.Add(everyApp)
		r.wake(func(app *v1alpha1.FleetApp) bool { return project.Of(&app.Spec) == name })
	})
	wakeAll := func() { r.wake(func(*v1alpha1.FleetApp) bool { return true }) }
	return errors.Join(
		r.hub.WatchObserved(ctx, wakeAll),
		suspension.Watch(ctx, r.hub, wakeAll),
		r.parents.Watch(ctx, func(parent types.NamespacedName) {
			r.wake(func(app *v1alpha1.FleetApp) bool { return r.parents.Of(app) == parent })
		}),
		r.hub.Watch(ctx, &v1alpha1.FleetApp{}, r.appChanged),
		r.hub.Watch(ctx, &v1alpha1.FleetCluster{}, r.clusterChanged),
		r.hub.Watch(ctx, &corev1.Secret{}, r.secretChanged),
	)
}

func (r *router) stop() {
	r.changed.stop()
	r.strays.stop()
}

func (r *router) appChanged(old, current client.Object) {
	if app, ok := old.(*v1alpha1.FleetApp); ok {
		// The cluster that held the app may have to let go of it.
		key := client.ObjectKeyFromObject(app)
		r.notify(app.Status.Cluster, key, (*queue).Mention)
		r.changed.Add(key)
		return
	}
	r.changed.Add(client.ObjectKeyFromObject(current))
}

func (r *router) clusterChanged(old, current client.Object) {
	if registry.Affects(old, current) {
		r.homes.forget()
		r.changed.Add(everyApp)
	}
}

func (r *router) secretChanged(old, current client.Object) {
	if old != nil && current != nil && old.GetResourceVersion() == current.GetResourceVersion() {
		return
	}
	r.clusterChanged(old, current)
	r.secrets.Add(1)
	r.wake(func(app *v1alpha1.FleetApp) bool { return troubledBySources(&app.Status) })
}

func (r *router) route(ctx context.Context, key types.NamespacedName) error {
	if key == everyApp {
		for _, app := range r.hub.Apps() {
			key := client.ObjectKeyFromObject(app)
			if cluster, _ := r.homes.of(ctx, app); cluster == "" || cluster != r.routed[key] || app.DeletionTimestamp != nil {
				r.changed.Add(key)
			}
		}
		return nil
	}

	app, before := r.hub.App(key), r.routed[key]
	if app == nil {
		r.notify(before, key, (*queue).Add)
		delete(r.routed, key)
		return nil
	}
	cluster, _ := r.homes.of(ctx, app)
	if r.routed[key] = cluster; cluster == before {
		r.notify(cluster, key, (*queue).Mention)
	} else {
		r.notify(before, key, (*queue).Add)
		r.notify(cluster, key, (*queue).Add)
	}
	if cluster == "" || app.DeletionTimestamp != nil || len(toEmpty(app)) > 0 {
		r.strays.Add(key)
	}
	return nil
}
