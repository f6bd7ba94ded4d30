package tenants_test

import (
	"fmt"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestALookupHasTheRightsOfItsApp(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev")
	e.Start(1)
	a, other := newTeam(e, "a"), newTeam(e, "other")
	a.define(`destinationServiceAccounts: [{server: "*", namespace: "${NAMESPACE}", defaultServiceAccount: deployer}]`)
	account := "system:serviceaccount:" + a.Namespace + ":deployer"
	dev := e.Member("dev")
	e2e.Must(t, dev.Apply(t.Context(), a.Namespace, role(account, `[{apiGroups: [""], resources: [configmaps], verbs: ["*"]}]`)))
	e2e.Must(t, dev.Apply(t.Context(), a.Namespace, configMap("source", "ours")))
	e2e.Must(t, dev.Apply(t.Context(), other.Namespace, configMap("source", "theirs")))

	cases := map[string]struct{ arguments, refusal string }{
		"own":        {`"ConfigMap" .Release.Namespace "source"`, ""},
		"elsewhere":  {`"ConfigMap" "` + other.Namespace + `" "source"`, "does not allow namespace " + other.Namespace},
		"everywhere": {`"ConfigMap" "" ""`, "does not allow namespace *"},
		"cluster":    {`"Node" "" ""`, "does not allow this Node"},
		"account":    {`"Secret" .Release.Namespace "absent"`, fmt.Sprintf("User %q cannot", account)},
	}
	files := gitserver.Files{}
	for name, c := range cases {
		files[name+"/Chart.yaml"] = "{apiVersion: v2, name: web, version: 1.0.0}"
		files[name+"/templates/a.yaml"] = fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {v: {{ lookup "v1" %s | dig "data" "v" "none" }} }}`, name, c.arguments)
	}
	a.Commit(files)
	for name := range cases {
		a.Apply(a.app(name))
	}
	awaitValue(a.Env, "dev", "own", "ours")
	for name, c := range cases {
		if c.refusal != "" {
			awaitReason(a.Env, name, v1alpha1.ReasonRenderFailed, c.refusal)
			wantAbsent(a.Env, "dev", name)
		}
	}
}
