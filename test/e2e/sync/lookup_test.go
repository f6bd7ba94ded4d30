package sync_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// needsLookup is a template that fails unless it can read the ConfigMap "theirs".
var needsLookup = configMap("copy", "{{ (lookup `v1` `ConfigMap` .Release.Namespace `theirs`).data.value }}")

func TestAChartThatFailsWithoutItsClusterKeepsItsMaskAndItsGuard(t *testing.T) {
	e := start(t)
	e2e.Must(t, e.Member("dev").Apply(t.Context(), e.Namespace, configMap("theirs", "1")))
	commit := e.Commit(gitserver.Files{
		"shop/Chart.yaml": chartYAML, "shop/secrets.yaml": sopsValues, "shop/templates/copy.yaml": needsLookup,
		"plain/a.yaml": configMap("a", "1"), "plain/README": "",
	})
	e.Apply(fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: age, labels: {%s: %s}}\nstringData: {keys.txt: %q}\n", v1alpha1.LabelSecretType, v1alpha1.SecretTypeAge, ageKey))
	e.Apply(strings.Replace(fleetApp("shop", automated), `source: {repoURL: "${REPO}", path: shop, targetRevision: main}`,
		`sources: [{repoURL: "${REPO}", path: shop, helm: {valueFiles: ["secrets://secrets.yaml"]}}, {repoURL: "${REPO}", path: plain}]`, 1))
	e.AwaitApp("shop", "is ready", func(app *v1alpha1.FleetApp) bool {
		return ready(app).Reason == v1alpha1.ReasonAppReady && slices.Contains(app.Status.Sync.Revisions, commit)
	})

	e.Commit(gitserver.Files{"shop/templates/web.yaml": strings.Replace(deployment("web:1"), "{name: web, image", "{name: {{ .Values.password }}, image", 1)})
	e.RefreshApp("shop")
	awaitCause(e, "shop", v1alpha1.ReasonSyncFailed, `Invalid value: "***"`)

	// A source that is left with hooks alone counts as emptied.
	commitChange(e, gitserver.Files{"plain/smoke.yaml": hook("smoke", "PostSync")}, "shop/templates/web.yaml", "plain/a.yaml")
	e.RefreshApp("shop")
	awaitCause(e, "shop", v1alpha1.ReasonSyncFailed, "spec.sources[1] holds no objects")
	e2e.WantNone(t, "deletion", deletes(e, "dev"))
}

func TestAnAppWhoseChartNeedsALookupHoldsNoPruneAndCanBeASuccessor(t *testing.T) {
	e := start(t)
	e2e.Must(t, e.Member("dev").Apply(t.Context(), e.Namespace, configMap("theirs", "1")))
	commit := e.Commit(gitserver.Files{
		"a/own.yaml": configMap("a", "1"), "a/moved.yaml": configMap("moved", "1"), "a/old.yaml": configMap("old", "1"),
		"b/Chart.yaml": chartYAML, "b/templates/copy.yaml": needsLookup,
	})
	e.Apply(fleetApp("a", automated) + "---\n" + fleetApp("b", automated))
	awaitReady(e, "a", commit)
	awaitReady(e, "b", commit)

	// Only a hears of the commit.
	commit = commitChange(e, gitserver.Files{"b/templates/moved.yaml": configMap("moved", "1")}, "a/moved.yaml", "a/old.yaml")
	e.RefreshApp("a")
	awaitReady(e, "a", commit)
	wantAbsent(e, "old", &corev1.ConfigMap{})
	e2e.WantNone(t, "deletion", deletes(e, "dev").For("configmaps", "moved"))
}
