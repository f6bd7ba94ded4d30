package review

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/set/decide"
	"flotilla.dev/flotilla/fleet/internal/destination"
	"flotilla.dev/flotilla/fleet/internal/diff"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/fleet/internal/render"
)

// Rollout is a set on the hub, and a release that it gives its apps.
type Rollout struct {
	Set      *v1alpha1.FleetSet
	Apps     decide.Apps
	Clusters *destination.Index
	Release  *release.Release
	// Earlier holds the generators of the releases that the apps run, whose values are in their specs.
	Earlier []v1alpha1.Generator
}

// clusterName is the name that people know a destination by. cluster may be nil.
func clusterName(to v1alpha1.Destination, cluster *v1alpha1.FleetCluster) string {
	if cluster != nil {
		return cluster.DisplayName()
	}
	return cmp.Or(to.Name, to.Server)
}

func (r Rollout) side(app *v1alpha1.FleetApp, revisions []string) *Side {
	live := r.Apps[app.Name]
	cluster := r.Clusters.ClusterOf(app.Spec.Destination, live)
	if live != nil {
		// The cluster's owner keeps its renders by this.
		app.UID = live.UID
	}
	return &Side{App: app, Revisions: revisions, Cluster: clusterName(app.Spec.Destination, cluster), Capabilities: render.CapabilitiesOf(cluster)}
}

func (r Rollout) given(record *release.App) *Side {
	return r.side(record.FleetApp(r.Set.Namespace), record.Revisions)
}

func (r Rollout) running(live *v1alpha1.AppSummary) *Side {
	if !decide.Deployed(live) {
		return nil
	}
	return r.side(live.WithoutStatus(), live.Spec.Release.Revisions)
}

// waiting returns the apps of a step that have yet to get the release, or to be deleted.
func (r Rollout) waiting(index int) (pairs []Pair) {
	status := &r.Set.Status
	for _, c := range decide.Changes(r.Set, r.Apps, r.Release) {
		live := r.Apps[c.App]
		switch pinned := decide.Deployed(live) && len(status.Pins) > 0 && decide.BaseOf(live) != live.Spec.Release.Name; {
		case c.Order != index:
		case c.Kind != v1alpha1.Removed && !pinned:
			record := r.Release.App(c.App)
			pairs = append(pairs, Pair{Before: r.running(live), After: r.given(record), Rollback: status.Rollback != nil, Manual: manual(r.Set, &record.Spec)})
		case c.Kind == v1alpha1.Removed && decide.Deployed(live) && live.DeletionTimestamp == nil && status.Rollback == nil:
			pair := Pair{Before: r.running(live), Orphans: decide.Preserves(&r.Set.Spec)}
			if held := status.Deletion; held != nil && held.Confirmed == nil {
				pair.Held = guarded(r.Set.Name, int(held.Count))
			}
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// manual reports whether nothing syncs an app by itself. set may be nil.
func manual(set *v1alpha1.FleetSet, spec *v1alpha1.FleetAppSpec) bool {
	return spec.SyncPolicy.Automation() == nil && (set == nil || !set.Spec.Strategy.Rolling())
}

func guarded(set string, count int) *v1alpha1.Danger {
	return &v1alpha1.Danger{
		Kind: v1alpha1.DangerDeletionGuard, Object: "set " + set,
		Message: fmt.Sprintf("the deletion guard holds the deletion of %s until someone runs flotilla set confirm %s", diff.Count(count, "app"), set),
	}
}

// StepDiff returns what a step would get, in about limit bytes of JSON. again says that a source could not be reached.
func (r Rollout) StepDiff(ctx context.Context, ancestry Ancestry, index, limit int) (d v1alpha1.Diff, again bool, err error) {
	set := *r.Set
	set.Spec.Generators = slices.Concat(set.Spec.Generators, r.Earlier)
	pairs, above := r.waiting(index), ancestry.Of(ctx, &set)
	for _, pair := range pairs {
		for _, side := range []*Side{pair.Before, pair.After} {
			if side != nil {
				side.lineage = above
			}
		}
	}
	// One app at a time leaves the other workers to the syncs.
	apps, err := Compare(ctx, Options{Renderer: ancestry.Renderer, Parallel: 1}, pairs)
	d = diff.Fit(diff.Group(apps), func(less v1alpha1.Diff) bool {
		data, _ := json.Marshal(less)
		return len(data) <= limit
	})
	return d, slices.ContainsFunc(apps, func(app diff.App) bool { return app.Unavailable }), err
}
