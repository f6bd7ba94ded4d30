package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/engine/decide"
	"flotilla.dev/flotilla/clusters/internal/engine/desired"
	"flotilla.dev/flotilla/clusters/internal/engine/kube"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// finalizerGrace is how long the rest of a wave outlives its custom objects at most. One of
// those may itself be waiting for the wave's pods to go.
const finalizerGrace = time.Minute

// pruner reads what a decide.Removal needs, and carries out its verdicts.
type pruner struct {
	client  *kube.Client
	owner   decide.Owner
	op      *model.Operation
	target  *desired.Target
	journal *journal
}

func everything[T any](T) bool { return true }

// read starts a removal of the inventory's objects that match accepts. It fails if one cannot be read.
func (p *pruner) read(ctx context.Context, cause deletion.Cause, match func(v1alpha1.ObjectRef) bool) (*decide.Removal, error) {
	removal := decide.NewRemoval(p.owner, p.op, p.target, p.journal.Ledger, cause)
	for _, entry := range removal.Candidates(match) {
		live, err := p.client.Cached(ctx, entry.ObjectRef, "", decide.Applied(entry))
		if err != nil || live == nil && entry.UID == "" {
			live, err = p.client.Fresh(ctx, entry.ObjectRef, "")
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", entry.ObjectRef, err)
		}
		removal.Add(entry, live)
	}
	return removal, nil
}

// begin reads all that the cause would delete, and records why some of it stays.
func (p *pruner) begin(ctx context.Context, cause deletion.Cause) (*decide.Removal, error) {
	removal, err := p.read(ctx, cause, everything)
	if err == nil {
		removal.Triage()
	}
	return removal, err
}

// prune leaves in the inventory what has to wait, for a later sync of those objects alone.
func (p *pruner) prune(ctx context.Context, awaitHealth func() error) error {
	if p.op.Heal {
		return nil
	}
	removal, err := p.begin(ctx, deletion.Prune)
	if err == nil && removal.AwaitsHealth() {
		err = awaitHealth()
	}
	if err != nil {
		return err
	}
	if err := p.settle(ctx, removal); err != nil {
		return err
	}
	return p.deleteAll(ctx, removal, everything, false)
}

// dryRun records what a prune would do. It works on a fork of the ledger, so that no wait goes on record.
func (p *pruner) dryRun(ctx context.Context) error {
	dry := *p
	dry.journal = &journal{Ledger: p.journal.Fork(), op: &model.Operation{}}
	removal, err := dry.begin(ctx, deletion.Prune)
	if err != nil {
		return err
	}
	if err := dry.settle(ctx, removal); err != nil && !syncerr.IsWait(err) {
		return err
	}
	if err := dry.settleContainers(ctx, removal, removal.Doomed); err != nil {
		return err
	}
	for _, left := range removal.Doomed {
		if left.Verdict.Action == deletion.Delete {
			dry.journal.Record(left.Result(v1alpha1.ResultPruned, "would be pruned"))
		}
	}
	for _, result := range dry.journal.Where(func(r v1alpha1.ObjectResult) bool {
		return r.HookType == "" && removal.Unwanted(r.ObjectRef)
	}) {
		result.Message += " (dry run)"
		p.journal.Record(result)
	}
	return nil
}

// settle gets the verdicts. It returns a wait if nothing may be deleted yet.
func (p *pruner) settle(ctx context.Context, removal *decide.Removal) error {
	err := removal.HoldOperators(func(o deletion.Operated) ([]*unstructured.Unstructured, error) { return p.client.Operated(ctx, o) })
	if err != nil {
		return err
	}
	claims := kube.NewClaims(p.client)
	began, err := removal.Settle(func(ref v1alpha1.ObjectRef, stake decide.Stake) (decide.Loss, error) {
		switch {
		case stake.DataOf != nil:
			return dataOf(ctx, claims, stake.DataOf)
		case stake.AppsOf != nil:
			return appsOf(ctx, p.client, stake.AppsOf)
		case len(stake.Readers)+len(stake.NamedBy) > 0:
			return unlockedBy(ctx, claims, ref.Namespace, stake)
		}
		return stake.Known, nil
	})
	if err != nil {
		return err
	}
	holdsAll := func(left *decide.Leftover) bool { return left.Verdict.HoldsAll }
	held := decide.Filter(removal.Doomed, func(left *decide.Leftover) bool { return p.owner.App.Doubt != "" || holdsAll(left) })
	switch err := p.settleContainers(ctx, removal, held); {
	case err != nil:
		return err
	case slices.ContainsFunc(removal.Doomed, holdsAll):
		return removal.Wait()
	case began:
		// Why a Secret waits can no longer be told once its workload is gone.
		return p.journal.commit(ctx, p.journal.Ledger, "deleting what needs no confirmation")
	}
	return nil
}

// dataOf returns the data that the deletion of an object would destroy.
func dataOf(ctx context.Context, claims *kube.Claims, live *unstructured.Unstructured) (decide.Loss, error) {
	if lost, mayOwnClaims := decide.OwnData(live); !mayOwnClaims {
		return lost, nil
	}
	return decide.OwnedData(claims.OwnedBy(ctx, live))
}

// unlockedBy returns the loss of a Secret that workloads read, or custom objects name.
func unlockedBy(ctx context.Context, claims *kube.Claims, namespace string, stake decide.Stake) (decide.Loss, error) {
	claim, err := claims.MountedBy(ctx, namespace, stake.Readers)
	for i := 0; i < len(stake.NamedBy) && claim == nil && err == nil; i++ {
		claim, err = claims.RunBy(ctx, stake.NamedBy[i])
	}
	switch {
	case claim != nil:
		return decide.Credentials(mark.Ref(claim).String()), nil
	case syncerr.Rejected(err):
		return decide.Credentials("claims that cannot be listed"), nil
	default:
		return decide.Loss{}, err
	}
}

// settleContainers gets the verdicts on the Namespaces and CRDs among the objects.
func (p *pruner) settleContainers(ctx context.Context, removal *decide.Removal, objects []*decide.Leftover) error {
	for _, left := range objects {
		if !plan.IsContainer(left.Ref) {
			continue
		}
		contents, err := p.contents(ctx, left)
		if err != nil {
			return err
		}
		removal.SettleContainer(left, contents)
	}
	return nil
}

func (p *pruner) contents(ctx context.Context, container *decide.Leftover) (contents decide.Contents, _ error) {
	if deletion.Terminating(container.Live) {
		return contents, nil
	}
	if p.owner.App.MayTake != nil {
		// This is read with the connection's own rights: what the app's user cannot list would go all the same.
		foreign, err := p.client.Contents(connect.As(ctx, ""), container.Live, v1alpha1.LabelManaged+"=true", func(obj *unstructured.Unstructured) bool { return p.owner.MayTake(obj) != nil })
		if len(foreign) > 0 {
			contents.Foreign = p.owner.MayTake(foreign[0])
		} else if err != nil {
			return contents, syncerr.WaitFor(syncerr.Later, "a look into %s, %s", container.Ref, syncerr.Clip(err.Error()))
		}
	}
	contents.Objects, contents.Err = p.client.Contents(ctx, container.Live, "", everything)
	contents.Dependents = map[types.UID]bool{}
	for _, obj := range contents.Objects {
		contents.Dependents[obj.GetUID()] = plan.IsNamespace(container.Ref) && p.client.OwnedWithin(obj)
	}
	return contents, ctx.Err()
}

// deleteAll deletes those of the doomed that match accepts, batch by batch, each gone before the
// next. It waits for the last if toTheEnd is set.
func (p *pruner) deleteAll(ctx context.Context, removal *decide.Removal, match func(v1alpha1.ObjectRef) bool, toTheEnd bool) error {
	batches := removal.Batches(match)
	var unfinalized error
	for n, batch := range batches {
		if batch.Operator && unfinalized != nil {
			return unfinalized
		}
		if err := p.settleContainers(ctx, removal, batch.Objects); err != nil {
			return err
		}
		awaited := toTheEnd || n < len(batches)-1
		err := each(ctx, batch.Objects, func(ctx context.Context, left *decide.Leftover) error {
			return p.deleteOne(ctx, removal, left, awaited)
		})
		if syncerr.IsWait(err) && batch.SameWave && !p.journal.timers.within(finalizerGrace, "finalizers", batch.Wave) {
			unfinalized = err
			continue
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *pruner) deleteOne(ctx context.Context, removal *decide.Removal, left *decide.Leftover, awaited bool) error {
	ref := left.Ref
	switch {
	case left.Verdict.Action != deletion.Delete, deletion.Terminating(left.Live) && !awaited:
		return nil
	case deletion.Terminating(left.Live):
		return syncerr.WaitFor(syncerr.Later, "%s to go%s", ref, decide.HeldBy(left.Live))
	}
	changed := false
	err := p.client.Retry(ctx, left.Live, func(live *unstructured.Unstructured) (err error) {
		if changed = !removal.Stands(left, live); changed {
			return nil
		}
		if ref.IsChild() {
			if live, err = p.setRemovedBy(ctx, live, !removal.ByHand()); err != nil {
				return err
			}
		}
		return p.client.Delete(ctx, live, left.Propagation(awaited && !p.op.Background))
	})
	switch {
	case syncerr.Rejected(err):
		p.journal.Record(left.Result(v1alpha1.ResultSyncFailed, "not deleted: "+syncerr.Clip(err.Error())))
		return syncerr.ErrFailed
	case err != nil:
		return fmt.Errorf("delete %s: %w", ref, err)
	case changed:
		return syncerr.WaitFor(syncerr.Soon, "the cache to catch up with %s", ref)
	}
	p.journal.Record(left.Result(v1alpha1.ResultPruned, "deleted"))
	if awaited {
		return syncerr.WaitFor(syncerr.Shortly, "%s to go", ref)
	}
	return nil
}
