package rollout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Act returns status after a person's action, or why the action is refused.
func Act(before v1alpha1.FleetSetStatus, action v1alpha1.FleetActionSpec, now time.Time) (v1alpha1.FleetSetStatus, error) {
	status := before.DeepCopy()
	who := v1alpha1.Record{User: action.User, Reason: action.Reason, At: metav1.NewTime(now.Truncate(time.Second))}
	if err := act(status, action, who); err != nil {
		return before, err
	}
	return *status, nil
}

func act(status *v1alpha1.FleetSetStatus, action v1alpha1.FleetActionSpec, who v1alpha1.Record) error {
	if action.Release != "" && action.Release != status.Release && !standsFor(status, action) {
		return fmt.Errorf("release %s is not the one being rolled out, which is %s", action.Release, cmp.Or(status.Release, "none"))
	}
	switch action.Action {
	case v1alpha1.ActionPause:
		status.Paused = &who
	case v1alpha1.ActionResume:
		status.Paused = nil
	case v1alpha1.ActionAbort:
		return abort(status, who)
	case v1alpha1.ActionRetry:
		retry(status)
	case v1alpha1.ActionRollback:
		return rollBackByHand(status, action.To, who)
	case v1alpha1.ActionConfirm:
		return confirm(status, action.Deletion, who)
	case v1alpha1.ActionPin:
		return pin(status, action, who)
	case v1alpha1.ActionUnpin:
		return unpin(status, action.Clusters)
	case v1alpha1.ActionApprove, v1alpha1.ActionSkip:
		return waive(status, action, who)
	default:
		return fmt.Errorf("%q is no action", action.Action)
	}
	return nil
}

// standsFor reports whether an action may name its release although that is not the one being rolled out.
func standsFor(status *v1alpha1.FleetSetStatus, action v1alpha1.FleetActionSpec) bool {
	if action.Action == v1alpha1.ActionApprove {
		return slices.ContainsFunc(status.Steps, func(s v1alpha1.StepStatus) bool {
			return s.Name == action.Step && slices.Contains(s.SameIn, action.Release)
		})
	}
	return action.Release == Subject(status, action.Action)
}

// Subject is the release that an action is about. After a rollback a retry tries the newest again,
// not the one that the apps have returned to.
func Subject(status *v1alpha1.FleetSetStatus, action v1alpha1.Action) string {
	if action == v1alpha1.ActionRetry && status.Rollback != nil {
		return status.LatestRelease
	}
	return status.Release
}

func abort(status *v1alpha1.FleetSetStatus, who v1alpha1.Record) error {
	if status.Release == status.CompletedRelease || status.Rollback != nil {
		return errors.New("no release is being rolled out; to undo the last one, roll back")
	}
	status.Aborted = &who
	if r := record(status, status.Release); r != nil {
		r.Outcome = v1alpha1.OutcomeAborted
	}
	return nil
}

func retry(status *v1alpha1.FleetSetStatus) {
	if status.Rollback != nil {
		forgetUnlessLatest(status)
		begin(status, status.LatestRelease)
	}
	if r := record(status, status.Release); r != nil && r.Outcome == v1alpha1.OutcomeAborted {
		r.Outcome = ""
	}
	status.Aborted = nil
	for i := range status.Steps {
		forgetFailure(&status.Steps[i])
		status.Steps[i].KeptBack = nil
	}
}

func confirm(status *v1alpha1.FleetSetStatus, id string, who v1alpha1.Record) error {
	confirmed := false
	if deletion := status.Deletion; deletion != nil && deletion.Confirmed == nil {
		if id != deletion.ID {
			return fmt.Errorf("the deletion that waits is %s (%d apps), not %q", deletion.ID, deletion.Count, id)
		}
		deletion.Confirmed, confirmed = &who, true
	}
	for i := range status.Steps {
		if s := &status.Steps[i]; s.HadApps && s.Apps == 0 {
			s.HadApps, confirmed = false, true
		}
	}
	if !confirmed {
		return errors.New("nothing waits for a confirmation")
	}
	return nil
}

func waive(status *v1alpha1.FleetSetStatus, action v1alpha1.FleetActionSpec, who v1alpha1.Record) error {
	if action.Release == "" {
		return errors.New("the release must be named")
	}
	var names []string
	for i := range status.Steps {
		switch s := &status.Steps[i]; {
		case s.Name != action.Step:
			names = append(names, s.Name)
		case action.Action == v1alpha1.ActionApprove:
			return approve(status, i, action, who)
		case strings.TrimSpace(action.Reason) == "":
			return errors.New("skipping a step needs a reason")
		default:
			s.Skipped = &who
			forgetFailure(s)
			return nil
		}
	}
	return fmt.Errorf("there is no step %q; the steps are %s", action.Step, strings.Join(names, ", "))
}
