package hub

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/go-json-experiment/json"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"flotilla.dev/flotilla/internal/backoff"
)

var appsOfNamespace = regexp.MustCompile(`/namespaces/[^/]+/` + appResource + `$`)

// fromWatchCache has the API server answer a consistent list of apps from its watch cache, however far that lags.
// Left alone, the server waits 3 s for it, and then decodes every app of the namespace from etcd. On a large
// and busy hub that outlasts the request, and makes the cache lag for the next.
type fromWatchCache struct{ next http.RoundTripper }

func (c fromWatchCache) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet || !appsOfNamespace.MatchString(request.URL.Path) {
		return c.next.RoundTrip(request)
	}
	query := request.URL.Query()
	onePage := query.Has("limit") && !query.Has("labelSelector")
	if onePage || query.Has("watch") || query.Has("resourceVersion") || query.Has("continue") || query.Has("fieldSelector") {
		return c.next.RoundTrip(request)
	}
	// After an error the list itself tells the cause.
	if version, err := c.awaitCache(request); err == nil && version != "" {
		query.Set("resourceVersion", version)
		query.Set("resourceVersionMatch", string(metav1.ResourceVersionMatchNotOlderThan))
		request = withQuery(request, query)
	}
	return c.next.RoundTrip(request)
}

// awaitCache returns etcd's present version once the watch cache has reached it. It returns none if the cache
// stands still, as it does between changes of apps before Kubernetes 1.31, or with an old etcd.
func (c fromWatchCache) awaitCache(list *http.Request) (string, error) {
	began := time.Now()
	wanted, err := c.version(list, "")
	// This is long only if the server has waited for its cache in vain.
	patience := time.Since(began)
	for last := ""; err == nil; {
		var cached string
		switch cached, err = c.version(list, "0"); {
		case err == nil && !Newer(wanted, cached):
			return wanted, nil
		case cached == last || !backoff.Sleep(list.Context(), patience):
			return "", err
		}
		last = cached
	}
	return "", err
}

// version returns that of a list by a name which no app can have. Neither etcd nor the cache searches for it.
func (c fromWatchCache) version(list *http.Request, atLeast string) (string, error) {
	request := withQuery(list, url.Values{"fieldSelector": {"metadata.name=-"}, "resourceVersion": {atLeast}})
	request.Header.Set("Accept", runtime.ContentTypeJSON)
	response, err := c.next.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("read the version of the apps: %s", response.Status)
	}
	var none struct {
		Metadata metav1.ListMeta `json:"metadata"`
	}
	err = json.UnmarshalRead(response.Body, &none)
	return none.Metadata.ResourceVersion, err
}

func withQuery(request *http.Request, query url.Values) *http.Request {
	request = request.Clone(request.Context())
	request.URL.RawQuery = query.Encode()
	return request
}
