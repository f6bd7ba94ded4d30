package app

import (
	"context"
	"fmt"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/desired"
	"flotilla.dev/flotilla/fleet/internal/project"
)

// healer repairs drift. A repair is no operation: it runs no hook, and needs no write to the hub.
type healer struct {
	*scope
	record  *record
	cluster *clusterClient
	earlier desired.Earlier
	// repairs is nil until the first drift.
	repairs decide.Repairs
}

func (h *healer) run(ctx context.Context, s *decide.State) error {
	if !decide.SelfHeals(&s.App.Spec) {
		h.earlier.Retain(nil)
		return nil
	}
	due, waiting, until := h.repairs.Plan(h.drifted(ctx, s), h.hub.Now())
	if len(due) > 0 && !h.cluster.heldByWindow(s, project.Sync{}) {
		// A repair leaves marks without a basis, so the hub must know their operation.
		if err := h.record.saveOperation(ctx, s); err != nil {
			return err
		}
		batches := map[decide.Remedy][]v1alpha1.ObjectRef{}
		for _, d := range due {
			batches[d.Remedy] = append(batches[d.Remedy], d.Ref)
		}
		for remedy, objects := range batches {
			h.repair(ctx, s, remedy, objects)
		}
		h.cluster.compare(ctx, s)
		if due, waiting, until = h.repairs.Plan(h.drifted(ctx, s), h.hub.Now()); len(due) > 0 {
			until = h.hub.Now()
		}
	}
	s.Unhealed = waiting
	h.wakeAt(until)
	return nil
}

func (h *healer) drifted(ctx context.Context, s *decide.State) []decide.Drift {
	records, later := decide.EarlierRenders(s, h.hub.Now())
	h.wakeAt(later)
	renders, err := h.earlier.Get(s, records)
	if err != nil {
		h.log(s).Debug("cannot render what an app last applied, so only its other objects are repaired", "error", err)
	}
	var earlier []decide.RenderComparison
	for _, r := range renders {
		if comparison, err := h.cluster.member.Compare(ctx, h.describe(s, r)); err == nil {
			earlier = append(earlier, decide.RenderComparison{Render: r, Comparison: comparison})
		}
	}
	return decide.Drifted(s, earlier)
}

func (h *healer) describe(s *decide.State, r *decide.Render) clusters.App {
	app := h.cluster.describe(s, r, nil)
	app.Yields = decide.YieldsInRepair(s, r)
	return app
}

func (h *healer) repair(ctx context.Context, s *decide.State, remedy decide.Remedy, objects []v1alpha1.ObjectRef) {
	call := clusters.Operation{Heal: true, Number: remedy.Operation, Request: v1alpha1.SyncOperation{Resources: objects}}
	progress, err := h.cluster.syncObjects(ctx, s, h.record, h.describe(s, remedy.Render), call)
	var failure string
	if err != nil {
		failure = remedy.Render.Redact(err.Error())
	} else if progress.Phase != v1alpha1.OperationSucceeded {
		failure = remedy.Render.Redact(progress.Message)
	}
	if h.repairs == nil {
		h.repairs = decide.Repairs{}
	}
	h.repairs.Note(objects, failure, h.hub.Now())
	h.metrics.healed(s.Cluster.Name, failure == "")
	h.log(s).Info("repaired drift", "objects", fmt.Sprint(objects), "failure", failure)
}
