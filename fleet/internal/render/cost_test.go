package render

import (
	"context"
	"slices"
	"testing"

	"flotilla.dev/flotilla/fleet/internal/render/generated"
	"flotilla.dev/flotilla/fleet/internal/render/scan"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestAppsWithValuesOfTheirOwnShareAChartsCRDs(t *testing.T) {
	t.Parallel()
	content := chartOf(configMap("own", "site: {{ .Values.site }}", "key: {{ randAlphaNum 20 | quote }}"))
	content["chart/crds/a.yaml"] = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: shops.example.com}\n"
	f := newFixture(t, content)
	app := f.app("a", "{path: chart, helm: {values: 'site: a'}}")
	a, b := f.result(app), f.result(f.app("b", "{path: chart, helm: {values: 'site: b'}}"))
	f.wantNames(b, "shops.example.com own")
	f.wantFields(b, map[string]string{"ConfigMap/data/site": "b"})
	if a.Objects[0] != b.Objects[0] || !slices.Equal(b.Varying, []int{1}) {
		t.Errorf("the CRDs are at %p and %p, and the objects %v vary", a.Objects[0], b.Objects[0], b.Varying)
	}
	inCluster := must(f.RenderInCluster(t.Context(), app, []string{f.commit(files{"README.md": ""})}, f.caps, generated.State{Imagined: true}, nil))
	if len(inCluster.Objects) != 2 || inCluster.Objects[0] != a.Objects[0] {
		t.Errorf("in its cluster the app has %v", inCluster.Objects)
	}
	f.wantNames(f.result(f.app("c", "{path: chart, helm: {skipCrds: true}}")), "own")
}

func TestAChartThatLooksUpItsPasswordTakesOneRenderInItsCluster(t *testing.T) {
	t.Parallel()
	f := newFixture(t, chartOf(`apiVersion: v1
kind: Secret
metadata: {name: key}
data:
  key: {{ dig "data" "key" (randAlphaNum 20 | b64enc) (lookup "v1" "Secret" .Release.Namespace "key") }}
`))
	app, revisions := f.app("web", "{path: chart}"), []string{f.commit(files{"README.md": ""})}
	f.result(app)
	before := f.renders()
	result := must(f.RenderInCluster(t.Context(), app, revisions, f.caps, generated.State{Namespace: "shop"}, func(context.Context, generated.Query) ([]byte, error) {
		return []byte(`{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "key", "namespace": "shop"}, "data": {"key": "bGl2ZQ=="}}`), nil
	}))
	f.wantFields(&Result{Objects: result.Objects}, map[string]string{"Secret/data/key": "bGl2ZQ=="})
	if renders := f.renders() - before; renders != 1 {
		t.Errorf("it took %d renders", renders)
	}
}

func TestAPluginMayAskForOnlyThePathsThatAnAppNames(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"apps/web/a": "", "apps/other/a": "", "envs/dev.yaml": "", "envs/README": "", "linked/a": ""})
	must(f.repo.Apply(gitserver.Change{Symlinks: files{"linked/b": "../apps/other/a"}}))
	const script = `cd ../..; echo "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {files: $(find . -type f | LC_ALL=C sort | xargs)}}"`
	const all = "./apps/other/a ./apps/web/a ./envs/README ./envs/dev.yaml ./linked/a"
	for i, c := range []struct{ setting, paths, want string }{
		{"true", ".; a; /envs/*.yaml", "./apps/web/a ./envs/dev.yaml"},
		{"true", "..", "./apps/other/a ./apps/web/a"},
		{"true", "/linked", all},
		{"true", "", all},
		{"false", ".", all},
	} {
		f.declare(script, "useManifestGeneratePaths: "+c.setting)
		app := f.app(string(rune('a'+i)), "{path: apps/web, plugin: {name: tool}}")
		app.Annotations = map[string]string{scan.GeneratePaths: c.paths}
		f.wantFields(f.result(app), map[string]string{"ConfigMap/data/files": c.want})
	}
}
