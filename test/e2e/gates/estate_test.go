package gates_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// estate is an installation whose sets may be applied by the app "root", from the directory of that name.
type estate struct{ *e2e.Env }

func newEstate(t *testing.T, members ...string) estate {
	t.Parallel()
	e := estate{e2e.New(t, members...)}
	e.AllowHubDeploys()
	return e
}

// serveGit gives the test a Git server of its own, whose requests pass through wrap.
func (e estate) serveGit(wrap func(http.Handler) http.Handler) {
	server, err := gitserver.Start(e.T.TempDir(), gitserver.WithMiddleware(wrap))
	e2e.Must(e.T, err)
	e.T.Cleanup(server.Close)
	e.Repo, err = server.Create("apps")
	e2e.Must(e.T, err)
}

// change commits files, which it expands, and removes paths.
func (e estate) change(files gitserver.Files, remove ...string) string {
	e.T.Helper()
	expanded := gitserver.Files{}
	for name, text := range files {
		expanded[name] = e.Expand(text)
	}
	commit, err := e.Repo.Apply(gitserver.Change{Files: expanded, Remove: remove})
	e2e.Must(e.T, err)
	return commit
}

const syncsItself = "{automated: {prune: true, selfHeal: true}}"

// hubApp deploys the directory of its name to the hub.
func hubApp(name, policy string) string {
	return fmt.Sprintf(`apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata: {name: %[1]s}
spec:
  source: {repoURL: "${REPO}", targetRevision: main, path: %[1]s}
  destination: {name: in-cluster, namespace: "${NAMESPACE}"}
  syncPolicy: %[2]s
`, name, policy)
}

// clusterSet has an app PREFIX-CLUSTER on each member. source is spliced into the apps' source, and rest into the set's spec.
func clusterSet(name, prefix, source, rest string) string {
	return fmt.Sprintf(`apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: %s}
spec:
  generators: [{clusters: {selector: {matchExpressions: [{key: env, operator: Exists}]}}}]
  template:
    metadata: {name: "%s-{{name}}", labels: {env: "{{metadata.labels.env}}"}}
    spec:
      source: {repoURL: "${REPO}", %s}
      destination: {name: "{{name}}", namespace: "${NAMESPACE}"}
      syncPolicy: %s
  %s
`, name, prefix, source, syncsItself, rest)
}

const prodNeedsApproval = `strategy:
    type: RollingSync
    rollingSync:
      steps:
      - {name: dev, matchExpressions: [{key: env, operator: In, values: [dev]}]}
      - {name: prod, matchExpressions: [{key: env, operator: In, values: [prod]}], approval: true}`

// dataClaim is a claim that bindClaims makes a bound one.
const dataClaim = `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], volumeName: disk, resources: {requests: {storage: 1Gi}}}
`

func noteOf(name, text string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {text: %q}}\n", name, text)
}

// bindClaim stands in for the volume controller, and returns the claim's UID.
func (e estate) bindClaim(member string) types.UID {
	e.T.Helper()
	claim := e2e.Await(e.Env, e.Member(member), "data", "exists", func(*corev1.PersistentVolumeClaim) bool { return true })
	e2e.Must(e.T, e.Member(member).Client.Status().Patch(e.T.Context(), claim, client.RawPatch(types.MergePatchType, []byte(`{"status": {"phase": "Bound"}}`))))
	return claim.UID
}

// wantNothingLost checks the claims' UIDs, and that flotilla has deleted nothing but finished hooks.
func (e estate) wantNothingLost(claims map[string]types.UID) {
	e.T.Helper()
	for _, member := range slices.Sorted(maps.Keys(claims)) {
		var claim corev1.PersistentVolumeClaim
		if err := e.Get(e.Member(member), "data", &claim); err != nil || claim.UID != claims[member] || claim.DeletionTimestamp != nil {
			e.T.Errorf("the claim on %s is not the one that it was: %v", member, err)
		}
		e2e.WantNone(e.T, "deletion on "+member, e.deletions(member).Where(func(r sandbox.Request) bool { return r.Resource != "jobs" }))
	}
}

func (e estate) deletions(member string) sandbox.Requests {
	return e.Requests(member).Writes().Where(func(r sandbox.Request) bool { return r.Verb == "delete" })
}

func (e estate) awaitNote(member, name, text string) {
	e.T.Helper()
	e2e.Await(e.Env, e.Member(member), name, "holds "+text, func(c *corev1.ConfigMap) bool { return c.Data["text"] == text })
}

// wantNever checks that a member was sent none of the texts, not even in a dry run.
func (e estate) wantNever(member string, texts ...string) {
	e.T.Helper()
	for _, text := range texts {
		e2e.WantNone(e.T, fmt.Sprintf("%q on %s", text, member), e.Requests(member).Containing(fmt.Sprintf(`"text":%q`, text)))
	}
}

// awaitCause waits until a set has read a commit, unless that is empty, and says that it waits for all the words.
func (e estate) awaitCause(set, commit string, words ...string) *v1alpha1.FleetSet {
	e.T.Helper()
	return e.AwaitSet(set, fmt.Sprintf("waits for %q", words), func(s *v1alpha1.FleetSet) bool {
		wait := s.Status.WaitingFor
		return (commit == "" || sandbox.HasRead(s, commit)) && s.Status.Phase != v1alpha1.RolloutCompleted && wait != nil &&
			!slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(wait.Message, word) })
	})
}

// awaitNotice waits until a set's AppsHeld condition holds a text.
func (e estate) awaitNotice(set, text string) {
	e.T.Helper()
	e.AwaitSet(set, "says "+text, func(s *v1alpha1.FleetSet) bool {
		held := meta.FindStatusCondition(s.Status.Conditions, v1alpha1.ConditionAppsHeld)
		return held != nil && strings.Contains(held.Message, text)
	})
}

func (e estate) approveProd(set, commit string) {
	e.T.Helper()
	e.awaitCause(set, commit, "approval")
	e.CLI("rollout", "approve", set, "--step", "prod")
}

func (e estate) awaitReason(app, reason string) {
	e.T.Helper()
	e.AwaitApp(app, "has the reason "+reason, func(a *v1alpha1.FleetApp) bool { return e2e.ReadyCondition(a.Status.Conditions).Reason == reason })
}
