package agent

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"flotilla.dev/flotilla/fleet/internal/agent/tunnel"
)

func TestAnAgentBacksOffOnlyFromAttemptsThatFailQuickly(t *testing.T) {
	failed, refused := errors.New("no owner"), fmt.Errorf("its key is unknown: %w", tunnel.ErrRefused)
	for name, c := range map[string]struct {
		last, took time.Duration
		err        error
		want       time.Duration
	}{
		"the first failure":           {0, time.Second, failed, 2 * time.Second},
		"another one":                 {2 * time.Second, time.Second, failed, 4 * time.Second},
		"one of many":                 {16 * time.Second, time.Second, failed, 16 * time.Second},
		"one of many refusals":        {time.Minute, time.Second, refused, time.Minute},
		"a call that is held in vain": {16 * time.Second, tunnel.HoldLimit, failed, 2 * time.Second},
		"the loss of a steady tunnel": {time.Minute, time.Hour, failed, 2 * time.Second},
		"its orderly end":             {time.Minute, time.Hour, nil, 0},
	} {
		if got := longestPause(c.last, c.took, c.err); got != c.want {
			t.Errorf("%s is followed by up to %s, want %s", name, got, c.want)
		}
	}
}
