package incident_test

import (
	"strings"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
)

func TestThePreviewOfAResumeKnowsACommitThatNoPollHasSeen(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev")
	e.Start(1, "--poll-interval=1h")
	commit := e.Commit(settings)
	e.Apply(fleetSet("shop", "") + "---" + fleetApp("lone", ""))
	e.AwaitRollout("shop", commit)
	awaitReady(e, "lone")
	for scope, next := range map[string]string{"cluster dev": "v2", "fleet": "v3"} {
		command := func(verb string, flags ...string) string {
			return e.CLI(append(strings.Fields(verb+" "+scope), flags...)...)
		}
		command("suspend", "--reason", "fire")
		awaitReason(e, "lone", v1alpha1.ReasonWritesSuspended)
		awaitReason(e, "shop-dev", v1alpha1.ReasonWritesSuspended)
		e.Commit(version(next))
		e2e.WantText(t, command("resume", "--yes"), "would start on 1 app at once", "ConfigMap "+e.Namespace+"/lone would")
		awaitVersion(e, "dev", "lone", next)
		awaitVersion(e, "dev", "shop-dev", next)
		awaitReady(e, "lone", "shop-dev")
	}
}
