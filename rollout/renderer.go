package rollout

import (
	"fmt"
	"slices"
	"strings"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Each cluster's owner renders a release for itself, so during an upgrade two builds of flotilla may
// render it differently. A step's proof is therefore a proof of the builds that gave what its apps run.

const maxRenderers = 8

// noteRenderers records the builds of a step that passes. Another build renders it the same if an app
// stays proved under that build, or if the two have been compared.
func noteRenderers(s *step, index int, renders []Render, release string) {
	if s.skipped {
		return
	}
	note := func(build string) {
		if known := s.status.Renderers; build != "" && !slices.Contains(known, build) {
			s.status.Renderers = append(known[max(len(known)+1-maxRenderers, 0):], build)
		}
	}
	for _, m := range s.apps {
		if m.proved() {
			note(m.app.Renderer)
		}
	}
	for _, other := range renders {
		if alike, _ := compared(renders, release, other.Build, s.status.Renderers, index+1); alike {
			note(other.Build)
		}
	}
}

// compared reports whether a build renders at least that many steps of the release as one of proved
// does, and whether it has been compared with any of them.
func compared(renders []Render, release, build string, proved []string, steps int) (alike, known bool) {
	for _, a := range renders {
		for _, b := range renders {
			if a.Build == build && slices.Contains(proved, b.Build) && a.Release == release && b.Release == a.Release && a.Steps >= steps && b.Steps == a.Steps {
				alike, known = alike || a.Digest == b.Digest, true
			}
		}
	}
	return alike, known
}

// ProvedRenderers returns the builds that may deploy the release in a step. It is empty if any may.
func ProvedRenderers(status *v1alpha1.FleetSetStatus, step int) []string {
	if step < 0 || status.Rollback != nil || status.Steps[step].Skipped != nil {
		return nil
	}
	var builds []string
	for _, earlier := range status.Steps[:step] {
		builds = union(builds, earlier.Renderers)
	}
	return builds
}

// AllowRenderer reports whether an app that waits for a proof of its build may go on, and with which
// builds. digest is what the release gives it, and passed what its step last passed with, if anything.
// That may be deployed again by any build, as on a rebuilt cluster.
func AllowRenderer(status *v1alpha1.FleetSetStatus, step int, app App, digest, passed string) (builds []string, allowed bool) {
	if step <= 0 || status.Rollback != nil || status.Steps[step].Skipped != nil || passed != "" && passed == app.Digest {
		return nil, true
	}
	builds = ProvedRenderers(status, step)
	return builds, app.Digest == digest && slices.Contains(builds, app.Renderer)
}

func union(a, b []string) []string {
	if len(b) == 0 {
		return a
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// unprovedRenderer: the app has yet to be deployed, by a build that no earlier step has proved.
func (s *step) unprovedRenderer(m member) bool {
	return len(s.renderers) > 0 && !s.skipped && (m.changed || m.app.RendererHeld) &&
		m.app.Renderer != "" && !slices.Contains(s.renderers, m.app.Renderer)
}

func rendererWait(s *step, m member, renders []Render, release string) *wait {
	verdict := "the two are not known to render it alike"
	_, differ := compared(renders, release, m.app.Renderer, s.renderers, 1)
	if differ {
		verdict = "the two render it differently"
	}
	return &wait{reason: v1alpha1.WaitUnprovedRenderer, app: m.Name, blocked: differ, phrasing: asOwn, message: fmt.Sprintf(
		"app %s would be rendered by build %s of flotilla, the earlier steps have proved the release under build %s, and %s; it goes on at the latest when all replicas run one build",
		m.Name, m.app.Renderer, strings.Join(s.renderers, " or "), verdict)}
}
