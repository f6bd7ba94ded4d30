package parent

import (
	"strings"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
)

const repo = "https://git.example.com/apps"

func at(commit string) []v1alpha1.ResolvedRevision {
	return []v1alpha1.ResolvedRevision{{RepoURL: repo, TargetRevision: "main", Revision: commit}}
}

func parentApp(applied *v1alpha1.AppliedRevisions) *v1alpha1.FleetApp {
	app := &v1alpha1.FleetApp{Spec: v1alpha1.FleetAppSpec{Source: &v1alpha1.Source{RepoURL: repo + ".git", TargetRevision: "refs/heads/main"}}}
	app.Namespace, app.Name, app.Status.Applied = "hub", "root", applied
	return app
}

func TestAChildReadsTheCommitThatGoesWithItsManifest(t *testing.T) {
	const child = "FleetSet/hub/web"
	type applied = v1alpha1.AppliedRevisions
	onA := &v1alpha1.Parent{App: "hub/root", Operation: 1, Revisions: at("a")}
	onC := &v1alpha1.Parent{App: "hub/root", Operation: 1, Revisions: at("c"), Released: at("a")}
	for name, c := range map[string]struct {
		applied *applied
		facts
		// release is the parent's, of a set whose newest is r2 and which has read commit c.
		release string
		// want is the commit and then those that are pending, or "?".
		want string
	}{
		"the operation wrote it":             {applied: &applied{Operation: 2, Revisions: at("b")}, facts: facts{marked: 2, last: onA}, want: "b"},
		"the operation has not got there":    {applied: &applied{Operation: 2, Revisions: at("b")}, facts: facts{marked: 1, last: onA}, want: "a b"},
		"its wave needed no write":           {applied: &applied{Operation: 2, Revisions: at("b"), Reached: []string{child}}, facts: facts{marked: 1, last: onA}, want: "b"},
		"all is applied":                     {applied: &applied{Operation: 2, Revisions: at("b"), Whole: true}, facts: facts{marked: 1, last: onA}, want: "b"},
		"a manual parent is behind":          {applied: &applied{Operation: 1, Revisions: at("a"), Whole: true, Pending: []string{"b"}}, facts: facts{marked: 1, last: onA}, want: "a b"},
		"it missed the operation that wrote": {applied: &applied{Operation: 3, Revisions: at("c")}, facts: facts{marked: 2, last: onA}, want: "?"},
		"an upgrade leaves it where it is":   {facts: facts{marked: 1, read: at("b")}, want: "b"},
		"another parent's word is none":      {applied: &applied{Operation: 2, Revisions: at("b")}, facts: facts{marked: 1, last: &v1alpha1.Parent{App: "hub/old", Operation: 9}}, want: "?"},
		"the parent's set has read on":       {applied: &applied{Operation: 1, Revisions: at("a"), Whole: true}, facts: facts{marked: 1, last: onA}, release: "r2", want: "c"},
		"the parent waits for its step":      {applied: &applied{Operation: 1, Revisions: at("a"), Whole: true}, facts: facts{marked: 1, last: onA}, release: "r1", want: "a c"},
		"it does not go back meanwhile":      {applied: &applied{Operation: 1, Revisions: at("a"), Whole: true}, facts: facts{marked: 1, last: onC}, release: "r1", want: "c"},
	} {
		f := c.facts
		f.child, f.parent = child, parentApp(c.applied).Summary()
		if c.release != "" {
			f.parent.Spec.Release = &v1alpha1.AppRelease{Name: c.release, Revisions: []string{"a"}}
			f.parentSet = &v1alpha1.FleetSetStatus{LatestRelease: "r2", Revisions: at("c")}
		}
		got := "?"
		if p := follow(f); p != nil {
			got = strings.Join(append([]string{p.Revisions[0].Revision}, p.Pending...), " ")
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAParentCountsAsAppliedOnlyWhatAnOperationWorksOn(t *testing.T) {
	first := &v1alpha1.OperationState{Number: 1, Pins: []string{"a"}}
	dryRun := &v1alpha1.OperationState{Number: 2, Pins: []string{"b"}, Operation: v1alpha1.Operation{Sync: &v1alpha1.SyncOperation{DryRun: true}}}
	for name, c := range map[string]struct {
		op     *v1alpha1.OperationState
		newest *Render
		want   string
	}{
		"the same render":            {first, &Render{Pins: []string{"b"}, Deployed: true}, "b"},
		"a fix beside a failed sync": {first, &Render{Pins: []string{"b"}, Attempted: true}, "b"},
		"another render":             {first, &Render{Pins: []string{"b"}}, "a b"},
		"unread sources":             {first, nil, "a"},
		"a dry run":                  {dryRun, &Render{Pins: []string{"b"}, Attempted: true}, "a b"},
		"a sync of a named revision": {&v1alpha1.OperationState{Number: 2, Pins: []string{"c"}}, &Render{Pins: []string{"b"}}, "c b"},
	} {
		app := parentApp(&v1alpha1.AppliedRevisions{Operation: 1, Revisions: at("a"), Whole: true})
		app.Status.OperationState = first
		applied := Applied(app, c.op, c.newest)
		if got := strings.Join(append([]string{applied.Revisions[0].Revision}, applied.Pending...), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWavesDoNotOutliveTheirOperation(t *testing.T) {
	const child = "FleetSet/hub/web"
	app := parentApp(&v1alpha1.AppliedRevisions{Operation: 1, Revisions: at("a"), Waves: map[string]int32{child: 1}})
	app.Status.OperationState = &v1alpha1.OperationState{Number: 1, Pins: []string{"a"}}
	for op, want := range map[*v1alpha1.OperationState]int32{app.Status.OperationState: 1, {Number: 2, Pins: []string{"b"}}: 0} {
		if got := Applied(app, op, nil).Waves[child]; got != want {
			t.Errorf("operation %d, with no render: wave %d, want %d", op.Number, got, want)
		}
	}
}
