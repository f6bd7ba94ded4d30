package hub

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

// laggingHub has etcd at version 100, and notes the query of the last request.
type laggingHub struct {
	began  time.Time
	cached func(elapsed time.Duration) int
	// waits says that a consistent read waits up to 3 s for the cache, as from Kubernetes 1.31 on.
	waits, refuses bool
	last           string
}

func (h *laggingHub) RoundTrip(r *http.Request) (*http.Response, error) {
	h.last = r.URL.RawQuery
	time.Sleep(time.Millisecond)
	version, answer := 100, httptest.NewRecorder()
	if r.URL.Query().Get("resourceVersion") == "0" {
		version = h.cached(time.Since(h.began))
	} else if h.waits && h.cached(time.Since(h.began)) < version {
		time.Sleep(3 * time.Second)
	}
	if h.refuses {
		answer.WriteHeader(http.StatusForbidden)
	}
	fmt.Fprintf(answer, `{"metadata": {"resourceVersion": "%d"}, "items": []}`, version)
	return answer.Result(), nil
}

func TestListsOfAppsAreLeftToEtcdOnlyIfTheWatchCacheStandsStill(t *testing.T) {
	const selected, fromCache = "labelSelector=a", "resourceVersion=100&resourceVersionMatch=NotOlderThan"
	at := func(version int) func(time.Duration) int { return func(time.Duration) int { return version } }
	for _, c := range []struct {
		name        string
		hub         laggingHub
		query, want string
		within      time.Duration
	}{
		{"a current cache", laggingHub{cached: at(103), waits: true}, selected, selected + "&" + fromCache, 3 * time.Millisecond},
		{"all apps", laggingHub{cached: at(100), waits: true}, "", fromCache, 3 * time.Millisecond},
		{
			"a cache that lags by 20 s", laggingHub{cached: func(d time.Duration) int { return 80 + int(d.Seconds()) }, waits: true},
			selected, selected + "&" + fromCache, 24 * time.Second,
		},
		{"a cache that is stuck", laggingHub{cached: at(90), waits: true}, selected, selected, 10 * time.Second},
		{"an old server at rest", laggingHub{cached: at(90)}, selected, selected, 5 * time.Millisecond},
		{"a refusal", laggingHub{cached: at(100), refuses: true}, selected, selected, 2 * time.Millisecond},
		{"one page", laggingHub{cached: at(100)}, "limit=1", "limit=1", time.Millisecond},
		{"a later page", laggingHub{cached: at(100)}, "continue=x", "continue=x", time.Millisecond},
		{"one name", laggingHub{cached: at(100)}, "fieldSelector=x", "fieldSelector=x", time.Millisecond},
		{"a version", laggingHub{cached: at(100)}, "resourceVersion=7", "resourceVersion=7", time.Millisecond},
		{"a watch", laggingHub{cached: at(100)}, "watch=true", "watch=true", time.Millisecond},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c.hub.began = time.Now()
				request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/apis/flotilla.dev/v1alpha1/namespaces/hub/fleetapps?"+c.query, nil)
				response, err := fromWatchCache{&c.hub}.RoundTrip(request)
				must(t, err)
				must(t, response.Body.Close())
				if took := time.Since(c.hub.began); c.hub.last != c.want || took > c.within {
					t.Errorf("the list asked for %q after %s, want %q within %s", c.hub.last, took, c.want, c.within)
				}
			})
		})
	}
}
