package decide

import (
	"strings"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestAnUnchangedAppAcceptsARequestForItsSetsCommit(t *testing.T) {
	own, released, newest := strings.Repeat("a", 40), strings.Repeat("b", 40), strings.Repeat("c", 40)
	const repo = "https://git.example/shop"
	for name, c := range map[string]struct {
		change   func(*v1alpha1.FleetSetStatus)
		accepted string
	}{
		"unchanged":             {func(*v1alpha1.FleetSetStatus) {}, "abc"},
		"a newer release waits": {func(s *v1alpha1.FleetSetStatus) { s.LatestRelease = "r3" }, "ab"},
		"its change waits":      {func(s *v1alpha1.FleetSetStatus) { s.UnchangedApps = nil }, "a"},
	} {
		set := &v1alpha1.FleetSet{Status: v1alpha1.FleetSetStatus{
			Release: "r2", LatestRelease: "r2", UnchangedApps: [][]byte{{0xff}},
			Revisions: []v1alpha1.ResolvedRevision{{RepoURL: repo, TargetRevision: "main", Revision: newest}},
			History:   []v1alpha1.ReleaseRecord{{Name: "r2", Revisions: []string{released}}},
		}}
		c.change(&set.Status)
		for _, revision := range []string{own, released, newest, newest[:7], strings.Repeat("d", 40)} {
			s := newState()
			// A request raises the generation, so the status is behind.
			s.App.Generation++
			s.App.Spec.Source = &v1alpha1.Source{RepoURL: repo, TargetRevision: "main", Path: "web"}
			s.App.Spec.Release = &v1alpha1.AppRelease{Name: "r1", Digest: "d1", Revisions: []string{own}}
			s.App.Operation = &v1alpha1.Operation{Sync: &v1alpha1.SyncOperation{Revision: revision}}
			err := Refusal(s, set, nil, nil)
			if want := strings.Contains(c.accepted, revision[:1]); (err == nil) != want || err != nil && !strings.Contains(err.Error(), own) {
				t.Errorf("%s: a request for %s gets %v", name, revision, err)
			}
			if s.App.Operation.Sync.Revision != revision {
				t.Errorf("%s: the request for %s was changed", name, revision)
			}
		}
	}
}
