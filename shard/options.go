// Package shard decides which replica serves which cluster and which FleetSet, and stops a
// replica's writes before another may take its place. Package protocol describes how.
package shard

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
)

// Options configure a Node.
type Options struct {
	// ID names the replica. It is unique among the replicas of a namespace.
	ID string
	// Namespace holds the Leases, the gossip key, the FleetClusters and the FleetSets.
	Namespace string
	// DataDir is locked for as long as the Node runs.
	DataDir string
	// GossipBind is the IP:PORT to listen on. The IP may be 0.0.0.0 and the port 0.
	GossipBind string
	// GossipAdvertise is the IP or IP:PORT at which peers reach GossipBind, if that differs.
	GossipAdvertise string
	// HTTPBind is the IP:PORT on which the replica serves HTTP. It goes into the Lease.
	HTTPBind string
	// Labels are matched by a FleetCluster's spec.replicaSelector.
	Labels map[string]string
	// Hub reaches the hub. The Node makes its own clients from it.
	Hub *rest.Config
	// Cache holds the FleetClusters, FleetSets and Secrets of Namespace. The caller starts it.
	// Any FleetSets that it holds of other namespaces are keys too.
	Cache cache.Cache
	// Serve runs in its own goroutine while a key is owned, and must return soon after ctx ends.
	// The key is released when it has returned.
	Serve func(ctx context.Context, c *Claim)
	// Prepare, if set, runs in its own goroutine when this replica is about to claim a key: its owner has
	// gone silent, or the claim waits behind others. It must write nothing. Serve may be called meanwhile.
	// ctx ends when the owner is back, or else once the key is neither free nor this replica's.
	Prepare func(ctx context.Context, key Key)
	// OnHint is called on every replica with the argument of each Node.Hint. It must not block.
	OnHint func(repoURL string)

	// Log and Metrics may be nil.
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

func (o *Options) complete() error {
	if o.Hub == nil || o.Cache == nil || o.Serve == nil || o.Namespace == "" || o.DataDir == "" {
		return errors.New("a node needs a hub, a cache, a namespace, a data directory and a function to serve keys")
	}
	// The ID is part of the Lease's name and the value of its label.
	if len(validation.IsDNS1123Subdomain(o.ID))+len(validation.IsValidLabelValue(o.ID)) > 0 {
		return fmt.Errorf("--id: use at most 63 lower-case letters, digits, '-' and '.', starting and ending with a letter or digit, not %q", o.ID)
	}
	for key, value := range o.Labels {
		if problems := append(validation.IsQualifiedName(key), validation.IsValidLabelValue(value)...); len(problems) > 0 {
			return fmt.Errorf("--labels: %q is not a valid label: %s", key+"="+value, strings.Join(problems, "; "))
		}
	}
	if o.Prepare == nil {
		o.Prepare = func(context.Context, Key) {}
	}
	if o.OnHint == nil {
		o.OnHint = func(string) {}
	}
	if o.Log == nil {
		o.Log = slog.New(slog.DiscardHandler)
	}
	return nil
}
