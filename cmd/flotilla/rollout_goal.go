package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// rolloutGoal is what "rollout wait" waits for.
type rolloutGoal struct {
	// revision is empty for the newest release, and step for all steps.
	revision, step string
	// holders are the releases that were the newest while the set was seen to have read revision. They
	// may not name it: a commit that changes nothing that the apps read makes no release.
	holders []string
}

// judge says whether the wait is over.
func (g *rolloutGoal) judge(set *v1alpha1.FleetSet) (done bool, message string, err error) {
	status := &set.Status
	read := g.revision == "" || hasRead(status, g.revision)
	if read && g.revision != "" && !slices.Contains(g.holders, status.LatestRelease) {
		g.holders = append(g.holders, status.LatestRelease)
	}
	wait := cmp.Or(status.WaitingFor, &v1alpha1.Wait{})
	if wait.Reason == v1alpha1.WaitRemoved {
		return true, "", errors.New(plain(wait.Message))
	}
	if status.ObservedGeneration != set.Generation || status.ObservedRefresh != set.Annotations[v1alpha1.AnnotationRefresh] {
		return false, "the set is reading its spec and sources", nil
	}
	step := slices.IndexFunc(status.Steps, func(s v1alpha1.StepStatus) bool { return s.Name == g.step })
	var holding []v1alpha1.ReleaseRecord
	for _, r := range slices.Backward(status.History) {
		if g.revision == "" || !slices.Contains(g.holders, r.Name) && !contains(status, r.Revisions, g.revision) {
			continue
		}
		// The newest release is judged by how it stands now.
		passed := r.Outcome == v1alpha1.OutcomeCompleted || step >= 0 && status.Steps[step].CompletedRelease == r.Name
		if holding = append(holding, r); passed && (r.Name != status.LatestRelease || !read) {
			return true, g.success(r.Name), nil
		}
	}
	// An error may be of an older commit, which the parent is about to replace.
	if p := status.Parent; !read && p != nil && len(p.Pending) > 0 {
		message := fmt.Sprintf("the parent app %s has yet to apply %s to the set: %s", p.App, abbreviate(p.Pending, ", "), p.Reason)
		if v1alpha1.AppFailed(p.Reason) && holdsRevision(p.Pending, g.revision) {
			return true, "", errors.New(plain(message))
		}
		return false, message, nil
	}
	switch {
	case status.Phase == v1alpha1.RolloutError && wait.Reason.BadInput():
		return true, "", errors.New(plain(wait.Message))
	case !read && len(holding) == 0:
		return false, strings.TrimSuffix("the set has not read "+g.revision+": "+wait.Message, ": "), nil
	case !read && holding[0].Name == status.Release:
		return false, wait.Message, nil
	case !read:
		return true, "", fmt.Errorf("release %s, which holds %s, did not complete, and a newer one has taken its place", holding[0].Name, g.revision)
	case g.step != "" && step < 0 && len(status.Steps) > 0:
		return true, "", fmt.Errorf("set %s has no step %q; its steps are %s", set.Name, g.step, stepNames(status))
	}
	current := status.Release == status.LatestRelease && status.Rollback == nil && status.Phase != v1alpha1.RolloutError
	switch {
	case current && (status.Phase == v1alpha1.RolloutCompleted || step >= 0 && status.Steps[step].Phase.Passed()):
		return true, g.success(status.Release), nil
	case status.Phase == v1alpha1.RolloutRolledBack, wait.Reason.Failure():
		return true, "", errors.New(plain(wait.Message))
	}
	return false, wait.Message, nil
}

func (g *rolloutGoal) success(release string) string {
	if g.step != "" {
		return fmt.Sprintf("step %s has passed release %s", g.step, release)
	}
	return "release " + release + " is complete"
}

func stepNames(status *v1alpha1.FleetSetStatus) string {
	names := make([]string, len(status.Steps))
	for i, step := range status.Steps {
		names[i] = step.Name
	}
	return plain(strings.Join(names, ", "))
}

// hasRead reports whether the set's newest release takes a revision into account, by its own sources or its parent's.
func hasRead(status *v1alpha1.FleetSetStatus, revision string) bool {
	read := status.Revisions
	if status.Parent != nil {
		read = slices.Concat(read, status.Parent.Revisions)
	}
	return slices.ContainsFunc(read, func(r v1alpha1.ResolvedRevision) bool { return contains(status, []string{r.Revision}, revision) })
}

// contains reports whether a user means one of the revisions, or a commit that one of them descends from.
func contains(status *v1alpha1.FleetSetStatus, revisions []string, given string) bool {
	return holdsRevision(revisions, given) || slices.ContainsFunc(revisions, func(r string) bool { return status.Contains(r, given) })
}
