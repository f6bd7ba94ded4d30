package main

import "github.com/spf13/cobra"

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "flotilla",
		Short:         "Roll changes across a fleet of Kubernetes clusters in gated steps",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		newControllerCommand(),
		newClusterCommand(),
		newAppCommand(),
		newStatusCommand(),
		newRolloutCommand(),
		newSetCommand(),
		newSuspendCommand(),
		newResumeCommand(),
		newRecoverCommand(),
		newDiffCommand(),
		newRenderCommand(),
		newHealthCommand(),
		newGenerateCommand(),
		newImportCommand(),
		newCutoverCommand(),
		newShardCommand(),
		newInstallCommand(),
		newDoctorCommand(),
		newVersionCommand(),
		newUICommand(),
	)
	for _, group := range root.Commands() {
		// Without these, a mistyped subcommand would print the help and succeed.
		if group.HasSubCommands() && !group.Runnable() {
			group.Args, group.RunE = cobra.NoArgs, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
	return root
}
