// Package incident_test follows the runbooks of docs/guides/runbooks.md, with the members' audit logs as the witness.
package incident_test

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestMain(m *testing.M) { e2e.Main(m, sandbox.ClusterOptions{Workloads: true}) }

const chartYAML = "{apiVersion: v2, name: shop, version: 1.0.0}"

// settings is a chart of one ConfigMap, named like the app.
var settings = gitserver.Files{
	"chart/Chart.yaml":  chartYAML,
	"chart/values.yaml": "version: v1",
	"chart/templates/settings.yaml": `
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data: {version: {{ .Values.version }}}
`,
}

// workload adds a migration, a made-up password, and pods that restart when it or the version changes.
var workload = gitserver.Files{"chart/templates/workload.yaml": `
{{- $password := randAlphaNum 16 }}
apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }}}
data: {password: {{ b64enc $password }}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec:
  selector: {matchLabels: {app: {{ .Release.Name }}}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
      annotations: {checksum: "{{ sha256sum $password }}"}
    spec: {containers: [{name: web, image: "web:{{ .Values.version }}"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  generateName: {{ .Release.Name }}-migrate-
  annotations: {argocd.argoproj.io/hook: PreSync}
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: main, image: migrate}]}
`}

func version(v string) gitserver.Files { return gitserver.Files{"chart/values.yaml": "version: " + v} }

// fleetSet has an app NAME-CLUSTER on each registered cluster that has the label env. more is YAML of its spec.
func fleetSet(name, more string) string {
	return fmt.Sprintf(`
apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: %[1]s}
spec:
  generators: [{clusters: {selector: {matchExpressions: [{key: env, operator: Exists}]}}}]
  template:
    metadata: {name: "%[1]s-{{name}}", labels: {env: "{{name}}"}}
    spec:
      source: {repoURL: "${REPO}", path: chart}
      destination: {name: "{{name}}", namespace: "${NAMESPACE}"}
      syncPolicy: {automated: {prune: true, selfHeal: true}}
  syncPolicy: {deletionGuard: {allowEmpty: true}}
  %[2]s
`, name, more)
}

// devThenProd is a strategy. gates is YAML of the second step.
func devThenProd(gates string) string {
	return `strategy: {type: RollingSync, rollingSync: {steps: [
    {name: dev, matchExpressions: [{key: env, operator: In, values: [dev]}]},
    {name: prod, matchExpressions: [{key: env, operator: In, values: [prod]}], ` + gates + `}]}}`
}

// fleetApp deploys the chart to dev. values is YAML.
func fleetApp(name, values string) string {
	return fmt.Sprintf(`
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata: {name: %s, finalizers: [resources-finalizer.argocd.argoproj.io]}
spec:
  source: {repoURL: "${REPO}", path: chart, helm: {valuesObject: {%s}}}
  destination: {name: dev, namespace: "${NAMESPACE}"}
  syncPolicy: {automated: {prune: true, selfHeal: true}}
`, name, values)
}

// awaitReason waits for the reason of an app's Ready condition, and returns its message.
func awaitReason(e *e2e.Env, name, reason string) string {
	e.T.Helper()
	return e2e.ReadyCondition(e.AwaitApp(name, "says "+reason, func(app *v1alpha1.FleetApp) bool {
		return app.Status.ObservedGeneration == app.Generation && e2e.ReadyCondition(app.Status.Conditions).Reason == reason
	}).Status.Conditions).Message
}

func awaitReady(e *e2e.Env, names ...string) {
	e.T.Helper()
	for _, name := range names {
		awaitReason(e, name, v1alpha1.ReasonAppReady)
	}
}

func awaitVersion(e *e2e.Env, member, name, v string) {
	e.T.Helper()
	e2e.Await(e, e.Member(member), name, "holds "+v, func(c *corev1.ConfigMap) bool { return c.Data["version"] == v })
}

func edit(e *e2e.Env, member, name string) {
	e.T.Helper()
	e.Patch(e.Member(member), name, &corev1.ConfigMap{}, `{"data": {"version": "by-hand"}}`)
}

func suspended(conditions []metav1.Condition) bool {
	return meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionSuspended)
}

// writesSince returns what the installation has tried to write to its members.
func writesSince(e *e2e.Env, since time.Time) (writes sandbox.Requests) {
	for name := range e.Members {
		writes = append(writes, e.Requests(name).Since(since).Writes()...)
	}
	return writes
}

func deletes(requests sandbox.Requests) sandbox.Requests {
	return requests.Where(func(r sandbox.Request) bool { return r.Verb == "delete" })
}
