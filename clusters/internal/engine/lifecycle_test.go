package engine_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/test/e2e"
)

func helmHook(events string) string { return "helm.sh/hook: '" + events + "'" }

func at(event v1alpha1.HelmEvent) func(*clusters.Operation) {
	return func(op *clusters.Operation) { op.Event = event }
}

// runningPod waits until a pod of the Job runs.
func (s *site) runningPod(job string) *corev1.Pod {
	s.t.Helper()
	var pods corev1.PodList
	e2e.Eventually(s.t, "a pod of "+job+" runs", func() error {
		e2e.Must(s.t, s.member.Client.List(s.t.Context(), &pods, client.InNamespace(s.ns), client.MatchingLabels{"job-name": job}))
		if len(pods.Items) != 1 || pods.Items[0].Status.Phase != corev1.PodRunning {
			return errors.New("not yet")
		}
		return nil
	})
	return &pods.Items[0]
}

func TestEachHelmEventRunsItsOwnHooks(t *testing.T) {
	s := newSite(t)
	key := secret("key", "a: b", helmHook("pre-install"))
	a := s.app("web").render(key, configMap("web", ""), job("seed", "job:1", helmHook("post-install")),
		job("twin", "for:install", helmHook("pre-install")), job("twin", "for:upgrade", helmHook("pre-upgrade")),
		job("migrate", "job:1", helmHook("pre-upgrade")), job("undo", "job:1", helmHook("pre-rollback")), job("always", "job:1", hook("PreSync")))
	if event := a.begin().succeeds().Event; event != v1alpha1.HelmInstall {
		t.Fatalf("the first sync is an %s", event)
	}
	s.wantRuns(map[string]int{"seed": 1, "twin": 1, "migrate": 0, "undo": 0, "always": 1})
	e2e.WantText(t, s.field(job("twin", ""), "spec.template.spec.containers"), "for:install")
	uid := s.field(key, "metadata.uid")

	a.begin(at(v1alpha1.HelmUpgrade)).succeeds()
	s.wantRuns(map[string]int{"seed": 1, "twin": 2, "migrate": 1, "undo": 0, "always": 2})
	a.begin(at(v1alpha1.HelmRollback)).succeeds()
	s.wantRuns(map[string]int{"seed": 1, "twin": 2, "migrate": 1, "undo": 1, "always": 3})
	s.wantField(key, "metadata.uid", uid)
}

func TestAnAppThatAnotherToolInstalledIsUpgraded(t *testing.T) {
	s := newSite(t)
	s.create("helm", configMap("web", "a: old"))
	s.app("web").sync(configMap("web", "a: new"), configMap("added", ""), job("seed", "job:1", helmHook("pre-install")), job("migrate", "job:1", helmHook("pre-upgrade")))
	s.wantRuns(map[string]int{"seed": 0, "migrate": 1})
}

func TestARunningHookThatThePlanNoLongerHoldsIsSeenToItsEnd(t *testing.T) {
	s := newSite(t)
	seed := job("seed", "seed:hang", helmHook("pre-install"))
	a := s.app("web").render(seed, configMap("web", ""))
	a.begin().waits("seed")
	a.op.Event = v1alpha1.HelmUpgrade
	a.waits("seed")
	s.member.Kubelet.Override(s.ns, "seed:hang", "ready")
	a.succeeds()
	s.wantField(seed, "metadata.finalizers", "<nil>")
	s.wantRuns(map[string]int{"seed": 1})
}

func TestABoundClaimThatIsAHookIsNeverDeleted(t *testing.T) {
	s := newSite(t)
	claim := object("v1", "PersistentVolumeClaim", "data", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}",
		[]string{helmHook("pre-install,pre-upgrade")})
	a := s.app("web").sync(claim, configMap("web", ""))
	s.edit("binder", claim, `{"spec": {"volumeName": "disk"}}`)
	uid := s.field(claim, "metadata.uid")
	a.sync(claim, configMap("web", ""))
	a.sync(strings.Replace(claim, "annotations: {", "annotations: {helm.sh/hook-delete-policy: 'before-hook-creation,hook-succeeded', ", 1), configMap("web", ""))
	s.wantPresent(claim)
	s.wantField(claim, "metadata.uid", uid)
}

func TestASupersededOperationDeletesOnlyTheHooksThatHaveNotBegun(t *testing.T) {
	s := newSite(t)
	migrate, stuck := job("migrate", "migrate:hang", hook("PreSync"), cleanup("HookSucceeded")), job("stuck", "job:missing", hook("PreSync"))
	a := s.app("web").render(migrate, stuck, configMap("web", ""))
	a.begin().waits("PreSync hook")
	s.runningPod("migrate")
	a.crash()
	a.Objects, a.op.Terminate, a.op.Begun = nil, true, clusters.AwaitHooks
	e2e.Eventually(t, "the hook without an image has made way", func() error {
		if progress := a.pass(); progress.Phase != v1alpha1.OperationTerminating || s.live(stuck) != nil {
			return errors.New(progress.Message)
		}
		return nil
	})
	a.until(v1alpha1.OperationTerminating, "Job.batch ${NS}/migrate to finish")
	s.wantPresent(migrate)
	s.member.Kubelet.Override(s.ns, "migrate:hang", "ready")
	if got := a.fails("terminated").Results[0]; got.Name != "migrate" || got.HookPhase != v1alpha1.OperationSucceeded {
		t.Fatalf("result: %+v", got)
	}
	s.awaitGone(migrate, configMap("web", ""))
}

func TestATerminatedOperationEndsOnlyOnceItsPodsHave(t *testing.T) {
	s := newSite(t)
	// A pod on a node is deleted gracefully, and no kubelet ends it here.
	migrate := strings.Replace(job("migrate", "job:hang", hook("PreSync")), "restartPolicy", "nodeName: node, restartPolicy", 1)
	a := s.app("web").render(migrate)
	a.begin().waits("migrate")
	pod := s.runningPod("migrate")
	a.op.Terminate = true
	a.until(v1alpha1.OperationTerminating, "pod "+pod.Name, "to stop")
	s.awaitGone(migrate)
	a.crash()
	a.until(v1alpha1.OperationTerminating, "pod "+pod.Name, "to stop")
	e2e.Must(t, s.member.Client.Delete(t.Context(), pod, client.GracePeriodSeconds(0)))
	a.fails("terminated")
}

func TestAPassiveHookThatACrashKeptOffTheRecordIsCleanedUp(t *testing.T) {
	s := newSite(t)
	key := secret("key", "a: b", hook("PreSync"), wave(-1), cleanup("HookFailed"))
	a := s.app("web").render(key, configMap("web", "")).begin()
	store := a.op.Checkpoint
	a.op.Checkpoint = func(ctx context.Context, progress clusters.Progress) error {
		if s.live(key) != nil {
			return errors.New("died")
		}
		return store(ctx, progress)
	}
	if _, err := s.cluster.Sync(t.Context(), a.App, a.op); err == nil {
		t.Fatal("no checkpoint followed the hook")
	}
	a.crash()
	a.Objects, a.op.Terminate, a.op.Checkpoint = nil, true, store
	a.fails("terminated")
	s.awaitGone(key)
}

func TestAHookThatIsCreatedLateLosesItsFinalizer(t *testing.T) {
	s := newSite(t)
	migrate := job("migrate", "job:hang", hook("PreSync"))
	a := s.app("web").render(migrate)
	a.begin().waits("migrate")
	s.runningPod("migrate")
	e2e.Must(t, s.cluster.ReleaseLateHooks(t.Context(), a.App, a.op.ID))
	s.wantField(migrate, "metadata.finalizers", "["+v1alpha1.FinalizerHook+"]")

	// To the next operation it is a hook of which no record tells.
	e2e.Must(t, s.cluster.ReleaseLateHooks(t.Context(), a.App, a.begin().op.ID))
	s.wantField(migrate, "metadata.finalizers", "<nil>")
	a.waits("the last run of hook Job.batch ${NS}/migrate")
	s.wantRuns(map[string]int{"migrate": 1})
}

func TestOnlyWhatCanPassByItselfIsTransient(t *testing.T) {
	s := newSite(t)
	s.create("admin", object("v1", "ResourceQuota", "quota", "spec: {hard: {secrets: '0'}}", nil))
	for name, c := range map[string]struct {
		manifest string
		want     v1alpha1.TransientCause
	}{
		"kind":      {widget("w", ""), v1alpha1.CauseKind},
		"namespace": {in("${NS}-later", configMap("a", "")), v1alpha1.CauseDependency},
		"quota":     {secret("a", "a: b"), v1alpha1.CauseQuota},
		"invalid":   {deployment("web", "image: ''"), ""},
		"typo":      {deployment("web", "imagee: web"), ""},
		"hook":      {job("migrate", "job:crash", hook("PreSync")), ""},
	} {
		if name == "quota" {
			quota := &corev1.ResourceQuota{}
			e2e.Must(t, s.member.Client.Get(t.Context(), client.ObjectKey{Namespace: s.ns, Name: "quota"}, quota))
			quota.Status = corev1.ResourceQuotaStatus{Hard: quota.Spec.Hard, Used: quota.Spec.Hard}
			e2e.Must(t, s.member.Client.Status().Update(t.Context(), quota))
		}
		a := s.app(name).render(c.manifest, configMap("alarm-"+name, "", hook("SyncFail")))
		progress := a.begin(func(op *clusters.Operation) { op.RetryTransient = true }).fails()
		alarmed := s.live(configMap("alarm-"+name, "")) != nil
		if got := progress.Results[0].Transient; got != c.want || progress.Transient != (c.want != "") || alarmed == progress.Transient {
			t.Errorf("%s: cause %q, transient %t, SyncFail hook %t: %s", name, got, progress.Transient, alarmed, progress.Message)
		}
	}
}

// stalling holds back the events of watches for as long as it is set.
type stalling struct {
	http.ResponseWriter
	ctx     context.Context
	stalled *atomic.Bool
}

func (w stalling) Write(data []byte) (int, error) {
	for w.stalled.Load() && w.ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
	return w.ResponseWriter.Write(data)
}

func (w stalling) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func TestARollbackBelievesTheServerAndNotALaggingCache(t *testing.T) {
	s := newSite(t)
	var stalled, loseAnswer atomic.Bool
	front := s.member.Intercept(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		switch {
		case r.URL.Query().Get("watch") == "true":
			cluster.ServeHTTP(stalling{w, r.Context(), &stalled}, r)
		case r.Method == http.MethodPatch && loseAnswer.Load():
			cluster.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusBadGateway)
		default:
			cluster.ServeHTTP(w, r)
		}
	})
	t.Cleanup(front.Close)
	s.config.Host = front.URL
	s.failOver()
	good := configMap("web", "a: good")
	a := s.app("web").sync(good)

	stalled.Store(true)
	loseAnswer.Store(true)
	a.render(configMap("web", "a: bad")).begin().pass()
	s.wantField(good, "data.a", "bad")
	loseAnswer.Store(false)
	a.render(good).reads(v1alpha1.SyncSynced)
	a.begin(func(op *clusters.Operation) { op.Verify = true }).succeeds()
	s.wantField(good, "data.a", "good")

	// So does a comparison for an owner that does not know of the operation at all.
	loseAnswer.Store(true)
	a.render(configMap("web", "a: bad")).begin().pass()
	a.render(good).reads(v1alpha1.SyncSynced)
	e2e.Must(t, s.cluster.CatchUp(t.Context(), a.App))
	a.reads(v1alpha1.SyncOutOfSync, "data.a")
}

func TestAnAppThatReturnsToItsWaitingDataIsInstalled(t *testing.T) {
	s := newSite(t)
	chart := []string{database("Retain"), secret("password", "a: b"), job("migrate", "job:1", helmHook("pre-upgrade"))}
	a := s.app("web").sync(chart...)
	s.create("someone", boundClaim("data-db-0"))
	a.Removed = true
	a.beginDeletion().waits("confirmation", "password")
	s.awaitGone(database("Retain"))
	if event := s.app("web").render(chart...).begin().succeeds().Event; event != v1alpha1.HelmInstall {
		t.Fatalf("with no database to migrate, the sync is an %s", event)
	}
	s.wantRuns(map[string]int{"migrate": 0})
}
