package chaos_test

import (
	"cmp"
	"flag"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"flotilla.dev/flotilla/test/chaos"
	"flotilla.dev/flotilla/test/e2e"
)

var (
	seed     = flag.Uint64("seed", 0, "chooses a run's faults and versions")
	faults   = flag.Int("faults", 0, "how many faults strike at least")
	duration = flag.Duration("duration", 0, "how long faults go on at least")
	only     = flag.String("only", "", "the kinds of faults, separated by commas")
)

// flagged lets the flags change a run.
func flagged(o chaos.Options) chaos.Options {
	o.Seed, o.Faults, o.Duration = cmp.Or(*seed, o.Seed), cmp.Or(*faults, o.Faults), cmp.Or(*duration, o.Duration)
	for kind := range strings.FieldsFuncSeq(*only, func(r rune) bool { return r == ',' }) {
		o.Only = append(o.Only, chaos.Kind(kind))
	}
	return o
}

func TestShortRun(t *testing.T) {
	o := flagged(chaos.Options{Seed: 1, Faults: len(chaos.Kinds()), Duration: 25 * time.Second})
	o.Least = chaos.Progress{Releases: 1, Broken: 1, Operations: 6, Hooks: 10, Prunes: 1, OwnerChanges: 1, Drifts: 1, Episodes: 1, Upheavals: len(chaos.Upheavals)}
	e2e.Must(t, chaos.Run(t, o).Err())
}

func TestLongRun(t *testing.T) {
	long(t)
	o := flagged(chaos.Options{Seed: rand.Uint64N(1e9), Faults: 1000, Duration: 30 * time.Minute, Rounds: 4})
	minutes := int(o.Duration.Minutes())
	o.Least = chaos.Progress{
		Releases: minutes, Broken: minutes / 5, Operations: 6 * minutes, Hooks: 10 * minutes, Prunes: 3 * minutes,
		OwnerChanges: minutes, Drifts: 5 * minutes, Swaps: minutes / 5, Episodes: minutes / 2, Upheavals: minutes,
	}
	result := chaos.Run(t, o)
	e2e.Must(t, result.Err())
	for _, tally := range result.Report.Tallies {
		// Only a fault of over a minute gives these two something to judge.
		if tally.Judged == 0 && tally.Name != "vacancy" && tally.Name != "drift" && o.Least.Episodes >= len(chaos.Episodes) {
			t.Errorf("the rule %q had nothing to judge", tally.Name)
		}
	}
	e2e.Must(t, chaos.Growth(result.Footprints))
}
