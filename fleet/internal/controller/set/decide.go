package set

import (
	"context"
	"errors"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/set/rendercheck"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/rollout"
)

// rollbackPatience is how long a failed rollout says nothing, while its rollback is being checked.
const rollbackPatience = 2 * time.Second

// decide gathers rollout.Plan's input and runs it.
func (r *runner) decide(ctx context.Context, w *world) (rollout.Decision, error) {
	status, err := r.withHistory(r.set.Status)
	if err != nil {
		return rollout.Decision{}, err
	}
	latest, err := r.releases.Get(r.build.latest)
	if err != nil || latest == nil || rollout.Validate(r.build.spec.Strategy) != nil {
		return rollout.Decision{Status: status}, err
	}
	r.noteRerendered(w, latest)
	in := rollout.Input{
		Now: r.Hub.Now(), Set: r.name, Strategy: r.build.spec.Strategy, Status: status, Latest: latest.Name,
		Releases: map[string][]rollout.Target{}, Measurements: r.analyses.results, SetDeleted: r.set.DeletionTimestamp != nil,
	}
	for name := range namedIn(&status, latest.Name) {
		stored, err := r.releases.Get(name)
		if err != nil {
			return rollout.Decision{}, err
		}
		if stored != nil {
			w.releases[name], in.Releases[name] = stored, stored.Targets()
		}
	}
	wanted := []*release.Release{latest}
	if current := w.releases[status.Release]; current != nil && current != latest {
		wanted = append(wanted, current)
	}
	listPinned(w, &in.Status)
	if in.Apps, err = r.observe(ctx, w, wanted); err != nil {
		return rollout.Decision{}, err
	}
	w.states, in.Dependencies, in.Renders = in.Apps, w.dependencies, rendercheck.Answers(r.set)
	addLeavers(&in, r.set, w.apps, latest, func(l *rollout.Leaver) { r.observeLeaver(w, l) })
	// Only a whole build shows that an app is no longer wanted.
	if !r.build.current(r.set) {
		in.HoldDeletions = "the set has yet to read its spec and sources"
	}

	decision := rollout.Plan(in)
	if decision.Status.Rollback != nil && status.Rollback == nil {
		// The check is quick unless it must fetch, and the failure is best told together with its rollback.
		if err := r.restorable(ctx, w, decision.Status.Release, latest.Name); errors.Is(err, errPending) && r.restores.begunWithin(rollbackPatience) {
			return decision, err
		} else if err != nil {
			in.NoRollback = err.Error()
			r.after(maxBackoff)
			decision = rollout.Plan(in)
		}
	}
	return decision, nil
}

// namedIn returns the releases that a status names outside its history, and latest.
func namedIn(status *v1alpha1.FleetSetStatus, latest string) map[string]bool {
	names := map[string]bool{latest: true, status.Release: true, status.CompletedRelease: true}
	for _, step := range status.Steps {
		names[step.CompletedRelease] = true
		if step.KeptBack != nil {
			names[step.KeptBack.Release] = true
		}
	}
	if status.Rollback != nil {
		names[status.Rollback.From] = true
	}
	delete(names, "")
	return names
}

func (r *runner) inUse(w *world) map[string]bool {
	names := namedIn(&r.set.Status, r.set.Status.LatestRelease)
	for _, app := range w.apps {
		names[baseOf(app)] = true
	}
	return names
}
