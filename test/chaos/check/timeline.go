package check

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

// timeline is the life of one object on the hub.
type timeline struct {
	// states are the accepted writes that changed it, in the order in which they did.
	states []*write
	// lost are the writes of unknown outcome, each of which may hide a state.
	lost []*write
}

func (t *timeline) add(w *write) {
	switch {
	case w.outcome == unknown:
		t.lost = append(t.lost, w)
	case w.outcome == accepted && !w.deletes():
		t.states = append(t.states, w)
	}
}

// settle is called once all writes are added. Of those that give one resourceVersion, the first made it.
func (t *timeline) settle() {
	slices.SortStableFunc(t.states, func(a, b *write) int { return cmp.Compare(a.got.revision, b.got.revision) })
	t.states = slices.CompactFunc(t.states, func(a, b *write) bool { return a.got.revision == b.got.revision })
}

// before returns a time before which state i did not hold. A lost write may have brought what it
// shows, at any time after the state before it.
func (t *timeline) before(i int) time.Time {
	if i == 0 {
		return time.Time{}
	}
	return t.states[i-1].received
}

// at returns the index of the last state that certainly came before the instant, or -1.
func (t *timeline) at(instant time.Time) int {
	i := sort.Search(len(t.states), func(i int) bool { return !t.states[i].received.Before(instant) }) - 1
	for i >= 0 && !t.states[i].answered.Before(instant) {
		i--
	}
	return i
}

// hides reports whether a write of unknown outcome arrived between from and to. flotilla's writes
// name the resourceVersion that they follow, so one that arrived before a state cannot land after it.
func (t *timeline) hides(from, to time.Time) bool {
	return slices.ContainsFunc(t.lost, func(w *write) bool { return w.between(from, to) })
}

func (w *write) between(from, to time.Time) bool {
	return !w.received.Before(from) && w.received.Before(to)
}
