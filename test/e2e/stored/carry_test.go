package stored_test

import (
	"bytes"
	"reflect"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

// wantToCarryOn starts the replica on what TestRecord left, and finishes what was under way.
func (f *fixture) wantToCarryOn(stored []*unstructured.Unstructured) {
	if holds(stored, "plugged") {
		f.startPlugin("later")
	}
	if holds(stored, "linked") {
		f.dropHistory("linked")
	}
	started := time.Now()
	e2e.Must(f.T, f.replica.Start(f.T.Context()))
	f.wantTakenOverAsItWas(stored, started)
	f.wantHealingFromTheKeptRender()
	f.wantTheHookAdopted(as[v1alpha1.FleetApp](f.T, stored, "migrating"))
	if holds(stored, "plugged") {
		f.wantHealedWithNoHook("plugged", "recorded")
	}
	if holds(stored, "linked") {
		f.wantTheFileAndTheReleaseRead(as[v1alpha1.FleetSet](f.T, stored, "linked"))
	}
	if holds(stored, "parts") {
		f.wantTheUnchangedAppKnown(stored)
	}
	if holds(stored, "data") {
		f.wantTheDeletionsKnown()
	}
	if holds(stored, receiverName) {
		f.wantTheOutageEnded(stored)
	}
	words := f.generatedWords()
	f.wantTheRolloutAndItsHistory(as[v1alpha1.FleetSet](f.T, stored, "shop"))
	if now := f.generatedWords(); now != words || now[0] == now[1] {
		f.T.Errorf("the generated values were %q, and are %q after a release and a rollback", words, now)
	}
	// The rollback has written the app, with the label that today's build gives it.
	const shard = "flotilla.dev/shard"
	if was := find(f.T, stored, "FleetApp", "shop-dev").GetLabels()[shard]; was != "" {
		f.AwaitApp("shop-dev", "has the stored label "+was, func(app *v1alpha1.FleetApp) bool { return app.Labels[shard] == was })
	}
	for _, name := range []string{"flotilla-identity", "flotilla-gossip"} {
		var now corev1.Secret
		e2e.Must(f.T, f.Get(f.Hub, name, &now))
		if !reflect.DeepEqual(now.Data, as[corev1.Secret](f.T, stored, name).Data) {
			f.T.Errorf("the Secret %s has changed", name)
		}
	}
}

func (f *fixture) wantTakenOverAsItWas(stored []*unstructured.Unstructured, started time.Time) {
	cluster, set := as[v1alpha1.FleetCluster](f.T, stored, "member"), as[v1alpha1.FleetSet](f.T, stored, "shop")
	f.AwaitCluster("member", "is claimed anew and checked", func(c *v1alpha1.FleetCluster) bool {
		return c.Status.Epoch > cluster.Status.Epoch && c.Status.CheckedEpoch == c.Status.Epoch
	})
	refresh := f.RefreshSet("shop")
	now := f.AwaitSet("shop", "has read its sources, and waits as before", func(s *v1alpha1.FleetSet) bool {
		return s.Status.ObservedRefresh == refresh && waitsForApproval(s)
	})
	if now.Status.LatestRelease != set.Status.LatestRelease || !reflect.DeepEqual(now.Status.History, set.Status.History) {
		f.T.Errorf("the history was %+v, and is %+v", set.Status.History, now.Status.History)
	}
	f.awaitReason("shop-dev", v1alpha1.ReasonAppReady)
	f.awaitReason("shop-prod", v1alpha1.ReasonAppReady)
	f.AwaitApp("frozen", "is still suspended", isSuspended)
	for _, name := range []string{"shop-dev", "shop-prod", "migrating", "frozen"} {
		var app v1alpha1.FleetApp
		e2e.Must(f.T, f.Get(f.Hub, name, &app))
		was := as[v1alpha1.FleetApp](f.T, stored, name)
		if app.Generation != was.Generation || app.Status.OperationState.ID != was.Status.OperationState.ID || app.Status.Sync.Status != was.Status.Sync.Status ||
			!reflect.DeepEqual(app.Status.History, was.Status.History) {
			f.T.Errorf("%s was at generation %d with\n%+v\nand is at %d with\n%+v", name, was.Generation, was.Status, app.Generation, app.Status)
		}
	}
	f.wantNone("write", f.Requests("member").Writes())
	f.wantNone("list, since the cache file has every kind", f.Requests("member").Where(func(r sandbox.Request) bool {
		return r.IsList() && !strings.Contains(r.URI, "flotilla-version-check") && !explainsAWait(r, started)
	}))
}

// explainsAWait reports whether a request asks why the stored claim or hook is still pending. A replica does that once it
// has seen them so for five seconds, which a takeover may last on a busy machine. It reads one object or its Events, and no kind.
func explainsAWait(r sandbox.Request, started time.Time) bool {
	events := r.Resource == "events" && strings.Contains(r.URI, "involvedObject.uid%3D")
	pod := r.Resource == "pods" && strings.HasPrefix(r.Name, "migrate-")
	return r.Verb == "list" && r.Received.Sub(started) >= 5*time.Second && (r.Namespace == "data" && events || r.Namespace == "migrating" && (events || pod))
}

// wantTheDeletionsKnown is for the versions that put deletions off, and record them on the member.
func (f *fixture) wantTheDeletionsKnown() {
	f.awaitReason("data", v1alpha1.ReasonAwaitingConfirmation)
	f.CLI("app", "confirm", "data", "--yes")
	f.onMember("data").AwaitGone(f.member, "data", &corev1.PersistentVolumeClaim{})
	// The hub knows of the deletion that the member records, so the app may come back unasked.
	f.Apply(loneApp("deleted"))
	f.awaitVersion("deleted", "back")
}

func (f *fixture) wantHealingFromTheKeptRender() {
	prod := f.onMember("prod")
	var secret corev1.Secret
	e2e.Must(f.T, prod.Get(f.member, "made-up", &secret))
	e2e.Must(f.T, f.member.Client.Delete(f.T.Context(), &secret))
	healed := e2e.Await(prod, f.member, "made-up", "is back", func(s *corev1.Secret) bool { return s.UID != secret.UID })
	if !bytes.Equal(healed.Data["word"], secret.Data["word"]) {
		f.T.Errorf("the Secret held %q, and is back with %q", secret.Data["word"], healed.Data["word"])
	}
	f.wantNone("hook for a repair", f.Requests("member").For("configmaps", "").Writes())
}

// generatedWords returns what the chart has made up for dev and for prod.
func (f *fixture) generatedWords() (words [2]string) {
	for i, namespace := range []string{"dev", "prod"} {
		var secret corev1.Secret
		e2e.Must(f.T, f.onMember(namespace).Get(f.member, "made-up", &secret))
		words[i] = string(secret.Data["word"])
	}
	return words
}

func (f *fixture) wantTheHookAdopted(was *v1alpha1.FleetApp) {
	var pods corev1.PodList
	e2e.Must(f.T, f.member.Client.List(f.T.Context(), &pods, client.InNamespace("migrating")))
	if len(pods.Items) != 1 {
		f.T.Fatalf("want the one stored hook, got %d pods", len(pods.Items))
	}
	pods.Items[0].Status.Phase = corev1.PodSucceeded
	e2e.Must(f.T, f.member.Client.Status().Update(f.T.Context(), &pods.Items[0]))
	f.awaitVersion("migrating", "migrated")
	if op := f.awaitReason("migrating", v1alpha1.ReasonAppReady).Status.OperationState; op.ID != was.Status.OperationState.ID {
		f.T.Errorf("the operation %s was under way, and %s has ended", was.Status.OperationState.ID, op.ID)
	}
	f.wantNone("second hook", f.Requests("member").For("pods", "").Writes().Where(func(r sandbox.Request) bool { return r.Code == 201 }))
}

func (f *fixture) wantTheRolloutAndItsHistory(was *v1alpha1.FleetSet) {
	f.CLI("rollout", "approve", "shop", "--step", "prod", "--release", was.Status.Release)
	f.AwaitRollout("shop", was.Status.Revisions[0].Revision)
	f.awaitVersion("prod", "v3")
	f.onMember("prod").AwaitGone(f.member, "until-v3", &corev1.ServiceAccount{})
	f.wantNone("write to the step that was done", f.Requests("member").In("dev").Writes())

	history := f.CLI("rollout", "history", "shop")
	for _, release := range was.Status.History {
		if !strings.Contains(history, release.Name) {
			f.T.Errorf("the release %s is missing from:\n%s", release.Name, history)
		}
	}
	first := was.Status.History[0]
	f.CLI("rollout", "rollback", "shop", "--to", first.Name, "--reason", "to the first release")
	f.awaitVersion("prod", "v1")
	f.awaitVersion("dev", "v1")
}

func (f *fixture) wantNone(what string, requests sandbox.Requests) {
	f.T.Helper()
	if len(requests) > 0 {
		f.T.Errorf("there should be no %s:\n%s", what, requests)
	}
}

func isSuspended(app *v1alpha1.FleetApp) bool {
	return meta.IsStatusConditionTrue(app.Status.Conditions, v1alpha1.ConditionSuspended)
}
