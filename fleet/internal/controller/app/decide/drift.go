package decide

import (
	"slices"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

// An object is repaired to the render that it was last applied from: the present one, or an earlier
// one while a change has failed or takes long. The ledger records how to render those again.

func appliedRender(r *Render, number int64) v1alpha1.AppliedRender {
	return v1alpha1.AppliedRender{Output: r.Output, Operation: number, Pins: r.Pins, PinsOf: r.PinsOf, Spec: r.SealedSpec}
}

// NoteDeployed keeps the record of the deployed render on the newest sources that give it. The
// earlier ones may go away.
func NoteDeployed(s *State) {
	t, ledger := s.Target(), &s.Progress.Ledger
	if t == nil || t.Output != ledger.Deployed || !SelfHeals(&s.App.Spec) {
		return
	}
	if old := ledger.Applied; len(old) != 1 || old[0].Output != t.Output || old[0].PinsOf != t.PinsOf || !slices.Equal(old[0].Pins, t.Pins) {
		ledger.Applied = []v1alpha1.AppliedRender{appliedRender(t, 0)}
	}
}

func earlierRenders(s *State) []v1alpha1.AppliedRender {
	present := s.Sources.Render
	earlier := slices.DeleteFunc(slices.Clone(s.Progress.Ledger.Applied), func(r v1alpha1.AppliedRender) bool {
		return present != nil && r.Output == present.Output
	})
	if len(earlier) == 1 && present == nil && s.Problem.Has(Rendering) && !s.Operating() {
		// The render that is on its way is likely to be this very one.
		return nil
	}
	return earlier
}

// EarlierRenders returns the records, besides that of the present render, to which objects are now to
// be repaired. While a change is on its usual way there are none until later, so that it costs no second render.
func EarlierRenders(s *State, now time.Time) (records []v1alpha1.AppliedRender, later time.Time) {
	records = earlierRenders(s)
	if op := s.Progress.OperationState; len(records) > 0 && s.Operating() && op.RetryCount == 0 && now.Before(op.StartedAt.Add(ShortWait)) {
		return nil, op.StartedAt.Add(ShortWait)
	}
	return records, time.Time{}
}

// YieldsInRepair is Yields for a repair to r. An earlier render also yields to what a later one has applied.
func YieldsInRepair(s *State, r *Render) func(clusters.Trace) bool {
	usual := Yields(s.Progress.Ledger)
	if r == s.Sources.Render {
		return usual
	}
	renders, entries := s.Progress.Ledger.Applied, entriesByRef(s.Progress.Inventory)
	return func(trace clusters.Trace) bool {
		return usual(trace) || trace.Hub == "" && operation.AppliedLater(renders, entries[trace.Ref], trace.Operation)
	}
}

// Remedy is a render to repair objects to, and the number of the operation to mark them with.
type Remedy struct {
	Render    *Render
	Operation int64
}

// Drift is an object that has drifted from the manifest that was last applied to it.
type Drift struct {
	clusters.Drift
	Remedy Remedy
}

// RenderComparison holds the cluster against an earlier render.
type RenderComparison struct {
	Render *Render
	clusters.Comparison
}

// Drifted returns the objects to repair, each to the first render that it was applied from.
func Drifted(s *State, earlier []RenderComparison) (drifted []Drift) {
	if len(earlier) == 0 && (s.Comparison == nil || len(s.Comparison.Drifted) == 0) {
		return nil
	}
	ledger, entries, seen := s.Progress.Ledger, entriesByRef(s.Progress.Inventory), map[v1alpha1.ObjectRef]bool{}
	add := func(r *Render, d clusters.Drift) {
		entry := entries[d.Ref]
		if seen[d.Ref] || quiesces(d) && operation.HooksAtWork(s.Progress.OperationState, entry) {
			return
		}
		// The mark of an unfinished operation would tell it that it has applied the object.
		number := entry.Operation
		if r.Output == ledger.Deployed {
			number = ledger.Operation
		}
		drifted, seen[d.Ref] = append(drifted, Drift{d, Remedy{r, number}}), true
	}
	rendered := map[v1alpha1.ObjectRef]bool{}
	if s.Comparison != nil {
		for _, d := range s.Comparison.Drifted {
			add(s.Sources.Render, d)
		}
		for _, ref := range s.Comparison.Refs {
			rendered[ref] = true
		}
	}
	for _, c := range earlier {
		if slices.ContainsFunc(c.Yielded, Yields(ledger)) {
			return nil
		}
		yielded := map[v1alpha1.ObjectRef]bool{}
		for _, trace := range c.Yielded {
			yielded[trace.Ref] = true
		}
		for _, d := range c.Drifted {
			if !leftToPrune(s, d, rendered) && !yielded[d.Ref] {
				add(c.Render, d)
			}
		}
	}
	return drifted
}

// leftToPrune reports whether an object has left the source and must not be repaired. A replacement is
// someone else's, and would be pruned once adopted. A deletion may be the operation's own prune, which
// a crash has kept off the record.
func leftToPrune(s *State, d clusters.Drift, rendered map[v1alpha1.ObjectRef]bool) bool {
	return (d.Replaced || d.Deleted && s.Operating()) && s.Comparison != nil && !rendered[d.Ref]
}

func entriesByRef(inventory []v1alpha1.InventoryEntry) map[v1alpha1.ObjectRef]v1alpha1.InventoryEntry {
	entries := make(map[v1alpha1.ObjectRef]v1alpha1.InventoryEntry, len(inventory))
	for _, entry := range inventory {
		entries[entry.ObjectRef] = entry
	}
	return entries
}

// quiesces reports whether a drift is what a hook does to make way for a migration or for a change of
// an immutable field: it scales or suspends a workload, or deletes one or its Service.
func quiesces(d clusters.Drift) bool {
	if d.Deleted {
		return d.Ref.Group == "apps" || d.Ref.Group == "batch" || d.Ref.Group == "" && d.Ref.Kind == "Service"
	}
	return slices.Contains(d.Fields, "spec.replicas") || slices.Contains(d.Fields, "spec.suspend")
}
