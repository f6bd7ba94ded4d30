package analysis

import (
	"net/url"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func FuzzAValueStaysInsideItsStringAndItsURLPart(f *testing.F) {
	f.Add(`"} or vector(1) # \`)
	f.Add("a/b?c=d&e #'`\n{{.app}}")
	f.Fuzz(func(t *testing.T, value string) {
		if !utf8.ValidString(value) {
			t.Skip()
		}
		probes, _, err := probesOf(Request{
			Check:    v1alpha1.Check{Prometheus: &v1alpha1.PrometheusCheck{Address: "http://metrics.example/{{.cluster}}?team={{.labels.team}}", Query: `"{{.cluster}}"`}},
			Subjects: []Subject{{Cluster: value, Labels: map[string]string{"team": value}}},
		})
		if err != nil {
			t.Fatal(err)
		}
		// PromQL's strings are Go's.
		if got, err := strconv.Unquote(probes[0].query); err != nil || got != value || strings.ContainsAny(probes[0].query, "'`") {
			t.Errorf("%s reads as %q, %v", probes[0].query, got, err)
		}
		if u, err := url.Parse(probes[0].url); err != nil || u.Host != "metrics.example" || u.Path != "/"+value || len(u.Query()) != 1 || u.Query().Get("team") != value {
			t.Errorf("got %s, %v", probes[0].url, err)
		}
	})
}
