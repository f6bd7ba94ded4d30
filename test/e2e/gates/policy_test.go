package gates_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func (s *shop) deletes(cluster string) sandbox.Requests {
	return s.Requests(cluster).Where(func(r sandbox.Request) bool { return r.Verb == "delete" })
}

func (s *shop) nothingDeleted() {
	s.T.Helper()
	if deletes := append(s.deletes("dev"), s.deletes("prod")...); len(deletes) > 0 {
		s.T.Fatalf("something was deleted:\n%s", deletes)
	}
}

func (s *shop) deleteSet() {
	set := &v1alpha1.FleetSet{}
	e2e.Must(s.T, s.Get(s.Hub, s.name, set))
	e2e.Must(s.T, s.Hub.Client.Delete(s.T.Context(), set))
	s.AwaitGone(s.Hub, s.name, set)
}

func TestGuardHoldsALargeDeletionUntilItIsConfirmed(t *testing.T) {
	all := []string{"dev-1", "dev-2", "dev-3", "prod-1", "prod-2", "prod-3", "prod-4"}
	s := newShop(t, all...).deploy(1)
	s.generator = "{clusters: {selector: {matchLabels: {env: typo}}}}"
	s.apply()
	e2e.WantText(t, s.awaitWait("", "DeletionGuard").Status.WaitingFor.Message, "7 apps would be deleted")
	s.generator = "{git: {repoURL: '${REPO}', revision: no-such-branch, directories: [{path: '*'}]}}"
	s.apply()
	s.awaitWait("", "InvalidSpec")
	s.generator = ""
	s.apply()
	s.AwaitRollout("shop", s.push("v2"))
	s.nothingDeleted()

	// One app goes without a word, and four do not.
	s.apps = all[:6]
	s.apply()
	s.AwaitGone(s.Member("prod"), "prod-4", &corev1.ConfigMap{})
	s.apps = []string{"dev-1", "prod-1"}
	s.apply()
	s.awaitWait("", "DeletionGuard")
	s.Refused("the deletion that waits is", "set", "confirm", "shop", "--deletion", "another")
	if deletes := s.deletes("dev"); len(deletes) > 0 {
		t.Fatalf("before the confirmation:\n%s", deletes)
	}
	e2e.WantText(t, s.CLI("set", "confirm", "shop"), "4 apps will be deleted: dev-2, dev-3, prod-2, prod-3")
	s.AwaitGone(s.Member("dev"), "dev-3", &corev1.ConfigMap{})
	s.AwaitGone(s.Hub, "dev-2", &v1alpha1.FleetApp{})
	if prod := s.deletes("prod"); len(prod) != 3 || s.deletes("dev")[0].Received.Before(prod[2].Answered) {
		t.Errorf("want prod's deletions before dev's:\n%s\n%s", prod, s.deletes("dev"))
	}
	s.awaitVersion("dev-1", "v2")
}

func TestSecondSetCannotTakeOrDeleteTheFirstOnesApp(t *testing.T) {
	s := newShop(t, "dev-1").deploy(1)
	second := &shop{Env: s.Env, name: "second", apps: s.apps}
	second.apply()
	s.AwaitSet("second", "reports the conflict", func(set *v1alpha1.FleetSet) bool {
		held := meta.FindStatusCondition(set.Status.Conditions, v1alpha1.ConditionAppsHeld)
		return held != nil && strings.Contains(held.Message, "app dev-1: it belongs to FleetSet shop") && set.Status.Phase != v1alpha1.RolloutCompleted
	})
	second.deleteSet()
	s.AwaitRollout("shop", s.push("v2"))
	s.nothingDeleted()
}

func TestPreserveResourcesHoldsAtOnceAndLeavesNothingOnTheHub(t *testing.T) {
	s := newShop(t, "dev-1", "prod-1").deploy(1)
	s.CLI("rollout", "pause", "shop")
	s.spec = "syncPolicy: {preserveResourcesOnDeletion: true}"
	s.apply()
	s.deleteSet()
	s.nothingDeleted()
	for _, list := range []client.ObjectList{&v1alpha1.FleetAppList{}, &v1alpha1.FleetActionList{}, &corev1.SecretList{}} {
		e2e.Must(t, s.Hub.Client.List(t.Context(), list, client.InNamespace(s.Namespace), client.HasLabels{v1alpha1.LabelSet}))
		if n := meta.LenList(list); n > 0 {
			t.Errorf("%d are left of %T", n, list)
		}
	}
}

func TestEditsOfAnAppAreUndoneUnlessTheSetLetsThemStand(t *testing.T) {
	s := newShop(t, "dev-1", "prod-1")
	s.spec = `preservedFields: {labels: [team]}
  ignoreApplicationDifferences: [{name: prod-1, jqPathExpressions: ['.spec.source.helm.parameters[] | select(.name == "note")']}]`
	s.deploy(1)
	for _, app := range s.apps {
		s.Patch(s.Hub, app, &v1alpha1.FleetApp{}, `{"metadata": {"labels": {"team": "a", "stray": "b"}},
			"spec": {"source": {"helm": {"parameters": [{"name": "note", "value": "by-hand"}]}}}}`)
	}
	s.AwaitApp("dev-1", "is as the set says", func(app *v1alpha1.FleetApp) bool {
		return app.Labels["team"] == "a" && app.Labels["stray"] == "" && len(app.Spec.Source.Helm.Parameters) == 0
	})
	e2e.Await(s.Env, s.Member("prod"), "prod-1", "has the note", func(c *corev1.ConfigMap) bool { return c.Data["note"] == "by-hand" })
	s.AwaitRollout("shop", s.push("v2"))
	e2e.Await(s.Env, s.Member("prod"), "prod-1", "keeps the note", func(c *corev1.ConfigMap) bool { return c.Data["note"] == "by-hand" && c.Data["version"] == "v2" })
	s.untouched("dev-1", "by-hand")
}

func TestCreateOnlyKeepsTheAppsAsTheyAreAndFollowsTheirSources(t *testing.T) {
	s := newShop(t, "dev-1", "dev-2", "prod-1")
	s.spec = "syncPolicy: {applicationsSync: create-only}"
	s.deploy(1)
	s.apps = []string{"dev-1", "prod-1", "prod-2"}
	s.Apply(strings.Replace(s.manifest(), "zeta: 1", "note: new", 1))
	s.AwaitRollout("shop", s.push("v2"))
	s.awaitVersion("prod-1", "v2")
	s.awaitVersion("dev-2", "v2")
	s.window("prod-2", "new")
	s.untouched("prod-1", "new")
	s.nothingDeleted()

	// A person may delete it, and it stays deleted.
	leftover := s.AwaitApp("dev-2", "exists", func(*v1alpha1.FleetApp) bool { return true })
	e2e.Must(t, s.Hub.Client.Delete(t.Context(), leftover))
	s.AwaitGone(s.Hub, "dev-2", leftover)
	s.AwaitRollout("shop", s.push("v3"))
	s.untouched("dev-2", "v3")
}

func TestClusterThatJoinsGetsTheLastCompletedRelease(t *testing.T) {
	s := newShop(t)
	s.generator = `{matrix: {generators: [{clusters: {selector: {matchLabels: {shop: "yes"}}}}, {list: {elements: [{app: "{{name}}-1", cluster: "{{name}}", region: none}]}}]}}`
	s.Patch(s.Hub, "dev", &corev1.Secret{}, `{"metadata": {"labels": {"shop": "yes"}}}`)
	s.deploy(1)
	stuck := s.awaitWait(s.push("v2", "broken: [dev-1]"), "AppFailed")
	s.Patch(s.Hub, "prod", &corev1.Secret{}, `{"metadata": {"labels": {"shop": "yes"}}}`)
	s.awaitVersion("prod-1", "v1")
	s.untouched("prod-1", "v2")
	if now := s.awaitWait("", "AppFailed"); now.Status.LatestRelease != stuck.Status.LatestRelease {
		t.Errorf("the join made release %s", now.Status.LatestRelease)
	}
	s.AwaitRollout("shop", s.push("v3"))
	s.awaitVersion("prod-1", "v3")
}

func TestTenReleasesAreKeptAndThoseInUse(t *testing.T) {
	s := newShop(t, "dev-1", "prod-1").deploy(1)
	s.prod = "approval: true"
	s.apply()
	for i := range 12 {
		s.awaitWait(s.push(fmt.Sprintf("w%d", i)), "Approval")
	}
	idle := s.Commit(gitserver.Files{"README": "unrelated"})
	s.RefreshSet("shop")
	status := s.awaitWait(idle, "Approval").Status
	var secrets corev1.SecretList
	e2e.Must(t, s.Hub.Client.List(t.Context(), &secrets, client.InNamespace(s.Namespace), client.HasLabels{v1alpha1.LabelSet}))
	if len(status.History) != 11 || len(secrets.Items) != 11 || status.History[0].Name != status.CompletedRelease || !strings.HasPrefix(status.Release, "r13-") {
		t.Errorf("%d Secrets, and the history is %+v", len(secrets.Items), status.History)
	}
}

func TestDiffShowsWhatASetWouldDo(t *testing.T) {
	s := newShop(t, "dev-1", "prod-1", "prod-2").deploy(1)
	diff := func(manifest string, code int, parts ...string) {
		t.Helper()
		result := s.Run("diff", "-f", s.File("set.yaml", manifest))
		if result.Code != code {
			t.Errorf("want exit status %d, got %+v", code, result)
		}
		e2e.WantText(t, strings.Join(strings.Fields(result.Stdout+result.Stderr), " "), parts...)
	}
	diff("\ufeff"+strings.ReplaceAll(s.manifest(), "\n", "\r\n"), 0, "no app would change")
	diff(strings.Replace(s.manifest(), "path: chart", "path: nowhere", 1), 2, "set.yaml", "nowhere")
	s.apps = []string{"dev-1", "dev-2", "prod-1"}
	diff(strings.Replace(s.manifest(), "zeta: 1", "zeta: 3", 1), 1,
		"dev dev-1 Changed spec.source.helm.valuesObject.zeta dev dev-2 Added prod prod-1 Changed spec.source.helm.valuesObject.zeta prod prod-2 Removed")
	s.apps = nil
	diff(s.manifest(), 1, "would wait for flotilla set confirm")

	// Another set's apps are read only to see whether a name is taken.
	user, kubeconfig := "differ:"+s.Namespace, s.File("kubeconfig", "")
	e2e.Must(t, sandbox.WriteKubeconfig(kubeconfig, sandbox.Context{Name: "hub", Namespace: s.Namespace, Config: s.Hub.ConfigFor(user, sandbox.GroupMasters)}))
	s.name, s.apps = "other", []string{"dev-1", "dev-2"}
	other := s.Run("diff", "-f", s.File("set.yaml", s.manifest()), "--kubeconfig", kubeconfig)
	e2e.WantText(t, words(other.Stdout+other.Stderr), "dev-1 Conflict", "dev-2 Added")
	e2e.WantNone(t, "list of all apps", e2e.Audit(t, s.Hub).By(user).Where(func(r sandbox.Request) bool {
		return r.Verb == "list" && r.Resource == "fleetapps" && !strings.Contains(r.URI, "Selector=") && !strings.Contains(r.URI, "limit=1")
	}))
	s.name = "shop"
	s.nothingDeleted()
}
