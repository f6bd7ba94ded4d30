package sync_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
	"flotilla.dev/flotilla/test/sandbox/ociserver"
)

// parentApp deploys the directory "root" to the hub.
var parentApp = strings.Replace(fleetApp("root", automated), "name: dev", "name: in-cluster", 1)

func TestAParentOrdersItsChildrenByTheirHealthAndDeletesThem(t *testing.T) {
	e := start(t)
	e.AllowHubDeploys()
	holdJob(e, "migrate")
	later := strings.Replace(fleetApp("shop", automated), "metadata:", "metadata:\n  annotations: {argocd.argoproj.io/sync-wave: '1'}", 1)
	commit := e.Commit(gitserver.Files{
		"root/db.yaml": e.Expand(fleetApp("db", automated)), "root/shop.yaml": e.Expand(later),
		"db/migrate.yaml": hook("migrate", "PostSync"), "db/db.yaml": configMap("db", "1"), "shop/shop.yaml": configMap("shop", "1"),
	})
	e.Apply(parentApp)
	awaitHookRuns(e, "migrate", 1)
	awaitCause(e, "root", v1alpha1.ReasonSyncing, "FleetApp", "db")
	e2e.WantNone(t, "write of the later child", e.HubRequests().For("fleetapps", "shop").Writes())
	releaseJob(e, "migrate")
	awaitReady(e, "root", commit)
	awaitValue(e, "dev", "shop", "1")

	refresh(e, "shop")
	e.CLI("app", "sync", "shop")
	wantOperations(e, awaitReady(e, "root", commit), 1)

	deleteApp(e, "root")
	e.AwaitGone(e.Hub, "root", &v1alpha1.FleetApp{})
	wantAbsent(e, "db", &corev1.ConfigMap{})
	wantAbsent(e, "shop", &corev1.ConfigMap{})
}

// twoStepSet takes the name of a service and the URL of a registry.
const twoStepSet = `apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: %[1]s}
spec:
  generators: [{list: {elements: [{part: infra}, {part: service}]}}]
  strategy:
    type: RollingSync
    rollingSync:
      steps:
      - matchExpressions: [{key: part, operator: In, values: [infra]}]
      - matchExpressions: [{key: part, operator: In, values: [service]}]
  template:
    metadata: {name: "%[1]s-{{part}}", labels: {part: "{{part}}"}}
    spec:
      sources:
      - repoURL: %[2]s
        chart: shop
        targetRevision: 1.0.0
        helm: {valueFiles: [$values/values.yaml], parameters: [{name: part, value: "{{part}}"}]}
      - {repoURL: "${REPO}", targetRevision: main, ref: values}
      destination: {name: dev, namespace: "${NAMESPACE}"}
      syncPolicy:
        automated: {prune: true, selfHeal: true}
        syncOptions: [ApplyOutOfSyncOnly=true, FailOnSharedResource=true, PruneLast=true]
        retry: {limit: -1, backoff: {duration: 100ms}}
`

func serviceChart() gitserver.Files {
	const name = "{{ .Release.Name }}"
	inWave := func(kind, data string, wave int) string {
		return fmt.Sprintf(`apiVersion: v1
kind: %s
metadata:
  name: %s-migration
  annotations: {argocd.argoproj.io/hook: PreSync, argocd.argoproj.io/sync-wave: "%d"}
%s: {value: "{{ .Values.tag }}"}
`, kind, name, wave, data)
	}
	service := strings.Join([]string{
		inWave("Secret", "stringData", -2), inWave("ConfigMap", "data", -1), hook("migrate-"+name, "PreSync"),
		strings.ReplaceAll(deployment("image:{{ .Values.tag }}"), "web", `"`+name+`"`),
	}, "---\n")
	return gitserver.Files{
		"Chart.yaml":         chartYAML,
		"templates/all.yaml": configMap(name, "{{ .Values.tag }}") + "{{ if eq .Values.part \"service\" }}\n---\n" + service + "{{ end }}\n",
	}
}

func TestAChangeUnderAnAppOfSetsRunsOneOperationAndOneMigration(t *testing.T) {
	t.Parallel()
	e := e2e.New(t)
	e.AllowHubDeploys()
	dev := e2e.Shared(t, "dev")
	var refusals atomic.Int64
	front := dev.Intercept(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		applies := r.Method == http.MethodPatch && strings.HasSuffix(r.URL.Path, "/deployments/shop-service") && !r.URL.Query().Has("dryRun")
		if applies && refusals.Add(-1) >= 0 {
			http.Error(w, "denied by policy", http.StatusForbidden)
			return
		}
		cluster.ServeHTTP(w, r)
	})
	t.Cleanup(front.Close)
	e.Register("dev", dev, front.URL, nil)
	e.Start(1)

	registry := ociserver.Start()
	t.Cleanup(registry.Close)
	_, err := registry.PushChart("charts", serviceChart())
	e2e.Must(t, err)
	sets, files := []string{"shop", "blog"}, gitserver.Files{}
	for _, set := range sets {
		files["root/"+set+".yaml"] = e.Expand(fmt.Sprintf(twoStepSet, set, registry.Host+"/charts"))
	}
	e.Commit(files)

	for i, refused := range []int64{0, 0, 2} {
		change := i + 1
		refusals.Store(refused)
		commit := e.Commit(gitserver.Files{"values.yaml": fmt.Sprintf("tag: %d\n", change)})
		if change == 1 {
			e.Apply(parentApp)
			awaitReady(e, "root", commit)
		}
		for _, set := range sets {
			e.RefreshSet(set)
		}
		for _, set := range sets {
			e.AwaitRollout(set, commit)
			wantHookRuns(e, "migrate-"+set+"-service", change)
			for _, name := range []string{set + "-infra", set + "-service"} {
				var app v1alpha1.FleetApp
				e2e.Must(t, e.Get(e.Hub, name, &app))
				wantOperations(e, &app, int64(change))
				if retries := app.Status.OperationState.RetryCount; name == "shop-service" && retries != refused {
					t.Errorf("%d refusals took %d retries", refused, retries)
				}
			}
		}
		refresh(e, "root")
		wantOperations(e, awaitReady(e, "root", commit), 1)
	}
}
