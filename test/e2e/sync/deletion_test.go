package sync_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

const mistyped = "kind: ConfigMap\nmetadata:\n  name: [\n"

// boundClaim never gets the phase Bound, since the sandbox has no volumes.
func boundClaim(name string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: %s, annotations: {argocd.argoproj.io/ignore-healthcheck: "true"}}
spec: {volumeName: volume, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`, name)
}

func commitChange(e *e2e.Env, files gitserver.Files, remove ...string) string {
	e.T.Helper()
	commit, err := e.Repo.Apply(gitserver.Change{Remove: remove, Files: files})
	e2e.Must(e.T, err)
	return commit
}

// awaitClaimOf returns the UID of a claim once an app has applied it.
func awaitClaimOf(e *e2e.Env, app, name string) types.UID {
	e.T.Helper()
	return e2e.Await(e, e.Member("dev"), name, "is applied by "+app, func(c *corev1.PersistentVolumeClaim) bool {
		return strings.Contains(c.Annotations[v1alpha1.AnnotationMark], "/"+app+" ")
	}).UID
}

func TestABoundClaimWaitsForConfirmationWhileLaterCommitsSync(t *testing.T) {
	e := start(t)
	commit := e.Commit(gitserver.Files{
		"shop/data.yaml": boundClaim("data"), "shop/archive.yaml": boundClaim("archive"), "shop/logs.yaml": boundClaim("logs"),
		"shop/a.yaml": configMap("a", "1"), "shop/old.yaml": configMap("old", "1"), "shop/migrate.yaml": hook("migrate", "PreSync"),
	})
	e.Apply(strings.Replace(fleetApp("shop", automated), "metadata:", "metadata:\n  labels: {env: dev}", 1))
	awaitReady(e, "shop", commit)

	commitChange(e, nil, "shop/data.yaml", "shop/archive.yaml", "shop/old.yaml")
	e.RefreshApp("shop")
	app := awaitCause(e, "shop", v1alpha1.ReasonAwaitingConfirmation, "/data", "/archive", "flotilla app confirm shop")
	if s := app.Status; s.Sync.Status != v1alpha1.SyncOutOfSync || s.OperationState.Phase != v1alpha1.OperationSucceeded {
		t.Errorf("the app is %s, and its operation %s", s.Sync.Status, s.OperationState.Phase)
	}
	e.AwaitGone(e.Member("dev"), "old", &corev1.ConfigMap{})
	e2e.AwaitMetric(t, e.Replicas[0], 1, "flotilla_app_held", `reason="AwaitingConfirmation"`)
	e2e.WantText(t, e.CLI("app", "get", "shop"), "WAITS FOR", "bound to a volume")
	e2e.WantText(t, e.CLI("app", "confirm", "-l", "env=dev", "--dry-run"), "/data", "/archive")
	e.Refused("nothing was changed", "app", "confirm", "shop")

	e.Commit(gitserver.Files{"shop/a.yaml": configMap("a", "2")})
	e.RefreshApp("shop")
	awaitValue(e, "dev", "a", "2")
	awaitCause(e, "shop", v1alpha1.ReasonAwaitingConfirmation)
	e.Commit(gitserver.Files{"shop/a.yaml": "# a comment\n" + configMap("a", "2")})
	refresh(e, "shop")
	failOver(e)
	e2e.WantNone(t, "deletion of a claim", deletes(e, "dev").For("persistentvolumeclaims", ""))

	e.CLI("app", "keep", "shop", "--yes", "--resource", ":PersistentVolumeClaim:archive")
	e.CLI("app", "confirm", "shop", "--yes", "--resource", ":PersistentVolumeClaim:data")
	e.AwaitGone(e.Member("dev"), "data", &corev1.PersistentVolumeClaim{})
	wantOperations(e, awaitCause(e, "shop", v1alpha1.ReasonAppReady), 3)
	wantHookRuns(e, "migrate", 3)

	// Neither answer covers the next claim, and a deletion by hand needs none.
	commitChange(e, nil, "shop/logs.yaml")
	e.RefreshApp("shop")
	awaitCause(e, "shop", v1alpha1.ReasonAwaitingConfirmation, "/logs")
	deleteApp(e, "shop")
	e.AwaitGone(e.Hub, "shop", &v1alpha1.FleetApp{})
	wantAbsent(e, "logs", &corev1.PersistentVolumeClaim{})
	awaitClaimOf(e, "shop", "archive")
}

func TestNothingIsPrunedWhileAPossibleSuccessorDoesNotRender(t *testing.T) {
	e := start(t)
	commit := e.Commit(gitserver.Files{
		"a/own.yaml": configMap("a", "1"), "a/moved.yaml": configMap("moved", "1"), "a/old.yaml": configMap("old", "1"), "a/older.yaml": configMap("older", "1"),
		"b/own.yaml": configMap("b", "1"),
	})
	e.Apply(fleetApp("a", automated) + "---\n" + fleetApp("b", automated))
	awaitReady(e, "a", commit)
	awaitReady(e, "b", commit)
	uid := awaitValue(e, "dev", "moved", "1").UID

	commitChange(e, gitserver.Files{"b/moved.yaml": mistyped}, "a/moved.yaml", "a/old.yaml", "a/older.yaml")
	e.RefreshApp("a")
	awaitCause(e, "a", v1alpha1.ReasonAwaitingSuccessor, "/moved", "app b cannot be rendered", "moved.yaml")
	failOver(e)
	awaitCause(e, "a", v1alpha1.ReasonAwaitingSuccessor, "app b cannot be rendered")
	e2e.WantNone(t, "deletion", deletes(e, "dev"))
	e.CLI("app", "confirm", "a", "--yes", "--resource", ":ConfigMap:older")
	e.AwaitGone(e.Member("dev"), "older", &corev1.ConfigMap{})

	commit = e.Commit(gitserver.Files{"b/moved.yaml": configMap("moved", "2")})
	e.RefreshApp("b")
	if awaitValue(e, "dev", "moved", "2").UID != uid {
		t.Error("the move recreated the object")
	}
	e.AwaitGone(e.Member("dev"), "old", &corev1.ConfigMap{})
	e.RefreshApp("a")
	wantOperations(e, awaitReady(e, "a", commit), 2)
}

const directorySet = `apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: apps}
spec:
  generators: [{git: {repoURL: "${REPO}", revision: main, directories: [{path: "apps/*"}]}}]
  template:
    metadata: {name: "{{path.basename}}"}
    spec:
      source: {repoURL: "${REPO}", path: "{{path}}", targetRevision: main}
      destination: {name: dev, namespace: "${NAMESPACE}"}
      syncPolicy: {automated: {prune: true}}
`

func TestAnObjectIsLeftForAnAppThatItsSetHasYetToCreate(t *testing.T) {
	e := start(t)
	commit := e.Commit(gitserver.Files{"lone/own.yaml": configMap("lone", "1"), "lone/moved.yaml": configMap("moved", "1"), "apps/x/x.yaml": configMap("x", "1")})
	e.Apply(fleetApp("lone", automated) + "---\n" + directorySet)
	awaitReady(e, "lone", commit)
	e.AwaitRollout("apps", commit)

	commit = commitChange(e, gitserver.Files{"apps/new/moved.yaml": configMap("moved", "2")}, "lone/moved.yaml")
	e.RefreshApp("lone")
	awaitReady(e, "lone", commit)
	e.RefreshSet("apps")
	awaitValue(e, "dev", "moved", "2")
	e2e.WantNone(t, "deletion", deletes(e, "dev"))
}

func TestAnAppThatIsRenamedByHandHandsItsObjectsOver(t *testing.T) {
	e := start(t)
	commit := e.Commit(gitserver.Files{"old/data.yaml": boundClaim("data"), "old/web.yaml": deployment("web:1"), "old/bye.yaml": hook("goodbye", "PreDelete")})
	e.Apply(fleetApp("old", automated))
	awaitReady(e, "old", commit)
	uid := awaitClaimOf(e, "old", "data")

	e.Repo.SetDown(true)
	e.Apply(strings.Replace(fleetApp("old", automated), "name: old", "name: new", 1))
	deleteApp(e, "old")
	awaitCause(e, "old", v1alpha1.ReasonAwaitingSuccessor, "app new cannot be rendered")
	e.Repo.SetDown(false)
	e.RefreshApp("new")
	e.AwaitGone(e.Hub, "old", &v1alpha1.FleetApp{})
	if awaitReady(e, "new", commit); awaitClaimOf(e, "new", "data") != uid {
		t.Error("the claim is another")
	}
	wantHookRuns(e, "goodbye", 0)
	e2e.WantNone(t, "deletion", deletes(e, "dev"))
}

func TestAChildThatItsParentRenamesOrRemovesKeepsItsData(t *testing.T) {
	e := start(t)
	e.AllowHubDeploys()
	child := func(name string) string { return e.Expand(fleetApp(name, automated)) }
	commit := e.Commit(gitserver.Files{
		"root/anchor.yaml": configMap("anchor", "1"), "root/old.yaml": child("old"), "old/data.yaml": boundClaim("data"), "old/a.yaml": configMap("a", "1"),
	})
	e.Apply(parentApp)
	awaitReady(e, "root", commit)
	uid := awaitClaimOf(e, "old", "data")

	commitChange(e, gitserver.Files{"root/new.yaml": child("new"), "new/data.yaml": boundClaim("data"), "new/a.yaml": mistyped}, "root/old.yaml", "old")
	e.RefreshApp("root")
	awaitCause(e, "old", v1alpha1.ReasonAwaitingSuccessor, "app new cannot be rendered")
	commit = e.Commit(gitserver.Files{"new/a.yaml": configMap("a", "1")})
	e.RefreshApp("root")
	e.AwaitGone(e.Hub, "old", &v1alpha1.FleetApp{})
	awaitReady(e, "new", commit)
	e2e.WantNone(t, "deletion", deletes(e, "dev"))

	commitChange(e, nil, "root/new.yaml")
	e.RefreshApp("root")
	removed := awaitCause(e, "new", v1alpha1.ReasonAwaitingConfirmation, "/data")
	e.AwaitGone(e.Member("dev"), "a", &corev1.ConfigMap{})
	commit = e.Commit(gitserver.Files{"root/new.yaml": child("new")})
	e.RefreshApp("new")
	e.RefreshApp("root")
	e.AwaitApp("new", "is made anew", func(app *v1alpha1.FleetApp) bool { return app.UID != removed.UID })
	if awaitReady(e, "new", commit); awaitClaimOf(e, "new", "data") != uid {
		t.Error("the claim is another")
	}
}

func TestASourceThatBecomesEmptyPrunesNothing(t *testing.T) {
	e := start(t)
	commit := e.Commit(gitserver.Files{
		"shop/a.yaml": configMap("a", "1"), "shop/old.yaml": configMap("old", "1"), "db/b.yaml": configMap("b", "1"), "db/README": "", "docs/README": "",
	})
	from := func(path string) string { return `{repoURL: "${REPO}", path: ` + path + `, targetRevision: main}` }
	e.Apply(strings.Replace(fleetApp("shop", automated), "source: "+from("shop"), "sources: ["+from("shop")+", "+from("docs")+", "+from("db")+"]", 1))
	e.AwaitApp("shop", "is ready", func(app *v1alpha1.FleetApp) bool {
		return ready(app).Reason == v1alpha1.ReasonAppReady && app.Status.Sync.Revisions[0] == commit
	})

	// A source that has always been empty stops no prune.
	commitChange(e, nil, "shop/old.yaml")
	e.RefreshApp("shop")
	e.AwaitGone(e.Member("dev"), "old", &corev1.ConfigMap{})

	commitChange(e, nil, "db/b.yaml")
	e.RefreshApp("shop")
	awaitCause(e, "shop", v1alpha1.ReasonSyncFailed, "spec.sources[2] holds no objects", "allowEmpty")
	e2e.WantNone(t, "deletion", deletes(e, "dev").For("configmaps", "b"))
	e.Patch(e.Hub, "shop", &v1alpha1.FleetApp{}, `{"spec": {"syncPolicy": {"automated": {"allowEmpty": true}}}}`)
	e.AwaitGone(e.Member("dev"), "b", &corev1.ConfigMap{})
}

func TestAnAppTakesOverASharedObjectWhenTheOtherIsDeleted(t *testing.T) {
	e := start(t)
	commit := e.Commit(gitserver.Files{"a/shared.yaml": configMap("shared", "a"), "b/shared.yaml": configMap("shared", "b")})
	e.Apply(fleetApp("a", automated))
	awaitReady(e, "a", commit)
	e.Apply(fleetApp("b", automated))
	uid := awaitValue(e, "dev", "shared", "b").UID
	awaitCause(e, "a", v1alpha1.ReasonOutOfSync, "last applied by app", "/b")

	deleteApp(e, "b")
	if awaitValue(e, "dev", "shared", "a").UID != uid {
		t.Error("the object is another")
	}
	wantOperations(e, awaitReady(e, "a", commit), 1)
	deleteApp(e, "a")
	e.AwaitGone(e.Member("dev"), "shared", &corev1.ConfigMap{})
}

func TestWhatAMovedAppLeavesBehindStaysVisibleUntilItIsRemovedOrKept(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev", "prod")
	e.Start(1)
	commit := e.Commit(gitserver.Files{"shop/a.yaml": configMap("a", "1"), "shop/b.yaml": configMap("b", "1")})
	e.Apply(fleetApp("shop", automated))
	awaitReady(e, "shop", commit)
	moveTo := func(cluster string) {
		e.Patch(e.Hub, "shop", &v1alpha1.FleetApp{}, `{"spec": {"destination": {"name": "`+cluster+`"}}}`)
		awaitReady(e, "shop", commit)
	}
	awaitNothingLeft := func() {
		e.AwaitApp("shop", "has left nothing", func(app *v1alpha1.FleetApp) bool { return len(app.Status.LeftBehind) == 0 })
	}

	moveTo("prod")
	e2e.WantText(t, e.CLI("app", "list"), "left behind: 2 objects on cluster dev")
	e2e.WantText(t, e.CLI("app", "get", "shop"), "2 objects on cluster dev", "--left-behind")
	e2e.WantText(t, e.CLI("app", "confirm", "shop", "--yes"), "Nothing waits", "--left-behind")

	// Back on dev, the app prunes what has left its source meanwhile.
	commit = commitChange(e, nil, "shop/b.yaml")
	e.RefreshApp("shop")
	awaitReady(e, "shop", commit)
	moveTo("dev")
	wantAbsent(e, "b", &corev1.ConfigMap{})
	e2e.WantText(t, e.CLI("app", "confirm", "shop", "--left-behind", "--yes"), "prod", "ConfigMap "+e.Namespace+"/a")
	e.AwaitGone(e.Member("prod"), "a", &corev1.ConfigMap{})
	awaitNothingLeft()

	moveTo("prod")
	e.CLI("app", "keep", "shop", "--left-behind", "--yes")
	awaitNothingLeft()
	e2e.WantNone(t, "deletion", deletes(e, "dev").For("configmaps", "a"))
}

func TestObjectsInAFormerNamespaceStayVisibleUntilTheyAreKept(t *testing.T) {
	e := start(t)
	commit := e.Commit(gitserver.Files{"shop/a.yaml": configMap("a", "1")})
	e.Apply(fleetApp("shop", "{automated: {}}"))
	awaitReady(e, "shop", commit)

	other := e2e.Namespace(t, e.Member("dev"))
	e.Patch(e.Hub, "shop", &v1alpha1.FleetApp{}, `{"spec": {"destination": {"namespace": "`+other+`"}}}`)
	awaitCause(e, "shop", v1alpha1.ReasonOutOfSync, e.Namespace+"/a is no longer in the source")
	e2e.WantText(t, e.CLI("app", "list"), "left behind: 1 object in namespace "+e.Namespace)
	e2e.WantText(t, e.CLI("app", "confirm", "shop"), "flotilla app sync shop --prune")
	e.CLI("app", "keep", "shop", "--yes")
	wantOperations(e, awaitReady(e, "shop", commit), 2)
	e2e.WantNone(t, "deletion", deletes(e, "dev"))
}

func TestAClaimThatForceWouldRecreateHoldsItsSetsRolloutUntilItIsConfirmed(t *testing.T) {
	e := start(t)
	claim := strings.Replace(boundClaim("data"), "annotations: {", "annotations: {argocd.argoproj.io/sync-options: Force=true, ", 1)
	commit := e.Commit(gitserver.Files{"apps/x/data.yaml": claim, "apps/x/migrate.yaml": hook("migrate", "PreSync")})
	e.Apply(directorySet)
	e.AwaitRollout("apps", commit)
	uid := awaitClaimOf(e, "x", "data")

	commit = e.Commit(gitserver.Files{"apps/x/data.yaml": strings.Replace(claim, "ReadWriteOnce", "ReadWriteMany", 1)})
	e.RefreshSet("apps")
	e.AwaitSet("apps", "names the wait", func(set *v1alpha1.FleetSet) bool {
		return set.Status.WaitingFor != nil && mentions(set.Status.WaitingFor.Message, "/data", "flotilla app confirm x")
	})
	e2e.WantNone(t, "deletion of a claim", deletes(e, "dev").For("persistentvolumeclaims", ""))
	e2e.WantText(t, e.CLI("app", "confirm", "--set", "apps", "--yes"), "created anew")
	if e.AwaitRollout("apps", commit); awaitClaimOf(e, "x", "data") == uid {
		t.Error("the claim was not created anew")
	}
	wantHookRuns(e, "migrate", 2)
}

func TestASetIsBlockedWhileAnOperationWaitsForAPruneToBeConfirmed(t *testing.T) {
	e := start(t)
	commit := e.Commit(gitserver.Files{
		"apps/x/stays.yaml":   `{apiVersion: v1, kind: ConfigMap, metadata: {name: stays}}`,
		"apps/x/guarded.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: guarded, annotations: {argocd.argoproj.io/sync-options: Prune=confirm}}}`,
	})
	e.Apply(directorySet)
	e.AwaitRollout("apps", commit)

	commit = e.Commit(gitserver.Files{"apps/x/guarded.yaml": "# gone"})
	e.RefreshSet("apps")
	e.AwaitSet("apps", "is blocked", func(set *v1alpha1.FleetSet) bool {
		return set.Status.Phase == v1alpha1.RolloutBlocked && mentions(set.Status.WaitingFor.Message, "/guarded", "flotilla app confirm")
	})
	e2e.WantNone(t, "deletion", deletes(e, "dev"))
	e.CLI("app", "confirm", "x", "--yes")
	e.AwaitRollout("apps", commit)
	e.AwaitGone(e.Member("dev"), "guarded", &corev1.ConfigMap{})
}
