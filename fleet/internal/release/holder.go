package release

import (
	"hash/maphash"
	"slices"
)

// Holder returns the newest release that gives an app the digest given, or did until the app left it. An
// app that releases leave unchanged is not written, so the release that it names may long be gone. If
// the search comes to named, that is the answer. It is nil if there is none.
func (s *Store) Holder(app, given, named string) (*Release, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted := holdingOf(app, given)
	for _, e := range slices.Backward(s.editions) {
		if e.release == named {
			return s.get(named)
		}
		if _, known := s.holdings[e.release]; !known {
			// A damaged release holds nothing. Whoever needs it by name hears of the damage.
			r, _ := s.get(e.release)
			s.holdings[e.release] = holdingsOf(r)
		}
		if _, holds := slices.BinarySearch(s.holdings[e.release], wanted); holds {
			return s.get(e.release)
		}
	}
	return nil, nil
}

var holdingSeed = maphash.MakeSeed()

func holdingOf(app, given string) uint64 {
	return maphash.Comparable(holdingSeed, [2]string{app, given})
}

// holdingsOf is sorted, and small enough to be kept for the releases that are unloaded. r may be nil.
func holdingsOf(r *Release) []uint64 {
	if r == nil {
		return nil
	}
	all := make([]uint64, 0, len(r.Apps)+len(r.Left))
	for i := range r.Apps {
		all = append(all, holdingOf(r.Apps[i].Name, r.Apps[i].Given))
	}
	for app, given := range r.Left {
		all = append(all, holdingOf(app, given))
	}
	slices.Sort(all)
	return all
}
