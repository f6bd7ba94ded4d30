package main

import (
	"context"
	"fmt"
	"os/user"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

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
		app, err := handle.request(cmd.Context(), request)
		if err != nil {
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
	if me, err := user.Current(); err == nil {
		request.InitiatedBy.Username = me.Username
	}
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
		parts := strings.SplitN(text, ":", 3)
		if len(parts) != 3 || parts[1] == "" || parts[2] == "" {
			return request, fmt.Errorf("--resource %q: write GROUP:KIND:[NAMESPACE/]NAME, such as apps:Deployment:web or :Service:shop/web", text)
		}
		ref := v1alpha1.ObjectRef{Group: parts[0], Kind: parts[1], Name: parts[2]}
		if namespace, name, ok := strings.Cut(ref.Name, "/"); ok {
			ref.Namespace, ref.Name = namespace, name
		}
		f.sync.Resources = append(f.sync.Resources, ref)
	}
	return request, nil
}

// request sets the app's operation field. It never merges into somebody else's request.
func (h appHandle) request(ctx context.Context, request v1alpha1.Operation) (app *v1alpha1.FleetApp, err error) {
	backoff := retry.DefaultRetry
	backoff.Steps = 20
	err = retry.RetryOnConflict(backoff, func() error {
		if app, err = h.get(ctx); err != nil {
			return err
		}
		switch {
		case app.DeletionTimestamp != nil:
			return fmt.Errorf("app %s is being deleted", app.Name)
		case app.Operation != nil:
			return fmt.Errorf("app %s has a request that is yet to start: see flotilla app get %[1]s", app.Name)
		}
		if err := fleet.CheckSync(app, request); err != nil {
			return fmt.Errorf("app %s: %w", app.Name, err)
		}
		patch := client.MergeFromWithOptions(app.DeepCopy(), client.MergeFromWithOptimisticLock{})
		app.Operation = &request
		return h.hub.Patch(ctx, app, patch)
	})
	return app, err
}

// awaitedOperation follows the operation that takes up the request of a generation.
type awaitedOperation struct {
	requestGeneration int64
	// state is the last that was seen of it.
	state *v1alpha1.OperationState
}

func (a *awaitedOperation) judge(app *v1alpha1.FleetApp) (string, error) {
	op := app.Status.OperationState
	switch {
	case a.state != nil && (op == nil || op.ID != a.state.ID):
		if !slices.ContainsFunc(app.Status.History, func(r v1alpha1.SyncRecord) bool { return r.ID == a.state.Number }) {
			return "", fmt.Errorf("operation %d of app %s was followed by another before its end was seen: see flotilla app get %[2]s", a.state.Number, app.Name)
		}
		a.state.Phase, a.state.Message = v1alpha1.OperationSucceeded, ""
		return "", nil
	case op != nil && op.RequestGeneration >= a.requestGeneration:
		if a.state = op; op.Phase.Completed() && (app.Operation == nil || app.Generation > op.RequestGeneration) {
			return "", nil
		}
		return "operation " + describeOperation(op), nil
	case app.Operation == nil:
		return "", fmt.Errorf("the request to sync app %s was withdrawn", app.Name)
	case op != nil && !op.Phase.Completed():
		return "waiting for the end of operation " + describeOperation(op), nil
	}
	if ready := appReadiness(app); (ready.Status == metav1.ConditionUnknown && ready.Reason != "") || ready.Reason == v1alpha1.ReasonUnknownCluster {
		return "waiting to start: " + ready.Message, nil
	}
	return "waiting to start", nil
}

func (a *awaitedOperation) report(cmd *cobra.Command, app string) error {
	op := a.state
	if rows := operationResults(op); len(rows) > 1 {
		if err := printTable(cmd.OutOrStdout(), rows); err != nil {
			return err
		}
	}
	if op.Phase != v1alpha1.OperationSucceeded {
		return fmt.Errorf("app %s: operation %s", app, plain(describeOperation(op)))
	}
	revisions := op.SyncResult.Revisions
	if len(revisions) == 0 {
		revisions = []string{op.SyncResult.Revision}
	}
	what := "Operation"
	if op.Operation.Sync != nil && op.Operation.Sync.DryRun {
		what = "Dry run"
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s %d of app %s succeeded at %s.\n", what, op.Number, app, abbreviate(revisions, ","))
	return err
}
