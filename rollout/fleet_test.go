package rollout_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout"
)

// fleet stands where the set controller and the clusters would: it holds Plan's input, and carries
// out its decisions. An app is named ENV-N or ENV-REGION-N, which gives its labels.
type fleet struct {
	rollout.Input
	commits int
	// due holds the measurements that the last decision asked for.
	due []rollout.Measurement
	// deleting holds the apps whose deletion has begun, and stuck those of them that wait for a person.
	deleting, stuck map[string]bool
	// givenIn is the step in which each app was last given a release.
	givenIn map[string]string
	// builds says which build of flotilla serves each app, if that matters.
	builds map[string]string
	// base, if the set depends on another, is that one's app on each cluster. A cluster is named for its env.
	base map[string]rollout.App
}

func newFleet(names ...string) *fleet {
	f := &fleet{Input: rollout.Input{
		Now:      time.Date(2030, time.January, 7, 12, 0, 0, 0, time.UTC),
		Releases: map[string][]rollout.Target{"": nil}, Apps: map[string]rollout.App{}, Set: "shop",
	}, deleting: map[string]bool{}, stuck: map[string]bool{}, givenIn: map[string]string{}, builds: map[string]string{}}
	for _, name := range names {
		f.Releases[""] = append(f.Releases[""], newTarget(name))
	}
	return f
}

func newTarget(name string) rollout.Target {
	parts := strings.Split(name, "-")
	return rollout.Target{Name: name, Labels: map[string]string{"env": parts[0], "region": parts[1]}}
}

func byName(a, b rollout.Target) int { return strings.Compare(a.Name, b.Name) }

// commit makes a release that changes the apps for which changes is true.
func (f *fleet) commit(changes func(app string) bool) {
	f.commits++
	name, targets := fmt.Sprintf("r%d", f.commits), slices.Clone(f.Releases[f.Latest])
	for i := range targets {
		target := &targets[i]
		if target.Digest == "" || changes(target.Name) {
			target.Digest = name
		}
		target.Joined = target.Joined && f.Apps[target.Name].Release == ""
	}
	slices.SortFunc(targets, byName)
	delete(f.Releases, "")
	f.Releases[name], f.Latest = targets, name
	f.Status.History = append(f.Status.History, v1alpha1.ReleaseRecord{Name: name})
}

func (f *fleet) join(app string) {
	for name, targets := range f.Releases {
		target := newTarget(app)
		target.Digest, target.Joined = name, true
		f.Releases[name] = slices.SortedFunc(slices.Values(append(slices.Clip(targets), target)), byName)
	}
}

// remove makes a release without some apps.
func (f *fleet) remove(apps ...string) {
	f.commit(func(string) bool { return false })
	f.Releases[f.Latest] = slices.DeleteFunc(f.Releases[f.Latest], func(t rollout.Target) bool { return slices.Contains(apps, t.Name) })
}

// unlabel takes an app out of every release, as when its cluster loses the label that the set selects.
func (f *fleet) unlabel(app string) {
	for name, targets := range f.Releases {
		f.Releases[name] = slices.DeleteFunc(slices.Clone(targets), func(t rollout.Target) bool { return t.Name == app })
	}
}

// leave makes an app vanish.
func (f *fleet) leave(app string) {
	f.unlabel(app)
	f.gone(app)
}

func (f *fleet) delete(app string) {
	f.deleting[app], f.Apps[app] = true, rollout.App{HeldBy: "it is being deleted"}
}

func (f *fleet) gone(app string) {
	delete(f.Apps, app)
	delete(f.deleting, app)
	delete(f.stuck, app)
}

func (f *fleet) holds(release, app string) bool {
	return slices.ContainsFunc(f.Releases[release], func(t rollout.Target) bool { return t.Name == app })
}

// plan completes the input, as the set controller would, and decides.
func (f *fleet) plan() rollout.Decision {
	f.Leaving, f.Roster = nil, ""
	for _, target := range f.Releases[f.Latest] {
		f.Roster += target.Name + " "
	}
	for _, name := range slices.Sorted(maps.Keys(f.Apps)) {
		app := f.Apps[name]
		if f.holds(f.Latest, name) {
			continue
		}
		leaver := rollout.Leaver{
			Name: name, Labels: newTarget(name).Labels, Step: f.givenIn[name], Deployed: app.Release != "",
			HeldBy: app.HeldBy, Deleting: f.deleting[name], Stuck: f.stuck[name],
		}
		if app.Pinned {
			leaver.HeldBy = "it is pinned"
		}
		if leaver.Cause = "deleting its objects"; leaver.Stuck {
			leaver.Cause = "its claim waits for a confirmation"
		}
		f.Leaving = append(f.Leaving, leaver)
	}
	in := f.Input
	if f.base != nil {
		in.Apps, in.Dependencies = maps.Clone(f.Apps), f.dependencies()
		for _, target := range slices.Concat(f.Releases[f.Latest], f.Releases[f.Status.Release]) {
			app := in.Apps[target.Name]
			app.Cluster = cluster(target.Labels["env"])
			in.Apps[target.Name] = app
		}
	}
	return rollout.Plan(in)
}

func cluster(name string) *v1alpha1.FleetCluster {
	c := &v1alpha1.FleetCluster{}
	c.Name = name
	return c
}

// dependencies describes a set whose current release is b2.
func (f *fleet) dependencies() rollout.Dependencies {
	var apps []rollout.DependencyApp
	for _, env := range slices.Sorted(maps.Keys(f.base)) {
		app := rollout.DependencyApp{Name: "base-" + env, App: f.base[env]}
		app.Cluster = cluster(env)
		apps = append(apps, app)
	}
	return rollout.Dependencies{rollout.NewDependency("base", &v1alpha1.FleetSet{Status: v1alpha1.FleetSetStatus{Release: "b2"}}, apps, "")}
}

var baseStates = map[string]rollout.App{
	"healthy": {Release: "b2", State: rollout.Healthy, Confirmed: true},
	"behind":  {Release: "b1", State: rollout.Healthy, Confirmed: true},
	"failed":  {Release: "b2", State: rollout.Failed, Confirmed: true, Cause: "crashing"},
}

func (f *fleet) target(release, app string) rollout.Target {
	return f.Releases[release][slices.IndexFunc(f.Releases[release], func(t rollout.Target) bool { return t.Name == app })]
}

// give reports whether the move changed what the app runs.
func (f *fleet) give(move rollout.Move) bool {
	if f.deleting[move.App] {
		return false
	}
	steps, target := rollout.Steps(f.Strategy), f.target(move.Release, move.App)
	f.givenIn[move.App] = steps[rollout.StepOf(steps, target.Labels)].Name
	app, digest := f.Apps[move.App], target.Digest
	changed := app.Digest != digest
	if changed && app.State != rollout.Unreachable {
		app.State, app.Cause = rollout.Pending, "syncing"
	}
	app.Release, app.Digest, app.Step, app.Confirmed, app.Unpinned = move.Release, digest, f.givenIn[move.App], false, false
	f.Apps[move.App] = app
	return changed
}

// report is the cluster's owner telling an app's state.
func (f *fleet) report(name string, state rollout.State) {
	app := f.Apps[name]
	if app.Release == "" {
		return
	}
	if app.State != state {
		app.Since = f.Now
	}
	app.State, app.Confirmed, app.Renderer = state, true, f.builds[name]
	app.Cause = map[rollout.State]string{rollout.Pending: "starting", rollout.Failed: "crashing", rollout.Unreachable: "no route"}[state]
	f.Apps[name] = app
}

func (f *fleet) measure(problem string) {
	for _, m := range f.due {
		m.Problem = problem
		f.Measurements = append(f.Measurements, m)
	}
}

func (f *fleet) act(spec v1alpha1.FleetActionSpec) (err error) {
	spec.User, spec.Release = "sre", cmp.Or(spec.Release, f.Status.Release)
	if held := f.Status.Deletion; held != nil && spec.Action == v1alpha1.ActionConfirm {
		spec.Deletion = held.ID
	}
	f.Status, err = rollout.Act(f.Status, spec, f.Now)
	return err
}

func envStep(env string) v1alpha1.Step {
	return v1alpha1.Step{Name: env, MatchExpressions: []v1alpha1.MatchExpression{{Key: "env", Operator: "In", Values: []string{env}}}}
}
