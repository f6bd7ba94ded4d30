package operation

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// model drives the decisions as the controller does, against a cluster that is one digest.
type model struct {
	status  v1alpha1.FleetAppStatus
	now     time.Time
	target  Digests
	retry   *v1alpha1.RetryStrategy
	timeout time.Duration
	request *v1alpha1.SyncOperation
	halt    string
	// working is the render of the running operation.
	working Digests
	// cluster is the render that the cluster holds whole, if any.
	cluster string
	// hookRuns counts the automated operations with hooks since a person last changed anything.
	hookRuns int
	ids      map[string]bool
}

func newModel() *model {
	return &model{now: time.Unix(1e9, 0), target: Digests{"i0", "o0"}, ids: map[string]bool{}}
}

func (w *model) decide() Decision {
	return Decide(&w.status, Facts{Now: w.now, Requested: w.request != nil, Automated: true, Target: &w.target, Terminate: w.halt, Timeout: w.timeout})
}

// step carries out one decision. phase is the outcome, should an attempt be made.
func (w *model) step(phase v1alpha1.OperationPhase) Decision {
	d := w.decide()
	op := v1alpha1.OperationState{Operation: v1alpha1.Operation{Retry: w.retry, Sync: &v1alpha1.SyncOperation{}}}
	switch d.Action {
	case Accept:
		op.Operation.Sync, op.Queued, w.working = w.request, true, w.target
		if w.request.Revision != "" {
			w.working = Digests{"named", "named"}
		}
		Begin(&w.status, "uid", op, w.working, w.now)
		w.request = nil
	case Start, StartWithoutHooks:
		op.Operation.InitiatedBy.Automated, w.working = true, w.target
		if d.Action == Start {
			w.hookRuns++
		}
		Begin(&w.status, "uid", op, w.working, w.now)
	case Dequeue:
		w.status.OperationState.Queued = false
	case Halt, Supersede:
		Stop(&w.status, d, w.now)
	case AwaitRetry:
		w.now = d.Wake
	case Resume:
		w.attempt(phase)
	}
	return d
}

func (w *model) attempt(phase v1alpha1.OperationPhase) {
	op := w.status.OperationState
	w.ids[op.ID] = true
	if op.Phase == v1alpha1.OperationRunning && !Options(op.Operation).DryRun {
		if Whole(op) && phase == v1alpha1.OperationSucceeded {
			w.cluster = w.working.Output
		} else if w.cluster != w.working.Output {
			w.cluster = ""
		}
	}
	op.SyncResult.Resources = append(op.SyncResult.Resources, v1alpha1.ObjectResult{Message: op.ID})
	Record(&w.status, Outcome{Phase: phase, Message: "refused", Output: w.working.Output, HistoryLimit: 3}, w.now)
}

func (w *model) settle(t interface{ Fatalf(string, ...any) }, phase v1alpha1.OperationPhase) {
	for range 50 {
		if w.step(phase).Action == Rest {
			return
		}
	}
	t.Fatalf("the app never comes to rest: %+v", w.status.OperationState)
}

func (w *model) check(t *rapid.T) {
	if w.hookRuns > 1 {
		t.Fatalf("%d operations with hooks for one change", w.hookRuns)
	}
	if deployed := w.status.Ledger.Deployed; deployed != "" && deployed != w.cluster {
		t.Fatalf("%s counts as deployed, but the cluster holds %q", deployed, w.cluster)
	}
	if len(w.status.History) > 3 {
		t.Fatalf("the history has %d entries", len(w.status.History))
	}
	op := w.status.OperationState
	if op == nil {
		return
	}
	if w.retry != nil && w.retry.Limit >= 0 && op.RetryCount > w.retry.Limit {
		t.Fatalf("retry %d of %d", op.RetryCount, w.retry.Limit)
	}
	if len(op.SyncResult.Resources) == 0 && w.ids[op.ID] {
		t.Fatalf("the ID %s is used again", op.ID)
	}
	for _, r := range op.SyncResult.Resources {
		if r.Message != op.ID {
			t.Fatalf("operation %s holds a result of %s", op.ID, r.Message)
		}
	}
	if op.Phase.Completed() && op.Phase != v1alpha1.OperationSucceeded && op.Message == "" {
		t.Fatalf("operation %s failed without a cause", op.ID)
	}
}

func TestOneChangeIsOneOperationAndOnlyAWholeSuccessIsProof(t *testing.T) {
	phases := rapid.SampledFrom([]v1alpha1.OperationPhase{v1alpha1.OperationRunning, v1alpha1.OperationSucceeded, v1alpha1.OperationFailed})
	requests := rapid.SampledFrom([]v1alpha1.SyncOperation{
		{}, {DryRun: true}, {Revision: "old"}, {Resources: []v1alpha1.ObjectRef{{Name: "a"}}},
		{Revision: "old", Resources: []v1alpha1.ObjectRef{{Name: "a"}}},
		{SyncStrategy: &v1alpha1.SyncStrategy{Apply: &v1alpha1.SyncStrategyOptions{}}},
	})
	rapid.Check(t, func(t *rapid.T) {
		w := newModel()
		w.retry = rapid.SampledFrom([]*v1alpha1.RetryStrategy{nil, {Limit: 2}, {Limit: -1}}).Draw(t, "retry")
		w.timeout = rapid.SampledFrom([]time.Duration{0, time.Minute}).Draw(t, "timeout")
		step := func(t *rapid.T) {
			for range rapid.IntRange(1, 4).Draw(t, "steps") {
				before := w.status.OperationState
				w.step(phases.Draw(t, "phase"))
				// The end of a sync by hand, or of an operation that made way, may rightly be followed by another.
				if before != nil && (!before.Operation.InitiatedBy.Automated || strings.HasPrefix(before.Message, "superseded")) {
					w.hookRuns = 0
				}
				w.check(t)
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"step": step,
			"commit": func(t *rapid.T) {
				n := rapid.IntRange(0, 3).Draw(t, "commit")
				if next := (Digests{fmt.Sprint("i", n), fmt.Sprint("o", n/2)}); next.Inputs != w.target.Inputs {
					w.target, w.hookRuns = next, 0
				}
			},
			"new API": func(*rapid.T) { w.target.Output += "+" },
			"request": func(t *rapid.T) { w.request = new(requests.Draw(t, "request")) },
			"terminate": func(*rapid.T) {
				if Active(&w.status) {
					w.halt = w.status.OperationState.ID
				}
			},
			"time passes": func(*rapid.T) { w.now = w.now.Add(40 * time.Second) },
		})
		w.settle(t, v1alpha1.OperationSucceeded)
		if ledger := w.status.Ledger; ledger.Deployed != w.target.Output && (ledger.Attempted != w.target.Inputs || ledger.Failure == "") {
			t.Fatalf("at rest with %+v neither deployed nor failed: %+v", w.target, ledger)
		}
	})
}

func TestAFailureIsRetriedByPolicyAloneUnderOneID(t *testing.T) {
	w := newModel()
	w.retry = &v1alpha1.RetryStrategy{Limit: 3, Backoff: &v1alpha1.Backoff{Duration: "10", Factor: new(int64(3)), MaxDuration: "1m"}}
	began := w.now
	w.settle(t, v1alpha1.OperationFailed)
	op := w.status.OperationState
	if op.Number != 1 || op.RetryCount != 3 || op.Phase != v1alpha1.OperationFailed {
		t.Errorf("got %+v, want operation 1 Failed after 3 retries", op)
	}
	if took, want := w.now.Sub(began), (10+30+60)*time.Second; took != want {
		t.Errorf("the retries took %s, want %s", took, want)
	}
}

func TestATimeoutCoversTheRetriesAndNamesTheWait(t *testing.T) {
	w := newModel()
	w.retry, w.timeout = &v1alpha1.RetryStrategy{Limit: -1}, time.Minute
	began := w.now
	w.settle(t, v1alpha1.OperationFailed)
	if message := w.status.Ledger.Failure; !strings.Contains(message, "timed out after 1m") || !strings.Contains(message, "refused") || w.now.Sub(began) != time.Minute {
		t.Errorf("after %s: %q", w.now.Sub(began), message)
	}
}

func TestAChangeOfInputsAloneOrOfAPIsAloneRunsNoHook(t *testing.T) {
	w := newModel()
	w.settle(t, v1alpha1.OperationSucceeded)
	w.target.Output = "with a ServiceMonitor"
	if d := w.decide(); d.Action != StartWithoutHooks {
		t.Errorf("a render that changed with the cluster gives %v", d)
	}
	w.settle(t, v1alpha1.OperationSucceeded)
	w.target.Inputs = "a new comment"
	if d := w.decide(); d.Action != Rest {
		t.Errorf("inputs with the same render give %v", d)
	}
}

func TestARefusedRequestTakesNoProofAway(t *testing.T) {
	w := newModel()
	w.settle(t, v1alpha1.OperationSucceeded)
	before := w.status.Ledger
	Refuse(&w.status, &v1alpha1.FleetApp{Operation: &v1alpha1.Operation{}}, "no such revision", w.now)
	if op := w.status.OperationState; op.Number != 2 || op.Phase != v1alpha1.OperationError || w.status.Ledger.Deployed != before.Deployed || w.decide().Action != Rest {
		t.Errorf("got %+v and %+v", op, w.status.Ledger)
	}
}

func TestDelaysStayInBounds(t *testing.T) {
	huge := &v1alpha1.RetryStrategy{Backoff: &v1alpha1.Backoff{Factor: new(int64(1 << 62))}}
	if got := delay(huge, 1000); got != defaultMaxDelay {
		t.Errorf("a huge factor waits %s", got)
	}
	if got := delay(&v1alpha1.RetryStrategy{Backoff: &v1alpha1.Backoff{Duration: "0"}}, 0); got != minDelay {
		t.Errorf("a zero duration waits %s", got)
	}
	for _, bad := range []string{"soon", "-5s", "5 m"} {
		err := CheckRetry("retry", &v1alpha1.RetryStrategy{Backoff: &v1alpha1.Backoff{MaxDuration: bad}})
		if err == nil || !strings.Contains(err.Error(), "retry.backoff.maxDuration") {
			t.Errorf("%q gives %v", bad, err)
		}
	}
}
