package tenants_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestAPipelineThatMayReadOnlyItsSetsCanWaitForARollout(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev")
	e.Start(1)
	a := newTeam(e, "a")
	a.define()
	commit := a.Commit(gitserver.Files{"web/cm.yaml": configMap("web", "1")})
	a.Apply(a.set("web"))
	a.AwaitRollout("web", commit)

	user := "pipeline-" + a.Namespace
	grant := func(in *e2e.Env, rule string) {
		in.Apply(fmt.Sprintf(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: pipeline}, rules: [%s]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: pipeline}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: pipeline}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: %s}]`, rule, user))
	}
	grant(a.Env, "{apiGroups: [flotilla.dev], resources: [fleetsets], verbs: [get, watch]}")
	grant(e, "{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list]}")
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	e2e.Must(t, sandbox.WriteKubeconfig(kubeconfig, sandbox.Context{Name: "hub", Namespace: a.Namespace, Config: e.Hub.ConfigFor(user)}))
	a.CLI("rollout", "wait", "web", "--revision", commit, "--kubeconfig", kubeconfig)
}
