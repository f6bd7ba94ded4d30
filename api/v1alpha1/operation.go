package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AnnotationTerminate on an app stops the operation whose ID is its value.
const AnnotationTerminate = "flotilla.dev/terminate"

// Operation is a request to sync.
type Operation struct {
	// Sync holds the options of the sync.
	Sync *SyncOperation `json:"sync,omitempty"`
	// InitiatedBy says who asked for it.
	InitiatedBy Initiator `json:"initiatedBy,omitempty,omitzero"`
	// Info is free text that is kept with the operation.
	Info []Info `json:"info,omitempty"`
	// Retry takes the place of the app's retry policy.
	Retry *RetryStrategy `json:"retry,omitempty"`
	// Recover lets an app go on that has met the mark of a newer operation or of another hub.
	Recover Recovery `json:"recover,omitempty"`
}

// Initiator says who asked for an operation.
type Initiator struct {
	// Username is the person who asked.
	Username string `json:"username,omitempty"`
	// Automated says that flotilla started the operation by itself.
	Automated bool `json:"automated,omitempty"`
}

// SyncOperation holds the options of one sync.
//
// +kubebuilder:validation:XValidation:rule="!has(self.manifests)",message="operation.sync.manifests is not supported: commit the manifests"
// +kubebuilder:validation:XValidation:rule="!has(self.source) && !has(self.sources)",message="operation.sync.source and sources are not supported: change the spec"
type SyncOperation struct {
	// Revision overrides the source's targetRevision. A set's app refuses any but its release's.
	Revision string `json:"revision,omitempty"`
	// Revisions is Revision for an app with several sources.
	Revisions []string `json:"revisions,omitempty"`
	// Prune deletes the objects that have left the sources.
	Prune bool `json:"prune,omitempty"`
	// DryRun changes nothing in the cluster.
	DryRun bool `json:"dryRun,omitempty"`
	// Resources limits the sync to these objects, and runs no hook.
	Resources []ObjectRef `json:"resources,omitempty"`
	// SyncOptions win over the app's own.
	SyncOptions []string `json:"syncOptions,omitempty"`
	// SyncStrategy chooses a sync with hooks, the default, or without.
	SyncStrategy *SyncStrategy `json:"syncStrategy,omitempty"`
	// Manifests is Argo CD's, and is refused.
	Manifests []string `json:"manifests,omitempty"`
	// Source is Argo CD's, and is refused.
	Source *Unsupported `json:"source,omitempty"`
	// Sources is Argo CD's, and is refused.
	Sources []Unsupported `json:"sources,omitempty"`
}

// SyncStrategy chooses a sync with hooks (the default) or without.
type SyncStrategy struct {
	// Apply runs no hook.
	Apply *SyncStrategyOptions `json:"apply,omitempty"`
	// Hook runs the hooks. It is the default.
	Hook *SyncStrategyOptions `json:"hook,omitempty"`
}

// SyncStrategyOptions holds the options of either strategy.
type SyncStrategyOptions struct {
	// Force recreates an object whose immutable fields changed.
	Force bool `json:"force,omitempty"`
}

// OperationPhase is where an operation or a hook stands.
type OperationPhase string

// The phases of an operation.
const (
	OperationRunning     OperationPhase = "Running"
	OperationTerminating OperationPhase = "Terminating"
	OperationSucceeded   OperationPhase = "Succeeded"
	OperationFailed      OperationPhase = "Failed"
	OperationError       OperationPhase = "Error"
)

// Completed reports whether the phase is final.
func (p OperationPhase) Completed() bool {
	return p == OperationSucceeded || p == OperationFailed || p == OperationError
}

// OperationState is the current or last operation. A new operation replaces it whole.
type OperationState struct {
	// ID is the app's UID and Number. Retries keep it.
	ID string `json:"id"`
	// Number counts the app's operations.
	Number int64 `json:"number"`
	// Operation is the request that this operation consumed.
	Operation Operation `json:"operation"`
	// RequestGeneration is the app's generation that held the request, for a sync by hand.
	RequestGeneration int64 `json:"requestGeneration,omitempty"`
	// Queued is set until the request has been removed from the app. Nothing has run yet.
	Queued bool `json:"queued,omitempty"`
	// Deletion marks the operation that removes the app's objects.
	Deletion bool `json:"deletion,omitempty"`
	// Pins are the exact revisions that the operation deploys.
	Pins []string `json:"pins,omitempty"`
	// Digest covers the inputs that the operation deploys. Unchanged inputs start no other.
	Digest string `json:"digest,omitempty"`
	// Effect covers the render that it deploys, and the policy on pruning. New inputs with the same effect do not supersede it.
	Effect string `json:"effect,omitempty"`
	// Phase is Running, Terminating, Succeeded, Failed or Error.
	Phase OperationPhase `json:"phase"`
	// Message says what the operation waits for, or why it failed.
	Message string `json:"message,omitempty"`
	// SyncResult is what the operation has done so far.
	SyncResult *SyncResult `json:"syncResult,omitempty"`
	// StartedAt is when the operation began.
	StartedAt metav1.Time `json:"startedAt"`
	// FinishedAt is when it ended.
	FinishedAt *metav1.Time `json:"finishedAt,omitempty"`
	// RetryCount counts the attempts that have failed.
	RetryCount int64 `json:"retryCount,omitempty"`
	// RetryAt is when the next attempt begins, while the operation waits for it.
	RetryAt *metav1.MicroTime `json:"retryAt,omitempty"`
	// RetryTransient is set if, for lack of a retry policy, failures with a transient cause are retried without end.
	RetryTransient bool `json:"retryTransient,omitempty"`
	// HelmEvent is Install, Upgrade or Rollback, and chooses the Helm hooks that run.
	HelmEvent HelmEvent `json:"helmEvent,omitempty"`
	// Verify is set if the operation asks the cluster, and not the watch cache, whether an object is unchanged.
	Verify bool `json:"verify,omitempty"`
	// SupersededAt is when the operation was told to make way for another. Its hooks that have begun may still finish.
	SupersededAt *metav1.Time `json:"supersededAt,omitempty"`
}

// SyncResult is what an operation has done so far.
type SyncResult struct {
	// Revision is the commit or chart version that was synced.
	Revision string `json:"revision,omitempty"`
	// Revisions has one revision for each source of an app with spec.sources.
	Revisions []string `json:"revisions,omitempty"`
	// Resources says what was done with each object and hook.
	Resources []ObjectResult `json:"resources,omitempty"`
}

// ResultCode is the outcome for one object.
type ResultCode string

// The outcomes for an object.
const (
	ResultSynced       ResultCode = "Synced"
	ResultSyncFailed   ResultCode = "SyncFailed"
	ResultPruned       ResultCode = "Pruned"
	ResultPruneSkipped ResultCode = "PruneSkipped"
)

// ObjectResult is what an operation did with one object or hook.
type ObjectResult struct {
	ObjectRef `json:",inline"`
	// Version is the API version of the object's manifest.
	Version string `json:"version,omitempty"`
	// Status is Synced, SyncFailed, Pruned or PruneSkipped.
	Status ResultCode `json:"status,omitempty"`
	// Message says what was done, or why it was not.
	Message string `json:"message,omitempty"`
	// HookType is set for a hook, such as PreSync.
	HookType string `json:"hookType,omitempty"`
	// HookPhase is where the hook stands.
	HookPhase OperationPhase `json:"hookPhase,omitempty"`
	// SyncPhase is the phase in which the object was applied.
	SyncPhase string `json:"syncPhase,omitempty"`
	// Attempt is the retry, counted from 0, that gave this result.
	Attempt int64 `json:"attempt,omitempty"`
	// Transient is set if the server refused the object for a cause that can pass: Kind, Webhook, Dependency, Quota or Server.
	Transient TransientCause `json:"transient,omitempty"`
}
