package decide

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/release"
)

func namedSet(name string, age time.Duration) *v1alpha1.FleetSet {
	set := &v1alpha1.FleetSet{}
	set.Name, set.UID, set.CreationTimestamp = name, types.UID(name), metav1.NewTime(time.Unix(1e9, 0).Add(-age))
	return set
}

func wantKept(t *testing.T, name string, got keptBy, want string) {
	t.Helper()
	if (got.why == "") != (want == "") || !strings.Contains(got.why, want) {
		t.Errorf("%s: got %q, want %q", name, got.why, want)
	}
}

func TestAnAppStaysWhileASiblingMayStillTakeItsObjects(t *testing.T) {
	var steps []v1alpha1.Step
	for _, env := range []string{"dev", "prod"} {
		steps = append(steps, v1alpha1.Step{Name: env, MatchExpressions: []v1alpha1.MatchExpression{{Key: "env", Operator: "In", Values: []string{env}}}})
	}
	leaving := &v1alpha1.AppSummary{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"env": "dev"}}}
	unreleased := func(s *sibling) { s.app.Spec.Release, s.app.Status.Renderer = &v1alpha1.AppRelease{}, "" }
	for name, c := range map[string]struct {
		edit func(*sibling)
		want string
	}{
		"rendered":               {func(*sibling) {}, ""},
		"not made":               {func(s *sibling) { s.app = nil }, "does not exist yet"},
		"of another project":     {func(s *sibling) { s.app, s.record.Spec.Project = nil, "other" }, ""},
		"on the old release":     {func(s *sibling) { s.record.Digest = "newer" }, "has yet to get the release"},
		"pinned":                 {func(s *sibling) { s.record.Digest, s.pinned = "newer", true }, ""},
		"reported for another":   {func(s *sibling) { s.app.Generation++ }, "has yet to be seen"},
		"with a typo":            {func(s *sibling) { s.app.Status.Renderer = "" }, "has not been rendered"},
		"waiting in this step":   {unreleased, "has yet to get the release"},
		"waiting in a later one": {func(s *sibling) { unreleased(s); s.record.Labels["env"] = "prod" }, ""},
	} {
		s := sibling{
			record: &release.App{Name: "new", Digest: "d", Labels: map[string]string{"env": "dev"}},
			app:    &v1alpha1.AppSummary{Spec: v1alpha1.FleetAppSpec{Release: &v1alpha1.AppRelease{Name: "r2", Digest: "d"}}, Status: v1alpha1.AppSummaryStatus{Renderer: "build"}},
		}
		c.edit(&s)
		wantKept(t, name, awaitedSibling(leaving, []sibling{s}, steps), c.want)
	}
}

func TestNoAppGoesWhileAnotherSetMayStillGenerateIt(t *testing.T) {
	type neighbour struct {
		*v1alpha1.FleetSet
		apps int
	}
	commit := func(digit string) []v1alpha1.ResolvedRevision {
		return []v1alpha1.ResolvedRevision{{RepoURL: "repo", TargetRevision: "main", Revision: strings.Repeat(digit, 40)}}
	}
	broken := func(n *neighbour) { n.Status = v1alpha1.FleetSetStatus{Phase: v1alpha1.RolloutError} }
	for name, c := range map[string]struct {
		edit func(*neighbour)
		want string
	}{
		"settled":                {func(*neighbour) {}, ""},
		"edited":                 {func(n *neighbour) { n.Generation++ }, "has yet to read its spec"},
		"of another project":     {func(n *neighbour) { n.Generation++; n.Spec.Template.Spec.Project = "other" }, ""},
		"being deleted":          {func(n *neighbour) { n.Generation++; n.DeletionTimestamp = &metav1.Time{} }, ""},
		"new, with a typo":       {broken, "gives no release"},
		"broken long ago":        {func(n *neighbour) { broken(n); n.CreationTimestamp = namedSet("", time.Hour).CreationTimestamp }, ""},
		"ahead of the app cache": {func(n *neighbour) { n.apps = 1 }, "is still making its apps"},
		"at an older commit":     {func(n *neighbour) { n.Status.Revisions = commit("a") }, "has yet to read revision bbb"},
		"with a list alone":      {func(n *neighbour) { n.Status.Revisions, n.Spec.Generators = commit("a"), nil }, ""},
		"at a later commit": {func(n *neighbour) {
			n.Status.Revisions, n.Status.Ancestry = commit("c"), []v1alpha1.Ancestry{{Commits: []string{"cccccccccccc", "bbbbbbbbbbbb"}}}
		}, ""},
	} {
		other := neighbour{namedSet("other", 0), 2}
		other.Spec.Template.Metadata.Name = "app"
		other.Spec.Generators = []v1alpha1.Generator{{Git: &v1alpha1.GitGenerator{RepoURL: "repo"}}}
		other.Status = v1alpha1.FleetSetStatus{LatestRelease: "r1", Apps: 2, Revisions: commit("b")}
		c.edit(&other)
		kept := awaitedSet(namedSet("own", time.Minute), commit("b"), other.FleetSet, func() int { return other.apps }, &Requeue{})
		wantKept(t, name, kept, c.want)
	}
}

func TestALeavingAppCostsNoListOfASetAtRest(t *testing.T) {
	other := namedSet("other", 0)
	other.Status = v1alpha1.FleetSetStatus{LatestRelease: "r1", Apps: 2, Proved: 2}
	made := func() int {
		t.Error("the other set's apps are listed")
		return 2
	}
	wantKept(t, "at rest", awaitedSet(namedSet("own", time.Minute), nil, other, made, &Requeue{}), "")
}
