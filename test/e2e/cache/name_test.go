package cache_test

import (
	"strings"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestAClusterHasOneNameEverywhere(t *testing.T) {
	t.Parallel()
	e := e2e.New(t)
	member := e2e.Shared(t, "dev")
	e2e.Must(t, member.CreateNamespace(t.Context(), e.Namespace))
	secret := sandbox.ClusterSecret(e.Namespace, "m0", e.MemberConfig(member, ""), nil)
	secret.Name = "cluster-m0"
	e2e.Must(t, e.Hub.Client.Create(t.Context(), secret))
	replica := e.Start(1)[0]
	e.Commit(gitserver.Files{"web/cm.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}"})
	e.Apply(`
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata: {name: web}
spec:
  source: {repoURL: "${REPO}", path: web}
  destination: {name: m0, namespace: "${NAMESPACE}"}
  syncPolicy: {automated: {}}`)
	e.CLI("app", "wait", "web")

	shows := func(args ...string) {
		t.Helper()
		result := e.Run(args...)
		if text := result.Stdout + result.Stderr; !strings.Contains(text, "m0") || strings.Contains(text, "cluster-m0") {
			t.Errorf("flotilla %s prints:\n%s", strings.Join(args, " "), text)
		}
	}
	shows("cluster", "list")
	e2e.WantText(t, e.CLI("cluster", "list", "-o", "yaml"), "kind: FleetClusterList")
	shows("cluster", "refresh", "m0")
	shows("shard", "why", "m0")
	shows("shard", "why", "cluster-m0")
	shows("app", "list")
	shows("app", "get", "web")
	shows("cluster", "remove", "m0")
	shows("suspend", "cluster", "m0", "--reason", "test")

	e2e.Must(t, replica.Stop())
	app := e.AwaitApp("web", "reads Unknown", func(app *v1alpha1.FleetApp) bool { return app.Status.Health.Status == v1alpha1.HealthUnknown })
	e2e.WantText(t, app.Status.Health.Message, "cluster m0 has no owner", "shard why m0")
	shows("shard", "list")
}
