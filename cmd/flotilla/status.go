package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/duration"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout"
)

func newStatusCommand() *cobra.Command {
	var watch bool
	cmd := &cobra.Command{
		Use:     "status SET",
		Short:   "Show a set's steps, their progress, and what its rollout waits for",
		Example: "  flotilla status shop --watch",
		Args:    cobra.ExactArgs(1),
	}
	hub, format := addHubFlags(cmd), addOutputFlag(cmd)
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "print again after each change, until interrupted")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, set, err := readSet(cmd.Context(), hub, args[0])
		if err != nil {
			return err
		}
		markIfStale(cmd, hub, set)
		out := cmd.OutOrStdout()
		show := func(set *v1alpha1.FleetSet) (bool, error) {
			return false, format.print(out, set.Status, func() error { return printStatus(out, set) })
		}
		if !watch {
			_, err := show(set)
			return err
		}
		separator := ""
		err = follow(cmd.Context(), c, set, &v1alpha1.FleetSetList{}, func(set *v1alpha1.FleetSet) (bool, error) {
			fmt.Fprint(out, separator)
			separator = map[outputFormat]string{"": "\n", "yaml": "---\n"}[*format]
			return show(set)
		})
		if errors.Is(err, context.Canceled) {
			return nil
		}
		return err
	}
	return cmd
}

func readSet(ctx context.Context, hub *hubFlags, name string) (client.WithWatch, *v1alpha1.FleetSet, error) {
	c, namespace, err := hub.client()
	if err != nil {
		return nil, nil, err
	}
	set := &v1alpha1.FleetSet{}
	if err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, set); apierrors.IsNotFound(err) {
		return nil, nil, fmt.Errorf("set %q is not found in namespace %s: see flotilla set list, or choose the namespace with -n", name, namespace)
	} else if err != nil {
		return nil, nil, fmt.Errorf("read set %s in namespace %s: %w", name, namespace, err)
	}
	return c, set, nil
}

func printStatus(w io.Writer, set *v1alpha1.FleetSet) error {
	status := &set.Status
	line := func(name, value string) { fmt.Fprintf(w, "%-9s %s\n", name+":", plain(value)) }
	line("Set", set.Name)
	line("Phase", string(cmp.Or(status.Phase, "Unknown")))
	if status.Release != "" {
		line("Release", describeRelease(status, status.Release)+", "+rollout.Summary(status))
		printDescription(line, status.Describe(status.Release))
	}
	if status.LatestRelease != status.Release {
		line("Newest", describeRelease(status, status.LatestRelease))
	}
	if suspended := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionSuspended); suspended != nil {
		line("Suspended", suspended.Message)
	}
	if status.Paused != nil {
		line("Paused", describeRecord(status.Paused))
	}
	for _, pin := range status.Pins {
		line("Pinned", fmt.Sprintf("%s (%d in all) to %s, %s", strings.Join(pin.Apps, ", "), pin.Count, abbreviate([]string{pin.Revision}, ""), describeRecord(&pin.Record)))
	}
	if held := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionAppsHeld); held != nil {
		line("Held", held.Message)
	}
	if why := waitingFor(set); why != "" {
		line("Waiting", why)
	}
	if len(status.Steps) == 0 {
		return nil
	}
	fmt.Fprintln(w)
	rows := [][]string{{"STEP", "PHASE", "UPDATED", "PROVED", "FAILED", "NOTE"}}
	for _, step := range status.Steps {
		updated, proved := fmt.Sprintf("%d/%d", step.Updated, step.Apps), fmt.Sprintf("%d/%d", step.Proved, step.Apps)
		if step.Phase == v1alpha1.StepUnchanged || step.Unchanged && step.Phase == v1alpha1.StepWaiting && status.Rollback == nil {
			updated, proved = "-", "unchanged"
		}
		rows = append(rows, []string{step.Name, string(step.Phase), updated, proved, fmt.Sprint(step.Failed), stepNote(&step)})
	}
	return printTable(w, rows)
}

// waitingFor is the one thing that a set waits for, or "".
func waitingFor(set *v1alpha1.FleetSet) string {
	switch status := &set.Status; {
	case status.Owner == "":
		return "no replica serves the set; is the controller running in namespace " + set.Namespace + "?"
	case status.ObservedGeneration != set.Generation && set.DeletionTimestamp == nil:
		return "replica " + status.Owner + " is reading the set's spec and sources"
	case status.WaitingFor != nil:
		return fmt.Sprintf("%s (for %s)", status.WaitingFor.Message, duration.HumanDuration(max(time.Since(status.WaitingFor.Since.Time), 0)))
	}
	return ""
}

func describeRelease(status *v1alpha1.FleetSetStatus, name string) string {
	for _, record := range status.History {
		if record.Name == name && len(record.Revisions) > 0 {
			return name + " at " + abbreviate(record.Revisions, ", ")
		}
	}
	return name
}

func describeRecord(r *v1alpha1.Record) string {
	text := "by " + cmp.Or(r.User, "flotilla") + " at " + r.At.UTC().Format(time.RFC3339)
	if r.Reason != "" {
		text += ": " + r.Reason
	}
	return text
}

// listSome lists names, which are the first of count.
func listSome(names []string, count int32) string {
	if more := int(count) - len(names); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}

func stepNote(step *v1alpha1.StepStatus) string {
	var notes []string
	switch approval := step.Approved; {
	case approval == nil:
	case !approval.Partial:
		notes = append(notes, "approved "+describeRecord(&approval.Record))
	case !step.Phase.Passed():
		notes = append(notes, "approved in part "+describeRecord(&approval.Record))
	}
	if kept := step.KeptBack; kept != nil {
		notes = append(notes, "kept back from "+kept.Release+" "+describeRecord(&kept.Record))
	}
	if step.Leaving > 0 {
		notes = append(notes, "to delete: "+listSome(step.LeavingApps, step.Leaving))
	}
	if step.Skipped != nil {
		notes = append(notes, "skipped "+describeRecord(step.Skipped))
	}
	if step.Group != nil {
		notes = append(notes, "group "+*step.Group)
	}
	if len(step.Waived) > 0 {
		notes = append(notes, "excused: "+strings.Join(step.Waived, ", "))
	}
	return strings.Join(notes, "; ")
}
