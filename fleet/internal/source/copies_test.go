package source

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func copiesIn(s *Store) []string { return must(filepath.Glob(filepath.Join(s.options.Dir, "*", "*"))) }

func TestACopyServesWhileItsSourceIsDown(t *testing.T) {
	t.Parallel()
	repo, registry := newRepo(t), prometheus.NewRegistry()
	s, had := newStore(t, Options{Metrics: registry}), must(repo.Commit("", one))
	must(open(t, s, Ref{RepoURL: repo.URL}))
	lacked := must(repo.Commit("", files{"a": "2"}))
	repo.SetDown(true)
	wantOutage(t, errorOf(open(t, s, Ref{RepoURL: repo.URL})), "503")
	wantFiles(t, s, Ref{RepoURL: repo.URL, Revision: had}, one)
	wantOutage(t, errorOf(s.Open(t.Context(), Ref{RepoURL: repo.URL}, lacked)), lacked, "this replica has no copy")
	repo.SetDown(false)
	wantFiles(t, s, Ref{RepoURL: repo.URL}, files{"a": "2"})

	if err := testutil.GatherAndCompare(registry, strings.NewReader(`
# HELP flotilla_source_requests_total Listings and fetches of sources, by result: ok, unavailable or error.
# TYPE flotilla_source_requests_total counter
flotilla_source_requests_total{operation="fetch",result="ok",type="git"} 2
flotilla_source_requests_total{operation="fetch",result="unavailable",type="git"} 1
flotilla_source_requests_total{operation="list",result="ok",type="git"} 2
flotilla_source_requests_total{operation="list",result="unavailable",type="git"} 1
`), "flotilla_source_requests_total"); err != nil {
		t.Error(err)
	}
}

func TestManyAppsDoNotEachTryAWrongPassword(t *testing.T) {
	t.Parallel()
	var seen witness
	repo, s := newRepo(t, gitserver.WithMiddleware(gate(seen.admit))), storeWith(t)
	repo.RequireLogin("bot", password)
	s.limits.failure = time.Hour
	for range 20 {
		wantRefusal(t, errorOf(s.Resolve(t.Context(), Ref{RepoURL: repo.URL}, time.Now().Add(-time.Hour))), "401")
	}
	wantRefusal(t, errorOf(s.Resolve(t.Context(), Ref{RepoURL: repo.URL}, time.Now())), "401")
	if paths := seen.paths(); len(paths) != 2 {
		t.Errorf("the server got %v, want one request and one for the refresh", paths)
	}
}

func TestASilentServerIsAnOutage(t *testing.T) {
	t.Parallel()
	host := serve(t, "tcp", "127.0.0.1:0", func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
	s := storeWith(t)
	s.limits.silence = 100 * time.Millisecond
	for _, ref := range []Ref{{RepoURL: "http://" + host}, {RepoURL: "ssh://" + host + "/a"}, {RepoURL: "https://" + host, Chart: "a"}, {RepoURL: host, Chart: "a"}} {
		wantOutage(t, errorOf(open(t, s, ref)), "timeout")
	}
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	wantOutage(t, errorOf(storeWith(t).Resolve(gone, Ref{RepoURL: "http://" + host}, time.Now())), "canceled")
}

func TestADownloadThatBreaksOffIsAnOutageAndLeavesNothing(t *testing.T) {
	t.Parallel()
	var cut atomic.Int64
	repo := newRepo(t, gitserver.WithMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			whole := httptest.NewRecorder()
			next.ServeHTTP(whole, r)
			if r.Method == http.MethodPost {
				whole.Body.Truncate(max(0, whole.Body.Len()-int(cut.Load())))
			}
			w.Header().Set("Content-Type", whole.Header().Get("Content-Type"))
			_, _ = whole.Body.WriteTo(w)
		})
	}))
	s, ref, commit := storeWith(t), Ref{RepoURL: repo.URL}, must(repo.Commit("", one))
	for _, bytes := range []int64{4, 30, 100, 1000} {
		cut.Store(bytes)
		wantOutage(t, errorOf(s.Resolve(t.Context(), ref, time.Now())), "broke off")
		wantOutage(t, errorOf(s.Open(t.Context(), ref, commit)), "broke off")
	}
	if left := copiesIn(s); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestLostAndDamagedCopiesAreFetchedAgain(t *testing.T) {
	t.Parallel()
	repo, s := newRepoWithOne(t), storeWith(t)
	ref, two := Ref{RepoURL: repo.URL}, files{"a": "1", "b": "2"}
	tree := must(open(t, s, ref))
	check(os.RemoveAll(s.options.Dir))
	if content, err := tree.ReadFile("a"); string(content) != "1" {
		t.Errorf("an open tree gives %q, %v once its file is gone", content, err)
	}
	must(repo.Commit("", two))
	wantFiles(t, s, ref, two)

	damage := func(edit func([]byte) []byte) *Store {
		for _, name := range copiesIn(s) {
			check(os.WriteFile(name, edit(must(os.ReadFile(name))), 0o600))
		}
		return newStore(t, s.options)
	}
	wantFiles(t, damage(func(b []byte) []byte { return b[:len(b)/2] }), ref, two)
	wantFiles(t, damage(func(b []byte) []byte { b[len(b)-160]++; return b }), ref, two)
	restarted := damage(func(b []byte) []byte { clear(b[:len(b)/3]); return b })
	wantOutage(t, errorOf(gitserver.ReadFiles(must(open(t, restarted, ref)), "")), "damaged")
	wantFiles(t, restarted, ref, two)
}

func TestUnusedCopiesAreRemovedButNotWhatOthersBuildOn(t *testing.T) {
	t.Parallel()
	used, unused, s := newRepoWithOne(t), newRepoWithOne(t), storeWith(t)
	must(open(t, s, Ref{RepoURL: unused.URL}))
	must(open(t, s, Ref{RepoURL: used.URL}))
	ref := Ref{RepoURL: used.URL, Revision: must(used.Commit("", files{"b": "2"}))}
	must(open(t, s, ref))
	for _, name := range copiesIn(s) {
		check(os.Chtimes(name, time.Time{}, time.Now().Add(-s.limits.unusedCopy-time.Hour)))
	}
	used.SetDown(true)

	s = newStore(t, s.options)
	must(open(t, s, ref))
	s.sweep(time.Now())
	if left := copiesIn(s); len(left) != 2 || testutil.ToFloat64(s.metrics.disk) == 0 {
		t.Errorf("%v is left, want the used commit and its base", left)
	}
	wantFiles(t, newStore(t, s.options), ref, files{"a": "1", "b": "2"})

	s.limits.disk = 1
	if s.sweep(time.Now()); len(copiesIn(s)) != 2 {
		t.Error("a full disk took a copy that was used a moment ago")
	}
	if s.sweep(time.Now().Add(2 * time.Hour)); len(copiesIn(s)) != 0 || len(s.origins) != 0 {
		t.Errorf("%v and %d origins are left above the disk's limit", copiesIn(s), len(s.origins))
	}
}

func TestAShortRetentionRemovesOnlyTheCopiesThatAreNotInUse(t *testing.T) {
	t.Parallel()
	repo, s := newRepoWithOne(t), newStore(t, Options{Dir: t.TempDir(), Retention: 45 * time.Second})
	must(open(t, s, Ref{RepoURL: repo.URL}))
	check(os.Chtimes(copiesIn(s)[0], time.Time{}, time.Now().Add(-50*time.Second)))
	if s.sweep(time.Now()); len(copiesIn(s)) != 1 {
		t.Error("a copy in use was removed by the date of its file")
	}
	if s.sweep(time.Now().Add(time.Minute)); len(copiesIn(s)) != 0 {
		t.Errorf("%v is left after the retention", copiesIn(s))
	}
	if _, err := New(Options{Dir: t.TempDir(), Retention: time.Second}); err == nil {
		t.Error("a retention of a second was accepted")
	}
}
