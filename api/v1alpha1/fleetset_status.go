package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// The conditions of a FleetSet, besides Ready. The first four are Argo CD's.
const (
	ConditionErrorOccurred       = "ErrorOccurred"
	ConditionParametersGenerated = "ParametersGenerated"
	ConditionResourcesUpToDate   = "ResourcesUpToDate"
	ConditionRolloutProgressing  = "RolloutProgressing"
	// ConditionAppsHeld names apps that no step matches, or that belong to something else.
	ConditionAppsHeld = "AppsHeld"
)

// RolloutPhase is where a set's rollout stands.
type RolloutPhase string

// The phases of a rollout.
const (
	// RolloutProgressing means that apps are taking or proving the release.
	RolloutProgressing RolloutPhase = "Progressing"
	// RolloutBlocked means that a failure or a gate holds the rollout.
	RolloutBlocked RolloutPhase = "Blocked"
	// RolloutCompleted means that every step has proved the release.
	RolloutCompleted RolloutPhase = "Completed"
	// RolloutRollingBack means that apps are returning to an earlier release.
	RolloutRollingBack RolloutPhase = "RollingBack"
	// RolloutRolledBack means that they have, and the newest release is not tried again.
	RolloutRolledBack RolloutPhase = "RolledBack"
	// RolloutError means that the set's spec or sources give no release.
	RolloutError RolloutPhase = "Error"
)

// FleetSetStatus is written by the set's owner. Only UnchangedApps grows with the number of apps, by at most half a byte each.
//
// +structType=atomic
type FleetSetStatus struct {
	Ownership `json:",inline"`
	// ControllerNamespace is where the replicas that serve the set have their Leases. It is set only for a set of another namespace.
	ControllerNamespace string `json:"controllerNamespace,omitempty"`
	// ObservedGeneration is the metadata.generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// ObservedRefresh is the value of the refresh annotation that has been acted on.
	ObservedRefresh string `json:"observedRefresh,omitempty"`
	// Phase is Progressing, Blocked, Completed, RollingBack, RolledBack or Error.
	Phase RolloutPhase `json:"phase,omitempty"`
	// Release is the one that is being rolled out, or is complete.
	Release string `json:"release,omitempty"`
	// LatestRelease is the newest. It differs from Release after a rollback, and while an older rollout finishes.
	LatestRelease string `json:"latestRelease,omitempty"`
	// CompletedRelease is the last release that every step proved.
	CompletedRelease string `json:"completedRelease,omitempty"`
	// Revisions is what the sources last resolved to, at most 20 of them. They are newer than the
	// release's own after commits that changed nothing that the apps read.
	Revisions []ResolvedRevision `json:"revisions,omitempty"`
	// Ancestry lists the commits that the first 5 Git revisions contain, those of the parent included.
	Ancestry []Ancestry `json:"ancestry,omitempty"`
	// Parent is the app that applies the set, if one does.
	Parent *Parent `json:"parent,omitempty"`
	// Predecessors are the other sets that have, or had, apps which this one generates, at most 10 of them.
	Predecessors []Predecessor `json:"predecessors,omitempty"`
	// Apps counts the apps of the release.
	// +optional
	Apps int32 `json:"apps"`
	// Proved counts the apps that prove the release now.
	// +optional
	Proved int32 `json:"proved"`
	// Weight is the cost of the set's apps, in coarse buckets. Sets are shared among replicas by it.
	Weight int32 `json:"weight,omitempty"`
	// UnchangedApps tells which apps name another release, and have all that Release gives them. It is a cascade of Bloom filters over their names.
	UnchangedApps [][]byte `json:"unchangedApps,omitempty"`
	// Steps is the progress of each step, in order.
	Steps []StepStatus `json:"steps,omitempty"`
	// Diffs says what the steps would get that have yet to take the release. It is worked out when the rollout stands still.
	Diffs []StepDiff `json:"diffs,omitempty"`
	// WaitingFor is the one thing that the rollout waits for.
	WaitingFor *Wait `json:"waitingFor,omitempty"`
	// Paused holds every release until someone resumes.
	Paused *Record `json:"paused,omitempty"`
	// Aborted holds Release until someone retries it or a newer one appears.
	Aborted *Record `json:"aborted,omitempty"`
	// Rollback is the return to an earlier release that is in effect.
	Rollback *Rollback `json:"rollback,omitempty"`
	// Pins are the hotfixes in effect, oldest first. The newest that selects a cluster holds.
	Pins []Pin `json:"pins,omitempty"`
	// Deletion is a deletion of apps that the guard has held.
	Deletion *GuardedDeletion `json:"deletion,omitempty"`
	// Removal is there while apps are leaving the set. Each step lists its own.
	Removal *Removal `json:"removal,omitempty"`
	// History lists the stored releases, oldest first.
	History []ReleaseRecord `json:"history,omitempty"`
	// Actions lists the last 20 actions and approvals that took effect, oldest first.
	Actions []ActionRecord `json:"actions,omitempty"`
	// Suspensions lists the last 20 suspensions of the set or of the fleet, oldest first.
	Suspensions []SuspensionRecord `json:"suspensions,omitempty"`
	// OnResume says, while apps are suspended, what the rollout would do if none were.
	OnResume *SetResumption `json:"onResume,omitempty"`
	// Notifications lists the last events of the rollouts, oldest first, and who has been told of them.
	Notifications []Notification `json:"notifications,omitempty"`
	// Conditions holds Ready, whose message names the cause when it is not True, and any others that apply.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ResolvedRevision is what a branch, tag or version range stood for.
type ResolvedRevision struct {
	// RepoURL is the source's repository.
	RepoURL string `json:"repoURL"`
	// Chart is the source's chart, if it names one.
	Chart string `json:"chart,omitempty"`
	// TargetRevision is the branch, tag or version range that was asked for.
	TargetRevision string `json:"targetRevision,omitempty"`
	// Revision is the commit, digest or version that it stood for.
	Revision string `json:"revision"`
}

// StepPhase is where a step stands with the set's release.
type StepPhase string

// The phases of a step.
const (
	StepWaiting     StepPhase = "Waiting"
	StepProgressing StepPhase = "Progressing"
	StepBlocked     StepPhase = "Blocked"
	StepCompleted   StepPhase = "Completed"
	// StepUnchanged means that the release gives the step nothing new, and that its apps are healthy.
	StepUnchanged StepPhase = "Unchanged"
)

// Passed reports whether the step lets the release go on.
func (p StepPhase) Passed() bool { return p == StepCompleted || p == StepUnchanged }

// StepStatus is one step's progress, and what the rollout must remember of it.
type StepStatus struct {
	// Name is the step's name, or else its number, counted from 1.
	Name string `json:"name"`
	// Selector is the step's selector as text. What is remembered of a step follows its selector.
	Selector string `json:"selector,omitempty"`
	// Phase is where the step stands with the set's release.
	Phase StepPhase `json:"phase"`
	// Apps counts the apps that the step selects.
	Apps int32 `json:"apps"`
	// Updated counts the apps that have what the release gives them.
	Updated int32 `json:"updated"`
	// Proved counts the apps that prove the release now.
	Proved int32 `json:"proved"`
	// Failed counts the apps that have failed.
	Failed int32 `json:"failed,omitempty"`
	// CompletedRelease is the last release that the step proved. A cluster that joins gets it.
	CompletedRelease string `json:"completedRelease,omitempty"`
	// HadApps makes the step hold the rollout if it loses all its apps.
	HadApps bool `json:"hadApps,omitempty"`
	// Waived names apps that maxFailures excuses, at most 10 of them.
	Waived []string `json:"waived,omitempty"`
	// Group is the value of the groupBy label whose apps are moving.
	Group *string `json:"group,omitempty"`
	// StartedAt is when the step's timeout began to run.
	StartedAt *metav1.MicroTime `json:"startedAt,omitempty"`
	// HealthySince is when the soak began.
	HealthySince *metav1.MicroTime `json:"healthySince,omitempty"`
	// Analysis counts the measurements of each check.
	Analysis []CheckStatus `json:"analysis,omitempty"`
	// Verified says that soak and analysis have passed for what the step's apps now run.
	Verified bool `json:"verified,omitempty"`
	// Failure is a timeout or a failed analysis. It stays until a retry, or until the step's content changes.
	Failure string `json:"failure,omitempty"`
	// Approved says who approved the step's content. It stands until that content changes.
	Approved *Approval `json:"approved,omitempty"`
	// Skipped says who skipped the step.
	Skipped *Record `json:"skipped,omitempty"`
	// ChangedIn is the release that last changed the step's content, which is what its apps would get.
	ChangedIn string `json:"changedIn,omitempty"`
	// Unchanged says that the step had passed with this content before the release began.
	Unchanged bool `json:"unchanged,omitempty"`
	// SameIn names at most 10 earlier releases that an approval of the step may name, because they give it the same.
	SameIn []string `json:"sameIn,omitempty"`
	// KeptBack keeps content that was rolled back or aborted out of the step.
	KeptBack *KeptBack `json:"keptBack,omitempty"`
	// Spared says that the rollback leaves the step alone, because its content came with another release than what failed.
	Spared bool `json:"spared,omitempty"`
	// Leaving counts the step's apps that the set no longer holds, until they are gone.
	Leaving int32 `json:"leaving,omitempty"`
	// LeavingApps names at most 20 of them.
	LeavingApps []string `json:"leavingApps,omitempty"`
	// Renderers are the builds of flotilla under which the step has proved its content.
	Renderers []string `json:"renderers,omitempty"`
}

// HasFailed reports whether the step holds the rollout by a failure of its own.
func (s *StepStatus) HasFailed() bool {
	return s.Phase == StepBlocked && (s.Failed > 0 || s.Failure != "")
}

// Approval is a person's word that a step may take its content.
type Approval struct {
	Record `json:",inline"`
	// Release is the one that was approved.
	Release string `json:"release,omitempty"`
	// Partial says that something has come since which needs another approval: a deletion, or a
	// change in a later step that this approval guards. The step's own apps go on.
	Partial bool `json:"partial,omitempty"`
}

// KeptBack is content that a step does not take again, until that changes or someone retries.
type KeptBack struct {
	// Release holds the content.
	Release string `json:"release"`
	// Aborted says that the release was aborted. Otherwise it was rolled back.
	Aborted bool `json:"aborted,omitempty"`
	Record  `json:",inline"`
}

// Removal is the deletion of the apps that have left a set.
type Removal struct {
	// ID changes whenever another app is to be deleted. An approval may name it.
	ID string `json:"id"`
	// Since is when ID last changed.
	Since metav1.Time `json:"since"`
	// Roster stands for the apps that remain.
	Roster string `json:"roster,omitempty"`
}

// CheckStatus counts a check's measurements.
type CheckStatus struct {
	// Name is the check's name.
	Name string `json:"name"`
	// Passed counts the measurements that passed.
	Passed int32 `json:"passed,omitempty"`
	// Failed counts the measurements that failed.
	Failed int32 `json:"failed,omitempty"`
	// Problem is why the last measurement failed, if it did.
	Problem string `json:"problem,omitempty"`
	// MeasuredAt is when the last measurement was taken.
	MeasuredAt *metav1.MicroTime `json:"measuredAt,omitempty"`
}

// Record says who decided something, why and when. User is empty when flotilla did.
type Record struct {
	// User is who decided it. It is empty when flotilla did.
	User string `json:"user,omitempty"`
	// Reason is why.
	Reason string `json:"reason,omitempty"`
	// At is when.
	At metav1.Time `json:"at"`
}

// Rollback is a return to an earlier release.
type Rollback struct {
	// From was the newest release at the time. It is not tried again until someone retries it.
	From   string `json:"from"`
	Record `json:",inline"`
}

// Pin keeps the apps of some clusters on one revision, outside the rollout.
type Pin struct {
	// Name identifies the pin.
	Name string `json:"name"`
	// Clusters is a label selector.
	Clusters         string `json:"clusters"`
	ResolvedRevision `json:",inline"`
	Record           `json:",inline"`
	// Count is how many apps are pinned.
	Count int32 `json:"count,omitempty"`
	// Apps names at most 20 of the pinned apps.
	Apps []string `json:"apps,omitempty"`
}

// GuardedDeletion is a deletion of apps that needs a person's confirmation.
type GuardedDeletion struct {
	// ID stands for the apps that would remain. A confirmation names it.
	ID string `json:"id"`
	// Count is how many apps would go.
	Count int32 `json:"count"`
	// Apps names at most 20 of those that would go.
	Apps []string `json:"apps,omitempty"`
	// Confirmed says who confirmed the deletion.
	Confirmed *Record `json:"confirmed,omitempty"`
}

// ReleaseOutcome is how a release's rollout ended.
type ReleaseOutcome string

// The outcomes of a release. One that has not ended has none.
const (
	OutcomeCompleted  ReleaseOutcome = "Completed"
	OutcomeSuperseded ReleaseOutcome = "Superseded"
	OutcomeAborted    ReleaseOutcome = "Aborted"
	OutcomeRolledBack ReleaseOutcome = "RolledBack"
)

// ReleaseRecord is one release in a set's history.
type ReleaseRecord struct {
	// Name is the release, such as r7-3fa9c.
	Name string `json:"name"`
	// CreatedAt is when the release was made.
	CreatedAt metav1.Time `json:"createdAt"`
	// Revisions holds at most 5 of the release's revisions.
	Revisions          []string `json:"revisions,omitempty"`
	ReleaseDescription `json:",inline"`
	// Outcome is Completed, Superseded, Aborted or RolledBack. It is empty until the rollout ends.
	Outcome ReleaseOutcome `json:"outcome,omitempty"`
	// CompletedAt is when every step had first proved the release. Only such a one can be rolled back to.
	CompletedAt *metav1.Time `json:"completedAt,omitempty"`
}

// ActionRecord is a FleetAction or a FleetApproval that took effect.
type ActionRecord struct {
	// UID is the object's. It keeps a new owner from acting on it again. It is empty for an automatic rollback.
	UID types.UID `json:"uid"`
	// Action is what was done.
	Action Action `json:"action"`
	// Release is the release that it was done to.
	Release string `json:"release,omitempty"`
	// To is the release that a rollback returned to.
	To string `json:"to,omitempty"`
	// Step is the step that it was done to.
	Step   string `json:"step,omitempty"`
	Record `json:",inline"`
}

// SuspensionRecord is a FleetSuspension that has held all of a set.
type SuspensionRecord struct {
	// UID is the object's.
	UID types.UID `json:"uid"`
	// Own says that it names the set. Otherwise it is the fleet's.
	Own    bool `json:"own,omitempty"`
	Record `json:",inline"`
	// Until is when it was to end by itself.
	Until *metav1.Time `json:"until,omitempty"`
	// EndedAt is when it was deleted, or expired.
	EndedAt *metav1.Time `json:"endedAt,omitempty"`
	// Lifted says who deleted it, if an Unsuspend action has told.
	Lifted *Record `json:"lifted,omitempty"`
}

// SetResumption is what a rollout would do once none of its apps is suspended.
type SetResumption struct {
	// Release is the one that would be rolled out.
	Release string `json:"release"`
	// Starts names at most 100 of the apps that would take it at once.
	Starts []string `json:"starts,omitempty"`
	// Starting counts those apps.
	Starting int32 `json:"starting,omitempty"`
	// Deletes names at most 100 of the apps that would be deleted at once.
	Deletes []string `json:"deletes,omitempty"`
	// Deleting counts those apps.
	Deleting int32 `json:"deleting,omitempty"`
	// Later counts the apps that the release changes after that, as their steps open.
	Later int32 `json:"later,omitempty"`
	// WaitingFor says what would hold the rollout, if it would start and delete nothing.
	WaitingFor string `json:"waitingFor,omitempty"`
}

// Wait is what a rollout waits for.
type Wait struct {
	// Step is the step that holds the rollout.
	Step string `json:"step,omitempty"`
	// App is the app that holds the step, if one does.
	App string `json:"app,omitempty"`
	// Reason is the kind of wait, in one word.
	Reason WaitReason `json:"reason"`
	// Message says what is waited for.
	Message string `json:"message"`
	// Since is when the wait began.
	Since metav1.Time `json:"since"`
	// Interrupted is the wait that a pause, an action or an error has taken the place of. If it comes back, its time goes on.
	Interrupted *InterruptedWait `json:"interrupted,omitempty"`
}

// InterruptedWait is what a rollout waited for before something else came first.
type InterruptedWait struct {
	// Step is the step that held the rollout.
	Step string `json:"step,omitempty"`
	// App is the app that held the step, if one did.
	App string `json:"app,omitempty"`
	// Reason is the kind of wait, in one word.
	Reason WaitReason `json:"reason"`
	// Since is when the wait began.
	Since metav1.Time `json:"since"`
}
