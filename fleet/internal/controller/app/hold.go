package app

import (
	"context"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/desired"
)

// findHold returns what keeps an app that has been compared from writing to its cluster, or nil.
func findHold(ctx context.Context, s *decide.State, cluster *clusterClient, dryRun *dryRun) *decide.Problem {
	if hold := overtaken(ctx, s, cluster, dryRun); hold != nil {
		return hold
	}
	if hold := decide.Blocked(s); hold != nil {
		return hold
	}
	hold, mayEnd := decide.Keeping(s)
	if !mayEnd {
		return hold
	}
	result, err := dryRun.get(ctx, s, nil)
	if err != nil {
		return decide.StateUnknown.Because("cannot tell whether a sync would change what the cluster has: %v", err)
	}
	if decide.EndKeeping(s, result, cluster.hub.Now()) {
		return nil
	}
	return hold
}

// overtaken holds an app whose objects were applied or deleted by an operation that the hub does not know.
func overtaken(ctx context.Context, s *decide.State, cluster *clusterClient, dryRun *dryRun) *decide.Problem {
	unknown := func(question string, err error) *decide.Problem {
		cluster.wakeIn(decide.ShortWait)
		return decide.StateUnknown.Because("cannot tell whether %s: %v", question, err)
	}
	if decide.MayWrite(s) {
		if err := cluster.readTombstone(ctx, s); err != nil {
			return unknown("the app has been deleted from the cluster before", err)
		}
	}
	if hold := decide.UnknownHistory(s); hold != nil || len(decide.ForeignMarks(s)) == 0 {
		return hold
	}
	// The inventory is left out, because it is out of date.
	result, err := dryRun.get(ctx, s, nil)
	if err != nil {
		return unknown("the objects of an earlier app of this name would change", err)
	}
	if hold := decide.UnknownPredecessor(s, result); hold != nil {
		return hold
	}
	if len(result.Resources) > 0 {
		identity, err := cluster.hub.IdentityMetadata(ctx)
		if err != nil {
			return unknown("the hub has been restored", err)
		}
		stone, _ := cluster.member.Tombstone(ctx, cluster.key.String())
		if hold := decide.RestoredFromExport(s, result.Resources[0].ObjectRef, identity, stone); hold != nil {
			return hold
		}
	}
	decide.Acknowledge(s)
	return nil
}

// pollsPerDryRun is how many polls go by before an unchanged render is dry-run again.
const pollsPerDryRun = 5

// dryRun remembers what a sync of the present render would change, for an app that is held or observed.
type dryRun struct {
	*scope
	cluster *clusterClient
	sources *desired.Sources

	of      *decide.Render
	refresh string
	until   time.Time
	result  *clusters.Comparison
	err     error
}

// get returns a result even with an error, which the result then describes.
func (d *dryRun) get(ctx context.Context, s *decide.State, inventory []v1alpha1.InventoryEntry) (*clusters.Comparison, error) {
	r, refresh := s.Sources.Render, s.App.Annotations[v1alpha1.AnnotationRefresh]
	if d.of != r || d.refresh != refresh || !d.hub.Now().Before(d.until) {
		app, life := d.cluster.describe(s, r, nil), pollsPerDryRun*d.poll
		app.Inventory = inventory
		diffs, err := d.sources.LastGood().Diff(ctx, d.cluster.member, app)
		if err != nil {
			life = decide.ShortWait
		}
		d.of, d.refresh, d.until, d.result, d.err = r, refresh, d.hub.Now().Add(life), decide.DryRun(r, diffs, err), err
	}
	d.wakeAt(d.until)
	return d.result, d.err
}
