package check

import (
	"slices"
	"sort"
	"time"
)

// objectLog is all that was done to one manifest's objects in one cluster, refusals aside.
type objectLog struct {
	ref
	hook bool
	// own are flotilla's writes, foreign are the test's, and reports are the statuses that the
	// cluster's controllers wrote. Each is in the order of arrival.
	own, foreign, reports []*write
}

func (t *objectLog) add(w *write) {
	switch {
	case w.outcome == refused:
	case w.status:
		t.reports = append(t.reports, w)
	case w.by == flotilla:
		t.own = append(t.own, w)
	default:
		t.foreign = append(t.foreign, w)
	}
}

// workload reports whether the object needs a controller's word before it is healthy.
func (t *objectLog) workload() bool { return t.resource == "deployments" || t.resource == "jobs" }

func arrivedBefore(writes []*write, t time.Time) []*write {
	return writes[:sort.Search(len(writes), func(i int) bool { return !writes[i].received.Before(t) })]
}

// mayApply reports whether a write of unknown outcome may have applied the version.
func (w *write) mayApply(version string) bool {
	return w.outcome == unknown && !w.deletes() && (w.sent == nil || w.sent.version == version)
}

// moment is the earliest that something is known to have happened, and the earliest that it may have.
type moment struct{ known, possible time.Time }

func (m moment) latest(other moment) moment {
	return moment{later(m.known, other.known), later(m.possible, other.possible)}
}

func (m moment) precedes(t time.Time) verdict {
	switch {
	case m.known.Before(t):
		return kept
	case m.possible.Before(t):
		return excused
	}
	return broken
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// first finds the first write that shows something, and the first that may.
func first(writes []*write, shows, may func(*write) bool) moment {
	m := moment{never, never}
	for _, w := range writes {
		sure := w.outcome == accepted && shows(w)
		if m.possible.Equal(never) && (sure || w.outcome == unknown && may(w)) {
			m.possible = w.received
		}
		if sure {
			m.known = w.received
			break
		}
	}
	return m
}

// healthy returns when a version, first committed at since, was first in the cluster and working.
func (t *objectLog) healthy(version string, since time.Time) moment {
	applied := first(t.own,
		func(w *write) bool { return w.applies() && w.got.version == version },
		func(w *write) bool { return w.mayApply(version) && w.received.After(since) })
	if !t.workload() {
		return applied
	}
	return first(t.reports,
		func(w *write) bool { return w.got.ready && w.got.version == version },
		func(w *write) bool { return w.received.After(applied.possible) })
}

// holds judges whether flotilla's last word on the object, at some instant between from and to, was
// the version or, if that is empty, a deletion. What others have done to it since does not count:
// flotilla may not have heard yet.
func (w *model) holds(t *objectLog, version string, from, to time.Time) verdict {
	best := kept
	for _, last := range slices.Backward(arrivedBefore(t.own, to)) {
		switch {
		case last.outcome == unknown:
			if last.mayApply(version) || version == "" {
				return excused
			}
		case last.deletes() && version == "", last.applies() && last.got.version == version:
			return best
		case !last.deletes() && !last.applies(), !last.answered.Before(from):
		case w.late(last):
			best = excused
		default:
			return broken
		}
	}
	if version == "" {
		return best
	}
	return broken
}
