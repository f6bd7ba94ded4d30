package fleet

import (
	"context"

	"flotilla.dev/flotilla/internal/turn"
	"flotilla.dev/flotilla/shard"
)

// serveCluster begins once the replica has all of the cluster's apps, and keeps them until none is worked on.
func (r *replica) serveCluster(ctx context.Context, claim *shard.Claim) {
	share := r.hub.Summaries.NewShare()
	defer share.Close()
	if share.OwnClusters(ctx, claim.Key.Name) == nil {
		// One list may have released hundreds of clusters.
		turn.Wait()
		r.clusters.Serve(ctx, claim)
	}
}

// prepareCluster lists the apps ahead of the claim, which then need not.
func (r *replica) prepareCluster(ctx context.Context, key shard.Key) {
	share := r.hub.Summaries.NewShare()
	context.AfterFunc(ctx, share.Close)
	if share.OwnClusters(ctx, key.Name) == nil {
		turn.Wait()
		r.clusters.Prepare(ctx, key)
	}
}
