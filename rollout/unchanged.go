package rollout

import (
	"crypto/sha256"
	"encoding/binary"
	"math/bits"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// An app that a release does not change is not written, so it goes on naming the release that last
// changed it. The set's status tells such apps from those that have yet to get the release.

// HasRelease reports whether an app has all that its set's release gives it. named is the release in the app's spec.
func HasRelease(status *v1alpha1.FleetSetStatus, app, named string) bool {
	return named != "" && (named == status.Release || inCascade(status.UnchangedApps, app))
}

// unchangedApps returns the next status.UnchangedApps.
func unchangedApps(in *Input, release string, steps []*step, unmatched []string) [][]byte {
	var unchanged []string
	others := slices.Clone(unmatched)
	for _, s := range steps {
		others = append(others, s.pinned...)
		for _, members := range [][]member{s.apps, s.joiners} {
			for _, m := range members {
				// One that has been given the release is among the others, for a reader who has yet to see that.
				if m.given && m.app.Release != release {
					unchanged = append(unchanged, m.Name)
				} else {
					others = append(others, m.Name)
				}
			}
		}
	}
	if len(unchanged) == 0 {
		return nil
	}
	foreign := func(name string) {
		if find(in.Releases[release], name) == nil {
			others = append(others, name)
		}
	}
	for _, l := range in.Leaving {
		foreign(l.Name)
	}
	if release != in.Latest {
		for _, target := range in.Releases[in.Latest] {
			foreign(target.Name)
		}
	}
	return cascade(unchanged, others)
}

// cascade returns Bloom filters that tell some names from the others without error. Each holds the
// false positives of the one before. Their size follows the shorter list, at about a byte a name, where
// the names themselves would not fit in a status. No name may be in both lists.
func cascade(names, others []string) (filters [][]byte) {
	held, refused := hashes(names), hashes(others)
	for len(held) > 0 {
		level, filter := len(filters), make([]byte, 8+min(len(held), len(refused))/4)
		for _, h := range held {
			at, bit := h.place(level, filter)
			filter[at] |= bit
		}
		held, refused = slices.DeleteFunc(refused, func(h nameHash) bool { return !h.in(level, filter) }), held
		filters = append(filters, filter)
	}
	return filters
}

// inCascade is right for the names that the filters were made from, and arbitrary for any other.
func inCascade(filters [][]byte, name string) bool {
	h, passed := hashOf(name), 0
	for passed < len(filters) && h.in(passed, filters[passed]) {
		passed++
	}
	return passed%2 == 1
}

// nameHash and its places are a stored format.
type nameHash struct{ start, stride uint64 }

func hashOf(name string) nameHash {
	sum := sha256.Sum256([]byte(name))
	return nameHash{binary.BigEndian.Uint64(sum[:]), binary.BigEndian.Uint64(sum[8:])}
}

func hashes(names []string) []nameHash {
	all := make([]nameHash, len(names))
	for i, name := range names {
		all[i] = hashOf(name)
	}
	return all
}

// place mixes the level in, so that two names which share a bit in one filter are apart in the next.
func (h nameHash) place(level int, filter []byte) (at uint64, bit byte) {
	x := h.start + uint64(level)*h.stride
	n, _ := bits.Mul64((x^x>>32)*0x9e3779b97f4a7c15, 8*uint64(len(filter)))
	return n / 8, 1 << (n % 8)
}

func (h nameHash) in(level int, filter []byte) bool {
	at, bit := h.place(level, filter)
	return len(filter) > 0 && filter[at]&bit != 0
}
