package worker

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"flotilla.dev/flotilla/fleet/internal/render/build"
)

func newPool(t *testing.T) *Pool {
	pool := NewPool(Limits{Workers: 1, Time: 90 * time.Second, Memory: 1 << 30, Idle: time.Hour})
	t.Cleanup(pool.Close)
	return pool
}

// renderChart returns whether the worker had to be sent the chart.
func renderChart(t *testing.T, pool *Pool) (sent bool) {
	t.Helper()
	output, err := pool.Run(t.Context(), Task{
		Job: func() (*build.Job, error) { return &build.Job{Dir: ".", Helm: &build.Helm{ChartDigest: "a"}}, nil },
		Chart: func() (build.Files, error) {
			sent = true
			return build.Files{
				"Chart.yaml":       []byte("{apiVersion: v2, name: a, version: 1.0.0}"),
				"templates/a.yaml": []byte("{apiVersion: v1, kind: Namespace, metadata: {name: a}}"),
			}, nil
		},
	})
	if err != nil || len(output.Objects) != 1 {
		t.Fatal(output, err)
	}
	return sent
}

func TestChartIsParsedOnceAWorker(t *testing.T) {
	pool := newPool(t)
	if !renderChart(t, pool) || renderChart(t, pool) {
		t.Error("want the chart sent for the first render only")
	}
}

// A scan refuses these entries first. The worker must hold even if one gets past it.
func TestWorkerFetchesNothing(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	_, err := newPool(t).Run(t.Context(), Task{Job: func() (*build.Job, error) {
		return &build.Job{Dir: build.LocalMount, Kustomize: &build.Kustomize{}, Files: build.Files{
			build.LocalMount + "/kustomization.yaml": []byte("resources: [" + server.URL + "/org/repo//base]"),
		}}, nil
	}})
	if wrong, ok := errors.AsType[*InputError](err); !ok || !strings.Contains(wrong.Message, "does not fetch") || requests.Load() > 0 {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
}
