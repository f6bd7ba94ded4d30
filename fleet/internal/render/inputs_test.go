package render

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// Each file of a monorepo is changed in turn. Exactly the apps that read it must notice.
func TestInputsFollowWhatEachAppReads(t *testing.T) {
	t.Parallel()
	repository := []struct{ file, content, readers string }{
		{"README.md", "", ""},
		{"plain/a.yaml", configMap("a"), "plain"},
		{"plain/notes.md", "", ""},
		{"plain/below/b.yaml", configMap("b"), ""},
		{"shared/linked.yaml", configMap("linked"), "plain dev prod"},
		{"jsonnet/main.jsonnet", "import '../lib/a.libsonnet'", "jsonnet"},
		{"lib/a.libsonnet", "import 'b.libsonnet'", "jsonnet"},
		{"lib/b.libsonnet", "[]", "jsonnet"},
		{"lib/unused.libsonnet", "[]", ""},
		{"overlay/kustomization.yaml", "resources: [../base]\nconfigMapGenerator: [{name: c, envs: [../shared/env]}]", "overlay"},
		{"overlay/unlisted.yaml", configMap("unlisted"), ""},
		{"shared/env", "a=b", "overlay"},
		{"base/kustomization.yaml", "resources: [web.yaml]\npatchesStrategicMerge: [patch.yaml]", "overlay"},
		{"base/web.yaml", deployment, "overlay"},
		{"base/patch.yaml", deployment, "overlay"},
		{"chart/Chart.yaml", chartYAML("web", "1.0.0") + "dependencies: [{name: common, version: 1.x, repository: 'file://../common'}]", "dev prod"},
		{"chart/values.yaml", "a: b", "dev prod"},
		{"chart/values-dev.yaml", "a: dev", "dev"},
		{"chart/README.md", "", ""},
		{"envs/prod.yaml", "a: prod", "prod"},
		{"common/Chart.yaml", chartYAML("common", "1.2.0"), "dev prod"},
		{"common/templates/a.yaml", configMap("common"), "dev prod"},
		{"globber/Chart.yaml", chartYAML("globber", "1.0.0"), "globber"},
		{"globber/templates/a.yaml", configMap("a", `v: {{ (.Files.Glob "conf/*").AsConfig | quote }}`), "globber"},
		{"globber/conf/a", "a", "globber"},
		{"globber/.helmignore", "*.md", "globber"},
		{"globber/README.md", "", ""},
	}
	content := files{}
	for _, entry := range repository {
		content[entry.file] = entry.content
	}
	f := newFixture(t, content)
	must(f.repo.Apply(gitserver.Change{Symlinks: map[string]string{
		"plain/link.yaml": "../shared/linked.yaml", "chart/templates/link.yaml": "../../shared/linked.yaml",
	}}))
	apps := map[string][]string{
		"plain": {"path: plain"}, "jsonnet": {"path: jsonnet"}, "overlay": {"path: overlay"}, "globber": {"path: globber"},
		"dev":    {"{path: chart, helm: {valueFiles: [values-dev.yaml]}}"},
		"prod":   {"{path: chart, helm: {valueFiles: [$values/envs/prod.yaml]}}", "ref: values"},
		"commit": {"{path: globber, helm: {parameters: [{name: commit, value: $ARGOCD_APP_REVISION}]}}"},
	}
	inputs := map[string]string{}
	look := func(changed, readers string) {
		began, rendered := time.Now(), f.renders()
		for name, sources := range apps {
			app := f.app(name, sources...)
			revisions := must(f.Resolve(t.Context(), app, began))
			input := must(f.Inputs(t.Context(), app, revisions))
			if pinned, same, err := f.Pin(t.Context(), app, f.since(began)); err != nil || same != input || !slices.Equal(pinned, revisions) {
				t.Errorf("app %s is pinned at %v with inputs %s, and not at %v with %s: %v", name, pinned, same, revisions, input, err)
			}
			must(f.Render(t.Context(), app, revisions, f.caps))
			want := changed == "" || name == "commit" || strings.Contains(readers, name)
			if (input != inputs[name]) != want {
				t.Errorf("after a change to %s, app %s: new inputs %t, want %t", changed, name, !want, want)
			}
			inputs[name] = input
		}
		if got, want := f.renders()-rendered, len(strings.Fields(readers))+1; changed != "" && got != want {
			t.Errorf("a change to %s caused %d renders, want %d", changed, got, want)
		}
	}
	look("", "")
	for _, entry := range repository {
		f.commit(files{entry.file: entry.content + "\n# changed\n"})
		look(entry.file, entry.readers)
	}
}

// Releases store these digests. If one changes, upgrading flotilla syncs every such app and replaces its random values.
func TestInputsAreTheSameInEveryVersion(t *testing.T) {
	t.Parallel()
	f := newFixture(t, chartOf(deployment))
	f.commit(files{"base/web.yaml": deployment, "overlay/kustomization.yaml": "resources: [../base/web.yaml]", "values.yaml": "a: b"})
	for source, want := range map[string]string{
		"path: base": "a25091edc0872aa29cce1fbc994d9ad6",
		"{path: overlay, kustomize: {namePrefix: a-}}":      "933cdd64866d9b405b4816e826641b9c",
		"{path: chart, helm: {valueFiles: [/values.yaml]}}": "1738aea809a067c22d7e377747339986",
	} {
		if got := f.inputs(f.app("web", source)); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestValuesCanReadAChartsFilesThroughTpl(t *testing.T) {
	t.Parallel()
	f := newFixture(t, chartOf(configMap("a", "v: {{ tpl .Values.v . }}")))
	f.commit(files{"chart/motd": "hello", "chart/prod.yaml": `v: '{{ .Files.Get "motd" }}'`})
	f.wantFields(f.result(f.app("web", "{path: chart, helm: {valueFiles: [prod.yaml]}}")), map[string]string{"ConfigMap/data/v": "hello"})
}

func TestOneRenderForEachDistinctInput(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{
		"plain/a.yaml":               configMap("a"),
		"overlay/kustomization.yaml": "resources: [../plain/a.yaml]",
		"fixed/Chart.yaml":           chartYAML("fixed", "1.0.0"),
		"fixed/templates/a.yaml":     configMap("a", "ns: {{ .Release.Namespace }}"),
		"named/Chart.yaml":           chartYAML("named", "1.0.0"),
		"named/templates/a.yaml":     configMap("{{ .Release.Name }}"),
		"dump/Chart.yaml":            chartYAML("dump", "1.0.0"),
		"dump/templates/a.yaml":      configMap("a", "all: {{ toJson . | quote }}"),
		"asks/Chart.yaml":            chartYAML("asks", "1.0.0"),
		"asks/templates/a.yaml":      configMap("a", "v: {{ .Capabilities.KubeVersion }}"),
		"broken/a.yaml":              "a: [",
	})
	const apps, versions = 12, 3
	revisions := must(f.Resolve(t.Context(), f.app("any", "path: plain"), time.Now()))
	for source, want := range map[string]int{
		"path: plain": 1, "path: overlay": 1, "path: fixed": 1, "path: broken": 1, "path: asks": versions, "path: named": apps, "path: dump": apps,
		"{path: named, helm: {releaseName: web}}":                           1,
		"{path: overlay, kustomize: {commonLabels: {a: $ARGOCD_APP_NAME}}}": apps,
	} {
		before := f.renders()
		var group errgroup.Group
		for i := range apps {
			group.Go(func() error {
				name := fmt.Sprint("app-", i)
				result, err := f.Render(t.Context(), f.app(name, source), revisions, Capabilities{KubeVersion: fmt.Sprintf("v1.3%d.0", i%versions)})
				if source == "path: named" && err == nil {
					f.wantNames(result, name)
				}
				return err
			})
		}
		if err := group.Wait(); (err != nil) != (source == "path: broken") {
			t.Errorf("%s: %v", source, err)
		}
		if got := f.renders() - before; got != want {
			t.Errorf("%s: %d renders, want %d", source, got, want)
		}
	}
	if f.repo.Fetches() != 1 {
		t.Errorf("%d fetches, want 1", f.repo.Fetches())
	}
}
