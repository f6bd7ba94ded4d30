package rollout_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout"
)

var envs = []string{"dev", "staging", "prod"}

var seeds = flag.Uint64("seeds", 300, "how many random runs to make")

// run is a fleet under random events, and a witness that keeps its own account of them.
type run struct {
	*fleet
	witness
	// evidence holds each app and its cluster as the hub has them.
	evidence         map[string]*rollout.Evidence
	random           *rand.Rand
	joined, outdated int
	log              []string
}

func TestNoEarlyWriteAndEveryRolloutEnds(t *testing.T) {
	var gives, rollbacks, deletions, carried, outdated int
	for seed := range *seeds {
		r := newRun(seed)
		err := r.storm(150)
		if err == nil {
			err = r.calm()
		}
		if err != nil {
			log := slices.Compact(r.log)
			strategy, _ := json.Marshal(r.Strategy)
			t.Fatalf("seed %d: %v\n%s\n%s", seed, err, strategy, strings.Join(log[max(len(log)-25, 0):], "\n"))
		}
		gives, rollbacks, deletions, carried = gives+r.lateGives, rollbacks+r.rollbacks, deletions+r.deletions, carried+r.carried
		outdated += r.outdated
	}
	if gives < 1000 || rollbacks < 50 || deletions < 200 || carried < 10 || outdated < 500 {
		t.Errorf("the runs are too tame to show much: %d moves behind a gate, %d in a rollback, %d deletions, %d moves on the approval of an earlier release, %d outdated statuses",
			gives, rollbacks, deletions, carried, outdated)
	}
}

// The witness must object to a planner that knows no steps.
func TestTheWitnessSeesAnEarlyWrite(t *testing.T) {
	r := newRun(1)
	in := r.Input
	in.Strategy = nil
	if err := r.judge(r.fleet, rollout.Plan(in)); err == nil {
		t.Error("it saw nothing wrong")
	}
}

func newRun(seed uint64) *run {
	r := &run{random: rand.New(rand.NewPCG(seed, 1)), witness: newWitness(), evidence: map[string]*rollout.Evidence{}}
	var names []string
	for _, env := range envs {
		for i := range 1 + r.random.IntN(5) {
			names = append(names, fmt.Sprintf("%s-%c-%d", env, 'a'+r.random.IntN(2), i))
		}
	}
	r.fleet = newFleet(names...)
	policy := &v1alpha1.RollingSync{
		OnFailure:    pick(r, v1alpha1.FailureHalt, v1alpha1.FailureRollback),
		OnNewRelease: pick(r, v1alpha1.NewReleaseRestart, v1alpha1.NewReleaseFinish),
	}
	for _, env := range envs {
		policy.Steps = append(policy.Steps, r.randomStep(env))
	}
	r.Strategy = &v1alpha1.Strategy{Type: v1alpha1.StrategyRollingSync, RollingSync: policy}
	r.Strategy.DeletionOrder = pick(r, v1alpha1.DeleteAllAtOnce, v1alpha1.DeleteReverse)
	r.Guard = pick(r, nil, &rollout.Guard{MaxCount: 1})
	if r.random.IntN(4) == 0 {
		r.base = map[string]rollout.App{"dev": baseStates["healthy"], "staging": baseStates["healthy"], "prod": baseStates["healthy"]}
	}
	for _, name := range names {
		r.builds[name] = "a"
	}
	r.commit(func(string) bool { return true })
	return r
}

func pick[T any](r *run, options ...T) T { return options[r.random.IntN(len(options))] }

func (r *run) randomStep(env string) v1alpha1.Step {
	size := func(text string) *intstr.IntOrString { return new(intstr.Parse(text)) }
	step := envStep(env)
	step.MaxUpdate = pick(r, nil, nil, size("1"), size("2"), size("50%"), size("0"))
	step.MaxFailures = pick(r, nil, nil, size("1"), size("40%"))
	step.GroupBy = pick(r, "", "", "region")
	step.Progression = pick(r, nil, nil, []intstr.IntOrString{*size("1"), *size("50%")})
	step.Approval = r.random.IntN(5) == 0
	step.Soak, step.Timeout = pick[v1alpha1.Duration](r, "", "", "10m"), pick[v1alpha1.Duration](r, "", "", "3h")
	step.Windows = pick(r, nil, nil, nil, []v1alpha1.Window{{Kind: v1alpha1.WindowDeny, Schedule: "0 */2 * * *", Duration: "1h"}})
	step.Analysis = pick(r, nil, nil, []v1alpha1.Check{{Name: "errors", Interval: "5m", FailureLimit: 1}})
	return step
}

func (r *run) names() []string {
	var names []string
	for _, target := range r.Releases[r.Latest] {
		names = append(names, target.Name)
	}
	return names
}

func (r *run) storm(events int) error {
	for range events {
		r.event()
		if err := r.plan(r.random.IntN(8) == 0); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) event() {
	note := func(args ...any) { r.log = append(r.log, strings.TrimSpace(fmt.Sprintln(args...))) }
	app, step := pick(r, r.names()...), r.random.IntN(len(envs))
	steps := r.Strategy.RollingSync.Steps
	switch n := r.random.IntN(122); {
	case n >= 115:
		note(app, r.outdate(app))
	case n >= 100:
		note(r.rareEvent(app, envs[step]))
	case n < 4:
		all := r.random.IntN(2) == 0
		r.commit(func(string) bool { return all || r.random.IntN(3) == 0 })
		note("commit", r.Latest)
	case n < 40:
		for _, name := range r.names() {
			if r.random.IntN(4) > 0 {
				r.report(name, rollout.Healthy)
			}
		}
		note("most are healthy")
	case n < 48:
		state := pick(r, rollout.Pending, rollout.Failed, rollout.Unreachable)
		r.report(app, state)
		note(app, "is in state", state)
	case n < 65:
		r.Now = r.Now.Add(pick(r, time.Minute, 6*time.Minute, 40*time.Minute))
		note(r.Now)
	case n < 77:
		r.measureAll(pick(r, "", "", "", "", "too many errors"))
		note("measured")
	case n < 79:
		r.joined++
		name := fmt.Sprintf("%s-a-j%d", envs[step], r.joined)
		r.join(name)
		r.builds[name] = "a"
		note("join", name)
	case n < 80 && len(r.names()) > 1:
		r.leave(app)
		note("leave", app)
	case n < 81:
		steps[step] = r.randomStep(steps[step].Name)
		r.edited[steps[step].Name], r.stepsEditedAt = true, r.tick()
		note("edit step", steps[step].Name)
	case n < 82:
		steps[0], steps[step] = steps[step], steps[0]
		r.stepsEditedAt = r.tick()
		note("swap the first step and", steps[0].Name)
	default:
		action := v1alpha1.ActionApprove
		if n > 93 {
			action = pick(r, v1alpha1.ActionPause, v1alpha1.ActionResume, v1alpha1.ActionResume, v1alpha1.ActionResume, v1alpha1.ActionAbort,
				v1alpha1.ActionRetry, v1alpha1.ActionRetry, v1alpha1.ActionSkip, v1alpha1.ActionRollback, v1alpha1.ActionConfirm)
		}
		note(action, envs[step], r.do(action, envs[step]))
	}
}

// rareEvent changes one environment, takes an app away, or changes what the set does not control.
func (r *run) rareEvent(app, env string) string {
	switch n := r.random.IntN(15); {
	case n < 5:
		r.commit(func(name string) bool { return strings.HasPrefix(name, env) })
		return "commit " + r.Latest + " for " + env
	case n < 6 && len(r.names()) > 1:
		r.remove(app)
		return "commit " + r.Latest + " without " + app
	case n < 8 && len(r.names()) > 1:
		r.unlabel(app)
		return "unlabel " + app
	case n < 9:
		r.builds[app] = pick(r, "a", "b")
		r.report(app, r.Apps[app].State)
		return app + " is served by build " + r.builds[app]
	case n < 11 && r.base != nil:
		state := pick(r, "healthy", "healthy", "behind", "failed")
		r.base[env] = baseStates[state]
		return "the dependency is " + state + " on " + env
	}
	r.endDeletions()
	return "the deletions end"
}

func (r *run) endDeletions() {
	for name := range r.deleting {
		r.gone(name)
	}
}

func (r *run) do(action v1alpha1.Action, step string) error {
	before := r.Status
	err := r.act(v1alpha1.FleetActionSpec{Action: action, Step: step, Reason: "test"})
	if err == nil {
		r.acted(r.fleet, &before, action, step)
	}
	return err
}

func (r *run) measureAll(problem string) {
	r.Now = r.Now.Add(time.Second)
	r.measure(problem)
	for _, m := range r.due {
		r.measured[m.Step] = r.measured[m.Step] || problem == ""
	}
}

// plan makes one decision. In a failover only some of it is carried out, and the next owner finds
// only what had to be stored.
func (r *run) plan(failover bool) error {
	r.observe()
	d := r.fleet.plan()
	r.log = append(r.log, fmt.Sprintf("    %s %s %v %v %v", d.Status.Release, d.Status.Phase, d.Give, d.Delete, d.Status.WaitingFor))
	if err := r.judge(r.fleet, d); err != nil {
		return err
	}
	if done := d.Status.Phase == v1alpha1.RolloutCompleted; done != (d.Status.WaitingFor == nil) {
		return fmt.Errorf("the phase is %s, and it waits for %v", d.Status.Phase, d.Status.WaitingFor)
	}
	for name, app := range r.Apps {
		has := r.holds(d.Status.Release, name) && r.target(d.Status.Release, name).Digest == app.Digest
		if app.Release != d.Status.Release && !has && rollout.HasRelease(&d.Status, name, app.Release) {
			return fmt.Errorf("%s is on %s, and reads as unchanged by %s", name, app.Release, d.Status.Release)
		}
	}
	if !failover || d.Remembers {
		stored, err := json.Marshal(d.Status)
		if r.Status = (v1alpha1.FleetSetStatus{}); err != nil || json.Unmarshal(stored, &r.Status) != nil {
			return fmt.Errorf("store the status: %w", err)
		}
	}
	r.Measurements, r.due = nil, d.Measure
	if failover {
		d.Give, d.Delete, r.due = d.Give[:r.random.IntN(len(d.Give)+1)], d.Delete[:r.random.IntN(len(d.Delete)+1)], nil
	}
	for _, name := range d.Delete {
		if r.Apps[name].Release != "" {
			env := newTarget(name).Labels["env"]
			r.lastGiven[env], r.measured[env] = r.Now, false
		}
		r.delete(name)
	}
	for _, move := range d.Give {
		if r.give(move) {
			r.gave(move.App, r.target(move.Release, move.App), r.Now)
		}
	}
	return nil
}

// calm ends the faults, and does what the rollout asks of people.
func (r *run) calm() error {
	r.log = append(r.log, "calm")
	answers := map[v1alpha1.WaitReason]v1alpha1.Action{
		v1alpha1.WaitApproval: v1alpha1.ActionApprove, v1alpha1.WaitStepEmpty: v1alpha1.ActionConfirm, v1alpha1.WaitDeletionGuard: v1alpha1.ActionConfirm,
		v1alpha1.WaitAborted: v1alpha1.ActionRetry, v1alpha1.WaitStepFailed: v1alpha1.ActionRetry, v1alpha1.WaitRolledBack: v1alpha1.ActionRetry,
	}
	for name := range r.builds {
		r.builds[name] = "b"
	}
	for env := range r.base {
		r.base[env] = baseStates["healthy"]
	}
	if err := r.do(v1alpha1.ActionResume, ""); err != nil {
		return err
	}
	for range 300 {
		r.endDeletions()
		for _, name := range slices.Sorted(maps.Keys(r.Apps)) {
			r.report(name, rollout.Healthy)
		}
		r.Now = r.Now.Add(7 * time.Minute)
		r.measureAll("")
		if err := r.plan(false); err != nil {
			return err
		}
		if wait := r.Status.WaitingFor; wait != nil && answers[wait.Reason] != "" {
			if err := r.do(answers[wait.Reason], wait.Step); err != nil {
				return err
			}
		}
		behind := slices.ContainsFunc(r.names(), func(name string) bool { return !rollout.HasRelease(&r.Status, name, r.Apps[name].Release) })
		if r.Status.Phase == v1alpha1.RolloutCompleted && !behind {
			if slices.ContainsFunc(r.Leaving, func(l rollout.Leaver) bool { return l.Deployed }) {
				return fmt.Errorf("it has completed, and these have yet to go: %v", r.Leaving)
			}
			return nil
		}
	}
	return fmt.Errorf("the rollout does not end: %v", r.Apps)
}
