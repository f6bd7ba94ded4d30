package decide

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/excerpt"
)

// Blocked returns what forbids writes, whatever the cluster holds, or nil.
func Blocked(s *State) *Problem {
	app, target := s.App, s.Target()
	given, set := app.Annotations[v1alpha1.AnnotationGivenCluster], v1alpha1.SetOf(app)
	switch {
	case s.Suspended != "" && s.Comparison != nil && s.Comparison.Message != "":
		return WritesSuspended.Because("%s; %s", s.Suspended, s.Comparison.Message)
	case s.Suspended != "":
		return &Problem{WritesSuspended, s.Suspended}
	case s.edited():
		return SpecEdited.Because("the app's sources or destination have been edited; its set undoes that, or takes it through the steps")
	case given != "" && given != s.Cluster.Identity && set != "":
		return WaitingForDependencies.Because("cluster %s has been rebuilt; the app is deployed once the sets that %s depends on are healthy there", s.Cluster.DisplayName, set)
	case target != nil && target.Inputs == s.Progress.Ledger.RenderedFrom:
		// It has been deployed, so another sync of it brings nothing new but what NewRender holds.
		return nil
	}
	return cmp.Or(unprovedRenderer(app, s.Build), tooManyAtOnce(s, target))
}

// unprovedRenderer says so if a set's app has yet to deploy its release, and the earlier steps have
// proved only what other builds render. The set cannot rule that out: a cluster may change hands.
func unprovedRenderer(app *v1alpha1.FleetApp, build string) *Problem {
	proved, release := app.Annotations[v1alpha1.AnnotationProvedRenderers], app.Spec.Release
	if proved == "" || release == nil || release.Digest == app.Status.SyncedDigest || slices.Contains(strings.Split(proved, ","), build) {
		return nil
	}
	return UnprovedRenderer.Because(
		"the earlier steps have proved release %s as build %s of flotilla renders it, and build %s serves this cluster; it is deployed once they have proved that too", release.Name, proved, build)
}

// NewRender says so if another build of flotilla deployed these same inputs, and this one renders
// them differently. That is a pending change, which no automated sync applies.
func NewRender(s *State) *Problem {
	t, ledger, release := s.Target(), &s.Progress.Ledger, s.App.Spec.Release
	if t == nil || ledger.Deployed == "" || ledger.Deployed == t.Output || ledger.RenderedBy == s.Build {
		return nil
	}
	if t.Inputs != ledger.RenderedFrom && (release == nil || release.Digest != s.App.Status.SyncedDigest) {
		return nil
	}
	const cause = "this version of flotilla renders the deployed revision differently (flotilla app diff %s); "
	if release != nil {
		return RenderChanged.Because(cause+"its set makes a release of that once all its clusters are served by one version", s.App.Name)
	}
	return RenderChanged.Because(cause+"that is applied with the next change, or by flotilla app sync %[1]s", s.App.Name)
}

// NoteBuild records that this build gives the deployed render from the present inputs.
func NoteBuild(s *State) {
	if t := s.Target(); t != nil {
		operation.Reproduced(&s.Progress, t.Digests, s.Build)
	}
}

// Keeping holds an app that was told to keep what its cluster has. mayEnd says that a dry run of the
// target, given to EndKeeping, may end that.
func Keeping(s *State) (hold *Problem, mayEnd bool) {
	kept, request := s.Progress.Ledger.Kept, s.App.Operation
	if kept == "" {
		return nil, false
	}
	hold = KeepingCluster.Because("the app keeps what the cluster has until its sources change or match that; flotilla recover %s --use hub syncs it as it is", s.App.Name)
	return hold, s.Sources.Freshness == Current && (request == nil || request.Recover == "" && kept != s.Target().Inputs)
}

// EndKeeping reports whether the hold has ended. An app whose render matches the cluster is taken over
// without hooks, which have run. One whose inputs have changed syncs as usual.
func EndKeeping(s *State, dryRun *clusters.Comparison, now time.Time) bool {
	switch {
	case len(dryRun.Resources) == 0 && s.App.Operation == nil:
		Start(s, operation.StartWithoutHooks, now)
	case s.Progress.Ledger.Kept == s.Target().Inputs:
		return false
	}
	s.Progress.Ledger.Kept = ""
	return true
}

func observedOnly(c Cluster) string {
	return fmt.Sprintf("cluster %s is only observed until flotilla cutover %[1]s", c.DisplayName)
}

// Observed records what a dry run has shown in a cluster that is only observed.
func Observed(s *State, dryRun *clusters.Comparison) {
	s.Comparison, s.Held = dryRun, ObserveOnly.Because("%s; %s", dryRun.Message, observedOnly(s.Cluster))
}

// DryRun sums up a dry run of r, or its failure. Resources lists the objects that a sync would change.
func DryRun(r *Render, diffs []clusters.ObjectDiff, err error) *clusters.Comparison {
	c := &clusters.Comparison{
		Sync: v1alpha1.SyncSynced, Message: "a sync would change nothing",
		Health: v1alpha1.HealthStatus{Status: v1alpha1.HealthUnknown, Message: "health is not judged on a cluster that is only observed"},
	}
	var changes []string
	for _, d := range diffs {
		c.Resources = append(c.Resources, v1alpha1.ObjectStatus{ObjectRef: d.Ref, Status: v1alpha1.SyncOutOfSync, RequiresPruning: d.Target == nil})
		change := " would change"
		switch {
		case d.Problem != "":
			change = ": " + d.Problem
		case d.Live == nil:
			change = " would be created"
		case d.Target == nil:
			change = " would be pruned"
		}
		changes = append(changes, d.Ref.String()+change)
	}
	if err != nil {
		c.Sync, c.Message = v1alpha1.SyncUnknown, r.Redact(err.Error())
	} else if len(diffs) > 0 {
		c.Sync, c.Message = v1alpha1.SyncOutOfSync, r.Redact(excerpt.List(changes, 5))
	}
	return c
}
