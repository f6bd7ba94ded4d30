package render

import (
	"path"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"flotilla.dev/flotilla/fleet/internal/render/scan"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

const lfsPointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a214614ab2935c943f9e0ff69d22eadbb8f32b1258daaa5e2ca24d17e2393\nsize 12345\n"

func TestNoObjectIsDroppedInSilence(t *testing.T) {
	t.Parallel()
	joined := configMap("a", "k: v") + configMap("b", "k: v")
	cases := []struct {
		content files
		want    string
	}{
		{files{"x.yaml": joined}, "x.yaml:7: a second apiVersion starts another object"},
		{files{"x.json": "{\"apiVersion\": \"v1\", \"kind\": \"Secret\", \"metadata\": {\"name\": \"a\"},\n\"kind\": \"Secret\", \"metadata\": {\"name\": \"b\"}}"}, "x.json:2: a second kind"},
		{files{"Chart.yaml": chartYAML("web", "1.0.0"), "templates/x.yaml": "{{ range list 1 2 }}\n" + configMap("a{{ . }}", "k: v") + "{{- end }}"}, "(of its output): a second apiVersion"},
		{files{"kustomization.yaml": "resources: [x.yaml]", "x.yaml": joined}, "x.yaml:7: a second apiVersion"},
		{files{"kustomization.yaml": "resources: [x.yaml]\npatches: [{path: p.yaml}]", "x.yaml": configMap("a") + "---\n" + configMap("b"), "p.yaml": joined}, "p.yaml:7: a second"},
		{files{"kustomization.yaml": "resources: [a.yaml]\nresources: [b.yaml]", "a.yaml": configMap("a"), "b.yaml": configMap("b")}, `kustomization.yaml:2: "resources" is given twice`},
		{files{"kustomization.yaml": "resources: [a.yaml]\n---\nresources: [b.yaml]", "a.yaml": configMap("a"), "b.yaml": configMap("b")}, "kustomization.yaml:3: Kustomize would pass over"},
		{files{"x.yaml": "ApiVersion: v1\nKind: Secret\nMetadata: {name: a}"}, "x.yaml:1: apiVersion is missing"},
		{files{"x.yaml": "apiVersion: apps/v1\nki"}, "x.yaml:2: invalid YAML"},
		{files{"x.yaml": "apiVersion: apps/v1\n"}, "x.yaml:1: kind is missing"},
		{files{"x.yaml": "metadata: {name: a}\ndata: {k: v}"}, "x.yaml:1: apiVersion is missing"},
		{files{"x.yaml": lfsPointer}, "x.yaml:1: it is a Git LFS pointer"},
		{files{"kustomization.yaml": "secretGenerator: [{name: a, files: [key.p12]}]", "key.p12": lfsPointer}, "Git LFS pointer"},
		{files{"Chart.yaml": chartYAML("web", "1.0.0"), "templates/x.yaml": configMap("a", `k: {{ .Files.Get "big" | quote }}`), "big": lfsPointer}, "Git LFS pointer"},
		{files{"deploy.YAML": configMap("a")}, "rename it to deploy.yaml"},
		{files{"deploy.Yml": configMap("a")}, "rename it to deploy.yml"},
		{files{"deploy.yaml.txt": configMap("a")}, "rename it to deploy.yaml"},
		{files{"deploy.ymal": configMap("a")}, "rename it to deploy.yaml"},
		{files{"Kustomization.yaml": "resources: [../base]"}, "rename it to kustomization.yaml"},
		{files{"Chart.yml": chartYAML("web", "1.0.0")}, "rename it to Chart.yaml"},
	}
	all := files{}
	for i, c := range cases {
		for name, text := range c.content {
			all["case"+string(rune('a'+i))+"/"+name] = text
		}
	}
	f := newFixture(t, all)
	for i, c := range cases {
		if _, err := f.try(f.app("web", "path: case"+string(rune('a'+i)))); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got %v, want %s", c.content, err, c.want)
		}
	}
}

func TestALinkThatHidesManifestsIsRefusedUnlessItIsExcluded(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"shared/b.yaml": configMap("b"), "docs/a.md": "", "linked/a.yaml": configMap("a"), "broken/a.yaml": configMap("a"), "fine/v2/a.yaml": configMap("a")})
	must(f.repo.Apply(gitserver.Change{Symlinks: map[string]string{
		"linked/more": "../shared", "broken/more": "../gone", "file/b.yaml": "../gone.yaml", "fine/current": "v2", "fine/docs": "../docs",
	}}))
	f.refused(f.app("web", "{path: linked, directory: {recurse: true}}"), "linked/more is a symbolic link to a directory of manifests")
	f.refused(f.app("web", "{path: broken, directory: {recurse: true}}"), "broken/more is a symbolic link that leads nowhere")
	f.refused(f.app("web", "path: file"), "file/b.yaml is a symbolic link that leads nowhere")
	for _, source := range []string{
		"path: linked", "path: broken", "{path: fine, directory: {recurse: true}}",
		"{path: linked, directory: {recurse: true, exclude: more}}", "{path: broken, directory: {recurse: true, exclude: 'more/*'}}",
	} {
		f.wantNames(f.result(f.app("web", source)), "a")
	}
}

func TestHarmlessRepeatsAndOtherEncodingsRenderAsTheCleanFile(t *testing.T) {
	t.Parallel()
	two := "# two objects\n" + configMap("a", "k: v") + "---\n" + configMap("b", "k: v")
	utf16 := must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(two))
	f := newFixture(t, files{
		"chart/Chart.yaml":       chartYAML("web", "1.0.0"),
		"chart/templates/a.yaml": "apiVersion: v1\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  labels: {x: old, x: new}\n  labels: {x: new}\n---\n" + configMap("b"),
		"mac/a.yaml":             strings.ReplaceAll(two, "\n", "\r"),
		"wide/a.yaml":            utf16, "wide/kustomization.yaml": "resources: [a.yaml]",
		"data/a.yaml": two, "data/example.yaml": configMap("x") + configMap("y"),
		"data/kustomization.yaml": "resources: [a.yaml]\nconfigMapGenerator: [{name: c, files: [example.yaml], options: {disableNameSuffixHash: true}}]",
		"settings/a.yaml":         two, "settings/Values.YAML": "replicas: 2", "settings/a.yaml.bak": configMap("old"), "settings/grafana.yaml": "apiVersion: 1\ndatasources: []",
	})
	for dir, want := range map[string]string{"chart": "a b", "mac": "a b", "wide": "a b", "data": "a b c", "settings": "a b"} {
		f.wantNames(f.result(f.app("web", "path: "+dir)), want)
	}
}

func TestABlankFileIsNamedWhateverReadsIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{
		"web/Chart.yaml": chartYAML("web", "1.0.0") + "dependencies: [{name: db, version: 1.0.0, repository: 'file://../db'}]",
		"db/Chart.yaml":  chartYAML("db", "1.0.0"), "db/values.yaml": "\n", "db/templates/a.yaml": "", "db/templates/b.yaml": configMap("b"), "db/ci/unread.yaml": "",
		"files/Chart.yaml": chartYAML("files", "1.0.0"), "files/templates/a.yaml": `{{ .Files.Get "raw/a.yaml" }}`, "files/raw/a.yaml": "",
		"overlay/kustomization.yaml": "helmGlobals: {chartHome: ..}\nhelmCharts: [{name: web}]",
		"tool/a.cue":                 " \n", "tool/b.cue": "b: 1", "tool/.gitkeep": "", "other/__init__.py": "",
	})
	must(f.repo.Apply(gitserver.Change{Symlinks: files{"tool/later": "made", "tool/more": "../other"}}))
	f.declare("true", "")
	for _, c := range []struct{ source, paths, want string }{
		{"path: web", "", "db/templates/a.yaml db/values.yaml"},
		{"path: overlay", "", "db/templates/a.yaml db/values.yaml"},
		{"path: files", "", "files/raw/a.yaml"},
		{"{path: tool, plugin: {name: tool}}", "", "db/ci/unread.yaml db/templates/a.yaml db/values.yaml files/raw/a.yaml tool/a.cue"},
		{"{path: tool, plugin: {name: tool}}", "/db/values.yaml; ../files; /gone", "db/values.yaml files/raw/a.yaml tool/a.cue"},
	} {
		app := f.app("web", c.source)
		app.Annotations = map[string]string{scan.GeneratePaths: c.paths}
		result := must(f.RenderBuiltIn(t.Context(), app, must(f.Resolve(t.Context(), app, time.Now())), f.caps))
		if got := strings.Join(result.BlankFiles, " "); got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.source, c.paths, got, c.want)
		}
	}
}

func TestABlankFileOfARemoteBaseHasOneNameAtEveryRef(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"README": ""})
	remote := must(f.server.Create("platform"))
	commit := must(remote.Commit("first", files{
		"base/kustomization.yaml": "resources: [a.yaml, b.yaml]\nhelmCharts: [{name: db}]", "base/a.yaml": "\n", "base/b.yaml": configMap("b"), "base/unread.yaml": "",
		"base/charts/db/Chart.yaml": chartYAML("db", "1.0.0"), "base/charts/db/templates/c.yaml": "", "base/charts/db/templates/d.yaml": configMap("d"),
	}))
	name := path.Base(remote.URL)
	want := name + "/base/a.yaml " + name + "/base/charts/db/templates/c.yaml"
	for _, ref := range []string{"main", commit} {
		f.commit(files{"app/kustomization.yaml": "resources: ['" + remote.URL + "//base?ref=" + ref + "']"})
		if got := strings.Join(f.result(f.app("web", "path: app")).BlankFiles, " "); got != want {
			t.Errorf("at %s: got %q, want %q", ref, got, want)
		}
	}
}
