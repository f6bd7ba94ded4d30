package set

import (
	"cmp"
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/rollout"
)

// observe returns the state of each app that the wanted releases hold.
func (r *runner) observe(ctx context.Context, w *world, wanted []*release.Release) (map[string]rollout.App, error) {
	var err error
	if w.dependencies, err = r.dependencies(ctx, w); err != nil {
		return nil, err
	}
	states := make(map[string]rollout.App, len(wanted[0].Apps))
	for _, rel := range wanted {
		for i := range rel.Apps {
			record := &rel.Apps[i]
			if states[record.Name].HeldBy != "" {
				continue
			}
			if w.apps[record.Name] == nil {
				r.claimName(w, record.Name)
			}
			var state rollout.App
			switch app := w.apps[record.Name]; {
			case record.Retained && !w.writable(record):
				state.HeldBy = "it has been deleted by hand"
				if !r.build.running && r.build.err == nil && rel == wanted[0] {
					r.regenerate.Store(true)
					r.poke()
				}
			case app == nil:
				state.HeldBy = w.conflicts[record.Name]
			case app.DeletionTimestamp != nil:
				state.HeldBy = "it is being deleted, and will be made anew"
			default:
				state = r.stateOf(w, app)
				_, state.Pinned = w.pinned[app.Name]
				state.Unpinned = !state.Pinned && state.Release != baseOf(app)
			}
			if state.HeldBy == "" && state.Digest != record.Given {
				state.Cluster = w.clusterOf(record.Spec.Destination, w.apps[record.Name])
				state.HeldBy = r.barred(w, record, state.Cluster)
			}
			state.Cluster = cmp.Or(state.Cluster, states[record.Name].Cluster)
			states[record.Name] = state
		}
	}
	r.waitsOnOthers.Store(len(w.dependencies) > 0 || len(w.conflicts) > 0 || w.kept != nil || retiring(r.set))
	return states, nil
}

// claimName finds out who has the name of an app that the set lacks. One that an earlier set of
// this name left behind is adopted.
func (r *runner) claimName(w *world, name string) {
	app := r.Hub.App(client.ObjectKey{Namespace: r.set.Namespace, Name: name})
	if app == nil {
		return
	}
	switch owner := metav1.GetControllerOfNoCopy(app); {
	case owner == nil && app.Labels[v1alpha1.LabelSet] == r.name, owner != nil && owner.UID == r.set.UID:
		w.apps[name] = app
	case owner == nil:
		w.conflicts[name] = fmt.Sprintf("a FleetApp of that name exists outside the set; label it %s=%s to hand it over", v1alpha1.LabelSet, r.name)
	default:
		w.conflicts[name] = fmt.Sprintf("it belongs to %s %s", owner.Kind, owner.Name)
	}
}

// stateOf gathers the evidence on an app, and applies the proof rule.
func (r *runner) stateOf(w *world, app *v1alpha1.FleetApp) rollout.App {
	cluster := w.clusterOf(app.Spec.Destination, app)
	state := rollout.Observe(rollout.Evidence{
		App: app, Cluster: cluster, OwnerLive: cluster != nil && r.Ring.Live(cluster.Status.Ownership),
		Renamed: r.apps.renamed[app.Name] == app.Generation, Rolling: isRolling(r.build.spec),
	})
	state.Cause, state.HeldBy = clip(state.Cause), clip(state.HeldBy)
	return state
}

func isRolling(spec *v1alpha1.FleetSetSpec) bool {
	return spec.Strategy != nil && spec.Strategy.Type == v1alpha1.StrategyRollingSync
}
