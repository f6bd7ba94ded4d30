package v1alpha1

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The hub checks the whole status at every write of an app, the spec's too, at a cost for each value that the
// schema describes. So the large parts have no schema, and their descriptions name their fields.

// FleetAppStatus is written by the owner of the app's cluster.
//
// +structType=atomic
type FleetAppStatus struct {
	// ObservedGeneration is the metadata.generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// ObservedRefresh is the value of the refresh annotation that has been acted on.
	ObservedRefresh string `json:"observedRefresh,omitempty"`
	// Cluster is the FleetCluster that the destination resolved to.
	Cluster string `json:"cluster,omitempty"`
	// ClusterName is what destinations, commands and messages call that cluster.
	ClusterName string `json:"clusterName,omitempty"`
	// ClusterIdentity tells the cluster that the inventory describes from another of the same name.
	ClusterIdentity string `json:"clusterIdentity,omitempty"`
	// ControllerNamespace is where the replicas that serve the app have their Leases. It is set only for an app of another namespace.
	ControllerNamespace string `json:"controllerNamespace,omitempty"`
	// Renderer identifies the build of flotilla whose render this status describes.
	Renderer string `json:"renderer,omitempty"`
	// Release is the release that this status describes.
	Release string `json:"release,omitempty"`
	// SyncedDigest is the spec.release.digest of which a whole sync, hooks included, has succeeded.
	// It is empty once any operation on other inputs has begun.
	SyncedDigest string `json:"syncedDigest,omitempty"`
	// Sync says whether the cluster holds what the sources describe.
	Sync SyncStatus `json:"sync,omitempty,omitzero"`
	// Health is the worst health of the app's objects.
	Health HealthStatus `json:"health,omitempty,omitzero"`
	// LastKnown is there while the app's cluster is out of reach or has no owner.
	// It has the sync, health and resources from before then, and the time in at.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	// +kubebuilder:validation:Type=object
	LastKnown *LastKnown `json:"lastKnown,omitempty"`
	// OnResume says, while the app is suspended, what it would write to its cluster if it were not.
	OnResume *AppResumption `json:"onResume,omitempty"`
	// OperationState is the running operation, or the last one.
	// Its phase is Running, Terminating, Succeeded, Failed or Error, and message says what it waits for, or why it failed.
	// It has an id, a number, the request in operation, the exact revisions in pins, startedAt, finishedAt, retryCount and retryAt.
	// For a sync by hand, requestGeneration is the app's generation that held the request.
	// syncResult has the revision or revisions, and in resources what was done with each object and hook: its group, version, kind,
	// namespace and name, a status of Synced, SyncFailed, Pruned or PruneSkipped, a message, syncPhase, hookType and hookPhase.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	// +kubebuilder:validation:Type=object
	OperationState *OperationState `json:"operationState,omitempty"`
	// Applied says how far an app that holds sets or apps has applied its sources.
	Applied *AppliedRevisions `json:"applied,omitempty"`
	// Ledger is flotilla's memory of what it has tried and deployed.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	// +kubebuilder:validation:Type=object
	Ledger Ledger `json:"ledger,omitempty,omitzero"`
	// Resources is the state of each object. Of more than 1,000, it lists only some that need attention.
	// Each has its group, version, kind, namespace and name, a status of Synced, OutOfSync or Unknown, and health with a status and a message.
	// requiresPruning says that it has left the sources and is still in the cluster.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Resources []ObjectStatus `json:"resources,omitempty"`
	// Inventory lists what the app has applied.
	// Each entry has the object's group, kind, namespace, name and uid, the operation that last applied it, and digests.
	// While its deletion is put off, pending says what that awaits, and the loss.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Inventory []InventoryEntry `json:"inventory,omitempty"`
	// Packed takes the place of the inventory and of most of the operation's results, in an app of more than about 3,000 objects.
	Packed *PackedObjects `json:"packed,omitempty"`
	// LeftBehind lists the clusters that the app has left and that still hold its objects, until someone removes or keeps those.
	// Each has the cluster, the time in since, the count of objects, and the first 1,000 in objects.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	LeftBehind []FormerDestination `json:"leftBehind,omitempty"`
	// History lists the last whole syncs, oldest first.
	// Each has its operation's number in id, the revision or revisions, the release, deployedAt, and the user who asked for it, if one did.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	History []SyncRecord `json:"history,omitempty"`
	// OtherOperations lists the last 10 operations before OperationState that History does not hold, oldest
	// first: those that failed or were refused, dry runs, and syncs of some objects or without hooks.
	// Each has a number, phase, message, revisions, dryRun, partial, user and finishedAt.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	OtherOperations []OperationRecord `json:"otherOperations,omitempty"`
	// Conditions holds Ready, whose message names the cause when it is not True, and any others that apply.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Unreadable is the text of a status that could not be decoded. It is what the status encodes to, so no write loses any of it.
	Unreadable string `json:"-"`
}

// Ledger is what keeps one change to one operation across restarts. Its digests are opaque.
type Ledger struct {
	// Attempted covers the inputs of the last whole sync that began.
	Attempted string `json:"attempted,omitempty"`
	// Deployed covers the render of that sync, once it has succeeded.
	Deployed string `json:"deployed,omitempty"`
	// Failure says why that sync failed, if it did.
	Failure string `json:"failure,omitempty"`
	// SyncedPins are the revisions of the last sync that began, dry runs aside.
	SyncedPins []string `json:"syncedPins,omitempty"`
	// DeleteHooks says that they hold delete hooks, so the app's deletion cannot do without them.
	DeleteHooks bool `json:"deleteHooks,omitempty"`
	// EmptySources identifies the sources that gave no objects when the app was last deployed.
	EmptySources []string `json:"emptySources,omitempty"`
	// Pins are the sources' last known revisions, which serve while a source is down.
	Pins []string `json:"pins,omitempty"`
	// PinsOf covers the sources that Pins were resolved from.
	PinsOf string `json:"pinsOf,omitempty"`
	// Parent is the app that applies this one, and those of Pins that it gave.
	Parent *Parent `json:"parent,omitempty"`
	// RenderedBy is the last build of flotilla that gave Deployed.
	RenderedBy string `json:"renderedBy,omitempty"`
	// RenderedFrom covers the last inputs that gave Deployed.
	RenderedFrom string `json:"renderedFrom,omitempty"`
	// Operation is the highest number that a mark of the app may have. A higher one stops its writes.
	Operation int64 `json:"operation,omitempty"`
	// ComparedGeneration is the last generation of a set's app whose marks have all been seen and explained. An operation
	// for a later one may be missing from this record. If it is zero, none may.
	ComparedGeneration int64 `json:"comparedGeneration,omitempty"`
	// FormerHubs are the hubs whose objects the app may take, until a whole sync has succeeded.
	FormerHubs []string `json:"formerHubs,omitempty"`
	// Kept covers the inputs that the app was told not to sync, in favour of what its cluster has.
	Kept string `json:"kept,omitempty"`
	// Installation is Started during the app's first install on its cluster, and Complete after it.
	Installation Installation `json:"installation,omitempty"`
	// Applied lists the renders to which an app that heals itself repairs its objects, oldest first.
	Applied []AppliedRender `json:"applied,omitempty"`
	// AcknowledgedDeletion names the last deletion that the hub did not know of, and on which a person has decided.
	AcknowledgedDeletion string `json:"acknowledgedDeletion,omitempty"`
}

// ConditionSourcesRead is False, and otherwise absent, while an app goes on with the last known
// revisions because its sources cannot be read.
const ConditionSourcesRead = "SourcesRead"

// ConditionRenderWarning is True, and otherwise absent, while an app's render passes over some input.
const ConditionRenderWarning = "RenderWarning"

// The reasons of a FleetApp's Ready condition. An app that is Synced but not Healthy has its
// health as the reason.
const (
	ReasonAppReady           = "Ready"
	ReasonInvalidSpec        = "InvalidSpec"
	ReasonSpecEdited         = "SpecEdited"
	ReasonUnknownCluster     = "UnknownCluster"
	ReasonClusterUnreachable = "ClusterUnreachable"
	ReasonClusterUnowned     = "ClusterUnowned"
	ReasonWaitingForStep     = "WaitingForStep"
	ReasonRendering          = "Rendering"
	ReasonRenderFailed       = "RenderFailed"
	ReasonSourceUnavailable  = "SourceUnavailable"
	ReasonSyncing            = "Syncing"
	ReasonSyncFailed         = "SyncFailed"
	ReasonOutOfSync          = "OutOfSync"
	ReasonStateUnknown       = "StateUnknown"
	ReasonFieldContested     = "FieldContested"
	ReasonHealFailed         = "HealFailed"
	ReasonAppDeleting        = "Deleting"
)

// SyncCode says whether the cluster holds what the sources describe.
type SyncCode string

// The sync states.
const (
	SyncUnknown   SyncCode = "Unknown"
	SyncSynced    SyncCode = "Synced"
	SyncOutOfSync SyncCode = "OutOfSync"
)

// SyncStatus compares the cluster with the sources at a revision.
type SyncStatus struct {
	// Status is Synced, OutOfSync or Unknown.
	Status SyncCode `json:"status,omitempty"`
	// Revision is the commit or chart version that the cluster was compared with.
	Revision string `json:"revision,omitempty"`
	// Revisions has one revision for each source of an app with spec.sources.
	Revisions []string `json:"revisions,omitempty"`
}

// HealthCode says whether objects work.
type HealthCode string

// The health states.
const (
	HealthUnknown     HealthCode = "Unknown"
	HealthProgressing HealthCode = "Progressing"
	HealthHealthy     HealthCode = "Healthy"
	HealthSuspended   HealthCode = "Suspended"
	HealthDegraded    HealthCode = "Degraded"
	HealthMissing     HealthCode = "Missing"
)

// HealthStatus is a health state and, unless it is Healthy, its cause.
type HealthStatus struct {
	// Status is Healthy, Suspended, Progressing, Missing, Degraded or Unknown.
	Status HealthCode `json:"status,omitempty"`
	// Message is the cause of any state but Healthy.
	Message string `json:"message,omitempty"`
	// LastTransitionTime is when the state last changed.
	LastTransitionTime *metav1.Time `json:"lastTransitionTime,omitempty"`
}

// ObjectStatus is the state of one object.
type ObjectStatus struct {
	ObjectRef `json:",inline"`
	// Version is the API version of the object's manifest.
	Version string `json:"version,omitempty"`
	// Status is Synced, OutOfSync or Unknown.
	Status SyncCode `json:"status,omitempty"`
	// Health is absent for an object that has no notion of health.
	Health *HealthStatus `json:"health,omitempty"`
	// RequiresPruning says that the object has left the sources and is still in the cluster.
	RequiresPruning bool `json:"requiresPruning,omitempty"`
}

// SyncRecord is one whole sync that succeeded.
type SyncRecord struct {
	// ID is the operation's number.
	ID int64 `json:"id"`
	// Revision is the commit or chart version that was synced.
	Revision string `json:"revision,omitempty"`
	// Revisions has one revision for each source of an app with spec.sources.
	Revisions []string `json:"revisions,omitempty"`
	// Release is the release of the app's set that was synced.
	Release string `json:"release,omitempty"`
	// DeployedAt is when the sync ended.
	DeployedAt metav1.Time `json:"deployedAt"`
	// User is who asked for the sync. It is empty when flotilla started it.
	User string `json:"user,omitempty"`
}

// OperationRecord is one operation that has ended.
type OperationRecord struct {
	// Number counts the app's operations.
	Number int64 `json:"number"`
	// Phase is Succeeded, Failed or Error.
	Phase OperationPhase `json:"phase"`
	// Message says why it failed.
	Message string `json:"message,omitempty"`
	// Revisions has the revision of each source.
	Revisions []string `json:"revisions,omitempty"`
	// DryRun says that it changed nothing.
	DryRun bool `json:"dryRun,omitempty"`
	// Partial says that it was of some objects only, or without hooks.
	Partial bool `json:"partial,omitempty"`
	// User is who asked for it. It is empty when flotilla started it.
	User string `json:"user,omitempty"`
	// FinishedAt is when it ended.
	FinishedAt metav1.Time `json:"finishedAt"`
}

// AppResumption is what a suspended app would do once nothing suspends it.
type AppResumption struct {
	// Changes describes at most 50 of its writes, and then counts the others.
	Changes []string `json:"changes,omitempty"`
}

// ClusterDisplayName is the name by which people know the app's cluster.
func (s *FleetAppStatus) ClusterDisplayName() string { return cmp.Or(s.ClusterName, s.Cluster) }
