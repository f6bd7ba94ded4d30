package decide

import (
	"maps"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/release"
)

// rerendered returns the apps that a new build of flotilla renders differently and that latest
// would leave as they are, each with the digest that it is on.
//
// It is empty while the apps are served by several builds: a step on the old one would prove
// nothing about the new render.
func rerendered(apps Apps, latest *release.Release) map[string]string {
	var changed map[string]string
	build := ""
	for name, app := range apps {
		status := &app.Status
		if status.Renderer == "" {
			continue
		}
		if build != "" && build != status.Renderer {
			return nil
		}
		build = status.Renderer
		if readyOf(status.Conditions).Reason != v1alpha1.ReasonRenderChanged || status.ObservedGeneration != app.Generation || app.Spec.Release == nil {
			continue
		}
		if record := latest.App(name); record != nil && record.Digest == app.Spec.Release.Digest {
			if changed == nil {
				changed = map[string]string{}
			}
			changed[name] = record.Digest
		}
	}
	return changed
}

// Redo returns the release.Request.Redo for the release after latest, which may be nil.
func Redo(apps Apps, latest *release.Release) map[string]string {
	redo := map[string]string{}
	if latest != nil {
		for i := range latest.Apps {
			if record := &latest.Apps[i]; record.Redo != "" {
				redo[record.Name] = record.Redo
			}
		}
	}
	maps.Copy(redo, rerendered(apps, latest))
	return redo
}
