package sync_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestAnAppDeploysUpdatesPrunesAndIsDeleted(t *testing.T) {
	e := start(t)
	first := e.Commit(gitserver.Files{
		"shop/web.yaml": deployment("web:1"), "shop/settings.yaml": configMap("settings", "1"), "shop/old.yaml": configMap("old", "1"),
		"shop/backup.yaml": hook("backup", "PreDelete"),
	})
	e.Apply(fleetApp("shop", automated))
	awaitReady(e, "shop", first)
	awaitValue(e, "dev", "old", "1")

	second, err := e.Repo.Apply(gitserver.Change{Remove: []string{"shop/old.yaml"}, Files: gitserver.Files{"shop/web.yaml": deployment("web:2")}})
	e2e.Must(t, err)
	e.RefreshApp("shop")
	app := awaitReady(e, "shop", second)
	wantOperations(e, app, 2)
	wantAbsent(e, "old", &corev1.ConfigMap{})
	if history := app.Status.History; len(history) != 2 || history[0].Revision != first || history[1].Revision != second {
		t.Errorf("the history is %+v", history)
	}
	if n, err := e.Replicas[0].Metric(t.Context(), "flotilla_app_operations_total", `phase="Succeeded"`); n != 2 {
		t.Errorf("the metric counts %v operations: %v", n, err)
	}

	// An app of apps drops a child and its directory in one commit. The delete hook is the deployed one.
	_, err = e.Repo.Apply(gitserver.Change{Remove: []string{"shop"}, Files: gitserver.Files{"README": ""}})
	e2e.Must(t, err)
	refresh(e, "shop")
	wantHookRuns(e, "backup", 0)
	deleteApp(e, "shop")
	e.AwaitGone(e.Hub, "shop", &v1alpha1.FleetApp{})
	wantHookRuns(e, "backup", 1)
	wantAbsent(e, "settings", &corev1.ConfigMap{})
	wantAbsent(e, "web", &appsv1.Deployment{})
}

func TestAChangeCostsFewRequestsAndAnIdleAppNone(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev")
	e.Start(1, "--poll-interval", "1s")
	first := e.Commit(gitserver.Files{"shop/a.yaml": configMap("a", "1"), "shop/b.yaml": configMap("b", "1"), "shop/c.yaml": configMap("c", "1")})
	e.Apply(fleetApp("shop", automated))
	awaitReady(e, "shop", first)
	objectRequests := func(since time.Time) sandbox.Requests {
		return e.Requests("dev").Since(since).In(e.Namespace).Where(func(r sandbox.Request) bool { return r.Verb != "watch" })
	}

	changed := time.Now()
	second := e.Commit(gitserver.Files{"shop/a.yaml": configMap("a", "2"), "shop/b.yaml": configMap("b", "2")})
	awaitReady(e, "shop", second)
	if requests := objectRequests(changed); len(requests) > 4 || len(requests.Writes()) != 2 {
		t.Errorf("two changed objects should cost two dry runs and two applies:\n%s", requests)
	}
	if requests := e.HubRequests().Since(changed).For("fleetapps", "shop"); len(requests) > 3 {
		t.Errorf("a change should cost at most 3 hub requests:\n%s", requests)
	}

	idle, polls := time.Now(), e.Repo.Listings()
	e2e.Eventually(t, "the source has been polled six times", func() error {
		if e.Repo.Listings() < polls+6 {
			return errNotYet
		}
		return nil
	})
	restart(e)
	e2e.WantNone(t, "request to the member", objectRequests(idle))
	e2e.WantNone(t, "write to the app", e.HubRequests().Since(idle).For("fleetapps", "").Writes())

	unrelated := e.Commit(gitserver.Files{"other/a.yaml": configMap("a", "3"), "shop/c.yaml": "# a comment\n" + configMap("c", "1")})
	wantOperations(e, awaitReady(e, "shop", unrelated), 2)
}

func manyConfigMaps(n int) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(configMap(fmt.Sprint("settings-", i), "1") + "---\n")
	}
	return all.String()
}

func TestBadInputNamesItsCauseAndChangesNothing(t *testing.T) {
	e := start(t)
	good := configMap("settings", "1")
	e.Commit(gitserver.Files{"good/a.yaml": good, "yaml/a.yaml": good, "yaml/b.yaml": "kind: ConfigMap\nmetadata:\n  name: [\n"})
	e.Commit(gitserver.Files{"huge/a.yaml": manyConfigMaps(10_001)})
	private := e.NewRepo("private")
	private.RequireLogin("me", "secret")
	cases := map[string]struct{ from, to, reason, words string }{
		"yaml":    {"path: good", "path: yaml", v1alpha1.ReasonRenderFailed, "b.yaml"},
		"path":    {"path: good", "path: nowhere", v1alpha1.ReasonRenderFailed, "nowhere"},
		"huge":    {"path: good", "path: huge", v1alpha1.ReasonRenderFailed, "split"},
		"branch":  {"main", "trunk", v1alpha1.ReasonRenderFailed, "trunk"},
		"login":   {"${REPO}", private.URL, v1alpha1.ReasonRenderFailed, "credentials"},
		"cluster": {"name: dev", "name: mars", v1alpha1.ReasonUnknownCluster, "mars"},
		"project": {"spec:", "spec:\n  project: payments", v1alpha1.ReasonNotPermitted, `project "payments" does not exist`},
		"timeout": {"{automated:", "{timeout: soon, automated:", v1alpha1.ReasonInvalidSpec, "spec.syncPolicy.timeout"},
		"option":  {"{automated:", "{syncOptions: [Purge=true], automated:", v1alpha1.ReasonInvalidSpec, "Purge"},
	}
	for name, c := range cases {
		e.Apply(strings.NewReplacer("name: good", "name: "+name, c.from, c.to).Replace(fleetApp("good", automated)))
	}
	for name, c := range cases {
		if app := awaitCause(e, name, c.reason, c.words); app.Status.Sync.Status != v1alpha1.SyncUnknown {
			t.Errorf("app %s reads %s", name, app.Status.Sync.Status)
		}
	}
	wantFailure(e, []string{"app", "wait", "yaml"}, "b.yaml")
	wantFailure(e, []string{"app", "sync", "path"}, "nowhere")
	wantFailure(e, []string{"app", "sync", "project"}, "payments")
	wantFailure(e, []string{"app", "sync", "cluster", "--timeout", "200ms"}, "gave up")
	wantFailure(e, []string{"app", "sync", "cluster"}, "yet to start")
	e.CLI("app", "terminate", "cluster")
	e.AwaitApp("cluster", "has no request", func(app *v1alpha1.FleetApp) bool { return app.Operation == nil })
	wantFailure(e, []string{"app", "get", "missing"}, "no app")
	if list := e.CLI("app", "list"); !mentions(list, "mars", "trunk", "Unknown") {
		t.Errorf("the list hides the causes:\n%s", list)
	}
	for name := range cases {
		deleteApp(e, name)
	}
	for name := range cases {
		e.AwaitGone(e.Hub, name, &v1alpha1.FleetApp{})
	}
	e2e.WantNone(t, "write", e.Requests("dev").Writes())
}

func TestAnAmbiguousDestinationWaitsUntilItIsClear(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev", "prod")
	e.Patch(e.Hub, "prod", &corev1.Secret{}, `{"stringData": {"name": "dev"}}`)
	e.Start(1)
	for _, name := range []string{"dev", "prod"} {
		e.AwaitServed(name)
	}
	commit := e.Commit(gitserver.Files{"shop/a.yaml": configMap("a", "1")})
	e.Apply(fleetApp("shop", automated))
	awaitCause(e, "shop", v1alpha1.ReasonUnknownCluster, "dev", "prod")
	e2e.WantNone(t, "write", e.Requests("dev").Writes())

	e.Patch(e.Hub, "prod", &corev1.Secret{}, `{"stringData": {"name": "prod"}}`)
	awaitReady(e, "shop", commit)
	e2e.WantNone(t, "write", e.Requests("prod").Writes())
}

func TestSourcesThatHangHoldUpNoOtherApp(t *testing.T) {
	e := start(t)
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-r.Context().Done():
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(silent.Close)
	const moreThanWorkers = 20
	for i := range moreThanWorkers {
		e.Apply(strings.Replace(fleetApp(fmt.Sprint("slow-", i), automated), "${REPO}", fmt.Sprintf("%s/%d.git", silent.URL, i), 1))
	}
	commit := e.Commit(gitserver.Files{"shop/a.yaml": configMap("a", "1")})
	e.Apply(fleetApp("shop", automated))
	awaitReady(e, "shop", commit)
	// This reason lasts only until the first fetch gives up.
	awaitCause(e, "slow-0", v1alpha1.ReasonRendering, silent.URL+"/0.git")
}

func TestAChangedDestinationLeavesTheOldClusterAlone(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev", "prod")
	e.Start(1)
	commit := e.Commit(gitserver.Files{"shop/a.yaml": configMap("a", "1"), "shop/migrate.yaml": hook("migrate", "PreSync")})
	e.Apply(fleetApp("shop", automated))
	awaitReady(e, "shop", commit)
	moveTo := func(cluster string) {
		e.Patch(e.Hub, "shop", &v1alpha1.FleetApp{}, `{"spec": {"destination": {"name": "`+cluster+`"}}}`)
	}

	moveTo("dve")
	awaitCause(e, "shop", v1alpha1.ReasonUnknownCluster, "dve")
	moveTo("dev")
	wantOperations(e, awaitReady(e, "shop", commit), 1)

	moveTo("prod")
	if app := awaitReady(e, "shop", commit); app.Status.Cluster != "prod" || app.Status.OperationState.Number != 2 {
		t.Errorf("after the move the app is on %s with operation %d", app.Status.Cluster, app.Status.OperationState.Number)
	}
	awaitValue(e, "prod", "a", "1")

	e2e.Must(t, e.Hub.Client.Delete(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: e.Namespace, Name: "prod"}}))
	awaitCause(e, "shop", v1alpha1.ReasonUnknownCluster, "prod")
	deleteApp(e, "shop")
	e.AwaitGone(e.Hub, "shop", &v1alpha1.FleetApp{})
	wantHookRuns(e, "migrate", 1)
	e2e.WantNone(t, "deletion", append(deletes(e, "dev"), deletes(e, "prod")...).For("configmaps", ""))
}

func TestABrokenLinkReadsUnknownAndRemovesNothing(t *testing.T) {
	t.Parallel()
	e := e2e.New(t)
	dev := e2e.Shared(t, "dev")
	link := e.Proxy(dev)
	e.Register("dev", dev, link.URL(), nil)
	e.Start(1)
	commit := e.Commit(gitserver.Files{"shop/a.yaml": configMap("a", "1"), "shop/b.yaml": configMap("b", "1"), "doomed/c.yaml": configMap("c", "1")})
	e.Apply(fleetApp("shop", automated) + "---\n" + fleetApp("doomed", automated))
	awaitReady(e, "shop", commit)
	awaitReady(e, "doomed", commit)

	link.Cut()
	app := awaitCause(e, "shop", v1alpha1.ReasonClusterUnreachable, "dev")
	if s := app.Status; s.Sync.Status != v1alpha1.SyncUnknown || s.Health.Status != v1alpha1.HealthUnknown || len(s.Inventory) != 2 {
		t.Errorf("without a link the app reads %s and %s, with %d objects", s.Sync.Status, s.Health.Status, len(s.Inventory))
	}
	tamper(e, "a")
	deleteApp(e, "doomed")
	awaitCause(e, "doomed", v1alpha1.ReasonClusterUnreachable, "finalizer")

	link.Heal()
	wantOperations(e, awaitReady(e, "shop", commit), 1)
	awaitValue(e, "dev", "a", "1")
	e.AwaitGone(e.Hub, "doomed", &v1alpha1.FleetApp{})
	if gone := deletes(e, "dev"); len(gone) != 1 || gone[0].Name != "c" {
		t.Errorf("only the deleted app's object should go:\n%s", gone)
	}
}

func TestAnObjectThatMovesBetweenAppsIsNeverPruned(t *testing.T) {
	e := start(t)
	commit := e.Commit(gitserver.Files{"a/own.yaml": configMap("a", "1"), "b/own.yaml": configMap("b", "1"), "a/moved.yaml": configMap("moved", "1")})
	policy := "{automated: {prune: true, selfHeal: true}, syncOptions: [FailOnSharedResource=true]}"
	e.Apply(fleetApp("a", policy) + "---\n" + fleetApp("b", policy))
	awaitReady(e, "a", commit)
	awaitReady(e, "b", commit)
	uid := awaitValue(e, "dev", "moved", "1").UID

	// First the app that gives the object up hears of the commit first, and then the one that takes it.
	for _, move := range []struct{ from, to string }{{"a", "b"}, {"b", "a"}} {
		commit, err := e.Repo.Apply(gitserver.Change{Remove: []string{move.from + "/moved.yaml"}, Files: gitserver.Files{move.to + "/moved.yaml": configMap("moved", move.to)}})
		e2e.Must(t, err)
		refresh(e, "a")
		awaitReady(e, "a", commit)
		refresh(e, "b")
		awaitReady(e, "b", commit)
		if now := awaitValue(e, "dev", "moved", move.to).UID; now != uid {
			t.Errorf("the move from %s to %s recreated the object", move.from, move.to)
		}
	}
	e2e.WantNone(t, "deletion", deletes(e, "dev"))
}
