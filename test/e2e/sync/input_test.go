package sync_test

import (
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestASlipInGitIsNamedAndPrunesNothing(t *testing.T) {
	e := start(t)
	old := e.Commit(gitserver.Files{"web/all.yaml": configMap("a", "1")})
	clean := gitserver.Files{"web/all.yaml": configMap("a", "1") + "---\n" + configMap("b", "1"), "web/c.yaml": configMap("c", "1")}
	commit := e.Commit(clean)
	e.Apply(fleetApp("web", automated))
	awaitReady(e, "web", commit)

	e.Commit(gitserver.Files{"web/all.yaml": configMap("a", "1") + configMap("b", "2")})
	e.RefreshApp("web")
	awaitCause(e, "web", v1alpha1.ReasonRenderFailed, "web/all.yaml:5", `"---"`)

	_, err := e.Repo.Apply(gitserver.Change{Files: gitserver.Files{"web/all.yaml": clean["web/all.yaml"], "web/c.YAML": clean["web/c.yaml"]}, Remove: []string{"web/c.yaml"}})
	e2e.Must(t, err)
	e.RefreshApp("web")
	awaitCause(e, "web", v1alpha1.ReasonRenderFailed, "web/c.YAML", "rename it to c.yaml")

	e2e.Must(t, e.Repo.Tag("main", old))
	e.RefreshApp("web")
	awaitCause(e, "web", v1alpha1.ReasonRenderFailed, "both a branch and a tag", "refs/heads/main")

	tamper(e, "b")
	awaitValue(e, "dev", "b", "1")
	e2e.WantNone(t, "deletion", deletes(e, "dev"))
}

func TestARunawayExpressionOrTemplateFailsOnlyItsOwnAppOrSet(t *testing.T) {
	e := start(t)
	commit := e.Commit(gitserver.Files{"huge/a.yaml": configMap("huge", "1"), "doubling/a.yaml": configMap("doubling", "1"), "fine/a.yaml": configMap("fine", "1")})
	ignoring := func(name, expression string) string {
		return fleetApp(name, automated) + "  ignoreDifferences: [{kind: ConfigMap, jqPathExpressions: ['" + expression + "']}]\n"
	}
	e.Apply(ignoring("huge", `.data["x"*2000000000]`))
	e.Apply(ignoring("doubling", `.data[reduce range(40) as $i ("x"; . + .)]`))
	e.Apply(`apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: loops}
spec:
  goTemplate: true
  generators: [{list: {elements: [{name: loops}]}}]
  template:
    metadata: {name: "{{.name}}"}
    spec: {source: {repoURL: "${REPO}", path: fine}, destination: {name: dev, namespace: "${NAMESPACE}"}}
  templatePatch: '{{ $s := repeat 1000000 "a b" }}{{ range 90000 }}{{ $s }}{{ end }}'
`)
	e.Apply(ignoring("fine", `.data | select(.value | startswith("1")) | .other`))

	awaitCause(e, "huge", v1alpha1.ReasonInvalidSpec, "jqPathExpressions", "the operator *")
	awaitCause(e, "doubling", v1alpha1.ReasonSyncFailed, "jqPathExpressions", "limit of 4 MiB")
	e.AwaitSet("loops", "names the limit", func(set *v1alpha1.FleetSet) bool {
		return mentions(e2e.ReadyCondition(set.Status.Conditions).Message, "spec.templatePatch", "MiB")
	})
	awaitReady(e, "fine", commit)
	awaitValue(e, "dev", "fine", "1")
	wantAbsent(e, "huge", &corev1.ConfigMap{})
	wantAbsent(e, "doubling", &corev1.ConfigMap{})
}

func TestEndlessChartsSaySoAndHoldUpNoOtherApp(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev")
	replica := e.NewReplica()
	// With two cores there are two workers.
	replica.Env = append(replica.Env, "GOMAXPROCS=2")
	e2e.Must(t, replica.Start(t.Context()))
	names, charts := []string{"one", "two", "third"}, gitserver.Files{}
	for _, name := range names {
		charts[name+"/Chart.yaml"], charts[name+"/templates/a.yaml"] = chartYAML, configMap(name, "1")
	}
	commit := e.Commit(charts)
	for _, name := range names {
		e.Apply(fleetApp(name, automated))
	}
	for _, name := range names {
		awaitReady(e, name, commit)
	}

	const endless = "{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}"
	commit = e.Commit(gitserver.Files{"one/templates/loop.yaml": endless, "two/templates/loop.yaml": endless})
	for _, name := range names[:2] {
		e.RefreshApp(name)
	}
	for _, name := range names[:2] {
		app := awaitCause(e, name, v1alpha1.ReasonRendering, commit, "waits for its render")
		if app.Status.Sync.Status == v1alpha1.SyncSynced || ready(app).Status == metav1.ConditionTrue {
			t.Errorf("%s reads %s and %+v", name, app.Status.Sync.Status, ready(app))
		}
	}

	e.Commit(gitserver.Files{"third/templates/a.yaml": configMap("third", "2")})
	e.RefreshApp("third")
	awaitValue(e, "dev", "third", "2")
	// Neither has reached the limit of time, so the third did not wait for that.
	for _, name := range names[:2] {
		var app v1alpha1.FleetApp
		if e2e.Must(t, e.Get(e.Hub, name, &app)); ready(&app).Reason != v1alpha1.ReasonRendering {
			t.Errorf("%s is no longer rendered: %+v", name, ready(&app))
		}
	}
}

func TestEncryptedValuesKeepTheirMergeKeysAndLaterDocuments(t *testing.T) {
	e := start(t)
	read := func(name string) string {
		data, err := os.ReadFile("../../../fleet/internal/render/sops/testdata/" + name)
		e2e.Must(t, err)
		return string(data)
	}
	e2e.Must(t, e.Hub.Client.Create(t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: e.Namespace, Name: "age", Labels: map[string]string{v1alpha1.LabelSecretType: v1alpha1.SecretTypeAge}},
		StringData: map[string]string{"keys.txt": read("key.txt")},
	}))
	e.Commit(gitserver.Files{
		"shop/Chart.yaml": chartYAML, "shop/secrets.yaml": read("merged.yaml"),
		"shop/templates/a.yaml": configMap("a", "{{ .Values.both.user }} {{ .Values.both.password }} {{ .Values.db.password }}"),
	})
	e.Apply(strings.Replace(fleetApp("shop", automated), "path: shop,", "path: shop, helm: {valueFiles: ['secrets://secrets.yaml']},", 1))
	awaitValue(e, "dev", "a", "second correct-horse-battery second-horse")
}
