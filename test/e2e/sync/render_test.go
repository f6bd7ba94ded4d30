package sync_test

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

const randomSecret = "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {password: {{ randAlphaNum 24 | quote }}}\n"

func password(e *e2e.Env) string {
	e.T.Helper()
	return string(e2e.Await(e, e.Member("dev"), "login", "exists", func(*corev1.Secret) bool { return true }).Data["password"])
}

func TestARandomValueSurvivesRefreshRestartAndFailover(t *testing.T) {
	e := start(t)
	commit := e.Commit(gitserver.Files{"shop/Chart.yaml": chartYAML, "shop/templates/login.yaml": randomSecret, "shop/templates/a.yaml": configMap("a", "1")})
	e.Apply(fleetApp("shop", automated))
	awaitReady(e, "shop", commit)
	first, synced := password(e), time.Now()

	refresh(e, "shop")
	restart(e)
	e2e.Must(t, e.Replicas[0].Stop())
	failOver(e)
	commit = e.Commit(gitserver.Files{"README": "unrelated"})
	refresh(e, "shop")
	wantOperations(e, awaitReady(e, "shop", commit), 1)
	e2e.WantNone(t, "write", e.Requests("dev").Since(synced).Writes())
	e.CLI("app", "diff", "shop")

	e2e.Must(t, e.Member("dev").Client.Delete(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: e.Namespace, Name: "login"}}))
	if healed := password(e); healed != first {
		t.Errorf("the new owner healed the password %s to %s", first, healed)
	}

	commit = e.Commit(gitserver.Files{"shop/templates/a.yaml": configMap("a", "2")})
	e.RefreshApp("shop")
	awaitReady(e, "shop", commit)
	var kept corev1.SecretList
	e2e.Must(t, e.Hub.Client.List(t.Context(), &kept, client.InNamespace(e.Namespace), client.MatchingLabels{"flotilla.dev/stored": "render"}))
	if len(kept.Items) != 1 {
		t.Errorf("the hub keeps %d renders, want only the deployed one", len(kept.Items))
	}
}

func TestAChartEmitsAnObjectOnceItsAPIIsServed(t *testing.T) {
	e := start(t)
	group := e.Namespace + ".example.com"
	commit := e.Commit(gitserver.Files{
		"shop/Chart.yaml": chartYAML, "shop/templates/login.yaml": randomSecret, "shop/templates/migrate.yaml": hook("migrate", "PreSync"),
		"shop/templates/monitor.yaml": fmt.Sprintf(`{{ if .Capabilities.APIVersions.Has "%[1]s/v1/Monitor" }}
apiVersion: %[1]s/v1
kind: Monitor
metadata: {name: shop}
{{ end }}`, group),
		"operator/crd.yaml": fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: monitors.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: Monitor, plural: monitors}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`, group),
	})
	e.Apply(fleetApp("shop", automated))
	awaitReady(e, "shop", commit)
	before := password(e)

	e.Apply(fleetApp("operator", automated))
	e2e.Eventually(t, "the Monitor is made", func() error {
		if len(e.Requests("dev").Writes().Accepted().For("monitors", "shop")) == 0 {
			return errNotYet
		}
		return nil
	})
	wantOperations(e, awaitReady(e, "shop", commit), 2)
	wantHookRuns(e, "migrate", 1)
	if password(e) != before {
		t.Error("a new CRD rotated the password")
	}
}
