package subprocess

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

const testWorker = "flotilla-test-worker"

type testJob struct{ Do string }

func init() {
	Serve(testWorker, func() func(*testJob) string {
		return func(job *testJob) string {
			switch job.Do {
			case "hang":
				time.Sleep(time.Hour)
			case "die":
				os.Exit(1)
			case "environment":
				return strings.Join(os.Environ(), " ")
			}
			return strconv.Itoa(os.Getpid())
		}
	})
}

func newTestPool(t *testing.T, maxIdle time.Duration) *Pool[testJob, string] {
	pool := NewPool[testJob, string](testWorker, maxIdle)
	t.Cleanup(pool.Close)
	return pool
}

func ask(t *testing.T, pool *Pool[testJob, string], do string, timeout time.Duration) (reply string, err error) {
	err = pool.Use(t.Context(), Limits{timeout, 1 << 30}, func(exchange func(*testJob) (string, error)) (err error) {
		reply, err = exchange(&testJob{do})
		return err
	})
	return reply, err
}

func TestAWorkerIsUsedAgainUntilItEnds(t *testing.T) {
	pool := newTestPool(t, time.Hour)
	first, _ := ask(t, pool, "", time.Minute)
	if second, err := ask(t, pool, "", time.Minute); err != nil || second != first {
		t.Errorf("worker %s, and then %s: %v", first, second, err)
	}
	pool.idle[0].kill()
	if third, err := ask(t, pool, "", time.Minute); err != nil || third == first {
		t.Errorf("after worker %s was killed, %s answers: %v", first, third, err)
	}
}

func TestAnIdleWorkerEnds(t *testing.T) {
	pool := newTestPool(t, time.Millisecond)
	first, _ := ask(t, pool, "", time.Minute)
	pool.live.Wait()
	if second, err := ask(t, pool, "", time.Minute); err != nil || second == first {
		t.Errorf("worker %s, and then %s: %v", first, second, err)
	}
}

func TestAJobWithoutAReplyNamesTheCause(t *testing.T) {
	pool := newTestPool(t, time.Hour)
	if _, err := ask(t, pool, "hang", 50*time.Millisecond); !errors.Is(err, ErrTimeout) {
		t.Errorf("a job that hangs gives %v", err)
	}
	if _, err := ask(t, pool, "die", time.Minute); !errors.Is(err, ErrNoWorker) || pool.Started.Load() != 3 {
		t.Errorf("a worker that dies gives %v, after %d starts", err, pool.Started.Load())
	}
}

func TestAWorkerInheritsNoEnvironment(t *testing.T) {
	if got, err := ask(t, newTestPool(t, time.Hour), "environment", time.Minute); err != nil || got != strings.Join(environment(), " ") {
		t.Errorf("the environment has %d bytes: %v", len(got), err)
	}
}
