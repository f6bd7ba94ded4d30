package generator

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"
)

func TestGit(t *testing.T) {
	in := Inputs{Tree: treeOf(mapFS(map[string]string{
		"apps/Web_App/config.json":    `{"port": 80, "hosts": ["a"], "db": {"name": "web"}}`,
		"apps/api/config.json":        `{"port": 81, "hosts": ["b"], "db": {"name": "api"}}`,
		"apps/api/charts/config.json": `{"port": 82}`,
		"apps/.hidden/x":              "",
		"many/Two_Apps.yaml":          "- app: one\n- app: two\n",
		"empty/newline/c.yaml":        "\n",
		"empty/list/c.yaml":           "[]",
		"bad/syntax.yaml":             "a: 1\nb: [\n",
		"bad/scalar.yaml":             "# a comment\njust text\n",
	}))}
	git := func(settings string) string { return "generators: [{git: {repoURL: r, " + settings + "}}]" }
	checkAll(t, in, map[string]example{
		"directories, less hidden ones": {
			spec: git(`directories: [{path: "apps/*"}], values: {v: "{{path.basename}}"}`), name: "{{path.basenameNormalized}}", show: "{{path}} {{path[0]}} {{values.v}}",
			want: []string{"api apps/api apps api", "web-app apps/Web_App apps Web_App"},
		},
		"exclusion wins in any order, and spares subdirectories": {
			spec: "goTemplate: true\n" + git(`directories: [{path: apps/api, exclude: true}, {path: "apps/*"}, {path: "apps/*/*"}], pathParamPrefix: p`),
			name: "{{.p.path.basenameNormalized}}", show: "{{.p.path.path}} {{len .p.path.segments}}", want: []string{"charts apps/api/charts 3", "web-app apps/Web_App 2"},
		},
		"files, where * crosses slashes": {
			spec: git(`files: [{path: "apps/*/config.json"}]`), name: "{{path.basenameNormalized}}", show: "{{port}}", want: []string{"api 81", "charts 82", "web-app 80"},
		},
		"files with strict globs, flattened": {
			spec: git(`files: [{path: "apps/*/config.json"}], strictGlobs: true, pathParamPrefix: p`), name: "{{db.name}}", show: "{{hosts.0}} {{p.path[1]}} {{p.path.filename}}",
			want: []string{"api b api config.json", "web a Web_App config.json"},
		},
		"excluded files": {
			spec: git(`files: [{path: "apps/**/config.json"}, {path: "*/charts/*", exclude: true}]`), name: "{{db.name}}", want: []string{"api", "web"},
		},
		"a file that holds a list": {
			spec: "goTemplate: true\n" + git(`files: [{path: "./many/*.yaml"}]`), name: "{{.app}}", show: "{{.path.path}} {{.path.filenameNormalized}}",
			want: []string{"one many two-apps.yaml", "two many two-apps.yaml"},
		},
		"a file of one newline gives its path, and one of an empty list nothing": {
			spec: "goTemplate: true\n" + git(`files: [{path: "empty/*/c.yaml"}]`), name: "{{.path.basename}}", want: []string{"newline"},
		},
		"invalid YAML":  {spec: git(`files: [{path: bad/syntax.yaml}]`), name: "x", wantErr: []string{"spec.generators[0].git: bad/syntax.yaml:2"}},
		"no mapping":    {spec: git(`files: [{path: bad/scalar.yaml}]`), name: "x", wantErr: []string{"bad/scalar.yaml:2: want a mapping"}},
		"a bad pattern": {spec: git(`directories: [{path: "apps/["}]`), name: "x", wantErr: []string{"directories[0].path"}},
		"no patterns":   {spec: git(`revision: main`), name: "x", wantErr: []string{"exactly one of directories and files"}},
	})
}

func TestVariantsOfAFileReadAsTheCleanOne(t *testing.T) {
	for name, text := range map[string]string{
		"CRLF":            "app: a\r\ndb:\r\n  port: 1\r\n",
		"BOM":             "\ufeffapp: a\ndb: {port: 1}",
		"BOM and JSON":    "\ufeff" + `{"app": "a", "db": {"port": 1}}`,
		"comments":        "# top\napp: a # side\ndb: {port: 1}",
		"anchors":         "base: &b {port: 1}\napp: a\ndb: {<<: *b}",
		"empty documents": "---\n---\n# none\n---\napp: a\ndb: {port: 1}\n---\n",
	} {
		t.Run(name, func(t *testing.T) {
			example{spec: "generators: [{git: {repoURL: r, files: [{path: f}]}}]", name: "{{app}}", show: "{{db.port}}", want: []string{"a 1"}}.
				check(t, Inputs{Tree: treeOf(mapFS(map[string]string{"f": text}))})
		})
	}
}

// failingFS fails to read one path.
type failingFS struct {
	tree fstest.MapFS
	path string
}

func (f failingFS) Open(name string) (fs.File, error) {
	if name == f.path {
		return nil, errors.New("disk fault")
	}
	return f.tree.Open(name)
}

func TestAPartialGitReadIsAnError(t *testing.T) {
	tree := mapFS(map[string]string{"apps/a/c.yaml": "", "apps/b/c.yaml": ""})
	e := example{spec: `generators: [{list: {elements: [{path.basename: x}]}}, {git: {repoURL: r, files: [{path: "apps/*/c.yaml"}]}}]`, name: "{{path.basename}}"}
	e.wantErr = []string{"spec.generators[1].git", "disk fault"}
	for _, path := range []string{".", "apps", "apps/b", "apps/b/c.yaml"} {
		e.check(t, Inputs{Tree: treeOf(failingFS{tree, path})})
	}
	e.check(t, Inputs{Tree: func(context.Context, string, string) (fs.FS, error) { return nil, errors.New("disk fault") }})
}

func TestEachRevisionIsOpenedOnceAPass(t *testing.T) {
	var opened []string
	in := Inputs{Tree: func(_ context.Context, _, revision string) (fs.FS, error) {
		opened = append(opened, revision)
		return mapFS(map[string]string{"a/x/f": "", "b/z/f": ""}), nil
	}}
	example{
		spec: `generators: [{matrix: {generators: [{git: {repoURL: r, directories: [{path: "*"}]}}, {git: {repoURL: r, pathParamPrefix: in, directories: [{path: "{{path}}/*"}]}}]}}]`,
		name: "{{path}}-{{in.path.basename}}", want: []string{"a-x", "b-z"},
	}.check(t, in)
	if !slices.Equal(opened, []string{"HEAD"}) {
		t.Errorf("opened %q", opened)
	}
}

func TestFilePatternsMatchAsGitDoes(t *testing.T) {
	dir, files := t.TempDir(), map[string]string{}
	for _, name := range []string{"c.yaml", "a/c.yaml", "a/b/c.yaml", "a/b/a/c.json", "ab/c.yaml", "b/.a/c.yaml", "b/a+(b)"} {
		files[name] = ""
	}
	git := func(args ...string) (string, error) {
		out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).Output()
		return string(out), err
	}
	err := os.CopyFS(dir, mapFS(files))
	_, initErr := git("init")
	_, addErr := git("add", "--force", ".")
	if err := errors.Join(err, initErr, addErr); err != nil {
		t.Fatal(err)
	}
	set := newSet(t, "generators: [{git: {repoURL: r, files: [{path: x}]}}]", "x", "")
	segment := rapid.SampledFrom([]string{"a", "b", "*", "**", "a*", "?", "[ab]", "[!a]", "c.yaml", "*.yaml", "c.*", "a+(b)"})
	rapid.Check(t, func(t *rapid.T) {
		pattern := strings.Join(rapid.SliceOfN(segment, 1, 4).Draw(t, "segments"), "/")
		want, err := git("ls-files", "--", pattern)
		if err != nil {
			t.Fatal(err)
		}
		spec := *set.Spec.Generators[0].Git
		spec.Files[0].Path = pattern
		p := evaluation{Inputs: Inputs{Tree: treeOf(mapFS(files))}, set: set, trees: map[[2]string]fs.FS{}}
		rows, err := p.git(t.Context(), &spec)
		var got []string
		for _, row := range rows {
			got = append(got, strings.TrimPrefix(row["path"].(string)+"/"+row["path.filename"].(string), "./"))
		}
		if slices.Sort(got); err != nil || !slices.Equal(got, strings.Fields(want)) {
			t.Fatalf("%s: got %q, %v; git lists %q", pattern, got, err, want)
		}
	})
}

func TestADirectoryInWhichNothingCanMatchIsNotListed(t *testing.T) {
	tree := mapFS(map[string]string{"apps/a.yaml": "{}", "apps/web/b.yaml": "{}"})
	checkAll(t, Inputs{Tree: treeOf(failingFS{tree, "apps/web"})}, map[string]example{
		"directories": {spec: `generators: [{git: {repoURL: r, directories: [{path: "apps/*"}]}}]`, name: "{{path.basename}}", want: []string{"web"}},
		"files":       {spec: `generators: [{git: {repoURL: r, files: [{path: "apps/*"}], strictGlobs: true}}]`, name: "{{path.filename}}", want: []string{"a.yaml"}},
	})
}
