// Package gates_test shows each gate and policy of a set, with the members' audit logs as the witness.
package gates_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestMain(m *testing.M) { e2e.Main(m, sandbox.ClusterOptions{Workloads: true}) }

// Each app is a ConfigMap of its own name that holds the version. The server refuses it in the
// apps that the value broken names. hook adds a Job of that image in that phase.
var chart = gitserver.Files{
	"chart/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}",
	"chart/templates/all.yaml": `
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data:
  version: {{ .Values.version }}
  note: "{{ .Values.note }}"
  {{- if has .Release.Name (.Values.broken | default list) }}
  no key has spaces: x
  {{- end }}
{{- with .Values.hook }}
---
apiVersion: batch/v1
kind: Job
metadata:
  generateName: {{ $.Release.Name }}-hook-
  annotations: {argocd.argoproj.io/hook: {{ .phase }}}
spec:
  backoffLimit: 0
  template:
    spec: {restartPolicy: Never, containers: [{name: main, image: "{{ .image }}"}]}
{{- end }}
`,
}

// shop is a set of that name over the clusters dev and prod. An app is named CLUSTER-REGION-N or CLUSTER-N.
type shop struct {
	*e2e.Env
	name string
	apps []string
	// The fields below are YAML, spliced into the set at its spec, its rollingSync and its two steps.
	spec, policy, dev, prod string
	// generator replaces the list of apps.
	generator string
}

func newShop(t testing.TB, apps ...string) *shop {
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	s := &shop{Env: e2e.New(t, "dev", "prod"), name: "shop", apps: apps}
	s.Commit(chart)
	return s
}

func (s *shop) manifest() string {
	var elements []string
	for _, app := range s.apps {
		parts := strings.Split(app, "-")
		elements = append(elements, fmt.Sprintf("{app: %s, cluster: %s, region: %q}", app, parts[0], parts[1]))
	}
	generator := s.generator
	if generator == "" {
		generator = "{list: {elements: [" + strings.Join(elements, ", ") + "]}}"
	}
	return fmt.Sprintf(`
apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: %s}
spec:
  generators: [%s]
  template:
    metadata:
      name: "{{app}}"
      labels: {env: "{{cluster}}", region: "{{region}}"}
    spec:
      source:
        repoURL: ${REPO}
        path: chart
        helm: {valuesObject: {zeta: 1, alpha: 2}}
      destination: {name: "{{cluster}}", namespace: ${NAMESPACE}}
      syncPolicy: {automated: {prune: true, selfHeal: true}}
  %s
  strategy:
    type: RollingSync
    deletionOrder: Reverse
    rollingSync:
      %s
      steps:
      - {name: dev, matchExpressions: [{key: env, operator: In, values: [dev]}], %s}
      - {name: prod, matchExpressions: [{key: env, operator: In, values: [prod]}], %s}
`, s.name, generator, s.spec, s.policy, s.dev, s.prod)
}

func (s *shop) apply() { s.Apply(s.manifest()) }

// deploy starts replicas, and rolls version v1 out.
func (s *shop) deploy(replicas int) *shop {
	s.Start(replicas)
	commit := s.Commit(gitserver.Files{"chart/values.yaml": "version: v1"})
	s.apply()
	s.AwaitRollout(s.name, commit)
	return s
}

// push commits a version and other values, and has the set read them.
func (s *shop) push(version string, values ...string) string {
	commit := s.Commit(gitserver.Files{"chart/values.yaml": strings.Join(append(values, "version: "+version), "\n")})
	s.RefreshSet(s.name)
	return commit
}

// awaitWait waits until the set has read a commit, unless that is empty, and waits for a reason.
func (s *shop) awaitWait(commit string, reason v1alpha1.WaitReason) *v1alpha1.FleetSet {
	s.T.Helper()
	return s.AwaitSet(s.name, "waits for "+string(reason), func(set *v1alpha1.FleetSet) bool {
		status := set.Status
		return status.ObservedGeneration == set.Generation && status.WaitingFor != nil && status.WaitingFor.Reason == reason &&
			(commit == "" || len(status.Revisions) > 0 && status.Revisions[0].Revision == commit)
	})
}

func clusterOf(app string) string { return strings.Split(app, "-")[0] }

func (s *shop) awaitVersion(app, version string) {
	s.T.Helper()
	e2e.Await(s.Env, s.Member(clusterOf(app)), app, "holds "+version, func(c *corev1.ConfigMap) bool { return c.Data["version"] == version })
}

// writes are the attempts to put a version or a note into an app, dry runs included.
func (s *shop) writes(app, version string) sandbox.Requests {
	return s.Requests(clusterOf(app)).For("configmaps", app).Where(func(r sandbox.Request) bool {
		var sent corev1.ConfigMap
		return json.Unmarshal(r.Body, &sent) == nil && (sent.Data["version"] == version || sent.Data["note"] == version)
	})
}

func (s *shop) untouched(app, version string) {
	s.T.Helper()
	if writes := s.writes(app, version); len(writes) > 0 {
		s.T.Fatalf("%s was sent %s:\n%s", app, version, writes)
	}
}

// window is from the first request that carries a version to an app, to the answer to the last.
func (s *shop) window(app, version string) (first, last time.Time) {
	s.T.Helper()
	var writes sandbox.Requests
	e2e.Eventually(s.T, app+" is written "+version, func() error {
		if writes = s.writes(app, version); len(writes.Writes()) == 0 {
			return fmt.Errorf("only %s", writes)
		}
		return nil
	})
	return writes[0].Received, writes[len(writes)-1].Answered
}

// inOrder checks that each app was done with a version before the next was first sent it.
func (s *shop) inOrder(version string, apps ...string) {
	s.T.Helper()
	for i := 1; i < len(apps); i++ {
		_, done := s.window(apps[i-1], version)
		if begun, _ := s.window(apps[i], version); begun.Before(done) {
			s.T.Errorf("%s was sent %s %s before %s had it", apps[i], version, done.Sub(begun), apps[i-1])
		}
	}
}
