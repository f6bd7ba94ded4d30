// Package model holds the values that the sync engine takes and returns.
package model

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// App is what a cluster needs to know of an app to compare, sync or delete it.
// Calls for one app must not overlap; calls for different apps may.
type App struct {
	// Name is "namespace/name".
	Name string
	UID  types.UID
	Spec *v1alpha1.FleetAppSpec
	// Annotations are the app's own. They carry a person's confirmation of deletions.
	Annotations map[string]string
	// Objects is the render, hooks included. It is never changed, and must not be changed by the
	// caller either: what is derived from an object is remembered by its address.
	Objects []*unstructured.Unstructured
	// Inventory is the one that the last Progress or Comparison gave.
	Inventory []v1alpha1.InventoryEntry
	// Elsewhere names another app on this cluster that now renders the object. It may be nil,
	// and is called concurrently.
	Elsewhere func(v1alpha1.ObjectRef) (otherApp string, ok bool)
	// Doubt says why Elsewhere may miss an app that is about to render an object. Nothing is then deleted unasked.
	Doubt string
	// Abandoned reports whether another app of this hub is known to want an object no longer. It may be nil,
	// and is called concurrently.
	Abandoned func(otherApp string, ref v1alpha1.ObjectRef) bool
	// Emptied names a source that has come to hold no objects, although others hold some.
	Emptied string
	// Blanked names a file of manifests that has come to hold nothing.
	Blanked string
	// Removed says that the app's deletion is its set's or its parent's doing, and no person's word.
	Removed bool
	// Ancestors names the app itself, and the sets and apps above it. Their health depends on the app's, so it does not count.
	Ancestors []v1alpha1.ObjectRef
	// UsersOf names the apps and sets that need a FleetProject, or is empty. It may be nil.
	UsersOf func(project types.UID) string
	// Set is the UID of the set that controls the app, if one does.
	Set types.UID
	// Permit returns why the app may neither read nor write an object. manifest is nil for an object
	// that is not rendered. It may be nil, and is called concurrently.
	Permit func(ref v1alpha1.ObjectRef, manifest *unstructured.Unstructured) error
	// MayTake returns why the app must leave alone what another app applied. otherApp is
	// "namespace/name", or "namespace/name of another hub". It may be nil, and is called concurrently.
	MayTake func(otherApp string) error
	// Yields reports whether a mark must stop the app's writes. What another hub applied and the app
	// does not yield to is taken over. It may be nil, and is called concurrently.
	Yields func(Trace) bool
	// User, if set, is impersonated in the requests for the app. The cache is filled without it.
	User string
}

// Comparison is an app's state in its cluster.
type Comparison struct {
	Sync v1alpha1.SyncCode
	// Message says why Sync is not Synced.
	Message   string
	Health    v1alpha1.HealthStatus
	Resources []v1alpha1.ObjectStatus
	// Drifted lists the objects that a heal would repair: they were applied from this very
	// manifest, and have since been changed or deleted in the cluster.
	Drifted []Drift
	// Yielded lists the marks on the app's objects that it yields to.
	Yielded []Trace
	// Inventory is the app's, less the objects that have left both its sources and its care.
	Inventory []v1alpha1.InventoryEntry
	// Refs identifies the rendered objects, hooks included, with their namespaces filled in.
	Refs []v1alpha1.ObjectRef
	// RecheckAfter, unless zero, is when to compare again even if no change is reported:
	// the cause of an unhealthy object is then due to be read, or a verdict may have changed without an event.
	RecheckAfter time.Duration
}

// Drift is a change in the cluster to what flotilla applied.
type Drift struct {
	Ref v1alpha1.ObjectRef
	// Deleted is set when the object is gone.
	Deleted bool
	// Replaced is set when someone has made another object under its name.
	Replaced bool
	// Fields are the paths that changed, as far as they can be told. They hold no values.
	Fields []string
	// Manager is the field manager that took them, if one did.
	Manager string
}

// Trace is a mark that the app's own operations left, or any that another hub left.
type Trace struct {
	Ref v1alpha1.ObjectRef
	// Hub is empty for this hub.
	Hub       string
	Operation int64
	// Basis is that of the last Operation that left one on the object, or empty.
	Basis string
	// At is when flotilla last wrote to the object, by the cluster's clock. It is set in a Comparison.
	At time.Time
}

// Operation is one sync, heal or deletion. Together with the app's inventory it holds all that
// another process needs to resume it.
type Operation struct {
	// ID and Number stay the same across retries. Hooks are named and marked after them.
	ID     string
	Number int64
	// Attempt counts retries from 0. A hook that failed in an earlier attempt runs again.
	Attempt int64
	// StartedAt is when the operation began. An earlier confirmation of deletions does not count.
	StartedAt time.Time
	Request   v1alpha1.SyncOperation
	// Heal repairs drifted objects only, and of those the Request's if it names any.
	// It runs no hook, prunes nothing and waits for no wave.
	Heal bool
	// Final says that no retry follows this attempt, so a failure runs the SyncFail hooks.
	Final bool
	// RetryTransient says that, Final or not, a retry follows a failure whose causes are all transient.
	RetryTransient bool
	// Alarm runs the SyncFail hooks on a failure even though a retry follows.
	Alarm bool
	// Event chooses the Helm hooks that run. If it is empty, the operation is an upgrade where the app's
	// objects exist and else an install: pass the Progress's Event to the later calls.
	Event v1alpha1.HelmEvent
	// Verify asks the server before it takes an object for unchanged. Set it if the cache may not have
	// heard of a write, as after an operation whose end is not known.
	Verify bool
	// Terminate stops the operation. Begun says what then becomes of its running hooks.
	Terminate bool
	Begun     BegunHooks
	// Background makes Delete return without waiting for the objects' dependents.
	Background bool
	// Results are those of the last Progress of this operation, earlier attempts included.
	Results []v1alpha1.ObjectResult
	// Unrecorded says that the operation itself is not durable yet. Checkpoint is then called before its first write.
	Unrecorded bool
	// Basis, if set, spares an Unrecorded sync that call if it only changes objects of the inventory in place.
	// Those then carry Basis beside their mark.
	Basis string
	// Checkpoint makes the progress durable. It is called before an object is first created and
	// before a finished hook is let go. If it fails, the call returns Running with its error.
	Checkpoint func(context.Context, Progress) error
}

// BegunHooks says what a terminated operation does with the hooks that have begun to run. Those that
// have not are always deleted.
type BegunHooks int

// The ways to deal with them.
const (
	// DeleteHooks deletes them, and waits until their pods have stopped.
	DeleteHooks BegunHooks = iota
	// AwaitHooks waits until they have finished.
	AwaitHooks
	// LeaveHooks lets them run on unwatched.
	LeaveHooks
)

// Progress is how far an operation has come. Results and Inventory are whole, and replace the
// earlier ones.
type Progress struct {
	Phase v1alpha1.OperationPhase
	// Message says what the operation waits for, or why it failed.
	Message   string
	Results   []v1alpha1.ObjectResult
	Inventory []v1alpha1.InventoryEntry
	// Event is the operation's, once it is known.
	Event v1alpha1.HelmEvent
	// Transient says that the attempt has failed only for causes that can go away by themselves.
	Transient bool
	// RetryAfter, while the operation runs, is when to call again if no change is reported first.
	RetryAfter time.Duration
}

// ObjectDiff is what a sync would do to one object. Secret values are masked.
type ObjectDiff struct {
	Ref v1alpha1.ObjectRef
	// Live is nil for an object that would be created, and Target for one that would be pruned.
	Live, Target *unstructured.Unstructured
	// Problem is set when the server refused the dry run or could not be asked. Target is then the manifest.
	Problem string
}
