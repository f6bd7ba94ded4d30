package generator

import (
	"fmt"
	"io"
	"net/http"
	"testing"
)

func TestPlugin(t *testing.T) {
	answers := map[string]string{
		`{"applicationSetName":"set","input":{"parameters":{"env":"dev","sizes":[1]}}}`: `{"output": {"parameters": [{"app": "a", "db": {"port": 1}}, {"app": "b", "db": {"port": 2}}]}}`,
		`{"applicationSetName":"set","input":{"parameters":{"env":"none"}}}`:            `{"output": {"parameters": []}}`,
		`{"applicationSetName":"set","input":{}}`:                                       `{"error": "the database is down"}`,
	}
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Method != http.MethodPost || r.URL.Path != "/api/v1/getparams.execute" || r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusForbidden)
		}
		fmt.Fprint(w, answers[string(body)])
	}))
	in := Inputs{Objects: objectsOf(t, fmt.Sprintf(`%s---
{apiVersion: v1, kind: Secret, metadata: {name: argocd-secret}, stringData: {plugin.token: %s}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: own}, data: {baseUrl: %[3]q, token: "$scm:token", requestTimeout: "90"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: shared}, data: {baseUrl: "%[3]s/", token: "$plugin.token"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: literal}, data: {baseUrl: %[3]q, token: abc}}
`, tokenSecret, token, url))}
	plugin := func(configMap, rest string) string {
		return "{plugin: {configMapRef: {name: " + configMap + "}, " + rest + "}}"
	}
	checkAll(t, in, map[string]example{
		"Go template, with input from a matrix": {
			spec: "goTemplate: true\ngenerators: [{matrix: {generators: [{list: {elements: [{e: dev}]}}, " +
				plugin("own", `input: {parameters: {env: "{{.e}}", sizes: [1]}}, values: {v: "{{.app}}!"}`) + "]}}]",
			name: "{{.app}}", show: "{{.db.port}} {{.values.v}} {{.generator.input.parameters.env}}", want: []string{"a 1 a! dev", "b 2 b! dev"},
		},
		"plain syntax, with a token in argocd-secret": {
			spec: "generators: [" + plugin("shared", "input: {parameters: {env: dev, sizes: [1]}}") + "]",
			name: "{{app}}", show: "{{db.port}}", want: []string{"a 1", "b 2"},
		},
		"no apps":                {spec: "generators: [" + plugin("own", "input: {parameters: {env: none}}") + "]", name: "x"},
		"a failure sent as 200":  {spec: "generators: [" + plugin("own", "") + "]", name: "x", wantErr: []string{"no output.parameters"}},
		"an empty answer":        {spec: "generators: [" + plugin("own", "input: {parameters: {env: other}}") + "]", name: "x", wantErr: []string{"not the JSON"}},
		"a token in a ConfigMap": {spec: "generators: [" + plugin("literal", "") + "]", name: "x", wantErr: []string{"$SECRET:KEY"}},
		"no ConfigMap":           {spec: "generators: [" + plugin("gone", "") + "]", name: "x", wantErr: []string{`found no configmaps "gone" in namespace team`}},
	})
}

func TestClusterDecisionResource(t *testing.T) {
	const decision = "---\n{apiVersion: placement.example/v1, kind: Decision, metadata: {name: %s, labels: {team: %s}}, status: %s}\n"
	in := Inputs{Clusters: fleet(), Objects: objectsOf(t,
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {apiVersion: placement.example/v1, kind: decisions, statusListKey: chosen, matchKey: cluster}}\n"+
			fmt.Sprintf(decision, "one", "web", "{chosen: [{cluster: dev, score: 3}, {cluster: unregistered}]}")+
			fmt.Sprintf(decision, "two", "web", "{chosen: [{cluster: prod-eu, score: 5}]}")+
			fmt.Sprintf(decision, "none", "web", "{chosen: []}")+
			fmt.Sprintf(decision, "undecided", "new", "{}")+
			fmt.Sprintf(decision, "other-list", "db", "{picked: []}")+
			fmt.Sprintf(decision, "other-key", "db", "{chosen: [{name: dev}]}"))}
	spec := func(settings string) string {
		return "generators: [{clusterDecisionResource: {configMapRef: c, " + settings + "}}]"
	}
	checkAll(t, in, map[string]example{
		"by name": {
			spec: spec("name: one, values: {v: x}"), name: "{{name}}", show: "{{server}} {{cluster}} {{score}} {{values.v}}", want: []string{"dev https://dev dev 3 x"},
		},
		"by labels":    {spec: spec("labelSelector: {matchLabels: {team: web}}"), name: "{{name}}", want: []string{"dev", "prod-eu"}},
		"by neither":   {spec: spec(""), name: "x", wantErr: []string{"exactly one of name and labelSelector"}},
		"no object":    {spec: spec("name: gone"), name: "x", wantErr: []string{`found no decisions.placement.example "gone"`}},
		"no status":    {spec: spec("name: undecided"), name: "x", wantErr: []string{"decisions undecided has no status yet"}},
		"no such list": {spec: spec("name: other-list"), name: "x", wantErr: []string{"status.chosen is no list"}},
		"no such key":  {spec: spec("name: other-key"), name: "x", wantErr: []string{"status.chosen[0] has no cluster"}},
	})
}
