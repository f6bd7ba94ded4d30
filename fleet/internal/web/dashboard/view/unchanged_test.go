package view

import (
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
)

func TestAnUnchangedAppIsShownAtItsSetsReleaseAndCommit(t *testing.T) {
	app := parse[v1alpha1.FleetApp](t, `{metadata: {name: web, ownerReferences: [{kind: FleetSet, name: shop, controller: true}]},
	  spec: {source: {repoURL: "https://git.example/shop.git", targetRevision: main}, release: {name: r2, revisions: [old]}},
	  status: {release: r2, sync: {status: Synced, revision: old}, health: {status: Healthy}}}`)
	for filters, want := range map[string]struct {
		state             State
		release, revision string
	}{
		`["/w=="]`: {Healthy, "r7", "new"},
		`["AA=="]`: {Waiting, "r2", "old"},
		`[]`:       {Waiting, "r2", "old"},
	} {
		set := parse[v1alpha1.FleetSet](t, gated, `{status: {revisions: [{repoURL: "https://git.example/shop", targetRevision: main, revision: new}], unchangedApps: `+filters+`}}`)
		w := &Snapshot{Sets: map[types.NamespacedName]*v1alpha1.FleetSet{{Name: "shop"}: set}, Clusters: destination.NewIndex(nil)}
		got := w.App(app, AppRights{})
		if got.Summary.State != want.state || got.Summary.Release != want.release || got.Release.Name != want.release ||
			got.Status.Sync.Revision != want.revision || (got.WaitingRelease != nil) != (want.state == Waiting) {
			t.Errorf("with the filters %s it is %+v at %s", filters, got.Summary, got.Status.Sync.Revision)
		}
	}
}
