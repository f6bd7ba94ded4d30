package plan

import (
	"cmp"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Doomed is an object to delete.
type Doomed struct {
	Ref  v1alpha1.ObjectRef
	Wave int
	// Last is the PruneLast option.
	Last bool
	// Operator says that the object is needed to finalize a custom object among the others.
	Operator bool
}

// Batch is a set of objects that are deleted together.
type Batch struct {
	// Objects are indexes in the planner's input.
	Objects []int
	// SameWave says that the next batch is of the same wave: the order between the two is
	// flotilla's guess, and not the user's word.
	SameWave bool
}

// Removal orders deletions: the highest wave first, then what asks to be last, then operators, then
// Namespaces and CRDs. Within a wave custom objects go first, while the controller that finalizes them still runs.
func Removal(doomed []Doomed) []Batch {
	order := make([]int, len(doomed))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		a, b := doomed[i], doomed[j]
		return cmp.Or(a.compareWaves(b), cmp.Compare(tier(b.Ref), tier(a.Ref)), CompareRefs(a.Ref, b.Ref))
	})
	var batches []Batch
	for n, i := range order {
		if n == 0 {
			batches = append(batches, Batch{})
		} else if before := doomed[order[n-1]]; before.compareWaves(doomed[i]) != 0 || before.custom() != doomed[i].custom() {
			batches[len(batches)-1].SameWave = before.compareWaves(doomed[i]) == 0
			batches = append(batches, Batch{})
		}
		last := &batches[len(batches)-1]
		last.Objects = append(last.Objects, i)
	}
	return batches
}

func (d Doomed) custom() bool { return tier(d.Ref) >= tierCustom }

func (d Doomed) round() int {
	switch {
	case IsContainer(d.Ref):
		return 3
	case d.Operator:
		return 2
	case d.Last:
		return 1
	}
	return 0
}

func (d Doomed) compareWaves(other Doomed) int {
	return cmp.Or(cmp.Compare(d.round(), other.round()), cmp.Compare(other.Wave, d.Wave))
}
