package cache_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// cluster runs "flotilla cluster" with a context for member, and checks its status and output.
func (r rig) cluster(member *sandbox.Cluster, code int, want string, args ...string) {
	r.t.Helper()
	got := r.RunWith([]*sandbox.Cluster{member}, append([]string{"cluster"}, args...)...)
	if got.Code != code || !strings.Contains(got.Stdout+got.Stderr, want) {
		r.t.Fatalf("flotilla cluster %s gave %+v, want status %d and %q", strings.Join(args, " "), got, code, want)
	}
}

func TestAClusterIsAddedListedRefreshedAndRemoved(t *testing.T) {
	r := newRig(t)
	// This cluster has a token controller. The shared ones show what happens without.
	dev := e2e.Own(t, "dev", sandbox.ClusterOptions{Workloads: true})
	e2e.Must(t, dev.CreateNamespace(t.Context(), r.Namespace))
	replica := r.Start(1)[0]
	r.cluster(dev, 1, `"nowhere" does not exist`, "add", "nowhere")
	r.cluster(dev, 1, "labels", "add", "dev", "--label", "not a key=1")
	r.cluster(dev, 0, "Registered cluster Dev/EU", "add", "dev", "--name", "Dev/EU", "--label", "env=dev")
	r.cluster(dev, 1, "dev-eu registers this cluster already", "add", "dev")
	r.deploy("web", "Dev/EU", healing)
	r.awaitServed("dev-eu", 0)
	r.cluster(dev, 0, "Connected", "list")
	if again := r.RunWith([]*sandbox.Cluster{dev}, "cluster", "add", "dev", "--name", "Dev/EU", "--label", "tier=1"); again.Code != 0 || again.Stderr != "" {
		t.Errorf("adding it again gave %+v, want a lasting token and no warning", again)
	}
	r.cluster(dev, 0, "env=dev,tier=1", "list")
	r.cluster(dev, 0, `"env": "dev"`, "list", "-o", "json")

	r.cluster(dev, 0, "Refreshed", "refresh", "Dev/EU")
	if lists, err := replica.Metric(t.Context(), "flotilla_cache_relists_total", `reason="refresh"`); lists != 1 {
		t.Errorf("after the refresh, %v lists are counted (%v)", lists, err)
	}
	r.cluster(dev, 1, "is not registered", "refresh", "prod")

	r.cluster(dev, 1, "still has apps (web)", "remove", "dev-eu")
	r.cluster(dev, 1, "always registered", "remove", "in-cluster")
	r.cluster(dev, 0, "Deleted ServiceAccount", "remove", "dev-eu", "--force")
	r.AwaitGone(r.Hub, "dev-eu", &v1alpha1.FleetCluster{})
	r.AwaitGone(r.Hub, "flotilla-cluster-dev-eu", &corev1.Secret{})
	err := dev.Client.Get(t.Context(), client.ObjectKey{Name: "flotilla-" + r.Namespace + "-dev-eu"}, &rbacv1.ClusterRoleBinding{})
	if !apierrors.IsNotFound(err) {
		t.Errorf("the account's binding is still there: %v", err)
	}
	r.awaitValue(dev, "web-a", "git")
}

func TestAClusterAddedForANamespaceHasNoOtherRights(t *testing.T) {
	r := newRig(t)
	dev := e2e.Shared(t, "dev")
	e2e.Must(t, dev.CreateNamespace(t.Context(), r.Namespace))
	r.Start(1)
	account := "flotilla-" + r.Namespace + "-dev"
	r.cluster(dev, 1, `"zz-missing" not found`, "add", "dev", "--namespaces", r.Namespace+",zz-missing")
	r.AwaitGone(dev, account, &corev1.ServiceAccount{})

	r.cluster(dev, 0, "This one expires on", "add", "dev", "--namespaces", r.Namespace)
	r.deploy("web", "dev", healing)
	r.edit(dev, "web-a", "by hand")
	r.awaitValue(dev, "web-a", "git")
	refused := e2e.Audit(t, dev).By("system:serviceaccount:" + r.Namespace + ":" + account).Where(func(r sandbox.Request) bool { return r.Code == 403 })
	if len(refused) == 0 || len(refused.For("namespaces", "kube-system")) != len(refused) {
		t.Errorf("want kube-system refused, and nothing else, got:\n%s", refused)
	}

	r.Commit(gitserver.Files{"outside/objects.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: outside, namespace: default}}"})
	r.declare("outside", "name: dev", healing)
	r.AwaitApp("outside", "names the registration", func(a *v1alpha1.FleetApp) bool {
		return strings.Contains(e2e.ReadyCondition(a.Status.Conditions).Message, "outside the namespaces")
	})

	// At another address, and with other rights, it is still found to be the same cluster.
	r.Register("whole", dev, r.Proxy(dev).URL(), nil)
	r.awaitRefused("whole", "Overlapping", "FleetCluster dev")
	e2e.WantNone(t, "change by the refused registration", changes(r.Requests("whole")))
}

func TestOfOverlappingRegistrationsExactlyOneIsServed(t *testing.T) {
	r := newRig(t)
	dev := e2e.Shared(t, "dev")
	r.Start(2)
	names := []string{"a", "b", "c", "d"}
	for _, name := range names {
		r.Register(name, dev, r.Proxy(dev).URL(), nil)
	}
	for range 2 {
		var served []string
		for _, name := range names {
			decided := r.AwaitCluster(name, "is served, or refused for one that exists", func(c *v1alpha1.FleetCluster) bool {
				ready := e2e.ReadyCondition(c.Status.Conditions)
				return isServed(c) || ready.Reason == "Overlapping" && slices.ContainsFunc(names, func(winner string) bool {
					return strings.Contains(ready.Message, "because FleetCluster "+winner)
				})
			})
			if isServed(decided) {
				served = append(served, name)
			}
		}
		if len(served) != 1 {
			t.Fatalf("served: %v, want one", served)
		}
		r.cluster(dev, 0, "Deleted Secret", "remove", served[0])
		names = slices.DeleteFunc(names, func(name string) bool { return name == served[0] })
	}
}

func TestTheHubIsADestination(t *testing.T) {
	r := newRig(t)
	r.AllowHubDeploys()
	r.Start(1)
	r.awaitServed(v1alpha1.InClusterName, 0)
	// While no app uses in-cluster, the hub can be registered like any other cluster.
	r.Register("hub-by-url", r.Hub, "", nil)
	r.awaitServed("hub-by-url", 0)
	r.delete(r.Hub, &corev1.Secret{ObjectMeta: r.named("hub-by-url")})
	r.AwaitGone(r.Hub, "hub-by-url", &v1alpha1.FleetCluster{})

	r.deploy("web", v1alpha1.InClusterName, healing)
	r.Commit(gitserver.Files{"db/objects.yaml": configMap("db-a", "git")})
	r.declare("db", "server: "+v1alpha1.InClusterServer, healing)
	r.awaitSynced("db")
	r.awaitValue(r.Hub, "db-a", "git")
}

func TestClusterAPISecretsAndBadSecrets(t *testing.T) {
	r := newRig(t)
	dev := e2e.Shared(t, "dev")
	e2e.Must(t, dev.CreateNamespace(t.Context(), r.Namespace))
	path := filepath.Join(t.TempDir(), "kubeconfig")
	e2e.Must(t, sandbox.WriteKubeconfig(path, sandbox.Context{Name: "edge-admin@edge", Config: r.MemberConfig(dev, "")}))
	kubeconfig, err := os.ReadFile(path)
	e2e.Must(t, err)
	secret := &corev1.Secret{ObjectMeta: r.named("edge-kubeconfig"), Type: "cluster.x-k8s.io/secret", Data: map[string][]byte{"value": kubeconfig}}
	secret.Labels = map[string]string{"cluster.x-k8s.io/cluster-name": "edge"}
	e2e.Must(t, r.Hub.Client.Create(t.Context(), secret))
	e2e.Must(t, r.Hub.Client.Create(t.Context(), sandbox.ClusterSecret(r.Namespace, "slip", &rest.Config{Host: "no-scheme"}, nil)))
	r.Start(1)

	r.deploy("web", "edge", healing)
	r.cluster(dev, 0, "Secret slip is not valid", "list")
	r.delete(r.Hub, secret)
	r.AwaitGone(r.Hub, "edge", &v1alpha1.FleetCluster{})
	r.awaitUnknown("web", "not registered")
	r.awaitValue(dev, "web-a", "git")
}

// token makes a ServiceAccount with full rights, and returns a token of it.
func (r rig) token(cluster *sandbox.Cluster, name string) string {
	r.t.Helper()
	e2e.Must(r.t, cluster.Apply(r.t.Context(), r.Namespace, fmt.Sprintf(`
{apiVersion: v1, kind: ServiceAccount, metadata: {name: %[1]s}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[2]s-%[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: %[1]s, namespace: %[2]s}]
`, name, r.Namespace)))
	request := &authenticationv1.TokenRequest{}
	e2e.Must(r.t, cluster.Client.SubResource("token").Create(r.t.Context(), &corev1.ServiceAccount{ObjectMeta: r.named(name)}, request))
	return request.Status.Token
}

func TestCredentialsAreRotatedAndPluginsNeedLeave(t *testing.T) {
	r := newRig(t, "dev")
	dev := r.Member("dev")
	login := func(field string, value any) {
		config, err := json.Marshal(map[string]any{field: value, "tlsClientConfig": map[string]any{"caData": dev.Config.CAData}})
		e2e.Must(t, err)
		r.Patch(r.Hub, "dev", &corev1.Secret{}, fmt.Sprintf(`{"stringData": {"config": %q}}`, config))
	}
	plugin := func(name, body string) string {
		path := filepath.Join(t.TempDir(), name)
		e2e.Must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700))
		return path
	}
	const credential = `printf '{"apiVersion": "client.authentication.k8s.io/v1beta1", "kind": "ExecCredential", "status": {"token": "%s"}}' "$TOKEN"`
	allowed, refused := plugin("allowed", credential), plugin("refused", `: > "$0.ran"`)
	login("bearerToken", r.token(dev, "first"))
	r.Start(1, "--allow-exec="+allowed)
	r.deploy("web", "dev", healing)

	since := time.Now()
	r.delete(dev, &corev1.ServiceAccount{ObjectMeta: r.named("first")})
	r.awaitRefused("dev", "Unreachable", "refuses its credentials")
	r.awaitUnknown("web", "refuses its credentials")
	r.edit(dev, "web-a", "by hand")

	login("execProviderConfig", map[string]any{"command": refused})
	r.awaitRefused("dev", "InvalidRegistration", "--allow-exec="+refused)
	if _, err := os.Stat(refused + ".ran"); err == nil {
		t.Error("the command that is not allowed has run")
	}

	login("execProviderConfig", map[string]any{"command": allowed, "env": map[string]string{"TOKEN": r.token(dev, "second")}})
	r.awaitValue(dev, "web-a", "git")
	r.awaitSynced("web")
	e2e.WantNone(t, "list", e2e.Audit(t, dev).By("system:serviceaccount:"+r.Namespace+":second").Since(since).Where(sandbox.Request.IsList))
}
