package set

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/set/decide"
)

const parallelWrites = 16

// appWriter writes a set's apps, and remembers what came of it.
type appWriter struct {
	set     *setWriter
	trigger *trigger
	written decide.Written
}

// write sends the writes. One that meets a newer object is dropped: that object's event brings a new reconcile.
func (w *appWriter) write(ctx context.Context, writes []decide.Write) error {
	stored, errs := make([]*v1alpha1.AppSummary, len(writes)), make([]error, len(writes))
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	for i, write := range writes {
		group.Go(func() error {
			if write.Kind == decide.WriteDelete {
				errs[i] = w.delete(ctx, write)
			} else {
				stored[i], errs[i] = w.save(ctx, *write.App)
			}
			return nil
		})
	}
	_ = group.Wait()

	if w.written.Rejected != nil {
		// The status still shows it.
		w.written.Rejected = nil
		w.trigger.now()
	}
	for i, write := range writes {
		if errs[i] == nil && write.Event != nil {
			w.set.record(ctx, *write.Event)
		}
		switch name, err := write.App.Name, errs[i]; {
		case apierrors.IsNotFound(err), err == nil && write.Kind == decide.WriteDelete:
			delete(w.written.Checked, name)
			delete(w.written.Renamed, name)
		case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err):
			w.trigger.after(retries.First)
		case err != nil:
			w.written.Rejected = fmt.Errorf("write app %s: %w", name, err)
		default:
			if write.Kind != decide.WriteEdit {
				w.checked(stored[i])
			}
			if write.Kind == decide.WriteRename {
				w.written.Renamed[name] = stored[i].Generation
			}
			w.trigger.now()
		}
	}
	return w.written.Rejected
}

// checked notes apps that are as their releases say.
func (w *appWriter) checked(apps ...*v1alpha1.AppSummary) {
	for _, app := range apps {
		w.written.Checked[app.Name] = decide.Version{ResourceVersion: app.ResourceVersion, Generation: app.Generation}
	}
}

func (w *appWriter) save(ctx context.Context, app v1alpha1.FleetApp) (*v1alpha1.AppSummary, error) {
	if app.ResourceVersion != "" {
		// The set decides all of an app, so nobody needs a record of who wrote which field. One empty
		// entry makes the API server drop it and keep none, which cuts the cost of every later write.
		app.ManagedFields = []metav1.ManagedFieldsEntry{{}}
	}
	return w.set.client.SaveApp(ctx, &app)
}

func (w *appWriter) delete(ctx context.Context, write decide.Write) (err error) {
	app := write.Live
	if !decide.SameMetadata(&app.ObjectMeta, &write.App.ObjectMeta) {
		if app, err = w.set.client.SaveApp(ctx, write.App); err != nil {
			return err
		}
	}
	if err := w.set.client.DeleteApp(ctx, app); err != nil {
		return err
	}
	w.set.log.Info("deleted an app", "app", app.Namespace+"/"+app.Name, "cluster", app.Status.Cluster, "release", w.set.current.Status.Release)
	return nil
}
