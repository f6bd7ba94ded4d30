// Package cache_test shows cluster registration and the watch cache with real controller processes.
package cache_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestMain(m *testing.M) { e2e.Main(m, sandbox.ClusterOptions{}) }

// rig is an installation whose apps are folders of ConfigMaps. Object names start with the app's.
type rig struct {
	*e2e.Env
	t *testing.T
}

func newRig(t *testing.T, members ...string) rig {
	t.Parallel()
	return rig{e2e.New(t, members...), t}
}

const (
	healing    = "automated: {prune: true, selfHeal: true}"
	notHealing = "automated: {prune: true}"
)

// confine keeps other tests' objects on a shared cluster out of the cache, so that they can be counted.
func (r rig) confine(cluster string) {
	r.t.Helper()
	r.Patch(r.Hub, cluster, &corev1.Secret{}, r.Expand(`{"stringData": {"namespaces": "${NAMESPACE}"}}`))
}

func configMap(name, value string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {value: %q}\n", name, value)
}

// declare makes an app of the folder of its name. It does not wait.
func (r rig) declare(app, destination, policy string) {
	r.t.Helper()
	r.Apply(fmt.Sprintf(`
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata: {name: %[1]s}
spec:
  source: {repoURL: "${REPO}", path: %[1]s, targetRevision: main}
  destination: {%[2]s, namespace: "${NAMESPACE}"}
  syncPolicy: {%[3]s}
`, app, destination, policy))
}

// deploy makes an app with the ConfigMaps APP-a and APP-b, whose value is "git", and waits for it.
func (r rig) deploy(app, cluster, policy string) {
	r.t.Helper()
	r.Commit(gitserver.Files{app + "/objects.yaml": configMap(app+"-a", "git") + configMap(app+"-b", "git")})
	r.declare(app, "name: "+cluster, policy)
	r.awaitSynced(app)
}

func (r rig) awaitSynced(app string) *v1alpha1.FleetApp {
	r.t.Helper()
	return r.AwaitApp(app, "is synced and healthy", func(a *v1alpha1.FleetApp) bool {
		operation := a.Status.OperationState
		return a.Status.ObservedGeneration == a.Generation && operation != nil && operation.Phase == v1alpha1.OperationSucceeded &&
			a.Status.Sync.Status == v1alpha1.SyncSynced && a.Status.Health.Status == v1alpha1.HealthHealthy
	})
}

// awaitStatus also waits for cause in the Ready condition.
func (r rig) awaitStatus(app string, sync v1alpha1.SyncCode, health v1alpha1.HealthCode, cause string) {
	r.t.Helper()
	r.AwaitApp(app, fmt.Sprintf("reads %s and %s, because %q", sync, health, cause), func(a *v1alpha1.FleetApp) bool {
		return a.Status.Sync.Status == sync && a.Status.Health.Status == health && strings.Contains(e2e.ReadyCondition(a.Status.Conditions).Message, cause)
	})
}

func (r rig) awaitUnknown(app, cause string) {
	r.t.Helper()
	r.awaitStatus(app, v1alpha1.SyncUnknown, v1alpha1.HealthUnknown, cause)
}

func isServed(c *v1alpha1.FleetCluster) bool {
	return c.Status.Connection.State == v1alpha1.ConnectionConnected && c.Status.CheckedEpoch == c.Status.Epoch && c.Status.ObservedGeneration == c.Generation
}

// awaitServed waits for an owner of a later epoch than after, and its check of every app.
func (r rig) awaitServed(cluster string, after int64) *v1alpha1.FleetCluster {
	r.t.Helper()
	return r.AwaitCluster(cluster, "is served", func(c *v1alpha1.FleetCluster) bool { return isServed(c) && c.Status.Epoch > after })
}

func (r rig) awaitRefused(cluster, reason, cause string) {
	r.t.Helper()
	r.AwaitCluster(cluster, "is refused: "+cause, func(c *v1alpha1.FleetCluster) bool {
		ready := e2e.ReadyCondition(c.Status.Conditions)
		return c.Status.Connection.State == v1alpha1.ConnectionDisconnected && c.Status.CheckedEpoch != c.Status.Epoch &&
			ready.Reason == reason && strings.Contains(ready.Message, cause)
	})
}

func (r rig) edit(cluster *sandbox.Cluster, name, value string) {
	r.t.Helper()
	r.Patch(cluster, name, &corev1.ConfigMap{}, fmt.Sprintf(`{"data": {"value": %q}}`, value))
}

func (r rig) awaitValue(cluster *sandbox.Cluster, name, value string) *corev1.ConfigMap {
	r.t.Helper()
	return e2e.Await(r.Env, cluster, name, "has "+value, func(c *corev1.ConfigMap) bool { return c.Data["value"] == value })
}

func (r rig) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: r.Namespace, Name: name}
}

func (r rig) delete(cluster *sandbox.Cluster, obj client.Object) {
	r.t.Helper()
	e2e.Must(r.t, cluster.Client.Delete(r.t.Context(), obj))
}

func (r rig) cacheFiles(replica *sandbox.Replica, cluster string) []string {
	r.t.Helper()
	files, err := filepath.Glob(filepath.Join(replica.DataDir, "clusters", cluster+"-*.db"))
	e2e.Must(r.t, err)
	return files
}

// changes are the writes and the dry runs.
func changes(requests sandbox.Requests) sandbox.Requests {
	return requests.Where(func(r sandbox.Request) bool { return r.IsWrite() || r.DryRun })
}
