package worker

import (
	"errors"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"flotilla.dev/flotilla/fleet/internal/render/build"
	"flotilla.dev/flotilla/internal/subprocess"
)

func TestWorkersGetAtMostHalfOfTheContainer(t *testing.T) {
	const mib = 1 << 20
	for _, c := range []struct {
		container, cores, workers, memory int
	}{{0, 1, 2, 1024}, {0, 64, 4, 1024}, {16384, 8, 4, 1024}, {4096, 8, 4, 448}, {4096, 2, 2, 960}, {3072, 4, 3, 448}, {1024, 8, 2, 192}, {512, 2, 2, 64}} {
		l := limitsFor(int64(c.container)*mib, c.cores)
		if l.Workers != c.workers || l.Memory != int64(c.memory)*mib || (l.Container > 0 && l.Reserved() > l.Container/2) {
			t.Errorf("%+v: got %d workers of %d MiB", c, l.Workers, l.Memory/mib)
		}
	}
	l := limitsFor(4096*mib, 4)
	for parent, want := range map[int64]int64{100: 448, 1843: 448, 3000: 160, 4000: 64} {
		if got := l.memoryBeside(parent*mib) / mib; got != want {
			t.Errorf("beside a controller of %d MiB a worker gets %d MiB, want %d", parent, got, want)
		}
	}
}

// The witness is the kernel's count of the workers' largest resident size.
func TestAWorkerIsStoppedBeforeItHoldsMoreThanItsMemory(t *testing.T) {
	if runtime.GOOS != "linux" || subprocess.DetectsRaces() {
		t.Skip("the kernel sets no limit here")
	}
	const memory = 128 << 20
	pool := NewPool(Limits{Workers: 1, Time: 5 * time.Minute, Memory: memory, Idle: time.Hour})
	defer pool.Close()
	for _, template := range []string{
		`{{ repeat 3000000000 "x" }}`,
		`{{ $s := repeat 20000000 "x" }}{{ join "" (list ` + strings.Repeat("$s ", 100) + `) }}`,
		`{{ $s := "x" }}{{ range until 40 }}{{ $s = print $s $s }}{{ end }}`,
	} {
		renderChart(t, pool)
		_, err := pool.Run(t.Context(), Task{
			Job: func() (*build.Job, error) { return &build.Job{Dir: ".", Helm: &build.Helm{ChartDigest: template}}, nil },
			Chart: func() (build.Files, error) {
				return build.Files{"Chart.yaml": []byte("{apiVersion: v2, name: a, version: 1.0.0}"), "templates/a.yaml": []byte(template)}, nil
			},
		})
		if _, overLimit := errors.AsType[*LimitError](err); !overLimit {
			t.Fatalf("%.50s: got %v", template, err)
		}
		// The count includes the pages of the program, which all of its processes share.
		const program = 64 << 20
		var ended syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_CHILDREN, &ended); err != nil {
			t.Fatal(err)
		}
		if peak := int64(ended.Maxrss) << 10; peak > memory+overshoot+program { //nolint:unconvert // it has 32 bits on some systems
			t.Errorf("%.50s: the worker held %d MiB", template, peak>>20)
		}
	}
}
