package app

import (
	"context"
	"fmt"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/desired"
	"flotilla.dev/flotilla/fleet/internal/controller/app/index"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/render/build"
	"flotilla.dev/flotilla/fleet/internal/review"
	"flotilla.dev/flotilla/fleet/internal/sensitive"
	"flotilla.dev/flotilla/fleet/internal/workload"
)

// Diff returns what a sync would change. revisions is empty, or has one entry a source; without
// them it is the app's release, or else its sources as they are now.
func Diff(ctx context.Context, ancestry review.Ancestry, cluster *clusters.Cluster, app *v1alpha1.FleetApp, revisions []string) ([]clusters.ObjectDiff, error) {
	work := desired.Completion{Hub: ancestry.Live, Key: ancestry.Key, Renderer: ancestry.Renderer, Cluster: cluster, App: app}
	if err := work.RefuseDiscovered(ctx); err != nil {
		return nil, err
	}
	return diff(ctx, work, ancestry, revisions)
}

// Diff is for a user who lacks the cluster's credentials: it reads no more than the app's project allows.
func (c *Controller) Diff(ctx context.Context, cluster *clusters.Cluster, grant *project.Grant, app *v1alpha1.FleetApp) ([]clusters.ObjectDiff, error) {
	o := c.options
	work := desired.Completion{Hub: o.Hub.Live, Key: o.Hub.DigestKey, Renderer: o.Renderer, Cluster: cluster, App: app}
	c.placement.Confine(&work.Subject, grant)
	return diff(ctx, work, review.AncestryOn(o.Hub, o.Renderer), nil)
}

func diff(ctx context.Context, work desired.Completion, ancestry review.Ancestry, revisions []string) ([]clusters.ObjectDiff, error) {
	app, subject := work.App, &work.Subject
	err := decide.CheckRevisionCount(&app.Spec, revisions)
	if err != nil {
		return nil, err
	}
	if release := app.Spec.Release; release != nil && len(release.Revisions) > 0 && len(revisions) == 0 {
		work.Pins = release.Revisions
	} else if work.Pins, err = work.Renderer.Resolve(ctx, decide.WithRevisions(app, revisions), time.Now()); err != nil {
		return nil, err
	}
	subject.Name, subject.UID, subject.Spec, subject.Annotations, subject.Inventory = index.Key(app).String(), app.UID, &app.Spec, app.Annotations, app.Status.Inventory
	work.Caps = render.Capabilities{KubeVersion: work.Cluster.State().Version, APIVersions: work.Cluster.APIVersions()}
	work.Ledger, work.Request = app.Status.Ledger, &v1alpha1.Operation{}
	t, err := work.Target(ctx)
	if err != nil {
		return nil, err
	}
	diffs, err := t.Diff(ctx, work.Cluster, *subject)
	if err != nil {
		return nil, fmt.Errorf("ask the app's cluster for a dry run: %w", err)
	}
	reads, err := work.Renderer.Inspect(ctx, app, work.Pins)
	if err != nil {
		return nil, err
	}
	var live []v1alpha1.ObjectRef
	for _, d := range diffs {
		if d.Live != nil {
			live = append(live, d.Ref)
		}
	}
	earlier, err := sensitive.Load(ctx, work.Hub, work.Key, app, live...)
	if err != nil {
		return nil, err
	}
	above, redactEarlier := ancestry.Of(ctx, app), build.Redactor(earlier.Values)
	inClear, inherited := review.InClear(ctx, app, reads, above), above.Redact
	if above != nil {
		inherited = above.Mask(ctx, app)
	}
	mask := func(text string) string { return above.Redact(t.Redact(redactEarlier(text))) }
	for i := range diffs {
		// The cluster may still hold what an earlier render decrypted.
		if diffs[i].Problem = inherited(mask(diffs[i].Problem)); reads.Decrypts || reads.Runs || earlier.Anywhere || above != nil {
			workload.MaskDiff(&diffs[i], mask, inClear)
		}
	}
	return diffs, nil
}
