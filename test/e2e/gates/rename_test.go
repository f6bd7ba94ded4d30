package gates_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// database is a directory with a claim, a workload, and a hook for each sync and for the app's deletion.
func database(dir, text string) gitserver.Files {
	job := func(phase string) string {
		return fmt.Sprintf(`apiVersion: batch/v1
kind: Job
metadata: {generateName: %s-, annotations: {argocd.argoproj.io/hook: %s}}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: tool}]}}}
`, strings.ToLower(phase), phase)
	}
	return gitserver.Files{
		dir + "/claim.yaml": dataClaim, dir + "/note.yaml": noteOf("db", text), dir + "/hooks.yaml": job("PreSync") + "---\n" + job("PreDelete"),
		dir + "/db.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}}
`,
	}
}

func databaseSet(name, prefix string) string {
	return clusterSet(name, prefix, "path: db", prodNeedsApproval)
}

// deployDatabase rolls the set "old" out, by hand or through the app root, and returns the claims' UIDs.
func (e estate) deployDatabase(byHand bool) map[string]types.UID {
	e.T.Helper()
	e.Start(1)
	for name := range e.Members {
		e.AwaitCluster(name, "is registered", func(*v1alpha1.FleetCluster) bool { return true })
	}
	e.change(database("db", "one"))
	commit := e.change(gitserver.Files{"root/set.yaml": databaseSet("old", "old"), "root/note.yaml": noteOf("root", "stays")})
	if byHand {
		e.Apply(databaseSet("old", "old"))
	} else {
		e.Apply(hubApp("root", syncsItself))
	}
	claims := map[string]types.UID{"dev": e.bindClaim("dev")}
	e.approveProd("old", commit)
	claims["prod"] = e.bindClaim("prod")
	e.AwaitRollout("old", commit)
	return claims
}

func TestARenamedSetTakesItsAppsOverUntouched(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		byHand bool
		prefix string
	}{"in Git": {false, "old"}, "in Git, with its apps": {false, "new"}, "by hand": {true, "old"}, "by hand, with its apps": {true, "new"}} {
		t.Run(name, func(t *testing.T) {
			e := newEstate(t, "dev", "prod")
			claims := e.deployDatabase(c.byHand)
			// The rename comes in the middle of a rollout: prod runs one release, and waits for the next.
			commit := e.change(database("db", "two"))
			e.RefreshSet("old")
			before := e.awaitCause("old", commit, "approval").Status
			var prod v1alpha1.FleetApp
			e2e.Must(t, e.Get(e.Hub, "old-prod", &prod))
			e.Apply(strings.Replace(clusterSet("later", "later", "path: db", "dependsOn: [old]"), "operator: Exists", "operator: In, values: [none]", 1))

			renamed := time.Now()
			if c.byHand {
				e.Apply(databaseSet("new", c.prefix))
				old := &v1alpha1.FleetSet{ObjectMeta: metav1.ObjectMeta{Namespace: e.Namespace, Name: "old"}}
				e2e.WantText(t, fmt.Sprint(e.Hub.Client.Delete(t.Context(), old, client.PropagationPolicy(metav1.DeletePropagationForeground))), "leave out --cascade=foreground")
				// This is how a namespace's deletion removes them.
				e2e.Must(t, e.Hub.Client.DeleteAllOf(t.Context(), &v1alpha1.FleetSet{}, client.InNamespace(e.Namespace), client.MatchingFields{"metadata.name": "old"},
					client.PropagationPolicy(metav1.DeletePropagationBackground)))
			} else {
				commit = e.change(gitserver.Files{"root/set.yaml": databaseSet("new", c.prefix)})
				e.RefreshApp("root")
			}
			e.AwaitGone(e.Hub, "old", &v1alpha1.FleetSet{})
			after := e.awaitCause("new", commit, "approval").Status
			if after.Release != before.Release || after.CompletedRelease != before.CompletedRelease {
				t.Errorf("the releases were %s and %s, and are %s and %s", before.CompletedRelease, before.Release, after.CompletedRelease, after.Release)
			}
			taken := e.AwaitApp(c.prefix+"-prod", "is ready", func(a *v1alpha1.FleetApp) bool {
				return a.Labels[v1alpha1.LabelSet] == "new" && a.Status.ObservedGeneration == a.Generation && e2e.ReadyCondition(a.Status.Conditions).Status == metav1.ConditionTrue
			})
			if taken.Spec.Release.Name != prod.Spec.Release.Name || c.prefix == "old" && taken.UID != prod.UID {
				t.Errorf("prod's app was %s on %s, and is %s on %s", prod.UID, prod.Spec.Release.Name, taken.UID, taken.Spec.Release.Name)
			}
			for member := range claims {
				writes := e.Requests(member).Since(renamed).Writes()
				if c.prefix != "old" {
					// The objects get the new app's mark.
					writes = writes.Where(func(r sandbox.Request) bool { return r.Verb != "patch" || r.Resource == "jobs" })
				}
				e2e.WantNone(t, "write on "+member, writes)
				var db appsv1.Deployment
				if e2e.Must(t, e.Get(e.Member(member), "db", &db)); db.Annotations["deployment.kubernetes.io/revision"] != "1" {
					t.Errorf("the pods on %s were replaced", member)
				}
			}
			e.wantNever("prod", "two")
			e.awaitNotice("later", "set old, which it depends on, has been replaced by set new")

			e.approveProd("new", commit)
			e.AwaitRollout("new", commit)
			e.awaitNote("prod", "db", "two")
			e.wantNothingLost(claims)
		})
	}
}

func TestARenameKeepsPasswordsAndTakesAChangeThroughTheGates(t *testing.T) {
	e := newEstate(t, "dev", "prod")
	e.Start(1)
	files := func(version, name string) gitserver.Files {
		files := pairChart(version)
		files["pair/templates/secret.yaml"] = "{apiVersion: v1, kind: Secret, metadata: {name: db}, data: {password: {{ randAlphaNum 20 | b64enc }} }}"
		files["root/set.yaml"] = clusterSet(name, name, "path: pair", prodNeedsApproval)
		// The parent prunes only once this wave is applied, which waits for the new set.
		files["root/later.yaml"] = laterNote(version)
		return files
	}
	passwords := func() (all string) {
		for _, member := range []string{"dev", "prod"} {
			var secret corev1.Secret
			e2e.Must(t, e.Get(e.Member(member), "db", &secret))
			all += string(secret.Data["password"])
		}
		return all
	}
	commit := e.change(files("1", "old"))
	e.Apply(hubApp("root", syncsItself))
	e.approveProd("old", commit)
	e.AwaitRollout("old", commit)
	before := passwords()

	commit = e.change(files("2", "new"))
	e.RefreshApp("root")
	e.awaitNote("dev", "pair", "2/default")
	e.AwaitGone(e.Hub, "old-prod", &v1alpha1.FleetApp{})
	e.wantNever("prod", "2/default")
	e.approveProd("new", commit)
	e.AwaitRollout("new", commit)
	e.AwaitGone(e.Hub, "old", &v1alpha1.FleetSet{})
	if passwords() != before {
		t.Error("a password has changed")
	}
	e2e.WantNone(t, "deletion", append(e.deletions("dev"), e.deletions("prod")...))
}

func TestARemovedSetWaitsForConfirmationAndThenGoesStepByStep(t *testing.T) {
	e := newEstate(t, "dev", "prod")
	claims := e.deployDatabase(false)
	e.change(nil, "root/set.yaml", "db")
	e.RefreshApp("root")
	e.awaitReason("root", v1alpha1.ReasonAwaitingConfirmation)
	e.awaitCause("old", "", "has left the source", "flotilla app confirm root")
	e.Refused("has left the source", "rollout", "pause", "old")
	e.wantNothingLost(claims)

	e.CLI("app", "confirm", "root", "--yes")
	e.AwaitGone(e.Member("dev"), "data", &corev1.PersistentVolumeClaim{})
	e.awaitCause("old", "", "approval")
	e.wantNothingLost(map[string]types.UID{"prod": claims["prod"]})

	e.approveProd("old", "")
	e.AwaitGone(e.Member("prod"), "data", &corev1.PersistentVolumeClaim{})
	e.AwaitGone(e.Hub, "old", &v1alpha1.FleetSet{})
}

func TestASetDeletedByHandWaitsForASuccessorWithATypo(t *testing.T) {
	e := newEstate(t, "dev", "prod")
	claims := e.deployDatabase(true)
	e.Apply(strings.Replace(databaseSet("new", "old"), "path: db", "path: bd", 1))
	e2e.Must(t, e.Hub.Client.Delete(t.Context(), &v1alpha1.FleetSet{ObjectMeta: metav1.ObjectMeta{Namespace: e.Namespace, Name: "old"}}))
	e.awaitCause("old", "", "set new may take over", "bd does not exist")

	e.Apply(databaseSet("new", "old"))
	e.AwaitGone(e.Hub, "old", &v1alpha1.FleetSet{})
	e.AwaitSet("new", "is complete", func(s *v1alpha1.FleetSet) bool { return s.Status.Phase == v1alpha1.RolloutCompleted })
	e.wantNothingLost(claims)
}

// directorySet has an app on each member for each directory below one.
func directorySet(name, dir, rest string) string {
	return fmt.Sprintf(`apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: %s}
spec:
  generators:
  - matrix:
      generators:
      - git: {repoURL: "${REPO}", revision: main, directories: [{path: "%s/*"}]}
      - clusters: {selector: {matchExpressions: [{key: env, operator: Exists}]}}
  template:
    metadata: {name: "{{path.basename}}-{{name}}"}
    spec:
      source: {repoURL: "${REPO}", targetRevision: main, path: "{{path}}"}
      destination: {name: "{{name}}", namespace: "${NAMESPACE}"}
      syncPolicy: %s
  %s
`, name, dir, syncsItself, rest)
}

// deployDirectories rolls the set "apps" out with the directories old, which holds the claim, and other.
func (e estate) deployDirectories(replicas int, rest string) map[string]types.UID {
	e.T.Helper()
	e.Start(replicas)
	commit := e.change(gitserver.Files{"apps/old/claim.yaml": dataClaim, "apps/old/note.yaml": noteOf("db", "one"), "apps/other/note.yaml": noteOf("other", "one")})
	e.Apply(directorySet("apps", "apps", rest))
	claims := map[string]types.UID{}
	for member := range e.Members {
		claims[member] = e.bindClaim(member)
	}
	e.AwaitRollout("apps", commit)
	return claims
}

func TestAMovedDirectoryLosesNothingWhileItsNewPlaceHasATypo(t *testing.T) {
	t.Parallel()
	const lenient = "strategy: {type: RollingSync, rollingSync: {steps: [{name: all, maxFailures: 1}]}}"
	for name, c := range map[string]struct{ strategy, to string }{"to a new app": {"", "new"}, "to another app, with maxFailures": {lenient, "other"}} {
		t.Run(name, func(t *testing.T) {
			e := newEstate(t, "dev")
			e.change(gitserver.Files{"apps/third/note.yaml": noteOf("third", "one")})
			claims, dir := e.deployDirectories(1, c.strategy), "apps/"+c.to
			commit := e.change(gitserver.Files{dir + "/claim.yaml": dataClaim, dir + "/db.yaml": "{kind: [ConfigMap"}, "apps/old")
			e.RefreshSet("apps")
			e.awaitReason(c.to+"-dev", v1alpha1.ReasonRenderFailed)
			e.awaitCause("apps", commit, c.to+"-dev", "db.yaml")
			if old := e.AwaitApp("old-dev", "exists", func(*v1alpha1.FleetApp) bool { return true }); old.DeletionTimestamp != nil {
				t.Error("the old app is being deleted")
			}

			commit = e.change(gitserver.Files{dir + "/db.yaml": noteOf("db", "one")})
			e.RefreshSet("apps")
			e.AwaitRollout("apps", commit)
			e.AwaitGone(e.Hub, "old-dev", &v1alpha1.FleetApp{})
			e.wantNothingLost(claims)
		})
	}
}

// isFetch tells a request for objects from one for refs.
func isFetch(r *http.Request) bool {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return bytes.Contains(body, []byte("command=fetch"))
}

func TestAMovedDirectoryLosesNothingWhileOnlyTheSetsOwnerHasTheCommit(t *testing.T) {
	e := newEstate(t, "dev", "prod")
	var armed, down atomic.Bool
	e.serveGit(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if down.Load() {
				http.Error(w, "out of order", http.StatusInternalServerError)
				return
			}
			if isFetch(r) && armed.Swap(false) {
				down.Store(true)
			}
			next.ServeHTTP(w, r)
		})
	})
	claims, elsewhere := e.deployDirectories(3, ""), ""
	e.AwaitSet("apps", "has another owner than some cluster", func(s *v1alpha1.FleetSet) bool {
		for member := range claims {
			var cluster v1alpha1.FleetCluster
			if e.Get(e.Hub, member, &cluster) == nil && cluster.Status.Owner != "" && cluster.Status.Owner != s.Status.Owner {
				elsewhere = member
			}
		}
		return elsewhere != ""
	})

	armed.Store(true)
	commit := e.change(gitserver.Files{"apps/new/claim.yaml": dataClaim, "apps/new/note.yaml": noteOf("db", "one")}, "apps/old")
	e.RefreshSet("apps")
	e.awaitReason("new-"+elsewhere, v1alpha1.ReasonSourceUnavailable)
	e.awaitCause("apps", commit, "500")
	if old := e.AwaitApp("old-"+elsewhere, "exists", func(*v1alpha1.FleetApp) bool { return true }); old.DeletionTimestamp != nil {
		t.Error("the old app is being deleted")
	}

	down.Store(false)
	e.AwaitRollout("apps", commit)
	e.AwaitGone(e.Hub, "old-"+elsewhere, &v1alpha1.FleetApp{})
	e.wantNothingLost(claims)
}

func TestADirectoryThatMovesToAnotherSetKeepsItsApp(t *testing.T) {
	e := newEstate(t, "dev")
	e.change(gitserver.Files{"team/tools/note.yaml": noteOf("tools", "one")})
	e.Apply(directorySet("team", "team", ""))
	claims := e.deployDirectories(1, "")
	before := e.AwaitApp("old-dev", "exists", func(*v1alpha1.FleetApp) bool { return true })

	// Only the set that loses the directory hears of the commit.
	commit := e.change(gitserver.Files{"team/old/claim.yaml": dataClaim, "team/old/note.yaml": noteOf("db", "one")}, "apps/old")
	e.RefreshSet("apps")
	e.AwaitRollout("team", commit)
	e.AwaitRollout("apps", commit)
	if after := e.AwaitApp("old-dev", "is team's", func(a *v1alpha1.FleetApp) bool { return a.Spec.Source.Path == "team/old" }); after.UID != before.UID {
		t.Error("the app was made anew")
	}
	e.wantNothingLost(claims)
}
