package analysis

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestNamesStayText(t *testing.T) {
	probes, _, err := probesOf(Request{
		Check:    v1alpha1.Check{Prometheus: &v1alpha1.PrometheusCheck{Address: "http://metrics/{{.cluster}}", Query: `up{cluster="{{.cluster}}"}`}},
		Subjects: []Subject{{App: "a", Cluster: `x"} or {{/?`}, {App: "b", Cluster: `x"} or {{/?`}},
	})
	want := probe{"http://metrics/x%22%7D%20or%20%7B%7B%2F%3F", `up{cluster="x\x22} or {{/?"}`}
	if err != nil || len(probes) != 1 || probes[0] != want {
		t.Errorf("got %q, %v", probes, err)
	}
}

func TestASecretCoversWholeHostsAndSegments(t *testing.T) {
	for target, want := range map[string]bool{
		"https://a.example.com/team":           true,
		"https://A.example.com/team/api":       true,
		"https://a.example.com/teams":          false,
		"https://a.example.com/team/../other":  false,
		"https://a.example.com:8443/team":      false,
		"https://a.example.com.elsewhere/team": false,
		"https://notexample.com/team":          false,
		"http://a.example.com/team":            false,
	} {
		parsed, _ := url.Parse(target)
		if got := covers("https://*.example.com/team/", parsed); got != want {
			t.Errorf("%s: %v", target, got)
		}
	}
}

func TestAPartialAnswerFailsTheMeasurement(t *testing.T) {
	for envelope, want := range map[string]string{
		`"isPartial": false`: "",
		`"infos": ["PromQL info: metric might not be a counter"]`:                     "",
		`"warnings": ["PromQL info: metric might not be a counter"]`:                  "",
		`"warnings": ["PromQL info: a hint", "receive series from store-1: refused"]`: "store-1: refused",
		`"warnings": ["PromQL warning: encountered a mix of histograms and floats"]`:  "may be partial",
		`"warnings": ["results truncated due to limit"]`:                              "truncated",
		`"isPartial": true`: "is partial",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"status": "success", %s, "data": {"resultType": "vector", "result": [{"metric": {}, "value": [1, "0"]}]}}`, envelope)
		}))
		check := v1alpha1.Check{Prometheus: &v1alpha1.PrometheusCheck{Address: server.URL, Query: "errors", Threshold: "< 1"}}
		err := Measure(t.Context(), Request{Check: check, Subjects: []Subject{{App: "web"}}})
		if server.Close(); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", envelope, err, want)
		}
	}
}

func TestHTTPCheck(t *testing.T) {
	var followed atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/target", http.StatusFound)
		case "/target":
			followed.Store(true)
		case "/sick":
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer server.Close()
	for _, c := range []struct {
		path   string
		status int32
		want   string
	}{
		{"/well", 0, ""},
		{"/well", 204, "answered 200"},
		{"/{{.app}}?token=sesame", 0, "app sick: "},
		{"/moved", 0, "answered 302"},
		{"/moved", 302, ""},
		{"/{{.labels.zone}}", 0, `no entry for key "zone"`},
	} {
		check := v1alpha1.Check{HTTP: &v1alpha1.HTTPCheck{URL: server.URL + c.path, Status: c.status}}
		err := Measure(t.Context(), Request{Check: check, Subjects: []Subject{{App: "well"}, {App: "sick"}}})
		if (err == nil) != (c.want == "") || err != nil && (!strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "sesame")) {
			t.Errorf("%s: got %v, want %q", c.path, err, c.want)
		}
	}
	if followed.Load() {
		t.Error("a redirect was followed")
	}
}
