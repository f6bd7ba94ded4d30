package cache

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
)

func TestAKnownDiscoveryIsConfirmedByOneRequest(t *testing.T) {
	t.Parallel()
	// No test changes the APIs of this cluster.
	r := newRig(t, e2e.Shared(t, "other"))
	r.options.Namespaces = nil
	var (
		mu      sync.Mutex
		paths   []string
		changed bool
	)
	r.intercept(func(w http.ResponseWriter, request *http.Request, cluster http.Handler) {
		mu.Lock()
		paths = append(paths, request.URL.Path)
		if changed {
			request.Header.Del("If-None-Match")
		}
		mu.Unlock()
		cluster.ServeHTTP(w, request)
	})
	connect := func(apisHaveChanged bool) []string {
		mu.Lock()
		paths, changed = nil, apisHaveChanged
		mu.Unlock()
		r.start()
		r.stop()
		_, err := r.Conn.APIs.Lookup(configMaps)
		e2e.Must(t, err)
		r.options.Discovery = r.Conn.APIs.Digest()
		mu.Lock()
		defer mu.Unlock()
		return slices.Compact(slices.Sorted(slices.Values(paths)))
	}
	whole := []string{"/api", "/api/v1/namespaces/kube-system", "/apis", "/readyz", "/version"}
	if got := connect(false); !slices.Equal(got, whole) {
		t.Errorf("the first connection asked for %q", got)
	}
	if got := connect(false); !slices.Equal(got, []string{"/api/v1/namespaces/kube-system", "/apis", "/version"}) {
		t.Errorf("a connection with the digest asked for %q", got)
	}
	if got := connect(true); !slices.Equal(got, whole) {
		t.Errorf("a connection whose digest no longer holds asked for %q", got)
	}
}

func TestAWarmedKindNeedsNoFurtherListAndOneThatFailsIsNotReported(t *testing.T) {
	r := sharedRig(t)
	r.intercept(func(w http.ResponseWriter, request *http.Request, cluster http.Handler) {
		if request.URL.Path == "/api/v1/namespaces/"+r.namespace+"/secrets" {
			refuse(w, http.StatusForbidden)
			return
		}
		cluster.ServeHTTP(w, request)
	})
	r.put("a", "1")
	r.start()
	r.Warm(t.Context(), []v1alpha1.ObjectRef{r.ref(configMaps, ""), r.ref(secrets, "")})
	if unknown := r.Stats().Unknown; slices.ContainsFunc(unknown, func(cause string) bool { return strings.Contains(cause, "Forbidden") }) {
		t.Errorf("the unknown kinds are %q", unknown)
	}
	if len(r.watches()) == 0 {
		t.Error("nothing is watched")
	}
	r.await(configMaps, "a", "1")
	r.wantLists(ReasonFirst, 1)

	// The watch fails only after the wait for it was cut short.
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	told := r.timesTold("")
	r.Warm(interrupted, []v1alpha1.ObjectRef{r.ref(secrets, "")})
	for _, w := range r.watches() {
		_, _ = w.get(t.Context(), noObject)
	}
	r.awaitTold("", told)
	if unknown := r.Stats().Unknown; len(unknown) > 0 {
		t.Errorf("after an interruption the unknown kinds are %q", unknown)
	}
	told = r.timesTold("")
	r.awaitUnknown(secrets, "a", "cannot watch")
	r.awaitTold("", told)
	if unknown := r.Stats().Unknown; len(unknown) != 1 {
		t.Errorf("once an app has read the kind, the unknown kinds are %q", unknown)
	}
}
