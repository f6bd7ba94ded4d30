package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"flotilla.dev/flotilla/fleet"
)

func newDoctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check an installation, and say what to fix",
		Long: `Check the CRDs, the controller's rights, the ring, the clusters, the sources, the health rules, and
which kinds read Unknown for want of one. Each problem is told once, with some of the apps that have it.
The exit status is 1 if there is a problem.`,
		Example: "  flotilla doctor -n flotilla",
		Args:    cobra.NoArgs,
	}
	hub, format := addHubFlags(cmd), addOutputFlag(cmd)
	account := cmd.Flags().String("service-account", "flotilla", `the controller's ServiceAccount, or "" if it runs as someone else`)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		config, namespace, err := hub.config()
		if err != nil {
			return err
		}
		progress := startProgress(cmd, "checking the installation")
		findings, err := fleet.Diagnose(cmd.Context(), config, namespace, *account)
		if progress.stop(); err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		err = format.print(out, findings, func() error {
			for _, f := range findings {
				if f.Problem == "" {
					fmt.Fprintf(out, "ok       %s\n", f.Check)
				} else {
					fmt.Fprintf(out, "PROBLEM  %s: %s\n         fix: %s\n", f.Check, plain(f.Problem), plain(f.Fix))
				}
			}
			return nil
		})
		if err == nil && slices.ContainsFunc(findings, func(f fleet.Finding) bool { return f.Problem != "" }) {
			return exitCode(1)
		}
		return err
	}
	return cmd
}
