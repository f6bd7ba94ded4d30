package incident_test

import (
	"fmt"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestASetsAppHealsUnderABrokenReleaseAndRollsBackWithHelmsRollbackHooks(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev", "prod")
	e.Start(1)
	e.Commit(settings)
	hooks := gitserver.Files{}
	for _, event := range []string{"pre-install", "pre-upgrade", "pre-rollback"} {
		hooks["chart/templates/"+event+".yaml"] = fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %[1]s, annotations: {helm.sh/hook: %[1]s}}}", event)
	}
	commit := e.Commit(hooks)
	e.Apply(fleetSet("shop", devThenProd("")))
	first := e.AwaitRollout("shop", commit).Status.Release
	commit = e.Commit(version("v2"))
	e.RefreshSet("shop")
	e.AwaitRollout("shop", commit)

	e.Commit(gitserver.Files{"chart/templates/broken.yaml": `{{ fail "broken" }}`})
	e.RefreshSet("shop")
	awaitReason(e, "shop-dev", v1alpha1.ReasonRenderFailed)
	e.Replicas[0].Kill()
	edit(e, "dev", "shop-dev")
	e2e.Must(t, e.Replicas[0].Start(t.Context()))
	awaitVersion(e, "dev", "shop-dev", "v2")

	e.CLI("rollout", "rollback", "shop", "--to", first, "--reason", "to the first release")
	for _, member := range []string{"dev", "prod"} {
		awaitVersion(e, member, "shop-"+member, "v1")
		for _, event := range []string{"pre-install", "pre-upgrade", "pre-rollback"} {
			if runs := e.Requests(member).Writes().For("configmaps", event).Where(func(r sandbox.Request) bool { return r.Code == 201 }); len(runs) != 1 {
				t.Errorf("on %s the %s hook should have run once:\n%s", member, event, runs)
			}
		}
	}
}
