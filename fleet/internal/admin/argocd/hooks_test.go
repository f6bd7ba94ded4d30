package argocd

import (
	"fmt"
	"testing"
)

func TestAppsWhoseHelmHooksRunDifferentlyAreNamed(t *testing.T) {
	const (
		spec    = "{project: default, destination: {name: dev}, source: {repoURL: 'https://example.com/r', %s}}"
		chart   = "chart: db, targetRevision: 1.0.0"
		job     = "{kind: Job, name: migrate, hookType: PreSync}"
		service = "{kind: Service, name: db}"
	)
	var im Import
	for _, app := range []struct{ name, source, sync, result string }{
		{"a-hooks", chart, "", job},
		{"b-none", chart, "", service},
		{"c-healed", chart, "resources: [" + service + "]", service},
		{"d-never", chart, "", ""},
		{"e-rendered", "path: db", "", job},
		{"f-plain", "path: db", "", ""},
	} {
		im.TryFile(app.name+".yaml", fmt.Appendf(nil, "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s}, spec: "+spec+
			", status: {operationState: {phase: Succeeded, operation: {sync: {%s}}, syncResult: {resources: [%s]}}}}", app.name, app.source, app.sync, app.result))
	}
	im.TryFile("set.yaml", fmt.Appendf(nil, "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: dbs}, "+
		"spec: {generators: [{list: {elements: [{a: b}]}}], template: {metadata: {name: db}, spec: "+spec+"}}}", chart))
	_, findings, err := im.Convert()
	if err != nil {
		t.Fatal(err)
	}
	checkFindings(t, findings, "ApplicationSet dbs: none of its apps was read", "Application a-hooks: its chart has hooks (Job migrate)",
		"Application c-healed: no whole sync", "Application d-never: no whole sync", "Application e-rendered: if they have the annotation")
}
