package rollout_test

import (
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout"
)

func TestWhenAnAppThatWaitsForItsBuildGoesOn(t *testing.T) {
	type status = v1alpha1.FleetSetStatus
	for name, c := range map[string]struct {
		change func(*status)
		digest string
		want   bool
	}{
		"its build is not proved":               {func(*status) {}, "d2", false},
		"dev is changing":                       {func(s *status) { s.Steps[0].Renderers = nil }, "d2", false},
		"its build is proved":                   {func(s *status) { s.Steps[0].Renderers = []string{"old", "new"} }, "d2", true},
		"its build is proved for other content": {func(s *status) { s.Steps[0].Renderers = []string{"new"} }, "d3", false},
		"its step has passed with what it has":  {func(s *status) { s.Steps[1].CompletedRelease = "r2" }, "d3", true},
		"its step is skipped":                   {func(s *status) { s.Steps[1].Skipped = &v1alpha1.Record{} }, "d2", true},
	} {
		s := &status{Steps: []v1alpha1.StepStatus{{Renderers: []string{"old"}}, {CompletedRelease: "r1"}}}
		c.change(s)
		passed := map[string]string{"r1": "d1", "r2": "d2"}[s.Steps[1].CompletedRelease]
		if _, got := rollout.AllowRenderer(s, 1, rollout.App{Release: "r0", Digest: "d2", Renderer: "new"}, c.digest, passed); got != c.want {
			t.Errorf("%s: allowed is %v", name, got)
		}
	}
}
