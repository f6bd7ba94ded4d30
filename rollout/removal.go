package rollout

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// sortLeavers puts each app that is to be deleted in its step. One whose deletion removes nothing from
// a cluster waits for no step.
func (p *pass) sortLeavers() {
	current := p.in.Releases[p.Status.Release]
	leavers := slices.DeleteFunc(slices.Clone(p.in.Leaving), func(l Leaver) bool { return find(current, l.Name) != nil })
	p.guard(leavers)
	for _, l := range leavers {
		if !l.Deleting && (!l.Deployed || l.Unregistered) {
			if !p.guarded && p.in.HoldDeletions == "" {
				p.Delete = append(p.Delete, l.Name)
			}
			continue
		}
		// An edit of the selectors must not take an app out from behind its gates.
		index := max(StepOf(p.specs, l.Labels), slices.IndexFunc(p.specs, func(s v1alpha1.Step) bool { return s.Name == l.Step }))
		stray := index < 0
		if stray {
			index = len(p.steps) - 1
		}
		s := p.steps[index]
		s.leaving = append(s.leaving, leaver{Leaver: l})
		if !l.Deleting && !p.guarded {
			s.doomed, s.strays = s.doomed+1, s.strays+one(stray)
		}
	}
	p.noteLeavers()
}

// noteLeavers lists the leavers in the status. One that the status did not have is news to whoever
// approved or skipped a step before, so their word does not cover it.
func (p *pass) noteLeavers() {
	before, hash := p.Status.Removal, sha256.New()
	sameRoster := before != nil && before.Roster == p.in.Roster
	leaving, news := false, false
	for i, s := range p.steps {
		if s.hasNewLeaver(sameRoster) {
			news = true
			p.limitWaivers(i)
		}
		s.status.Leaving, s.status.LeavingApps = int32(len(s.leaving)), nil
		for _, l := range s.leaving {
			if fmt.Fprintln(hash, l.Name); len(s.status.LeavingApps) < maxNames {
				s.status.LeavingApps = append(s.status.LeavingApps, l.Name)
			}
			leaving = true
		}
	}
	switch {
	case !leaving:
		p.Status.Removal = nil
	case news || before == nil:
		p.Status.Removal = &v1alpha1.Removal{ID: fmt.Sprintf("%.5x", hash.Sum(nil)), Since: metav1.NewTime(p.in.Now.Truncate(time.Second)), Roster: p.in.Roster}
	default:
		before.Roster = p.in.Roster
	}
}

// hasNewLeaver compares the step's leavers with those in its status. Where that names only some,
// none is new as long as the same apps remain and there are no more leavers than before.
func (s *step) hasNewLeaver(sameRoster bool) bool {
	if known := int(s.status.Leaving); sameRoster && known > len(s.status.LeavingApps) && len(s.leaving) <= known {
		return false
	}
	return slices.ContainsFunc(s.leaving, func(l leaver) bool { return !l.Deleting && !slices.Contains(s.status.LeavingApps, l.Name) })
}

// limitWaivers keeps the approvals and the skip that have been given from covering a step's new leavers.
func (p *pass) limitWaivers(index int) {
	own := p.steps[index]
	// An approval that names no release is from a version that listed no leavers. It covers those
	// that its own release has dropped, and which the release before therefore still holds.
	dropped := !slices.ContainsFunc(own.leaving, func(l leaver) bool { return find(p.in.Releases[p.Status.CompletedRelease], l.Name) == nil })
	for i, s := range p.steps[:index+1] {
		if a := s.status.Approved; a != nil && index < p.guardsUpTo(i) && (a.Release != "" || !dropped) {
			a.Partial = true
		}
	}
	own.status.Skipped, own.skipped = nil, false
}

// remove deletes the leavers of a step whose gates are open, as far as the order and maxUpdate allow.
func (p *pass) remove(index int) {
	s := p.steps[index]
	if p.guarded || p.in.HoldDeletions != "" || slices.ContainsFunc(p.deleteBefore(index), func(s *step) bool { return len(s.leaving) > 0 }) {
		return
	}
	room := s.limit(len(s.apps) + len(s.leaving))
	for _, l := range s.leaving {
		room -= one(l.Deleting)
	}
	for i := range s.leaving {
		if l := &s.leaving[i]; room > 0 && !l.Deleting && !l.kept && l.HeldBy == "" && l.Awaits == "" {
			p.Delete, l.Deleting, room = append(p.Delete, l.Name), true, room-1
		}
	}
}

// deleteBefore returns the steps whose leavers must be gone before a step's are deleted.
func (p *pass) deleteBefore(index int) []*step {
	if p.in.Strategy != nil && p.in.Strategy.DeletionOrder == v1alpha1.DeleteReverse {
		return p.steps[index+1:]
	}
	return p.steps[:index]
}

// leaving returns what holds a step's own leavers once its gates are open, or nil if only other steps' do.
func (p *pass) leaving(s *step) *wait {
	firstThat := func(is func(leaver) bool) *leaver {
		if i := slices.IndexFunc(s.leaving, is); i >= 0 {
			return &s.leaving[i]
		}
		return nil
	}
	if l := cmp.Or(firstThat(func(l leaver) bool { return l.Stuck }), firstThat(func(l leaver) bool { return l.Deleting })); l != nil {
		message := fmt.Sprintf("app %s is being deleted: %s", l.Name, cmp.Or(l.Cause, "no status yet"))
		return &wait{reason: v1alpha1.WaitAppDeleting, app: l.Name, message: message, blocked: l.Stuck, own: true}
	}
	if firstThat(func(l leaver) bool { return l.kept }) != nil {
		return s.keptBack()
	}
	if l := firstThat(func(l leaver) bool { return cmp.Or(l.HeldBy, l.Awaits, p.in.HoldDeletions) != "" }); l != nil {
		message := fmt.Sprintf("app %s is not deleted yet: %s", l.Name, cmp.Or(l.HeldBy, l.Awaits, p.in.HoldDeletions))
		return &wait{reason: v1alpha1.WaitDeletionHeld, app: l.Name, message: message, blocked: l.HeldBy != "", own: true}
	}
	return nil
}

// waitForLeavers keeps a step from reading as done, and the set too, until its leavers are gone.
func (p *pass) waitForLeavers() {
	for i, s := range p.steps {
		if len(s.leaving) == 0 || !s.status.Phase.Passed() {
			continue
		}
		s.status.Phase = v1alpha1.StepProgressing
		w := p.leaving(s)
		if p.guarded || w != nil && w.blocked {
			s.status.Phase = v1alpha1.StepBlocked
		}
		// A deletion that waits for its turn is not the cause of anything.
		if waitsItsTurn := slices.ContainsFunc(p.deleteBefore(i), func(s *step) bool { return len(s.leaving) > 0 }); w != nil && !waitsItsTurn && p.Status.WaitingFor == nil {
			p.waitFor(i, w)
		}
	}
	// A skipped step need not pass for the release to complete, and its leavers may be all that is left.
	for i, s := range p.steps {
		if w := p.leaving(s); w != nil && p.Status.WaitingFor == nil {
			p.waitFor(i, w)
		}
	}
}

// wouldDelete ends the message of a gate behind which steps have apps to delete.
func wouldDelete(steps ...*step) string {
	var names []string
	for _, s := range steps {
		for _, l := range s.leaving {
			if s.doomed > 0 && !l.Deleting {
				names = append(names, l.Name)
			}
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "; it would delete " + some(names)
}
