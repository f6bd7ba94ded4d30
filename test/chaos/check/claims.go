package check

import (
	"slices"
	"time"
)

// tenure is one epoch of a cluster or a set.
type tenure struct {
	// owner and incarnation are empty if the log shows only the release.
	owner, incarnation string
	// ended is a time by which it was released or succeeded, or never.
	ended time.Time
}

// life is one object under a key's name. One that is deleted and made again counts its epochs from the start.
type life struct {
	uid string
	// began is a time before which it did not exist.
	began   time.Time
	tenures map[int64]*tenure
}

// term is one incarnation of a replica's Lease.
type term struct {
	lease *timeline
	// began and renewed are its first and last accepted renewal, and ended is the first write that shows it over.
	began, renewed, ended time.Time
}

func (w *model) readClaims() {
	w.lives, w.terms = map[ref][]life{}, map[string]*term{}
	for key, t := range w.hub {
		switch key.resource {
		case "fleetclusters", "fleetsets":
			w.lives[key] = livesOf(t)
		case "leases":
			w.readTerms(t)
		}
	}
}

func livesOf(t *timeline) (lives []life) {
	var tenures map[int64]*tenure
	var epoch int64
	for i, state := range t.states {
		if i == 0 || state.got.uid != t.states[i-1].got.uid {
			if last := tenures[epoch]; last != nil && last.ended.Equal(never) {
				last.ended = state.answered
			}
			tenures, epoch = map[int64]*tenure{}, 0
			lives = append(lives, life{state.got.uid, t.before(i), tenures})
			if state.created && i > 0 {
				lives[len(lives)-1].began = state.received
			}
		}
		s := state.got.key
		for ; epoch < s.Epoch; epoch++ {
			if last := tenures[epoch]; last != nil && last.ended.Equal(never) {
				last.ended = state.answered
			}
			tenures[epoch+1] = &tenure{ended: never}
		}
		switch current := tenures[s.Epoch]; {
		case current == nil:
		case s.Owner != "" && current.owner == "":
			current.owner, current.incarnation = s.Owner, s.Incarnation
		case s.Owner == "" && current.ended.Equal(never):
			current.ended = state.answered
		}
	}
	return lives
}

// tenure returns the one that a write names, or nil. A claim does not say which life it is of. It is taken for one of
// the life that had last begun, unless the log shows that only an earlier one gave that epoch to that replica.
func (w *model) tenure(wr *write) (present *tenure) {
	c := wr.claim
	lives := slices.DeleteFunc(slices.Clone(w.lives[c.key]), func(l life) bool { return l.began.After(wr.received) })
	for i, l := range slices.Backward(lives) {
		t := l.tenures[c.epoch]
		if t != nil && (t.owner == c.replica || t.owner == "") {
			return t
		}
		if i == len(lives)-1 {
			if present = t; t == nil && w.hub[c.key].hides(l.began, wr.received) {
				break
			}
		}
	}
	return present
}

func (w *model) readTerms(t *timeline) {
	var current *term
	for _, state := range t.states {
		l := state.got.lease
		if w.terms[l.incarnation] == nil {
			if current != nil && current.ended.Equal(never) {
				current.ended = state.received
			}
			current = &term{lease: t, began: state.answered, renewed: state.received, ended: never}
			w.terms[l.incarnation] = current
		}
		switch {
		case current == nil || !current.ended.Equal(never):
		case l.ended():
			current.ended = state.received
		case state.by == flotilla:
			current.renewed = state.received
		}
	}
}

// ended returns a time by which a write's claim was over, or never.
func (w *model) ended(wr *write) time.Time {
	if t := w.tenure(wr); t != nil {
		return t.ended
	}
	return never
}

// late reports whether a write may have taken effect after its claim had ended.
func (w *model) late(wr *write) bool { return w.ended(wr).Before(wr.answered) }

// patience is how long a status may be out of date while some replica is in touch with the hub.
// It is several times the product's own bounds, and longer than any fault may last.
const patience = time.Minute

// attended reports whether one replica kept its Lease from a time until patience had run out.
func (w *model) attended(from time.Time) bool {
	for _, t := range w.terms {
		if t.began.Before(from) && t.renewed.After(from.Add(patience)) {
			return true
		}
	}
	return false
}

// transit is how long a request may be on its way, on a busy machine, where the test holds nothing up.
const transit = 10 * time.Second

// mayBeOnItsWay reports whether a request that was sent by the given time could arrive as late as it did.
func (w *model) mayBeOnItsWay(wr *write, sent time.Time) bool {
	due := sent.Add(transit)
	for _, s := range slices.SortedFunc(slices.Values(w.Stalls), func(a, b Stall) int { return a.From.Compare(b.From) }) {
		switch {
		case s.Replica != "" && s.Replica != wr.claim.replica, s.Cluster != "" && wr.claim.key != (ref{"fleetclusters", s.Cluster}), s.From.After(due):
		case s.To.IsZero():
			return true
		default:
			due = later(due, s.To.Add(transit))
		}
	}
	return !wr.received.After(due)
}
