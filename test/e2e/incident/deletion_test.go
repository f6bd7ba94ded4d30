package incident_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

var optionalAccount = gitserver.Files{"chart/templates/account.yaml": `
{{- if .Values.account }}
{apiVersion: v1, kind: ServiceAccount, metadata: {name: {{ .Release.Name }} }}
{{- end }}`}

// listedSet has an app of each name on dev.
func listedSet(names ...string) string {
	return fmt.Sprintf(`
apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: listed}
spec:
  generators: [{list: {elements: [{app: %s}]}}]
  template:
    metadata: {name: "{{app}}"}
    spec:
      source: {repoURL: "${REPO}", path: chart}
      destination: {name: dev, namespace: "${NAMESPACE}"}
      syncPolicy: {automated: {prune: true, selfHeal: true}}
`, strings.Join(names, "}, {app: "))
}

func deleteFleetApp(e *e2e.Env, name string) {
	e.T.Helper()
	e2e.Must(e.T, e.Hub.Client.Delete(e.T.Context(), &v1alpha1.FleetApp{ObjectMeta: metav1.ObjectMeta{Namespace: e.Namespace, Name: name}}))
}

// deleteAfterABackup deploys apps, calls backUp, and then deletes an app, a set's app, an object alone,
// and an object along with a change.
func deleteAfterABackup(e *e2e.Env, backUp func()) {
	e.T.Helper()
	e.Commit(settings)
	e.Commit(optionalAccount)
	e.Apply(strings.Join([]string{
		listedSet("stays", "left"), fleetApp("deleted", ""), fleetApp("pruned", "account: true"), fleetApp("changed", "account: true"),
	}, "---"))
	awaitReady(e, "stays", "left", "deleted", "pruned", "changed")
	backUp()

	e.Apply(listedSet("stays") + "---" + fleetApp("pruned", "account: false") + "---" + fleetApp("changed", "account: false, version: v2"))
	deleteFleetApp(e, "deleted")
	for _, name := range []string{"left", "deleted"} {
		e.AwaitGone(e.Hub, name, &v1alpha1.FleetApp{})
	}
	for _, name := range []string{"pruned", "changed"} {
		e.AwaitGone(e.Member("dev"), name, &corev1.ServiceAccount{})
		awaitReady(e, name)
	}
}

func wantNothingBackUntilAsked(e *e2e.Env, since time.Time) {
	e.T.Helper()
	for name, cause := range map[string]string{"deleted": "was deleted", "left": "was deleted", "pruned": "were pruned", "changed": "restored"} {
		e2e.WantText(e.T, awaitReason(e, name, v1alpha1.ReasonOvertaken), cause, "flotilla recover "+name)
	}
	awaitReady(e, "stays")

	var left v1alpha1.FleetApp
	e2e.Must(e.T, e.Get(e.Hub, "left", &left))
	deleteFleetApp(e, "left")
	e.AwaitApp("left", "is generated again, and held", func(app *v1alpha1.FleetApp) bool {
		return app.UID != left.UID && e2e.ReadyCondition(app.Status.Conditions).Reason == v1alpha1.ReasonOvertaken
	})
	e.CLI("recover", "pruned", "--use", "cluster")
	awaitReason(e, "pruned", v1alpha1.ReasonKeepingCluster)
	e2e.WantNone(e.T, "write before the decision", writesSince(e, since).Where(func(r sandbox.Request) bool {
		return r.Name != "stays" && !strings.HasPrefix(r.Name, "flotilla-deletions-")
	}))

	e.CLI("recover", "deleted", "--use", "hub")
	awaitVersion(e, "dev", "deleted", "v1")
	awaitReady(e, "deleted")

	// To delete an app and make it again needs no word.
	deleteFleetApp(e, "deleted")
	e.AwaitGone(e.Hub, "deleted", &v1alpha1.FleetApp{})
	e.Apply(fleetApp("deleted", "version: again"))
	awaitVersion(e, "dev", "deleted", "again")
}

func TestAHubRestoredFromEtcdCreatesNothingThatWasDeleted(t *testing.T) {
	t.Parallel()
	e := e2e.NewOn(t, e2e.Own(t, "hub", sandbox.ClusterOptions{Hub: true, OwnEtcd: true}), "dev")
	replica := e.Start(1)[0]
	var restore func() error
	deleteAfterABackup(e, func() {
		snapshot, err := e.Hub.Snapshot()
		e2e.Must(t, err)
		restore = func() error { return e.Hub.Restore(t.Context(), snapshot) }
	})
	replica.Kill()
	since := time.Now()
	e2e.Must(t, restore())
	e2e.Must(t, replica.Start(t.Context()))
	wantNothingBackUntilAsked(e, since)
}

func TestAnExportCreatesNothingThatWasDeletedOnAConfinedCluster(t *testing.T) {
	t.Parallel()
	e := e2e.New(t)
	dev := e2e.Shared(t, "dev")
	e2e.Must(t, dev.CreateNamespace(t.Context(), e.Namespace))
	registration := sandbox.ClusterSecret(e.Namespace, "dev", e.MemberConfig(dev, ""), nil)
	registration.Data["namespaces"] = []byte(e.Namespace)
	e2e.Must(t, e.Hub.Client.Create(t.Context(), registration))
	e.Members["dev"] = dev
	e.Start(1)
	var restore func()
	deleteAfterABackup(e, func() {
		backup := export(e)
		restore = func() { recreate(e, backup) }
	})
	// The servers' times are whole seconds, and a restore is not done within the second of the last sync.
	time.Sleep(time.Second)
	since := time.Now()
	restore()
	wantNothingBackUntilAsked(e, since)
	e2e.WantNone(t, "write outside the namespace", e.Requests("dev").Writes().Where(func(r sandbox.Request) bool { return r.Namespace != e.Namespace }))
}
