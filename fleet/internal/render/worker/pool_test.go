package worker

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"flotilla.dev/flotilla/fleet/internal/render/build"
)

func newPool(t *testing.T, idle time.Duration) *Pool {
	pool := NewPool(Limits{Workers: 1, Time: 90 * time.Second, Memory: 1 << 30, Idle: idle})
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
	pool := newPool(t, time.Hour)
	if !renderChart(t, pool) || renderChart(t, pool) {
		t.Error("want the chart sent for the first render only")
	}
	pool.idle[0].kill()
	if !renderChart(t, pool) {
		t.Error("want a new worker after the first was killed")
	}
}

func TestIdleWorkerEnds(t *testing.T) {
	pool := newPool(t, time.Millisecond)
	renderChart(t, pool)
	pool.live.Wait()
	if !renderChart(t, pool) {
		t.Error("the worker outlived its idle time")
	}
}

func TestWorkerInheritsNoEnvironment(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("reads /proc")
	}
	pool := newPool(t, time.Hour)
	renderChart(t, pool)
	if environment, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pool.idle[0].cmd.Process.Pid)); err != nil || string(environment) != "MALLOC_ARENA_MAX=1\x00" {
		t.Errorf("the environment has %d bytes: %v", len(environment), err)
	}
}

// A scan refuses these entries first. The worker must hold even if one gets past it.
func TestWorkerFetchesNothing(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	_, err := newPool(t, time.Hour).Run(t.Context(), Task{Job: func() (*build.Job, error) {
		return &build.Job{Dir: build.LocalMount, Kustomize: &build.Kustomize{}, Files: build.Files{
			build.LocalMount + "/kustomization.yaml": []byte("resources: [" + server.URL + "/org/repo//base]"),
		}}, nil
	}})
	if wrong, ok := errors.AsType[*InputError](err); !ok || !strings.Contains(wrong.Message, "does not fetch") || requests.Load() > 0 {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
}
