package set

import (
	"cmp"
	"context"
	"errors"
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

// baseOf names the stored release that an app's spec comes from.
func baseOf(app *v1alpha1.FleetApp) string {
	base, _, _ := strings.Cut(releaseOf(app), pinSeparator)
	return base
}

// pinnedApps returns, for each deployed app on a cluster that a pin selects, the index of the newest such pin.
func pinnedApps(w *world, pins []v1alpha1.Pin) map[string]int {
	pinned := map[string]int{}
	for i, pin := range pins {
		selector, err := labels.Parse(pin.Clusters)
		if err != nil {
			continue
		}
		for name, app := range w.apps {
			cluster := w.clusterOf(app.Spec.Destination, app)
			if cluster == nil || releaseOf(app) == "" || app.DeletionTimestamp != nil {
				continue
			}
			if selector.Matches(labels.Merge(labels.Set{"name": cluster.DisplayName()}, cluster.Labels)) {
				pinned[name] = i
			}
		}
	}
	return pinned
}

// listPinned keeps the lists of the pins' apps in status.
func listPinned(w *world, status *v1alpha1.FleetSetStatus) {
	w.pinned = pinnedApps(w, status.Pins)
	for i := range status.Pins {
		status.Pins[i].Count, status.Pins[i].Apps = 0, nil
	}
	for _, name := range slices.Sorted(maps.Keys(w.pinned)) {
		pin := &status.Pins[w.pinned[name]]
		if pin.Count++; len(pin.Apps) < maxNames {
			pin.Apps = append(pin.Apps, name)
		}
	}
}

// resolvePin completes a new pin, or returns why some app cannot take it, or errPending. Each asker gets a check of its own.
func (r *runner) resolvePin(ctx context.Context, w *world, pin *v1alpha1.Pin, asker string) (err error) {
	var apps []*v1alpha1.FleetApp
	for _, name := range slices.Sorted(maps.Keys(pinnedApps(w, []v1alpha1.Pin{*pin}))) {
		if !r.dropped(w.apps[name]) {
			apps = append(apps, w.apps[name])
		}
	}
	if len(apps) == 0 {
		return fmt.Errorf("the set has deployed no app on a cluster that matches %q", pin.Clusters)
	}
	set, asked := r.set, pin.ResolvedRevision
	pin.ResolvedRevision, err = r.pinRevisions.get(ctx, r, asker, func(ctx context.Context) (at v1alpha1.ResolvedRevision, err error) {
		_, first, err := r.recordOf(set, apps[0])
		if err == nil {
			at, err = r.builder.Locate(ctx, first, asked.RepoURL, asked.TargetRevision)
		}
		for i := 0; err == nil && i < len(apps); i++ {
			_, err = r.hotfix(ctx, set, apps[i], at)
		}
		return at, err
	})
	return err
}

// dropped reports whether an app has left its own release, as when its cluster has lost a label.
// A pin holds its deletion, and has nothing to make a hotfix from.
func (r *runner) dropped(app *v1alpha1.FleetApp) bool {
	base, _ := r.releases.Get(baseOf(app))
	return base != nil && base.App(app.Name) == nil
}

func (r *runner) recordOf(set *v1alpha1.FleetSet, app *v1alpha1.FleetApp) (*release.Release, *release.App, error) {
	base, err := r.releases.Get(baseOf(app))
	if record := base.App(app.Name); record != nil {
		return base, record, r.admitter(set)(record.Spec.Project)
	}
	return nil, nil, cmp.Or(err, fmt.Errorf("app %s: its release %s is not stored", app.Name, baseOf(app)))
}

func (r *runner) hotfix(ctx context.Context, set *v1alpha1.FleetSet, app *v1alpha1.FleetApp, at v1alpha1.ResolvedRevision) (*release.App, error) {
	base, record, err := r.recordOf(set, app)
	if err != nil {
		return nil, err
	}
	fixed, err := r.builder.Hotfix(ctx, app.Namespace, base, record, at)
	if err != nil {
		return nil, fmt.Errorf("app %s at %s: %w", app.Name, at.TargetRevision, err)
	}
	return fixed, nil
}

// pinWrites puts the pinned apps on their pins. A pin passes no gate: it is a waiver on record.
func (r *runner) pinWrites(ctx context.Context, s shaper, w *world, pins []v1alpha1.Pin) ([]appWrite, error) {
	type hotfixed struct {
		live    *v1alpha1.FleetApp
		pin     v1alpha1.Pin
		release string
	}
	var due []hotfixed
	for name, i := range w.pinned {
		if live := w.apps[name]; releaseOf(live) != baseOf(live)+pinSeparator+pins[i].Name && !r.dropped(live) {
			due = append(due, hotfixed{live, pins[i], baseOf(live) + pinSeparator + pins[i].Name})
		}
	}
	if len(due) == 0 {
		return nil, nil
	}
	slices.SortFunc(due, func(a, b hotfixed) int { return strings.Compare(a.live.Name, b.live.Name) })
	due = due[:min(len(due), writesPerPass)]
	var key strings.Builder
	for _, d := range due {
		fmt.Fprintln(&key, d.live.Name, d.release, d.pin.Revision)
	}
	set := r.set
	records, err := r.hotfixes.get(ctx, r, key.String(), func(ctx context.Context) (records []*release.App, err error) {
		records = make([]*release.App, len(due))
		for i := 0; err == nil && i < len(due); i++ {
			records[i], err = r.hotfix(ctx, set, due[i].live, due[i].pin.ResolvedRevision)
		}
		return records, err
	})
	if errors.Is(err, errPending) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	writes := make([]appWrite, len(due))
	for i, d := range due {
		if writes[i], err = r.giving(ctx, s, w, records[i], d.release); err != nil {
			return nil, err
		}
		writes[i].app.Spec.Release.Sync = true
	}
	return writes, nil
}
