package job

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestAJobAnswersForItsKeyAndBacksOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		env := &Runner{Context: t.Context(), Wake: func() {}, MaxRetry: 2 * time.Second}
		var j Job[string, string]
		defer j.Reset()
		runs, down := 0, errors.New("down")
		get := func(key string) (string, error) {
			defer synctest.Wait()
			return j.Get(env, key, func(ctx context.Context) (string, error) {
				switch key {
				case "hangs":
					<-ctx.Done()
				case "fails":
					runs++
					return "", down
				}
				return key, nil
			})
		}
		for _, key := range []string{"hangs", "hangs", "quick"} {
			if _, err := get(key); !errors.Is(err, ErrPending) {
				t.Fatalf("%s: %v", key, err)
			}
		}
		if value, err := get("quick"); value != "quick" || err != nil {
			t.Fatalf("got %q, %v", value, err)
		}
		_, _ = get("fails")
		for range 60 {
			if _, err := get("fails"); !errors.Is(err, down) {
				t.Fatalf("a retry hides the failure: %v", err)
			}
			time.Sleep(100 * time.Millisecond)
		}
		if runs != 4 {
			t.Errorf("%d runs in 6 s, want those at about 0, 1, 3 and 5 s", runs)
		}
	})
}

func TestCancelEndsAllRunsAndWakesNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		env := &Runner{Context: t.Context(), Wake: func() { t.Error("a run that was cancelled woke its app") }}
		jobs := make([]Job[int, int], 3)
		for i := range jobs {
			_, _ = jobs[i].Get(env, i, func(ctx context.Context) (int, error) {
				<-ctx.Done()
				return 0, ctx.Err()
			})
		}
		env.Cancel()
		if synctest.Wait(); len(env.running) > 0 {
			t.Errorf("%d runs go on", len(env.running))
		}
	})
}
