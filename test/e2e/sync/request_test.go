package sync_test

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func wantImage(e *e2e.Env, image string) {
	e.T.Helper()
	var web appsv1.Deployment
	e2e.Must(e.T, e.Get(e.Member("dev"), "web", &web))
	if got := web.Spec.Template.Spec.Containers[0].Image; got != image {
		e.T.Errorf("the Deployment runs %s, want %s", got, image)
	}
}

func TestASyncAfterOneOfAChosenObjectAppliesEverything(t *testing.T) {
	e := start(t)
	e.Commit(gitserver.Files{
		"shop/Chart.yaml": chartYAML, "shop/values.yaml": "tag: 1\n",
		"shop/templates/web.yaml": deployment("web:{{ .Values.tag }}"), "shop/templates/a.yaml": configMap("a", "1"),
	})
	e.Apply(fleetApp("shop", byHand))
	awaitCause(e, "shop", v1alpha1.ReasonOutOfSync, "flotilla app sync shop")
	e.CLI("app", "sync", "shop", "--dry-run")
	e2e.WantNone(t, "write", e.Requests("dev").Writes())

	e.CLI("app", "sync", "shop", "--resource", ":ConfigMap:a")
	awaitValue(e, "dev", "a", "1")
	wantAbsent(e, "web", &appsv1.Deployment{})
	wantFailure(e, []string{"app", "sync", "shop", "--resource", ":ConfigMap:typo"}, "typo")

	// A promoter commits and merges its request into the app. Nothing else tells flotilla of the commit.
	commit := e.Commit(gitserver.Files{"shop/values.yaml": "tag: 2\n"})
	e.Patch(e.Hub, "shop", &v1alpha1.FleetApp{}, `{"operation": {"initiatedBy": {"username": "promoter"}, "sync": {}}}`)
	app := e.AwaitApp("shop", "has answered the promoter", func(app *v1alpha1.FleetApp) bool {
		op := app.Status.OperationState
		return op.Operation.InitiatedBy.Username == "promoter" && op.Phase.Completed()
	})
	wantImage(e, "web:2")
	if op := app.Status.OperationState; op.Phase != v1alpha1.OperationSucceeded || op.SyncResult.Revision != commit || len(op.Operation.Sync.Resources) > 0 || app.Operation != nil {
		t.Errorf("the operation is %+v, and the request %+v", op, app.Operation)
	}
}

func TestAPromoterCommitsRefreshesAndWaits(t *testing.T) {
	e := start(t)
	first := e.Commit(gitserver.Files{"shop/web.yaml": deployment("web:1")})
	e.Apply(fleetApp("shop", automated))
	e.CLI("app", "wait", "shop", "--revision", first[:7])

	second := e.Commit(gitserver.Files{"shop/web.yaml": deployment("web:2")})
	wantFailure(e, []string{"app", "wait", "shop", "--revision", second, "--timeout", "300ms"}, "gave up")
	e.CLI("app", "wait", "shop", "--refresh", "--revision", second)
	wantImage(e, "web:2")
	if out := e.CLI("app", "get", "shop"); !mentions(out, second, "Deployment.apps", "Healthy", "2 Succeeded") {
		t.Errorf("get printed:\n%s", out)
	}
	wantFailure(e, []string{"app", "wait", "shop", "--refresh", "--revision", first}, "not at "+first)

	// A sync of a commit that no poll has seen is not undone by the automated policy.
	third := e.Commit(gitserver.Files{"shop/web.yaml": deployment("web:3")})
	e.CLI("app", "sync", "shop", "--revision", third)
	wantOperations(e, awaitReady(e, "shop", third), 3)

	broken := e.Commit(gitserver.Files{"shop/web.yaml": deployment("web:4-missing")})
	e.RefreshApp("shop")
	app := e.AwaitApp("shop", "names the pod's trouble", func(app *v1alpha1.FleetApp) bool { return mentions(ready(app).Message, "web:4-missing") })
	if app.Status.Sync.Revision != broken {
		t.Errorf("the app is at %s", app.Status.Sync.Revision)
	}
}

func TestASyncByHandGoesToAnyRevisionAndPrunesOnlyIfAsked(t *testing.T) {
	e := start(t)
	first := e.Commit(gitserver.Files{"shop/a.yaml": configMap("a", "1")})
	e.Commit(gitserver.Files{"shop/a.yaml": configMap("a", "2"), "shop/b.yaml": configMap("b", "2")})
	e.Apply(fleetApp("shop", byHand))
	e.CLI("app", "sync", "shop")
	e.CLI("app", "sync", "shop", "--revision", first)
	awaitValue(e, "dev", "a", "1")
	e2e.WantNone(t, "deletion", deletes(e, "dev"))
	e.CLI("app", "sync", "shop", "--revision", first, "--prune")
	wantAbsent(e, "b", &corev1.ConfigMap{})
	awaitCause(e, "shop", v1alpha1.ReasonOutOfSync)
	wantFailure(e, []string{"app", "sync", "shop", "--revision", "nonesuch"}, "nonesuch")
}

func TestASyncByHandDoesNotJumpAClosedStep(t *testing.T) {
	e := start(t)
	pinned := e.Commit(gitserver.Files{"shop/a.yaml": configMap("a", "1")})
	newer := e.Commit(gitserver.Files{"shop/a.yaml": configMap("a", "2")})
	ask := func(request string) *v1alpha1.FleetApp {
		e.Patch(e.Hub, "shop", &v1alpha1.FleetApp{}, `{"operation": {"sync": `+request+`}}`)
		return e.AwaitApp("shop", "has answered", func(app *v1alpha1.FleetApp) bool {
			return app.Operation == nil && app.Status.ObservedGeneration == app.Generation && app.Status.OperationState.Phase.Completed()
		})
	}

	e.Apply(fleetApp("shop", automated) + "  release: {}\n")
	awaitCause(e, "shop", v1alpha1.ReasonWaitingForStep)
	if op := ask("{}").Status.OperationState; op.Phase != v1alpha1.OperationError || !mentions(op.Message, "step") {
		t.Errorf("a placeholder answers %+v", op)
	}
	e2e.WantNone(t, "write", e.Requests("dev").Writes())

	e.Apply(fleetApp("shop", automated) + fmt.Sprintf("  release: {name: one, digest: d1, sync: true, revisions: [%q]}\n", pinned))
	awaitReady(e, "shop", pinned)
	wantFailure(e, []string{"app", "sync", "shop", "--revision", newer}, "release one", pinned)
	if s := ask(fmt.Sprintf(`{"revision": %q}`, newer)).Status; s.OperationState.Phase != v1alpha1.OperationError || s.SyncedDigest != "d1" {
		t.Errorf("the refusal is %+v, and the proof %q", s.OperationState, s.SyncedDigest)
	}
	e.CLI("app", "sync", "shop")
	e2e.WantNone(t, "write of the newer commit", e.Requests("dev").Containing(`"value":"2"`))
}

func TestDiffShowsTheDryRunAndMasksSecrets(t *testing.T) {
	e := start(t)
	secret := "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {password: %s}\n"
	e.Commit(gitserver.Files{"shop/a.yaml": configMap("a", "one"), "shop/gone.yaml": configMap("gone", "1"), "shop/login.yaml": fmt.Sprintf(secret, "swordfish")})
	e.Apply(fleetApp("shop", byHand))
	e.CLI("app", "sync", "shop")
	if out := e.CLI("app", "diff", "shop"); out != "" {
		t.Errorf("a synced app differs:\n%s", out)
	}

	_, err := e.Repo.Apply(gitserver.Change{Remove: []string{"shop/gone.yaml"}, Files: gitserver.Files{
		"shop/a.yaml": configMap("a", "two"), "shop/login.yaml": fmt.Sprintf(secret, "tunafish1"),
	}})
	e2e.Must(t, err)
	r := e.Run("app", "diff", "shop")
	if r.Code != 1 || !mentions(r.Stdout, "-  value: one", "+  value: two", "-  name: gone", "Secret "+e.Namespace+"/login") {
		t.Errorf("diff gave status %d:\n%s%s", r.Code, r.Stdout, r.Stderr)
	}
	for _, value := range []string{"swordfish", "tunafish1", "c3dvcmRmaXNo", "dHVuYWZpc2gx"} {
		if strings.Contains(r.Stdout+r.Stderr, value) {
			t.Errorf("diff shows the secret %s", value)
		}
	}
	awaitValue(e, "dev", "a", "one")
}
