package decide

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/release"
)

// A pinned app's release is named RELEASE+PIN: the release that it had, with the pin's revision.
const pinSeparator = "+"

// BaseOf is the release that an app names, without its pin. It need not be stored any more: see OwnRelease.
func BaseOf(app *v1alpha1.AppSummary) string {
	base, _, _ := strings.Cut(releaseOf(app), pinSeparator)
	return base
}

// Hotfix puts an app on a pin. That passes no gate: a pin is a waiver on record.
type Hotfix struct {
	App *v1alpha1.AppSummary
	At  v1alpha1.ResolvedRevision
	// Release is the name that the app's release gets.
	Release string
	// Record is the app at the pin's revision, once its sources have been read.
	Record *release.App
}

// DueHotfixes lists the pinned apps that have yet to get their pins.
func (p *Plan) DueHotfixes() (due []Hotfix) {
	for _, name := range slices.Sorted(maps.Keys(p.pinned)) {
		app, pin := p.state.Apps[name], &p.decision.Status.Pins[p.pinned[name]]
		base := BaseOf(app)
		if own, _ := OwnRelease(p.state.Releases, app); own != nil {
			base = own.Name
		}
		if pinned := base + pinSeparator + pin.Name; releaseOf(app) != pinned && !dropped(p.state.Releases, app) && len(due) < maxWrites {
			due = append(due, Hotfix{App: app, At: pin.ResolvedRevision, Release: pinned})
		}
	}
	return due
}

// PinTargets returns the apps that a new pin would give a hotfix, or why there is none.
func PinTargets(s *State, pin v1alpha1.Pin) (apps []*v1alpha1.AppSummary, err error) {
	for _, name := range slices.Sorted(maps.Keys(pinnedApps(s, []v1alpha1.Pin{pin}))) {
		if !dropped(s.Releases, s.Apps[name]) {
			apps = append(apps, s.Apps[name])
		}
	}
	if len(apps) == 0 {
		return nil, fmt.Errorf("the set has deployed no app on a cluster that matches %q", pin.Clusters)
	}
	return apps, nil
}

// dropped reports whether an app has left its own release, as when its cluster has lost a label.
// A pin holds its deletion, and has nothing to make a hotfix from.
func dropped(releases Releases, app *v1alpha1.AppSummary) bool {
	base, _ := OwnRelease(releases, app)
	return base != nil && base.App(app.Name) == nil
}

// pinnedApps returns, for each deployed app on a cluster that a pin selects, the index of the newest such pin.
func pinnedApps(s *State, pins []v1alpha1.Pin) map[string]int {
	pinned := map[string]int{}
	for i, pin := range pins {
		selector, err := labels.Parse(pin.Clusters)
		if err != nil {
			continue
		}
		for name, app := range s.Apps {
			cluster := s.clusterOf(app)
			if cluster != nil && Deployed(app) && app.DeletionTimestamp == nil && selector.Matches(labels.Merge(labels.Set{"name": cluster.DisplayName()}, cluster.Labels)) {
				pinned[name] = i
			}
		}
	}
	return pinned
}

// listPinned names their apps in the pins of a status.
func listPinned(pins []v1alpha1.Pin, pinned map[string]int) {
	for i := range pins {
		pins[i].Count, pins[i].Apps = 0, nil
	}
	for _, name := range slices.Sorted(maps.Keys(pinned)) {
		pin := &pins[pinned[name]]
		if pin.Count++; len(pin.Apps) < maxNames {
			pin.Apps = append(pin.Apps, name)
		}
	}
}
