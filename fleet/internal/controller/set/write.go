package set

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
	// unasked is set for a deletion that is no person's word, so that the app's data must wait for one.
	unasked bool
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
	steps := rollout.Steps(r.build.spec.Strategy)
	for _, move := range decision.Give {
		given[move.App] = true
		if record := w.releases[move.Release].App(move.App); len(writes) < writesPerPass && w.writable(record) {
			write, err := r.giving(ctx, s, w, record, move.Release)
			if err != nil {
				return nil, err
			}
			noteGates(write.app, w.apps[move.App], steps, &decision.Status, move.Release)
			writes = append(writes, write)
		}
	}
	writes = append(writes, r.removals(w, decision)...)

	for i := 0; i < len(current.Apps) && len(writes) < writesPerPass; i++ {
		record := &current.Apps[i]
		live := w.apps[record.Name]
		if given[record.Name] && w.writable(record) {
			continue
		}
		if app := r.reprieved(live); app != nil {
			writes = append(writes, appWrite{app: app, unchecked: true})
			continue
		}
		if !w.writable(record) {
			continue
		}
		if cleared := cmp.Or(w.cleared(live), rendererAllowed(live, w.states[record.Name], record, steps, &decision.Status)); cleared != nil {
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
	delete(app.Annotations, v1alpha1.AnnotationProvedRenderers)
	app.Spec.Release = &v1alpha1.AppRelease{Name: name, Revisions: record.Revisions, Digest: record.Digest, Sync: isRolling(r.build.spec)}
	return appWrite{app: cmp.Or(w.cleared(app), app), rename: rename}, nil
}

// noteGates records on an app that is given a release what must outlast this decision. live may be nil.
func noteGates(app, live *v1alpha1.FleetApp, steps []v1alpha1.Step, status *v1alpha1.FleetSetStatus, release string) {
	step := rollout.StepOf(steps, app.Labels)
	if step < 0 {
		return
	}
	app.Annotations[v1alpha1.AnnotationGivenStep] = steps[step].Name
	var before v1alpha1.AppRelease
	if live != nil && live.Spec.Release != nil {
		before = *live.Spec.Release
	}
	builds := ""
	switch {
	case before.Digest == app.Spec.Release.Digest:
		app.Spec.Release.Rollback, builds = before.Rollback, live.Annotations[v1alpha1.AnnotationProvedRenderers]
	case status.Rollback != nil:
		app.Spec.Release.Rollback = before.Name != "" && before.Name == baseOf(live)
	case release == status.Release:
		builds = strings.Join(rollout.ProvedRenderers(status, step), ",")
	}
	app.Annotations = annotated(app.Annotations, v1alpha1.AnnotationProvedRenderers, builds)
}

// rendererAllowed returns an app that has waited for a proof of its owner's build without that hold, or nil.
func rendererAllowed(app *v1alpha1.FleetApp, state rollout.App, record *release.App, steps []v1alpha1.Step, status *v1alpha1.FleetSetStatus) *v1alpha1.FleetApp {
	if !state.RendererHeld {
		return nil
	}
	builds, allowed := rollout.AllowRenderer(status, rollout.StepOf(steps, app.Labels), state, record.Given)
	list := strings.Join(builds, ",")
	if !allowed || app.Annotations[v1alpha1.AnnotationProvedRenderers] == list {
		return nil
	}
	freed := *app
	freed.Annotations = annotated(app.Annotations, v1alpha1.AnnotationProvedRenderers, list)
	return &freed
}

// annotated returns a copy of annotations with key set to value, or without it if that is empty.
func annotated(annotations map[string]string, key, value string) map[string]string {
	copied := make(map[string]string, len(annotations)+1)
	maps.Copy(copied, annotations)
	if copied[key] = value; value == "" {
		delete(copied, key)
	}
	return copied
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
		return r.deleteApp(ctx, write.app, write.unasked)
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
