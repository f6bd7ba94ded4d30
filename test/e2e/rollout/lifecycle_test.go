package rollout_test

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func (f fleet) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: f.Namespace, Name: name}
}

func TestAClosedStepHealsToItsOldRelease(t *testing.T) {
	f := newFleet(t, steps...)
	f.begin(rollingSet)
	f.awaitWaiting(f.push("web:v2-crash"), "web-dev", "CrashLoopBackOff")
	prod := f.Member("prod")
	healed := func() {
		t.Helper()
		e2e.Await(f.Env, prod, "web", "is repaired", func(c *corev1.ConfigMap) bool { return c.Data["image"] == "web:v1" })
		f.awaitImage("prod", "web:v1")
	}

	f.Patch(prod, "web", &corev1.ConfigMap{}, `{"data": {"image": "by hand"}}`)
	f.Patch(prod, "web", &appsv1.Deployment{}, `{"spec": {"template": {"spec": {"containers": [{"name": "web", "image": "web:hand"}]}}}}`)
	healed()

	// A new replica has only the hub to tell it which release prod is on.
	e2e.Must(t, f.Replicas[0].Stop())
	e2e.Must(t, prod.Client.Delete(t.Context(), &corev1.ConfigMap{ObjectMeta: f.named("web")}))
	f.Start(1)
	healed()

	f.mustNotHaveGot("web:v2-crash", "staging", "prod")
	f.finish(f.push("web:v3"), "web:v3")
}

func TestACommitThatTheAppsDoNotReadWritesNothing(t *testing.T) {
	f := newFleet(t, steps...)
	f.begin(rollingSet)
	var before v1alpha1.FleetSet
	e2e.Must(t, f.Get(f.Hub, "web", &before))

	start := time.Now()
	commit := f.Commit(gitserver.Files{"README.md": "The web service.\n"})
	f.RefreshSet("web")
	if after := f.AwaitRollout("web", commit); after.Status.Release != before.Status.Release {
		t.Errorf("the release changed from %s to %s", before.Status.Release, after.Status.Release)
	}
	f.mustNotHaveWritten(start)
}

func (f fleet) mustNotHaveWritten(since time.Time) {
	f.T.Helper()
	for member := range f.Members {
		if writes := f.Requests(member).Since(since).Writes(); len(writes) > 0 {
			f.T.Errorf("%s was written to:\n%s", member, writes)
		}
	}
}

func TestPruningWaitsForItsStep(t *testing.T) {
	f := newFleet(t, steps...)
	f.Commit(gitserver.Files{"web/legacy.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: legacy}\n"})
	f.begin(rollingSet)

	release := f.hold("staging", "web:v2")
	commit, err := f.Repo.Apply(gitserver.Change{Files: version("web:v2"), Remove: []string{"web/legacy.yaml"}})
	e2e.Must(t, err)
	f.RefreshSet("web")
	f.AwaitGone(f.Member("dev"), "legacy", &corev1.ConfigMap{})
	f.awaitWaiting(commit, "web-staging")
	e2e.Must(t, f.Get(f.Member("prod"), "legacy", &corev1.ConfigMap{}))

	release()
	f.finish(commit, "web:v2")
	for name, member := range f.Members {
		if err := f.Get(member, "legacy", &corev1.ConfigMap{}); !apierrors.IsNotFound(err) {
			t.Errorf("the pruned object is still on %s: %v", name, err)
		}
	}
}

func (f fleet) deleteSet() {
	f.T.Helper()
	e2e.Must(f.T, f.Hub.Client.Delete(f.T.Context(), &v1alpha1.FleetSet{ObjectMeta: f.named("web")}))
	f.AwaitGone(f.Hub, "web", &v1alpha1.FleetSet{})
	for member := range f.Members {
		f.AwaitGone(f.Hub, "web-"+member, &v1alpha1.FleetApp{})
	}
}

func TestDeletingASetDeletesWhatItAppliedAndNothingElse(t *testing.T) {
	f := newFleet(t, steps...)
	f.begin(rollingSet)
	e2e.Must(t, f.Member("prod").Client.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: f.named("by-hand")}))

	f.deleteSet()
	for name, member := range f.Members {
		for _, kind := range []client.Object{&corev1.ConfigMap{}, &appsv1.Deployment{}} {
			if err := f.Get(member, "web", kind); !apierrors.IsNotFound(err) {
				t.Errorf("the %T on %s outlived its app: %v", kind, name, err)
			}
		}
	}
	e2e.Must(t, f.Get(f.Member("prod"), "by-hand", &corev1.ConfigMap{}))
}
