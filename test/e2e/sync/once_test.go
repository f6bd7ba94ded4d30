package sync_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
	"flotilla.dev/flotilla/test/sandbox/kubelet"
)

func TestACommitThatLeavesTheRenderAloneRunsNoHookAgain(t *testing.T) {
	for owner, manifest := range map[string]string{"app": fleetApp("shop", automated), "set": directorySet} {
		t.Run(owner, func(t *testing.T) {
			e, dir := start(t), map[string]string{"app": "shop/", "set": "apps/shop/"}[owner]
			holdJob(e, "migrate")
			e.Commit(gitserver.Files{dir + "migrate.yaml": hook("migrate", "PreSync"), dir + "a.yaml": configMap("a", "1")})
			e.Apply(manifest)
			awaitHookRuns(e, "migrate", 1)

			commit := e.Commit(gitserver.Files{dir + "a.yaml": "# a comment\n" + configMap("a", "1")})
			if owner == "set" {
				e.RefreshSet("apps")
			} else {
				e.RefreshApp("shop")
			}
			e.AwaitApp("shop", "has seen the commit", func(app *v1alpha1.FleetApp) bool { return app.Status.Sync.Revision == commit })
			releaseJob(e, "migrate")
			app := awaitReady(e, "shop", commit)
			wantOperations(e, app, 1)
			wantHookRuns(e, "migrate", 1)
			if history := app.Status.History; len(history) != 1 || history[0].Revision != commit {
				t.Errorf("the history is %+v", history)
			}
		})
	}
}

func TestAFailedDeleteHookRunsAgainOnlyWhenAsked(t *testing.T) {
	e := start(t)
	commit := e.Commit(gitserver.Files{
		"shop/a.yaml": configMap("a", "1"), "shop/backup.yaml": hook("backup", "PreDelete"), "shop/bye.yaml": hook("bye", "PostDelete"),
	})
	e.Apply(fleetApp("shop", automated))
	awaitReady(e, "shop", commit)
	e.Member("dev").Kubelet.Override(e.Namespace, "backup", kubelet.Crash)
	e.Member("dev").Kubelet.Override(e.Namespace, "bye", kubelet.Crash)

	deleteApp(e, "shop")
	awaitCause(e, "shop", v1alpha1.ReasonAwaitingConfirmation, "PreDelete", "flotilla app sync shop", "--skip-hooks", "finalizer")
	restart(e)
	if op := awaitCause(e, "shop", v1alpha1.ReasonAwaitingConfirmation).Status.OperationState; op.Phase != v1alpha1.OperationFailed || op.RetryAt != nil {
		t.Errorf("the deletion is %+v", op)
	}
	wantFailure(e, []string{"app", "sync", "shop", "--dry-run"}, "being deleted")
	wantHookRuns(e, "backup", 1)
	awaitValue(e, "dev", "a", "1")

	releaseJob(e, "backup")
	e.CLI("app", "sync", "shop")
	awaitCause(e, "shop", v1alpha1.ReasonAwaitingConfirmation, "PostDelete")
	wantAbsent(e, "a", &corev1.ConfigMap{})

	e.CLI("app", "sync", "shop", "--skip-hooks")
	e.AwaitGone(e.Hub, "shop", &v1alpha1.FleetApp{})
	wantHookRuns(e, "backup", 2)
	wantHookRuns(e, "bye", 1)
}
