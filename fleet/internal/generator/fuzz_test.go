package generator

import (
	"encoding/json"
	"io/fs"
	"path"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func FuzzAPatchGivesAValidAppOfTheSameProject(f *testing.F) {
	for _, patch := range []string{
		"metadata: {labels: {a: '{{.name}}'}, finalizers: [example.com/a], namespace: other}",
		"spec:\n  source: {$patch: replace, repoURL: r, helm: {values: 'a: {{.text}}'}}\n  project: null",
		`{"spec": {"destination": {"name": null, "server": "s"}, "syncPolicy": {"$patch": "delete"}}}`,
		"spec: {project: admin, release: {name: r}}",
		"$patch: replace",
	} {
		f.Add(patch, "it's: {a}")
	}
	base := newSet(f, "goTemplate: true\ngenerators: [{git: {repoURL: r, files: [{path: p.json}]}}]", "{{.name}}", "")
	base.Spec.Template.Spec.Project = "shop"
	f.Fuzz(func(t *testing.T, patch, text string) {
		set := base.DeepCopy()
		set.Spec.TemplatePatch = &patch
		before := set.DeepCopy()
		file, _ := json.Marshal(map[string]string{"name": "a", "text": text})
		apps, err := Generate(t.Context(), set, Inputs{Tree: treeOf(mapFS(map[string]string{"p.json": string(file)}))})
		if !reflect.DeepEqual(set, before) {
			t.Error("the set has changed")
		}
		if err != nil {
			if !strings.Contains(err.Error(), "spec.template") {
				t.Errorf("the error names no field: %v", err)
			}
			return
		}
		app := apps[0].FleetApp
		if len(apps) != 1 || app.Namespace != set.Namespace || app.Spec.Project != "shop" || app.Spec.Release != nil || validateApp(&app) != nil {
			t.Errorf("got %+v", apps)
		}
	})
}

func FuzzAFileOfParametersIsDataInEitherSyntax(f *testing.F) {
	for _, file := range []string{
		"show: '{{name}} {{.name}}'\nname: a", `[{"name": "a", "show": "x\ny"}, {"name": "b", "show": "", "c": {"d": [1]}, "c.d.0": 2}]`, "- 1", "",
	} {
		f.Add(file)
	}
	const generators = "generators: [{git: {repoURL: r, files: [{path: p.yaml}]}}]"
	sets := []*v1alpha1.FleetSet{newSet(f, generators, "{{name}}", "{{show}}"), newSet(f, "goTemplate: true\n"+generators, "{{.name}}", "{{.show}}")}
	f.Fuzz(func(t *testing.T, file string) {
		rows, _, readErr := readRows("p.yaml", []byte(file))
		for _, set := range sets {
			apps, err := Generate(t.Context(), set, Inputs{Tree: treeOf(mapFS(map[string]string{"p.yaml": file}))})
			if readErr != nil && (err == nil || !strings.Contains(err.Error(), "p.yaml")) {
				t.Fatalf("a file that cannot be read gives %v", err)
			}
			if err != nil {
				continue
			}
			shown := map[any]string{}
			for _, app := range apps {
				shown[app.FleetApp.Name] = app.FleetApp.Annotations["show"]
			}
			for _, row := range rows {
				name, named := row["name"].(string)
				if show, ok := row["show"].(string); len(apps) != len(rows) || named && ok && shown[name] != show {
					t.Fatalf("%v gives %q", rows, shown)
				}
			}
		}
	})
}

// The walk leaves out the directories that a filter does not enter, so these must hold no match.
func FuzzTheWalkEntersWhereAPatternMatches(f *testing.F) {
	for _, seed := range [][2]string{{"apps/*/config.json", "apps/a/b/config.json"}, {"{a,b}/**/[!x]?.y*", "b/c/ab.yaml"}, {"./apps/", "apps/a"}, {`a\*/[[:alpha:]]`, "a*/b"}, {"[a-c]?", "bé"}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, pattern, name string) {
		if !fs.ValidPath(name) || name == "." || !utf8.ValidString(pattern) || len(pattern) > 40 {
			t.Skip()
		}
		patterns := []v1alpha1.PathPattern{{Path: pattern}}
		for _, spec := range []v1alpha1.GitGenerator{{Files: patterns}, {Files: patterns, StrictGlobs: true}, {Directories: patterns}} {
			filter, err := newPathFilter(&spec)
			if err != nil || !filter.matches(name) {
				continue
			}
			for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
				if !filter.enters(dir) {
					t.Errorf("%+v matches %q, and does not enter %q", spec, name, dir)
				}
			}
		}
	})
}
