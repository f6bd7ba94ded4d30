package backoff

import (
	"context"
	"testing"
	"time"
)

func TestADelayDoublesUpToItsLimit(t *testing.T) {
	policy := Policy{First: time.Second, Max: 5 * time.Second}
	for failures, want := range map[int]time.Duration{0: 0, 1: time.Second, 2: 2 * time.Second, 3: 4 * time.Second, 4: 5 * time.Second, 1 << 30: 5 * time.Second} {
		if got := policy.Delay(failures); got != want {
			t.Errorf("after %d failures the delay is %s, want %s", failures, got, want)
		}
	}
}

func TestSleepEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	if !Sleep(ctx, 0) {
		t.Error("a sleep that ran its time reads as interrupted")
	}
	if cancel(); Sleep(ctx, time.Hour) {
		t.Error("an interrupted sleep reads as complete")
	}
}
