package gates_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestASetsStatusHoldsNoValueOfAPluginGenerator(t *testing.T) {
	s := newShop(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"output": {"parameters": [{"app": "prod-1", "cluster": "prod", "region": "1", "password": "swordfish"}]}}`)
	}))
	t.Cleanup(server.Close)
	s.Apply(fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: tenants}, data: {baseUrl: %q, token: "$tenants:token"}}
---
{apiVersion: v1, kind: Secret, metadata: {name: tenants}, stringData: {token: abc}}`, server.URL))
	s.generator = "{plugin: {configMapRef: {name: tenants}}}"
	apply := func(helm string) {
		s.Apply(strings.Replace(s.manifest(), "valuesObject: {zeta: 1, alpha: 2}", helm, 1))
	}
	shows := func(text string) {
		t.Helper()
		s.AwaitSet(s.name, "shows "+text, func(set *v1alpha1.FleetSet) bool {
			status, err := json.Marshal(set.Status)
			if e2e.Must(t, err); strings.Contains(string(status), "swordfish") {
				t.Fatalf("the status is %s", status)
			}
			return strings.Contains(string(status), text)
		})
	}
	login := func(value string) gitserver.Files {
		return gitserver.Files{"chart/values.yaml": "version: v1", "chart/templates/login.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: login}\ndata:\n  login: " + value}
	}
	const parameter = `parameters: [{name: password, value: "{{password}}"}]`
	s.Start(1)
	commit := s.Commit(login("nobody"))
	apply(parameter)
	s.AwaitRollout(s.name, commit)

	s.prod = "approval: true"
	apply(parameter)
	s.AwaitSet(s.name, "has read its spec", func(set *v1alpha1.FleetSet) bool { return set.Status.ObservedGeneration == set.Generation })
	commit = s.Commit(login("{{ .Values.password }}"))
	s.RefreshSet(s.name)
	shows("********")
	e2e.WantText(t, words(s.Run("rollout", "diff", "shop", "--step", "prod").Stdout), "- nobody + ********")

	s.CLI("rollout", "approve", "shop", "--step", "prod")
	s.AwaitRollout(s.name, commit)

	// The app still runs the value when its set no longer asks the plugin.
	plugin := s.generator
	s.generator = "{list: {elements: [{app: prod-1, cluster: prod, region: '1', password: withdrawn}]}}"
	apply(parameter)
	shows("withdrawn")

	s.generator = plugin
	apply(`valueFiles: ["{{password}}.yaml"]`)
	shows("chart/***.yaml does not exist")
}
