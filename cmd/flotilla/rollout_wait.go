package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func newRolloutWaitCommand(hub *hubFlags) *cobra.Command {
	var (
		revision string
		timeout  time.Duration
	)
	cmd := &cobra.Command{
		Use:   "wait SET",
		Short: "Wait until a rollout is complete, and fail if it cannot be",
		Long: `Wait until every step has proved the set's newest release, or the one that holds --revision.
The exit status is 1 if the rollout fails, is aborted, rolled back or superseded, or the time is up.`,
		Example: `  git push && flotilla rollout wait shop --revision "$(git rev-parse HEAD)"`,
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().StringVar(&revision, "revision", "", "a commit (7 digits or more), chart version or digest; the set is asked to read its sources first")
	cmd.Flags().DurationVar(&timeout, "timeout", time.Hour, "how long to wait")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, cancel := context.WithTimeout(cmd.Context(), timeout)
		defer cancel()
		c, set, err := readSet(ctx, hub, args[0])
		if err != nil {
			return err
		}
		// Someone who may only read waits for the next poll.
		if revision != "" && !hasRead(&set.Status, revision) {
			if err := refreshSet(ctx, c, set); err != nil && !apierrors.IsForbidden(err) {
				return err
			}
		}
		last, goal := "", rolloutGoal{revision: revision}
		err = follow(ctx, c, set, &v1alpha1.FleetSetList{}, func(set *v1alpha1.FleetSet) (bool, error) {
			done, message, err := goal.judge(set)
			if message != last && err == nil {
				last = message
				fmt.Fprintln(cmd.OutOrStdout(), plain(message))
			}
			return done, err
		})
		if errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("timed out after %s: %s", timeout, plain(last))
		}
		return err
	}
	return cmd
}

// rolloutGoal is what "rollout wait" waits for.
type rolloutGoal struct {
	// revision is empty for the newest release.
	revision string
	// release was the newest when the set was last seen at revision. It may not name that: a commit
	// that changes nothing that the apps read makes no release.
	release string
}

// judge says whether the wait is over.
func (g *rolloutGoal) judge(set *v1alpha1.FleetSet) (done bool, message string, err error) {
	status, revision := &set.Status, g.revision
	if hasRead(status, revision) {
		g.release = status.LatestRelease
	}
	wait := status.WaitingFor
	if wait == nil {
		wait = &v1alpha1.Wait{}
	}
	if status.ObservedGeneration != set.Generation || status.ObservedRefresh != set.Annotations[v1alpha1.AnnotationRefresh] {
		return false, "the set is reading its spec and sources", nil
	}
	if status.Phase == v1alpha1.RolloutError && wait.Reason.BadInput() {
		return true, "", errors.New(plain(wait.Message))
	}
	if revision != "" && (g.release == "" || g.release != status.LatestRelease) {
		for _, r := range slices.Backward(status.History) {
			switch {
			case r.Name != g.release && !holdsRevision(r.Revisions, revision):
			case r.Outcome == v1alpha1.OutcomeCompleted:
				return true, "release " + r.Name + " is complete", nil
			case r.Name == status.Release:
				return false, wait.Message, nil
			default:
				return true, "", fmt.Errorf("release %s, which holds %s, did not complete, and a newer one has taken its place", r.Name, revision)
			}
		}
		return false, strings.TrimSuffix("the set has not read "+revision+": "+wait.Message, ": "), nil
	}
	switch {
	case status.Phase == v1alpha1.RolloutCompleted && status.Release == status.LatestRelease:
		return true, "release " + status.Release + " is complete", nil
	case wait.Reason.Failure():
		return true, "", errors.New(plain(wait.Message))
	}
	return false, wait.Message, nil
}

func hasRead(status *v1alpha1.FleetSetStatus, revision string) bool {
	return slices.ContainsFunc(status.Revisions, func(r v1alpha1.ResolvedRevision) bool { return holdsRevision([]string{r.Revision}, revision) })
}
