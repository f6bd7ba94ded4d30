package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

// yields returns the clusters.App.Yields of an app with this ledger.
func yields(ledger v1alpha1.Ledger) func(clusters.Trace) bool {
	return func(trace clusters.Trace) bool {
		if trace.Hub != "" {
			return !slices.Contains(ledger.FormerHubs, trace.Hub)
		}
		return trace.Operation > ledger.Operation
	}
}

// acknowledge makes the marks and the deletion that the pass has met part of the app's own past.
func (p *pass) acknowledge() {
	if stone := p.found.forgotten; stone != nil {
		acknowledgeDeletion(&p.progress.Ledger, stone)
	}
	if p.found.comparison == nil {
		return
	}
	ledger := &p.progress.Ledger
	for _, trace := range p.found.comparison.Yielded {
		if trace.Hub == "" {
			ledger.Operation = max(ledger.Operation, trace.Operation)
		} else if !slices.Contains(ledger.FormerHubs, trace.Hub) {
			ledger.FormerHubs = append(slices.Clip(ledger.FormerHubs), trace.Hub)
		}
	}
}

// overtaken holds an app whose objects were applied or deleted by an operation that the hub does not know.
func (p *pass) overtaken(ctx context.Context) *problem {
	if mayWrite(p) {
		stone, err := forgottenDeletion(ctx, p)
		if err != nil {
			p.wakeAt(p.now().Add(patience))
			return &problem{v1alpha1.ReasonStateUnknown, "cannot tell whether the app has been deleted from the cluster before: " + err.Error()}
		}
		if p.found.forgotten = stone; stone != nil {
			what := "some of this app's objects were pruned from the cluster"
			if stone.Whole {
				what = "this app was deleted from the cluster"
			}
			return p.undecided("%s at %s, and the hub does not know that: it may have been restored from a backup", what, time.Unix(stone.At, 0).UTC().Format(time.RFC3339))
		}
	}
	if p.found.comparison == nil || len(p.found.comparison.Yielded) == 0 {
		return nil
	}
	traces := p.found.comparison.Yielded
	if i := slices.IndexFunc(traces, func(t clusters.Trace) bool { return t.Hub != "" }); i >= 0 {
		return p.undecided("%s was last applied by another hub, %s", traces[i].Ref, traces[i].Hub)
	}
	if known := p.progress.Ledger.Operation; known > 0 {
		return p.undecided("%s was last applied by operation %d, and the hub knows only %d: it may have been restored from a backup",
			traces[0].Ref, traces[0].Operation, known)
	}

	// An app without a past cannot tell whether its spec is older or newer than what an earlier app of
	// its name left. That does not matter if the two agree.
	changed, err := p.wouldChange(ctx, p.found.shown)
	if err != nil {
		return &problem{v1alpha1.ReasonStateUnknown, "cannot tell whether the objects of an earlier app of this name would change: " + err.Error()}
	}
	if i := slices.IndexFunc(traces, func(t clusters.Trace) bool { return slices.Contains(changed, t.Ref) }); i >= 0 {
		return p.undecided("%s was applied by an earlier app of this name, and a sync would change it: the hub may have been restored from a backup", traces[i].Ref)
	}
	// Marks that are older than the hub's identity show that the hub has been restored from an export.
	if len(changed) > 0 {
		identity, err := p.session.controller.hub.IdentityMetadata(ctx)
		if err != nil {
			p.wakeAt(p.now().Add(patience))
			return &problem{v1alpha1.ReasonStateUnknown, "cannot tell whether the hub has been restored: " + err.Error()}
		}
		if slices.ContainsFunc(traces, func(t clusters.Trace) bool { return t.At.Before(identity.CreationTimestamp.Time) }) && !deletedSince(ctx, p, identity.UID) {
			return p.undecided("a sync would create or change %s, and the app's other objects were applied before the hub was restored", changed[0])
		}
	}
	p.acknowledge()
	return nil
}

func (p *pass) undecided(format string, args ...any) *problem {
	return &problem{v1alpha1.ReasonOvertaken, fmt.Sprintf(format, args...) + fmt.Sprintf(
		". Nothing is written until you run flotilla recover %s with --use cluster, to keep what runs, or --use hub, to sync the app as it is", p.app.Name)}
}

// recoverFromCluster carries out a request to keep what the cluster has.
func (p *pass) recoverFromCluster(t *target) {
	p.acknowledge()
	operation.Keep(&p.progress, p.app, t.Digests, p.now())
	p.ended()
}

// keeping holds an app that was told to keep what its cluster has. Once its render matches that, it
// is taken over without hooks, which have run. Once its inputs change, it syncs as usual.
func (p *pass) keeping(ctx context.Context) *problem {
	ledger := &p.progress.Ledger
	if ledger.Kept == "" {
		return nil
	}
	hold := &problem{v1alpha1.ReasonKeepingCluster, fmt.Sprintf(
		"the app keeps what the cluster has until its sources change or match that; flotilla recover %s --use hub syncs it as it is", p.app.Name)}
	if !p.fresh() || p.app.Operation != nil && (p.app.Operation.Recover != "" || ledger.Kept == p.target.Inputs) {
		return hold
	}
	changed, err := p.wouldChange(ctx, p.target)
	switch {
	case err != nil:
		return &problem{v1alpha1.ReasonStateUnknown, "cannot tell whether a sync would change what the cluster has: " + err.Error()}
	case len(changed) == 0 && p.app.Operation == nil:
		p.begin(v1alpha1.OperationState{Operation: p.automatedRequest(operation.StartWithoutHooks)}, p.target)
	case ledger.Kept == p.target.Inputs:
		return hold
	}
	ledger.Kept = ""
	return nil
}

// trial is what dry runs showed of a render while the app was held.
type trial struct {
	of      *target
	refresh string
	until   time.Time
	changed []v1alpha1.ObjectRef
	err     error
}

// wouldChange lists the objects that a sync of t would create or change.
func (p *pass) wouldChange(ctx context.Context, t *target) ([]v1alpha1.ObjectRef, error) {
	refresh := p.app.Annotations[v1alpha1.AnnotationRefresh]
	if p.trial.of != t || p.trial.refresh != refresh || !p.now().Before(p.trial.until) {
		p.trial = trial{of: t, refresh: refresh, until: p.now().Add(pollsPerLook * p.session.controller.poll)}
		if p.trial.changed, p.trial.err = p.try(ctx, t); p.trial.err != nil {
			p.trial.until = p.now().Add(patience)
		}
	}
	p.wakeAt(p.trial.until)
	return p.trial.changed, p.trial.err
}

func (p *pass) try(ctx context.Context, t *target) ([]v1alpha1.ObjectRef, error) {
	// The inventory is out of date, and the hub may have lost the values that the chart made up.
	app := p.clusterApp(t, nil)
	app.Inventory = nil
	if err := t.inherit(ctx, p.session.Cluster, app); err != nil {
		return nil, err
	}
	app.Objects = t.objects
	diffs, err := p.session.Cluster.Diff(ctx, app)
	changed := make([]v1alpha1.ObjectRef, len(diffs))
	for i, d := range diffs {
		changed[i] = d.Ref
	}
	return changed, err
}
