package cache_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestAnExpiredWatchDuringABranchSwitchLeavesNoGhost(t *testing.T) {
	r := newRig(t)
	dev := e2e.Shared(t, "dev")
	// While expired is set, every watch of ConfigMaps ends with a 410 inside the stream.
	var expired atomic.Bool
	front := dev.Intercept(func(w http.ResponseWriter, request *http.Request, cluster http.Handler) {
		if expired.Load() && request.URL.Query().Has("watch") && strings.HasSuffix(request.URL.Path, "/configmaps") {
			fmt.Fprint(w, `{"type": "ERROR", "object": {"kind": "Status", "apiVersion": "v1", "status": "Failure", "reason": "Expired", "code": 410}}`)
			return
		}
		cluster.ServeHTTP(w, request)
	})
	t.Cleanup(front.Close)
	r.Register("dev", dev, front.URL, nil)
	replica := r.Start(1)[0]
	const overlay = "bases: [../base]\nconfigMapGenerator: [{name: settings, literals: [%s]}]\n"
	base := r.Commit(gitserver.Files{
		"base/kustomization.yaml": "resources: [objects.yaml]", "base/objects.yaml": configMap("doomed", "git"),
		"web/kustomization.yaml": fmt.Sprintf(overlay, "a=1"),
	})
	r.declare("web", "name: dev", notHealing)
	r.awaitSynced("web")

	expired.Store(true)
	front.Disconnect()
	r.awaitUnknown("web", "ConfigMap")
	r.delete(dev, &corev1.ConfigMap{ObjectMeta: r.named("doomed")})
	next, err := r.Repo.Apply(gitserver.Change{Branch: "next", Parent: base, Files: gitserver.Files{"web/kustomization.yaml": fmt.Sprintf(overlay, "a=1, b=2")}})
	e2e.Must(t, err)
	r.Patch(r.Hub, "web", &v1alpha1.FleetApp{}, `{"spec": {"source": {"targetRevision": "next"}}}`)
	r.AwaitApp("web", "has read the branch", func(a *v1alpha1.FleetApp) bool { return a.Status.Sync.Revision == next })
	expired.Store(false)

	app := r.awaitSynced("web")
	var live corev1.ConfigMapList
	e2e.Must(t, dev.Client.List(t.Context(), &live, client.InNamespace(r.Namespace)))
	if len(live.Items) != 2 || live.Items[0].Name != "doomed" || live.Items[1].Data["b"] != "2" || len(app.Status.Resources) != 2 {
		t.Errorf("the app reads Synced with %v, and the cluster has %v", app.Status.Resources, live.Items)
	}
	if lists, _ := replica.Metric(t.Context(), "flotilla_cache_relists_total", `reason="expired"`); lists == 0 {
		t.Error("no relist was counted")
	}
}

func TestAKindThatIsForbiddenHoldsOnlyItsOwnApps(t *testing.T) {
	r := newRig(t)
	dev := e2e.Shared(t, "dev")
	e2e.Must(t, dev.CreateNamespace(t.Context(), r.Namespace))
	grant := func(resources string) {
		e2e.Must(t, dev.Apply(t.Context(), r.Namespace, fmt.Sprintf(`
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: flotilla}
rules: [{apiGroups: [""], resources: [%s], verbs: ["*"]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: flotilla}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: flotilla}
subjects: [{kind: User, name: %q}]
`, resources, r.User)))
	}
	grant("namespaces, configmaps")
	secret := sandbox.ClusterSecret(r.Namespace, "dev", dev.ConfigFor(r.User), nil)
	secret.Data["namespaces"] = []byte(r.Namespace)
	e2e.Must(t, r.Hub.Client.Create(t.Context(), secret))
	r.Start(1)

	r.Commit(gitserver.Files{"login/secret.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: login}}"})
	r.declare("login", "name: dev", "")
	r.awaitUnknown("login", "forbidden")
	r.deploy("web", "dev", healing)
	r.AwaitCluster("dev", "names the kind", func(c *v1alpha1.FleetCluster) bool {
		unknown := meta.FindStatusCondition(c.Status.Conditions, v1alpha1.ConditionKindsUnknown)
		return isServed(c) && unknown != nil && strings.Contains(unknown.Message, "Secret")
	})

	grant("namespaces, configmaps, secrets")
	r.awaitStatus("login", v1alpha1.SyncOutOfSync, v1alpha1.HealthMissing, "")
	r.AwaitCluster("dev", "knows every kind", func(c *v1alpha1.FleetCluster) bool { return len(c.Status.Conditions) == 1 })
	e2e.WantNone(t, "request beyond the namespace", e2e.Audit(t, dev).By(r.User).Where(func(request sandbox.Request) bool {
		return request.Resource != "" && request.Resource != "namespaces" && request.Namespace != r.Namespace
	}))
}

func TestAnotherClusterTakesThePlaceOfTheFirst(t *testing.T) {
	for _, how := range []string{"by its registration", "behind its address"} {
		t.Run(how, func(t *testing.T) {
			r := newRig(t)
			first, second := e2e.Shared(t, "dev"), e2e.Shared(t, "other")
			e2e.Must(t, second.CreateNamespace(t.Context(), r.Namespace))
			link := r.Proxy(first)
			r.Register("dev", first, link.URL(), nil)
			r.confine("dev")
			replica := r.Start(1)[0]
			r.deploy("web", "dev", notHealing)
			r.Patch(r.Hub, "web", &v1alpha1.FleetApp{}, `{"spec": {"syncPolicy": null}}`)
			r.awaitSynced("web")
			r.deploy("db", "dev", healing)
			e2e.AwaitMetric(t, replica, 4, "flotilla_cache_objects", `cluster="dev"`)
			identity := r.awaitServed("dev", 0).Status.Identity

			since := time.Now()
			if how == "behind its address" {
				link.Redirect(second.Address)
			} else {
				r.Patch(r.Hub, "dev", &corev1.Secret{}, fmt.Sprintf(`{"stringData": {"server": %q}}`, second.URL()))
			}
			r.awaitStatus("web", v1alpha1.SyncOutOfSync, v1alpha1.HealthMissing, "")
			r.awaitValue(second, "db-b", "git")
			r.AwaitCluster("dev", "is the second", func(c *v1alpha1.FleetCluster) bool { return isServed(c) && c.Status.Identity != identity })
			e2e.AwaitMetric(t, replica, 2, "flotilla_cache_objects", `cluster="dev"`)

			r.edit(first, "db-a", "by hand")
			r.edit(second, "db-a", "by hand")
			r.awaitValue(second, "db-a", "git")
			e2e.WantNone(t, "change of the first cluster", changes(e2e.Audit(t, first).By(r.User).Since(since)))
		})
	}
}

func TestALinkThatHangsReadsUnknownAndSlowsNoOtherCluster(t *testing.T) {
	r := newRig(t, "other")
	dev := e2e.Shared(t, "dev")
	link := r.Proxy(dev)
	r.Register("dev", dev, link.URL(), nil)
	replica := r.Start(1)[0]
	r.deploy("web", "dev", notHealing)

	since := time.Now()
	link.Hang()
	r.edit(dev, "web-a", "by hand")
	r.deploy("db", "other", healing)
	r.awaitUnknown("web", "not connected")
	r.awaitRefused("dev", "Unreachable", link.URL())
	if silence, _ := replica.Metric(t.Context(), "flotilla_cluster_seconds_since_contact", `cluster="dev"`); silence < 5 {
		t.Errorf("the last contact is said to be %v s ago", silence)
	}

	link.Heal()
	r.awaitStatus("web", v1alpha1.SyncOutOfSync, v1alpha1.HealthHealthy, "")
	r.awaitServed("dev", 0)
	e2e.WantNone(t, "change", changes(r.Requests("dev").Since(since)))
	e2e.WantNone(t, "list", r.Requests("dev").Since(since).Where(sandbox.Request.IsList))
}

func TestAStrippedLabelIsDriftAndNotAnAbsence(t *testing.T) {
	r := newRig(t, "dev")
	dev := r.Member("dev")
	r.Start(1)
	r.deploy("web", "dev", notHealing)
	r.deploy("db", "dev", healing)
	uid := r.awaitValue(dev, "db-a", "git").UID
	for _, name := range []string{"web-a", "db-a"} {
		r.Patch(dev, name, &corev1.ConfigMap{}, fmt.Sprintf(`{"metadata": {"labels": {%q: null}}}`, v1alpha1.LabelManaged))
	}
	e2e.Await(r.Env, dev, "db-a", "has its label again", func(c *corev1.ConfigMap) bool { return c.UID == uid && c.Labels[v1alpha1.LabelManaged] == "true" })
	r.awaitStatus("web", v1alpha1.SyncOutOfSync, v1alpha1.HealthHealthy, "")
	r.delete(dev, &corev1.ConfigMap{ObjectMeta: r.named("web-a")})
	r.awaitStatus("web", v1alpha1.SyncOutOfSync, v1alpha1.HealthMissing, "")
}

func TestAnAppFollowsItsCRDAwayAndBack(t *testing.T) {
	r := newRig(t, "dev")
	dev, group := r.Member("dev"), r.Namespace+".example.com"
	crd := func(served, unserved string) string {
		return fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - {name: %[2]s, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
  - {name: %[3]s, served: false, storage: false, schema: {openAPIV3Schema: {type: object}}}
`, group, served, unserved)
	}
	widget := func(version string) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": group + "/" + version, "kind": "Widget", "metadata": map[string]any{"name": "w", "namespace": r.Namespace},
		}}
	}
	commit := func(version string) {
		r.Commit(gitserver.Files{"web/widget.yaml": fmt.Sprintf("{apiVersion: %s/%s, kind: Widget, metadata: {name: w}}", group, version)})
	}
	e2e.Must(t, dev.Apply(t.Context(), "", crd("v1", "v2")))
	r.Start(1)
	commit("v1")
	r.declare("web", "name: dev", healing)
	r.awaitSynced("web")

	definitions, err := sandbox.Parse(crd("v1", "v2"))
	e2e.Must(t, err)
	r.delete(dev, definitions[0])
	r.awaitStatus("web", v1alpha1.SyncOutOfSync, v1alpha1.HealthMissing, "")
	e2e.Eventually(t, "the CRD is gone", func() error {
		return dev.Client.Create(t.Context(), definitions[0].DeepCopy(), client.DryRunAll)
	})
	e2e.Must(t, dev.Apply(t.Context(), "", crd("v1", "v2")))
	r.awaitSynced("web")

	e2e.Must(t, dev.Apply(t.Context(), "", crd("v2", "v1")))
	e2e.Eventually(t, "the old version is not served", func() error {
		if err := r.Get(dev, "w", widget("v1")); !apierrors.IsNotFound(err) {
			return fmt.Errorf("reading it gives %w", err)
		}
		return nil
	})
	e2e.Eventually(t, "the widget is deleted by its new version", func() error { return dev.Client.Delete(t.Context(), widget("v2")) })
	r.awaitStatus("web", v1alpha1.SyncOutOfSync, v1alpha1.HealthMissing, "")
	commit("v2")
	r.RefreshApp("web")
	r.awaitSynced("web")
}

func TestStatusIsTrueAgainAfterTheServerRestartsCompactsAndIsRestored(t *testing.T) {
	r := newRig(t)
	dev := e2e.Own(t, "restored", sandbox.ClusterOptions{OwnEtcd: true})
	r.Register("dev", dev, "", nil)
	replica := r.Start(1, "--cache-audit-interval=5s")[0]
	r.deploy("web", "dev", notHealing)
	snapshot, err := dev.Snapshot()
	e2e.Must(t, err)

	replica.Freeze()
	r.delete(dev, &corev1.ConfigMap{ObjectMeta: r.named("web-a")})
	e2e.Must(t, dev.Compact(t.Context()))
	e2e.Must(t, dev.Restart(t.Context()))
	replica.Thaw()
	r.awaitStatus("web", v1alpha1.SyncOutOfSync, v1alpha1.HealthMissing, "")

	dev.Stop()
	r.awaitUnknown("web", "not connected")
	e2e.Must(t, dev.Restore(t.Context(), snapshot))
	r.awaitSynced("web")
	if writes := r.Requests("dev").Writes(); len(writes) != 2 {
		t.Errorf("want only the two first writes, got:\n%s", writes)
	}
}
