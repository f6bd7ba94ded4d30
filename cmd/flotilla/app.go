package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet"
)

func newAppCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "app", Short: "Inspect and sync FleetApps"}
	hub := addHubFlags(cmd)
	cmd.AddCommand(
		newAppListCommand(hub), newAppGetCommand(hub), newAppDiffCommand(hub), newAppSyncCommand(hub),
		newAppWaitCommand(hub), newAppTerminateCommand(hub), newAppRotateCommand(hub), newAppConfirmCommand(hub), newAppKeepCommand(hub),
		newAppLogsCommand(hub), newAppRestartCommand(hub),
	)
	return cmd
}

// appHandle is one app on the hub.
type appHandle struct {
	hub client.WithWatch
	key client.ObjectKey
}

func openApp(hub *hubFlags, name string) (appHandle, error) {
	c, namespace, err := hub.client()
	return appHandle{c, client.ObjectKey{Namespace: namespace, Name: name}}, err
}

func (h appHandle) get(ctx context.Context) (*v1alpha1.FleetApp, error) {
	app, err := fleet.GetApp(ctx, h.hub, h.key)
	if errors.Is(err, fleet.ErrNoApp) {
		if set := h.setMakingApps(ctx); set != "" {
			return nil, notMadeYet{h.key, set}
		}
		// The set may have made it just now.
		return fleet.GetApp(ctx, h.hub, h.key)
	}
	return app, err
}

// annotate sets an annotation, and returns the app as it then is.
func (h appHandle) annotate(ctx context.Context, key, value string) (*v1alpha1.FleetApp, error) {
	app, err := h.get(ctx)
	if err != nil {
		return nil, err
	}
	return app, fleet.Annotate(ctx, h.hub, app, key, value)
}

// appVerdict judges an app. Until the wait is over it says what is awaited.
type appVerdict func(*v1alpha1.FleetApp) (awaited string, err error)

// await judges app and each later version of it until nothing is awaited, and reports each new wait
// on the command's standard error. A timeout of zero is none.
func (h appHandle) await(cmd *cobra.Command, app *v1alpha1.FleetApp, timeout time.Duration, judge appVerdict) error {
	return h.awaitWithSet(cmd, app, nil, timeout, func(app *v1alpha1.FleetApp, _ *v1alpha1.FleetSet) (string, error) { return judge(app) })
}

// awaitWithSet also judges each later version of the app's set, unless that is nil.
func (h appHandle) awaitWithSet(cmd *cobra.Command, app *v1alpha1.FleetApp, set *v1alpha1.FleetSet, timeout time.Duration, judge func(*v1alpha1.FleetApp, *v1alpha1.FleetSet) (string, error)) error {
	ctx, cancel := context.WithCancel(cmd.Context())
	defer cancel()
	if timeout > 0 {
		defer time.AfterFunc(timeout, cancel).Stop()
	}
	var awaited string
	err := followWithSet(ctx, h.hub, app, set, func(app *v1alpha1.FleetApp, set *v1alpha1.FleetSet) (bool, error) {
		now, err := judge(app, set)
		if now != "" && now != awaited {
			cmd.PrintErrf("%s: %s\n", app.Name, plain(now))
		}
		awaited = now
		return now == "", err
	})
	if err != nil && ctx.Err() != nil && cmd.Context().Err() == nil {
		return fmt.Errorf("gave up on app %s after %s: %s", h.key.Name, timeout, plain(awaited))
	}
	return err
}

func addAppTimeoutFlag(cmd *cobra.Command) *time.Duration {
	return cmd.Flags().Duration("timeout", 0, "give up waiting after this long, such as 10m (default never)")
}

// appReadiness returns the app's Ready condition, or one that says why there is none.
func appReadiness(app *v1alpha1.FleetApp) metav1.Condition {
	ready := meta.FindStatusCondition(app.Status.Conditions, v1alpha1.ConditionReady)
	if ready == nil || app.Status.ObservedGeneration != app.Generation {
		return metav1.Condition{Status: metav1.ConditionUnknown, Message: "no controller has acted on the app's newest spec yet"}
	}
	return *ready
}

// appRevisions returns the revisions that the app's status describes.
func appRevisions(app *v1alpha1.FleetApp) []string {
	if revision := app.Status.Sync.Revision; revision != "" {
		return []string{revision}
	}
	return app.Status.Sync.Revisions
}
