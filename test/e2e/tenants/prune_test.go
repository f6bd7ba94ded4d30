package tenants_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestATeamsBrokenSetHoldsNoOtherProjectsPrune(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev")
	e.Start(1)
	a, b := newTeam(e, "a"), newTeam(e, "b")
	b.Repo = a.Repo
	a.define()
	b.define()
	a.Commit(gitserver.Files{"web/all.yaml": configMap("stays", "1") + configMap("old", "1")})
	a.Apply(a.app("web"))
	awaitValue(a.Env, "dev", "old", "1")
	b.Apply(b.set("named", "project: b", "project: a") + "---" + b.set("templated", "project: b", `project: "{{name}}"`))
	for _, name := range []string{"named", "templated"} {
		awaitSetMessage(b.Env, name, "project")
	}

	a.Commit(gitserver.Files{"web/all.yaml": configMap("stays", "1")})
	a.RefreshApp("web")
	a.AwaitGone(e.Member("dev"), "old", &corev1.ConfigMap{})
}
