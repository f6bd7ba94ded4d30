package sync_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestAnAppWhoseInventoryCannotBeReadIsUnknownAndKeepsIt(t *testing.T) {
	e := start(t)
	commit := e.Commit(gitserver.Files{"shop/a.yaml": configMap("a", "1")})
	e.Apply(fleetApp("shop", automated))
	app := awaitReady(e, "shop", commit)
	patch := func(status string) {
		e2e.Must(t, e.Hub.Client.Status().Patch(t.Context(), app, client.RawPatch(types.MergePatchType, []byte(`{"status": `+status+`}`))))
	}

	patch(`{"inventory": null, "packed": {"format": 99, "data": "a2VwdA=="}}`)
	status := awaitCause(e, "shop", v1alpha1.ReasonStateUnknown, "status.packed has format 99", "upgrade flotilla").Status
	if status.Health.Status != v1alpha1.HealthUnknown || status.Sync.Status != v1alpha1.SyncUnknown || status.Packed == nil || string(status.Packed.Data) != "kept" {
		t.Errorf("the status is %+v", status)
	}

	// With no cluster it has no owner to say so.
	moveTo := func(cluster string) {
		e2e.Must(t, e.Hub.Client.Patch(t.Context(), app, client.RawPatch(types.MergePatchType, []byte(`{"spec": {"destination": {"name": "`+cluster+`"}}}`))))
	}
	moveTo("nowhere")
	patch(`{"health": {"status": "Healthy"}}`)
	e.AwaitApp("shop", "is Unknown for lack of a cluster, and keeps its list", func(app *v1alpha1.FleetApp) bool {
		status := app.Status
		return v1alpha1.Readiness(status.Conditions).Reason == v1alpha1.ReasonUnknownCluster && status.Health.Status == v1alpha1.HealthUnknown && status.Packed != nil && string(status.Packed.Data) == "kept"
	})
	moveTo("dev")
	awaitCause(e, "shop", v1alpha1.ReasonStateUnknown, "status.packed has format 99")

	patch(`{"packed": null}`)
	e.CLI("app", "sync", "shop")
	awaitReady(e, "shop", commit)
}
