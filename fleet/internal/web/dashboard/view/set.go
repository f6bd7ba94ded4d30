package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout"
)

// appsPerStep bounds the apps that are listed for a step.
const appsPerStep = 100

// SetSummary is a set in a list.
type SetSummary struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Verdict
	Phase   v1alpha1.RolloutPhase `json:"phase,omitempty"`
	Release string                `json:"release,omitempty"`
	Steps   []v1alpha1.StepStatus `json:"steps,omitempty"`
	// Since is when the rollout began to wait for what Message says.
	Since time.Time `json:"since,omitzero"`
	// Blocker is the app that holds the rollout, if one does.
	Blocker *AppSummary `json:"blocker,omitempty"`
}

// Sets lists sets, trouble first.
type Sets struct {
	Items []SetSummary `json:"items"`
}

// Set is a rollout.
type Set struct {
	Summary SetSummary              `json:"summary"`
	Status  v1alpha1.FleetSetStatus `json:"status"`
	Steps   []Step                  `json:"steps"`
	// Held are the apps that no step selects.
	Held AppList `json:"held"`
	// Timeline is what the status remembers, newest first.
	Timeline []Moment `json:"timeline"`
	May      Rights   `json:"may"`
}

// Rights say what the hub lets the user do to a set.
type Rights struct {
	Approve   bool `json:"approve"`
	Steer     bool `json:"steer"`
	Suspend   bool `json:"suspend"`
	Unsuspend bool `json:"unsuspend"`
}

// Step is a step's gates and apps. Its progress is in the set's status, under the same name.
type Step struct {
	Spec v1alpha1.Step `json:"spec"`
	Apps AppList       `json:"apps"`
}

// Moment is one entry of a timeline.
type Moment struct {
	At     time.Time `json:"at"`
	What   string    `json:"what"`
	User   string    `json:"user,omitempty"`
	Reason string    `json:"reason,omitempty"`
}

func (w *Snapshot) summarizeSet(set *v1alpha1.FleetSet) SetSummary {
	status := &set.Status
	s := SetSummary{
		Namespace: set.Namespace, Name: set.Name, Verdict: w.judgeSet(set),
		Phase: status.Phase, Release: status.Release, Steps: status.Steps,
	}
	wait := status.WaitingFor
	if wait == nil {
		return s
	}
	s.Since = wait.Since.Time
	if i := slices.IndexFunc(w.Apps, func(app *v1alpha1.AppSummary) bool { return app.Name == wait.App && app.Namespace == set.Namespace }); i >= 0 {
		s.Blocker = new(w.summarizeApp(w.Apps[i]))
	}
	return s
}

func sortSets(sets []SetSummary) {
	// A rollout that waits needs a person more than one that moves.
	order := []State{Failed, Unknown, Suspended, Waiting, Progressing, Healthy}
	slices.SortFunc(sets, func(a, b SetSummary) int {
		return cmp.Or(slices.Index(order, a.State)-slices.Index(order, b.State), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
	})
}

// AllSets answers for the list of rollouts.
func (w *Snapshot) AllSets() Sets {
	all := Sets{Items: []SetSummary{}}
	for _, set := range w.Sets {
		all.Items = append(all.Items, w.summarizeSet(set))
	}
	sortSets(all.Items)
	return all
}

// Set answers for one rollout.
func (w *Snapshot) Set(set *v1alpha1.FleetSet, may Rights) Set {
	steps := rollout.Steps(set.Spec.Strategy)
	apps := map[int][]AppSummary{}
	for _, app := range w.Apps {
		if app.Namespace == set.Namespace && v1alpha1.SetOf(app) == set.Name {
			step := rollout.StepOf(steps, app.Labels)
			apps[step] = append(apps[step], w.summarizeApp(app))
		}
	}
	answer := Set{Summary: w.summarizeSet(set), Status: set.Status, Held: listApps(apps[-1], appsPerStep), Timeline: timeline(&set.Status), May: may}
	for i, step := range steps {
		answer.Steps = append(answer.Steps, Step{step, listApps(apps[i], appsPerStep)})
	}
	return answer
}

func timeline(status *v1alpha1.FleetSetStatus) []Moment {
	moments := []Moment{}
	for _, release := range status.History {
		moments = append(moments, Moment{At: release.CreatedAt.Time, What: "Release " + release.Name + " was made"})
	}
	for _, action := range status.Actions {
		what := strings.Join(strings.Fields(string(action.Action)+" "+action.Step+" "+action.Release), " ")
		moments = append(moments, Moment{action.At.Time, what, action.User, action.Reason})
	}
	if back := status.Rollback; back != nil && back.User == "" {
		moments = append(moments, Moment{At: back.At.Time, What: "Release " + back.From + " was rolled back", Reason: back.Reason})
	}
	for _, step := range status.Steps {
		if step.StartedAt != nil {
			moments = append(moments, Moment{At: step.StartedAt.Time, What: "Step " + step.Name + " started"})
		}
		if step.HealthySince != nil {
			moments = append(moments, Moment{At: step.HealthySince.Time, What: "Step " + step.Name + " became healthy"})
		}
	}
	for _, release := range status.History {
		if release.CompletedAt != nil {
			moments = append(moments, Moment{At: release.CompletedAt.Time, What: "Release " + release.Name + " completed"})
		}
	}
	// Some times are whole seconds. Within one second, the order above is the likely one.
	slices.SortStableFunc(moments, func(a, b Moment) int { return cmp.Compare(a.At.Unix(), b.At.Unix()) })
	slices.Reverse(moments)
	return moments
}
