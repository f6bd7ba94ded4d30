package app

import (
	"fmt"
	"slices"
	"strings"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/render"
)

// noteRenderer records that this build gives the deployed render from the present inputs.
func (p *pass) noteRenderer() {
	if t := p.target; t != nil {
		operation.Reproduced(&p.progress, t.Digests, render.Build())
	}
}

// unprovedRenderer says so if a set's app has yet to deploy its release, and the earlier steps have
// proved only what other builds render. The set cannot rule that out: a cluster may change hands.
func unprovedRenderer(app *v1alpha1.FleetApp, build string) *problem {
	proved, release := app.Annotations[v1alpha1.AnnotationProvedRenderers], app.Spec.Release
	if proved == "" || release == nil || release.Digest == app.Status.SyncedDigest || slices.Contains(strings.Split(proved, ","), build) {
		return nil
	}
	return &problem{v1alpha1.ReasonUnprovedRenderer, fmt.Sprintf(
		"the earlier steps have proved release %s as build %s of flotilla renders it, and build %s serves this cluster; it is deployed once they have proved that too", release.Name, proved, build)}
}

// renderChanged says so if another build of flotilla deployed these same inputs, and this one
// renders them differently. That is a pending change, which no automated sync applies.
func (p *pass) renderChanged() *problem {
	t, ledger, release := p.target, &p.progress.Ledger, p.app.Spec.Release
	if t == nil || ledger.Deployed == "" || ledger.Deployed == t.Output || ledger.RenderedBy == render.Build() {
		return nil
	}
	if t.Inputs != ledger.RenderedFrom && (release == nil || release.Digest != p.app.Status.SyncedDigest) {
		return nil
	}
	const cause = "this version of flotilla renders the deployed revision differently (flotilla app diff %s); "
	if release != nil {
		return &problem{v1alpha1.ReasonRenderChanged, fmt.Sprintf(cause+"its set makes a release of that once all its clusters are served by one version", p.app.Name)}
	}
	return &problem{v1alpha1.ReasonRenderChanged, fmt.Sprintf(cause+"that is applied with the next change, or by flotilla app sync %[1]s", p.app.Name)}
}
