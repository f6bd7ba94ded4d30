package set

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/rollout"
)

const (
	parallelWrites = 16
	// writesPerPass is small enough that a failure or a pause stops a large step within a moment.
	writesPerPass = 200
)

// appWrite creates, updates or deletes one app.
type appWrite struct {
	app    *v1alpha1.FleetApp
	delete bool
	// rename is set when the app gets a release that changes nothing for it.
	rename bool
	// unchecked is set when the write does not make the app what its release says.
	unchecked bool
}

// appWrites turns a decision into at most writesPerPass writes, the most urgent first.
func (r *runner) appWrites(ctx context.Context, w *world, decision rollout.Decision) ([]appWrite, error) {
	current := w.releases[decision.Status.Release]
	overrides, err := newOverrides(r.build.spec)
	if err != nil || current == nil {
		// The build reports the error. Without its overrides, a write could undo what they keep.
		return nil, nil
	}
	s := shaper{set: r.set, overrides: overrides}
	writes, err := r.pinWrites(ctx, s, w, decision.Status.Pins)
	if err != nil {
		return nil, err
	}
	given := make(map[string]bool, len(decision.Give))
	for _, write := range writes {
		given[write.app.Name] = true
	}
	for _, move := range decision.Give {
		given[move.App] = true
		if record := w.releases[move.Release].App(move.App); len(writes) < writesPerPass && w.writable(record) {
			write, err := r.giving(ctx, s, w, record, move.Release)
			if err != nil {
				return nil, err
			}
			writes = append(writes, write)
		}
	}
	writes = append(writes, r.deletions(w, slices.Concat(decision.Delete, w.gone), w.leaving)...)

	for i := 0; i < len(current.Apps) && len(writes) < writesPerPass; i++ {
		record := &current.Apps[i]
		live := w.apps[record.Name]
		if given[record.Name] || !w.writable(record) {
			continue
		}
		if cleared := w.cleared(live); cleared != nil {
			writes = append(writes, appWrite{app: cleared, unchecked: true})
			continue
		}
		if live != nil && r.apps.checked[live.Name].resourceVersion == live.ResourceVersion {
			continue
		}
		app, err := r.repair(ctx, s, live, record)
		if err != nil {
			return nil, fmt.Errorf("app %s: %w", record.Name, err)
		}
		if app != nil {
			writes = append(writes, appWrite{app: app})
		}
	}
	return writes[:min(len(writes), writesPerPass)], nil
}

// giving returns the write that gives an app a release.
func (r *runner) giving(ctx context.Context, s shaper, w *world, record *release.App, name string) (appWrite, error) {
	live := w.apps[record.Name]
	app, err := s.shape(ctx, live, record)
	if err != nil {
		return appWrite{}, fmt.Errorf("app %s: %w", record.Name, err)
	}
	rename := live != nil && live.Annotations[v1alpha1.AnnotationGiven] == record.Given && live.Status.ObservedGeneration == live.Generation
	app.Annotations[v1alpha1.AnnotationGiven] = record.Given
	app.Annotations[v1alpha1.AnnotationGivenSpec] = hub.SpecDigest(&record.Spec)
	app.Spec.Release = &v1alpha1.AppRelease{Name: name, Revisions: record.Revisions, Digest: record.Digest, Sync: isRolling(r.build.spec)}
	return appWrite{app: cmp.Or(w.cleared(app), app), rename: rename}, nil
}

// write sends the writes. One that meets a newer object is dropped: that object's event brings a new pass.
func (r *runner) write(ctx context.Context, writes []appWrite) error {
	errs := make([]error, len(writes))
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	for i := range writes {
		group.Go(func() error {
			errs[i] = r.send(ctx, &writes[i])
			return nil
		})
	}
	_ = group.Wait()

	before := r.rejected
	r.rejected = nil
	for i, write := range writes {
		switch app, err := write.app, errs[i]; {
		case apierrors.IsNotFound(err), err == nil && write.delete:
			r.apps.forget(app.Name)
		case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err):
			r.after(minBackoff)
		case err != nil:
			r.rejected = fmt.Errorf("write app %s: %w", app.Name, err)
		default:
			r.apps.remember(app)
			if !write.unchecked {
				r.apps.checked[app.Name] = checkedApp{app.ResourceVersion, app.Generation}
			}
			if write.rename {
				r.apps.renamed[app.Name] = app.Generation
			}
			r.poke()
		}
	}
	if before != nil {
		r.poke()
	}
	return r.rejected
}

// send replaces the write's app with what the hub has stored.
func (r *runner) send(ctx context.Context, write *appWrite) error {
	if write.delete {
		return r.deleteApp(ctx, write.app)
	}
	app := *write.app
	if app.ResourceVersion != "" {
		// The set decides all of an app, so nobody needs a record of who wrote which field. One empty
		// entry makes the API server drop it and keep none, which cuts the cost of every later write.
		app.ManagedFields = []metav1.ManagedFieldsEntry{{}}
	}
	stored, err := r.client.WriteApp(ctx, &app)
	if err == nil {
		write.app = stored
	}
	return err
}

// deleteApp honours preserveResourcesOnDeletion as the set has it now, even if the release that
// brings it has not reached this app.
func (r *runner) deleteApp(ctx context.Context, app *v1alpha1.FleetApp) error {
	spec := &r.set.Spec
	preserve := spec.SyncPolicy != nil && spec.SyncPolicy.PreserveResourcesOnDeletion && !slices.ContainsFunc(spec.Template.Metadata.Finalizers, isResourcesFinalizer)
	if !preserve && slices.ContainsFunc(app.Finalizers, isResourcesFinalizer) {
		var err error
		if preserve, err = r.abandons(ctx, app); err != nil {
			return err
		}
	}
	if preserve && slices.ContainsFunc(app.Finalizers, isResourcesFinalizer) {
		freed := *app
		freed.Finalizers = slices.DeleteFunc(slices.Clone(app.Finalizers), isResourcesFinalizer)
		var err error
		if app, err = r.client.WriteApp(ctx, &freed); err != nil {
			return err
		}
	}
	err := r.client.Delete(ctx, app, client.Preconditions(metav1.Preconditions{UID: &app.UID, ResourceVersion: &app.ResourceVersion}))
	if err == nil {
		r.log.Info("deleted an app", "app", app.Namespace+"/"+app.Name, "cluster", app.Status.Cluster, "release", r.set.Status.Release)
	}
	return err
}

// abandons reports whether an app goes only because its cluster's registration or flotilla does.
// Its objects then stay, even if the cluster is registered again before the app is gone.
func (r *runner) abandons(ctx context.Context, app *v1alpha1.FleetApp) (bool, error) {
	if r.set.DeletionTimestamp != nil {
		return r.Hub.Uninstalling(ctx, &v1alpha1.FleetSet{}, r.set.Namespace)
	}
	return app.Status.Cluster != "" && r.Hub.Cluster(app.Status.Cluster) == nil, nil
}
