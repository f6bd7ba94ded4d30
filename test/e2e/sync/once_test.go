package sync_test

import (
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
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
