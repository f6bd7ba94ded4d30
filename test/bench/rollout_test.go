package bench_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

const (
	servicesPerCluster = 25
	rolloutRounds      = 5
)

var rolloutSteps = [][]string{{"dev"}, {"staging"}, {"prod-eu", "prod-us"}}

const rolloutSet = `
apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: shop}
spec:
  generators:
  - matrix:
      generators:
      - clusters: {selector: {matchExpressions: [{key: env, operator: Exists}]}}
      - list: {elements: [%s]}
  template:
    metadata: {name: "{{service}}-{{name}}", labels: {env: "{{name}}"}}
    spec:
      source: {repoURL: "${REPO}", targetRevision: main, path: "{{service}}"}
      destination: {name: "{{name}}", namespace: "${NAMESPACE}"}
      syncPolicy: {automated: {prune: true, selfHeal: true}}
  strategy:
    type: RollingSync
    rollingSync:
      steps:
      - matchExpressions: [{key: env, operator: In, values: [dev]}]
      - matchExpressions: [{key: env, operator: In, values: [staging]}]
      - matchExpressions: [{key: env, operator: In, values: [prod-eu, prod-us]}]
`

const rolloutService = `apiVersion: v1
kind: ConfigMap
metadata: {name: %[1]s}
data: {version: "%[2]d"}
---
apiVersion: v1
kind: Service
metadata: {name: %[1]s}
spec:
  selector: {app: %[1]s}
  ports: [{port: 80, targetPort: 8080}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec:
      containers:
      - {name: main, image: "%[1]s:%[2]d", envFrom: [{configMapRef: {name: %[1]s}}]}
`

func rolloutFiles(version int) gitserver.Files {
	files := gitserver.Files{}
	for i := range servicesPerCluster {
		name := fmt.Sprintf("service%02d", i)
		files[name+"/app.yaml"] = fmt.Sprintf(rolloutService, name, version)
	}
	return files
}

// BenchmarkRollout moves one commit through 100 apps on four clusters in three steps. Rounds of
// flotilla and of a bare client alternate on the same clusters, and each figure is a median.
func BenchmarkRollout(b *testing.B) {
	for _, replicas := range []int{1, 3} {
		b.Run(fmt.Sprintf("replicas=%d", replicas), func(b *testing.B) { benchmarkRollout(b, replicas) })
	}
}

func benchmarkRollout(b *testing.B, replicas int) {
	e := e2e.New(b, slices.Concat(rolloutSteps...)...)
	startReplicas(e, replicas)
	var elements []string
	for _, file := range slices.Sorted(maps.Keys(rolloutFiles(0))) {
		elements = append(elements, "{service: "+strings.TrimSuffix(file, "/app.yaml")+"}")
	}
	for name := range e.Members {
		e.AwaitCluster(name, "is registered", func(*v1alpha1.FleetCluster) bool { return true })
	}
	commit := e.Commit(rolloutFiles(0))
	e.Apply(fmt.Sprintf(rolloutSet, strings.Join(elements, ", ")))
	e.AwaitRollout("shop", commit)
	floor := newBareClient(e)
	floor.rollOut(0)

	figures, version := map[string][]float64{}, 0
	defer profile(e, "rollout")()
	for b.Loop() {
		for range rolloutRounds {
			version++
			bare := floor.rollOut(version)
			round := rolloutRound(e, version)
			round["floor-s"], round["x-floor"] = bare.Seconds(), round["rollout-s"]/bare.Seconds()
			for unit, value := range round {
				figures[unit] = append(figures[unit], value)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	for unit, values := range figures {
		b.ReportMetric(slices.Sorted(slices.Values(values))[len(values)/2], unit)
	}
}

func rolloutRound(e *e2e.Env, version int) map[string]float64 {
	cpu := replicasMetric(e, "process_cpu_seconds_total")
	commit := e.Commit(rolloutFiles(version))
	start := time.Now()
	e.RefreshSet("shop")
	e.AwaitRollout("shop", commit)
	// Requests that trail the rollout are part of its cost.
	time.Sleep(time.Second)

	hub := e.HubRequests().Since(start)
	var members sandbox.Requests
	for name := range e.Members {
		members = append(members, e.Requests(name).Since(start)...)
	}
	if version == rolloutRounds {
		e.T.Logf("one round's requests to members: %s", formatTally(members.Tally()))
		e.T.Logf("and to the hub: %s", formatTally(hub.Tally()))
	}
	apps := float64(servicesPerCluster * len(e.Members))
	first, between := idleTimes(e, start)
	return map[string]float64{
		"to-first-request-s":  first.Seconds(),
		"between-steps-s":     between.Seconds(),
		"rollout-s":           lastPodReady(e, e.Namespace).Sub(start).Seconds(),
		"member-requests/app": float64(len(members)) / apps,
		"hub-requests/app":    float64(len(hub)) / apps,
		"controller-cpu-s":    replicasMetric(e, "process_cpu_seconds_total") - cpu,
		"resident-MiB":        replicasMetric(e, "process_resident_memory_bytes") / (1 << 20),
	}
}

// idleTimes returns for how long the members were asked nothing about the apps: after the commit, and between steps.
func idleTimes(e *e2e.Env, start time.Time) (first, between time.Duration) {
	ready := start
	for i, step := range rolloutSteps {
		var asked, done []time.Time
		for _, name := range step {
			asked = append(asked, e.Requests(name).Since(start).In(e.Namespace).Where(func(r sandbox.Request) bool { return r.Verb == "patch" })[0].Received)
			done = append(done, podsReady(e, e.Member(name), e.Namespace))
		}
		if idle := slices.MinFunc(asked, time.Time.Compare).Sub(ready); i == 0 {
			first = idle
		} else {
			between += idle
		}
		ready = slices.MaxFunc(done, time.Time.Compare)
	}
	return first, between
}

func podsReady(e *e2e.Env, member *sandbox.Cluster, namespace string) time.Time {
	reports := e2e.Audit(e.T, member).By(sandbox.UserKubelet).In(namespace).Accepted()
	return reports[len(reports)-1].Answered
}

// lastPodReady reads the end of a rollout from the audit logs, so that no polling adds to it.
func lastPodReady(e *e2e.Env, namespace string) (last time.Time) {
	for _, member := range e.Members {
		if at := podsReady(e, member, namespace); at.After(last) {
			last = at
		}
	}
	return last
}

func replicasMetric(e *e2e.Env, name string) (sum float64) {
	for _, replica := range e.Replicas {
		value, err := replica.Metric(e.T.Context(), name)
		e2e.Must(e.T, err)
		sum += value
	}
	return sum
}
