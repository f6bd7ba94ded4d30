package app

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

// maxLeftBehind bounds the objects that a status lists for all former destinations together.
const maxLeftBehind = 1000

// moveInventory returns an app's former destinations and its inventory once it has moved to the cluster of
// an identity. What it had left there is its own again.
func moveInventory(status *v1alpha1.FleetAppStatus, to string, now time.Time) (left []v1alpha1.FormerDestination, inventory []v1alpha1.InventoryEntry) {
	room := maxLeftBehind
	for _, former := range status.LeftBehind {
		switch {
		case former.Identity == to:
			inventory = former.Objects
		// A cluster that is rebuilt each night must not fill the status.
		case former.Cluster != status.Cluster:
			left, room = append(left, former), room-len(former.Objects)
		}
	}
	former := v1alpha1.FormerDestination{Cluster: status.Cluster, Identity: status.ClusterIdentity, Since: operation.Seconds(now)}
	for _, entry := range status.Inventory {
		if former.Count++; len(former.Objects) < room {
			former.Objects = append(former.Objects, v1alpha1.InventoryEntry{ObjectRef: entry.ObjectRef, UID: entry.UID})
		}
	}
	if former.Count > 0 {
		left = append(left, former)
	}
	return left, inventory
}

// unreleased returns an app's former destinations less those that have been kept or emptied.
func unreleased(app *v1alpha1.FleetApp, left []v1alpha1.FormerDestination) []v1alpha1.FormerDestination {
	if len(left) == 0 {
		return left
	}
	kept := v1alpha1.ListedIDs(app.Annotations[v1alpha1.AnnotationKept])
	return slices.DeleteFunc(slices.Clone(left), func(f v1alpha1.FormerDestination) bool { return kept[f.ID()] })
}

// toEmpty returns the former destinations whose objects a person has asked to delete.
func toEmpty(app *v1alpha1.FleetApp) []v1alpha1.FormerDestination {
	if len(app.Status.LeftBehind) == 0 {
		return nil
	}
	confirmed := v1alpha1.ListedIDs(app.Annotations[v1alpha1.AnnotationConfirmed])
	return slices.DeleteFunc(unreleased(app, app.Status.LeftBehind), func(f v1alpha1.FormerDestination) bool { return !confirmed[f.ID()] })
}

// remindFormerOwners queues an app in the sessions of the clusters that it is to be removed from, for as long as there are any.
func (r *router) remindFormerOwners(key types.NamespacedName, app *v1alpha1.FleetApp) {
	for _, former := range toEmpty(app) {
		for _, s := range r.served() {
			if s.state().Identity == former.Identity {
				s.queue.Add(key)
			}
		}
		r.strays.AddAfter(key, patience)
	}
}

// emptyFormerDestination deletes what an app has left on this cluster, if a person has asked for that.
// Another replica may write the app's status, so an annotation says when it is done.
func (s *session) emptyFormerDestination(ctx context.Context, brief *v1alpha1.FleetApp) error {
	state, cluster := s.state(), s.registration()
	here := func(f v1alpha1.FormerDestination) bool { return f.Identity == state.Identity }
	if !state.Connected || cluster == nil || !slices.ContainsFunc(toEmpty(brief), here) {
		return nil
	}
	// The cache may not show that the app has come back.
	app, err := s.Hub.GetApp(ctx, client.ObjectKeyFromObject(brief))
	if err != nil {
		return client.IgnoreNotFound(err)
	}
	asked := toEmpty(app)
	at := slices.IndexFunc(asked, here)
	if home, _ := s.controller.homes.of(ctx, app); at < 0 || home == s.Name {
		return nil
	}
	if done, err := s.deleteLeftBehind(ctx, app, cluster, asked[at]); !done {
		return err
	}
	updated := app.DeepCopy()
	metav1.SetMetaDataAnnotation(&updated.ObjectMeta, v1alpha1.AnnotationKept, strings.TrimSpace(app.Annotations[v1alpha1.AnnotationKept]+" "+asked[at].ID()))
	return client.IgnoreNotFound(s.Hub.Patch(ctx, updated, client.MergeFromWithOptions(app, client.MergeFromWithOptimisticLock{})))
}

func (s *session) deleteLeftBehind(ctx context.Context, app *v1alpha1.FleetApp, cluster *v1alpha1.FleetCluster, former v1alpha1.FormerDestination) (done bool, err error) {
	key, was := client.ObjectKeyFromObject(app), *app
	confirmed, kept := map[string]bool{}, map[string]bool{}
	for _, entry := range former.Objects {
		if entry.Namespace != "" {
			was.Spec.Destination.Namespace = entry.Namespace
		}
		// What else a Namespace holds has been shown to nobody.
		if entry.Kind != "Namespace" {
			confirmed[v1alpha1.RemovalID("", entry.UID)] = true
		}
	}
	grant, err := grantFor(s.controller.projects, &was, cluster)
	if err != nil {
		return false, fmt.Errorf("delete what app %s left on cluster %s: %w", key, s.Name, err)
	}
	subject := clusters.App{Name: key.String(), UID: app.UID, Spec: &was.Spec, Inventory: former.Objects, Elsewhere: s.residents.elsewhere(key, nil, nil)}
	confine(&subject, grant, s.controller.projects.OfApp)
	list := func(ids map[string]bool) string { return strings.Join(slices.Collect(maps.Keys(ids)), " ") }
	for {
		subject.Annotations = map[string]string{v1alpha1.AnnotationConfirmed: list(confirmed), v1alpha1.AnnotationKept: list(kept)}
		progress, err := s.Cluster.Delete(ctx, subject, clusters.Operation{ID: former.ID(), StartedAt: s.controller.hub.Now()})
		if err != nil || progress.Phase == v1alpha1.OperationSucceeded {
			return err == nil, err
		}
		if progress.Phase.Completed() {
			return false, fmt.Errorf("delete what app %s left on cluster %s: %s", key, s.Name, progress.Message)
		}
		before := len(kept)
		for _, entry := range progress.Inventory {
			if entry.Pending.Waits() {
				s.log.Warn("an object that an app left behind stays", "app", key.String(), "object", entry.ObjectRef.String(), "cause", entry.Pending.Loss)
				kept[entry.KeepID()] = true
			}
		}
		if len(kept) == before {
			s.queue.AddAfter(key, progress.RetryAfter)
			return false, nil
		}
	}
}
