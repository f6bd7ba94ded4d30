package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet"
)

type appSyncFlags struct {
	sync             v1alpha1.SyncOperation
	resources        []string
	force, skipHooks bool
	retries          int64
}

func newAppSyncCommand(hub *hubFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sync APP",
		Short: "Sync an app now, and wait for the result",
		Long: `Sync an app now, and wait for the result. Its sources are read again first.
An app of a set repeats its own release, and refuses any other revision.
The exit status is 0 only if the operation succeeded. To wait for health too, follow with "app wait".`,
		Example: "  flotilla app sync shop --prune\n  flotilla app sync shop --resource apps:Deployment:web",
		Args:    cobra.ExactArgs(1),
	}
	var f appSyncFlags
	flags := cmd.Flags()
	flags.StringArrayVar(&f.sync.Revisions, "revision", nil, "sync this revision; give it once for each source")
	flags.StringArrayVar(&f.resources, "resource", nil, "sync only this object, as GROUP:KIND:[NAMESPACE/]NAME, and run no hook (repeatable)")
	flags.StringArrayVar(&f.sync.SyncOptions, "sync-option", nil, "a sync option, such as Replace=true (repeatable)")
	flags.BoolVar(&f.sync.Prune, "prune", false, "delete the objects that have left the sources")
	flags.BoolVar(&f.sync.DryRun, "dry-run", false, "have the cluster check the objects, and change nothing")
	flags.BoolVar(&f.force, "force", false, "recreate objects whose immutable fields changed")
	flags.BoolVar(&f.skipHooks, "skip-hooks", false, "run no hook")
	flags.Int64Var(&f.retries, "retry-limit", 0, "retry this often, or without end if negative (default the app's policy)")
	async := flags.Bool("async", false, "do not wait")
	timeout := addAppTimeoutFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request, err := f.request(flags.Changed("retry-limit"))
		if err != nil {
			return err
		}
		handle, err := openApp(hub, args[0])
		if err != nil {
			return err
		}
		if err := handle.dropCurrentRevisions(cmd.Context(), &request); err != nil {
			return err
		}
		app, err := fleet.SyncApp(cmd.Context(), handle.hub, handle.key, request)
		if err != nil {
			return err
		}
		if app.DeletionTimestamp != nil {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "Asked to go on with the deletion of app %s.\n", app.Name)
			return err
		}
		if *async {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "Asked for a sync of app %s.\n", app.Name)
			return err
		}
		awaited := awaitedOperation{requestGeneration: app.Generation}
		if err := handle.await(cmd, app, *timeout, awaited.judge); err != nil {
			return err
		}
		return awaited.report(cmd, app.Name)
	}
	return cmd
}

func (f *appSyncFlags) request(ownRetries bool) (v1alpha1.Operation, error) {
	request := v1alpha1.Operation{Sync: &f.sync}
	if len(f.sync.Revisions) == 1 {
		f.sync.Revision, f.sync.Revisions = f.sync.Revisions[0], nil
	}
	if ownRetries {
		request.Retry = &v1alpha1.RetryStrategy{Limit: f.retries}
	}
	if options := (&v1alpha1.SyncStrategyOptions{Force: f.force}); f.skipHooks {
		f.sync.SyncStrategy = &v1alpha1.SyncStrategy{Apply: options}
	} else if f.force {
		f.sync.SyncStrategy = &v1alpha1.SyncStrategy{Hook: options}
	}
	for _, text := range f.resources {
		ref, err := parseResource(text)
		if err != nil {
			return request, err
		}
		f.sync.Resources = append(f.sync.Resources, ref)
	}
	return request, nil
}

func parseResource(text string) (v1alpha1.ObjectRef, error) {
	parts := strings.SplitN(text, ":", 3)
	if len(parts) != 3 || parts[1] == "" || parts[2] == "" {
		return v1alpha1.ObjectRef{}, fmt.Errorf("--resource %q: write GROUP:KIND:[NAMESPACE/]NAME, such as apps:Deployment:web or :Service:shop/web", text)
	}
	ref := v1alpha1.ObjectRef{Group: parts[0], Kind: parts[1], Name: parts[2]}
	if namespace, name, ok := strings.Cut(ref.Name, "/"); ok {
		ref.Namespace, ref.Name = namespace, name
	}
	return ref, nil
}
