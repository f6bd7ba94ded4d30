package release_test

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/manifest"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/render/plugin"
	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
	"flotilla.dev/flotilla/test/sandbox/helmserver"
	"flotilla.dev/flotilla/test/sandbox/ociserver"
)

// renderTime bounds the renders of one change. Each app's takes the same work, so the rest would tell nothing new.
const renderTime = 6 * time.Second

// siteObjects is what every app renders to, with its own SITE and the fleet's VERSION.
const siteObjects = `apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {site: "SITE"}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: web}
  ports: [{name: http, port: 80, targetPort: 8080}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - {name: web, image: "web:VERSION", ports: [{containerPort: 8080}], envFrom: [{configMapRef: {name: settings}}]}
`

func objectsOf(site, version string) string {
	return strings.NewReplacer("SITE", site, "VERSION", version).Replace(siteObjects)
}

func chartOf(dir, version string) gitserver.Files {
	return gitserver.Files{
		dir + "Chart.yaml": "{apiVersion: v2, name: web, version: " + version + "}", dir + "values.yaml": "site: none",
		dir + "templates/all.yaml": objectsOf("{{ .Values.site }}", "{{ .Chart.Version }}"),
	}
}

func jsonnetOf(b *testing.B, version string) string {
	var objects []string
	for text := range strings.SplitSeq(objectsOf("SITE", version), "---\n") {
		data, err := yaml.YAMLToJSON([]byte(text))
		check(b, err)
		objects = append(objects, strings.Replace(string(data), `"SITE"`, "site", 1))
	}
	return "function(site) [" + strings.Join(objects, ",") + "]"
}

// sourceType is one way to give each app of a set an input of its own.
type sourceType struct {
	name string
	// sources is the app's, with GIT, CHARTS and OCI for the servers.
	sources string
	// publish gives all sites a version.
	publish func(s *sourceServers, sites []string, version string)
}

func ownFile(sites []string, name string, content func(site string) string, shared gitserver.Files) gitserver.Files {
	files := gitserver.Files{}
	maps.Copy(files, shared)
	for _, site := range sites {
		files["sites/"+site+"/"+name] = content(site)
	}
	return files
}

func ownObjects(sites []string, version string) gitserver.Files {
	return ownFile(sites, "all.yaml", func(site string) string { return objectsOf(site, version) }, nil)
}

func valuesOf(site string) string { return "site: " + site }

var sourceTypes = []sourceType{
	{"directory", `[{repoURL: GIT, path: "sites/{{site}}"}]`, func(s *sourceServers, sites []string, version string) {
		s.commit(ownObjects(sites, version))
	}},
	{"jsonnet", `[{repoURL: GIT, path: "sites/{{site}}"}]`, func(s *sourceServers, sites []string, version string) {
		program := func(site string) string { return "(import '../../web.libsonnet')('" + site + "')" }
		s.commit(ownFile(sites, "main.jsonnet", program, gitserver.Files{"web.libsonnet": jsonnetOf(s.b, version)}))
	}},
	{"helm-in-git", `[{repoURL: GIT, path: chart, helm: {valueFiles: ["/sites/{{site}}/values.yaml"]}}]`, func(s *sourceServers, sites []string, version string) {
		s.commit(ownFile(sites, "values.yaml", valuesOf, chartOf("chart/", version)))
	}},
	{"chart-repository", `[{repoURL: CHARTS, chart: web, targetRevision: ^1, helm: {values: "site: {{site}}"}}]`, func(s *sourceServers, _ []string, version string) {
		check(s.b, s.charts.Publish(chartOf("", version)))
	}},
	{"oci-chart", `[{repoURL: OCI/charts, chart: web, targetRevision: ^1, helm: {values: "site: {{site}}"}}]`, func(s *sourceServers, _ []string, version string) {
		_, err := s.registry.PushChart("charts", chartOf("", version))
		check(s.b, err)
	}},
	{"oci-files", `[{repoURL: OCI/sites, targetRevision: stable, path: "sites/{{site}}"}]`, func(s *sourceServers, sites []string, version string) {
		_, err := s.registry.PushFiles("sites", "stable", ownObjects(sites, version))
		check(s.b, err)
	}},
	{"kustomize", `[{repoURL: GIT, path: "sites/{{site}}"}]`, func(s *sourceServers, sites []string, version string) {
		overlay := func(site string) string {
			return "resources: [../../base]\npatches:\n- patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {site: " + site + "}}'"
		}
		s.commit(ownFile(sites, "kustomization.yaml", overlay, gitserver.Files{"base/kustomization.yaml": "resources: [all.yaml]", "base/all.yaml": objectsOf("none", version)}))
	}},
	{"several", `[{repoURL: CHARTS, chart: web, targetRevision: ^1, helm: {valueFiles: ["$git/sites/{{site}}/values.yaml"]}}, {repoURL: GIT, ref: git}]`,
		func(s *sourceServers, sites []string, version string) {
			check(s.b, s.charts.Publish(chartOf("", version)))
			s.commit(ownFile(sites, "values.yaml", valuesOf, nil))
		}},
	{"plugin", `[{repoURL: GIT, path: "sites/{{site}}", plugin: {name: cat}}]`, func(s *sourceServers, sites []string, version string) {
		s.commit(ownObjects(sites, version))
	}},
	{"plugin-own-paths", `[{repoURL: GIT, path: "sites/{{site}}", plugin: {name: cat-own-paths}}]`, func(s *sourceServers, sites []string, version string) {
		s.commit(ownObjects(sites, version))
	}},
}

const sourcePlugins = `
kind: ConfigManagementPlugin
metadata: {name: cat}
spec: {generate: {command: [cat, all.yaml]}}
---
kind: ConfigManagementPlugin
metadata: {name: cat-own-paths}
spec: {generate: {command: [cat, all.yaml]}, useManifestGeneratePaths: true}
`

// sourceServers are all that an app's source can be on.
type sourceServers struct {
	b        *testing.B
	repo     *gitserver.Repo
	charts   *helmserver.Server
	registry *ociserver.Registry
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func startSourceServers(b *testing.B) *sourceServers {
	git, err := gitserver.Start(b.TempDir())
	check(b, err)
	b.Cleanup(git.Close)
	s := &sourceServers{b: b, charts: helmserver.Start(), registry: ociserver.Start()}
	b.Cleanup(s.charts.Close)
	b.Cleanup(s.registry.Close)
	s.repo, err = git.Create("sites")
	check(b, err)
	return s
}

func (s *sourceServers) commit(files gitserver.Files) {
	_, err := s.repo.Commit("Change the sites", files)
	check(s.b, err)
}

func (s *sourceServers) builder() *release.Builder {
	secrets := []corev1.Secret{{
		ObjectMeta: metav1.ObjectMeta{Name: "registry", Labels: map[string]string{v1alpha1.LabelArgoSecretType: "repo-creds"}},
		Data:       map[string][]byte{"url": []byte("oci://" + s.registry.Host), "insecureOCIForceHttp": []byte("true")},
	}}
	sources, err := source.New(source.Options{Dir: s.b.TempDir(), Secrets: func(context.Context) ([]corev1.Secret, error) { return secrets, nil }})
	check(s.b, err)
	plugins, err := plugin.ReadConfigs([]manifest.File{{Name: "cat.yaml", Data: []byte(sourcePlugins)}})
	check(s.b, err)
	renderer, err := render.New(render.Options{Sources: sources, DigestKey: []byte("key"), Plugins: plugin.Local(plugins)})
	check(s.b, err)
	s.b.Cleanup(renderer.Close)
	return &release.Builder{Sources: sources, Renderer: renderer, DigestKey: []byte("key")}
}

func (s *sourceServers) set(sources string, sites []string) *v1alpha1.FleetSet {
	sources = strings.NewReplacer("GIT", `"`+s.repo.URL+`"`, "CHARTS", `"`+s.charts.URL+`"`, "OCI", "oci://"+s.registry.Host).Replace(sources)
	set := &v1alpha1.FleetSet{}
	check(s.b, yaml.UnmarshalStrict(fmt.Appendf(nil, `
metadata: {name: web, namespace: hub}
spec:
  generators: [{list: {elements: [{site: %s}]}}]
  template:
    metadata: {name: "web-{{site}}", annotations: {argocd.argoproj.io/manifest-generate-paths: .}}
    spec: {sources: %s, destination: {name: "{{site}}", namespace: web}}
`, strings.Join(sites, "}, {site: "), sources), set))
	return set
}

// BenchmarkSources takes one set from its sources to its digests, and then to its objects, with no API
// server. No two apps have the same input. The release is made three times: from nothing, after a new
// version of every app, and with no change. The apps of the second are rendered, and their objects checked.
func BenchmarkSources(b *testing.B) {
	for _, kind := range sourceTypes {
		for _, apps := range []int{100, 10_000} {
			b.Run(fmt.Sprintf("%s/apps=%d", kind.name, apps), func(b *testing.B) { kind.measure(b, apps) })
		}
	}
}

func (kind sourceType) measure(b *testing.B, apps int) {
	b.ReportMetric(0, "ns/op")
	sites := make([]string, apps)
	for i := range sites {
		sites[i] = fmt.Sprintf("site-%05d", i)
	}
	servers := startSourceServers(b)
	builder, set := servers.builder(), servers.set(kind.sources, sites)
	build := func(unit string) *release.Release {
		began := time.Now()
		built, err := builder.Build(b.Context(), release.Request{Set: set, NotBefore: began, Adjust: func(*v1alpha1.FleetApp) error { return nil }})
		check(b, err)
		b.ReportMetric(time.Since(began).Seconds(), unit)
		return built
	}
	kind.publish(servers, sites, "1.0.0")
	first := build("first-s")
	kind.publish(servers, sites, "1.1.0")
	changed, same := build("changed-s"), build("same-s")
	for i := range sites {
		if digest := changed.Apps[i].Digest; digest == first.Apps[i].Digest || digest != same.Apps[i].Digest {
			b.Fatalf("the digests of %s are %s, %s and %s", sites[i], first.Apps[i].Digest, digest, same.Apps[i].Digest)
		}
	}

	began, used := time.Now(), processorTime(b)
	var rendered atomic.Int64
	var group errgroup.Group
	group.SetLimit(4)
	for i := 0; i < apps && time.Since(began) < renderTime; i++ {
		group.Go(func() error {
			app := &changed.Apps[i]
			result, err := builder.Renderer.Render(b.Context(), app.FleetApp(set.Namespace), app.Revisions, render.Capabilities{})
			if err != nil {
				return err
			}
			var text string
			for _, object := range result.Objects {
				text += fmt.Sprint(object.Object)
			}
			if len(result.Objects) != 3 || !strings.Contains(text, "site:"+sites[i]) || !strings.Contains(text, "image:web:1.1.0") {
				return fmt.Errorf("%s renders to %s", app.Name, text)
			}
			rendered.Add(1)
			return nil
		})
	}
	check(b, group.Wait())
	count := float64(rendered.Load())
	b.ReportMetric(count, "rendered")
	b.ReportMetric(1000*time.Since(began).Seconds()/count, "render-ms/app")
	// A worker's time counts once it has ended.
	builder.Renderer.Close()
	b.ReportMetric(1000*(processorTime(b)-used).Seconds()/count, "render-cpu-ms/app")
}

func processorTime(b *testing.B) (used time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		check(b, syscall.Getrusage(who, &usage))
		used += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return used
}
