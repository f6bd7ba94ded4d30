package build

import "testing"

func TestAChartIsRenderedAgainOnlyForTheFunctionsThatItHasCalled(t *testing.T) {
	for text, want := range map[string]int{
		`{{ if .Values.never }}{{ randInt 0 2 }}{{ now }}{{ end }}`:            0,
		`{{ if .Values.never }}{{ randInt 0 2 }}{{ end }}{{ randAlphaNum 9 }}`: onceMore,
		`{{ tpl (print "{{ rand" "Int 0 2 }}") . }}{{ now }}`:                  oftenMore,
	} {
		chart := Files{"Chart.yaml": []byte("{apiVersion: v2, name: web, version: 1.0.0}"), "templates/a.yaml": []byte("# " + text)}
		job := &Job{Helm: &Helm{AppName: "web"}}
		h, err := NewBuilder().newHelmRender(job, job.Helm, ".", func() Files { return chart })
		if err == nil {
			_, err = h.render(map[string]any{})
		}
		if err != nil || h.offline.probes != want {
			t.Errorf("%s: %d more renders, want %d: %v", text, h.offline.probes, want, err)
		}
	}
}
