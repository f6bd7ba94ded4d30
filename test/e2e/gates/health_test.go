package gates_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// withDatabases gives each app a custom resource whose spec holds the version, and whose status names no generation.
func (s *shop) withDatabases() {
	for _, cluster := range []string{"dev", "prod"} {
		e2e.Must(s.T, s.Member(cluster).Apply(s.T.Context(), s.Namespace, s.Expand(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: "databases.${NAMESPACE}.example.com"}
spec:
  group: ${NAMESPACE}.example.com
  scope: Namespaced
  names: {kind: Database, plural: databases}
  versions:
  - {name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`)))
	}
	s.Commit(gitserver.Files{"chart/templates/database.yaml": s.Expand(`
apiVersion: ${NAMESPACE}.example.com/v1
kind: Database
metadata: {name: {{ .Release.Name }}}
spec: {version: {{ .Values.version }}}`)})
}

// operate waits until an app's database has a version, and then sets its phase.
func (s *shop) operate(app, version, phase string) {
	s.T.Helper()
	database := &unstructured.Unstructured{Object: map[string]any{"apiVersion": s.Namespace + ".example.com/v1", "kind": "Database"}}
	member := s.Member(clusterOf(app))
	e2e.Eventually(s.T, app+" has the database "+version, func() error {
		err := s.Get(member, app, database)
		if got, _, _ := unstructured.NestedString(database.Object, "spec", "version"); err == nil && got != version {
			return fmt.Errorf("it has %s", got)
		}
		return err
	})
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"status": {"phase": %q}}`, phase))
	e2e.Must(s.T, member.Client.Status().Patch(s.T.Context(), database, patch, client.FieldOwner("operator")))
}

func TestAnOperatorThatFailsAfterTheApplyFailsTheStep(t *testing.T) {
	s := newShop(t, "dev-1", "prod-1")
	s.withDatabases()
	s.Start(1)
	first := s.Commit(gitserver.Files{"chart/values.yaml": "version: v1"})
	s.apply()

	// A phase that is not understood holds the step, until a rule says what it means.
	s.operate("dev-1", "v1", "Humming")
	s.AwaitApp("dev-1", "is Unknown", func(app *v1alpha1.FleetApp) bool {
		return strings.Contains(app.Status.Health.Message, "not understood")
	})
	e2e.WantText(t, s.Run("doctor", "--service-account", "").Stdout, "health: app dev-1: Database."+s.Namespace, "self.status.phase == 'Humming'")
	s.untouched("prod-1", "v1")
	s.Apply(`
apiVersion: v1
kind: ConfigMap
metadata: {name: flotilla-health-rules-lua}
data:
  _.example.com.Database.lua: |
    if obj.status ~= nil and obj.status.phase == "Humming" then return {status = "Healthy"} end`)
	s.operate("prod-1", "v1", "Humming")
	s.AwaitRollout("shop", first)

	// The operator answers only once flotilla has reported on the new spec.
	second := s.push("v2")
	s.awaitVersion("dev-1", "v2")
	s.AwaitApp("dev-1", "has been compared after its sync", func(app *v1alpha1.FleetApp) bool {
		return app.Status.Sync.Revision == second && app.Status.Sync.Status == v1alpha1.SyncSynced
	})
	s.operate("dev-1", "v2", "Failed")
	e2e.WantText(t, s.awaitWait(second, "AppFailed").Status.WaitingFor.Message, "status.phase is Failed")
	s.untouched("prod-1", "v2")
}
