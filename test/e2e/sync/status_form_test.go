package sync_test

import (
	"encoding/json"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

const labelledApp = `
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata: {name: %[1]s, labels: {team: shop}}
spec:
  source: {repoURL: "${REPO}", targetRevision: main, path: %[1]s}
  destination: {name: dev, namespace: "${NAMESPACE}"}
  syncPolicy: {automated: {prune: true}}
`

func TestAStatusOfTheWrongFormHoldsOnlyItsAppAndLosesNothing(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev")
	e.Start(1)
	commit := func(value string) {
		files := gitserver.Files{}
		for _, name := range []string{"edited", "other"} {
			files[name+"/settings.yaml"] = fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {value: %s}}", name, value)
		}
		e.Commit(files)
	}
	awaitSync := func(name, value string, syncs int) *v1alpha1.FleetApp {
		e.RefreshApp(name)
		e2e.Await(e, e.Member("dev"), name, "has "+value, func(c *corev1.ConfigMap) bool { return c.Data["value"] == value })
		return e.AwaitApp(name, "has recorded its sync", func(app *v1alpha1.FleetApp) bool {
			return len(app.Status.History) == syncs && app.Status.Health.Status == v1alpha1.HealthHealthy
		})
	}
	commit("first")
	e.Apply(fmt.Sprintf(labelledApp, "edited"))
	e.Apply(fmt.Sprintf(labelledApp, "other"))
	awaitSync("other", "first", 1)
	app := awaitSync("edited", "first", 1)

	managed := map[string]string{}
	for _, entry := range app.ManagedFields {
		managed[entry.Manager+"/"+entry.Subresource] = entry.FieldsV1.String()
	}
	e2e.WantText(t, managed["sandbox/"], "f:team", "f:repoURL")
	if got := managed["flotilla/status"]; got != `{"f:status":{}}` {
		t.Errorf("the status's manager takes more than one field: %v", managed)
	}

	setHistory := func(value []byte) {
		e2e.Must(t, e.Hub.Client.Status().Patch(t.Context(), app.DeepCopy(), client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"status": {"history": %s}}`, value))))
	}
	history, err := json.Marshal(app.Status.History)
	e2e.Must(t, err)
	setHistory([]byte(`"none"`))
	commit("second")
	e.RefreshApp("edited")
	awaitSync("other", "second", 2)
	held := e.AwaitApp("edited", "exists", func(*v1alpha1.FleetApp) bool { return true })
	e2e.WantText(t, e2e.ReadyCondition(held.Status.Conditions).Message, "status/history has a value of the wrong type")
	e2e.WantText(t, held.Status.Unreadable, string(app.Status.Inventory[0].UID))
	e2e.WantNone(t, "writes of the held app", e.Requests("dev").For("configmaps", "edited").Writes().Containing("second"))

	setHistory(history)
	awaitSync("edited", "second", 2)
}
