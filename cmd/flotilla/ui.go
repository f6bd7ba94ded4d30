package main

import (
	"fmt"
	"os/exec"
	"runtime"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"flotilla.dev/flotilla/fleet"
)

func newUICommand() *cobra.Command {
	var options fleet.UIOptions
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Open the dashboard with your own kubeconfig",
		Long: `Serve the dashboard on this machine until Ctrl-C, and open it in a browser. It reads the hub
with your credentials, and needs no replica. Whoever has the link acts as you.`,
		Example: "  flotilla ui -n flotilla",
		Args:    cobra.NoArgs,
	}
	hub := addHubFlags(cmd)
	flags := cmd.Flags()
	flags.IntVar(&options.Port, "port", 0, "port on 127.0.0.1 (default any free one)")
	flags.StringSliceVar(&options.Teams, "teams", nil, "namespaces to show besides the controller's and those that its projects name")
	flags.StringArrayVar(&options.AllowExec, "allow-exec", nil, "a command that a cluster's credentials may run; repeat for more")
	noOpen := flags.Bool("no-open", false, "only print the link")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		// The page says when the hub is away.
		klog.SetLogger(logr.Discard())
		ctrllog.SetLogger(logr.Discard())
		if options.Hub, options.Namespace, err = hub.config(); err != nil {
			return err
		}
		options.Ready = func(link string) {
			fmt.Fprintln(cmd.OutOrStdout(), link)
			if !*noOpen {
				go openBrowser(cmd, link)
			}
		}
		return fleet.ServeUI(cmd.Context(), options)
	}
	return cmd
}

func openBrowser(cmd *cobra.Command, link string) {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	if err := exec.Command(opener, link).Run(); err != nil {
		cmd.PrintErrf("Open the link yourself: %s failed: %v\n", opener, err)
	}
}
