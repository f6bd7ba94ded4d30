package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func newSetListCommand(hub *hubFlags) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the sets, and what each rollout waits for", Example: "  flotilla set list -l team=shop", Args: cobra.NoArgs}
	format := addOutputFlag(cmd)
	selector := cmd.Flags().StringP("selector", "l", "", "list only sets with these labels, such as team=shop")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		matching, err := labels.Parse(*selector)
		if err != nil {
			return fmt.Errorf("--selector: %w", err)
		}
		c, namespace, err := hub.client()
		if err != nil {
			return err
		}
		var list v1alpha1.FleetSetList
		if err := c.List(cmd.Context(), &list, client.InNamespace(namespace), client.MatchingLabelsSelector{Selector: matching}); err != nil {
			return fmt.Errorf("list the sets in namespace %s: %w", namespace, err)
		}
		list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("FleetSetList"))
		rows := [][]string{{"NAME", "PHASE", "RELEASE", "PROVED", "WAITING FOR"}}
		for i := range list.Items {
			set := &list.Items[i]
			set.ManagedFields = nil
			status := &set.Status
			rows = append(rows, []string{
				set.Name, string(cmp.Or(status.Phase, "Unknown")), cmp.Or(status.Release, "-"), fmt.Sprintf("%d/%d", status.Proved, status.Apps), waitingFor(set),
			})
		}
		return format.print(cmd.OutOrStdout(), list, func() error {
			if len(list.Items) == 0 {
				cmd.PrintErrf("No sets found in namespace %s.\n", namespace)
				return nil
			}
			return printTable(cmd.OutOrStdout(), rows)
		})
	}
	return cmd
}
