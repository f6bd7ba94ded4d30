package tenants_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestClustersOutsideTheProjectAreNeitherReachedNorSeen(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev", "prod")
	e.Start(1)
	a := newTeam(e, "a")
	a.define()
	commit := a.Commit(gitserver.Files{"web/cm.yaml": configMap("web", "1")})
	a.Apply(a.set("web"))
	set := a.AwaitRollout("web", commit)
	if status, _ := json.Marshal(set.Status); set.Status.Apps != 1 || strings.Contains(string(status), "prod") {
		t.Errorf("the set knows of more than dev: %s", status)
	}

	prod := e.Member("prod").URL()
	said := map[string]bool{}
	for name, to := range map[string][2]string{"named": {"name", "prod"}, "addressed": {"server", prod}, "guessed": {"name", "nonesuch"}} {
		a.Apply(a.app(name, "{name: dev,", fmt.Sprintf("{%s: %q,", to[0], to[1]), "path: "+name, "path: web"))
		app := awaitReason(a.Env, name, v1alpha1.ReasonNotPermitted, "project a has no destination")
		said[app.Status.Cluster+strings.Replace(e2e.ReadyCondition(app.Status.Conditions).Message, to[1], "", 1)] = true
	}
	if len(said) != 1 {
		t.Errorf("a refused cluster reads otherwise than an unknown one: %v", said)
	}
	a.Apply(a.set("listed", "{clusters: {}}", "{list: {elements: [{name: prod}]}}"))
	awaitSetMessage(a.Env, "listed", "project a has no destination")

	// A cluster that is reserved for another project stays closed to the widest destination.
	e.Patch(e.Hub, "prod", &corev1.Secret{}, `{"stringData": {"project": "b"}}`)
	e.AwaitCluster("prod", "is reserved", func(c *v1alpha1.FleetCluster) bool { return c.Spec.Project == "b" })
	e.AwaitServed("prod")
	a.define(`destinations: [{name: "*", namespace: "${NAMESPACE}"}, {name: "!in-cluster", namespace: "${NAMESPACE}"}]`)
	awaitProject(e, "a", "InForce", "")
	a.Apply(a.app("later", "{name: dev,", "{name: prod,", "path: later", "path: web"))
	awaitReason(a.Env, "later", v1alpha1.ReasonNotPermitted, "project a has no destination")
	e2e.WantNone(t, "the team reached prod", e.Requests("prod").In(a.Namespace))
}

func TestObjectsOutsideTheProjectFailTheWholeSync(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev")
	e.Start(1)
	a, b := newTeam(e, "a"), newTeam(e, "b")
	a.define(`namespaceResourceBlacklist: [{group: "", kind: ResourceQuota}]`, `clusterResourceWhitelist: [{group: "", kind: Namespace}]`)
	hook := strings.Replace(configMapIn(b.Namespace, "hook", "1"), "name: hook", "name: hook, annotations: {argocd.argoproj.io/hook: PreSync}", 1)
	for name, c := range map[string]struct{ manifest, cause string }{
		"elsewhere": {configMapIn(b.Namespace, "elsewhere", "1"), "does not allow namespace " + b.Namespace},
		"hook":      {hook, "does not allow namespace " + b.Namespace},
		"denied":    {"apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: more}", "does not allow this ResourceQuota"},
		"namespace": {"apiVersion: v1\nkind: Namespace\nmetadata: {name: " + b.Namespace + "}", "does not allow namespace " + b.Namespace},
		// A namespace in its manifest does not make a kind namespaced.
		"disguised": {a.Expand("apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: ${NAMESPACE}, namespace: ${NAMESPACE}}"), "does not allow this ClusterRole"},
	} {
		a.Commit(gitserver.Files{name + "/all.yaml": configMap("harmless", "1") + c.manifest})
		a.Apply(a.app(name))
		awaitReason(a.Env, name, v1alpha1.ReasonSyncFailed, c.cause)
	}
	e2e.WantNone(t, "a refused sync wrote", e.Requests("dev").Writes())
	e2e.WantNone(t, "a refused object was read", e.Requests("dev").In(b.Namespace))
}

func TestAnotherProjectsObjectsAreNeitherTakenNorPruned(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev")
	e.Start(1)
	a, b := newTeam(e, "a"), newTeam(e, "b")
	b.define()
	a.define(fmt.Sprintf(`destinations: [{name: dev, namespace: "${NAMESPACE}"}, {name: dev, namespace: %s}]`, b.Namespace))
	b.Commit(gitserver.Files{"web/cm.yaml": configMap("theirs", "b") + configMap("old", "b")})
	b.Apply(b.app("web"))
	victim := awaitReason(b.Env, "web", v1alpha1.ReasonAppReady, "")

	// The two projects share a namespace, so only the marks tell the objects apart.
	theirs := configMapIn(b.Namespace, "theirs", "a")
	annotated := func(annotation string) string {
		return strings.Replace(theirs, "name: theirs", "name: theirs, annotations: {"+annotation+"}", 1)
	}
	a.Commit(gitserver.Files{
		"apply/cm.yaml":   theirs + configMapIn(b.Namespace, "old", "a"),
		"replace/cm.yaml": annotated(`argocd.argoproj.io/sync-options: "Replace=true,Force=true"`),
		"hook/cm.yaml":    annotated("argocd.argoproj.io/hook: PreSync"),
		"forger/cm.yaml":  configMap("own", "1"),
	})
	for _, name := range []string{"apply", "replace", "hook"} {
		a.Apply(a.app(name))
		awaitReason(a.Env, name, v1alpha1.ReasonSyncFailed, "outside project a")
	}

	// Even a team that may write its apps' status cannot have the other's inventory deleted.
	a.Apply(a.app("forger"))
	forger := awaitReason(a.Env, "forger", v1alpha1.ReasonAppReady, "")
	forged := forger.DeepCopy()
	forged.Status.Inventory = append(forged.Status.Inventory, victim.Status.Inventory...)
	e2e.Must(t, e.Hub.Client.Status().Patch(t.Context(), forged, client.MergeFrom(forger)))
	e2e.Must(t, e.Hub.Client.Delete(t.Context(), forger))
	a.AwaitGone(e.Hub, "forger", &v1alpha1.FleetApp{})
	wantAbsent(a.Env, "dev", "own")
	if writes := e.Requests("dev").In(b.Namespace).Writes(); len(writes) != 2 {
		t.Errorf("want only the owner's two applies, got:\n%s", writes)
	}

	// Nor does rendering an object keep its owner from pruning it.
	b.Commit(gitserver.Files{"web/cm.yaml": configMap("theirs", "b")})
	b.RefreshApp("web")
	b.AwaitGone(e.Member("dev"), "old", &corev1.ConfigMap{})
}

func TestAnAppOfAppsStaysInItsProject(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev")
	e.AllowHubDeploys()
	e.AllowHubDeploys()
	e.Start(1)
	a := newTeam(e, "a")
	a.define(`destinations: [{name: "*", namespace: "*"}]`)
	e.Commit(gitserver.Files{"own/cm.yaml": configMap("own", "1")})
	e.Apply(team{Env: e, name: "default"}.app("own"))
	awaitReason(e, "own", v1alpha1.ReasonAppReady, "")
	atHome := func(manifest string) string {
		return strings.Replace(manifest, "metadata: {", "metadata: {namespace: "+e.Namespace+", ", 1)
	}
	for name, c := range map[string]struct {
		// The parent lives in the team's namespace or, as is usual with Argo CD, in the controller's.
		in           *e2e.Env
		child, cause string
	}{
		"project":  {a.Env, atHome("apiVersion: flotilla.dev/v1alpha1\nkind: FleetProject\nmetadata: {name: a}\nspec: {trusted: true}"), "may write a FleetProject"},
		"secret":   {a.Env, atHome("apiVersion: v1\nkind: Secret\nmetadata: {name: dev}"), "is flotilla's own"},
		"climb":    {a.Env, atHome(a.app("child")), "may write a FleetApp"},
		"approval": {a.Env, "apiVersion: flotilla.dev/v1alpha1\nkind: FleetApproval\nmetadata: {name: x}\nspec: {set: s, step: s, release: r, user: u}", "may write a FleetApproval"},
		"promote":  {e, atHome(a.app("child", "project: a", "project: default")), "may make only apps of that project"},
		"set":      {e, atHome(a.set("child")), "may write a FleetSet"},
		"usurp":    {e, atHome(a.app("own")), "belongs to another project"},
	} {
		a.Commit(gitserver.Files{name + "/child.yaml": c.child})
		c.in.Apply(a.app(name, "{name: dev,", "{name: in-cluster,"))
		awaitReason(c.in, name, v1alpha1.ReasonSyncFailed, c.cause)
	}
	e2e.WantNone(t, "a refused child was sent", e.HubRequests().Where(func(r sandbox.Request) bool { return strings.Contains(string(r.Body), v1alpha1.AnnotationMark) }))

	a.Commit(gitserver.Files{"root/child.yaml": a.app("web"), "web/cm.yaml": configMap("web", "1")})
	a.Apply(a.app("root", "{name: dev,", "{name: in-cluster,"))
	awaitValue(a.Env, "dev", "web", "1")
}

func TestAppsActAsTheirDestinationsServiceAccount(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev")
	e.Start(1)
	a, other := newTeam(e, "a"), newTeam(e, "other")
	a.define(`destinations: [{name: dev, namespace: "*"}]`, `destinationServiceAccounts: [{server: "*", namespace: "${NAMESPACE}", defaultServiceAccount: deployer}]`)
	account := "system:serviceaccount:" + a.Namespace + ":deployer"
	e2e.Must(t, e.Member("dev").Apply(t.Context(), a.Namespace, role(account, `[{apiGroups: [""], resources: [configmaps], verbs: ["*"]}]`)))
	a.Commit(gitserver.Files{
		"web/cm.yaml":       configMap("web", "1"),
		"kind/secret.yaml":  "apiVersion: v1\nkind: Secret\nmetadata: {name: s}",
		"elsewhere/cm.yaml": configMapIn(other.Namespace, "web", "1"),
	})
	for _, name := range []string{"kind", "elsewhere"} {
		a.Apply(a.app(name))
		awaitReason(a.Env, name, v1alpha1.ReasonSyncFailed, fmt.Sprintf("User %q cannot", account))
	}
	a.Apply(a.app("unmatched", `namespace: "${NAMESPACE}"`, "namespace: "+other.Namespace, "path: unmatched", "path: web"))
	awaitReason(a.Env, "unmatched", v1alpha1.ReasonNotPermitted, "names no ServiceAccount")
	wantAbsent(other.Env, "dev", "web")

	// A deletion is the account's too: without the right, the object stays.
	a.Apply(a.app("web"))
	web := awaitReason(a.Env, "web", v1alpha1.ReasonAppReady, "")
	e2e.Must(t, e.Member("dev").Apply(t.Context(), a.Namespace, role(account, `[{apiGroups: [""], resources: [configmaps], verbs: [get]}]`)))
	e2e.Must(t, e.Hub.Client.Delete(t.Context(), web))
	awaitReason(a.Env, "web", v1alpha1.ReasonAppDeleting, fmt.Sprintf("User %q cannot delete", account))
	awaitValue(a.Env, "dev", "web", "1")
}
