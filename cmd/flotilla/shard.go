package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/duration"

	"flotilla.dev/flotilla/shard"
)

// withOperator gives a subcommand the hub's operator, and a context that ends at --timeout.
type withOperator func(run func(ctx context.Context, operator *shard.Operator, out io.Writer, args []string) error) func(*cobra.Command, []string) error

func newShardCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "shard", Short: "Inspect and drain replicas"}
	hub := addHubFlags(cmd)
	timeout := cmd.PersistentFlags().Duration("timeout", 2*time.Minute, "how long to wait for the hub and the replicas")
	with := func(run func(context.Context, *shard.Operator, io.Writer, []string) error) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			config, namespace, err := hub.config()
			if err != nil {
				return err
			}
			operator, err := shard.NewOperator(config, namespace)
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeoutCause(cmd.Context(), *timeout, fmt.Errorf("--timeout %s has passed", *timeout))
			defer cancel()
			return run(ctx, operator, cmd.OutOrStdout(), args)
		}
	}
	cmd.AddCommand(newShardListCommand(with), newShardWhyCommand(with), newShardDrainCommand(with), newShardRotateKeyCommand(with))
	return cmd
}

func newShardListCommand(with withOperator) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the replicas with their state and load", Args: cobra.NoArgs}
	cmd.Example = "  flotilla shard list"
	format := addOutputFlag(cmd)
	cmd.RunE = with(func(ctx context.Context, operator *shard.Operator, out io.Writer, _ []string) error {
		overview, err := operator.List(ctx)
		if err != nil {
			return err
		}
		return format.print(out, overview, func() error { return printReplicas(out, overview) })
	})
	return cmd
}

func printReplicas(out io.Writer, overview shard.Overview) error {
	rows := [][]string{{"REPLICA", "STATE", "CLUSTERS", "SETS", "LOAD", "RENEWED", "GOSSIP", "LABELS"}}
	for _, r := range overview.Replicas {
		gossip := r.GossipAddress
		if len(r.Unheard) > 0 {
			gossip += " (does not hear " + strings.Join(r.Unheard, ", ") + ")"
		}
		rows = append(rows, []string{
			r.ID, r.State, strconv.Itoa(r.Clusters), strconv.Itoa(r.Sets), strconv.FormatInt(r.Load, 10),
			duration.HumanDuration(time.Duration(r.SilentSeconds)*time.Second) + " ago", gossip, labels.FormatLabels(r.Labels),
		})
	}
	if len(overview.Replicas) == 0 {
		rows = [][]string{{"No replica has a Lease in this namespace. Start one with flotilla controller, or choose another with --namespace."}}
	}
	if err := printTable(out, rows); err != nil || len(overview.Unowned) == 0 {
		return err
	}
	_, err := fmt.Fprintf(out, "\nWithout an owner (see flotilla shard why):\n  %s\n", strings.Join(overview.Unowned, "\n  "))
	return err
}

func newShardWhyCommand(with withOperator) *cobra.Command {
	cmd := &cobra.Command{Use: "why CLUSTER", Short: "Explain which replica serves a cluster, and why", Args: cobra.ExactArgs(1)}
	cmd.Example = "  flotilla shard why prod-eu\n  flotilla shard why --set shop"
	format := addOutputFlag(cmd)
	set := cmd.Flags().Bool("set", false, "the name is a FleetSet's, or NAMESPACE/NAME of one in another namespace")
	cmd.RunE = with(func(ctx context.Context, operator *shard.Operator, out io.Writer, args []string) error {
		kind := shard.KindCluster
		if *set {
			kind = shard.KindSet
		}
		e, err := operator.Why(ctx, kind, args[0])
		if err != nil {
			return err
		}
		return format.print(out, e, func() error { return printShardExplanation(out, e) })
	})
	return cmd
}

func printShardExplanation(out io.Writer, e shard.Explanation) error {
	err := printTable(out, [][]string{
		{string(e.Kind) + ":", e.Name},
		{"Owner:", fmt.Sprintf("%s (epoch %d)", cmp.Or(e.Owner, "none"), e.Epoch)},
		{"Weight:", strconv.FormatInt(e.Weight, 10)},
		{"Why:", e.Reason},
	})
	if err != nil || len(e.Ring) == 0 {
		return err
	}
	rows := [][]string{{}, {"RING ORDER", "VERDICT"}}
	for _, v := range e.Ring {
		rows = append(rows, []string{v.Replica, v.Verdict})
	}
	return printTable(out, rows)
}

func newShardDrainCommand(with withOperator) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "drain ID",
		Short: "Have a replica hand over its clusters and sets",
		Long: `Have a replica hand over its clusters and sets, and wait until others serve them. The drain
lasts until --undo, or until the replica restarts. A drained replica still serves whatever no other
replica can take.`,
		Example: "  flotilla shard drain flotilla-2",
		Args:    cobra.ExactArgs(1),
	}
	undo := cmd.Flags().Bool("undo", false, "let the replica take its share again")
	cmd.RunE = with(func(ctx context.Context, operator *shard.Operator, out io.Writer, args []string) error {
		id := args[0]
		if *undo {
			if err := operator.Undrain(ctx, id); err != nil {
				return err
			}
			_, err := fmt.Fprintf(out, "%s takes its share again.\n", id)
			return err
		}
		progress := startProgress(cmd, "waiting for the other replicas to take over")
		kept, err := operator.Drain(ctx, id)
		if progress.stop(); err != nil {
			return err
		}
		if len(kept) > 0 {
			return fmt.Errorf("%s is draining, but keeps what no other replica can take: %s", id, strings.Join(kept, ", "))
		}
		_, err = fmt.Fprintf(out, "%s is drained.\n", id)
		return err
	})
	return cmd
}

func newShardRotateKeyCommand(with withOperator) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "rotate-key",
		Short:   "Replace the gossip key, without downtime",
		Example: "  flotilla shard rotate-key",
		Args:    cobra.NoArgs,
	}
	cmd.RunE = with(func(ctx context.Context, operator *shard.Operator, out io.Writer, _ []string) error {
		progress := startProgress(cmd, "waiting for every replica to take the new key")
		err := operator.RotateKey(ctx)
		if progress.stop(); err != nil {
			return err
		}
		_, err = fmt.Fprintln(out, "The gossip key is replaced, and no running replica accepts the old one.")
		return err
	})
	return cmd
}
