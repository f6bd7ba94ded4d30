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

// noteRenderers records the builds of a step that passes. An app that stays proved under a new owner
// shows that the owner's build renders it the same.
func (s *step) noteRenderers() {
	for _, m := range s.apps {
		if build := m.app.Renderer; build != "" && m.proved() && !s.skipped && !slices.Contains(s.status.Renderers, build) {
			known := s.status.Renderers
			s.status.Renderers = append(known[max(len(known)+1-maxRenderers, 0):], build)
		}
	}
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

func (s *step) rendererWait(m member) *wait {
	return &wait{reason: v1alpha1.WaitUnprovedRenderer, app: m.Name, blocked: true, message: fmt.Sprintf(
		"app %s would be rendered by build %s of flotilla, and the earlier steps have proved only what build %s renders; it goes on once one build runs on all replicas",
		m.Name, m.app.Renderer, strings.Join(s.renderers, " or "))}
}
