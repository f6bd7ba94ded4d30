package rollout

import (
	"cmp"
	"fmt"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// A step's content is what a release gives the step's apps. What people and gates have said about a
// step is about that content, so it passes from one release to the next while the content is the same.

// difference is how two releases differ in one step.
type difference struct {
	// gives: some app gets something that it did not. drops: some app is no longer there.
	gives, drops bool
}

func (d difference) any() bool { return d.gives || d.drops }

// compare returns the difference in each step. All differ from a release that is not stored.
func compare(in *Input, specs []v1alpha1.Step, from, to string) []difference {
	differences := make([]difference, len(specs))
	before, stored := in.Releases[from]
	if !stored {
		return slices.Repeat([]difference{{gives: true}}, len(specs))
	}
	after := in.Releases[to]
	for len(before) > 0 || len(after) > 0 {
		var was, is *Target
		switch {
		case len(after) == 0 || len(before) > 0 && before[0].Name < after[0].Name:
			was, before = &before[0], before[1:]
		case len(before) == 0 || after[0].Name < before[0].Name:
			is, after = &after[0], after[1:]
		default:
			was, is, before, after = &before[0], &after[0], before[1:], after[1:]
		}
		if was != nil && is != nil && was.Digest == is.Digest {
			continue
		}
		step := -1
		if is != nil {
			if step = StepOf(specs, is.Labels); step >= 0 {
				differences[step].gives = true
			}
		}
		if was != nil {
			if former := StepOf(specs, was.Labels); former >= 0 && former != step {
				differences[former].drops = true
			}
		}
	}
	return differences
}

// advance begins the newest release, and keeps what is known of the content that it leaves alone.
func advance(in *Input, status *v1alpha1.FleetSetStatus) {
	specs, from := Steps(in.Strategy), described(status)
	status.Steps = align(specs, status.Steps)
	noteCalledOff(status)
	compared := map[string][]difference{}
	since := func(release string) []difference {
		if compared[release] == nil {
			compared[release] = compare(in, specs, release, in.Latest)
		}
		return compared[release]
	}
	differences := since(from)
	for i := range status.Steps {
		s := &status.Steps[i]
		carryApproval(s, &specs[i], from, differences[i:guardsUpTo(specs, i, s.Apps > 0)])
		if differences[i].any() {
			s.ChangedIn, s.Group = in.Latest, nil
			forgetFailure(s)
		} else if status.Rollback != nil && !s.Spared {
			s.StartedAt = nil
		}
		s.Unchanged = !since(s.CompletedRelease)[i].any()
	}
	begin(status, in.Latest)
}

// described is the release whose content the steps' approvals and failures are about.
func described(status *v1alpha1.FleetSetStatus) string {
	if status.Rollback != nil {
		return status.Rollback.From
	}
	return status.Release
}

// forgetUnlessLatest is for a move to the newest release that cannot compare it with the last.
func forgetUnlessLatest(status *v1alpha1.FleetSetStatus) {
	if described(status) == status.LatestRelease {
		return
	}
	for i := range status.Steps {
		s := &status.Steps[i]
		s.Approved, s.SameIn, s.Group, s.ChangedIn, s.Unchanged = nil, nil, nil, status.LatestRelease, false
		forgetFailure(s)
	}
}

// begin makes release the one that is rolled out, and forgets what was decided about the last by its name.
func begin(status *v1alpha1.FleetSetStatus, release string) {
	if last := record(status, status.Release); last != nil && last.Outcome == "" {
		last.Outcome = v1alpha1.OutcomeSuperseded
	}
	if next := record(status, release); next != nil && next.Outcome != v1alpha1.OutcomeCompleted {
		next.Outcome = ""
	}
	status.Release, status.Aborted, status.Rollback, status.UnchangedApps = release, nil, nil, nil
	for i := range status.Steps {
		status.Steps[i].Skipped, status.Steps[i].Spared = nil, false
	}
}

func forgetFailure(s *v1alpha1.StepStatus) {
	if s.Failure != "" {
		s.HealthySince, s.Analysis = nil, nil
	}
	s.Failure, s.StartedAt = "", nil
}

// noteCalledOff passes an abort on to the steps, and also a rollback that blames none of them.
func noteCalledOff(status *v1alpha1.FleetSetStatus) {
	var kept v1alpha1.KeptBack
	switch back := status.Rollback; {
	case status.Aborted != nil:
		kept = v1alpha1.KeptBack{Release: status.Release, Aborted: true, Record: *status.Aborted}
	case back != nil && !slices.ContainsFunc(status.Steps, func(s v1alpha1.StepStatus) bool { return s.KeptBack != nil }):
		kept = v1alpha1.KeptBack{Release: back.From, Record: back.Record}
	default:
		return
	}
	for i := range status.Steps {
		status.Steps[i].KeptBack = cmp.Or(status.Steps[i].KeptBack, new(kept))
	}
}

// keepBack finds the apps that would get what was rolled back or aborted. A change of any app frees
// the whole step, since it may be the fix. Without steps each app stands for itself.
func keepBack(in *Input, s *step) {
	if s.status.KeptBack == nil {
		return
	}
	rejected, stored := in.Releases[s.status.KeptBack.Release]
	edited := func(m member) bool {
		was := find(rejected, m.Name)
		return was != nil && was.Digest != m.Digest
	}
	if !stored || in.Strategy.Rolling() && slices.ContainsFunc(s.apps, edited) {
		s.status.KeptBack = nil
		return
	}
	for _, members := range [][]member{s.apps, s.joiners} {
		for i, m := range members {
			members[i].kept = m.changed && find(rejected, m.Name) != nil && !edited(m)
		}
	}
	isKept := func(m member) bool { return m.kept }
	s.kept = countOf(s.apps, isKept)
	for i, l := range s.leaving {
		s.leaving[i].kept = !l.Deleting && find(rejected, l.Name) == nil
		s.kept += one(s.leaving[i].kept)
	}
	// A pinned app may still meet the content, once it is unpinned. An app that the rollback could not
	// return, because the release added it, must not set off another.
	if s.kept+len(s.pinned) == 0 && !s.halted() && !slices.ContainsFunc(s.joiners, isKept) {
		s.status.KeptBack = nil
	}
}

func keptBackWait(s *step) *wait {
	kept, reason, what := s.status.KeptBack, v1alpha1.WaitRolledBack, "rolled back"
	if kept.Aborted {
		reason, what = v1alpha1.WaitAborted, "aborted"
	}
	m, found := first(s.apps, func(m member) bool { return m.kept })
	w := &wait{reason: reason, blocked: true, message: "its content is the same as in"}
	if found {
		w.app, w.message = m.Name, "app "+m.Name+" would get the same as from"
	}
	w.message += fmt.Sprintf(" release %s, which was %s%s; commit a change for it, or run flotilla rollout retry", kept.Release, what, kept.Attribution())
	return w
}

// find returns a release's app by name, or nil.
func find(targets []Target, name string) *Target {
	if i, found := slices.BinarySearchFunc(targets, name, func(t Target, name string) int { return cmp.Compare(t.Name, name) }); found {
		return &targets[i]
	}
	return nil
}

// Summary says how many apps have proved the release, and how many it has left unchanged.
func Summary(status *v1alpha1.FleetSetStatus) string {
	var unchanged int32
	for _, s := range status.Steps {
		if s.Unchanged && status.Rollback == nil {
			unchanged += s.Proved
		}
	}
	text := fmt.Sprintf("proved by %d of %d apps", status.Proved-unchanged, status.Apps)
	if unchanged > 0 {
		text += fmt.Sprintf(", %d unchanged", unchanged)
	}
	return text
}
