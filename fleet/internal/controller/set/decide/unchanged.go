package decide

import (
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/release"
)

// OwnRelease returns the stored release that an app's spec comes from, or nil. That is the newest which
// gives the app the same as the one that it names.
func OwnRelease(releases Releases, app *v1alpha1.AppSummary) (*release.Release, error) {
	base := BaseOf(app)
	if base == "" || base != releaseOf(app) {
		return releases.Get(base)
	}
	return releases.Holder(app.Name, app.Annotations[v1alpha1.AnnotationGiven], base)
}

// Reading is what a build has read for one app.
type Reading struct {
	Given     string
	Revisions []string
}

// ReadingsOf returns Build.Readings.
func ReadingsOf(built *release.Release) map[string]Reading {
	readings := make(map[string]Reading, len(built.Apps))
	for i := range built.Apps {
		app := &built.Apps[i]
		readings[app.Name] = Reading{app.Given, app.Revisions}
	}
	return readings
}

var unreadable = []string{v1alpha1.ReasonRenderFailed, v1alpha1.ReasonSourceUnavailable, v1alpha1.ReasonUnsigned}

// atNewestRevisions returns an app that cannot read its revisions at the newest, if those give it the
// same, or else nil. A force push may have removed its commit, or a key been withdrawn. That passes no
// gate, since it changes nothing that is deployed.
func atNewestRevisions(b *Build, live *v1alpha1.AppSummary) *v1alpha1.FleetApp {
	reason, given := readyOf(live.Status.Conditions).Reason, *live.Spec.Release
	if !slices.Contains(unreadable, reason) || live.Status.ObservedGeneration != live.Generation || BaseOf(live) != given.Name {
		return nil
	}
	newest := b.Readings[live.Name]
	if newest.Given != live.Annotations[v1alpha1.AnnotationGiven] || len(newest.Revisions) != len(given.Revisions) {
		return nil
	}
	// What has never rendered, from a commit that is still on its branch, fails at any later one too.
	broken := reason == v1alpha1.ReasonRenderFailed && live.Status.SyncedDigest != given.Digest
	history := v1alpha1.FleetSetStatus{Ancestry: b.Ancestry}
	if slices.EqualFunc(newest.Revisions, given.Revisions, func(is, was string) bool { return is == was || broken && history.Contains(is, was) }) {
		return nil
	}
	app := live.WithoutStatus()
	given.Revisions, app.Spec.Release = newest.Revisions, &given
	return app
}
