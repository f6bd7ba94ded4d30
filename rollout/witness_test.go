package rollout_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout"
)

// witness judges each move by the promises, from the events and not from the rollout's memory.
type witness struct {
	// clock orders the events.
	clock, stepsEditedAt int
	// proves holds the digest that each app is known to run well now, and down whether it has failed or is out of reach.
	proves map[string]string
	down   map[string]bool
	// approvals and rejected are keyed by step, and skipped by release and step.
	approvals map[string][]approval
	rejected  map[string]rejection
	skipped   map[[2]string]bool
	paused    bool
	// leftAt is when each app that is to be deleted left the set, and confirmed holds the rosters that a person has agreed to.
	leftAt    map[string]int
	confirmed map[string]bool
	// provedBy holds, by step, the builds under which it has been healthy since its apps last changed.
	provedBy map[string][]string
	// reached holds each release that a step and all before it have proved at one time.
	reached map[[2]string]bool
	// lastGiven is when a step's apps last changed, and measured whether a check has passed since.
	lastGiven map[string]time.Time
	measured  map[string]bool
	// edited steps may have passed under other gates.
	edited map[string]bool

	lateGives, rollbacks, deletions, carried int
}

type approval struct {
	release string
	at      int
}

// rejection is a release that a step's apps must not get, having been rolled back or aborted.
type rejection struct {
	release string
	apps    []string
}

func (w *witness) tick() int {
	w.clock++
	return w.clock
}

func newWitness() witness {
	return witness{
		proves: map[string]string{}, down: map[string]bool{},
		approvals: map[string][]approval{}, rejected: map[string]rejection{}, leftAt: map[string]int{}, confirmed: map[string]bool{},
		provedBy: map[string][]string{}, skipped: map[[2]string]bool{}, reached: map[[2]string]bool{},
		lastGiven: map[string]time.Time{}, measured: map[string]bool{}, edited: map[string]bool{},
	}
}

// acted notes an action that has turned before into the fleet's status.
func (w *witness) acted(f *fleet, before *v1alpha1.FleetSetStatus, action v1alpha1.Action, step string) {
	switch action {
	case v1alpha1.ActionApprove:
		w.approvals[step] = append(w.approvals[step], approval{before.Release, w.tick()})
	case v1alpha1.ActionSkip:
		w.skipped[[2]string{before.Release, step}] = true
	case v1alpha1.ActionPause, v1alpha1.ActionResume:
		w.paused = action == v1alpha1.ActionPause
	case v1alpha1.ActionConfirm:
		w.confirmed[f.Roster] = true
	case v1alpha1.ActionRetry:
		clear(w.rejected)
	case v1alpha1.ActionAbort:
		for _, env := range envs {
			if _, earlier := w.rejected[env]; !earlier {
				w.reject(f, env, before.Release, func(app string) string { return f.Apps[app].Digest })
			}
		}
	case v1alpha1.ActionRollback:
		failed := func(s v1alpha1.StepStatus) bool { return s.HasFailed() && !s.Unchanged }
		for _, s := range before.Steps {
			if failed(s) || !slices.ContainsFunc(before.Steps, failed) {
				w.rolledBack(f, s.Name, &f.Status)
			}
		}
	}
}

func (w *witness) rolledBack(f *fleet, step string, status *v1alpha1.FleetSetStatus) {
	w.reject(f, step, status.Rollback.From, func(app string) string {
		if f.holds(status.Release, app) {
			return f.target(status.Release, app).Digest
		}
		return f.Apps[app].Digest
	})
}

// reject notes the apps of a step for which release holds something other than what they are to keep.
func (w *witness) reject(f *fleet, step, release string, keeps func(app string) string) {
	r := rejection{release: release}
	for _, target := range f.Releases[release] {
		if target.Labels["env"] == step && !target.Joined && keeps(target.Name) != target.Digest {
			r.apps = append(r.apps, target.Name)
		}
	}
	w.rejected[step] = r
}

// follow brings the account up to a decision.
func (w *witness) follow(f *fleet, d rollout.Decision) {
	for step, r := range w.rejected {
		edits := func(t rollout.Target) bool {
			return t.Labels["env"] == step && f.holds(r.release, t.Name) && f.target(r.release, t.Name).Digest != t.Digest
		}
		if slices.ContainsFunc(f.Releases[f.Latest], edits) || d.Status.Rollback == nil && slices.ContainsFunc(f.Releases[d.Status.Release], edits) {
			delete(w.rejected, step)
		}
	}
	if back := d.Status.Rollback; back != nil && back.User == "" && (f.Status.Rollback == nil || f.Status.Rollback.From != back.From) {
		step, _, _ := strings.Cut(strings.TrimPrefix(back.Reason, "step "), ":")
		w.rolledBack(f, step, &d.Status)
	}
	maps.DeleteFunc(w.leftAt, func(name string, _ int) bool {
		return !slices.ContainsFunc(f.Leaving, func(l rollout.Leaver) bool { return l.Name == name })
	})
	for _, l := range f.Leaving {
		w.leftAt[l.Name] = cmp.Or(w.leftAt[l.Name], w.tick())
	}
	for name, app := range f.Apps {
		if env := newTarget(name).Labels["env"]; app.State == rollout.Healthy && app.Confirmed && !slices.Contains(w.provedBy[env], app.Renderer) {
			w.provedBy[env] = append(w.provedBy[env], app.Renderer)
		}
	}
}

func (w *witness) gave(app string, target rollout.Target, now time.Time) {
	if env := target.Labels["env"]; !strings.Contains(app, "-j") {
		w.lastGiven[env], w.measured[env], w.provedBy[env] = now, false, nil
	}
}

func (w *witness) judge(f *fleet, d rollout.Decision) error {
	steps := f.Strategy.RollingSync.Steps
	w.follow(f, d)
	if d.Status.Rollback != nil {
		// A release that was rolled back to needs no new soak.
		for _, step := range steps {
			w.edited[step.Name] = true
		}
	}
	for _, release := range []string{f.Status.Release, d.Status.Release} {
		for _, step := range steps {
			key := [2]string{release, step.Name}
			if !w.skipped[key] && w.judgeProof(f, release, step) != nil {
				break
			}
			w.reached[key] = true
		}
	}
	moved := map[string]bool{}
	for _, move := range d.Give {
		if moved[move.App] {
			return fmt.Errorf("%s is moved twice", move.App)
		}
		moved[move.App] = true
		target, app := f.target(move.Release, move.App), f.Apps[move.App]
		index := slices.IndexFunc(steps, func(s v1alpha1.Step) bool { return s.Name == target.Labels["env"] })
		var err error
		switch known := w.reached[[2]string{move.Release, steps[index].Name}]; {
		case app.Digest == target.Digest:
		case d.Status.Rollback != nil:
			if w.rollbacks++; !known {
				err = errors.New("a rollback goes to a release that the step never completed")
			}
		case w.paused:
			err = errors.New("the set is paused")
		case target.Joined && known:
		default:
			w.lateGives += min(index, 1)
			covers := func(a approval) bool {
				return strings.Contains(move.App, "-j") || f.holds(a.release, move.App) && f.target(a.release, move.App).Digest == target.Digest
			}
			if all := w.approvals[steps[index].Name]; asksApproval(steps[index]) && len(all) > 0 && all[len(all)-1].release != move.Release {
				w.carried++
			}
			err = errors.Join(
				w.judgeGates(f, move.Release, steps[:index+1], covers), w.judgeSlots(f, d, steps[index], target), w.judgeContent(f, move, steps[:index+1]))
		}
		if err != nil {
			return fmt.Errorf("%s gets %s: %w", move.App, move.Release, err)
		}
	}
	for _, l := range f.Leaving {
		if !l.Deployed || !slices.Contains(d.Delete, l.Name) {
			continue
		}
		w.deletions++
		if err := w.judgeDeletion(f, d, l); err != nil {
			return fmt.Errorf("%s is deleted: %w", l.Name, err)
		}
	}
	return nil
}

// judgeContent checks what a move into the last of steps brings, and who is to render it.
func (w *witness) judgeContent(f *fleet, move rollout.Move, steps []v1alpha1.Step) error {
	step := steps[len(steps)-1].Name
	if r := w.rejected[step]; slices.Contains(r.apps, move.App) && f.target(r.release, move.App).Digest == f.target(move.Release, move.App).Digest {
		return fmt.Errorf("it is what %s had, which was called off", r.release)
	}
	if w.skipped[[2]string{move.Release, step}] {
		return nil
	}
	if base := f.base[step]; f.base != nil && (base.State != rollout.Healthy || base.Release != "b2" && !f.target(move.Release, move.App).Joined) {
		return errors.New("the set that it depends on is not ready there")
	}
	build, proofs := f.Apps[move.App].Renderer, false
	for _, earlier := range steps[:len(steps)-1] {
		if build == "" || slices.Contains(w.provedBy[earlier.Name], build) {
			return nil
		}
		proofs = proofs || !w.skipped[[2]string{move.Release, earlier.Name}] && hasApps(f, move.Release, earlier)
	}
	if proofs {
		return fmt.Errorf("no earlier step has proved build %s", build)
	}
	return nil
}

func (w *witness) judgeDeletion(f *fleet, d rollout.Decision, l rollout.Leaver) error {
	steps, release := f.Strategy.RollingSync.Steps, d.Status.Release
	stepOf := func(l rollout.Leaver) int { return rollout.StepOf(steps, l.Labels) }
	index := stepOf(l)
	var losses, inFlight, total int
	for _, other := range f.Leaving {
		if f.holds(release, other.Name) || !other.Deployed && !other.Deleting {
			continue
		}
		if at := stepOf(other); at != index && at > index == (f.Strategy.DeletionOrder == v1alpha1.DeleteReverse) {
			return fmt.Errorf("%s is to go first", other.Name)
		} else if at == index {
			if total++; other.Deleting || slices.Contains(d.Delete, other.Name) {
				inFlight++
			}
		}
		if !other.Deleting {
			losses++
		}
	}
	for _, target := range f.Releases[release] {
		if target.Labels["env"] == steps[index].Name {
			total++
		}
	}
	switch limit := steps[index].MaxUpdate; {
	case w.paused || d.Status.Rollback != nil || f.holds(release, l.Name):
		return errors.New("the set is paused, or still wants it")
	case f.Guard != nil && losses > f.Guard.MaxCount && !w.confirmed[f.Roster]:
		return errors.New("nobody has confirmed that so many go")
	case limit != nil && inFlight > max(scaled(limit, total, 1), 1):
		return fmt.Errorf("%d deletions are in flight", inFlight)
	}
	return w.judgeGates(f, release, steps[:index+1], func(a approval) bool { return a.at > w.leftAt[l.Name] })
}

func asksApproval(step v1alpha1.Step) bool {
	return step.Approval || step.MaxUpdate != nil && step.MaxUpdate.String() == "0"
}

func hasApps(f *fleet, release string, step v1alpha1.Step) bool {
	return slices.ContainsFunc(f.Releases[release], func(t rollout.Target) bool { return t.Labels["env"] == step.Name })
}

// judgeGates checks a write in the last of steps. covers says whether an approver saw that write coming.
func (w *witness) judgeGates(f *fleet, release string, steps []v1alpha1.Step, covers func(approval) bool) error {
	for i, step := range steps {
		key := [2]string{release, step.Name}
		guards := asksApproval(step) && !slices.ContainsFunc(steps[i+1:], asksApproval)
		// An edit of the steps may put a write behind an approval that did not guard it when it was given.
		approved := slices.ContainsFunc(w.approvals[step.Name], func(a approval) bool { return covers(a) || i < len(steps)-1 && a.at < w.stepsEditedAt })
		switch {
		case w.skipped[key]:
		case guards && !approved:
			return fmt.Errorf("step %s is not approved", step.Name)
		case i < len(steps)-1:
			if err := w.judgeProof(f, release, step); err != nil {
				return fmt.Errorf("step %s: %w", step.Name, err)
			}
		case len(step.Windows) > 0 && f.Now.Hour()%2 == 0:
			return errors.New("the window is closed")
		}
	}
	return nil
}

func (w *witness) judgeProof(f *fleet, release string, step v1alpha1.Step) error {
	var apps, regulars, proved, down int
	for _, target := range f.Releases[release] {
		if target.Labels["env"] != step.Name {
			continue
		}
		apps++
		if !target.Joined {
			regulars++
		}
		switch app := f.Apps[target.Name]; {
		case w.proves[target.Name] == target.Digest:
			proved++
		case target.Joined:
		case app.Digest == target.Digest && (app.State == rollout.Failed || app.State == rollout.Unreachable) && w.down[target.Name]:
			down++
		default:
			return fmt.Errorf("%s has not proved it", target.Name)
		}
	}
	gated := regulars > 0 && !w.edited[step.Name] && !w.lastGiven[step.Name].IsZero()
	switch {
	case apps > 0 && proved == 0:
		return errors.New("it has no proof")
	case down > scaled(step.MaxFailures, apps, 0):
		return fmt.Errorf("%d apps are down", down)
	case gated && f.Now.Sub(w.lastGiven[step.Name]) < step.Soak.Value():
		return errors.New("it has not soaked")
	case gated && len(step.Analysis) > 0 && !w.measured[step.Name]:
		return errors.New("no measurement has passed")
	}
	return nil
}

// judgeSlots checks a move that takes a healthy app out of service.
func (w *witness) judgeSlots(f *fleet, d rollout.Decision, step v1alpha1.Step, moved rollout.Target) error {
	if step.MaxUpdate == nil || f.Apps[moved.Name].State != rollout.Healthy || moved.Joined {
		return nil
	}
	release := d.Status.Release
	var apps, inFlight, down int
	for _, target := range f.Releases[release] {
		if target.Labels["env"] != step.Name {
			continue
		}
		apps++
		app := f.Apps[target.Name]
		switch {
		case target.Joined || step.GroupBy != "" && target.Labels["region"] != moved.Labels["region"]:
		case app.Digest == target.Digest && (app.State == rollout.Failed || app.State == rollout.Unreachable):
			down++
		case app.Release != "" && app.State != rollout.Healthy,
			app.Digest != target.Digest && slices.Contains(d.Give, rollout.Move{App: target.Name, Release: release}):
			inFlight++
		}
	}
	if down > scaled(step.MaxFailures, apps, 0) && !w.skipped[[2]string{release, step.Name}] {
		inFlight += down
	}
	if limit := max(scaled(step.MaxUpdate, apps, 1), 1); inFlight > limit {
		return fmt.Errorf("%d apps are in flight, and %d may be", inFlight, limit)
	}
	return nil
}

func scaled(size *intstr.IntOrString, total, unset int) int {
	n, _ := intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(size, intstr.FromInt(unset)), total, false)
	return n
}
