package bench_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

// The targets of a command or a route.
const (
	oneThing   = 300 * time.Millisecond
	everything = 2 * time.Second
	// noTarget is for one that waits for work on a cluster, or for the replicas to agree.
	noTarget time.Duration = 0
)

// untimed gives the reason for each command that has no time.
var untimed = map[string]string{
	"agent": "it is a server", "controller": "it is a server", "plugin serve": "it is a server", "cutover": "it needs an Argo CD",
}

// stopwatch times commands and routes on a live fleet.
type stopwatch struct {
	*fleet
	// dir is where commands run: a clone of the fleet's repository.
	dir string
	// fill puts names in place of SET, APP, CLUSTER and the like.
	fill *strings.Replacer
	// token is the dashboard's user's.
	token string
	// timed holds each command and route that has run.
	timed       map[string]bool
	count, over int
}

// timeInterfaces runs every command, and asks for every route of the dashboard, one at a time. What only
// reads, or can be undone, runs on the fleet's own sets. The rest runs on a small set and apps beside them.
func (f *fleet) timeInterfaces() {
	set, cluster := f.appNames()[0], f.names[0]
	s := &stopwatch{fleet: f, dir: filepath.Join(f.T.TempDir(), "clone"), timed: map[string]bool{}, fill: strings.NewReplacer(
		"SET", set, "APP", set+"-"+cluster, "CLUSTER", cluster, "NAMESPACE", f.Namespace, "HOST", f.hosts[0].Name, "REPLICA", f.Replicas[0].ID)}
	if out, err := exec.Command("git", "clone", "--quiet", f.Repo.URL, s.dir).CombinedOutput(); err != nil {
		f.T.Fatalf("git clone: %v: %s", err, out)
	}
	before := s.inventory()
	s.signIn()
	s.timeReads()
	s.timeWithFiles(set)
	s.timeViews()
	s.timeReversibleWrites()
	s.timeProbeApps()
	s.timeProbeSet()

	for _, name := range slices.Concat(s.commandsBelow(nil), s.routes()) {
		if why := untimed[name]; why != "" {
			fmt.Printf("  interfaces: not timed: %s: %s\n", name, why)
		} else if !s.timed[name] {
			f.T.Errorf("%q is neither timed nor listed as untimed", name)
		}
	}
	if after := s.inventory(); !maps.Equal(before, after) {
		maps.DeleteFunc(after, func(name string, generation int64) bool { return before[name] == generation })
		f.T.Errorf("the fleet is not as it was: of %d objects, these are new or changed: %v", len(before), after)
	}
	fmt.Printf("  interfaces: %d of %d are over their target\n", s.over, s.count)
	f.b.ReportMetric(float64(s.over), "interfaces-over")
}

// inventory returns the generation of each of the fleet's objects.
func (s *stopwatch) inventory() map[string]int64 {
	generations := map[string]int64{}
	for _, list := range []client.ObjectList{&v1alpha1.FleetSetList{}, &v1alpha1.FleetAppList{}, &v1alpha1.FleetClusterList{}, &v1alpha1.FleetSuspensionList{}} {
		e2e.Must(s.T, s.Hub.Client.List(s.T.Context(), list, client.InNamespace(s.Namespace)))
		e2e.Must(s.T, meta.EachListItem(list, func(item runtime.Object) error {
			object := item.(client.Object)
			generations[fmt.Sprintf("%T %s", object, object.GetName())] = object.GetGeneration()
			return nil
		}))
	}
	return generations
}

func (s *stopwatch) note(what string, took, target time.Duration) {
	verdict := ""
	if target != noTarget {
		verdict = "target " + target.String()
		if s.count++; took > target {
			s.over, verdict = s.over+1, verdict+" OVER"
		}
	}
	fmt.Printf("  interfaces: %6.3f s  %-17s %s\n", took.Seconds(), verdict, what)
}

// commandsBelow asks the program's help for the commands that have no subcommands.
func (s *stopwatch) commandsBelow(words []string) (commands []string) {
	_, listed, _ := strings.Cut(s.CLI(append([]string{"help"}, words...)...), "Available Commands:\n")
	listed, _, _ = strings.Cut(listed, "\n\n")
	if listed == "" {
		return []string{strings.Join(words, " ")}
	}
	for line := range strings.Lines(listed) {
		commands = append(commands, s.commandsBelow(append(slices.Clone(words), strings.Fields(line)[0]))...)
	}
	return commands
}

func (s *stopwatch) command(ctx context.Context, line string) *exec.Cmd {
	words := strings.Fields(s.fill.Replace(line))
	s.timed[words[0]], s.timed[strings.Join(words[:min(2, len(words))], " ")] = true, true
	cmd := s.Command(ctx, s.hosts, words...)
	cmd.Dir, cmd.Env = s.dir, append(cmd.Env, "PATH="+os.Getenv("PATH"))
	return cmd
}

// run times a command that must succeed and print a text. It returns the standard output.
func (s *stopwatch) run(target time.Duration, line, text string) string {
	return s.runWithStatus(0, target, line, text)
}

func (s *stopwatch) runWithStatus(status int, target time.Duration, line, text string) string {
	ctx, cancel := context.WithTimeout(s.T.Context(), e2e.Patience)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := s.command(ctx, line)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	began := time.Now()
	err := cmd.Run()
	took := time.Since(began)
	if cmd.ProcessState == nil {
		s.T.Fatalf("flotilla %s: %v", line, err)
	}
	s.note(fmt.Sprintf("flotilla %s (%.2f s of CPU)", line, (cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()).Seconds()), took, target)
	if text = s.fill.Replace(text); cmd.ProcessState.ExitCode() != status || !strings.Contains(stdout.String()+stderr.String(), text) {
		s.T.Errorf("flotilla %s: want exit status %d and %q, got %v\n%.1000s%.1000s", line, status, text, err, &stdout, &stderr)
	}
	return stdout.String()
}

func (s *stopwatch) write(name, text string) {
	path := filepath.Join(s.dir, name)
	e2e.Must(s.T, os.MkdirAll(filepath.Dir(path), 0o755))
	e2e.Must(s.T, os.WriteFile(path, []byte(text), 0o600))
}

func (s *stopwatch) timeReads() {
	s.run(oneThing, "version", "flotilla")
	s.run(oneThing, "help", "Usage:")
	for _, shell := range []string{"bash", "fish", "powershell", "zsh"} {
		s.run(oneThing, "completion "+shell, "flotilla")
	}
	s.write("app.yaml", s.run(oneThing, "app get APP -o yaml", "APP"))
	s.run(oneThing, "app get APP", "Healthy")
	s.run(oneThing, "app wait APP", "Synced and Healthy")
	s.run(oneThing, "app diff APP", "")
	s.run(oneThing, "app confirm APP", "Nothing waits")
	s.run(oneThing, "app keep APP", "Nothing waits")
	s.run(everything, "app confirm --set SET", "Nothing waits")
	s.run(everything, "app list", "APP")
	s.run(everything, "app list -o json", "APP")
	s.run(everything, "app list -o yaml", "APP")
	s.run(oneThing, "status SET", "Completed")
	s.run(oneThing, "rollout why SET", "is complete")
	s.run(oneThing, "rollout history SET", "(current)")
	s.run(oneThing, "rollout wait SET", "")
	s.run(oneThing, "rollout diff SET", "No change is waiting")
	s.run(everything, "set list", "SET")
	s.run(everything, "cluster list", "CLUSTER")
	s.write("clusters.json", s.run(everything, "cluster list -o json", "CLUSTER"))
	s.run(everything, "shard list", "REPLICA")
	s.run(oneThing, "shard why CLUSTER", "chosen")
	// The replicas run outside the hub, so the chart's ServiceAccount has no rights there.
	s.runWithStatus(1, everything, "doctor", "ok       sources")
	s.runWithStatus(1, everything, "recover --all --use cluster", "no app in namespace")

	ctx, cancel := context.WithTimeout(s.T.Context(), e2e.Patience)
	defer cancel()
	ui := s.command(ctx, "ui --no-open")
	out, err := ui.StdoutPipe()
	e2e.Must(s.T, err)
	began := time.Now()
	e2e.Must(s.T, ui.Start())
	defer func() { cancel(); _ = ui.Wait() }()
	link, err := bufio.NewReader(out).ReadString('\n')
	e2e.Must(s.T, err)
	s.note("flotilla ui --no-open, until its link", time.Since(began), oneThing)

	address, key, _ := strings.Cut(strings.TrimSpace(link), "#key=")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address+"api/v1/apps", nil)
	e2e.Must(s.T, err)
	request.Header.Set("Flotilla-Key", key)
	response, err := http.DefaultClient.Do(request)
	e2e.Must(s.T, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	s.note("flotilla ui --no-open, until its first view", time.Since(began), everything)
	if err != nil || !strings.Contains(string(answer), s.fill.Replace("SET")) {
		s.T.Errorf("flotilla ui: want a view of the apps, got %s (%v): %.1000s", response.Status, err, answer)
	}
}

const argoApplication = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop, namespace: argocd}
spec:
  project: default
  source: {repoURL: "${REPO}", targetRevision: main, path: %s}
  destination: {server: "https://kubernetes.default.svc", namespace: shop}
`

// timeWithFiles runs the commands that take files. The set's has one app for each cluster.
func (s *stopwatch) timeWithFiles(set string) {
	// A file outside the clone is the same at both commits of a plan.
	s.write("../set.yaml", s.Expand(manifestOf(set)))
	s.write("argo.yaml", s.Expand(fmt.Sprintf(argoApplication, set+"/"+dirMost)))
	s.write("rules/example.com/Shop/health.lua", `return {status = "Healthy"}`)
	s.run(everything, "generate -f ../set.yaml --clusters clusters.json", "APP")
	s.run(everything, "diff -f ../set.yaml", "")
	s.run(oneThing, "render -f app.yaml", "kind: ConfigMap")
	s.run(oneThing, "import argocd -f argo.yaml", "kind: FleetApp")
	s.run(oneThing, "health -f app.yaml", "APP")
	s.run(oneThing, "health pack rules", "kind: ConfigMap")
	s.run(oneThing, "install --image flotilla --dry-run", "kind: CustomResourceDefinition")
	s.run(oneThing, "plugin copy-binary ..", "")

	s.write(filepath.Join(set, dirMost, "settings.yaml"), configMap(set, "planned"))
	s.runWithStatus(1, everything, "plan --base HEAD -f ../set.yaml", "planned")
}

func (s *stopwatch) timeReversibleWrites() {
	s.run(oneThing, "set refresh SET", "will read its sources")
	s.run(oneThing, "rollout pause SET", "on record")
	s.run(oneThing, "rollout resume SET", "on record")
	s.run(oneThing, "cluster refresh CLUSTER", "Refreshed")
	for _, scope := range []string{"app APP", "cluster CLUSTER", "set SET", "fleet"} {
		target := oneThing
		if scope == "set SET" || scope == "fleet" {
			target = everything
		}
		s.run(oneThing, "suspend "+scope+" --reason timing", "timing")
		// The first round competes with the writes by which each app says that it is held. The second is at rest.
		for _, round := range []struct{ flag, text string }{{"--dry-run", "To lift"}, {"--yes", "Nothing would be deployed or reverted.\nResumed"}} {
			if scope == "set SET" {
				s.ask(everything, "GET /sets/{namespace}/{name}/resumption", "SET", "", "timing")
			}
			s.run(target, "resume "+scope+" "+round.flag, round.text)
			s.settle(time.Second)
		}
	}
	// A real drain is a handover, which other phases time.
	s.run(oneThing, "shard drain REPLICA --undo", "takes its share")
	s.run(noTarget, "shard rotate-key", "is replaced")
	// It waits for a lasting token, which no controller makes here.
	s.run(noTarget, "cluster add HOST", "Registered")
	// Every set generates its apps again when a cluster comes or goes.
	s.settle(time.Second)
	s.run(oneThing, "cluster remove HOST", "Deleted FleetCluster")
	s.settle(time.Second)
	s.run(oneThing, "cluster invite probe --url https://127.0.0.1:1 --image flotilla", "kind: Deployment")
	s.run(oneThing, "cluster remove probe --force", "Deleted FleetCluster")
}

const probeApp = `
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata: {name: probe-%[1]s, finalizers: [resources-finalizer.argocd.argoproj.io/background]}
spec:
  source: {repoURL: %[2]q, targetRevision: main, path: %[1]s}
  destination: {name: %[3]s, namespace: %[3]s}
`

// probeFiles has a chart with a password, and a workload whose sync does not end, since no controller makes it ready.
var probeFiles = map[string]string{
	"chart/Chart.yaml":         "{apiVersion: v2, name: probe, version: 1.0.0}",
	"chart/templates/key.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: probe}\nstringData:\n  password: {{ randAlphaNum 20 | quote }}\n",
	"workload/later.yaml":      `{apiVersion: v1, kind: ConfigMap, metadata: {name: probe-later, annotations: {argocd.argoproj.io/sync-wave: "1"}}}`,
	"workload/pod.yaml":        "{apiVersion: v1, kind: Pod, metadata: {name: probe}, spec: {containers: [{name: web, image: web}]}}",
	"workload/deployment.yaml": "{apiVersion: apps/v1, kind: Deployment, metadata: {name: probe}, spec: {selector: {matchLabels: {app: probe}}, template: {metadata: {labels: {app: probe}}, spec: {containers: [{name: web, image: web}]}}}}",
	"settings/settings.yaml":   configMap("probe", "first"),
}

func (s *stopwatch) timeProbeApps() {
	repo := s.NewRepo(fmt.Sprint("probe-apps-", time.Now().UnixNano()))
	_, err := repo.Commit("Add the probes", probeFiles)
	e2e.Must(s.T, err)
	for _, dir := range []string{"chart", "workload"} {
		s.Apply(fmt.Sprintf(probeApp, dir, repo.URL, s.fill.Replace("CLUSTER")))
		defer s.remove("probe-"+dir, &v1alpha1.FleetApp{})
	}
	s.run(noTarget, "app sync probe-chart", "succeeded")
	s.run(noTarget, "app rotate probe-chart", "succeeded")
	s.ask(oneThing, "POST /apps/{namespace}/{name}/actions", "probe-chart", `{"action": "Refresh"}`, "Done")

	s.run(oneThing, "app sync probe-workload --async", "Asked for a sync")
	s.AwaitApp("probe-workload", "waits for its first wave", func(app *v1alpha1.FleetApp) bool {
		op := app.Status.OperationState
		return op != nil && op.SyncResult != nil && len(op.SyncResult.Resources) >= 2
	})
	s.run(oneThing, "app terminate probe-workload", "Operation 1")
	s.run(oneThing, "app logs probe-workload", "")
	s.ask(oneThing, "GET /apps/{namespace}/{name}/logs", "probe-workload", "", "")
	// A restart waits a while for the Deployment's controller, which does not run here.
	s.run(noTarget, "app restart probe-workload deployment/probe", "Restarting")
	s.ask(noTarget, "POST /apps/{namespace}/{name}/restart", "probe-workload", `{"all": true}`, "Deployment")
}

func (s *stopwatch) remove(name string, object client.Object) {
	e2e.Must(s.T, s.Get(s.Hub, name, object))
	e2e.Must(s.T, s.Hub.Client.Delete(s.T.Context(), object))
	s.AwaitGone(s.Hub, name, object)
}

const probeSet = `
apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: probe}
spec:
  generators:
  - list: {elements: [{cluster: %s, step: a}, {cluster: %s, step: b}, {cluster: %s, step: c}]}
  template:
    metadata: {name: "probe-{{step}}", labels: {step: "{{step}}"}}
    spec:
      source: {repoURL: %q, targetRevision: main, path: settings}
      destination: {name: "{{cluster}}", namespace: "{{cluster}}"}
      syncPolicy: {automated: {prune: true}}
  strategy:
    type: RollingSync
    rollingSync:
      steps:
      - {name: a, matchExpressions: [{key: step, operator: In, values: [a]}]}
      - {name: b, approval: true, matchExpressions: [{key: step, operator: In, values: [b]}]}
      - {name: c, approval: true, matchExpressions: [{key: step, operator: In, values: [c]}]}
`

func (s *stopwatch) timeProbeSet() {
	repo := s.NewRepo(fmt.Sprint("probe-set-", time.Now().UnixNano()))
	first, err := repo.Commit("Add the probes", probeFiles)
	e2e.Must(s.T, err)
	s.Apply(fmt.Sprintf(probeSet, s.names[0], s.names[1], s.names[2], repo.URL))
	defer s.remove("probe", &v1alpha1.FleetSet{})
	await := func(commit string, reason v1alpha1.WaitReason, step string) {
		s.AwaitSet("probe", fmt.Sprint("waits for ", reason, " ", step), func(set *v1alpha1.FleetSet) bool {
			wait := set.Status.WaitingFor
			return sandbox.HasRead(set, commit) && wait != nil && wait.Reason == reason && (step == "" || wait.Step == step)
		})
	}
	await(first, v1alpha1.WaitApproval, "b")
	s.run(oneThing, "rollout abort probe", "on record")
	s.run(oneThing, "rollout retry probe", "on record")
	s.run(oneThing, "rollout approve probe --step b", "on record")
	await(first, v1alpha1.WaitApproval, "c")
	s.run(oneThing, "rollout skip probe --step c --reason timing", "on record")
	s.AwaitRollout("probe", first)

	second, err := repo.Commit("Change the probe", map[string]string{"settings/settings.yaml": configMap("probe", "second")})
	e2e.Must(s.T, err)
	s.RefreshSet("probe")
	await(second, v1alpha1.WaitApproval, "b")
	s.runWithStatus(1, noTarget, "rollout diff probe", "second")
	s.run(oneThing, "rollout pin probe --clusters name=CLUSTER --reason timing --revision "+first, "on record")
	s.run(oneThing, "rollout unpin probe", "on record")
	s.run(oneThing, "rollout rollback probe", "on record")
	await(second, v1alpha1.WaitRolledBack, "")
	s.Patch(s.Hub, "probe", &v1alpha1.FleetSet{}, `{"spec": {"generators": [{"list": {"elements": []}}]}}`)
	s.AwaitSet("probe", "guards its apps", func(set *v1alpha1.FleetSet) bool { return set.Status.Deletion != nil })
	s.run(oneThing, "set confirm probe", "on record")
}
