package app

import (
	"context"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

// remedy is a render to repair objects to, and the number of the operation to mark them with.
type remedy struct {
	target    *target
	operation int64
}

// driftReport is what has drifted from the manifests that were last applied, and the remedy for each.
type driftReport struct {
	drifted  []clusters.Drift
	remedies map[v1alpha1.ObjectRef]remedy
}

// findDrift holds each object against the render that it was last applied from: the shown one, or an
// earlier one while a change has failed or takes long.
func findDrift(ctx context.Context, p *pass) driftReport {
	earlier := earlierTargets(ctx, p)
	if len(earlier) == 0 && (p.found.comparison == nil || len(p.found.comparison.Drifted) == 0) {
		return driftReport{}
	}
	report, entries := driftReport{remedies: map[v1alpha1.ObjectRef]remedy{}}, entriesOf(p.progress.Inventory)
	add := func(t *target, d clusters.Drift) {
		entry := entries[d.Ref]
		if _, known := report.remedies[d.Ref]; known || quiesces(d) && operation.HooksAtWork(p.progress.OperationState, entry) {
			return
		}
		// The mark of an unfinished operation would tell it that it has applied the object.
		number := entry.Operation
		if t.Output == p.progress.Ledger.Deployed {
			number = p.progress.Ledger.Operation
		}
		report.drifted, report.remedies[d.Ref] = append(report.drifted, d), remedy{t, number}
	}
	if p.found.comparison != nil {
		for _, d := range p.found.comparison.Drifted {
			add(p.found.shown, d)
		}
	}
	for _, t := range earlier {
		comparison, err := p.session.Cluster.Compare(ctx, healingApp(p, t))
		if err != nil {
			continue
		}
		if slices.ContainsFunc(comparison.Yielded, yields(p.progress.Ledger)) {
			return driftReport{}
		}
		for _, d := range comparison.Drifted {
			if !slices.ContainsFunc(comparison.Yielded, func(trace clusters.Trace) bool { return trace.Ref == d.Ref }) {
				add(t, d)
			}
		}
	}
	return report
}

func entriesOf(inventory []v1alpha1.InventoryEntry) map[v1alpha1.ObjectRef]v1alpha1.InventoryEntry {
	entries := make(map[v1alpha1.ObjectRef]v1alpha1.InventoryEntry, len(inventory))
	for _, entry := range inventory {
		entries[entry.ObjectRef] = entry
	}
	return entries
}

// healingApp describes the app for a repair to t. An earlier render yields to what a later one has applied.
func healingApp(p *pass, t *target) clusters.App {
	app := p.clusterApp(t, nil)
	if t != p.found.shown {
		usual, renders, entries := app.Yields, p.progress.Ledger.Applied, entriesOf(app.Inventory)
		app.Yields = func(trace clusters.Trace) bool {
			return usual(trace) || trace.Hub == "" && operation.AppliedLater(renders, entries[trace.Ref], trace.Operation)
		}
	}
	return app
}

// quiesces reports whether a drift is what a hook does to make way for a migration or for a change of
// an immutable field: it scales or suspends a workload, or deletes one or its Service.
func quiesces(d clusters.Drift) bool {
	if d.Deleted {
		return d.Ref.Group == "apps" || d.Ref.Group == "batch" || d.Ref.Group == "" && d.Ref.Kind == "Service"
	}
	return slices.Contains(d.Fields, "spec.replicas") || slices.Contains(d.Fields, "spec.suspend")
}
