package engine

import (
	"context"
	"reflect"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/engine/decide"
	"flotilla.dev/flotilla/clusters/internal/engine/desired"
	"flotilla.dev/flotilla/clusters/internal/engine/kube"
	"flotilla.dev/flotilla/clusters/internal/engine/ledger"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
)

// Compare tells an app's state from the cache.
func (e *Engine) Compare(ctx context.Context, app model.App) (model.Comparison, error) {
	ctx = connect.As(ctx, app.User)
	target, err := e.target(&app, nil, e.client.Conn.APIs.Lookup)
	if syncerr.IsRefusal(err) {
		return model.Comparison{}, err
	}
	if err != nil {
		return model.Comparison{Sync: v1alpha1.SyncUnknown, Message: err.Error(), Health: decide.UnknownHealth(err), Inventory: app.Inventory}, nil
	}
	owner, entries := e.owner(&app), ledger.Index(app.Inventory)
	reader, report := cacheReader{e.client, owner, e.monitor.check(app.Name)}, decide.NewReport(owner)
	reader.prefetch(target.Objects)
	known := e.steadyObjects(owner)

	refs := slices.Grow([]v1alpha1.ObjectRef(nil), len(target.Objects))
	for _, obj := range target.Objects {
		if obj.Ref.Name != "" {
			refs = append(refs, obj.Ref)
		}
		if obj.Hook {
			continue
		}
		entry := entries[obj.Ref]
		if key, steady := known.find(obj, entry); steady {
			report.AddSteady(obj)
		} else if entries[obj.Ref], steady = report.AddRendered(*obj, entry, reader.rendered(ctx, obj, entry)); steady {
			known.add(key)
		}
	}
	inventory := slices.Grow([]v1alpha1.InventoryEntry(nil), len(app.Inventory))
	for _, entry := range app.Inventory {
		// An object that has become a hook, or is to be skipped, is let go.
		stays, rendered := target.Ordinary[entry.ObjectRef]
		if !rendered {
			left, read := reader.unrendered(ctx, target.Options, entry)
			stays = report.AddUnrendered(entry, left, read)
		}
		if stays {
			inventory = append(inventory, entries[entry.ObjectRef])
		}
	}
	comparison := report.Comparison()
	comparison.Refs, comparison.Inventory, comparison.RecheckAfter = refs, inventory, reader.health.close()
	return comparison, ctx.Err()
}

// cacheReader reads the objects of one comparison.
type cacheReader struct {
	client *kube.Client
	owner  decide.Owner
	health *healthCheck
}

func (r cacheReader) prefetch(objects []*desired.Object) {
	var last v1alpha1.ObjectRef
	for _, obj := range objects {
		kind := v1alpha1.ObjectRef{Group: obj.Ref.Group, Kind: obj.Ref.Kind, Namespace: obj.Ref.Namespace}
		if kind != last && !obj.Hook && obj.Problem == nil {
			last = kind
			r.client.Cache.Prefetch(obj.Ref, obj.Version())
		}
	}
}

func (r cacheReader) rendered(ctx context.Context, obj *desired.Object, entry v1alpha1.InventoryEntry) decide.Reading {
	if obj.Problem != nil && (!decide.Applied(entry) || obj.Forbidden) {
		return decide.Reading{}
	}
	live, err := r.client.Cached(ctx, obj.Ref, obj.Version(), decide.Applied(entry))
	if refused := r.owner.MayTake(live); live == nil || err != nil || refused != nil {
		return decide.Reading{Err: err, Refused: refused}
	}
	return decide.Reading{Live: live, Health: r.health.of(ctx, live)}
}

func (r cacheReader) unrendered(ctx context.Context, options directive.Options, entry v1alpha1.InventoryEntry) (*decide.Leftover, decide.Reading) {
	if err := r.owner.Permits(entry.ObjectRef); err != nil {
		return nil, decide.Reading{Refused: err}
	}
	live, err := r.client.Cached(ctx, entry.ObjectRef, "", decide.Applied(entry))
	if err == nil && live == nil && entry.UID == "" {
		// The cache may not have heard of a creation whose answer was lost.
		live, err = r.client.Fresh(ctx, entry.ObjectRef, "")
	}
	left := decide.NewLeftover(r.owner, options, deletion.Prune, entry, live)
	if err != nil || left == nil || left.Verdict.Forget {
		return left, decide.Reading{Err: err}
	}
	return left, decide.Reading{Live: live, Health: r.health.of(ctx, live)}
}

// Diff returns what a sync with pruning would change, in the order of that sync.
func (e *Engine) Diff(ctx context.Context, app model.App) ([]model.ObjectDiff, error) {
	ctx = connect.As(ctx, app.User)
	target, err := e.target(&app, nil, e.resolving(ctx))
	if err != nil {
		return nil, err
	}
	// No mark carries this number, so the dry runs are those of a new operation.
	op := &model.Operation{Number: -1, Request: v1alpha1.SyncOperation{Prune: true}}
	c := e.newCall(&app, op, target, newAttempt(op))
	tasks := decide.Tasks(decide.Stages(target, op, func(obj *desired.Object) bool { return !obj.Hook }, directive.Sync))
	found, err := gather(ctx, tasks, c.preflight.diff)
	if err != nil {
		return nil, err
	}
	var diffs []model.ObjectDiff
	for _, t := range tasks {
		if diff := found[t]; diff.Problem != "" || !reflect.DeepEqual(diff.Live, diff.Target) {
			diffs = append(diffs, diff)
		}
	}
	removal, err := c.pruner.begin(ctx, deletion.Prune)
	if err != nil {
		return diffs, err
	}
	for _, left := range removal.Doomed {
		diffs = append(diffs, desired.ForDiff(model.ObjectDiff{Ref: left.Ref, Live: left.Live}))
	}
	return diffs, nil
}
