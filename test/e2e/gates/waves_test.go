package gates_test

import (
	"strings"
	"testing"

	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestACommitMayMoveADependencyToALaterWave(t *testing.T) {
	e := newEstate(t, "dev")
	e.Start(1)
	commit := func(text, wave string) string {
		return e.change(gitserver.Files{
			"base/a.yaml": noteOf("base", text), "user/a.yaml": noteOf("user", text),
			"root/base.yaml": strings.Replace(clusterSet("base", "base", "targetRevision: main, path: base", ""), "{name: base}", "{name: base, annotations: {argocd.argoproj.io/sync-wave: '"+wave+"'}}", 1),
			"root/user.yaml": strings.Replace(clusterSet("user", "user", "targetRevision: main, path: user", "dependsOn: [base]"), "{name: user}", "{name: user, labels: {text: "+text+"}}", 1),
		})
	}
	first := commit("one", "0")
	e.Apply(hubApp("root", syncsItself))
	e.AwaitRollout("user", first)

	// The parent waits for user before it gives base the annotation that says so.
	second := commit("two", "1")
	e.RefreshApp("root")
	e.awaitNote("dev", "user", "two")
	e.AwaitRollout("base", second)
}
