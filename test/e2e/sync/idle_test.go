package sync_test

import (
	"regexp"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// awaitIdle waits until the replica holds the app's present version only in its packed form.
func awaitIdle(e *e2e.Env, name string) {
	e.T.Helper()
	e2e.Eventually(e.T, "app "+name+" is idle", func() error {
		var app v1alpha1.FleetApp
		if err := e.Get(e.Hub, name, &app); err != nil {
			return err
		}
		if !regexp.MustCompile(`an app is idle.*version\W+` + app.ResourceVersion + `\b`).MatchString(e.Replicas[0].Log()) {
			return errNotYet
		}
		return nil
	})
}

func TestAnIdleAppHealsSyncsAndIsDeletedLikeAnyOther(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev")
	e.Start(1, "--log-level=debug")
	commit := e.Commit(gitserver.Files{
		"drifts/a.yaml": configMap("a", "1"), "drifts/migrate.yaml": hook("migrate", "PreSync"),
		"changes/b.yaml": configMap("b", "1"), "changes/old.yaml": configMap("old", "1"),
		"goes/c.yaml": configMap("c", "1"),
	})
	names := []string{"drifts", "changes", "goes"}
	for _, name := range names {
		e.Apply(fleetApp(name, automated))
	}
	for _, name := range names {
		awaitReady(e, name, commit)
		awaitIdle(e, name)
	}

	tamper(e, "a")
	awaitValue(e, "dev", "a", "1")
	wantOperations(e, awaitReady(e, "drifts", commit), 1)
	wantHookRuns(e, "migrate", 1)

	deleteApp(e, "goes")
	e.AwaitGone(e.Member("dev"), "c", &corev1.ConfigMap{})
	e.AwaitGone(e.Hub, "goes", &v1alpha1.FleetApp{})

	commit = commitChange(e, gitserver.Files{"changes/b.yaml": configMap("b", "2")}, "changes/old.yaml")
	e.RefreshApp("changes")
	awaitValue(e, "dev", "b", "2")
	e.AwaitGone(e.Member("dev"), "old", &corev1.ConfigMap{})
	app := awaitReady(e, "changes", commit)
	if wantOperations(e, app, 2); len(app.Status.History) != 2 {
		t.Errorf("the history is %+v, want both syncs", app.Status.History)
	}
}
