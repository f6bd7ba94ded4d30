package parent

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// Render is what an app knows of its newest revisions, once it has tried to render them.
type Render struct {
	Pins []string
	// Attempted says that the last operation works on what they render, and Deployed that all of that is applied.
	Attempted, Deployed bool
	// Objects is the render, or nil if it has failed.
	Objects []*unstructured.Unstructured
	// Parent is the app's own, or nil.
	Parent *v1alpha1.Parent
}

// Applied returns the next status.applied of an app that has children. op is its last operation, and
// newest is nil while the sources are being read.
func Applied(app *v1alpha1.FleetApp, op *v1alpha1.OperationState, newest *Render) *v1alpha1.AppliedRevisions {
	if op == nil {
		return nil
	}
	next, stored := app.Status.Applied.DeepCopy(), app.Status.OperationState
	writes := !op.Deletion && len(op.Pins) > 0 && (op.Operation.Sync == nil || !op.Operation.Sync.DryRun)
	switch {
	case newest != nil && (newest.Deployed || newest.Attempted && writes):
		next = &v1alpha1.AppliedRevisions{Operation: op.Number, Revisions: Resolved(&app.Spec, newest.Pins), Whole: newest.Deployed}
	case writes && (stored == nil || stored.Number != op.Number || stored.Queued):
		next = &v1alpha1.AppliedRevisions{Operation: op.Number, Revisions: Resolved(&app.Spec, op.Pins)}
	case next == nil:
		return nil
	}
	if newest != nil && newest.Objects != nil {
		next.Waves = wavesOfSets(newest.Objects, app.Spec.Destination.Namespace)
	} else if last := app.Status.Applied; last != nil && last.Operation == next.Operation {
		// Another operation may have another order.
		next.Waves = last.Waves
	}
	if newest != nil {
		next.Pending, next.Reason = nil, ""
		for _, pin := range newest.Pins {
			if revision := source.Display(pin); !slices.ContainsFunc(next.Revisions, func(r v1alpha1.ResolvedRevision) bool { return r.Revision == revision }) {
				next.Pending = append(next.Pending, revision)
			}
		}
		if above := newest.Parent; above != nil {
			next.Pending, next.Reason = append(next.Pending, above.Pending...), above.Reason
		}
	}
	if next.Operation == op.Number && !next.Whole && op.SyncResult != nil {
		next.Reached = nil
		for _, result := range op.SyncResult.Resources {
			if result.IsChild() && result.Status == v1alpha1.ResultSynced && result.Message == v1alpha1.MessageUnchanged {
				next.Reached = append(next.Reached, keyOf(result.ObjectRef))
			}
		}
	}
	return next
}

func wavesOfSets(objects []*unstructured.Unstructured, namespace string) (waves map[string]int32) {
	for _, obj := range objects {
		if obj.GetKind() != "FleetSet" {
			continue
		}
		if wave := clusters.WaveOf(obj); wave != 0 {
			if waves == nil {
				waves = map[string]int32{}
			}
			waves[keyOf(v1alpha1.ObjectRef{Kind: obj.GetKind(), Namespace: cmp.Or(obj.GetNamespace(), namespace), Name: obj.GetName()})] = int32(wave)
		}
	}
	return waves
}
