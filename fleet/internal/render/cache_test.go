package render

import (
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"

	"flotilla.dev/flotilla/fleet/internal/render/worker"
	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/test/sandbox/helmserver"
	"flotilla.dev/flotilla/test/sandbox/ociserver"
)

func TestOneChartForAThousandClustersIsFetchedOnceAndParsedOnceAWorker(t *testing.T) {
	t.Parallel()
	var downloads atomic.Int64
	counted := func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet && (strings.HasSuffix(r.URL.Path, ".tgz") || strings.Contains(r.URL.Path, "/blobs/")) {
				downloads.Add(1)
			}
			next.ServeHTTP(w, r)
		})
	}
	repository, registry := helmserver.Start(counted), ociserver.Start(counted)
	defer repository.Close()
	defer registry.Close()
	must(0, repository.Publish(dbChart("1.0.0")))
	must(registry.PushChart("charts", dbChart("1.0.0")))
	f := newFixture(t, dbChart("1.0.0"))
	for _, source := range []string{
		"path: .",
		"repoURL: '" + repository.URL + "', chart: db, targetRevision: 1.x",
		"repoURL: '" + registry.Host + "/charts', chart: db, targetRevision: 1.x",
	} {
		const clusters, workers = 1000, 2
		f.restart(worker.Limits{Workers: workers, Time: time.Minute, Memory: 1 << 30, Idle: time.Hour})
		before, began := f.repo.Fetches()+int(downloads.Load()), time.Now()
		var group errgroup.Group
		for i := range clusters {
			size := fmt.Sprint("s", i)
			app := f.app("db-"+size, "{"+source+", helm: {values: 'size: "+size+"'}}")
			group.Go(func() error {
				revisions, err := f.Resolve(t.Context(), app, began)
				if err != nil {
					return err
				}
				result, err := f.Render(t.Context(), app, revisions, f.caps)
				if err == nil {
					f.wantFields(result, map[string]string{"ConfigMap/data/size": size})
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
		fetches, started := f.repo.Fetches()+int(downloads.Load())-before, f.count("flotilla_render_workers_started_total")
		loads, parses := f.count("flotilla_render_chart_loads_total"), f.count("flotilla_render_template_parses_total")
		if fetches != 1 || started > workers || loads != started || parses != started || f.renders() != clusters {
			t.Errorf("%s: %d fetches, %d workers, %d loads and %d parses for %d renders", source, fetches, started, loads, parses, f.renders())
		}
	}
}

func TestKeptRendersGrowWithAppsAndNotWithCommits(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"a/a.yaml": configMap("a0"), "b/b.yaml": configMap("b")})
	a, b := f.app("a", "path: a"), f.app("b", "path: b")
	f.result(a)
	f.result(b)
	held := f.Renderer.renders.Spent()
	for i := 1; i <= 3; i++ {
		f.commit(files{"a/a.yaml": configMap(fmt.Sprint("a", i))})
		// An object that no caller holds is parsed again.
		runtime.GC()
		f.wantNames(f.result(a), fmt.Sprint("a", i))
		result := f.result(b)
		f.wantNames(result, "b")
		if now := f.Renderer.renders.Spent(); now != held || f.renders() != 2+i || result.Inputs != f.inputs(b) {
			t.Errorf("commit %d: %d bytes kept, and %d at first; %d renders; inputs %s", i, now, held, f.renders(), result.Inputs)
		}
	}
}

// No app moves on from a render that was only peeked at, nor from its last one on a replica that has lost it.
func TestUnusedRendersGoWithTheCopiesOfTheirSources(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{})
	app := f.app("a", "{path: a, repoURL: 'file://"+f.repo.Dir+"'}")
	earlier, later := f.commit(files{"a/a.yaml": configMap("a1")}), f.commit(files{"a/a.yaml": configMap("a2")})
	synctest.Test(t, func(t *testing.T) {
		r := must(New(Options{Sources: must(source.New(source.Options{Dir: t.TempDir(), AllowFile: true, Retention: time.Hour}))}))
		defer r.Close()
		must(r.Peek(t.Context(), app, []string{earlier}, Capabilities{}))
		must(r.Render(t.Context(), app, []string{later}, Capabilities{}))
		if time.Sleep(59 * time.Minute); r.renders.Spent() == 0 || r.used.Spent() == 0 {
			t.Error("the renders have gone early")
		}
		if time.Sleep(2 * time.Minute); r.renders.Spent()+r.used.Spent() != 0 {
			t.Errorf("%d bytes of renders are left, and %d of their keys", r.renders.Spent(), r.used.Spent())
		}
	})
}
