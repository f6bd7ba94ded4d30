package view

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/rollout"
)

// Release says what one is, as far as its set's history still tells.
type Release struct {
	Name      string   `json:"name"`
	Revisions []string `json:"revisions,omitempty"`
	v1alpha1.ReleaseDescription
}

func releaseOf(status *v1alpha1.FleetSetStatus, name string) Release {
	for _, r := range status.History {
		if r.Name == name {
			return Release{name, r.Revisions, r.ReleaseDescription}
		}
	}
	return Release{Name: name}
}

// givenRelease is the set's release if the app has it, and otherwise the last that has changed the app.
func givenRelease(app *v1alpha1.AppSummary, set *v1alpha1.FleetSet) Release {
	if hasRelease(app, set) {
		return releaseOf(&set.Status, set.Status.Release)
	}
	given := cmp.Or(app.Spec.Release, &v1alpha1.AppRelease{})
	release := releaseOf(&set.Status, given.Name)
	if release.Revisions == nil {
		for _, pin := range given.Revisions {
			release.Revisions = append(release.Revisions, source.Display(pin))
		}
	}
	return release
}

// Versions says which release of each set runs in each step.
type Versions struct {
	Sets []SetVersions `json:"sets"`
	// Total counts the sets that pass the filter.
	Total int `json:"total"`
}

// SetVersions is one set's row.
type SetVersions struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	State     State  `json:"state"`
	// Release is the one that the set rolls out.
	Release string         `json:"release,omitempty"`
	Steps   []StepVersions `json:"steps"`
}

// StepVersions lists what a step's apps have been given, that of the most apps first.
type StepVersions struct {
	Name     string    `json:"name"`
	Versions []Version `json:"versions"`
}

// Version is the apps of a step that have one release. Its name is empty for those that have none.
type Version struct {
	Release
	Apps int `json:"apps"`
	// Unsynced counts those that have been given the release and do not run it yet.
	Unsynced int `json:"unsynced,omitempty"`
	// State is the worst of them.
	State State `json:"state"`
}

// Versions answers for the sets that pass a filter, by their names.
func (w *Snapshot) Versions(filter Filter) Versions {
	sets, _ := w.matchingSets(filter)
	slices.SortFunc(sets, func(a, b SetSummary) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
	})
	answer := Versions{Sets: []SetVersions{}, Total: len(sets)}
	for _, summary := range sets[:min(len(sets), filter.Limit)] {
		set := w.Sets[types.NamespacedName{Namespace: summary.Namespace, Name: summary.Name}]
		answer.Sets = append(answer.Sets, SetVersions{set.Namespace, set.Name, summary.State, set.Status.Release, w.stepVersions(set)})
	}
	return answer
}

func (w *Snapshot) stepVersions(set *v1alpha1.FleetSet) (all []StepVersions) {
	steps := rollout.Steps(set.Spec.Strategy)
	found := make([]map[string]Version, len(steps))
	for i := range found {
		found[i] = map[string]Version{}
	}
	for _, app := range w.appsOf(set) {
		step, given := rollout.StepOf(steps, app.Labels), cmp.Or(app.Spec.Release, &v1alpha1.AppRelease{})
		if step < 0 {
			continue
		}
		release := givenRelease(app, set)
		version, known := found[step][release.Name]
		if !known {
			version = Version{Release: release, State: Healthy}
		}
		if version.Apps++; given.Digest != app.Status.SyncedDigest {
			version.Unsynced++
		}
		// An app that only waits for a newer release is healthy on this one.
		if state := w.summarize(app, nil).State; state.Compare(version.State) < 0 {
			version.State = state
		}
		found[step][release.Name] = version
	}
	for i, step := range steps {
		versions := slices.AppendSeq([]Version{}, maps.Values(found[i]))
		slices.SortFunc(versions, func(a, b Version) int { return cmp.Or(b.Apps-a.Apps, cmp.Compare(a.Name, b.Name)) })
		all = append(all, StepVersions{step.Name, versions})
	}
	return all
}
