package shard_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/e2e/shard/rig"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

const (
	labelShard = "flotilla.dev/shard"
	appsCached = "flotilla_hub_apps_cached"
	appBytes   = "flotilla_hub_app_read_bytes_total"
)

// startApart gives the cluster c0 to one replica, and c1 to another.
func startApart(t *testing.T) (r *rig.Rig, first, second *sandbox.Replica) {
	r = newRig(t).AddClusters(2)
	first, second = r.Start(1, "--labels", "side=c0")[0], r.Start(1, "--labels", "side=c1")[0]
	for i, cluster := range r.Clusters {
		r.AwaitCluster(cluster, "exists", func(*v1alpha1.FleetCluster) bool { return true })
		r.Patch(r.Hub, cluster, &v1alpha1.FleetCluster{}, fmt.Sprintf(`{"spec": {"replicaSelector": {"matchLabels": {"side": %q}}}}`, cluster))
		r.AwaitCluster(cluster, "is on its side", func(c *v1alpha1.FleetCluster) bool { return c.Status.Owner == r.Replicas[i].ID })
	}
	return r, first, second
}

// applyLone makes an app of no set, whose one object has its name.
func applyLone(r *rig.Rig, name, cluster string) {
	r.Commit(gitserver.Files{name + "/app.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}"})
	r.Apply(fmt.Sprintf(`
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata: {name: %[1]s}
spec:
  source: {repoURL: "${REPO}", targetRevision: main, path: %[1]s}
  destination: {name: %[2]s, namespace: "${NAMESPACE}-%[2]s"}
  syncPolicy: {automated: {prune: true, selfHeal: true}}
`, name, cluster))
	r.RefreshApp(name)
}

func awaitLabelled(r *rig.Rig, name string) *v1alpha1.FleetApp {
	r.T.Helper()
	return r.AwaitApp(name, "is synced and has its label", func(app *v1alpha1.FleetApp) bool {
		return app.Labels[labelShard] != "" && app.Status.Sync.Status == v1alpha1.SyncSynced && e2e.ReadyCondition(app.Status.Conditions).Status == metav1.ConditionTrue
	})
}

func awaitRefresh(r *rig.Rig, name string) {
	r.T.Helper()
	asked := r.RefreshApp(name)
	r.AwaitApp(name, "has answered", func(app *v1alpha1.FleetApp) bool { return app.Status.ObservedRefresh == asked })
}

func TestAReplicaHearsOnlyOfItsOwnShare(t *testing.T) {
	r, first, second := startApart(t)
	applyLone(r, "near", "c0")
	applyLone(r, "far", "c1")
	if near, far := awaitLabelled(r, "near"), awaitLabelled(r, "far"); near.Generation != 1 || far.Generation != 1 {
		t.Errorf("the label has changed a generation: %d and %d", near.Generation, far.Generation)
	}
	e2e.AwaitMetric(t, first, 1, appsCached)
	e2e.AwaitMetric(t, second, 1, appsCached)

	read := func(replica *sandbox.Replica) float64 {
		bytes, err := replica.Metric(t.Context(), appBytes)
		e2e.Must(t, err)
		return bytes
	}
	const large = 200_000
	firstBefore, secondBefore := read(first), read(second)
	r.Patch(r.Hub, "far", &v1alpha1.FleetApp{}, `{"metadata": {"annotations": {"note": "`+strings.Repeat("x", large)+`"}}}`)
	// One watch would bring both changes, in this order.
	awaitRefresh(r, "near")
	awaitRefresh(r, "far")
	if other, owner := read(first)-firstBefore, read(second)-secondBefore; other >= large || owner < large {
		t.Errorf("the app's owner read %v bytes, and the other replica %v", owner, other)
	}

	// Argo CD's annotation, and a destination that is no cluster, are answered by a replica that sees them.
	r.Patch(r.Hub, "far", &v1alpha1.FleetApp{}, `{"metadata": {"annotations": {"note": null, "argocd.argoproj.io/refresh": "normal"}}}`)
	r.AwaitApp("far", "is refreshed", func(app *v1alpha1.FleetApp) bool { return app.Annotations["argocd.argoproj.io/refresh"] == "" })
	r.Patch(r.Hub, "far", &v1alpha1.FleetApp{}, `{"spec": {"destination": {"name": "typo"}}}`)
	r.AwaitApp("far", "names the typo", func(app *v1alpha1.FleetApp) bool {
		return e2e.ReadyCondition(app.Status.Conditions).Reason == v1alpha1.ReasonUnknownCluster
	})
	r.Patch(r.Hub, "far", &v1alpha1.FleetApp{}, `{"spec": {"destination": {"name": "c1"}}}`)
	awaitLabelled(r, "far")
	e2e.AwaitMetric(t, first, 1, appsCached)

	if all := dashboardApps(r, first); !strings.Contains(all, `"near"`) || !strings.Contains(all, `"far"`) || strings.Contains(all, labelShard) {
		t.Errorf("the dashboard's first answer is %s", all)
	}

	// An app is sent away from a cluster that has no owner.
	e2e.Must(t, first.Stop())
	r.Patch(r.Hub, "near", &v1alpha1.FleetApp{}, fmt.Sprintf(`{"spec": {"destination": {"name": "c1", "namespace": %q}}}`, r.Scope("c1")))
	e2e.Eventually(t, "the app reaches its new cluster", func() error {
		return r.Server.Client.Get(t.Context(), client.ObjectKey{Namespace: r.Scope("c1"), Name: "near"}, &corev1.ConfigMap{})
	})
}

func dashboardApps(r *rig.Rig, replica *sandbox.Replica) string {
	r.Apply(`
{apiVersion: v1, kind: ServiceAccount, metadata: {name: viewer}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: viewer}
rules: [{apiGroups: [flotilla.dev], resources: [fleetapps], verbs: [list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: viewer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: viewer}
subjects: [{kind: ServiceAccount, name: viewer, namespace: "${NAMESPACE}"}]
`)
	account, token := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: "viewer"}}, &authenticationv1.TokenRequest{}
	e2e.Must(r.T, r.Hub.Client.SubResource("token").Create(r.T.Context(), account, token))
	request, err := http.NewRequestWithContext(r.T.Context(), http.MethodGet, "https://"+replica.HTTPAddress+"/api/v1/apps", nil)
	e2e.Must(r.T, err)
	request.Header.Set("Authorization", "Bearer "+token.Status.Token)
	// The replica has signed its own certificate.
	browser := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}}
	var body []byte
	e2e.Eventually(r.T, "the dashboard lets the viewer in", func() error {
		response, err := browser.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if body, err = io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s: %s", response.Status, body)
		}
		return err
	})
	return string(body)
}

func TestAnAppWhoseLabelsAreEditedIsNeitherLostNorMadeAnew(t *testing.T) {
	r, first, second := startApart(t)
	r.Deliver()
	e2e.WantNone(t, "a set's app needed a write for its label alone", r.HubRequests().For("fleetapps", "").Containing(labelShard).Where(func(w sandbox.Request) bool { return w.Verb == "patch" }))
	applyLone(r, "lone", "c1")
	before := map[string]*v1alpha1.FleetApp{}
	for _, name := range []string{"web-c0", "web-c1", "lone"} {
		before[name] = awaitLabelled(r, name)
	}
	written := len(r.MemberWrites())
	c0, c1 := before["web-c0"].Labels[labelShard], before["web-c1"].Labels[labelShard]

	// The first edit leaves an app as versions before the label stored it.
	for _, labels := range []string{`%q: null`, `%q: "` + c0 + `"`, `%q: "` + c1 + `"`, `%q: "nonsense"`, `%q: "` + c0 + `", "flotilla.dev/set": null`, `%q: "` + c1 + `", "flotilla.dev/set": "other"`} {
		for name := range before {
			r.Patch(r.Hub, name, &v1alpha1.FleetApp{}, fmt.Sprintf(`{"metadata": {"labels": {`+labels+`}}}`, labelShard))
		}
		for name, was := range before {
			is := r.AwaitApp(name, "has its labels back", func(app *v1alpha1.FleetApp) bool {
				return app.Labels[labelShard] == was.Labels[labelShard] && (name == "lone" || app.Labels[v1alpha1.LabelSet] == rig.Set)
			})
			if is.UID != was.UID || is.Generation != was.Generation || is.Status.SyncedDigest != was.Status.SyncedDigest {
				t.Fatalf("after the labels {%s} app %s is\n%+v\nand was\n%+v", labels, name, is, was)
			}
		}
	}
	awaitRefresh(r, "lone")
	e2e.WantNone(t, "the edits reached a cluster", r.MemberWrites()[written:])

	// One replica takes over what the other had, and nothing else is left to tell it of the apps.
	r.Patch(r.Hub, "c1", &v1alpha1.FleetCluster{}, `{"spec": {"replicaSelector": null}}`)
	e2e.Must(t, second.Stop())
	r.Deliver()
	awaitRefresh(r, "lone")
	e2e.AwaitMetric(t, first, 3, appsCached)
	r.Witness()
}
