package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet"
)

func newAppListCommand(hub *hubFlags) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the apps, and why any is not ready", Args: cobra.NoArgs}
	cmd.Example = "  flotilla app list -l env=prod"
	output := addOutputFlag(cmd)
	selector := cmd.Flags().StringP("selector", "l", "", "list only apps with these labels, such as env=prod")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		matching, err := labels.Parse(*selector)
		if err != nil {
			return fmt.Errorf("--selector: %w", err)
		}
		c, namespace, err := hub.client()
		if err != nil {
			return err
		}
		var list v1alpha1.FleetAppList
		if err := c.List(cmd.Context(), &list, client.InNamespace(namespace), client.MatchingLabelsSelector{Selector: matching}); err != nil {
			return fmt.Errorf("list the apps in namespace %s: %w", namespace, err)
		}
		fleet.ShowCurrent(cmd.Context(), c, list.Items)
		markIfStale(cmd, hub, pointersTo(list.Items)...)
		list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("FleetAppList"))
		rows := [][]string{{"NAME", "CLUSTER", "SYNC", "HEALTH", "REVISION", "MESSAGE"}}
		for i := range list.Items {
			app := &list.Items[i]
			app.ManagedFields = nil
			row := []string{app.Name, app.Status.ClusterDisplayName(), string(app.Status.Sync.Status), string(app.Status.Health.Status), abbreviate(appRevisions(app), ","), ""}
			if ready := appReadiness(app); ready.Reason != v1alpha1.ReasonAppReady {
				row[len(row)-1] = ready.Message
			}
			row[len(row)-1] = withLeftBehind(row[len(row)-1], app)
			rows = append(rows, row)
		}
		return output.print(cmd.OutOrStdout(), list, func() error {
			if len(list.Items) == 0 {
				cmd.PrintErrf("No apps found in namespace %s.\n", namespace)
				return nil
			}
			return printTable(cmd.OutOrStdout(), rows)
		})
	}
	return cmd
}

func newAppGetCommand(hub *hubFlags) *cobra.Command {
	cmd := &cobra.Command{Use: "get APP", Short: "Show an app, its last operation and its objects", Args: cobra.ExactArgs(1)}
	cmd.Example = "  flotilla app get shop-prod"
	output := addOutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		handle, err := openApp(hub, args[0])
		if err != nil {
			return err
		}
		app, err := handle.get(cmd.Context())
		if err != nil {
			return err
		}
		app.Status = fleet.CurrentStatus(app, fleet.SetOf(cmd.Context(), handle.hub, app))
		markIfStale(cmd, hub, app)
		return output.print(cmd.OutOrStdout(), app, func() error { return printApp(cmd.OutOrStdout(), app) })
	}
	return cmd
}

func printApp(w io.Writer, app *v1alpha1.FleetApp) error {
	if err := printTable(w, appSummary(app)); err != nil {
		return err
	}
	rows := [][]string{{"OBJECT", "SYNC", "HEALTH", "MESSAGE"}}
	for _, r := range app.Status.Resources {
		health := cmp.Or(r.Health, &v1alpha1.HealthStatus{})
		message := health.Message
		if r.RequiresPruning {
			message = "no longer in the sources"
		}
		rows = append(rows, []string{r.String(), string(r.Status), string(health.Status), message})
	}
	if err := printAppSection(w, rows); err != nil {
		return err
	}
	if err := printAppSection(w, pendingRows(app)); err != nil {
		return err
	}
	if op := app.Status.OperationState; op != nil && op.Phase != v1alpha1.OperationSucceeded {
		return printAppSection(w, operationResults(op))
	}
	return nil
}

// printAppSection prints a table after an empty line, unless it has only a header.
func printAppSection(w io.Writer, rows [][]string) error {
	if len(rows) < 2 {
		return nil
	}
	if _, err := fmt.Fprintln(w); err != nil {
		return err
	}
	return printTable(w, rows)
}

func appSummary(app *v1alpha1.FleetApp) [][]string {
	spec, status := &app.Spec, &app.Status
	var rows [][]string
	add := func(name string, parts ...string) {
		if text := strings.Join(strings.Fields(strings.Join(parts, " ")), " "); text != "" {
			rows = append(rows, []string{name + ":", text})
		}
	}
	add("Name", app.Name)
	add("Cluster", cmp.Or(status.ClusterDisplayName(), spec.Destination.Name, spec.Destination.Server))
	add("Namespace", spec.Destination.Namespace)
	for _, s := range spec.AllSources() {
		add("Source", s.RepoURL, s.Chart, s.Path, "at", cmp.Or(s.TargetRevision, "HEAD"))
	}
	add("Release", status.Release)
	add("Revision", appRevisions(app)...)
	add("Sync", string(status.Sync.Status))
	add("Health", string(status.Health.Status))
	ready := appReadiness(app)
	add("Ready", string(ready.Status)+":", ready.Message)
	for _, c := range status.Conditions {
		if c.Type != v1alpha1.ConditionReady {
			add(c.Type, string(c.Status)+":", c.Message)
		}
	}
	if op := status.OperationState; op != nil {
		add("Operation", describeOperation(op), "(started "+op.StartedAt.Format(time.RFC3339)+" by "+cmp.Or(op.Operation.InitiatedBy.Username, "flotilla")+")")
	}
	add("Left behind", strings.Join(leftBehind(app), ", "))
	if app.Operation != nil {
		add("Request", "a sync by hand is waiting to start")
	}
	return rows
}

func describeOperation(op *v1alpha1.OperationState) string {
	return strings.TrimSuffix(fmt.Sprintf("%d %s: %s", op.Number, op.Phase, op.Message), ": ")
}

func operationResults(op *v1alpha1.OperationState) [][]string {
	rows := [][]string{{"OBJECT", "HOOK", "RESULT", "MESSAGE"}}
	if op.SyncResult != nil {
		for _, r := range op.SyncResult.Resources {
			rows = append(rows, []string{r.String(), r.HookType, cmp.Or(string(r.HookPhase), string(r.Status)), r.Message})
		}
	}
	return rows
}
