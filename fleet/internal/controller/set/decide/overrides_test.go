package decide

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestLiveValuesWinOnlyWhereTheSetSaysSo(t *testing.T) {
	const (
		generated = "{metadata: {name: a}, spec: {project: new, source: {targetRevision: main, helm: {parameters: [{name: x, value: '2'}, {name: z, value: '2'}]}}}}"
		live      = "{metadata: {name: a, annotations: {a/b: kept}}, spec: {project: old, source: {helm: {parameters: [{name: x, value: '1'}, {name: tag, value: '1'}]}}}}"
	)
	for rule, want := range map[string]string{
		"{name: b, jsonPointers: [/spec/project]}":                                         generated,
		"{name: a, jsonPointers: [/spec/project]}":                                         strings.Replace(generated, "new", "old", 1),
		"{jsonPointers: [/spec/source/targetRevision]}":                                    strings.Replace(generated, "targetRevision: main,", "", 1),
		"{jsonPointers: [/spec/source/helm/parameters/0/value]}":                           strings.Replace(generated, "'2'", "'1'", 1),
		"{jsonPointers: [/spec/sources/3/path, /spec/syncPolicy]}":                         generated,
		"{jsonPointers: [/metadata/annotations/a~1b]}":                                     strings.Replace(generated, "name: a}", "name: a, annotations: {a/b: kept}}", 1),
		`{jqPathExpressions: ['.spec.source.helm.parameters[] | select(.name == "tag")']}`: strings.Replace(generated, "{name: z", "{name: tag, value: '1'}, {name: z", 1),
	} {
		overrides, err := NewOverrides(parse[v1alpha1.FleetSetSpec](t, "ignoreApplicationDifferences: ["+rule+"]"))
		app := parse[v1alpha1.FleetApp](t, generated)
		if err == nil {
			err = overrides.Adjust(app, parse[v1alpha1.FleetApp](t, live).Summary())
		}
		if diff := cmp.Diff(parse[v1alpha1.FleetApp](t, want), app); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", rule, err, diff)
		}
	}
}

func TestBadOverridesNameTheRule(t *testing.T) {
	for _, rule := range []string{"{jsonPointers: [spec]}", "{jqPathExpressions: ['.a) | (.b']}", "{jqPathExpressions: [nothing]}"} {
		_, err := NewOverrides(parse[v1alpha1.FleetSetSpec](t, "ignoreApplicationDifferences: [{}, "+rule+"]"))
		if err == nil || !strings.HasPrefix(err.Error(), "spec.ignoreApplicationDifferences[1]: ") {
			t.Errorf("%s: %v", rule, err)
		}
	}
}
