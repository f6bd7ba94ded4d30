package set

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/set/decide"
	"flotilla.dev/flotilla/fleet/internal/review"
	"flotilla.dev/flotilla/rollout"
)

const (
	// standstill is how long a rollout must make no progress before someone may want to know what comes next.
	standstill = 10 * time.Second
	// diffsBudget bounds the JSON of all steps' differences, which every write of the status carries.
	diffsBudget = 48 << 10
	diffRetry   = time.Minute
)

// diffs works out what the steps would get, one at a time and in the background. It takes two renders of
// each app, so a rollout that moves by itself is spared it.
type diffs struct {
	ancestry review.Ancestry
	trigger  *trigger

	// done is keyed by step. retryAt is set for a result in which a source could not be reached.
	done    map[string]v1alpha1.StepDiff
	retryAt map[string]time.Time
	// running is what is being worked out, until cancel is nil.
	running v1alpha1.StepDiff
	cancel  context.CancelFunc
	// progress has been the same since movedAt.
	progress string
	movedAt  time.Time
}

// update gives the next status the differences that are true of it, and starts on one that it lacks.
func (d *diffs) update(ctx context.Context, state *decide.State, out *decide.Outcome) {
	status := &out.Status
	status.Diffs = slices.AppendSeq(slices.Collect(maps.Values(d.done)), slices.Values(status.Diffs))
	known, _ := rollout.DiffsOf(status, "")
	status.Diffs = append([]v1alpha1.StepDiff(nil), known.Steps...)

	progress, wanted := fmt.Sprint(status.Release, status.Proved), -1
	obsolete := d.cancel != nil
	for i := range status.Steps {
		step := &status.Steps[i]
		progress += fmt.Sprint(" ", step.Updated, step.Leaving)
		basis := rollout.DiffBasis(status, step)
		if d.done[step.Name].Basis != basis {
			delete(d.done, step.Name)
			delete(d.retryAt, step.Name)
		}
		obsolete = obsolete && (d.running.Step != step.Name || d.running.Basis != basis)
		retryAt, retries := d.retryAt[step.Name]
		if retries {
			d.trigger.after(max(time.Until(retryAt), time.Second))
		}
		if wanted < 0 && (slices.Contains(known.Pending, step.Name) || retries && time.Now().After(retryAt)) {
			wanted = i
		}
	}
	if progress != d.progress {
		d.progress, d.movedAt = progress, time.Now()
	}
	if obsolete {
		d.cancel()
	}
	// The apps are as the status counts them only once nothing is left to write.
	if wanted < 0 || d.cancel != nil || len(out.Writes) > 0 {
		return
	}
	if wait := standstill - time.Since(d.movedAt); wait > 0 && !awaitsPerson(status) {
		d.trigger.after(wait)
		return
	}
	d.start(ctx, state, status, wanted, diffsBudget/(len(known.Steps)+len(known.Pending)))
}

func earlierGenerators(state *decide.State) (generators []v1alpha1.Generator) {
	seen := map[string]bool{}
	for _, app := range state.Apps {
		if !decide.Deployed(app) || seen[decide.BaseOf(app)] {
			continue
		}
		seen[decide.BaseOf(app)] = true
		if running, _ := state.Releases.Get(decide.BaseOf(app)); running != nil {
			generators = append(generators, running.Spec.Generators...)
		}
	}
	return generators
}

func awaitsPerson(status *v1alpha1.FleetSetStatus) bool {
	wait := status.WaitingFor
	return wait != nil && (wait.Reason == v1alpha1.WaitApproval || wait.Reason == v1alpha1.WaitPaused || wait.Reason == v1alpha1.WaitDeletionGuard)
}

func (d *diffs) start(ctx context.Context, state *decide.State, status *v1alpha1.FleetSetStatus, index, limit int) {
	target, _ := state.Releases.Get(status.Release)
	if target == nil {
		return
	}
	set := &v1alpha1.FleetSet{ObjectMeta: state.Set.ObjectMeta, Spec: *state.Build.Spec, Status: *status.DeepCopy()}
	subject := review.Rollout{Set: set, Apps: maps.Clone(state.Apps), Clusters: state.Clusters, Release: target, Earlier: earlierGenerators(state)}
	result := v1alpha1.StepDiff{Step: status.Steps[index].Name, Release: status.Release, Basis: rollout.DiffBasis(status, &status.Steps[index])}
	working, cancel := context.WithCancel(ctx)
	d.running, d.cancel = result, cancel
	d.trigger.spawn(ctx, func() func() {
		defer cancel()
		found, again, err := subject.StepDiff(working, d.ancestry, index, limit)
		return func() {
			if d.cancel = nil; err != nil {
				return
			}
			result.Diff = found
			d.done[result.Step] = result
			if delete(d.retryAt, result.Step); again {
				d.retryAt[result.Step] = time.Now().Add(diffRetry)
			}
		}
	})
}
