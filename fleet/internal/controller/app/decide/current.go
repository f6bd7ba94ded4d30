package decide

import (
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/parent"
	"flotilla.dev/flotilla/rollout"
)

// CurrentStatus returns an app's status as people are shown it. A release or a commit that changes nothing for
// an app is not written to it, and yet the app is at that release and commit. set may be nil.
func CurrentStatus(app *v1alpha1.FleetApp, set *v1alpha1.FleetSet) v1alpha1.FleetAppStatus {
	status, given := app.Status, app.Spec.Release
	if set == nil || given == nil || status.ObservedGeneration != app.Generation || !rollout.HasRelease(&set.Status, app.Name, given.Name) {
		return status
	}
	status.Release = set.Status.Release
	revision, revisions := DisplayRevisions(&app.Spec, given.Revisions)
	if set.Status.Release != set.Status.LatestRelease || revision != status.Sync.Revision || !slices.Equal(revisions, status.Sync.Revisions) {
		return status
	}
	var newest []string
	for _, r := range parent.AsSetReads(parent.Resolved(&app.Spec, given.Revisions), &set.Status) {
		newest = append(newest, r.Revision)
	}
	status.Sync.Revision, status.Sync.Revisions = DisplayRevisions(&app.Spec, newest)
	return status
}
