package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet"
)

const scopeUsage = "(app NAME | set NAME | cluster NAME | fleet)"

func parseScope(args []string) (scope v1alpha1.SuspensionScope, err error) {
	if len(args) == 1 && args[0] == "fleet" {
		return v1alpha1.SuspensionScope{Fleet: true}, nil
	}
	if len(args) == 2 && args[1] != "" {
		if name := map[string]*string{"app": &scope.App, "set": &scope.Set, "cluster": &scope.Cluster}[args[0]]; name != nil {
			*name = args[1]
			return scope, nil
		}
	}
	return scope, errors.New("name one of app NAME, set NAME, cluster NAME and fleet")
}

func newSuspendCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "suspend " + scopeUsage,
		Short: "Stop every write to the clusters, for an app, a set, a cluster or the fleet",
		Long: `Stop every write to the clusters: syncs, repairs, prunes and hooks, also in running operations.
Statuses and diffs go on. This creates a FleetSuspension, and needs no running controller.
It returns once every running replica has confirmed it, and warns if that takes over 20 s.`,
		Example:   "  flotilla suspend fleet --reason \"bad base image\"\n  flotilla suspend cluster prod-eu --reason \"scaled up by hand\" --for 2h",
		ValidArgs: []string{"app", "set", "cluster", "fleet"},
	}
	hub := addHubFlags(cmd)
	reason := cmd.Flags().String("reason", "", "why, for the record")
	lasts := cmd.Flags().Duration("for", 0, "resume by itself after this long (default never)")
	dryRun := cmd.Flags().Bool("dry-run", false, "print the object that kubectl could apply, and do nothing")
	_ = cmd.MarkFlagRequired("reason")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		scope, err := parseScope(args)
		if err != nil {
			return err
		}
		spec := v1alpha1.FleetSuspensionSpec{SuspensionScope: scope, Reason: *reason}
		if cmd.Flags().Changed("for") {
			if *lasts < time.Second {
				return fmt.Errorf("--for %s would suspend nothing: give at least 1s", *lasts)
			}
			spec.Until = new(metav1.NewTime(time.Now().Add(*lasts)))
		}
		c, namespace, err := hub.client()
		if err != nil {
			return err
		}
		config, _, err := hub.config()
		if err != nil {
			return err
		}
		suspension, err := fleet.DraftSuspension(cmd.Context(), c, namespace, spec)
		if err != nil {
			return err
		}
		if *dryRun {
			data, err := yaml.Marshal(suspension)
			_, _ = cmd.OutOrStdout().Write(data)
			return err
		}
		if err := c.Create(cmd.Context(), suspension); err != nil {
			return fmt.Errorf("create the suspension: %w", err)
		}
		progress := startProgress(cmd, "waiting for the replicas to stop writing")
		err = fleet.AwaitSuspension(cmd.Context(), config, c, suspension)
		if progress.stop(); err != nil {
			cmd.PrintErrf("The suspension was created, but is not confirmed: %s.\n", plain(err.Error()))
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), plain(fleet.DescribeSuspension(suspension)))
		return err
	}
	return cmd
}
