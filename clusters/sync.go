package clusters

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/engine/desired"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
)

type (
	// App is an app's spec, render and inventory. Calls for one app must not overlap; calls for
	// different apps may.
	App = model.App
	// Comparison is an app's state in its cluster.
	Comparison = model.Comparison
	// Drift is a change in the cluster to what flotilla applied.
	Drift = model.Drift
	// Trace is a mark that an app's own operations left on an object, or any that another hub left.
	Trace = model.Trace
	// Operation is one sync, heal or deletion. Together with the app's inventory it holds all that
	// another process needs to resume it.
	Operation = model.Operation
	// Progress is how far an operation has come.
	Progress = model.Progress
	// ObjectDiff is what a sync would do to one object.
	ObjectDiff = model.ObjectDiff
	// BegunHooks says what a terminated operation does with the hooks that have begun to run.
	BegunHooks = model.BegunHooks
)

// The values of BegunHooks.
const (
	DeleteHooks = model.DeleteHooks
	AwaitHooks  = model.AwaitHooks
	LeaveHooks  = model.LeaveHooks
)

// Validate checks the sync options and ignoreDifferences of a spec, and the options of a request,
// which may be nil.
func Validate(spec *v1alpha1.FleetAppSpec, request *v1alpha1.SyncOperation) error {
	_, err := desired.ReadSettings(spec, request)
	return err
}

// Compare tells an app's state from the cache. It sends no request for a healthy app.
// What the cache does not know reads Unknown; an error means that the spec is invalid or ctx has ended.
func (c *Cluster) Compare(ctx context.Context, app App) (Comparison, error) {
	return c.engine.Compare(ctx, app)
}

// CatchUp reads the objects of an app's inventory from the server, so that Compare shows all that has been written to them so far.
func (c *Cluster) CatchUp(ctx context.Context, app App) error { return c.engine.CatchUp(ctx, app) }

// Sync takes an operation as far as it can go without waiting. While the phase is Running, call it again.
// An error means that a checkpoint failed or ctx has ended; the Progress holds all the same.
func (c *Cluster) Sync(ctx context.Context, app App, op Operation) (Progress, error) {
	return c.engine.Sync(ctx, app, op)
}

// Delete is Sync for the removal of all that the app has applied, with its delete hooks.
func (c *Cluster) Delete(ctx context.Context, app App, op Operation) (Progress, error) {
	return c.engine.Delete(ctx, app, op)
}

// ReleaseLateHooks takes the finalizer off the app's hooks that are not of the running operation, whose
// ID may be empty. It sends no request unless there is such a hook.
func (c *Cluster) ReleaseLateHooks(ctx context.Context, app App, running string) error {
	return c.engine.ReleaseLateHooks(ctx, app, running)
}

// Diff returns what a sync would change, by the server's dry run.
func (c *Cluster) Diff(ctx context.Context, app App) ([]ObjectDiff, error) {
	return c.engine.Diff(ctx, app)
}

// Live asks the server for the object that a manifest of the app would be applied to, with a Secret's
// values in the clear. It is nil if there is none, or if the app may not have it.
func (c *Cluster) Live(ctx context.Context, app App, manifest *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return c.engine.Live(ctx, app, manifest)
}

// IsHook reports whether a rendered object is a hook, or is to be skipped. Such an object is never pruned.
func IsHook(obj *unstructured.Unstructured) bool {
	directives, _ := directive.Of(obj) // One whose annotations are wrong counts as ordinary, and stops the sync.
	return directives.Hook
}
