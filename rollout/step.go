package rollout

import (
	"slices"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
)

const maxWaivedNames = 10

// member is an app in its step.
type member struct {
	*Target
	app *App
	// given: the app needs no write for the release, whichever one it names. changed: it has yet to get the release's digest.
	given, changed bool
	// affected: the release gives the app something other than the last completed one did.
	affected bool
	waived   bool
	// kept: what the release would give the app has been rolled back or aborted.
	kept bool
}

func (m member) steady() bool { return !m.changed && m.app.State == Healthy }
func (m member) proved() bool { return m.given && m.app.State == Healthy && m.app.Confirmed }

// needsName: the app must be told of a release that does not change it. One that has yet to prove what it
// has must, because a reader whose copy of it lags would take its earlier proof for this release's.
func (m member) needsName(step string) bool {
	return m.app.Rename || m.app.Unpinned || m.app.Step != step || m.affected && m.app.State != Healthy
}

// down: the app has the release's digest, and has failed or is out of reach.
func (m member) down() bool {
	return !m.changed && (m.app.State == Failed || m.app.State == Unreachable)
}

// unsettled: the app has some release, this or an older one, and is not healthy on it.
func (m member) unsettled() bool { return m.app.Release != "" && m.app.State != Healthy }

// leaver is an app in the step that is to delete it.
type leaver struct {
	Leaver
	// kept: its deletion has been rolled back or aborted.
	kept bool
}

// step is one step's apps and memory.
type step struct {
	spec   *v1alpha1.Step
	status *v1alpha1.StepStatus
	// apps hold the gate; joiners do not.
	apps, joiners []member
	pinned        []string
	leaving       []leaver
	// toDelete counts the leavers that wait for the step's gates, and unselected those of them that no step selects.
	toDelete, unselected int
	// guards holds the step itself and those that its approval guards.
	guards []*step
	// kept counts the apps and leavers that status.KeptBack holds.
	kept int
	// renderers are the builds that the earlier steps have proved.
	renderers []string
	// Counts of apps.
	changed, steady, proved, waived int
	// fallback is the release for a cluster that joins, or empty.
	fallback string
	skipped  bool

	// measure and wake are the step's part of the Decision.
	measure []Measurement
	wake    time.Time
}

func (s *step) wakeAt(t time.Time) {
	if s.wake.IsZero() || t.Before(s.wake) {
		s.wake = t
	}
}

// align returns one status for each step. What is remembered of a step follows its selector.
func align(specs []v1alpha1.Step, remembered []v1alpha1.StepStatus) []v1alpha1.StepStatus {
	statuses, left := make([]v1alpha1.StepStatus, len(specs)), slices.Clone(remembered)
	for i := range specs {
		status, selector := &statuses[i], selectorText(specs[i].MatchExpressions)
		if j := slices.IndexFunc(left, func(r v1alpha1.StepStatus) bool { return r.Selector == selector }); j >= 0 {
			*status = left[j]
			left = slices.Delete(left, j, j+1)
		}
		status.Name, status.Selector = specs[i].Name, selector
	}
	// An edit of a selector is no retry.
	for _, edited := range left {
		if i := slices.IndexFunc(statuses, func(s v1alpha1.StepStatus) bool { return s.Name == edited.Name }); i >= 0 && statuses[i].KeptBack == nil {
			statuses[i].KeptBack, statuses[i].Spared = edited.KeptBack, edited.Spared
		}
	}
	return statuses
}

// sortApps puts each app of the set's release in its step, and names those that no step selects.
func sortApps(in *Input, set *v1alpha1.FleetSetStatus) (steps []*step, unmatched []string) {
	specs := Steps(in.Strategy)
	set.Steps = align(specs, set.Steps)
	for i := range specs {
		steps = append(steps, &step{spec: &specs[i], status: &set.Steps[i], skipped: set.Steps[i].Skipped != nil})
	}

	targets, completed := in.Releases[set.Release], in.Releases[set.CompletedRelease]
	set.Apps, set.Proved = int32(len(targets)), 0
	states := make([]App, len(targets))
	for i := range targets {
		target, app := &targets[i], &states[i]
		index := StepOf(specs, target.Labels)
		if index < 0 {
			unmatched = append(unmatched, target.Name)
			continue
		}
		*app = in.Apps[target.Name]
		if app.Pinned {
			steps[index].pinned = append(steps[index].pinned, target.Name)
			continue
		}
		m := member{Target: target, app: app, changed: app.Digest != target.Digest}
		if m.changed && app.HeldBy == "" {
			app.HeldBy = in.Dependencies.Hold(app.Cluster, app.Release == "" && target.Joined)
		}
		for len(completed) > 0 && completed[0].Name < target.Name {
			completed = completed[1:]
		}
		m.affected = m.changed || len(completed) == 0 || completed[0].Name != target.Name || completed[0].Digest != target.Digest
		m.given = !m.changed && (app.Release == set.Release || !m.needsName(specs[index].Name))
		if s := steps[index]; target.Joined && in.Strategy.Rolling() {
			s.joiners = append(s.joiners, m)
		} else {
			s.apps = append(s.apps, m)
		}
	}
	earlierCompleted := true
	for i, s := range steps {
		// A step that has completed nothing borrows the set's last release, unless that would pass
		// an earlier step or an approval by.
		if s.fallback = s.status.CompletedRelease; s.fallback == "" && earlierCompleted && !needsApproval(s.spec) {
			s.fallback = set.CompletedRelease
		}
		s.count()
		s.guards = steps[i:guardsUpTo(specs, i, s.status.Apps > 0)]
		earlierCompleted = earlierCompleted && (len(s.apps)+len(s.pinned) == 0 || s.status.CompletedRelease != "")
		s.status.HadApps = in.Strategy.Rolling() && !in.SetDeleted && (s.status.HadApps || len(s.apps) > 0)
	}
	voidWidenedApprovals(steps, in.Status.Steps)
	return steps, unmatched
}

func (s *step) count() {
	// No gate passes on nothing: where there are only joiners, they hold it.
	if len(s.apps) == 0 || s.fallback == "" {
		s.apps, s.joiners = append(s.apps, s.joiners...), nil
	}
	status := s.status
	status.Apps, status.Updated, status.Proved, status.Failed, status.Waived = int32(len(s.pinned)), 0, 0, 0, nil
	for _, members := range [][]member{s.apps, s.joiners} {
		for _, m := range members {
			status.Apps++
			status.Updated += int32(one(m.given))
			status.Proved += int32(one(m.proved()))
			status.Failed += int32(one(!m.changed && m.app.State == Failed))
		}
	}
	down := countOf(s.apps, member.down)
	// Apps are excused all together or not at all, and never the whole step.
	excused := s.spec.MaxFailures != nil && down <= share(*s.spec.MaxFailures, len(s.apps), 0) && down < len(s.apps)
	for i := range s.apps {
		m := &s.apps[i]
		if m.waived = excused && m.down(); m.waived && len(status.Waived) < maxWaivedNames {
			status.Waived = append(status.Waived, m.Name)
		}
		s.changed += one(m.changed)
		s.steady += one(m.steady())
		s.proved += one(m.proved())
		s.waived += one(m.waived)
	}
	if s.changed > 0 || len(s.apps) == 0 || s.skipped {
		status.Renderers = nil
	}
}

// healthy: every app runs what the release gives it and works, or is excused.
func (s *step) healthy() bool { return s.steady+s.waived == len(s.apps) }

// lost: the step had apps, and has none.
func (s *step) lost() bool { return s.status.HadApps && len(s.apps) == 0 }

// hasWork: the step has apps to change or to delete.
func (s *step) hasWork() bool { return s.changed > 0 || s.toDelete > 0 }

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}

func countOf(members []member, is func(member) bool) (n int) {
	for _, m := range members {
		n += one(is(m))
	}
	return n
}

func first(members []member, is func(member) bool) (member, bool) {
	if i := slices.IndexFunc(members, is); i >= 0 {
		return members[i], true
	}
	return member{}, false
}
