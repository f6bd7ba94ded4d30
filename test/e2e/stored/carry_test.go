package stored_test

import (
	"bytes"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

// wantToCarryOn starts the replica on what TestRecord left, and finishes what was under way.
func (w *world) wantToCarryOn(stored []*unstructured.Unstructured) {
	e2e.Must(w.T, w.replica.Start(w.T.Context()))
	w.wantTakenOverAsItWas(stored)
	w.wantHealingFromTheKeptRender()
	w.wantTheHookAdopted(as[v1alpha1.FleetApp](w.T, stored, "migrating"))
	words := w.generatedWords()
	w.wantTheRolloutAndItsHistory(as[v1alpha1.FleetSet](w.T, stored, "shop"))
	if now := w.generatedWords(); now != words || now[0] == now[1] {
		w.T.Errorf("the generated values were %q, and are %q after a release and a rollback", words, now)
	}
	for _, name := range []string{"flotilla-identity", "flotilla-gossip"} {
		var now corev1.Secret
		e2e.Must(w.T, w.Get(w.Hub, name, &now))
		if !reflect.DeepEqual(now.Data, as[corev1.Secret](w.T, stored, name).Data) {
			w.T.Errorf("the Secret %s has changed", name)
		}
	}
}

func (w *world) wantTakenOverAsItWas(stored []*unstructured.Unstructured) {
	cluster, set := as[v1alpha1.FleetCluster](w.T, stored, "member"), as[v1alpha1.FleetSet](w.T, stored, "shop")
	w.AwaitCluster("member", "is claimed anew and checked", func(c *v1alpha1.FleetCluster) bool {
		return c.Status.Epoch > cluster.Status.Epoch && c.Status.CheckedEpoch == c.Status.Epoch
	})
	refresh := w.RefreshSet("shop")
	now := w.AwaitSet("shop", "has read its sources, and waits as before", func(s *v1alpha1.FleetSet) bool {
		return s.Status.ObservedRefresh == refresh && waitsForApproval(s)
	})
	if now.Status.LatestRelease != set.Status.LatestRelease || !reflect.DeepEqual(now.Status.History, set.Status.History) {
		w.T.Errorf("the history was %+v, and is %+v", set.Status.History, now.Status.History)
	}
	w.awaitReason("shop-dev", v1alpha1.ReasonAppReady)
	w.awaitReason("shop-prod", v1alpha1.ReasonAppReady)
	w.AwaitApp("frozen", "is still suspended", isSuspended)
	for _, name := range []string{"shop-dev", "shop-prod", "migrating", "frozen"} {
		var app v1alpha1.FleetApp
		e2e.Must(w.T, w.Get(w.Hub, name, &app))
		was := as[v1alpha1.FleetApp](w.T, stored, name)
		if app.Generation != was.Generation || app.Status.OperationState.ID != was.Status.OperationState.ID || app.Status.Sync.Status != was.Status.Sync.Status ||
			!reflect.DeepEqual(app.Status.History, was.Status.History) {
			w.T.Errorf("%s was at generation %d with\n%+v\nand is at %d with\n%+v", name, was.Generation, was.Status, app.Generation, app.Status)
		}
	}
	w.wantNone("write", w.Requests("member").Writes())
	w.wantNone("list, since the cache file has every kind", w.Requests("member").Where(func(r sandbox.Request) bool {
		return r.IsList() && !strings.Contains(r.URI, "flotilla-version-check")
	}))
}

func (w *world) wantHealingFromTheKeptRender() {
	prod := w.onMember("prod")
	var secret corev1.Secret
	e2e.Must(w.T, prod.Get(w.member, "made-up", &secret))
	e2e.Must(w.T, w.member.Client.Delete(w.T.Context(), &secret))
	healed := e2e.Await(prod, w.member, "made-up", "is back", func(s *corev1.Secret) bool { return s.UID != secret.UID })
	if !bytes.Equal(healed.Data["word"], secret.Data["word"]) {
		w.T.Errorf("the Secret held %q, and is back with %q", secret.Data["word"], healed.Data["word"])
	}
	w.wantNone("hook for a repair", w.Requests("member").For("configmaps", "").Writes())
}

// generatedWords returns what the chart has made up for dev and for prod.
func (w *world) generatedWords() (words [2]string) {
	for i, namespace := range []string{"dev", "prod"} {
		var secret corev1.Secret
		e2e.Must(w.T, w.onMember(namespace).Get(w.member, "made-up", &secret))
		words[i] = string(secret.Data["word"])
	}
	return words
}

func (w *world) wantTheHookAdopted(was *v1alpha1.FleetApp) {
	var pods corev1.PodList
	e2e.Must(w.T, w.member.Client.List(w.T.Context(), &pods, client.InNamespace("migrating")))
	if len(pods.Items) != 1 {
		w.T.Fatalf("want the one stored hook, got %d pods", len(pods.Items))
	}
	pods.Items[0].Status.Phase = corev1.PodSucceeded
	e2e.Must(w.T, w.member.Client.Status().Update(w.T.Context(), &pods.Items[0]))
	w.awaitVersion("migrating", "migrated")
	if op := w.awaitReason("migrating", v1alpha1.ReasonAppReady).Status.OperationState; op.ID != was.Status.OperationState.ID {
		w.T.Errorf("the operation %s was under way, and %s has ended", was.Status.OperationState.ID, op.ID)
	}
	w.wantNone("second hook", w.Requests("member").For("pods", "").Writes().Where(func(r sandbox.Request) bool { return r.Code == 201 }))
}

func (w *world) wantTheRolloutAndItsHistory(was *v1alpha1.FleetSet) {
	w.CLI("rollout", "approve", "shop", "--step", "prod", "--release", was.Status.Release)
	w.AwaitRollout("shop", was.Status.Revisions[0].Revision)
	w.awaitVersion("prod", "v3")
	w.onMember("prod").AwaitGone(w.member, "until-v3", &corev1.ServiceAccount{})
	w.wantNone("write to the step that was done", w.Requests("member").In("dev").Writes())

	history := w.CLI("rollout", "history", "shop")
	for _, release := range was.Status.History {
		if !strings.Contains(history, release.Name) {
			w.T.Errorf("the release %s is missing from:\n%s", release.Name, history)
		}
	}
	first := was.Status.History[0]
	w.CLI("rollout", "rollback", "shop", "--to", first.Name, "--reason", "to the first release")
	w.awaitVersion("prod", "v1")
	w.awaitVersion("dev", "v1")
}

func (w *world) wantNone(what string, requests sandbox.Requests) {
	w.T.Helper()
	if len(requests) > 0 {
		w.T.Errorf("there should be no %s:\n%s", what, requests)
	}
}

func isSuspended(app *v1alpha1.FleetApp) bool {
	return meta.IsStatusConditionTrue(app.Status.Conditions, v1alpha1.ConditionSuspended)
}
