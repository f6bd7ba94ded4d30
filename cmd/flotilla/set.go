package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func newSetCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "set", Short: "List and refresh FleetSets, and confirm their deletions"}
	hub := addHubFlags(cmd)
	cmd.AddCommand(
		newSetListCommand(hub),
		newActionCommand(hub, v1alpha1.ActionConfirm, "Let a guarded deletion of apps, or a step that has lost all its apps, go ahead"),
		&cobra.Command{
			Use:     "refresh SET",
			Short:   "Have a set read its sources now",
			Example: "  flotilla set refresh shop",
			Args:    cobra.ExactArgs(1),
			RunE: func(cmd *cobra.Command, args []string) error {
				c, set, err := readSet(cmd.Context(), hub, args[0])
				if err != nil {
					return err
				}
				if err := refreshSet(cmd.Context(), c, set); err != nil {
					return err
				}
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "Set %s will read its sources now.\n", set.Name)
				return err
			},
		},
	)
	return cmd
}

// refreshSet updates set only if the hub takes the request.
func refreshSet(ctx context.Context, c client.Client, set *v1alpha1.FleetSet) error {
	asked := set.DeepCopy()
	metav1.SetMetaDataAnnotation(&asked.ObjectMeta, v1alpha1.AnnotationRefresh, time.Now().UTC().Format(time.RFC3339Nano))
	if err := c.Patch(ctx, asked, client.MergeFrom(set)); err != nil {
		return fmt.Errorf("refresh set %s: %w", set.Name, err)
	}
	*set = *asked
	return nil
}
