package dashboard_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestATeamSeesUnknownOnceEveryReplicaIsDead(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "member")
	team := *e
	team.Namespace = e2e.Namespace(t, e.Hub, e.Member("member"))
	e.Commit(gitserver.Files{"web/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}"})
	e.Apply(`{apiVersion: flotilla.dev/v1alpha1, kind: FleetProject, metadata: {name: team},
  spec: {sourceNamespaces: [` + team.Namespace + `], sourceRepos: ["${REPO}"], destinations: [{name: member, namespace: ` + team.Namespace + `}]}}`)
	team.Apply(`{apiVersion: flotilla.dev/v1alpha1, kind: FleetApp, metadata: {name: web},
  spec: {project: team, source: {repoURL: "${REPO}", path: web}, destination: {name: member, namespace: "${NAMESPACE}"}, syncPolicy: {automated: {}}}}`)
	// The right in the controller's namespace is the chart's leaseReaders.
	grant(e, team.Namespace, "member", reads)
	grant(e, e.Namespace, "member", shards)
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	e2e.Must(t, sandbox.WriteKubeconfig(kubeconfig, sandbox.Context{Name: "hub", Namespace: team.Namespace, Config: e.Hub.ConfigFor("member")}))
	replica := e.Start(1)[0]

	team.AwaitApp("web", "is Healthy", func(app *v1alpha1.FleetApp) bool { return app.Status.Health.Status == v1alpha1.HealthHealthy })
	e.CLI("app", "wait", "web", "--kubeconfig", kubeconfig)
	b := newBrowser(t)
	b.open(startUI(&team, "member", ""))
	b.awaitCount(".tile.Healthy", 1)
	e2e.WantText(t, e.CLI("app", "list", "--kubeconfig", kubeconfig), "Healthy")

	replica.Kill()
	e2e.Eventually(t, "the CLI no longer says Healthy", func() error {
		if list := e.CLI("app", "list", "--kubeconfig", kubeconfig); strings.Contains(list, "Healthy") || !strings.Contains(list, "no replica is running") {
			return errors.New(list)
		}
		return nil
	})
	if app := e.CLI("app", "get", "web", "--kubeconfig", kubeconfig); strings.Contains(app, "Healthy") {
		t.Errorf("flotilla app get says:\n%s", app)
	}
	e.Refused("may be stale: no replica is running", "app", "wait", "web", "--kubeconfig", kubeconfig)
	b.awaitCount(".tile.Unknown", 1)
}
