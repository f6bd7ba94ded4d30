package incident_test

import (
	"testing"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
)

func TestARestoredHubBringsBackNothingThatWasLeftBehindAndDeleted(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev", "prod")
	replica := e.Start(1)[0]
	e.Commit(settings)
	e.Apply(fleetApp("shop", ""))
	awaitReady(e, "shop")
	var backup, app v1alpha1.FleetApp
	e2e.Must(t, e.Get(e.Hub, "shop", &backup))

	e.Patch(e.Hub, "shop", &app, `{"spec": {"destination": {"name": "prod"}}}`)
	awaitReady(e, "shop")
	e.CLI("app", "confirm", "shop", "--left-behind", "--yes")
	e.AwaitApp("shop", "has left nothing", func(app *v1alpha1.FleetApp) bool { return len(app.Status.LeftBehind) == 0 })

	e2e.Must(t, replica.Stop())
	since := time.Now()
	e.Patch(e.Hub, "shop", &app, `{"spec": {"destination": {"name": "dev"}}}`)
	e2e.Must(t, e.Get(e.Hub, "shop", &app))
	app.Status = backup.Status
	e2e.Must(t, e.Hub.Client.Status().Update(t.Context(), &app))
	e2e.Must(t, replica.Start(t.Context()))
	e2e.WantText(t, awaitReason(e, "shop", v1alpha1.ReasonOvertaken), "was deleted")
	e2e.WantNone(t, "write", writesSince(e, since))
}
