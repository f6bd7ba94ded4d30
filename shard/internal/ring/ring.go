// Package ring is consistent hashing with bounded loads. Its answers depend on its inputs alone,
// never on their order, so replicas that know the same things agree without talking.
package ring

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"
)

// Version must grow with every change of what Place answers or of what a key weighs, so that replicas of
// two builds do not pass a key back and forth.
const Version = 3

const (
	pointsPerReplica = 256
	// A replica accepts a key while its load is below boundPercent of the mean, if that leaves it within limitPercent.
	boundPercent, limitPercent = 110, 115
)

// Ring is a circle of points, each of which belongs to a replica.
type Ring struct {
	replicas []string
	points   []point
}

type point struct {
	hash    uint64
	replica int
}

// New returns the ring of these replicas. Replicas that a call leaves out of its candidates have
// no effect on its answer, so one ring serves for every subset.
func New(replicas []string) *Ring {
	r := &Ring{replicas: slices.Sorted(slices.Values(replicas)), points: make([]point, 0, len(replicas)*pointsPerReplica)}
	var name []byte
	for i, replica := range r.replicas {
		for n := range pointsPerReplica {
			name = strconv.AppendInt(append(append(name[:0], replica...), '#'), int64(n), 10)
			r.points = append(r.points, point{xxhash.Sum64(name), i})
		}
	}
	slices.SortFunc(r.points, func(a, b point) int {
		if a.hash != b.hash {
			return cmp.Compare(a.hash, b.hash)
		}
		return a.replica - b.replica
	})
	return r
}

// Covers reports whether all these replicas are on the ring.
func (r *Ring) Covers(replicas []string) bool {
	return !slices.ContainsFunc(replicas, func(id string) bool { return !slices.Contains(r.replicas, id) })
}

// First returns the first replica after name's place on the ring that accept takes, or "".
func (r *Ring) First(name string, accept func(replica string) bool) string {
	start, _ := slices.BinarySearchFunc(r.points, xxhash.Sum64String(name), func(p point, hash uint64) int {
		return cmp.Compare(p.hash, hash)
	})
	asked, left := make([]bool, len(r.replicas)), len(r.replicas)
	for i := start; left > 0; i++ {
		p := r.points[i%len(r.points)]
		if asked[p.replica] {
			continue
		}
		if accept(r.replicas[p.replica]) {
			return r.replicas[p.replica]
		}
		asked[p.replica] = true
		left--
	}
	return ""
}

// Item is something to place.
type Item struct {
	Name   string
	Weight int64
	// Candidates are the replicas that may take it.
	Candidates []string
}

// Place returns the replica of each item, or "" for one without candidates. The mean load is taken
// over members replicas. With weights that are powers of two and no restricted items, no replica
// passes limitPercent of it unless every placement would.
func (r *Ring) Place(members int, items []Item) []string {
	var total int64
	order, hashes := make([]int, len(items)), make([]uint64, len(items))
	for i, item := range items {
		order[i], hashes[i] = i, xxhash.Sum64String(item.Name)
		if len(item.Candidates) > 0 {
			total += item.Weight
		}
	}
	within := func(load int64, percent int64) bool { return load*int64(members)*100 <= total*percent }
	// bulk is the weight of an item that may not fit between the bound and the limit, and else 0.
	bulk := func(i int) int64 {
		if within(items[i].Weight, limitPercent-boundPercent) {
			return 0
		}
		return items[i].Weight
	}
	// Items with the least choice go first, and then the bulky. Weight plays no part in the order of the
	// others, so that a change of weight displaces only the items at the end of a full replica.
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(len(items[a].Candidates)-len(items[b].Candidates), cmp.Compare(bulk(b), bulk(a)),
			cmp.Compare(hashes[a], hashes[b]), cmp.Compare(items[a].Name, items[b].Name))
	})

	placed, loads := make([]string, len(items)), make(map[string]int64, members)
	for _, i := range order {
		item := items[i]
		if len(item.Candidates) == 0 {
			continue
		}
		placed[i] = r.First(item.Name, func(replica string) bool {
			return within(loads[replica], boundPercent) && within(loads[replica]+item.Weight, limitPercent) && slices.Contains(item.Candidates, replica)
		})
		if placed[i] == "" {
			least := loads[slices.MinFunc(item.Candidates, func(a, b string) int { return cmp.Compare(loads[a], loads[b]) })]
			placed[i] = r.First(item.Name, func(replica string) bool { return loads[replica] == least && slices.Contains(item.Candidates, replica) })
		}
		loads[placed[i]] += item.Weight
	}
	return placed
}
