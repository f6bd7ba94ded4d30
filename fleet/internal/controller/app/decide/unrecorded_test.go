package decide

import (
	"testing"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

// given returns a set's app that has deployed release 1 in operation 1, and has the spec of a generation and a release.
func given(generation int64, release string) *State {
	s := newState()
	s.App.Generation, s.App.Spec.Release = generation, &v1alpha1.AppRelease{Name: release, Digest: "d" + release, Sync: true}
	s.App.Status = v1alpha1.FleetAppStatus{
		ObservedGeneration: 1, Release: "1", SyncedDigest: "d1",
		Ledger:         v1alpha1.Ledger{Attempted: "i1", Deployed: "o1", RenderedBy: s.Build, Operation: 1, ComparedGeneration: 1},
		OperationState: &v1alpha1.OperationState{ID: "uid-1", Number: 1, Phase: v1alpha1.OperationSucceeded},
		Inventory:      []v1alpha1.InventoryEntry{{ObjectRef: web, UID: "web", Operation: 1, Sent: "one"}},
	}
	s.Progress = *ProgressOf(&s.App.Status).DeepCopy()
	s.Sources = Sources{Render: renderOf("i"+release, "o"+release), Freshness: Current}
	return s
}

func compareWith(s *State, marks ...clusters.Trace) {
	Compared(s, clusters.Comparison{Sync: v1alpha1.SyncOutOfSync, Inventory: s.Progress.Inventory, Yielded: marks})
}

func TestOnlyTheFirstAnswerToANewReleaseHasABasis(t *testing.T) {
	basis := func(before, after func(*State)) string {
		s := given(2, "2")
		compareWith(s)
		before(s)
		Start(s, operation.Start, time.Now())
		after(s)
		return Basis(s)
	}
	nothing := func(*State) {}
	if got := basis(nothing, nothing); got != "1 2 2 d2" {
		t.Errorf("the basis is %q", got)
	}
	for name, got := range map[string]string{
		"an app without a set":       basis(func(s *State) { s.App.Spec.Release = nil }, nothing),
		"a spec that was answered":   basis(func(s *State) { s.App.Status.Ledger.ComparedGeneration = 2 }, nothing),
		"an earlier version's write": basis(func(s *State) { s.App.Status.Ledger.ComparedGeneration = 0 }, nothing),
		"an unknown end":             basis(func(s *State) { s.Progress.Ledger.Deployed = "" }, nothing),
		"an end that is not stored":  basis(func(s *State) { s.App.Status.OperationState.Phase = v1alpha1.OperationRunning }, nothing),
		"a second unrecorded one":    basis(func(s *State) { s.Progress.Ledger.Operation = 2 }, nothing),
		"a spec that was missed":     basis(func(s *State) { s.App.Generation = 4 }, nothing),
		"a spec after an unanswered": basis(func(s *State) { s.App.Generation = 3; compareWith(s) }, nothing),
		"a retry":                    basis(nothing, func(s *State) { s.Progress.OperationState.RetryCount = 1 }),
		"a sync by hand":             basis(nothing, func(s *State) { s.Progress.OperationState.RequestGeneration = 2 }),
		"a recorded one":             basis(nothing, func(s *State) { s.App.Status.OperationState = s.Progress.OperationState }),
	} {
		if got != "" {
			t.Errorf("%s has the basis %q", name, got)
		}
	}
}

func TestANewOwnerTellsACrashFromARestoredHub(t *testing.T) {
	lost := clusters.Trace{Ref: web, Operation: 2, Basis: "1 2 2 d2"}
	after := func(unanswered string, s *State) *State {
		s.App.Annotations = map[string]string{v1alpha1.AnnotationUnanswered: unanswered}
		return s
	}
	for name, c := range map[string]struct {
		s     *State
		mark  clusters.Trace
		crash bool
	}{
		"the same spec":                         {given(2, "2"), lost, true},
		"a newer commit":                        {after("d2", given(3, "3")), lost, true},
		"a rollback":                            {after("d2", given(3, "1")), lost, true},
		"a new generation of the same release":  {given(3, "2"), lost, true},
		"a restored hub with two other specs":   {after("d3", given(3, "4")), lost, false},
		"a restored hub with two requests":      {given(3, "1"), lost, false},
		"a hub from before the spec":            {given(1, "1"), lost, false},
		"a restored hub with another next spec": {given(2, "3"), lost, false},
		"an operation that was recorded":        {given(3, "3"), clusters.Trace{Ref: web, Operation: 2}, false},
		"a later operation":                     {given(4, "4"), clusters.Trace{Ref: web, Operation: 3, Basis: "1 3 3 d3"}, false},
		"the basis of an earlier operation":     {given(3, "3"), clusters.Trace{Ref: web, Operation: 2, Basis: "1 1 1 d1"}, false},
		"a later format":                        {given(2, "2"), clusters.Trace{Ref: web, Operation: 2, Basis: "2 2 2 d2"}, false},
		"another hub":                           {given(2, "2"), clusters.Trace{Ref: web, Hub: "other", Operation: 2, Basis: lost.Basis}, false},
	} {
		s := c.s
		compareWith(s, c.mark)
		if RecordLost(s) != c.crash {
			t.Errorf("%s is taken for a crash: %t", name, !c.crash)
			continue
		}
		if !c.crash {
			s.App.Generation += 5
			if compareWith(s, c.mark); RecordLost(s) || !UnknownHistory(s).Has(Overtaken) {
				t.Errorf("%s is no longer held after later specs", name)
			}
			continue
		}
		if Yields(s.Progress.Ledger)(c.mark) || s.Progress.Inventory[0].Sent != "" || s.App.Status.Inventory[0].Sent == "" {
			t.Errorf("after %s the progress is %+v", name, s.Progress)
		}
		compareWith(s)
		if digest, next := Status(s, time.Now()).SyncedDigest, Next(s, Attempt{}, time.Now()); digest != "" || next.Action != operation.Start {
			t.Errorf("after %s the app has proved %q, and decides %+v", name, digest, next)
		}
		if Start(s, operation.Start, time.Now()); s.Progress.OperationState.Number != 3 || !s.Progress.OperationState.Verify || Basis(s) != "" {
			t.Errorf("after %s the operation is %+v", name, s.Progress.OperationState)
		}
	}
}

func TestAnUnrecordedOperationIsReportedAtOnceUnlessItIsOnItsWay(t *testing.T) {
	ends := func(phase v1alpha1.OperationPhase, health v1alpha1.HealthCode) func(*State) {
		return func(s *State) {
			Attempted(s, s.Target(), clusters.Progress{Phase: phase}, time.Now())
			s.Comparison.Health.Status = health
		}
	}
	for name, c := range map[string]struct {
		change func(*State)
		want   time.Duration
	}{
		"it waits for a wave":    {func(*State) {}, UnrecordedWait},
		"it waits for health":    {ends(v1alpha1.OperationSucceeded, v1alpha1.HealthProgressing), UnrecordedWait},
		"it is healthy":          {ends(v1alpha1.OperationSucceeded, v1alpha1.HealthHealthy), 0},
		"it is degraded":         {ends(v1alpha1.OperationSucceeded, v1alpha1.HealthDegraded), 0},
		"it has failed":          {ends(v1alpha1.OperationFailed, v1alpha1.HealthProgressing), 0},
		"it is held":             {func(s *State) { s.Held = SyncWindow.Because("closed") }, 0},
		"the old status is read": {func(s *State) { s.App.Status.ObservedGeneration = 2 }, 0},
	} {
		s := given(2, "2")
		compareWith(s)
		Start(s, operation.Start, time.Now())
		c.change(s)
		if delay, reliable := WriteDelay(s, new(Status(s, time.Now())), true, 1); delay != c.want || reliable {
			t.Errorf("if %s, the delay is %s, and the old status reliable: %t", name, delay, reliable)
		}
	}
}
