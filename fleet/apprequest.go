package fleet

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/apprequest"
)

// Choice is a person's answer about objects that apps no longer want.
type Choice = apprequest.Choice

// ErrNoApp is in the error for an app that does not exist.
var ErrNoApp = apprequest.ErrNoApp

// GetApp reads an app, and says what to do if there is none.
func GetApp(ctx context.Context, c client.Reader, key client.ObjectKey) (*v1alpha1.FleetApp, error) {
	return apprequest.Get(ctx, c, key)
}

// SyncApp asks for an operation in the name of c's user, in one write with the changes.
func SyncApp(ctx context.Context, c client.Client, key client.ObjectKey, request v1alpha1.Operation, changes ...func(*v1alpha1.FleetApp)) (*v1alpha1.FleetApp, error) {
	return apprequest.Sync(ctx, c, key, request, changes...)
}

// TerminateApp asks for the end of the app's operation, and returns it. If none runs, it withdraws the request to sync, and returns nil.
func TerminateApp(ctx context.Context, c client.Writer, app *v1alpha1.FleetApp) (*v1alpha1.OperationState, error) {
	return apprequest.Terminate(ctx, c, app)
}

// Annotate sets an annotation on an app or a set, and updates it.
func Annotate(ctx context.Context, c client.Writer, object client.Object, key, value string) error {
	return apprequest.Annotate(ctx, c, object, key, value)
}

// Unpruned returns the objects that have left an app's sources and are still in its cluster.
func Unpruned(app *v1alpha1.FleetApp) map[v1alpha1.ObjectRef]bool { return apprequest.Unpruned(app) }

// WhyPending says why the deletion of an object waits.
func WhyPending(entry v1alpha1.InventoryEntry) string { return apprequest.WhyPending(entry) }
