package expand

import (
	"reflect"
	"strings"
	"testing"
	"text/template"
	"unicode/utf8"
)

var templates = []string{
	"name: {{word}}-{{ title }} {{absent}}\n{{block}}\n",
	"a: {{.title | squote}}\nb: [{{join \", \" .list}}]\nc: {{- toYaml .map | nindent 2}}\n{{.block}}\n",
	`{{range $i, $x := .list}}{{if $i}},{{else}}[{{end}}{{$x | quote}}{{end}}]`,
	`{{define "t"}}{{.}}{{end}}{{with .map}}{{template "t" (keys . | first)}}{{end}} {{set .map "b" 1}} {{sortAlpha .texts}}`,
	`{{printf "%5d %q" 3 .word | trim | repeat 2}} {{untilStep 0 9 2}} {{seq 3}} {{slugify 9 .branch}} {{js .title}}`,
	`a: {{squote .title | trimSuffix "X'"}}9X'`,
}

func FuzzATemplateIsBoundedAndLeavesItsParameters(f *testing.F) {
	for _, source := range templates {
		f.Add(source, true)
		f.Add(source, false)
	}
	f.Fuzz(func(t *testing.T, source string, goTemplate bool) {
		for _, path := range []string{"field", "spec.templatePatch"} {
			params := testParams()
			got, err := render(goTemplate, path, source, params)
			if err != nil && !strings.HasPrefix(err.Error(), path+": ") {
				t.Errorf("the error names no field: %v", err)
			}
			if text, _ := got.(string); len(text) > 2*maxBytes {
				t.Errorf("the result has %d bytes", len(text))
			}
			if !reflect.DeepEqual(params, testParams()) {
				t.Errorf("the parameters are now %v", params)
			}
		}
	})
}

// Compiling rewrites a template's tree, which must not change what it gives.
func FuzzAGoTemplateGivesWhatTextTemplateGives(f *testing.F) {
	for _, source := range templates {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		// Only what ended within the limits is safe to run without them. The clock and addresses differ between runs.
		got, err := render(true, "field", source, testParams())
		if err != nil || strings.Contains(source, "now") || strings.Contains(source, "ago") || strings.Contains(source, "ate") || strings.Contains(source, "printf") && strings.Contains(strings.ReplaceAll(source, "printf", ""), "p") {
			t.Skip()
		}
		var want strings.Builder
		reference, err := template.New("").Funcs(funcs()).Parse(source)
		if err == nil {
			err = reference.Execute(&want, testParams())
		}
		if err != nil || got != want.String() {
			t.Errorf("got %q; want %q, %v", got, &want, err)
		}
	})
}

func FuzzAParameterStaysTextInYAML(f *testing.F) {
	for _, text := range []string{"a b", "x\nadmin: true", `it's "so" # no`, "{{.v}}", "*a", "- [", "<<", " \t", "é\u2028\u0085", "---\n"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// Parameters come from JSON. Harmless ones keep their YAML types.
		if !utf8.ValidString(text) || harmless.MatchString(text) {
			t.Skip()
		}
		for source, want := range map[string]map[string]any{
			"a: @\nz: end":                {"a": text, "z": "end"},
			"a: \"<@>\"\nz: '@'":          {"a": "<" + text + ">", "z": text},
			"a: [@, {b: @}] # @":          {"a": []any{text, map[string]any{"b": text}}},
			"a: |\n  first @\n  second\n": {"a": "first " + text + "\nsecond\n"},
			"a:\n  @: {b: c}":             {"a": map[string]any{text: map[string]any{"b": "c"}}},
		} {
			for goTemplate, tag := range map[bool]string{true: "{{.v}}", false: "{{v}}"} {
				source := strings.ReplaceAll(source, "@", tag)
				rendered, err := render(goTemplate, "spec.source.helm.values", source, Params{"v": text})
				if err != nil {
					t.Fatalf("%q: %v", source, err)
				}
				if got, err := parseYAML(rendered.(string)); err != nil || !reflect.DeepEqual(got, []any{want}) {
					t.Fatalf("%q gives %q, which reads as %q, %v", source, rendered, got, err)
				}
			}
		}
	})
}
