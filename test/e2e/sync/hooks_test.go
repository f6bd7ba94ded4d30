package sync_test

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
	"flotilla.dev/flotilla/test/sandbox/kubelet"
)

func holdJob(e *e2e.Env, image string) {
	e.Member("dev").Kubelet.Override(e.Namespace, image, kubelet.Hang)
}

func releaseJob(e *e2e.Env, image string) { e.Member("dev").Kubelet.Override(e.Namespace, image, "") }

func awaitNoJobs(e *e2e.Env) {
	e.T.Helper()
	e2e.Eventually(e.T, "no Job is left", func() error {
		var jobs batchv1.JobList
		if err := e.Member("dev").Client.List(e.T.Context(), &jobs, client.InNamespace(e.Namespace)); err != nil || len(jobs.Items) == 0 {
			return err
		}
		return errNotYet
	})
}

func TestHooksRunOnceAcrossAKillAndAChangeOfOwner(t *testing.T) {
	e := start(t)
	holdJob(e, "migrate")
	holdJob(e, "smoke")
	commit := e.Commit(gitserver.Files{
		"shop/migrate.yaml": hook("migrate", "PreSync"), "shop/a.yaml": configMap("a", "1"), "shop/smoke.yaml": hook("smoke", "PostSync"),
	})
	e.Apply(fleetApp("shop", automated))

	awaitHookRuns(e, "migrate", 1)
	restart(e)
	awaitCause(e, "shop", v1alpha1.ReasonSyncing, "migrate")
	wantAbsent(e, "a", &corev1.ConfigMap{})
	releaseJob(e, "migrate")

	// The second hook ends while nobody watches.
	awaitHookRuns(e, "smoke", 1)
	e.Replicas[0].Kill()
	releaseJob(e, "smoke")
	failOver(e)

	wantOperations(e, awaitReady(e, "shop", commit), 1)
	wantHookRuns(e, "migrate", 1)
	wantHookRuns(e, "smoke", 1)
	awaitNoJobs(e)
}

func TestAnInvalidDeploymentFailsOnceAndSaysWhy(t *testing.T) {
	e := start(t)
	invalid := strings.Replace(deployment("web:1"), "spec:\n", "spec:\n  replicas: -1\n", 1)
	e.Commit(gitserver.Files{"shop/migrate.yaml": hook("migrate", "PreSync"), "shop/web.yaml": invalid})
	e.Apply(fleetApp("shop", automated))
	awaitCause(e, "shop", v1alpha1.ReasonSyncFailed, "web", "spec.replicas")
	runs := len(hookRuns(e, "migrate"))

	restart(e)
	e.Commit(gitserver.Files{"README": "unrelated"})
	wantOperations(e, refresh(e, "shop"), 1)
	wantFailure(e, []string{"app", "wait", "shop"}, "spec.replicas")
	wantHookRuns(e, "migrate", min(runs, 1))

	fix := e.Commit(gitserver.Files{"shop/web.yaml": deployment("web:1")})
	e.CLI("app", "wait", "shop", "--refresh", "--revision", fix)
	wantHookRuns(e, "migrate", runs+1)
}

func TestAStuckOperationIsSupersededTerminatedOrTimedOut(t *testing.T) {
	e := start(t)
	holdJob(e, "stuck")
	e.Commit(gitserver.Files{"shop/hook.yaml": hook("stuck", "PreSync"), "shop/a.yaml": configMap("a", "1")})
	e.Apply(fleetApp("shop", automated))
	awaitHookRuns(e, "stuck", 1)

	if out := e.CLI("app", "terminate", "shop"); !mentions(out, "1 Failed", "terminated") {
		t.Errorf("terminate printed %q", out)
	}
	awaitNoJobs(e)
	wantOperations(e, refresh(e, "shop"), 1)
	wantFailure(e, []string{"app", "terminate", "shop"}, "no running operation")

	e.CLI("app", "sync", "shop", "--async")
	awaitHookRuns(e, "stuck", 2)
	e.Patch(e.Hub, "shop", &v1alpha1.FleetApp{}, `{"spec": {"syncPolicy": {"timeout": "1s"}}}`)
	wantOperations(e, awaitCause(e, "shop", v1alpha1.ReasonSyncFailed, "timed out after 1s"), 2)
	e.Patch(e.Hub, "shop", &v1alpha1.FleetApp{}, `{"spec": {"syncPolicy": {"timeout": null}}}`)
	wantAbsent(e, "a", &corev1.ConfigMap{})

	// A hook that cannot start makes way for a newer commit.
	e.Member("dev").Kubelet.Override(e.Namespace, "stuck", kubelet.Missing)
	e.CLI("app", "sync", "shop", "--async")
	awaitHookRuns(e, "stuck", 3)
	fix := e.Commit(gitserver.Files{"shop/hook.yaml": hook("fixed", "PreSync")})
	e.RefreshApp("shop")
	wantOperations(e, awaitReady(e, "shop", fix), 4)
	awaitNoJobs(e)
	wantHookRuns(e, "stuck", 3)
	wantHookRuns(e, "fixed", 1)
}

func TestARequestWaitsForTheRunningOperation(t *testing.T) {
	e := start(t)
	holdJob(e, "migrate")
	commit := e.Commit(gitserver.Files{"shop/hook.yaml": hook("migrate", "PreSync"), "shop/a.yaml": configMap("a", "1")})
	e.Apply(fleetApp("shop", byHand))
	e.CLI("app", "sync", "shop", "--async")
	awaitHookRuns(e, "migrate", 1)
	e.CLI("app", "sync", "shop", "--async")
	restart(e)
	if app := refresh(e, "shop"); app.Operation == nil || app.Status.OperationState.Number != 1 {
		t.Errorf("the request %+v should wait for %+v", app.Operation, app.Status.OperationState)
	}
	releaseJob(e, "migrate")
	e.CLI("app", "wait", "shop")
	wantOperations(e, awaitReady(e, "shop", commit), 2)
	wantHookRuns(e, "migrate", 2)
}

func TestAnAppDeletedWithoutItsFinalizerKeepsItsObjectsAndFreesItsHook(t *testing.T) {
	e := start(t)
	holdJob(e, "smoke")
	e.Commit(gitserver.Files{"shop/hook.yaml": hook("smoke", "PostSync"), "shop/web.yaml": deployment("web:1")})
	e.Apply(strings.Replace(fleetApp("shop", automated), v1alpha1.FinalizerResources, "", 1))
	awaitHookRuns(e, "smoke", 1)
	awaitRunningPod(e, "smoke")
	deleteApp(e, "shop")
	job := hookRuns(e, "smoke")[0].Name
	e2e.Await(e, e.Member("dev"), job, "is let go", func(j *batchv1.Job) bool { return len(j.Finalizers) == 0 })
	releaseJob(e, "smoke")
	e2e.Await(e, e.Member("dev"), job, "has run to its end", func(j *batchv1.Job) bool { return j.Status.Succeeded == 1 })
	e2e.Must(t, e.Get(e.Member("dev"), "web", &appsv1.Deployment{}))
}
