package bench_test

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"flotilla.dev/flotilla/api/v1alpha1"
	flotilla "flotilla.dev/flotilla/fleet"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/virtual"
)

// connections hears from the log of each agent when it was last admitted, or that it is not connected.
type connections struct {
	mu       sync.Mutex
	admitted map[string]time.Time
}

type agentLog struct {
	slog.Handler
	*connections
	cluster string
}

func (agentLog) Enabled(context.Context, slog.Level) bool { return true }

func (l agentLog) Handle(_ context.Context, r slog.Record) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if strings.HasPrefix(r.Message, "connected") {
		l.admitted[l.cluster] = r.Time
	} else {
		delete(l.admitted, l.cluster)
	}
	return nil
}

// since waits until all n agents are connected, and returns how long after a time each has come that did so after it.
func (c *connections) since(b *testing.B, n int, at time.Time) (waits []time.Duration) {
	e2e.Eventually(b, "every agent is connected", func() error {
		c.mu.Lock()
		defer c.mu.Unlock()
		if len(c.admitted) < n {
			return fmt.Errorf("%d are", len(c.admitted))
		}
		for _, admitted := range c.admitted {
			if admitted.After(at) {
				waits = append(waits, admitted.Sub(at))
			}
		}
		return nil
	})
	return waits
}

// BenchmarkAgentFleet kills a replica of a fleet whose virtual clusters all have agents, behind one
// ingress. The agents run in the benchmark's own process.
func BenchmarkAgentFleet(b *testing.B) {
	size := sizesOr(b, fleetSize{1000, 3, 1})[0]
	f := newServers(b, size, sandbox.ClusterOptions{})
	gateway := f.StartWithGateway(size.replicas)
	seen := &connections{admitted: map[string]time.Time{}}
	var invitations errgroup.Group
	invitations.SetLimit(4)
	for i, cluster := range f.clusters {
		f.names = append(f.names, cluster.Name)
		invitations.Go(func() error {
			return f.startAgent(cluster, labelsOf(i), gateway.URL(), agentLog{slog.DiscardHandler, seen, cluster.Name})
		})
	}
	e2e.Must(b, invitations.Wait())
	f.awaitServed()
	f.deploy()
	f.settle(calm)

	owned, before := f.owned(), f.claims()
	victim := slices.MaxFunc(f.Replicas, func(a, b *sandbox.Replica) int { return owned[a.ID] - owned[b.ID] })
	maps.DeleteFunc(before, func(_ string, claim v1alpha1.Ownership) bool { return claim.Owner != victim.ID })
	p, earlier := f.begin("kill"), len(gateway.Arrivals())
	victim.Kill()
	p.reportTakeover(before)
	waits := seen.since(b, size.clusters, p.began)
	f.awaitServed()

	perSecond, arrivals := map[time.Duration]int{}, gateway.Arrivals()[earlier:]
	for _, at := range arrivals {
		perSecond[at.Sub(p.began).Truncate(time.Second)]++
	}
	p.printf("%s owned %d clusters, and %d agents lost their tunnels", victim.ID, len(before), len(waits))
	p.report("all-connected-s", slices.Max(waits).Seconds())
	p.report("dials/agent", float64(len(arrivals))/float64(len(waits)))
	p.report("peak-dials/s", float64(slices.Max(slices.Collect(maps.Values(perSecond)))))
	f.deliver("rollout", f.refresh)
}

// startAgent applies only the invitation's Secret, since a virtual cluster has one namespace and no RBAC.
func (f *fleet) startAgent(cluster *virtual.Cluster, labels map[string]string, url string, log slog.Handler) error {
	ctx := f.T.Context()
	invited, err := flotilla.InviteCluster(ctx, f.Hub.Client, f.Namespace, flotilla.ClusterInvitation{
		Name: cluster.Name, URL: url, Image: "flotilla", AgentNamespace: cluster.Name, ValidFor: time.Hour, Labels: labels,
	})
	if err != nil {
		return err
	}
	for document := range strings.SplitSeq(invited.Manifests, "---\n") {
		if strings.Contains(document, "\nkind: Secret\n") {
			err = cluster.Host.Apply(ctx, cluster.Name, document)
		}
	}
	go func() {
		options := flotilla.AgentOptions{Config: cluster.ConfigFor(f.User), Namespace: cluster.Name, RotateAfter: 24 * time.Hour, Log: slog.New(log)}
		if err := flotilla.RunAgent(ctx, options); err != nil {
			f.T.Error(err)
		}
	}()
	return err
}
