package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"flotilla.dev/flotilla/fleet"
)

func newResumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume " + scopeUsage,
		Short: "Lift a suspension, after showing what flotilla would then deploy or revert",
		Long: `Lift the suspensions of exactly this app, set, cluster or fleet. If flotilla would then write to a
cluster, this lists the releases and the objects, and asks first. The sources are read before that.
"flotilla app diff APP" shows the objects' fields.`,
		Example:   "  flotilla resume cluster prod-eu\n  flotilla resume fleet --dry-run",
		ValidArgs: []string{"app", "set", "cluster", "fleet"},
	}
	hub := addHubFlags(cmd)
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	dryRun := cmd.Flags().Bool("dry-run", false, "show what would follow, and do nothing")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		scope, err := parseScope(args)
		if err != nil {
			return err
		}
		c, namespace, err := hub.client()
		if err != nil {
			return err
		}
		plan, doubt := fleet.RefreshAndPlanResumption, statusDoubt(cmd.Context(), hub, nil)
		if doubt != "" {
			plan = fleet.PlanResumption
		}
		resumption, err := plan(cmd.Context(), c, namespace, scope)
		switch {
		case err != nil:
			return errors.New(plain(err.Error()))
		case doubt != "":
			cmd.PrintErrf("This preview may be stale: %s.\n", plain(doubt))
		case resumption.Unread != nil:
			cmd.PrintErrf("The newest commits may be missing here: %s.\n", plain(resumption.Unread.Error()))
		}
		if err := printResumption(cmd.OutOrStdout(), resumption); err != nil || *dryRun {
			return err
		}
		if len(resumption.Changes) > 0 && !*yes && !agrees(cmd, "Resume?") {
			return errors.New("nothing was resumed: commit what should stay, or pass --yes")
		}
		if err := resumption.Do(cmd.Context()); err != nil {
			return err
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "Resumed %s.\n", plain(strings.Join(args, " ")))
		return err
	}
	return cmd
}

func printResumption(w io.Writer, r *fleet.Resumption) error {
	for i := range r.Suspensions {
		fmt.Fprintln(w, "To lift:", plain(fleet.DescribeSuspension(&r.Suspensions[i])))
	}
	for _, remaining := range r.Remaining {
		fmt.Fprintln(w, "Remains:", plain(remaining))
	}
	if len(r.Changes) == 0 {
		_, err := fmt.Fprintln(w, "Nothing would be deployed or reverted.")
		return err
	}
	rows := [][]string{{"APP", "CLUSTER", "ON RESUMING"}}
	for _, change := range r.Changes {
		rows = append(rows, []string{change.App, change.Cluster, change.What})
	}
	return printTable(w, rows)
}

// agrees asks a question. No input, or an interrupt, is a no.
func agrees(cmd *cobra.Command, question string) bool {
	cmd.PrintErr(question, " [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-cmd.Context().Done():
		return false
	case line := <-answer:
		return line == "y" || line == "yes"
	}
}
