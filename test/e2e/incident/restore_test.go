package incident_test

import (
	"maps"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// footprint holds the members' ReplicaSets. Any change to a pod template adds one.
type footprint map[types.UID]string

func footprintOf(e *e2e.Env) footprint {
	e.T.Helper()
	f := footprint{}
	for _, member := range e.Members {
		var list appsv1.ReplicaSetList
		e2e.Must(e.T, member.Client.List(e.T.Context(), &list, client.InNamespace(e.Namespace)))
		for i := range list.Items {
			f[list.Items[i].UID] = list.Items[i].Name
		}
	}
	return f
}

// wantUndisturbed checks that nothing was deleted, no hook ran, and no pod was replaced.
func (f footprint) wantUndisturbed(e *e2e.Env, since time.Time) {
	e.T.Helper()
	e2e.WantNone(e.T, "delete", deletes(writesSince(e, since)))
	e2e.WantNone(e.T, "hook", writesSince(e, since).For("jobs", ""))
	if now := footprintOf(e); len(f) == 0 || !maps.Equal(f, now) {
		e.T.Errorf("the ReplicaSets were %v, and are %v", f, now)
	}
}

func TestAHubRestoredFromEtcdHealsNothingBackwards(t *testing.T) {
	t.Parallel()
	e := e2e.NewOn(t, e2e.Own(t, "hub", sandbox.ClusterOptions{Hub: true, OwnEtcd: true}), "dev", "prod")
	replica := e.Start(1)[0]
	e.Commit(settings)
	commit := e.Commit(workload)
	e.Apply(fleetSet("shop", devThenProd("")) + "---" + fleetApp("kept", "version: old") + "---" + fleetApp("undone", "version: old"))
	e.AwaitRollout("shop", commit)
	awaitReady(e, "kept", "undone")
	snapshot, err := e.Hub.Snapshot()
	e2e.Must(t, err)

	e.Commit(gitserver.Files{"chart/templates/added.yaml": "{apiVersion: v1, kind: ServiceAccount, metadata: {name: {{ .Release.Name }} }}"})
	commit = e.Commit(version("v2"))
	e.RefreshSet("shop")
	e.AwaitRollout("shop", commit)
	e.Apply(fleetApp("kept", "version: new") + "---" + fleetApp("undone", "version: new"))
	for _, name := range []string{"kept", "undone"} {
		awaitVersion(e, "dev", name, "new")
		awaitReady(e, name)
	}

	replica.Kill()
	before, since := footprintOf(e), time.Now()
	e2e.Must(t, e.Hub.Restore(t.Context(), snapshot))
	e2e.Must(t, replica.Start(t.Context()))
	for _, name := range []string{"shop-dev", "shop-prod", "kept", "undone"} {
		e2e.WantText(t, awaitReason(e, name, v1alpha1.ReasonOvertaken), "the hub knows only 1", "flotilla recover "+name)
	}
	// A refused request takes the next operation's number, and must not make the marks look known.
	e.Refused("the hub knows only 1", "app", "sync", "kept")
	e.Refused("the hub knows only 1", "app", "sync", "kept")
	e2e.WantNone(t, "write before the decision", writesSince(e, since))

	e.CLI("recover", "shop-dev", "shop-prod", "kept", "--use", "cluster", "--reason", "restored")
	e.AwaitRollout("shop", commit)
	awaitReason(e, "kept", v1alpha1.ReasonKeepingCluster)
	e2e.WantNone(t, "write of the old spec", writesSince(e, since).For("configmaps", "kept"))
	e.Apply(fleetApp("kept", "version: new"))
	awaitReady(e, "kept")
	before.wantUndisturbed(e, since)

	e2e.WantText(t, e.CLI("recover", "--all", "--use", "hub"), "undone")
	awaitVersion(e, "dev", "undone", "old")
	edit(e, "prod", "shop-prod")
	awaitVersion(e, "prod", "shop-prod", "v2")
}

// export is the runbook's: Secrets, sets and apps, without what the hub gave them.
func export(e *e2e.Env) (objects []*unstructured.Unstructured) {
	e.T.Helper()
	for _, kind := range [][2]string{{"v1", "Secret"}, {"flotilla.dev/v1alpha1", "FleetCluster"}, {"flotilla.dev/v1alpha1", "FleetSet"}, {"flotilla.dev/v1alpha1", "FleetApp"}} {
		var list unstructured.UnstructuredList
		list.SetAPIVersion(kind[0])
		list.SetKind(kind[1] + "List")
		e2e.Must(e.T, e.Hub.Client.List(e.T.Context(), &list, client.InNamespace(e.Namespace)))
		for i := range list.Items {
			object := &list.Items[i]
			delete(object.Object, "status")
			for _, field := range []string{"uid", "resourceVersion", "ownerReferences", "managedFields"} {
				unstructured.RemoveNestedField(object.Object, "metadata", field)
			}
			objects = append(objects, object)
		}
	}
	return objects
}

// recreate replaces the hub's objects by those of an export, while no replica runs.
func recreate(e *e2e.Env, objects []*unstructured.Unstructured) {
	e.T.Helper()
	e2e.Must(e.T, e.Replicas[0].Stop())
	for _, object := range export(e) {
		dropFinalizers(e, object)
		e2e.Must(e.T, e.Hub.Client.Delete(e.T.Context(), object))
	}
	for _, object := range objects {
		e2e.Must(e.T, e.Hub.Client.Create(e.T.Context(), object.DeepCopy()))
	}
	e2e.Must(e.T, e.Replicas[0].Start(e.T.Context()))
}

func dropFinalizers(e *e2e.Env, object client.Object) {
	e.T.Helper()
	e.Patch(e.Hub, object.GetName(), object, `{"metadata": {"finalizers": null}}`)
}

func TestExportedObjectsTakeOverWhatMatchesAndStopAtWhatIsNewer(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev", "prod")
	e.Start(1)
	e.Commit(settings)
	commit := e.Commit(workload)
	e.Apply(fleetSet("shop", devThenProd("")) + "---" + fleetApp("lone", "version: old"))
	e.AwaitRollout("shop", commit)
	awaitReady(e, "lone")
	backup := export(e)
	e.Apply(fleetApp("lone", "version: new"))
	awaitVersion(e, "dev", "lone", "new")
	awaitReady(e, "lone")

	before, since := footprintOf(e), time.Now()
	recreate(e, backup)
	e2e.WantText(t, awaitReason(e, "lone", v1alpha1.ReasonOvertaken), "an earlier app of this name")
	e.AwaitRollout("shop", commit)
	before.wantUndisturbed(e, since)
	e2e.WantNone(t, "write of the old spec", writesSince(e, since).Where(func(r sandbox.Request) bool { return r.Name == "lone" }))
}

func TestTwoHubsNeverFightOverAnObject(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev")
	e.Start(1)
	e.Commit(settings)
	e.Apply(fleetApp("shop", ""))
	awaitReady(e, "shop")

	other := e2e.New(t, "dev")
	other.Start(1)
	other.Apply(e.Expand(fleetApp("shop", "version: theirs")))
	e2e.WantText(t, awaitReason(other, "shop", v1alpha1.ReasonOvertaken), "another hub")
	e2e.WantNone(t, "write", other.Requests("dev").Writes())

	since := time.Now()
	other.CLI("recover", "shop", "--use", "hub", "--reason", "moving over")
	e2e.WantText(t, awaitReason(e, "shop", v1alpha1.ReasonOvertaken), "another hub")
	awaitVersion(e, "dev", "shop", "theirs")
	e2e.WantNone(t, "write of the former hub", writesSince(e, since))

	e.CLI("recover", "shop", "--use", "hub", "--reason", "moving back")
	awaitVersion(e, "dev", "shop", "v1")
	awaitReason(other, "shop", v1alpha1.ReasonOvertaken)
}

func TestUninstallingLeavesEveryWorkload(t *testing.T) {
	t.Parallel()
	hub := e2e.Own(t, "hub", sandbox.ClusterOptions{Hub: true})
	deploy := func() *e2e.Env {
		e := e2e.NewOn(t, hub, "dev")
		e.Start(1)
		commit := e.Commit(settings)
		e.Apply(fleetSet("shop", "") + "---" + fleetApp("lone", ""))
		e.AwaitRollout("shop", commit)
		awaitReady(e, "lone")
		return e
	}
	// The second installation skips the runbook, and still runs when the CRDs go.
	careful, hasty := deploy(), deploy()
	e2e.Must(t, careful.Replicas[0].Stop())
	for _, object := range export(careful) {
		dropFinalizers(careful, object)
	}
	for _, plural := range []string{"fleetsets", "fleetapps"} {
		crd := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"}}
		crd.Name = plural + ".flotilla.dev"
		e2e.Must(t, hub.Client.Delete(t.Context(), crd))
		hasty.AwaitGone(hub, crd.Name, crd)
	}
	for _, e := range []*e2e.Env{careful, hasty} {
		e2e.WantNone(t, "delete", deletes(e.Requests("dev")))
		for _, name := range []string{"shop-dev", "lone"} {
			e2e.Must(t, e.Get(e.Member("dev"), name, &corev1.ConfigMap{}))
		}
	}
}
