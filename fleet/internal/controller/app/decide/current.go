package decide

import (
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/controller/parent"
	"flotilla.dev/flotilla/rollout"
)

// CurrentStatus returns an app's status as people are shown it. A release or a commit that changes nothing for
// an app is not written to it, and yet the app is at that release and commit. set may be nil.
func CurrentStatus(app *v1alpha1.FleetApp, set *v1alpha1.FleetSet) v1alpha1.FleetAppStatus {
	status, given := app.Status, app.Spec.Release
	if status.ObservedGeneration != app.Generation || !hasSetsRelease(app, set) {
		return status
	}
	status.Release = set.Status.Release
	revision, revisions := DisplayRevisions(&app.Spec, given.Revisions)
	if newest := newestRevisions(app, set); newest != nil && revision == status.Sync.Revision && slices.Equal(revisions, status.Sync.Revisions) {
		status.Sync.Revision, status.Sync.Revisions = DisplayRevisions(&app.Spec, newest)
	}
	return status
}

func hasSetsRelease(app *v1alpha1.FleetApp, set *v1alpha1.FleetSet) bool {
	return set != nil && app.Spec.Release != nil && rollout.HasRelease(&set.Status, app.Name, app.Spec.Release.Name)
}

// newestRevisions returns what a set last read for each of an app's sources, if that gives the app what it has.
func newestRevisions(app *v1alpha1.FleetApp, set *v1alpha1.FleetSet) (newest []string) {
	if !hasSetsRelease(app, set) || set.Status.Release != set.Status.LatestRelease {
		return nil
	}
	for _, r := range parent.AsSetReads(parent.Resolved(&app.Spec, app.Spec.Release.Revisions), &set.Status) {
		newest = append(newest, r.Revision)
	}
	return newest
}

// ReleaseRevisions returns those of a set's release, if that gives the app what it has. set may be nil.
func ReleaseRevisions(app *v1alpha1.FleetApp, set *v1alpha1.FleetSet) []string {
	if !hasSetsRelease(app, set) {
		return nil
	}
	for _, r := range set.Status.History {
		if r.Name == set.Status.Release {
			return r.Revisions
		}
	}
	return nil
}

// WithoutSetRevisions returns a request without the revisions at which a set, which may be nil, gives its
// app just what it has. The app's spec does not name those, so CheckRequest would refuse them.
func WithoutSetRevisions(app *v1alpha1.FleetApp, set *v1alpha1.FleetSet, request v1alpha1.Operation) v1alpha1.Operation {
	request = *request.DeepCopy()
	revisions, same := operation.Revisions(request), slices.Concat(newestRevisions(app, set), ReleaseRevisions(app, set))
	if len(revisions) == 0 || CheckRevisionCount(&app.Spec, revisions) != nil {
		return request
	}
	for i, given := range revisions {
		if slices.ContainsFunc(same, func(revision string) bool { return sameRevision(revision, given) }) {
			revisions[i] = ""
		}
	}
	if len(request.Sync.Revisions) == 0 {
		request.Sync.Revision = revisions[0]
	}
	return request
}
