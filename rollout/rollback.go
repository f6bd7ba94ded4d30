package rollout

import (
	"errors"
	"fmt"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// rollBackByHand undoes a failure as the rollout itself would, or else returns every step.
func rollBackByHand(status *v1alpha1.FleetSetStatus, to string, who v1alpha1.Record) error {
	target, err := rollbackTarget(status, to)
	if err != nil {
		return err
	}
	var failed, all []int
	for i := range status.Steps {
		if all = append(all, i); status.Steps[i].HasFailed() && !status.Steps[i].Unchanged {
			failed = append(failed, i)
		}
	}
	if to == "" && target == status.CompletedRelease && len(failed) > 0 {
		rollBackFailure(status, failed, who)
		return nil
	}
	status.CompletedRelease = target
	rollBack(status, target, all, all, who)
	return nil
}

// rollBackFailure undoes the releases that brought the failed steps their content: it returns each
// step that one of them changed last, and spares the others.
func rollBackFailure(status *v1alpha1.FleetSetStatus, failed []int, why v1alpha1.Record) {
	var returned []int
	for i, s := range status.Steps {
		if slices.ContainsFunc(failed, func(f int) bool { return status.Steps[f].ChangedIn == s.ChangedIn }) {
			returned = append(returned, i)
		}
	}
	to := status.CompletedRelease
	// A step that returns alone keeps what it has proved since the whole set last completed a release.
	if s := status.Steps[returned[0]]; len(returned) == 1 && s.ChangedIn != "" && madeBefore(status, s.CompletedRelease, s.ChangedIn) {
		to = s.CompletedRelease
	}
	rollBack(status, to, returned, failed, why)
}

func madeBefore(status *v1alpha1.FleetSetStatus, earlier, later string) bool {
	index := func(name string) int {
		return slices.IndexFunc(status.History, func(r v1alpha1.ReleaseRecord) bool { return r.Name == name })
	}
	return index(earlier) >= 0 && index(earlier) < index(later)
}

// rollBack sends the returned steps back, and keeps the newest release's content out of the blamed ones.
func rollBack(status *v1alpha1.FleetSetStatus, to string, returned, blamed []int, why v1alpha1.Record) {
	if from := record(status, status.Release); from != nil {
		from.Outcome = v1alpha1.OutcomeRolledBack
	}
	if status.Aborted != nil {
		noteCalledOff(status)
	}
	forgetUnlessLatest(status)
	begin(status, to)
	status.Rollback = &v1alpha1.Rollback{From: status.LatestRelease, Record: why}
	for i := range status.Steps {
		s := &status.Steps[i]
		if s.Spared = !slices.Contains(returned, i); s.Spared {
			continue
		}
		forgetFailure(s)
		s.CompletedRelease, s.Group = to, nil
		if slices.Contains(blamed, i) {
			s.Approved, s.KeptBack = nil, &v1alpha1.KeptBack{Release: status.LatestRelease, Record: why}
		}
	}
}

// rollbackTarget accepts only a release that every step has proved: a rollback passes no gate.
func rollbackTarget(status *v1alpha1.FleetSetStatus, to string) (string, error) {
	if to == "" && status.CompletedRelease != status.Release {
		to = status.CompletedRelease
	}
	if to == "" {
		past := false
		for _, r := range slices.Backward(status.History) {
			if past && r.Outcome == v1alpha1.OutcomeCompleted {
				return r.Name, nil
			}
			past = past || r.Name == status.Release
		}
		return "", errors.New("no earlier release has completed, so there is none to roll back to")
	}
	switch r := record(status, to); {
	case r == nil:
		return "", fmt.Errorf("release %s is not in the history", to)
	case r.CompletedAt == nil:
		return "", fmt.Errorf("release %s never completed, so it cannot pass the gates as a rollback", to)
	case to == status.Release:
		return "", fmt.Errorf("release %s is the current one", to)
	case to == status.LatestRelease:
		return "", fmt.Errorf("release %s is the newest: retry it", to)
	}
	return to, nil
}
