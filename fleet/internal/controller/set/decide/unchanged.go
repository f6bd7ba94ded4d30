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

// Rewritten reports whether some branch, now at its revision in after, has lost the commit that it was at before.
func Rewritten(before, after []v1alpha1.ResolvedRevision, ancestry []v1alpha1.Ancestry) bool {
	history := v1alpha1.FleetSetStatus{Ancestry: ancestry}
	return slices.ContainsFunc(before, func(was v1alpha1.ResolvedRevision) bool {
		return slices.ContainsFunc(after, func(is v1alpha1.ResolvedRevision) bool {
			known := is.RepoURL == was.RepoURL && is.TargetRevision == was.TargetRevision && history.Contains(is.Revision, is.Revision)
			return known && !history.Contains(is.Revision, was.Revision)
		})
	})
}

var unreadable = []string{v1alpha1.ReasonRenderFailed, v1alpha1.ReasonSourceUnavailable, v1alpha1.ReasonUnsigned}

// atNewestRevisions returns an app at the newest revisions, if it needs them and they give it the same, or
// else nil. It needs them after a force push, and whenever it cannot read its own. That passes no gate,
// since it changes nothing that is deployed.
func atNewestRevisions(s *State, live *v1alpha1.AppSummary) *v1alpha1.FleetApp {
	if !Deployed(live) || live.DeletionTimestamp != nil {
		return nil
	}
	b, reason, given := &s.Build, readyOf(live.Status.Conditions).Reason, *live.Spec.Release
	failing := slices.Contains(unreadable, reason)
	if !failing && !b.Rewritten || live.Status.ObservedGeneration != live.Generation || BaseOf(live) != given.Name {
		return nil
	}
	newest, has := b.Readings[live.Name], live.Annotations[v1alpha1.AnnotationGiven]
	if newest.Given != has && reason == v1alpha1.ReasonUnsigned {
		// A change waits for its step. A release in between may have a key that is still trusted.
		own, _ := OwnRelease(s.Releases, live)
		if record := own.App(live.Name); record != nil {
			newest = Reading{record.Given, record.Revisions}
		}
	}
	if newest.Given != has || len(newest.Revisions) != len(given.Revisions) {
		return nil
	}
	// A commit that is still on its branch will do. If it has never rendered, no later one would.
	mayStay := !failing || reason == v1alpha1.ReasonRenderFailed && live.Status.SyncedDigest != given.Digest
	history := v1alpha1.FleetSetStatus{Ancestry: b.Ancestry}
	if slices.EqualFunc(newest.Revisions, given.Revisions, func(is, was string) bool { return is == was || mayStay && history.Contains(is, was) }) {
		return nil
	}
	app := live.WithoutStatus()
	given.Revisions, app.Spec.Release = newest.Revisions, &given
	return app
}

// awaitsRevisions reports whether an app fails to render revisions that are being replaced, which is no fault of its release.
func awaitsRevisions(s *State, app *v1alpha1.AppSummary) bool {
	replaced := app.Status.ObservedGeneration != app.Generation && app.Status.Release == releaseOf(app)
	return readyOf(app.Status.Conditions).Reason == v1alpha1.ReasonRenderFailed && (replaced || atNewestRevisions(s, app) != nil)
}
