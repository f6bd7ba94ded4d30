// Package tenants_test tries to break each rule of a project, as a team with its own namespace and
// repository would.
package tenants_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

func TestMain(m *testing.M) { e2e.Main(m, sandbox.ClusterOptions{}) }

// team is an Env whose Namespace and Repo are the team's. The namespace is on every cluster.
type team struct {
	*e2e.Env
	name     string
	operator *e2e.Env
}

func newTeam(operator *e2e.Env, name string) team {
	clusters := []*sandbox.Cluster{operator.Hub}
	for _, member := range operator.Members {
		clusters = append(clusters, member)
	}
	own := *operator
	own.Namespace, own.Repo = e2e.Namespace(operator.T, clusters...), operator.NewRepo(name)
	return team{&own, name, operator}
}

// define applies the team's project: its repository, its namespace on the hub and on dev, and
// whatever fields change of that.
func (m team) define(fields ...string) {
	m.T.Helper()
	spec := map[string]string{
		"sourceRepos": `["${REPO}"]`, "sourceNamespaces": `["${NAMESPACE}"]`, "destinations": `[{name: dev, namespace: "${NAMESPACE}"}]`,
	}
	for _, field := range fields {
		key, value, _ := strings.Cut(field, ": ")
		spec[key] = value
	}
	text := "apiVersion: flotilla.dev/v1alpha1\nkind: FleetProject\nmetadata: {name: " + m.name + "}\nspec:\n"
	for key, value := range spec {
		text += "  " + key + ": " + value + "\n"
	}
	m.operator.Apply(m.Expand(text))
}

// app is an automated app of the team, for the directory of its name. edits are pairs of old and new text.
func (m team) app(name string, edits ...string) string {
	return m.Expand(edited(fmt.Sprintf(`
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata: {name: %[1]s, finalizers: [resources-finalizer.argocd.argoproj.io]}
spec:
  project: %[2]s
  source: {repoURL: "${REPO}", path: %[1]s}
  destination: {name: dev, namespace: "${NAMESPACE}"}
  syncPolicy: {automated: {prune: true, selfHeal: true}}
`, name, m.name), edits))
}

// set is a set with an app on each cluster that it sees.
func (m team) set(name string, edits ...string) string {
	return m.Expand(edited(fmt.Sprintf(`
apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: %[1]s}
spec:
  generators: [{clusters: {}}]
  template:
    metadata: {name: "%[1]s-{{name}}"}
    spec:
      project: %[2]s
      source: {repoURL: "${REPO}", path: web}
      destination: {name: "{{name}}", namespace: "${NAMESPACE}"}
      syncPolicy: {automated: {prune: true}}
`, name, m.name), edits))
}

func edited(text string, edits []string) string {
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(text, edits[i]) {
			panic("nothing to edit: " + edits[i])
		}
		text = strings.Replace(text, edits[i], edits[i+1], 1)
	}
	return text
}

func configMap(name, value string) string { return configMapIn(`""`, name, value) }

func configMapIn(namespace, name, value string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {namespace: %s, name: %s}\ndata: {v: %q}\n---\n", namespace, name, value)
}

func awaitValue(e *e2e.Env, cluster, name, value string) {
	e.T.Helper()
	e2e.Await(e, e.Member(cluster), name, "holds "+value, func(c *corev1.ConfigMap) bool { return c.Data["v"] == value })
}

func wantAbsent(e *e2e.Env, cluster string, names ...string) {
	e.T.Helper()
	for _, name := range names {
		if err := e.Get(e.Member(cluster), name, &corev1.ConfigMap{}); !apierrors.IsNotFound(err) {
			e.T.Errorf("ConfigMap %s/%s on %s: want none, got %v", e.Namespace, name, cluster, err)
		}
	}
}

// awaitReason waits until an app's Ready condition, for its present spec, has a reason and names a cause.
func awaitReason(e *e2e.Env, name, reason, cause string) *v1alpha1.FleetApp {
	e.T.Helper()
	return e.AwaitApp(name, "is "+reason+": "+cause, func(app *v1alpha1.FleetApp) bool {
		ready := e2e.ReadyCondition(app.Status.Conditions)
		return ready.ObservedGeneration == app.Generation && ready.Reason == reason && strings.Contains(ready.Message, cause)
	})
}

func awaitSetMessage(e *e2e.Env, name, cause string) *v1alpha1.FleetSet {
	e.T.Helper()
	return e.AwaitSet(name, "says "+cause, func(set *v1alpha1.FleetSet) bool {
		return strings.Contains(e2e.ReadyCondition(set.Status.Conditions).Message, cause)
	})
}

func awaitProject(e *e2e.Env, name, reason, cause string) {
	e.T.Helper()
	e2e.Await(e, e.Hub, name, "is "+reason+": "+cause, func(p *v1alpha1.FleetProject) bool {
		ready := e2e.ReadyCondition(p.Status.Conditions)
		return p.Status.ObservedGeneration == p.Generation && ready.Reason == reason && strings.Contains(ready.Message, cause)
	})
}
