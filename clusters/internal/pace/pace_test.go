package pace

import (
	"testing"
	"time"
)

func TestTurnsGrowRarerWithTheClustersAndFallOnWholeSeconds(t *testing.T) {
	const now = 100*time.Second + 200*time.Millisecond
	for clusters, want := range map[int64]time.Duration{1: 105, 50: 105, 120: 112, 300: 130, 10_000: 130} {
		if got := now + next(clusters, now); got != want*time.Second {
			t.Errorf("with %d clusters the next work is at %s, not %s", clusters, got, want*time.Second)
		}
	}
}
