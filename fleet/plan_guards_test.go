package fleet_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"flotilla.dev/flotilla/fleet"
)

func TestPlanShowsNoValueOfAPluginGenerator(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"output": {"parameters": [{"tenant": "acme", "password": "thesecret", "tag": "v77"}]}}`)
	}))
	t.Cleanup(server.Close)
	const plugin = "{plugin: {configMapRef: {name: tenants}}}"
	for name, generator := range map[string]string{"alone": plugin, "in a matrix": "{matrix: {generators: [{list: {elements: [{a: b}]}}, " + plugin + "]}}"} {
		t.Run(name, func(t *testing.T) {
			w := newWorkTree(t, files{"chart/Chart.yaml": chartYAML, "chart/templates/a.yaml": configMap("a", "before"), "sets/a.yaml": `
apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: web}
spec:
  generators: [` + generator + `]
  template:
    metadata: {name: "web-{{tenant}}"}
    spec:
      source: {repoURL: "${REPO}", path: chart, helm: {parameters: [{name: password, value: "{{password}}"}, {name: tag, value: "{{tag}}"}]}}
      destination: {name: in-cluster, namespace: shop}
`})
			w.options.Objects = []fleet.ManifestFile{{Name: "plugin.yaml", Data: fmt.Appendf(nil, `
{apiVersion: v1, kind: ConfigMap, metadata: {name: tenants}, data: {baseUrl: %q, token: "$tenants:token"}}
---
{apiVersion: v1, kind: Secret, metadata: {name: tenants}, stringData: {token: abc}}`, server.URL)}}
			w.plan(files{"chart/templates/a.yaml": configMap("a", "after")}).says("- before + after")
			w.plan(files{"chart/templates/a.yaml": configMap("a", "{{ .Values.password }}") + deployment("web", "web:{{ .Values.tag }}", "")}).
				says("+ ********").never("thesecret").lists("web-acme Changed: ConfigMap/a Changed, Deployment/web Added")
			w.plan(files{"chart/templates/a.yaml": `{{ fail (print "too weak: " .Values.password) }}`}).says("too weak: ********").never("thesecret")
		})
	}
}

func TestValuesThatBecomeBlankPruneNothing(t *testing.T) {
	const on = "enabled: true"
	gated := "{{ if .Values.enabled }}\n" + configMap("b", "x") + "\n{{ end }}"
	for blanked, c := range map[string]struct {
		app   string
		files files
	}{
		"a/values.yaml":                 {app("a", "path: a"), files{"a/values.yaml": on, "a/templates/b.yaml": gated}},
		"a/charts/sub/values.yaml":      {app("a", "path: a"), files{"a/charts/sub/Chart.yaml": chartYAML, "a/charts/sub/values.yaml": on, "a/charts/sub/templates/b.yaml": gated}},
		"a/charts/sub/templates/b.yaml": {app("a", "path: a"), files{"a/charts/sub/Chart.yaml": chartYAML, "a/charts/sub/templates/b.yaml": configMap("b", "x")}},
		"envs/prod":                     {app("a", "path: a, helm: {valueFiles: [/envs/spare.yaml, /envs/prod]}"), files{"envs/prod": on, "envs/spare.yaml": "\n", "a/templates/b.yaml": gated}},
		"envs/prod.yaml": {`{apiVersion: flotilla.dev/v1alpha1, kind: FleetApp, metadata: {name: a}, spec: {
  sources: [{repoURL: "${REPO}", path: a, helm: {valueFiles: [$values/envs/prod.yaml]}}, {repoURL: "${REPO}", ref: values}],
  destination: {name: in-cluster, namespace: shop}, syncPolicy: {automated: {prune: true}}}}`, files{"envs/prod.yaml": on, "a/templates/b.yaml": gated}},
	} {
		t.Run(blanked, func(t *testing.T) {
			w := newWorkTree(t, c.files, files{"sets/a.yaml": c.app, "a/Chart.yaml": chartYAML, "a/templates/a.yaml": configMap("a", "x")})
			w.plan(files{blanked: "\r\n"}).says("HELD", blanked+" is empty").never("DELETE")
			w.plan(files{blanked: "# off\n"}).says("DELETE").never("HELD")
		})
	}
}

func TestAFileThatBecomesBlankPrunesNothing(t *testing.T) {
	for tool, more := range map[string]files{
		"a directory": {},
		"Kustomize":   {"a/kustomization.yaml": "resources: [templates/a.yaml, templates/b.yaml, templates/spare.yaml]"},
		"Helm":        {"a/Chart.yaml": chartYAML},
	} {
		t.Run(tool, func(t *testing.T) {
			source := "path: a"
			if strings.HasSuffix(tool, "directory") {
				source += ", directory: {recurse: true}"
			}
			w := newWorkTree(t, more, files{
				"sets/a.yaml": app("a", source), "a/templates/a.yaml": configMap("a", "x"), "a/templates/b.yaml": configMap("b", "x"), "a/templates/spare.yaml": "\n",
			})
			w.plan(files{"a/templates/b.yaml": "\ufeff \r\n"}).says("HELD", "a/templates/b.yaml is empty").never("DELETE")
			// A file that was blank before stops no prune either.
			w.plan(files{"a/templates/b.yaml": "# gone\n"}).says("DELETE").never("HELD")
		})
	}
}
