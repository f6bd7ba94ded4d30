package app

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

// forgotten reports whether a tombstone tells of a deletion that the hub should know of, and does not.
// identity is the UID of the hub's identity Secret.
func forgotten(stone *clusters.Tombstone, app *v1alpha1.FleetApp, ledger *v1alpha1.Ledger, identity types.UID) bool {
	switch {
	case stone == nil, stone.ID() == ledger.AcknowledgedDeletion:
		return false
	case stone.App == app.UID:
		return stone.Operation > ledger.Operation
	case stone.Created > app.CreationTimestamp.Unix():
		// The hub holds an app that a later one of its name had replaced.
		return true
	}
	// A new app of a deleted one's name is someone's wish, unless an export or a restored set has made it.
	return ledger.Operation == 0 && (stone.Undecided || stone.Identity != identity)
}

// forgottenDeletion returns the app's tombstone if the hub has been restored from before it.
func forgottenDeletion(ctx context.Context, p *pass) (*clusters.Tombstone, error) {
	stone, err := p.session.Cluster.Tombstone(ctx, p.key.String())
	if stone == nil {
		return nil, err
	}
	ledger, identity := &p.progress.Ledger, stone.Identity
	if stone.App != p.app.UID && ledger.Operation == 0 {
		metadata, err := p.session.controller.hub.IdentityMetadata(ctx)
		if err != nil {
			return nil, err
		}
		identity = metadata.UID
	}
	if !forgotten(stone, p.app, ledger, identity) {
		return nil, nil
	}
	return stone, nil
}

// mayWrite reports whether the pass could end in a write to the cluster.
func mayWrite(p *pass) bool {
	if c := p.found.comparison; c != nil {
		return c.Sync != v1alpha1.SyncSynced || p.progress.Ledger.Deployed != p.found.shown.Output || p.app.Operation != nil || operation.Active(&p.progress)
	}
	return operation.Active(&p.progress) || len(wantedRenders(p)) > 0
}

// acknowledgeDeletion makes a forgotten deletion part of the app's own past.
func acknowledgeDeletion(ledger *v1alpha1.Ledger, stone *clusters.Tombstone) {
	ledger.AcknowledgedDeletion, ledger.Operation = stone.ID(), max(ledger.Operation, stone.Operation)
	if stone.Whole {
		// Its delete hooks have run, and to deploy it now is to install it.
		ledger.Installation, ledger.Deployed, ledger.Applied = v1alpha1.InstallationStarted, "", nil
		ledger.SyncedPins, ledger.DeleteHooks = nil, false
	}
}

// deleteAgain keeps the delete hooks from running twice if the cluster has seen the app deleted already.
func deleteAgain(ctx context.Context, p *pass) error {
	stone, err := forgottenDeletion(ctx, p)
	if stone != nil {
		acknowledgeDeletion(&p.progress.Ledger, stone)
	}
	return err
}

// leavesNoMark reports whether an operation is about to delete objects and to apply none, so that no
// mark will show that it took place. comparison may be nil.
func leavesNoMark(op *v1alpha1.OperationState, comparison *clusters.Comparison) bool {
	request := operation.Options(op.Operation)
	if op.Deletion || !request.Prune || request.DryRun || comparison == nil || operation.Wrote(op) {
		return op.Deletion
	}
	return slices.ContainsFunc(comparison.Resources, func(r v1alpha1.ObjectStatus) bool { return r.RequiresPruning }) &&
		(len(request.Resources) > 0 || !slices.ContainsFunc(comparison.Resources, func(r v1alpha1.ObjectStatus) bool {
			return !r.RequiresPruning && r.Status == v1alpha1.SyncOutOfSync
		}))
}

// putTombstone records in the cluster that the app's last operation deletes objects.
func putTombstone(ctx context.Context, p *pass, whole bool) error {
	ledger := &p.progress.Ledger
	number := ledger.Operation
	last, err := p.session.Cluster.Tombstone(ctx, p.key.String())
	if err != nil || last != nil && last.App == p.app.UID && last.Operation == number && last.Whole == whole {
		return err
	}
	identity, err := p.session.controller.hub.IdentityMetadata(ctx)
	if err != nil {
		return err
	}
	return p.session.Cluster.PutTombstone(ctx, p.key.String(), clusters.Tombstone{
		App: p.app.UID, Created: p.app.CreationTimestamp.Unix(), Operation: number, Whole: whole, Identity: identity.UID, At: p.now().Unix(),
		// Nobody has asked to deploy the app since a forgotten deletion, and its set may make it again.
		Undecided: last != nil && last.Whole && last.ID() == ledger.AcknowledgedDeletion && len(ledger.SyncedPins) == 0,
	})
}

// deletedSince reports whether this very hub has deleted an earlier app of the name, and so knows why
// objects of that app are missing.
func deletedSince(ctx context.Context, p *pass, identity types.UID) bool {
	stone, _ := p.session.Cluster.Tombstone(ctx, p.key.String())
	return stone != nil && stone.Whole && stone.Identity == identity
}
