// Package apprequest writes to the hub what a person asks of an app, as that person. The commands and the
// dashboard both ask through it.
package apprequest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/convert"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

// ErrNoApp is in the error for an app that does not exist.
var ErrNoApp = errors.New("has no app")

// Get reads an app.
func Get(ctx context.Context, c client.Reader, key client.ObjectKey) (*v1alpha1.FleetApp, error) {
	app := &v1alpha1.FleetApp{}
	err := c.Get(ctx, key, app)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("namespace %s %w %q: see flotilla app list, or choose the namespace with -n", key.Namespace, ErrNoApp, key.Name)
	}
	if err != nil {
		return nil, fmt.Errorf("read app %s: %w", key, err)
	}
	app.ManagedFields = nil
	app.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("FleetApp"))
	return app, nil
}

// Sync sets the app's operation field in the name of c's user, in one write with the changes. It never
// merges into somebody else's request.
func Sync(ctx context.Context, c client.Client, key client.ObjectKey, request v1alpha1.Operation, changes ...func(*v1alpha1.FleetApp)) (app *v1alpha1.FleetApp, err error) {
	if request.InitiatedBy.Username, err = hub.UserOf(ctx, c); err != nil {
		return nil, err
	}
	backoff := retry.DefaultRetry
	backoff.Steps = 20
	err = retry.RetryOnConflict(backoff, func() error {
		if app, err = Get(ctx, c, key); err != nil {
			return err
		}
		switch {
		case app.DeletionTimestamp != nil && len(changes) > 0:
			return fmt.Errorf("app %s is being deleted", app.Name)
		case app.Operation != nil:
			return fmt.Errorf("app %s has a request that is yet to start: see flotilla app get %[1]s", app.Name)
		}
		if err := decide.CheckSync(app, request); err != nil {
			return fmt.Errorf("app %s: %w", app.Name, err)
		}
		patch := client.MergeFromWithOptions(app.DeepCopy(), client.MergeFromWithOptimisticLock{})
		app.Operation = &request
		for _, change := range changes {
			change(app)
		}
		return c.Patch(ctx, app, patch)
	})
	return app, err
}

// Terminate asks for the end of the operation that runs in this version of the app, and returns it. If
// none runs, it withdraws the request to sync, and returns nil. It updates app.
func Terminate(ctx context.Context, c client.Writer, app *v1alpha1.FleetApp) (*v1alpha1.OperationState, error) {
	op, err := decide.Terminable(app)
	if err != nil {
		return nil, err
	}
	if op != nil {
		return op.DeepCopy(), Annotate(ctx, c, app, v1alpha1.AnnotationTerminate, op.ID)
	}
	patch := client.MergeFromWithOptions(app.DeepCopy(), client.MergeFromWithOptimisticLock{})
	app.Operation = nil
	if err := c.Patch(ctx, app, patch); err != nil {
		return nil, fmt.Errorf("withdraw the request to sync app %s: %w", client.ObjectKeyFromObject(app), err)
	}
	return nil, nil
}

// Annotate sets an annotation on an app or a set, and updates it.
func Annotate(ctx context.Context, c client.Writer, object client.Object, key, value string) error {
	patch, err := json.Marshal(map[string]metav1.ObjectMeta{"metadata": {UID: object.GetUID(), Annotations: map[string]string{key: value}}})
	if err == nil {
		err = c.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch))
	}
	if err != nil {
		return fmt.Errorf("set the annotation %s on %s: %w", key, client.ObjectKeyFromObject(object), err)
	}
	return nil
}

// refreshTimeout is how long a person is kept waiting for a source.
const refreshTimeout = 15 * time.Second

// ErrNotRefreshed means that a refresh is on the hub, and has not been carried out yet.
var ErrNotRefreshed = errors.New("the sources have not been read again yet")

// Refresh has a set or an app read its sources, and before an app its set. It waits until the controller
// takes the annotation off again, which says that the status shows the result.
func Refresh(ctx context.Context, c client.Client, object client.Object) error {
	annotation, value := convert.AnnotationRefreshApp, "normal"
	if _, isSet := object.(*v1alpha1.FleetSet); isSet {
		annotation, value = convert.AnnotationRefreshSet, "true"
	}
	if err := Annotate(ctx, c, object, annotation, value); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()
	err := Await(ctx, func(ctx context.Context) (bool, error) {
		// A read into a map keeps the keys that it had.
		object.SetAnnotations(nil)
		err := c.Get(ctx, client.ObjectKeyFromObject(object), object)
		return object.GetAnnotations()[annotation] == "", err
	})
	if wait.Interrupted(err) {
		return ErrNotRefreshed
	}
	return err
}
