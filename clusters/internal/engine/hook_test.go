package engine_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/kubelet"
)

func (s *site) wantRuns(want map[string]int) {
	s.t.Helper()
	for name, n := range want {
		if got := s.runs("jobs", name); got != n {
			s.t.Fatalf("Job %s ran %d times, want %d", name, got, n)
		}
	}
}

func TestHooksRunInTheirPhases(t *testing.T) {
	s := newSite(t)
	s.member.Kubelet.Override(s.ns, "", "hang")
	s.member.Kubelet.Override(s.ns, "job:1", "ready")
	pod := object("v1", "Pod", "post", "spec: {restartPolicy: Never, containers: [{name: main, image: 'job:1'}]}", []string{hook("PostSync")})
	a := s.app("web").render(pod, deployment("web", "image: web:1"), job("during", "job:1", hook("Sync"), wave(-1)),
		job("pre", "job:1", hook("PreSync")), job("both", "job:1", hook("PreSync, PostSync"), wave(-1)),
		job("skipped", "job:1", hook("Skip")), job("alarm", "job:1", hook("SyncFail")), job("bye", "job:1", hook("PreDelete")))
	a.begin().waits("Deployment.apps ${NS}/web")
	s.wantRuns(map[string]int{"both": 1})
	s.member.Kubelet.Override(s.ns, "", "ready")
	a.succeeds()
	s.wantOrder(time.Time{}, "patch jobs/both", "patch jobs/pre", "patch jobs/during", "patch deployments/web", "delete jobs/both", "patch pods/post")
	s.wantRuns(map[string]int{"both": 2, "pre": 1, "during": 1, "skipped": 0, "alarm": 0, "bye": 0})
	s.wantField(pod, "status.phase", "Succeeded")
	s.wantField(pod, "metadata.finalizers", "<nil>")
	if c := a.reads(v1alpha1.SyncSynced); len(c.Resources) != 1 || len(a.Inventory) != 1 {
		t.Fatalf("hooks count as objects: %+v", c)
	}

	a.begin(func(op *clusters.Operation) {
		op.Request.SyncStrategy = &v1alpha1.SyncStrategy{Apply: &v1alpha1.SyncStrategyOptions{}}
	}).succeeds()
	s.wantRuns(map[string]int{"pre": 1})
}

func TestHelmHooksRunByWeight(t *testing.T) {
	s := newSite(t)
	second := job("a-second", "job:1", "helm.sh/hook: 'pre-install,pre-upgrade'", `helm.sh/hook-weight: "5"`, "helm.sh/hook-delete-policy: hook-succeeded")
	s.app("web").sync(second, configMap("web", ""), job("post", "job:1", "helm.sh/hook: post-install"),
		configMap("b-first", "", "helm.sh/hook: pre-install", `helm.sh/hook-weight: "-5"`), job("test", "job:1", "helm.sh/hook: test"))
	s.wantOrder(time.Time{}, "patch configmaps/b-first", "patch jobs/a-second", "patch configmaps/web", "patch jobs/post", "delete jobs/a-second")
	s.wantRuns(map[string]int{"a-second": 1, "test": 0})
}

func TestAHookRunsOnceWhereverTheControllerDies(t *testing.T) {
	s := newSite(t)
	migrate := job("migrate", "migrate:1", hook("PreSync"), cleanup("HookSucceeded"))
	a := s.app("web").render(migrate, generated(job("notify-", "job:1", hook("PostSync"))), configMap("web", "")).begin()
	// Each checkpoint is once lost and once the last thing that the controller does.
	store, died, calls := a.op.Checkpoint, errors.New("died"), 0
	a.op.Checkpoint = func(ctx context.Context, progress clusters.Progress) error {
		if slices.Equal(progress.Results, a.stored.Results) && slices.Equal(progress.Inventory, a.stored.Inventory) {
			return nil
		}
		if calls++; calls%2 == 0 {
			e2e.Must(t, store(ctx, progress))
		}
		return died
	}
	e2e.Eventually(t, "the operation succeeds", func() error {
		progress, err := s.cluster.Sync(t.Context(), a.App, a.op)
		if progress.Phase == v1alpha1.OperationSucceeded {
			return nil
		}
		a.op.Results, a.Inventory = a.stored.Results, a.stored.Inventory
		if err != nil {
			a.crash()
		}
		return errors.New(progress.Message)
	})
	s.awaitGone(migrate)
	a.crash()
	a.op.Checkpoint = store
	a.succeeds()
	s.wantRuns(map[string]int{"migrate": 1, "": 2})
	if calls < 8 {
		t.Fatalf("only %d checkpoints failed", calls)
	}
}

func TestARetryKeepsTheHooksThatSucceeded(t *testing.T) {
	s := newSite(t)
	s.member.Kubelet.Override(s.ns, "smoke:1", "crash")
	key := secret("key", "a: b", hook("PreSync"), wave(-1), cleanup("HookFailed"))
	a := s.app("web").render(key, job("migrate", "job:1", hook("PreSync")), configMap("web", ""),
		job("smoke", "smoke:1", hook("PostSync")), job("alarm", "job:1", hook("SyncFail")))
	a.begin(retrying).fails("PostSync hook Job.batch ${NS}/smoke")
	s.wantPresent(key)
	a.fails("smoke")
	s.wantRuns(map[string]int{"smoke": 1})

	s.member.Kubelet.Override(s.ns, "smoke:1", "ready")
	a.op.Attempt++
	for _, result := range a.succeeds().Results {
		if result.Status != v1alpha1.ResultSynced || result.HookPhase == v1alpha1.OperationFailed {
			t.Fatalf("a failure is left over: %+v", result)
		}
	}
	s.wantRuns(map[string]int{"migrate": 1, "smoke": 2, "alarm": 0})
}

func TestAFinalFailureRunsSyncFailHooksAndAppliesNoMore(t *testing.T) {
	s := newSite(t)
	failing, alarm := job("migrate", "migrate:crash", hook("PreSync"), cleanup("HookFailed")), job("alarm", "job:1", hook("SyncFail"), cleanup("HookSucceeded"))
	a := s.app("web").render(failing, alarm, configMap("web", ""))
	a.begin().fails("PreSync hook Job.batch ${NS}/migrate")
	s.awaitGone(failing, alarm, configMap("web", ""))
	s.wantRuns(map[string]int{"migrate": 1, "alarm": 1})

	a.render(alarm, deployment("web", "image: ''")).begin().fails("image: Required value")
	s.wantRuns(map[string]int{"alarm": 2})
}

func TestAnOldJobNeverPassesForANewRun(t *testing.T) {
	s := newSite(t)
	migrate := job("migrate", "job:1", hook("PreSync"), cleanup("HookFailed"))
	s.app("web").sync(migrate, configMap("web", "")).sync(migrate, configMap("web", ""))
	s.wantRuns(map[string]int{"migrate": 2})
}

func TestAnAppsNamespaceIsCreatedBeforeItsPreSyncHook(t *testing.T) {
	s := newSite(t)
	s.app("web").sync(in("${NS}-own", job("migrate", "job:1", hook("PreSync"))), namespace("${NS}-own"))
	s.wantOrder(time.Time{}, "patch namespaces/${NS}-own", "patch jobs/migrate")
}

func TestGeneratedHookNamesAreDistinctAndValid(t *testing.T) {
	s := newSite(t)
	twin := generated(job("step-", "job:1", hook("PreSync")))
	s.app("web").sync(twin, twin, generated(job(strings.Repeat("x", 59)+"-", "job:1", hook("PreSync"))))
	s.wantRuns(map[string]int{"": 3})
}

func TestAHookWithNoTimeToLiveIsRecorded(t *testing.T) {
	s := newSite(t)
	brief := job("brief", "job:1", hook("PreSync")) + "\n  ttlSecondsAfterFinished: 0"
	a := s.app("web").render(brief, configMap("web", ""))
	a.begin().waits("brief")
	e2e.Eventually(t, "the Job's time runs out", func() error {
		if s.live(brief).GetDeletionTimestamp() == nil {
			return errors.New("it is not being deleted")
		}
		return nil
	})
	a.crash()
	if got := a.succeeds().Results[0]; got.Name != "brief" || got.HookPhase != v1alpha1.OperationSucceeded {
		t.Fatalf("result: %+v", got)
	}
	s.awaitGone(brief)
	s.wantRuns(map[string]int{"brief": 1})
}

func TestAHookThatIsDeletedWhileItRunsFails(t *testing.T) {
	s := newSite(t)
	stuck := job("stuck", "job:hang", hook("PreSync"))
	a := s.app("web").render(stuck)
	a.begin().waits("PreSync hook Job.batch ${NS}/stuck")
	s.remove(stuck)
	a.fails("deleted before it finished")
	s.awaitGone(stuck)
}

func TestTerminateNeedsOnlyWhatIsOnTheHub(t *testing.T) {
	s := newSite(t)
	stuck := job("stuck", "job:hang", hook("PreSync"))
	a := s.app("web").render(stuck, configMap("web", ""), job("alarm", "job:1", hook("SyncFail")))
	a.begin().waits("stuck")
	a.crash()
	a.Objects, a.op.Terminate = nil, true
	a.fails("terminated")
	s.awaitGone(stuck, configMap("web", ""))
	s.wantRuns(map[string]int{"alarm": 0})
}

func TestTerminateDeletesTheFinishedHooksThatAFailureWould(t *testing.T) {
	s := newSite(t)
	spent := job("spent", "job:1", hook("PreSync"), cleanup("HookFailed"))
	kept := job("kept", "job:1", hook("PreSync"), cleanup("HookSucceeded"))
	protected := job("protected", "job:1", hook("PreSync"), cleanup("HookFailed"), options("Delete=false"))
	a := s.app("web").render(spent, kept, protected, job("stuck", "job:hang", hook("PostSync")))
	a.begin().waits("stuck")
	a.Objects, a.op.Terminate = nil, true
	a.fails("terminated")
	s.awaitGone(spent)
	s.wantPresent(kept, protected)
}

func TestAHookThatFailedOffTheRecordIsDeletedAsItAsks(t *testing.T) {
	s := newSite(t)
	check := job("check", "job:hang", hook("PreSync"), cleanup("HookFailed"))
	a := s.app("web").render(check, configMap("web", ""))
	a.begin().waits("check")
	a.crash()
	s.member.Kubelet.Override(s.ns, "job:hang", kubelet.Crash)
	e2e.Eventually(t, "the hook has failed", func() error {
		if conditions := s.field(check, "status.conditions"); !strings.Contains(conditions, "type:Failed") {
			return errors.New(conditions)
		}
		return nil
	})
	a.op.Terminate = true
	a.fails("terminated")
	s.awaitGone(check)
}

func TestAKeptHookAndACopyOfAMarkAreNeverPruned(t *testing.T) {
	s := newSite(t)
	config := configMap("cloud", "a: one", "helm.sh/hook: 'pre-install,pre-upgrade'", "helm.sh/resource-policy: keep")
	a := s.app("web").sync(config, configMap("web", ""))
	s.edit("the-charts-job", config, `{"metadata": {"annotations": null}, "data": {"found": "x"}}`)
	original, duplicate := s.live(configMap("web", "")), s.identify(configMap("copy", ""))
	duplicate.SetLabels(original.GetLabels())
	duplicate.SetAnnotations(original.GetAnnotations())
	e2e.Must(t, s.member.Client.Create(t.Context(), duplicate))

	a.staysSynced()
	a.sync(config, configMap("web", "")).sync(config, configMap("web", ""))
	s.wantField(config, "data.found", "x")
	a.beginDeletion().succeeds()
	s.wantPresent(config, configMap("copy", ""))
}

func TestDeletionRunsItsHooksAroundReverseWaves(t *testing.T) {
	s := newSite(t)
	own := func(manifest string) string { return in("${NS}-own", manifest) }
	kept := configMap("kept", "", "helm.sh/resource-policy: keep")
	a := s.app("web").sync(namespace("${NS}-own"), own(deployment("web", "image: web:1", wave(1))), own(configMap("web", "")),
		kept, configMap("spared", "", options("Delete=false")), crd(sized), widget("w", "size: 1", options("PrunePropagationPolicy=background")), job("migrate", "job:1", hook("PreSync")),
		own(job("before", "job:1", hook("PreDelete"))), own(job("after", "job:1", "helm.sh/hook: post-delete")))
	start := time.Now()
	a.beginDeletion().waits("Namespace ${NS}-own to go")
	s.wantOrder(start, "patch jobs/before", "delete deployments/web", "delete widgets/w", "delete configmaps/web", "patch jobs/after", "delete namespaces/${NS}-own")
	if progress := a.succeeds(); len(progress.Inventory) > 0 {
		t.Fatalf("inventory: %+v", progress.Inventory)
	}
	s.wantRuns(map[string]int{"before": 1, "after": 1})
	s.wantPresent(kept, configMap("spared", ""), crd(""))
	s.awaitGone(job("migrate", ""))
}

func TestAFailedPreDeleteHookDeletesNothing(t *testing.T) {
	s := newSite(t)
	a := s.app("web").sync(configMap("web", ""), job("backup", "backup:crash", hook("PreDelete")))
	a.beginDeletion().fails("PreDelete hook Job.batch ${NS}/backup")
	s.wantPresent(configMap("web", ""))
}
