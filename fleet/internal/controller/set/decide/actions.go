package decide

import (
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout"
)

const actionsInStatus = 20

// Act returns the set's status after an action, or why it is refused. The status holds both the
// action's effect and its UID, so that it takes effect once.
func Act(s *State, uid types.UID, action v1alpha1.FleetActionSpec) (v1alpha1.FleetSetStatus, error) {
	before := &s.Set.Status
	if action.Action == v1alpha1.ActionUnsuspend {
		return noteLifted(before, action, s.Now)
	}
	if Removed(s.Set) && s.Set.DeletionTimestamp == nil {
		return *before, errors.New(removalMessage(s.Set, len(s.Apps)))
	}
	status, err := rollout.Act(*before, action, s.Now)
	if err != nil {
		return status, err
	}
	record := v1alpha1.ActionRecord{
		UID: uid, Action: action.Action, Release: rollout.Subject(before, action.Action), Step: action.Step,
		Record: v1alpha1.Record{User: action.User, Reason: action.Reason, At: metav1.NewTime(s.Now)},
	}
	if action.Action == v1alpha1.ActionRollback {
		record.To = status.Release
	}
	addAction(&status, record)
	// Whoever waits on the set must not take the old verdict for the new.
	hold(s.Set, s.Now, &status, v1alpha1.RolloutProgressing, v1alpha1.WaitActing, fmt.Sprintf("%s by %s is taking effect", action.Action, action.User))
	if action.Action == v1alpha1.ActionRetry || action.Action == v1alpha1.ActionRollback {
		// What fails after this has failed anew.
		status.WaitingFor.Interrupted = nil
		rollout.Continue(nil, status.WaitingFor, s.Now)
	}
	return status, nil
}

func addAction(status *v1alpha1.FleetSetStatus, record v1alpha1.ActionRecord) {
	status.Actions = append(slices.Clip(status.Actions[max(len(status.Actions)+1-actionsInStatus, 0):]), record)
}

// SyncFailed reports whether an app says that its sync of what the set's release gives it has failed.
func SyncFailed(app *v1alpha1.AppSummary, set *v1alpha1.FleetSetStatus) bool {
	return readyOf(app.Status.Conditions).Reason == v1alpha1.ReasonSyncFailed && rollout.HasRelease(set, app.Name, releaseOf(app))
}

// FailedSyncs returns the apps whose sync has failed, which a retry asks to sync again. after is the status that it leaves.
func FailedSyncs(s *State, after *v1alpha1.FleetSetStatus) (apps []*v1alpha1.AppSummary) {
	for _, app := range s.Apps {
		if SyncFailed(app, after) && stateOf(s, app).State == rollout.Failed {
			apps = append(apps, app)
		}
	}
	return apps
}
