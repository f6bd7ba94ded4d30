package source

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"flotilla.dev/flotilla/test/sandbox/helmserver"
	"flotilla.dev/flotilla/test/sandbox/ociserver"
)

func chart(version, content string) files {
	return files{"Chart.yaml": "name: web\nversion: " + version, "templates/a.yaml": content}
}

func newHelmServer(t *testing.T, middleware ...func(http.Handler) http.Handler) *helmserver.Server {
	server := helmserver.Start(middleware...)
	t.Cleanup(server.Close)
	return server
}

func newRegistry(t *testing.T, middleware ...func(http.Handler) http.Handler) *ociserver.Registry {
	registry := ociserver.Start(middleware...)
	t.Cleanup(registry.Close)
	return registry
}

// eachChartServer runs a test against a Helm repository and a registry, which both want a login.
func eachChartServer(t *testing.T, test func(t *testing.T, s *Store, ref Ref, publish func(files), stop func())) {
	t.Parallel()
	t.Run("Helm repository", func(t *testing.T) {
		server := newHelmServer(t, gate(needLogin))
		test(t, storeWith(t, login(server.URL)), Ref{RepoURL: server.URL + "/", Chart: "web"}, func(f files) { check(server.Publish(f)) }, server.Close)
	})
	for _, scheme := range []string{"", "oci://"} {
		t.Run("registry "+scheme, func(t *testing.T) {
			registry := newRegistry(t, gate(needLogin))
			location := registry.Host + "/charts"
			test(t, storeWith(t, login(location)), Ref{RepoURL: scheme + location, Chart: "web"}, func(f files) { must(registry.PushChart("charts", f)) }, registry.Close)
		})
	}
}

func TestAChartsRangeResolvesAlsoToAVersionWithBuildMetadata(t *testing.T) {
	eachChartServer(t, func(t *testing.T, s *Store, ref Ref, publish func(files), _ func()) {
		for _, version := range []string{"1.2.0", "1.10.0", "1.2.7", "2.0.0+build.5", "3.0.0-rc.1"} {
			publish(chart(version, version))
		}
		for revision, want := range map[string]string{
			"*": "2.0.0+build.5", "": "2.0.0+build.5", "2.0.0": "2.0.0+build.5", "2.0.0+build.5": "2.0.0+build.5",
			"1.2.0": "1.2.0", "v1.2.0": "1.2.0", "1.2": "1.2.7", "^1": "1.10.0", ">=1.0.0 <1.5.0": "1.2.7", ">2.1.0-0": "3.0.0-rc.1",
		} {
			ref.Revision = revision
			if pinned, err := s.Resolve(t.Context(), ref, time.Time{}); Display(pinned+" more") != want || !strings.Contains(pinned, "@sha256:") {
				t.Errorf("%q is pinned to %q, %v; want %s and a digest", revision, pinned, err, want)
			}
			wantFiles(t, s, ref, chart(want, want))
		}
		ref.Revision = "4.x"
		wantRefusal(t, errorOf(open(t, s, ref)), "the highest is 3.0.0-rc.1")
		wantRefusal(t, errorOf(open(t, storeWith(t), ref)), "wants credentials")
		ref.Chart = "wab"
		wantRefusal(t, errorOf(open(t, s, ref)), "wab")
	})
}

func TestAPinnedChartNeverChanges(t *testing.T) {
	eachChartServer(t, func(t *testing.T, s *Store, ref Ref, publish func(files), stop func()) {
		publish(chart("1.0.0", "first"))
		pinned := ref
		pinned.Revision = must(s.Resolve(t.Context(), ref, time.Now()))
		wantFiles(t, s, pinned, chart("1.0.0", "first"))
		publish(chart("1.0.0", "second"))
		wantFiles(t, s, ref, chart("1.0.0", "second"))

		// A registry still has the old digest. A Helm repository has only the new archive.
		if other := newStore(t, Options{Secrets: s.options.Secrets}); strings.HasPrefix(ref.RepoURL, "http") {
			wantRefusal(t, errorOf(open(t, other, pinned)), "published again")
		} else {
			wantFiles(t, other, pinned, chart("1.0.0", "first"))
		}
		stop()
		wantFiles(t, newStore(t, s.options), pinned, chart("1.0.0", "first"))
		wantOutage(t, errorOf(open(t, s, ref)), "cannot reach")
	})
}

func TestAReplicaOpensAVersionNewerThanItsIndex(t *testing.T) {
	eachChartServer(t, func(t *testing.T, s *Store, ref Ref, publish func(files), _ func()) {
		publish(chart("1.0.0", "a"))
		wantFiles(t, s, ref, chart("1.0.0", "a"))
		publish(chart("1.1.0", "b"))
		ref.Revision = must(newStore(t, Options{Secrets: s.options.Secrets}).Resolve(t.Context(), ref, time.Now()))
		wantFiles(t, s, ref, chart("1.1.0", "b"))
	})
}

func TestAnIndexMayLeadElsewhere(t *testing.T) {
	t.Parallel()
	var seen witness
	index, other, registry := newHelmServer(t, gate(needLogin)), newHelmServer(t, gate(seen.admit)), newRegistry(t)
	check(other.Publish(chart("1.0.0", "a")))
	check(index.Publish(chart("1.0.0", "a"), func(e *helmserver.Entry) { e.URLs[0], e.Digest = other.URL+"/"+e.URLs[0], "" }))
	must(registry.PushChart("charts", chart("2.0.0", "b")))
	check(index.Publish(chart("2.0.0", "b"), func(e *helmserver.Entry) { e.URLs[0] = "oci://" + registry.Host + "/charts/web:2.0.0" }))
	named := login(index.URL)
	named.Data["name"] = []byte("ours")

	s, ref := storeWith(t, named), Ref{RepoURL: "@ours", Chart: "web", Revision: "1.0.0"}
	wantFiles(t, s, ref, chart("1.0.0", "a"))
	wantFiles(t, s, ref, chart("1.0.0", "a"))
	seen.wantOnlyAnonymous(t)
	if paths := seen.paths(); len(paths) != 1 {
		t.Errorf("a chart without a digest took the downloads %v, want one", paths)
	}
	ref.PassCredentials = true
	wantFiles(t, storeWith(t, named), ref, chart("1.0.0", "a"))
	if len(seen.authorized) != 1 {
		t.Error("passCredentials did not pass them")
	}
	wantFiles(t, s, Ref{RepoURL: "alias:ours", Chart: "web"}, chart("2.0.0", "b"))
	wantRefusal(t, errorOf(open(t, s, Ref{RepoURL: "@theirs", Chart: "web"})), `no repository Secret has the name "theirs"`)
}

func TestArtifactsArePinnedByDigest(t *testing.T) {
	t.Parallel()
	registry, s := newRegistry(t), storeWith(t)
	location := "oci://" + registry.Host + "/team/shop"
	digests := keys{}
	for _, tag := range []string{"latest", "1.0.0", "1.1.0", "my_tag"} {
		digests[tag] = must(registry.PushFiles("team/shop", tag, files{"app/tag": tag}))
	}
	for revision, tag := range (keys{"": "latest", "HEAD": "latest", "my_tag": "my_tag", "1.x": "1.1.0", digests["1.0.0"]: "1.0.0"}) {
		ref := Ref{RepoURL: location, Revision: revision}
		if pinned, err := s.Resolve(t.Context(), ref, time.Now()); pinned != digests[tag] || Display(pinned) != pinned {
			t.Errorf("%q is pinned to %q, %v; want the digest of %s", revision, pinned, err, tag)
		}
		wantFiles(t, s, ref, files{"app/tag": tag})
	}
	const tar = "application/vnd.oci.image.layer.v1.tar"
	must(registry.PushLayers("team/shop", "loose", ociserver.Layer{MediaType: tar, Title: "a/b.yaml", Content: []byte("b")}, ociserver.Layer{MediaType: tar, Title: "c", Content: []byte("c")}))
	wantFiles(t, s, Ref{RepoURL: location, Revision: "loose"}, files{"a/b.yaml": "b", "c": "c"})
	must(registry.PushChart("team", chart("1.0.0", "a")))
	wantFiles(t, s, Ref{RepoURL: "oci://" + registry.Host + "/team/web", Revision: "1.0.0"}, chart("1.0.0", "a"))

	must(registry.PushLayers("team/shop", "zstd", ociserver.Layer{MediaType: tar + "+zstd", Content: []byte("z")}))
	for revision, phrase := range (keys{"zstd": "tar+zstd", "typo": `targetRevision "typo"`, "sha256:" + strings.Repeat("0", 64): "404"}) {
		wantRefusal(t, errorOf(open(t, s, Ref{RepoURL: location, Revision: revision})), phrase)
	}
	wantRefusal(t, errorOf(open(t, s, Ref{RepoURL: registry.Host + "/team", Chart: "shop", Revision: "1.0.0"})), "not a Helm chart")
}

func TestARegistrysTokenStaysAwayFromItsStorage(t *testing.T) {
	t.Parallel()
	var seen witness
	storage := newRegistry(t, gate(seen.admit))
	tokens := httptest.NewServer(gate(needLogin)(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"token": "t"}`) })))
	defer tokens.Close()
	registry := newRegistry(t, gate(func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case r.Header.Get("Authorization") != "Bearer t":
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm=%q,service="test"`, tokens.URL))
			w.WriteHeader(http.StatusUnauthorized)
		case strings.Contains(r.URL.Path, "/blobs/"):
			http.Redirect(w, r, storage.URL+r.URL.Path+"?signature="+password, http.StatusTemporaryRedirect)
		default:
			return true
		}
		return false
	}))
	must(registry.PushFiles("shop", "latest", one))
	must(storage.PushFiles("shop", "latest", one))
	ref := Ref{RepoURL: "oci://" + registry.Host + "/shop"}
	wantFiles(t, storeWith(t, login(ref.RepoURL)), ref, one)
	seen.wantOnlyAnonymous(t)
	wantRefusal(t, errorOf(open(t, storeWith(t), ref)), "wants credentials")
	storage.Close()
	wantOutage(t, errorOf(open(t, storeWith(t, login(ref.RepoURL)), ref)), "cannot reach "+storage.Host)
}

func TestALayerThatDoesNotMatchItsDigestIsRefused(t *testing.T) {
	t.Parallel()
	registry := newRegistry(t, gate(func(w http.ResponseWriter, r *http.Request) bool {
		if slices.Contains(strings.Split(r.URL.Path, "/"), "blobs") {
			fmt.Fprint(w, "b")
			return false
		}
		return true
	}))
	must(registry.PushLayers("shop", "latest", ociserver.Layer{MediaType: "text/plain", Title: "file", Content: []byte("a")}))
	wantRefusal(t, errorOf(open(t, storeWith(t), Ref{RepoURL: "oci://" + registry.Host + "/shop"})), "mismatched digest")
}

func TestManyAppsDoNotEachDownloadAChartThatIsRefused(t *testing.T) {
	t.Parallel()
	var seen witness
	server, s := newHelmServer(t, gate(seen.admit)), storeWith(t)
	s.limits.failure = time.Hour
	check(server.Publish(chart("1.0.0", "first")))
	for range 5 {
		wantRefusal(t, errorOf(s.Open(t.Context(), Ref{RepoURL: server.URL, Chart: "web"}, "1.0.0@sha256:"+strings.Repeat("0", 64))), "published again")
	}
	if downloads := slices.DeleteFunc(seen.paths(), func(path string) bool { return !strings.HasSuffix(path, ".tgz") }); len(downloads) != 1 {
		t.Errorf("downloaded %v", downloads)
	}
	wantFiles(t, s, Ref{RepoURL: server.URL, Chart: "web"}, chart("1.0.0", "first"))
}
