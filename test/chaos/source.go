package chaos

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"time"

	"flotilla.dev/flotilla/test/chaos/check"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// The set web is a directory of manifests, and halts on a failure. The set api is a chart, and rolls back.
var sets = []string{"web", "api"}

func setManifest(set string) string {
	onFailure, maxUpdate := "Halt", "1"
	if set == "api" {
		onFailure, maxUpdate = "Rollback", "100%"
	}
	return fmt.Sprintf(`apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: %[1]s}
spec:
  generators:
  - clusters: {selector: {matchExpressions: [{key: step, operator: Exists}]}}
  template:
    metadata: {name: "%[1]s-{{name}}", labels: {step: "{{metadata.labels.step}}"}}
    spec:
      source: {repoURL: "${REPO}", targetRevision: main, path: %[1]s}
      destination: {name: "{{name}}", namespace: "{{name}}"}
      syncPolicy: {automated: {prune: true, selfHeal: true}}
  strategy:
    type: RollingSync
    rollingSync:
      onFailure: %[2]s
      steps:
      - matchExpressions: [{key: step, operator: In, values: ["1"]}]
      - matchExpressions: [{key: step, operator: In, values: ["2"]}]
      - matchExpressions: [{key: step, operator: In, values: ["3"]}]
        maxUpdate: %[3]s
`, set, onFailure, maxUpdate)
}

// Flaw is what is wrong with a version.
type Flaw string

// A version with a flaw must never leave the first step.
const (
	CrashingPods Flaw = "crashing pods"
	FailingHook  Flaw = "a failing PostSync hook"
)

// Change describes a set's next version. Every version changes the ConfigMap SET-settings and the
// Deployment SET, keeps the Secret SET-login, and but for the first has the hooks SET-migrate and SET-smoke-*.
type Change struct {
	// Parts are the numbers of the ConfigMaps SET-part-N that it holds. They never change, but come and go.
	Parts []int
	Flaw  Flaw
	// HookTime is how long each hook runs.
	HookTime time.Duration
}

// Version is a Change that was pushed.
type Version struct {
	Change
	Set    string
	Number int
	Commit string
}

// Push commits a set's next version. The replicas find it by polling.
func (f *Fleet) Push(set string, change Change) (Version, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	v := Version{Change: change, Set: set, Number: f.heads[set].Number + 1}
	var text strings.Builder
	for _, m := range v.manifests() {
		text.WriteString("---\n" + m.text)
	}
	files := gitserver.Files{set + "/objects.yaml": text.String()}
	if set == "api" {
		files = gitserver.Files{"api/Chart.yaml": "{apiVersion: v2, name: api, version: 1.0.0}", "api/templates/objects.yaml": text.String()}
	}
	f.dirs[set] = nil
	for _, m := range v.manifests() {
		f.dirs[set] = append(f.dirs[set], m.Object)
	}
	var err error
	v.Commit, err = f.commit(gitserver.Change{Message: v.String(), Files: files})
	f.heads[set] = v
	return v, err
}

// commit pushes a change that f.dirs already shows. The caller holds mu.
func (f *Fleet) commit(change gitserver.Change) (sha string, err error) {
	at := time.Now()
	if sha, err = f.Repo.Apply(change); err == nil {
		f.history.Commits = append(f.history.Commits, check.Commit{SHA: sha, At: at, Dirs: maps.Clone(f.dirs)})
		f.note("push  %s as %s", change.Message, sha)
	}
	return sha, err
}

// Head is a set's newest version.
func (f *Fleet) Head(set string) Version {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.heads[set]
}

func (v Version) String() string {
	return fmt.Sprintf("%s %s with parts %v and %s", v.Set, v.label(), v.Parts, cmp.Or(v.Flaw, "no flaw"))
}

func (v Version) label() string { return fmt.Sprint("v", v.Number) }

func (v Version) image(name string, crashesWith Flaw) string {
	if crashesWith != "" && v.Flaw == crashesWith {
		return name + ":" + v.label() + "-crash"
	}
	return name + ":" + v.label()
}

func partName(set string, number int) string { return fmt.Sprintf("%s-part-%d", set, number) }

type manifest struct {
	check.Object
	text string
}

const (
	configMapText = `apiVersion: v1
kind: ConfigMap
metadata: {name: %[1]s, annotations: {%[2]s: %[3]s}}
data: {version: %[3]s}
`
	secretText = `apiVersion: v1
kind: Secret
metadata: {name: %[1]s, annotations: {%[2]s: %[3]s}}
stringData: {version: %[3]s}
`
	deploymentText = `apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s, annotations: {%[2]s: %[3]s, argocd.argoproj.io/sync-wave: "1"}}
spec:
  revisionHistoryLimit: 0
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: {containers: [{name: app, image: %[4]q}]}
`
	hookText = `apiVersion: batch/v1
kind: Job
metadata:
  %[4]s: %[1]s
  annotations:
    %[2]s: %[3]s
    argocd.argoproj.io/hook: %[5]s
    argocd.argoproj.io/hook-delete-policy: BeforeHookCreation,HookSucceeded,HookFailed
spec:
  backoffLimit: 0
  template:
    metadata: {annotations: {sandbox.flotilla.dev/delay: %[7]s}}
    spec: {restartPolicy: Never, containers: [{name: job, image: %[6]q}]}
`
	// constant is the version of the objects that never change.
	constant = "constant"
)

func (v Version) manifests() []manifest {
	var all []manifest
	add := func(resource, name, version, text string, more ...any) {
		all = append(all, manifest{
			check.Object{Resource: resource, Name: name, Version: version, Hook: resource == "jobs"},
			fmt.Sprintf(text, append([]any{name, check.AnnotationVersion, version}, more...)...),
		})
	}
	add("configmaps", v.Set+"-settings", v.label(), configMapText)
	add("secrets", v.Set+"-login", constant, secretText)
	add("deployments", v.Set, v.label(), deploymentText, v.image(v.Set, CrashingPods))
	for _, part := range v.Parts {
		add("configmaps", partName(v.Set, part), constant, configMapText)
	}
	if v.Number == 1 {
		return all // A fleet starts sooner without hooks.
	}
	add("jobs", v.Set+"-migrate", v.label(), hookText, "name", "PreSync", v.image("migrate", ""), v.HookTime)
	add("jobs", v.Set+"-smoke-", v.label(), hookText, "generateName", "PostSync", v.image("smoke", FailingHook), v.HookTime)
	return all
}
