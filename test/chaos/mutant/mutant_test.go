package mutant_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"flotilla.dev/flotilla/test/chaos"
	"flotilla.dev/flotilla/test/chaos/check"
	"flotilla.dev/flotilla/test/chaos/mutant"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

func TestMain(m *testing.M) { e2e.Main(m, sandbox.ClusterOptions{}) }

// trial is a mutant, the script that exposes it, and the rules of its promise that must then be broken.
type trial struct {
	mutant.Mutant
	script script
	rules  []string
}

var trials = []trial{
	{mutant.NoGate, rollOutWhileDevIsCutOff, []string{"gate", "delivery"}},
	{mutant.NoFence, driftWhileTheOwnerIsCutOff, []string{"fence"}},
	{mutant.NoAdoption, failOverDuringAHook, []string{"hook"}},
	{mutant.NoUID, swapWhatIsToBePruned, []string{"ours"}},
	{mutant.NoPatience, rollOutWhileDevThrottles, []string{"succeeded"}},
}

func TestEachPromiseHasAMutantThatFitsTheSource(t *testing.T) {
	for _, promise := range check.Promises {
		i := slices.IndexFunc(trials, func(tr trial) bool { return tr.Promise == promise })
		if i < 0 {
			t.Errorf("no mutant breaks %q", promise)
		} else if err := trials[i].Compile(t.TempDir()); err != nil {
			t.Error(err)
		}
	}
}

func TestAnEditThatDoesNotFitIsRefused(t *testing.T) {
	for _, old := range []string{"no such text", "\n"} {
		m := mutant.Mutant{Name: "stale", Edits: []mutant.Edit{{File: "rollout/plan.go", Old: old}}}
		if err := m.Compile(t.TempDir()); err == nil || !strings.Contains(err.Error(), "not once") {
			t.Errorf("replacing %q gave %v", old, err)
		}
	}
}

func long(t *testing.T) {
	t.Helper()
	if os.Getenv("FLOTILLA_CHAOS") == "" {
		t.Skip("run make chaos")
	}
}

func TestTheCheckerCatchesEachMutant(t *testing.T) {
	long(t)
	for _, tr := range trials {
		t.Run(tr.Name, func(t *testing.T) {
			program, err := tr.Build(t.TempDir())
			e2e.Must(t, err)
			f := chaos.Start(t, func() (string, error) { return program, nil })
			if report := judge(t, f); len(report.Violations) > 0 {
				t.Fatalf("before any fault: %v", report.Violations)
			}

			began := time.Now()
			ctx, stop := context.WithTimeout(t.Context(), 2*e2e.Patience)
			defer stop()
			var player errgroup.Group
			// A script may lose its race with the controller, so it is played until it has won.
			player.Go(func() (err error) {
				defer stop()
				for err == nil {
					err = play(ctx, f, tr.script)
				}
				return err
			})
			for ctx.Err() == nil && !tr.caughtIn(judge(t, f)) {
				pause(ctx, 500*time.Millisecond)
			}
			stop()
			ended := player.Wait()

			report := judge(t, f)
			if !tr.caughtIn(report) {
				t.Fatalf("the rules %q of %q were not all broken when the script ended (%v):\n%s%v", tr.rules, tr.Promise, ended, report, report.Violations)
			}
			if first := report.Violations[0]; first.Promise != tr.Promise {
				t.Errorf("the first violation is not of %q: %s", tr.Promise, first)
			}
			t.Logf("caught in %s: %s", time.Since(began).Round(time.Second), report.Broken(tr.Promise)[0])
		})
	}
}

// The same scripts on the real build show that it is the edit that the checker catches.
func TestFlotillaPassesEveryScript(t *testing.T) {
	long(t)
	f := chaos.Start(t, nil)
	for _, tr := range trials {
		ctx, stop := context.WithTimeout(t.Context(), 2*e2e.Patience)
		err := play(ctx, f, tr.script)
		if stop(); err != nil {
			t.Errorf("the script for the mutant %s: %v", tr.Name, err)
			break
		}
	}
	report := judge(t, f)
	t.Logf("\n%s", report)
	e2e.Must(t, report.Err())
}

func (tr trial) caughtIn(report check.Report) bool {
	for _, rule := range tr.rules {
		if !slices.ContainsFunc(report.Broken(tr.Promise), func(v check.Violation) bool { return v.Name == rule }) {
			return false
		}
	}
	return true
}

func play(ctx context.Context, f *chaos.Fleet, s script) error {
	if err := s(ctx, f); err != nil {
		return err
	}
	return errors.Join(f.Converge(ctx), ctx.Err())
}

func judge(t *testing.T, f *chaos.Fleet) check.Report {
	t.Helper()
	report, err := f.Judge()
	e2e.Must(t, err)
	return report
}
