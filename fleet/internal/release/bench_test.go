package release_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// noHub lets a Store work from memory alone.
type noHub struct{ client.Client }

func (noHub) List(context.Context, client.ObjectList, ...client.ListOption) error { return nil }
func (noHub) Create(context.Context, client.Object, ...client.CreateOption) error { return nil }
func (noHub) Delete(context.Context, client.Object, ...client.DeleteOption) error { return nil }

// BenchmarkRelease makes the release of a commit that changes 2 of 10,000 apps, each of which has its own directory.
func BenchmarkRelease(b *testing.B) {
	const apps = 10_000
	ctx := b.Context()
	server, err := gitserver.Start(b.TempDir())
	e2e.Must(b, err)
	defer server.Close()
	repo, err := server.Create("fleet")
	e2e.Must(b, err)
	commit := func(changed int, version string) {
		files := gitserver.Files{}
		for i := range changed {
			files[fmt.Sprintf("apps/%d/%d/settings.yaml", i%100, i/100)] = fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: app-%d}, data: {version: %s}}", i, version)
		}
		_, err := repo.Commit(version, files)
		e2e.Must(b, err)
	}
	set := &v1alpha1.FleetSet{}
	e2e.Must(b, yaml.Unmarshal([]byte(strings.ReplaceAll(`
metadata: {name: shop, namespace: flotilla}
spec:
  goTemplate: true
  generators: [{git: {repoURL: REPO, revision: main, directories: [{path: "apps/*/*"}]}}]
  template:
    metadata: {name: "app-{{index .path.segments 1}}-{{.path.basename}}", labels: {env: prod}}
    spec:
      source: {repoURL: REPO, targetRevision: main, path: "{{.path.path}}"}
      destination: {name: "c{{index .path.segments 1}}", namespace: shop}
      syncPolicy: {automated: {prune: true, selfHeal: true}}`, "REPO", repo.URL)), set))
	sources, err := source.New(source.Options{Dir: b.TempDir()})
	e2e.Must(b, err)
	renderer, err := render.New(render.Options{Sources: sources})
	e2e.Must(b, err)
	defer renderer.Close()
	store, err := release.Open(ctx, noHub{}, set.Namespace, set.Name, nil)
	e2e.Must(b, err)
	builder := &release.Builder{Sources: sources, Renderer: renderer}
	var latest *release.Release
	next := func() {
		built, err := builder.Build(ctx, release.Request{
			Set: set, NotBefore: time.Now(), Admit: func(string) error { return nil }, Adjust: func(*v1alpha1.FleetApp) error { return nil },
		})
		if e2e.Must(b, err); len(built.Apps) != apps || built.Same(latest) {
			b.Fatalf("the commit gives %d apps, or no release", len(built.Apps))
		}
		latest = built.Following(latest, time.Now(), func(string) bool { return false })
		e2e.Must(b, store.Put(ctx, latest))
		e2e.Must(b, store.Trim(ctx, 1, nil))
	}
	commit(apps, "v0")
	next()
	b.ReportAllocs()
	for b.Loop() {
		b.StopTimer()
		commit(2, "after-"+latest.Name)
		b.StartTimer()
		next()
	}
}
