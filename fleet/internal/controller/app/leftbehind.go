package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/index"
)

// emptyFormerDestination deletes what an app has left on the session's cluster, if a person has asked for that.
// Another replica may write the app's status, so an annotation says when it is done.
func emptyFormerDestination(ctx context.Context, s *session, summary *v1alpha1.AppSummary) error {
	state, cluster := s.state(), s.hub.Cluster(s.Name)
	here := func(f v1alpha1.FormerDestinationSummary) bool { return f.Identity == state.Identity }
	if !state.Connected || cluster == nil || !slices.ContainsFunc(decide.ToEmpty(summary), here) || s.hub.Observed(s.Name) {
		return nil
	}
	// The cache may not show that the app has come back.
	app, err := s.Hub.GetApp(ctx, index.Key(summary))
	if err != nil {
		return client.IgnoreNotFound(err)
	}
	if summary = app.Summary(); !slices.ContainsFunc(decide.ToEmpty(summary), here) || s.controller.placement.On(ctx, summary, s.Name) {
		return nil
	}
	former := app.Status.LeftBehind[slices.IndexFunc(summary.Status.LeftBehind, here)]
	if done, err := deleteLeftBehind(ctx, s, app, cluster, former); err != nil {
		return fmt.Errorf("delete what app %s left on cluster %s: %w", index.Key(app), cluster.DisplayName(), err)
	} else if !done {
		return nil
	}
	updated := app.DeepCopy()
	metav1.SetMetaDataAnnotation(&updated.ObjectMeta, v1alpha1.AnnotationKept, strings.TrimSpace(app.Annotations[v1alpha1.AnnotationKept]+" "+former.ID()))
	return client.IgnoreNotFound(s.Hub.Patch(ctx, updated, client.MergeFromWithOptions(app, client.MergeFromWithOptimisticLock{})))
}

func deleteLeftBehind(ctx context.Context, s *session, app *v1alpha1.FleetApp, cluster *v1alpha1.FleetCluster, former v1alpha1.FormerDestination) (done bool, err error) {
	key, spec := index.Key(app), app.Spec
	var confirmed, kept []string
	for _, entry := range former.Objects {
		spec.Destination.Namespace = cmp.Or(entry.Namespace, spec.Destination.Namespace)
		// What else a Namespace holds has been shown to nobody.
		if entry.Kind != "Namespace" {
			confirmed = append(confirmed, v1alpha1.RemovalID("", entry.UID))
		}
	}
	grant, err := s.controller.placement.Grant(key, &spec, cluster)
	if err != nil {
		return false, err
	}
	next := func(last *clusters.Tombstone) *clusters.Tombstone {
		return decide.LeftBehindTombstone(app, last, s.hub.Now())
	}
	if err := putTombstone(ctx, s.hub, s.Cluster, key, next); err != nil {
		return false, err
	}
	subject := clusters.App{Name: key.String(), UID: app.UID, Spec: &spec, Inventory: former.Objects, Elsewhere: s.index.Elsewhere(key, nil, nil)}
	s.controller.placement.Confine(&subject, grant)
	for {
		subject.Annotations = map[string]string{v1alpha1.AnnotationConfirmed: strings.Join(confirmed, " "), v1alpha1.AnnotationKept: strings.Join(kept, " ")}
		progress, err := s.Cluster.Delete(ctx, subject, clusters.Operation{ID: former.ID(), StartedAt: s.hub.Now()})
		if err != nil || progress.Phase == v1alpha1.OperationSucceeded {
			return err == nil, err
		}
		if progress.Phase.Completed() {
			return false, errors.New(progress.Message)
		}
		before := len(kept)
		for _, entry := range progress.Inventory {
			if entry.Pending.Waits() && !slices.Contains(kept, entry.KeepID()) {
				s.log.Warn("an object that an app left behind stays", "app", key.String(), "object", entry.String(), "cause", entry.Pending.Loss)
				kept = append(kept, entry.KeepID())
			}
		}
		if len(kept) == before {
			s.queue.AddAfter(key, progress.RetryAfter)
			return false, nil
		}
	}
}
