package cluster

import (
	"context"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/shard"
)

// parallelStandbys bounds the connections that are being opened ahead of their claims. The owner may only be late.
const parallelStandbys = 32

// standby is a reconciler that has no claim yet. Only its link is in use, and that refuses every write.
type standby struct {
	reconciler *reconciler
	// interrupt asks for the reconciler, and done is closed once it may be used.
	interrupt context.CancelFunc
	done      chan struct{}
}

// Prepare connects to a cluster and fills its cache, so that Serve finds both ready. It returns when
// Serve has taken them, or else closes them when ctx ends. An agent's tunnel goes to the owner alone.
func (c *Controller) Prepare(ctx context.Context, key shard.Key) {
	own, rules := c.options.Hub.Cluster(key.Name), c.rules.Load()
	if own == nil || own.UID != key.UID || own.Spec.Agent != nil || own.Status.Connection.State == v1alpha1.ConnectionDisconnected || rules == nil {
		return
	}
	waiting, interrupt := context.WithCancel(ctx)
	defer interrupt()
	s := &standby{newReconciler(c.options, key, c.rules.Load), interrupt, make(chan struct{})}
	if !c.addStandby(s) {
		return
	}
	link, claimedMeanwhile := s.reconciler.link, false
	select {
	case c.opening <- struct{}{}:
		// A claim does not cut the first attempt short, or the cluster would read as one that has not answered.
		link.connect(ctx, readEndpoint(ctx, c.options.Hub.Cache, own), *rules)
		claimedMeanwhile = waiting.Err() != nil
		link.warm(waiting, c.options.Hub.Summaries.OnCluster(key.Name))
		<-c.opening
	case <-waiting.Done():
	}
	<-waiting.Done()

	// The owner does not judge a cluster by an attempt that had failed before the claim.
	if cluster := link.cluster.Load(); cluster != nil && (ctx.Err() != nil || !claimedMeanwhile && !cluster.State().Connected) {
		link.close()
		startRetention(link.options.CacheFile)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.standbys, key)
	close(s.done)
}

// addStandby reports false if the cluster's file is in use.
func (c *Controller) addStandby(s *standby) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := s.reconciler.key
	if c.served[key.Name] != nil || c.standbys[key] != nil {
		return false
	}
	c.standbys[key] = s
	return true
}

// takeUp returns the reconciler for a claim, which is that of its standby if there is one.
func (c *Controller) takeUp(claim *shard.Claim) (r *reconciler) {
	c.mu.Lock()
	s := c.standbys[claim.Key]
	if s != nil {
		r = s.reconciler
	} else {
		r = newReconciler(c.options, claim.Key, c.rules.Load)
	}
	c.served[claim.Key.Name] = r
	c.mu.Unlock()
	if s != nil {
		s.interrupt()
		<-s.done
	}
	return r
}
