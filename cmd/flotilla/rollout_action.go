package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet"
	"flotilla.dev/flotilla/rollout"
)

// answerTimeout outlasts a failover, and the check of a rollback's sources.
const answerTimeout = 90 * time.Second

var actionExamples = map[v1alpha1.Action]string{
	v1alpha1.ActionApprove:  "rollout approve shop --step prod --release r7-3fa9c",
	v1alpha1.ActionPause:    "rollout pause shop --reason stocktaking",
	v1alpha1.ActionResume:   "rollout resume shop",
	v1alpha1.ActionAbort:    `rollout abort shop --reason "slow checkout"`,
	v1alpha1.ActionRetry:    "rollout retry shop",
	v1alpha1.ActionSkip:     "rollout skip shop --step staging --reason INC-204",
	v1alpha1.ActionRollback: "rollout rollback shop --to r6-91be2",
	v1alpha1.ActionPin:      "rollout pin shop --clusters name=prod-eu --revision hotfix/tls --reason INC-204",
	v1alpha1.ActionUnpin:    "rollout unpin shop",
	v1alpha1.ActionConfirm:  "set confirm shop",
}

// newActionCommand makes a command that creates a FleetAction or a FleetApproval, and waits for its answer.
func newActionCommand(hub *hubFlags, action v1alpha1.Action, short string) *cobra.Command {
	spec, dryRun := v1alpha1.FleetActionSpec{Action: action}, false
	cmd := &cobra.Command{Use: strings.ToLower(string(action)) + " SET", Short: short, Args: cobra.ExactArgs(1), Example: "  flotilla " + actionExamples[action]}
	flags := cmd.Flags()
	flags.StringVar(&spec.Reason, "reason", "", "why, for the record")
	flags.BoolVar(&dryRun, "dry-run", false, "print the object that kubectl could apply, and do nothing")
	forRelease := !slices.Contains([]v1alpha1.Action{v1alpha1.ActionPause, v1alpha1.ActionResume, v1alpha1.ActionPin, v1alpha1.ActionUnpin}, action)
	if forRelease {
		flags.StringVar(&spec.Release, "release", "", "refuse unless this release is the one being rolled out (default the current one)")
	}
	switch action {
	case v1alpha1.ActionApprove, v1alpha1.ActionSkip:
		flags.StringVar(&spec.Step, "step", "", "the step's name, or its number if it has none")
		_ = cmd.MarkFlagRequired("step")
		if action == v1alpha1.ActionSkip {
			_ = cmd.MarkFlagRequired("reason")
		}
	case v1alpha1.ActionRollback:
		flags.StringVar(&spec.To, "to", "", "a completed release (default the last before the current)")
	case v1alpha1.ActionPin:
		flags.StringVar(&spec.Clusters, "clusters", "", "label selector of the clusters, such as env=prod or name=prod-eu")
		flags.StringVar(&spec.Revision, "revision", "", "a commit, branch, tag or chart version; it is resolved once")
		flags.StringVar(&spec.RepoURL, "repo", "", "the source that has the revision, if more than one does")
		for _, name := range []string{"clusters", "revision", "reason"} {
			_ = cmd.MarkFlagRequired(name)
		}
	case v1alpha1.ActionUnpin:
		flags.StringVar(&spec.Clusters, "clusters", "", "the selector of the pin to lift (default all pins)")
	case v1alpha1.ActionConfirm:
		flags.StringVar(&spec.Deletion, "deletion", "", "refuse unless this is the set's status.deletion.id (default the one that waits)")
	}

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, out := cmd.Context(), cmd.OutOrStdout()
		c, set, err := readSet(ctx, hub, args[0])
		if err != nil {
			return err
		}
		if spec.User, err = fleet.UserOf(ctx, c); err != nil {
			return err
		}
		spec.Set = set.Name
		if forRelease && spec.Release == "" {
			spec.Release = rollout.Subject(&set.Status, action)
		}
		deletion := set.Status.Deletion
		if action == v1alpha1.ActionConfirm && spec.Deletion == "" && deletion != nil {
			spec.Deletion = deletion.ID
		}
		if action == v1alpha1.ActionApprove {
			spec.Deletion = rollout.ShownRemoval(&set.Status)
		}
		object := v1alpha1.NewSetRequest(set.Namespace, spec, time.Now())
		if dryRun {
			data, err := yaml.Marshal(object)
			_, _ = out.Write(data)
			return err
		}
		progress := startProgress(cmd, "waiting for the set's owner to answer")
		err = submit(ctx, c, object)
		if progress.stop(); err != nil {
			return fmt.Errorf("%s set %s: %w", cmd.Name(), set.Name, err)
		}
		done := fmt.Sprintf("%s of set %s by %s is on record", action, set.Name, spec.User)
		if spec.Release != "" {
			done += ", for release " + describeRelease(&set.Status, spec.Release)
		}
		if action == v1alpha1.ActionConfirm && deletion != nil {
			done += fmt.Sprintf("; %d apps will be deleted: %s", deletion.Count, strings.Join(deletion.Apps, ", "))
		}
		if i := slices.IndexFunc(set.Status.Steps, func(s v1alpha1.StepStatus) bool { return s.Name == spec.Step }); i >= 0 && set.Status.Steps[i].Leaving > 0 {
			done += "; the step deletes " + listSome(set.Status.Steps[i].LeavingApps, set.Status.Steps[i].Leaving)
		}
		_, err = fmt.Fprintln(out, plain(done))
		return err
	}
	return cmd
}

func submit(ctx context.Context, c client.WithWatch, object v1alpha1.SetRequest) error {
	if err := c.Create(ctx, object); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	var list client.ObjectList = &v1alpha1.FleetActionList{}
	if _, approves := object.(*v1alpha1.FleetApproval); approves {
		list = &v1alpha1.FleetApprovalList{}
	}
	err := follow(ctx, c, object, list, func(object v1alpha1.SetRequest) (bool, error) {
		answer := object.Answer()
		if answer.Status != "" && answer.Status != metav1.ConditionTrue {
			return true, errors.New(plain(answer.Message))
		}
		return answer.Status != "", nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no replica has answered; %s stays on the hub and takes effect when one does, unless you delete it", object.GetName())
	}
	return err
}
