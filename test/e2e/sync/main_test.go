// Package sync_test runs single FleetApps through real controller processes.
package sync_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

func TestMain(m *testing.M) { e2e.Main(m, sandbox.ClusterOptions{Workloads: true}) }

const (
	byHand    = "{}"
	automated = "{automated: {prune: true, selfHeal: true}}"
)

// start gives a test one replica and the member dev.
func start(t *testing.T) *e2e.Env {
	t.Parallel()
	e := e2e.New(t, "dev")
	e.Start(1)
	return e
}

// fleetApp deploys the directory of its name to dev.
func fleetApp(name, syncPolicy string) string {
	return fmt.Sprintf(`apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata:
  name: %[1]s
  finalizers: [resources-finalizer.argocd.argoproj.io]
spec:
  source: {repoURL: "${REPO}", path: %[1]s, targetRevision: main}
  destination: {name: dev, namespace: "${NAMESPACE}"}
  syncPolicy: %[2]s
`, name, syncPolicy)
}

func configMap(name, value string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {value: %q}\n", name, value)
}

func deployment(image string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: %q}]
`, image)
}

// hook is a Job whose pod has the image of the Job's name.
func hook(name, phase string) string {
	return fmt.Sprintf(`apiVersion: batch/v1
kind: Job
metadata:
  generateName: %[1]s-
  annotations: {argocd.argoproj.io/hook: %[2]s, argocd.argoproj.io/hook-delete-policy: HookSucceeded}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers: [{name: job, image: %[1]s}]
`, name, phase)
}

var errNotYet = errors.New("not yet")

const chartYAML = "apiVersion: v2\nname: shop\nversion: 1.0.0\n"

func ready(app *v1alpha1.FleetApp) metav1.Condition {
	if app.Status.ObservedGeneration != app.Generation {
		return metav1.Condition{}
	}
	return e2e.ReadyCondition(app.Status.Conditions)
}

// awaitReady waits until an app is Synced and Healthy at a commit.
func awaitReady(e *e2e.Env, name, commit string) *v1alpha1.FleetApp {
	e.T.Helper()
	return e.AwaitApp(name, "is ready at "+commit, func(app *v1alpha1.FleetApp) bool {
		return ready(app).Status == metav1.ConditionTrue && app.Status.Sync.Revision == commit
	})
}

// awaitCause waits until an app is not ready for a reason, with a message that holds the words.
func awaitCause(e *e2e.Env, name, reason string, words ...string) *v1alpha1.FleetApp {
	e.T.Helper()
	return e.AwaitApp(name, fmt.Sprintf("says %s: %q", reason, words), func(app *v1alpha1.FleetApp) bool {
		return ready(app).Reason == reason && mentions(ready(app).Message, words...)
	})
}

func mentions(text string, words ...string) bool {
	for _, word := range words {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

// refresh returns an app once it has read its sources again and acted on them.
func refresh(e *e2e.Env, name string) *v1alpha1.FleetApp {
	e.T.Helper()
	value := e.RefreshApp(name)
	return e.AwaitApp(name, "is refreshed", func(app *v1alpha1.FleetApp) bool { return app.Status.ObservedRefresh == value })
}

func awaitValue(e *e2e.Env, member, name, value string) *corev1.ConfigMap {
	e.T.Helper()
	return e2e.Await(e, e.Member(member), name, "holds "+value, func(c *corev1.ConfigMap) bool { return c.Data["value"] == value })
}

func tamper(e *e2e.Env, name string) {
	e.T.Helper()
	e.Patch(e.Member("dev"), name, &corev1.ConfigMap{}, `{"data": {"value": "tampered"}}`)
}

func wantAbsent(e *e2e.Env, name string, kind client.Object) {
	e.T.Helper()
	if err := e.Get(e.Member("dev"), name, kind); !apierrors.IsNotFound(err) {
		e.T.Errorf("%T %s should not exist on dev: %v", kind, name, err)
	}
}

// hookRuns returns the requests that made a Job of that name on dev.
func hookRuns(e *e2e.Env, name string) sandbox.Requests {
	return e.Requests("dev").Writes().For("jobs", "").Containing(`"image":"` + name + `"`).Where(func(r sandbox.Request) bool { return r.Code == 201 })
}

func wantHookRuns(e *e2e.Env, name string, want int) {
	e.T.Helper()
	if runs := hookRuns(e, name); len(runs) != want {
		e.T.Errorf("the hook %s ran %d times, want %d:\n%s", name, len(runs), want, runs)
	}
}

func awaitHookRuns(e *e2e.Env, name string, want int) {
	e.T.Helper()
	e2e.Eventually(e.T, fmt.Sprintf("the hook %s has started %d times", name, want), func() error {
		if runs := hookRuns(e, name); len(runs) < want {
			return fmt.Errorf("only %d", len(runs))
		}
		return nil
	})
}

func wantOperations(e *e2e.Env, app *v1alpha1.FleetApp, want int64) {
	e.T.Helper()
	if op := app.Status.OperationState; op == nil || op.Number != want {
		e.T.Errorf("app %s should have run %d operations, and its last is %+v", app.Name, want, op)
	}
}

func deletes(e *e2e.Env, member string) sandbox.Requests {
	return e.Requests(member).Writes().Where(func(r sandbox.Request) bool { return r.Verb == "delete" })
}

func deleteApp(e *e2e.Env, name string) {
	e.T.Helper()
	e2e.Must(e.T, e.Hub.Client.Delete(e.T.Context(), &v1alpha1.FleetApp{ObjectMeta: metav1.ObjectMeta{Namespace: e.Namespace, Name: name}}))
}

// wantFailure runs a command that must fail and say the words.
func wantFailure(e *e2e.Env, args []string, words ...string) {
	e.T.Helper()
	if r := e.Run(args...); r.Code == 0 || !mentions(r.Stderr, words...) {
		e.T.Errorf("flotilla %s should fail with %q, but gave status %d:\n%s%s", strings.Join(args, " "), words, r.Code, r.Stdout, r.Stderr)
	}
}

// failOver kills dev's owner, and returns once a new replica has checked dev's apps.
func failOver(e *e2e.Env) {
	e.T.Helper()
	for _, replica := range e.Replicas {
		if replica.Running() {
			replica.Kill()
		}
	}
	heir := e.Start(1)[0]
	awaitChecked(e, heir.ID, 0)
}

// restart kills the one replica and starts it on the same directory.
func restart(e *e2e.Env) {
	e.T.Helper()
	replica := e.Replicas[len(e.Replicas)-1]
	epoch := awaitChecked(e, replica.ID, 0)
	replica.Kill()
	e2e.Must(e.T, replica.Start(e.T.Context()))
	awaitChecked(e, replica.ID, epoch)
}

func awaitChecked(e *e2e.Env, owner string, afterEpoch int64) (epoch int64) {
	e.T.Helper()
	return e.AwaitCluster("dev", "is checked by "+owner, func(c *v1alpha1.FleetCluster) bool {
		return c.Status.Owner == owner && c.Status.Epoch > afterEpoch && c.Status.CheckedEpoch == c.Status.Epoch
	}).Status.Epoch
}
