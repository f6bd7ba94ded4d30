package generator

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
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

func TestNoErrorQuotesWhatAPluginHasAnswered(t *testing.T) {
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"output": {"parameters": [{"app": "shop", "db": {"password": "Swordfish#Marlin"}, "pin": 90210, "long": %q}, {"app": "mail", "pin": 90210}]}}`,
			strings.Repeat("Marlin", 100))
	}))
	in := Inputs{Objects: objectsOf(t, fmt.Sprintf(`%s---
{apiVersion: v1, kind: ConfigMap, metadata: {name: own}, data: {baseUrl: %q, token: "$scm:token"}}`, tokenSecret, url))}
	const plugin = "{plugin: {configMapRef: {name: own}}}"
	const alone = "goTemplate: true\ngenerators: [" + plugin + "]\n"
	secret := regexp.MustCompile(`(?i)swordf|marlin|90210|U3dvcmRmaXNo`)
	for name, c := range map[string]struct{ spec, name, says string }{
		"in a name":           {alone, "web-{{.db.password}}", `"web-***#***" is no valid name`},
		"encoded":             {alone, "{{b64enc .db.password}}", "is no valid name"},
		"cut short":           {alone, "{{.long}}", "is no valid name"},
		"twice":               {alone, "web{{.pin}}", "duplicate app name"},
		"in a failure":        {alone, `{{fail (print "weak:" (upper .db.password) "x")}}`, "weak:***#***"},
		"in a patch":          {alone + `templatePatch: "metadata: {labels: {a: '{{.db.password}}'}}"`, "{{.app}}", "labels: Invalid value"},
		"as a key of a merge": {"generators: [{merge: {mergeKeys: [pin], generators: [" + plugin + ", {list: {elements: []}}]}}]", "x", "parameter sets 1 and 2 have the same merge keys"},
	} {
		_, err := Generate(t.Context(), newSet(t, c.spec, c.name, ""), in)
		if err == nil || secret.MatchString(err.Error()) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: %v", name, err)
		}
	}
	apps := mustGenerate(t, newSet(t, alone, "{{.app}}", ""), in)
	if err := apps[1].Conceal(fmt.Errorf("shop has no file Swordfish.yaml: %w", io.EOF)); err.Error() != "shop has no file ***.yaml: EOF" || !errors.Is(err, io.EOF) {
		t.Errorf("a later error is %v", err)
	}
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
