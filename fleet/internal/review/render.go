package review

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/render/generated"
)

// errNeedsCluster is the failure of a chart that cannot do without what it looks up.
var errNeedsCluster = errors.New("its chart needs what it looks up in the cluster")

// rendered is a Side's objects, with the values that its charts have made up.
type rendered struct {
	*Side
	// offline is the render with no cluster. It has no objects if a chart needs its lookups.
	offline *render.Result
	reads   render.Inspection
	objects []*unstructured.Unstructured
	record  generated.Record
	// spec places the objects, and donors are the other apps that some of them come from. An app that
	// is new has these without a Side.
	spec   *v1alpha1.FleetAppSpec
	donors []*rendered
	// inputs is set for a render that apps share.
	inputs string
}

func (r *rendered) varies() bool { return r.offline.LooksUp || len(r.offline.Varying) > 0 }

// renderOver renders a side as its controller would, in a cluster that holds just the earlier render. So a
// password is the same in both, and so is all that the chart derives from it. earlier may be empty.
func renderOver(ctx context.Context, renderer *render.Renderer, side *Side, earlier *rendered, now time.Time) (_ *rendered, err error) {
	if side.Err != nil {
		return nil, side.Err
	}
	r := &rendered{Side: side, spec: &side.App.Spec}
	if r.reads, err = renderer.Inspect(ctx, side.App, side.Revisions); err != nil {
		return nil, err
	}
	r.offline, err = renderer.Peek(ctx, side.App, side.Revisions, side.Capabilities)
	failure, lookupFailed := errors.AsType[*render.LookupError](err)
	if lookupFailed {
		r.offline = failure.Result
	} else if err != nil {
		return nil, err
	}
	// In an empty cluster, lookups find nothing again.
	looksUp := r.offline.LooksUp && (lookupFailed || len(earlier.objects) > 0)
	if r.objects = r.offline.Objects; !looksUp && len(r.offline.Varying) == 0 && !r.reads.Runs {
		return r, nil
	}
	state := generated.State{
		Namespace: side.App.Spec.Destination.Namespace, Now: now, Record: earlier.record, Rotation: side.App.Annotations[v1alpha1.AnnotationRotate],
		Imagined: true, Objects: map[v1alpha1.ObjectRef][]byte{},
	}
	for _, obj := range earlier.objects {
		id := generated.IDOf(obj, earlier.spec.Destination.Namespace)
		if state.Objects[id], err = served(obj, id.Namespace); err != nil {
			return nil, err
		}
		state.Applied = append(state.Applied, id)
	}
	complete, err := renderer.RenderInCluster(ctx, side.App, side.Revisions, side.Capabilities, state, func(_ context.Context, q generated.Query) ([]byte, error) {
		return state.Imagine(q), nil
	})
	if err != nil && lookupFailed && !errors.Is(err, render.ErrUnavailable) {
		// This message was made with no value of the earlier render.
		return nil, errors.Join(errNeedsCluster, failure)
	} else if err != nil {
		return nil, err
	}
	r.objects, r.record = complete.Objects, complete.Record
	return r, nil
}

// served returns an object as an API server would.
func served(obj *unstructured.Unstructured, namespace string) ([]byte, error) {
	obj = obj.DeepCopy()
	if obj.SetNamespace(namespace); isSecret(obj) {
		if secret, err := generator.ReadSecret(obj); err == nil {
			return json.Marshal(secret)
		}
	}
	return obj.MarshalJSON()
}

func isSecret(obj *unstructured.Unstructured) bool {
	return obj.GetKind() == "Secret" && obj.GetAPIVersion() == "v1"
}

// emptied names a source that has come to hold no objects, or is empty.
func emptied(before, after *rendered) string {
	if before.Side == nil || after.Side == nil {
		return ""
	}
	was, is := before.App.Spec.AllSources(), after.App.Spec.AllSources()
	for _, i := range after.offline.EmptySources {
		if i < len(was) && was[i].RepoURL == is[i].RepoURL && !slices.Contains(before.offline.EmptySources, i) {
			return "one of its sources"
		}
	}
	return ""
}

// blanked names a file of manifests that has come to be blank, or is empty.
func blanked(p *Pair, before, after *rendered) string {
	if before.Side == nil || after.Side == nil || p.Rollback {
		return ""
	}
	for _, name := range after.offline.BlankFiles {
		if !slices.Contains(before.offline.BlankFiles, name) {
			return name
		}
	}
	return ""
}
