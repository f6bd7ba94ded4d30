package rollout

import (
	"cmp"
	"math"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// mover gives releases to the apps of steps that are open.
type mover struct {
	in    *Input
	set   *v1alpha1.FleetSetStatus
	given []Move
}

func (v *mover) give(m member, release string) {
	v.given = append(v.given, Move{App: m.Name, Release: release})
}

// rename names the release on the few apps that need a write although it does not change them. That
// starts nothing, so it takes no slot.
func (v *mover) rename(s *step, members []member) {
	for _, m := range members {
		if !m.changed && !m.given && !v.fills(s, m) {
			v.give(m, v.set.Release)
		}
	}
}

// start gives the release to as many of an open step's apps as its limits allow.
func (v *mover) start(s *step) {
	members := s.group()
	room := math.MaxInt
	if len(s.spec.Progression) > 0 && !s.skipped {
		room = s.waveRoom(members)
	}
	// A skipped step does not wait for the apps that are down.
	v.admit(s, members, room, func(m member) bool { return m.waived || s.skipped && m.down() })
}

// admit moves up to room changed apps without putting more than maxUpdate in flight.
//
// Apps that are unsettled on an older release go first. They hold a slot already, so a release that
// replaces a broken one is never kept out by it.
func (v *mover) admit(s *step, members []member, room int, excused func(member) bool) {
	limit := s.limit(len(s.apps))
	inFlight := countOf(members, func(m member) bool { return m.unsettled() && !excused(m) })
	onRelease := countOf(members, func(m member) bool { return m.unsettled() && !excused(m) && !m.changed })
	for _, unsettled := range []bool{true, false} {
		for _, m := range members {
			if !m.changed || m.unsettled() != unsettled || v.held(s, m) {
				continue
			}
			if room <= 0 || onRelease >= limit || !unsettled && inFlight >= limit {
				return
			}
			v.give(m, v.set.Release)
			room, onRelease, inFlight = room-1, onRelease+1, inFlight+one(!unsettled)
		}
	}
}

// held: the app must wait for something outside the set. An app that is being filled as a joiner
// is held as well, so that no decision moves it twice.
func (v *mover) held(s *step, m member) bool {
	return (m.app.HeldBy != "" || s.unprovedRenderer(m)) && !s.skipped && v.set.Rollback == nil || m.kept || v.fills(s, m)
}

// limit is maxUpdate of total apps. A step that waited for a person goes on one app at a time.
func (s *step) limit(total int) int {
	if s.spec.MaxUpdate == nil {
		return math.MaxInt
	}
	return max(share(*s.spec.MaxUpdate, total, 1), 1)
}

// group returns the apps that may move: those of one value of the groupBy label, if that is set.
func (s *step) group() []member {
	label := s.spec.GroupBy
	if label == "" || s.skipped {
		s.status.Group = nil
		return s.apps
	}
	of := func(value string) []member {
		return slices.DeleteFunc(slices.Clone(s.apps), func(m member) bool { return m.Labels[label] != value })
	}
	unfinished := func(m member) bool { return !m.steady() && !m.waived }
	if s.status.Group != nil {
		if members := of(*s.status.Group); slices.ContainsFunc(members, unfinished) {
			return members
		}
	}
	// A group that is already disturbed comes before the others, which go in the order of their names.
	rest := slices.DeleteFunc(slices.Clone(s.apps), func(m member) bool { return !unfinished(m) })
	if len(rest) == 0 {
		return nil
	}
	next := slices.MinFunc(rest, func(a, b member) int {
		return cmp.Or(one(b.unsettled())-one(a.unsettled()), cmp.Compare(a.Labels[label], b.Labels[label]))
	})
	s.status.Group = new(next.Labels[label])
	return of(*s.status.Group)
}

// waveRoom is how many more apps the current wave holds. Only apps that the release changes count,
// and only healthy ones open the next wave.
func (s *step) waveRoom(members []member) int {
	total := countOf(members, func(m member) bool { return m.affected })
	done := countOf(members, func(m member) bool { return m.affected && m.steady() })
	begun := countOf(members, func(m member) bool { return m.affected && !m.changed && !m.waived })
	wave := total
	for _, size := range s.spec.Progression {
		if n := share(size, total, 1); n > done {
			wave = min(wave, n)
		}
	}
	return wave - begun
}

// fills reports whether m is to get its step's last release, as a joiner that has nothing yet or after a pin.
func (v *mover) fills(s *step, m member) bool {
	if !m.app.Unpinned && (!m.Joined || m.app.Release != "") || !v.in.Strategy.Rolling() {
		return false
	}
	return find(v.in.Releases[s.fallback], m.Name) != nil
}

// fill gives the clusters that joined the release that their step last completed.
func (v *mover) fill(s *step, open bool) {
	if v.set.Paused != nil {
		return
	}
	for _, members := range [][]member{s.apps, s.joiners} {
		for _, m := range members {
			if m.app.HeldBy == "" && v.fills(s, m) {
				v.give(m, s.fallback)
			}
		}
	}
	if open && s.changed == 0 && s.fallback == v.set.Release {
		v.rename(s, s.joiners)
		v.admit(s, s.joiners, math.MaxInt, member.down)
	}
}
