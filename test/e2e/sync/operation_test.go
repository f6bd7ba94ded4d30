package sync_test

import (
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
	"flotilla.dev/flotilla/test/sandbox/kubelet"
)

func helmHook(name, events string) string {
	return strings.Replace(hook(name, "PreSync"), "argocd.argoproj.io/hook: PreSync", "helm.sh/hook: '"+events+"'", 1)
}

func annotated(manifest, annotations string) string {
	return strings.Replace(manifest, "metadata: {", "metadata: {annotations: {"+annotations+"}, ", 1)
}

func awaitRunningPod(e *e2e.Env, image string) {
	e.T.Helper()
	e2e.Eventually(e.T, "a pod runs", func() error {
		var pods corev1.PodList
		e2e.Must(e.T, e.Member("dev").Client.List(e.T.Context(), &pods, client.InNamespace(e.Namespace), client.MatchingFields{"status.phase": "Running"}))
		if !slices.ContainsFunc(pods.Items, func(p corev1.Pod) bool { return p.Spec.Containers[0].Image == image }) {
			return errNotYet
		}
		return nil
	})
}

func TestHelmInstallHooksRunUntilTheInstallHasSucceededAndNeverAgain(t *testing.T) {
	e := start(t)
	e.Member("dev").Kubelet.Override(e.Namespace, "seed", kubelet.Crash)
	e.Commit(gitserver.Files{
		"shop/Chart.yaml": chartYAML, "shop/templates/a.yaml": configMap("a", "1"),
		"shop/templates/key.yaml":  annotated(configMap("key", "1"), "helm.sh/hook: pre-install"),
		"shop/templates/seed.yaml": helmHook("seed", "post-install"), "shop/templates/migrate.yaml": helmHook("migrate", "pre-upgrade"),
	})
	e.Apply(fleetApp("shop", automated))
	awaitCause(e, "shop", v1alpha1.ReasonSyncFailed, "seed")
	releaseJob(e, "seed")
	e.CLI("app", "wait", "shop", "--refresh", "--revision", e.Commit(gitserver.Files{"shop/templates/a.yaml": configMap("a", "2")}))
	wantHookRuns(e, "seed", 2)
	wantHookRuns(e, "migrate", 0)
	key := awaitValue(e, "dev", "key", "1")

	e.CLI("app", "wait", "shop", "--refresh", "--revision", e.Commit(gitserver.Files{"shop/templates/a.yaml": configMap("a", "3")}))
	wantHookRuns(e, "seed", 2)
	wantHookRuns(e, "migrate", 1)
	if now := awaitValue(e, "dev", "key", "1"); now.UID != key.UID {
		t.Error("the upgrade made the install hook anew")
	}
}

func TestARunningMigrationOutlivesACommitARestartAndADeletion(t *testing.T) {
	e := start(t)
	holdJob(e, "first")
	holdJob(e, "second")
	e.Commit(gitserver.Files{"shop/hook.yaml": hook("first", "PreSync"), "shop/a.yaml": configMap("a", "1")})
	e.Apply(fleetApp("shop", automated))
	awaitRunningPod(e, "first")
	e.Commit(gitserver.Files{"shop/hook.yaml": hook("second", "PreSync"), "shop/a.yaml": configMap("a", "2")})
	e.RefreshApp("shop")
	awaitCause(e, "shop", v1alpha1.ReasonSyncing, "superseded by a newer revision", "first-", "to finish", "app terminate")
	restart(e)
	refresh(e, "shop")
	e2e.WantNone(t, "deletion", deletes(e, "dev"))
	wantHookRuns(e, "second", 0)

	releaseJob(e, "first")
	awaitHookRuns(e, "second", 1)
	awaitRunningPod(e, "second")
	deleteApp(e, "shop")
	awaitCause(e, "shop", v1alpha1.ReasonAppDeleting, "second-", "to finish")
	e.CLI("app", "terminate", "shop", "--timeout", "1m")
	e.AwaitGone(e.Hub, "shop", &v1alpha1.FleetApp{})
	awaitNoJobs(e)
	wantHookRuns(e, "first", 1)
	e2e.WantNone(t, "write of a superseded commit", e.Requests("dev").Writes().For("configmaps", "a"))
}

func TestObjectsAreRepairedToWhatWasLastAppliedWhateverHasFailed(t *testing.T) {
	e := start(t)
	late := func(value string) string {
		return annotated(configMap("late", value), "argocd.argoproj.io/sync-wave: '2'")
	}
	commit := e.Commit(gitserver.Files{"shop/early.yaml": configMap("early", "1"), "shop/late.yaml": late("1"), "shop/old.yaml": configMap("old", "1")})
	e.Apply(fleetApp("shop", automated))
	awaitReady(e, "shop", commit)
	wantRepairs := func(early, late string) {
		t.Helper()
		for name, value := range map[string]string{"early": early, "late": late, "old": "1"} {
			tamper(e, name)
			awaitValue(e, "dev", name, value)
		}
	}

	// The commit and a change of the spec come while no replica runs, and the dry run refuses them.
	e.Replicas[0].Kill()
	e.Commit(gitserver.Files{"next/early.yaml": configMap("early", "2"), "next/late.yaml": late("2"), "next/web.yaml": deployment("")})
	e.Patch(e.Hub, "shop", &v1alpha1.FleetApp{}, `{"spec": {"source": {"path": "next"}}}`)
	e2e.Must(t, e.Replicas[0].Start(t.Context()))
	awaitCause(e, "shop", v1alpha1.ReasonSyncFailed, "image")
	wantRepairs("1", "1")
	e2e.Must(t, e.Member("dev").Client.Delete(t.Context(), awaitValue(e, "dev", "old", "1")))
	awaitValue(e, "dev", "old", "1")

	// The next commit applies one wave, and waits for it.
	e.Commit(gitserver.Files{"next/web.yaml": deployment("web:hang")})
	e.RefreshApp("shop")
	awaitCause(e, "shop", v1alpha1.ReasonSyncing, "to be healthy")
	wantRepairs("2", "1")

	// A third does not render.
	e.Commit(gitserver.Files{"next/early.yaml": "data: [\n"})
	restart(e)
	e.RefreshApp("shop")
	awaitCause(e, "shop", v1alpha1.ReasonRenderFailed)
	wantRepairs("2", "1")

	commit = e.Commit(gitserver.Files{"next/early.yaml": configMap("early", "3"), "next/web.yaml": deployment("web:1")})
	e.RefreshApp("shop")
	awaitReady(e, "shop", commit)
	awaitValue(e, "dev", "late", "2")
	wantAbsent(e, "old", &corev1.ConfigMap{})
}

func TestAHookMayScaleAWorkloadDownWhileItRuns(t *testing.T) {
	e := start(t)
	web := strings.Replace(deployment("web:1"), "spec:\n", "spec:\n  replicas: 1\n", 1)
	commit := e.Commit(gitserver.Files{"shop/a.yaml": configMap("a", "1"), "shop/web.yaml": web})
	e.Apply(fleetApp("shop", automated))
	awaitReady(e, "shop", commit)
	holdJob(e, "migrate")
	e.Commit(gitserver.Files{"shop/a.yaml": configMap("a", "2"), "shop/hook.yaml": hook("migrate", "PreSync")})
	e.RefreshApp("shop")
	awaitHookRuns(e, "migrate", 1)
	e.Patch(e.Member("dev"), "web", &appsv1.Deployment{}, `{"spec": {"replicas": 0}}`)
	tamper(e, "a")
	awaitValue(e, "dev", "a", "1")
	e2e.Await(e, e.Member("dev"), "web", "is still scaled down", func(d *appsv1.Deployment) bool { return *d.Spec.Replicas == 0 })

	e.Member("dev").Kubelet.Override(e.Namespace, "migrate", kubelet.Crash)
	awaitCause(e, "shop", v1alpha1.ReasonSyncFailed, "migrate")
	e2e.Await(e, e.Member("dev"), "web", "is repaired", func(d *appsv1.Deployment) bool { return *d.Spec.Replicas == 1 })
	wantOperations(e, refresh(e, "shop"), 2)
	wantHookRuns(e, "migrate", 1)
}

func TestAnAppThatComesBeforeItsCRDReadsFailedInTimeAndRecoversAtOnce(t *testing.T) {
	e := start(t)
	group := e.Namespace + ".example.com"
	widget := "{apiVersion: " + group + "/v1, kind: Widget, metadata: {name: w}}"
	commit := e.Commit(gitserver.Files{"shop/widget.yaml": widget, "shop/hook.yaml": hook("migrate", "PreSync"), "shop/alarm.yaml": hook("alarm", "SyncFail")})
	e.Apply(fleetApp("shop", automated))
	awaitCause(e, "shop", v1alpha1.ReasonSyncing, "attempt 1 failed", "Widget")
	wantHookRuns(e, "alarm", 0)

	// This stands for the first minutes of retries.
	app := &v1alpha1.FleetApp{ObjectMeta: metav1.ObjectMeta{Namespace: e.Namespace, Name: "shop"}}
	e2e.Must(t, e.Hub.Client.Status().Patch(t.Context(), app, client.RawPatch(types.MergePatchType, []byte(`{"status": {"operationState": {"retryCount": 5}}}`))))
	next := awaitCause(e, "shop", v1alpha1.ReasonSyncFailed, "Widget", "retried").Status.OperationState.RetryAt
	wantFailure(e, []string{"app", "wait", "shop"}, "Widget")

	crd, err := sandbox.Parse(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.` + group + `}, spec: {group: ` + group +
		`, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`)
	e2e.Must(t, err)
	e2e.Must(t, e.Member("dev").Client.Create(t.Context(), crd[0]))
	app = awaitReady(e, "shop", commit)
	if finished := app.Status.OperationState.FinishedAt; !finished.Time.Before(next.Time) {
		t.Errorf("it ended at %s, and so waited for the retry at %s", finished, next)
	}
	wantOperations(e, app, 1)
	wantHookRuns(e, "migrate", 1)
	wantHookRuns(e, "alarm", 1)
}
