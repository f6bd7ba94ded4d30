package gates_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"flotilla.dev/flotilla/test/e2e"
)

func TestPrometheusAnalysisPassesOnlyOnGoodData(t *testing.T) {
	s := newShop(t, "dev-1", "prod-1").deploy(1)
	var exposed atomic.Value
	exposed.Store("")
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		fmt.Fprint(w, exposed.Load())
	}))
	defer target.Close()
	prometheus, err := s.Sandbox.StartPrometheus(t.Context(), target.Listener.Addr().String())
	e2e.Must(t, err)
	expose := func(value string) {
		exposed.Store(fmt.Sprintf("error_ratio{app=\"dev-1\",cluster=\"dev\"} %s\nerror_ratio{app=\"other\",cluster=\"dev\"} 1\n", value))
		e2e.Eventually(t, "Prometheus has scraped "+value, func() error {
			response, err := http.Get(prometheus.URL + "/api/v1/query?query=error_ratio")
			if err != nil {
				return err
			}
			defer response.Body.Close()
			if body, _ := io.ReadAll(response.Body); !strings.Contains(string(body), `"`+value+`"]`) {
				return errors.New(string(body))
			}
			return nil
		})
	}
	check := func(query string) {
		s.dev = fmt.Sprintf(`analysis: [{name: errors, interval: 200ms, count: 3, failureLimit: 1, prometheus: {address: %q, query: '%s', threshold: "< 0.01"}}]`, prometheus.URL, query)
		s.apply()
	}
	fails := func(commit, why string) {
		t.Helper()
		e2e.WantText(t, s.awaitWait(commit, "StepFailed").Status.WaitingFor.Message, "analysis errors failed: app dev-1: ", why)
	}

	check(`error_ratio{`)
	fails(s.push("v2"), "parse error")
	check(`error_ratio{app="{{.app}}",cluster="{{.cluster}}"}`)
	fails(s.push("v3"), "no data")
	expose("NaN")
	fails(s.push("v4"), "gives NaN")
	expose("0.2")
	commit := s.push("v5")
	fails(commit, "gives 0.2, and must be < 0.01")
	for _, version := range []string{"v2", "v3", "v4", "v5"} {
		s.untouched("prod-1", version)
	}

	expose("0.001")
	s.CLI("rollout", "retry", "shop")
	if set := s.AwaitRollout("shop", commit); set.Status.Steps[0].Analysis[0].Passed != 3 {
		t.Errorf("want 3 measurements, got %+v", set.Status.Steps[0].Analysis)
	}
	s.awaitVersion("prod-1", "v5")
}

func TestAPartialAnswerOfPrometheusProvesNothing(t *testing.T) {
	s := newShop(t, "dev-1", "prod-1").deploy(1)
	var warnings atomic.Value
	warnings.Store(`["receive series from store-1: refused"]`)
	querier := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"status": "success", "warnings": %s, "data": {"resultType": "vector", "result": [{"metric": {}, "value": [1, "0"]}]}}`, warnings.Load())
	}))
	defer querier.Close()
	s.dev = fmt.Sprintf(`analysis: [{name: errors, prometheus: {address: %q, query: errors, threshold: "< 1"}}]`, querier.URL)
	s.apply()

	commit := s.push("v2")
	e2e.WantText(t, s.awaitWait(commit, "StepFailed").Status.WaitingFor.Message, "store-1: refused")
	s.untouched("prod-1", "v2")

	warnings.Store("[]")
	s.CLI("rollout", "retry", "shop")
	s.awaitVersion("prod-1", "v2")
}

func TestHTTPCheckSendsOnlyASecretThatIsMeantForIt(t *testing.T) {
	s := newShop(t, "dev-1", "prod-1").deploy(1)
	var requests atomic.Int32
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.URL.Path != "/checks/dev-1" || r.Header.Get("Authorization") != "Bearer sesame" {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer service.Close()
	secret := func(labels, url string) {
		s.Apply(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: checks, labels: {%s}}, stringData: {token: sesame, url: %q}}", labels, url))
	}
	s.dev = fmt.Sprintf(`analysis: [{name: smoke, secretRef: {name: checks}, http: {url: "%s/checks/{{.app}}"}}]`, service.URL)
	s.apply()

	secret("", service.URL)
	e2e.WantText(t, s.awaitWait(s.push("v2"), "StepFailed").Status.WaitingFor.Message, "lacks the label flotilla.dev/secret-type")
	secret("flotilla.dev/secret-type: analysis", service.URL+"/check")
	e2e.WantText(t, s.awaitWait(s.push("v3"), "StepFailed").Status.WaitingFor.Message, "does not cover")
	if n := requests.Load(); n > 0 {
		t.Errorf("the service was asked %d times", n)
	}
	s.untouched("prod-1", "v3")

	secret("flotilla.dev/secret-type: analysis", service.URL+"/checks")
	s.AwaitRollout("shop", s.push("v4"))
	if n := requests.Load(); n != 1 {
		t.Errorf("the service was asked %d times", n)
	}
}
