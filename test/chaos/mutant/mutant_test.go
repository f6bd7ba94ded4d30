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

// exposure is a mutant, the script that exposes it, and the rules of its promise that must then be broken.
type exposure struct {
	mutant.Mutant
	script chaos.Script
	rules  []string
}

var exposures = []exposure{
	{mutant.NoGate, strike(rollOutWhileDevIsCutOff), []string{"gate", "delivery"}},
	{mutant.NoFence, strike(driftWhileTheOwnerIsCutOff), []string{"fence"}},
	{mutant.NoAdoption, strike(failOverDuringAHook), []string{"hook"}},
	{mutant.NoUID, strike(swapWhatIsToBePruned), []string{"ours"}},
	{mutant.NoPatience, strike(rollOutWhileDevThrottles), []string{"succeeded"}},
	{mutant.LastingApproval, (*chaos.Fleet).ChangeEveryStep, []string{"approval"}},
	{mutant.FleetingApproval, (*chaos.Fleet).ChangeDevAfterApproval, []string{"standing"}},
	{mutant.NoSoak, (*chaos.Fleet).ChangeEveryStep, []string{"soak"}},
	{mutant.LastingSkip, (*chaos.Fleet).SkipDev, []string{"waiver"}},
	{mutant.NoPin, (*chaos.Fleet).PinACluster, []string{"pin"}},
	{mutant.FleetingRollback, (*chaos.Fleet).RollBackProd, []string{"rollback"}},
	{mutant.BareJoin, (*chaos.Fleet).JoinACluster, []string{"join"}},
	{mutant.NoDataGuard, (*chaos.Fleet).DropTheClaim, []string{"data"}},
	{mutant.NoRecall, changeAndMoveTheChart, []string{"password"}},
}

func TestEachPromiseHasAMutantThatFitsTheSource(t *testing.T) {
	for _, promise := range check.Promises {
		if !slices.ContainsFunc(exposures, func(e exposure) bool { return e.Promise == promise }) {
			t.Errorf("no mutant breaks %q", promise)
		}
	}
	for _, e := range exposures {
		if err := e.Compile(t.TempDir()); err != nil {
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
	for _, e := range exposures {
		t.Run(e.Name, func(t *testing.T) {
			program, err := e.Build(t.TempDir())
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
					err = play(ctx, f, e.script)
				}
				return err
			})
			for ctx.Err() == nil && !e.caughtIn(judge(t, f)) {
				pause(ctx, 500*time.Millisecond)
			}
			stop()
			ended := player.Wait()

			report := judge(t, f)
			if !e.caughtIn(report) {
				t.Fatalf("the rules %q of %q were not all broken when the script ended (%v):\n%s%v", e.rules, e.Promise, ended, report, report.Violations)
			}
			if first := report.Violations[0]; first.Promise != e.Promise {
				t.Errorf("the first violation is not of %q: %s", e.Promise, first)
			}
			t.Logf("caught in %s: %s", time.Since(began).Round(time.Second), report.Broken(e.Promise)[0])
		})
	}
}

// The same scripts on the real build show that it is the edit that the checker catches.
func TestFlotillaPassesEveryScript(t *testing.T) {
	long(t)
	f := chaos.Start(t, nil)
	for _, e := range exposures {
		ctx, stop := context.WithTimeout(t.Context(), 2*e2e.Patience)
		err := play(ctx, f, e.script)
		if stop(); err != nil {
			t.Errorf("the script for the mutant %s: %v", e.Name, err)
			break
		}
	}
	report := judge(t, f)
	t.Logf("\n%s", report)
	e2e.Must(t, report.Err())
}

func (e exposure) caughtIn(report check.Report) bool {
	for _, rule := range e.rules {
		if !slices.ContainsFunc(report.Broken(e.Promise), func(v check.Violation) bool { return v.Name == rule }) {
			return false
		}
	}
	return true
}

func play(ctx context.Context, f *chaos.Fleet, s chaos.Script) error {
	if err := s(f, ctx); err != nil {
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
