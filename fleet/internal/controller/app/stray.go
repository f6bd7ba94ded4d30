package app

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// reportStray looks after an app that no cluster's owner serves. Its inventory is kept, so that a
// mistyped destination, once corrected, has lost nothing.
func (r *router) reportStray(ctx context.Context, key types.NamespacedName) error {
	app := r.hub.App(key)
	if app == nil {
		return nil
	}
	if r.remindFormerOwners(key, app); !r.ring.Responsible(key.String()) {
		return nil
	}
	_, unknown := r.homes.of(ctx, app)
	switch {
	case cascades(app):
		return r.releaseStray(ctx, app, unknown != nil)
	case unknown == nil || app.DeletionTimestamp != nil:
		return nil
	}
	app, err := r.hub.Whole(ctx, app)
	if err != nil {
		return client.IgnoreNotFound(err)
	}
	// That version may be newer, and have a home.
	if _, unknown = r.homes.of(ctx, app); unknown == nil {
		return nil
	}
	updated, cause := app.DeepCopy(), homelessness(unknown)
	if count := len(app.Status.Inventory); count > 0 {
		cause.message += fmt.Sprintf("; the app's %d objects stay on cluster %s", count, app.Status.Cluster)
	}
	updated.Status.LeftBehind = unreleased(app, updated.Status.LeftBehind)
	updated.Status = describe(app, updated.Status, findings{problem: cause}, r.hub.Now())
	if equality.Semantic.DeepEqual(&app.Status, &updated.Status) {
		return nil
	}
	return client.IgnoreNotFound(r.hub.Client.Status().Update(ctx, updated))
}

// releaseStray lets an app go whose cluster is not registered, since nothing can be deleted there.
func (r *router) releaseStray(ctx context.Context, app *v1alpha1.FleetApp, neverServed bool) error {
	if !neverServed {
		key := client.ObjectKey{Namespace: r.hub.Namespace, Name: app.Status.Cluster}
		if key.Name == "" {
			return nil
		}
		for _, reader := range []client.Reader{r.hub.Cache, r.hub.Live} {
			if err := reader.Get(ctx, key, &v1alpha1.FleetCluster{}); !apierrors.IsNotFound(err) {
				return err
			}
		}
		r.hub.Log.Warn("a deleted app's objects stay, because its cluster is no longer registered",
			"app", client.ObjectKeyFromObject(app).String(), "cluster", key.Name)
	}
	return removeFinalizer(ctx, r.hub.Client, app)
}
