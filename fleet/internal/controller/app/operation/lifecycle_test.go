package operation

import (
	"strings"
	"testing"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestAnAppIsInstalledUntilThatHasSucceeded(t *testing.T) {
	var status v1alpha1.FleetAppStatus
	now := time.Unix(1e9, 0)
	run := func(op v1alpha1.OperationState, want v1alpha1.HelmEvent, phase v1alpha1.OperationPhase) {
		t.Helper()
		Begin(&status, "uid", op, Digests{"in", "out"}, now)
		if got := Event(&status); got != want {
			t.Fatalf("operation %d is %q, want %q", status.OperationState.Number, got, want)
		}
		if want == "" {
			NoteEvent(&status, v1alpha1.HelmInstall)
		}
		status.Inventory = []v1alpha1.InventoryEntry{{UID: "a", Sent: "a", Operation: 1}}
		Record(&status, Outcome{Phase: phase, Output: "out"}, now)
	}
	sync, rollback := v1alpha1.OperationState{}, v1alpha1.OperationState{HelmEvent: v1alpha1.HelmRollback}
	run(sync, "", v1alpha1.OperationFailed)
	run(rollback, v1alpha1.HelmInstall, v1alpha1.OperationFailed)
	run(sync, v1alpha1.HelmInstall, v1alpha1.OperationSucceeded)
	run(sync, v1alpha1.HelmUpgrade, v1alpha1.OperationFailed)
	if status.OperationState.Verify {
		t.Error("an operation after a success does not trust the cache")
	}
	run(sync, v1alpha1.HelmUpgrade, v1alpha1.OperationSucceeded)
	if !status.OperationState.Verify {
		t.Error("an operation after a failure trusts the cache")
	}
	run(rollback, v1alpha1.HelmRollback, v1alpha1.OperationSucceeded)
	Abandon(&status, "another cluster", now)
	run(sync, "", v1alpha1.OperationSucceeded)
}

func TestTheEventOfAnOperationThatAnEarlierVersionBegan(t *testing.T) {
	for name, c := range map[string]struct {
		entry   v1alpha1.InventoryEntry
		message string
		want    v1alpha1.HelmEvent
	}{
		"nothing applied yet":    {v1alpha1.InventoryEntry{}, "", ""},
		"applied before":         {v1alpha1.InventoryEntry{Sent: "a", Operation: 1}, "", v1alpha1.HelmUpgrade},
		"created by itself":      {v1alpha1.InventoryEntry{Sent: "a", Operation: 2}, "created", v1alpha1.HelmInstall},
		"changed by itself":      {v1alpha1.InventoryEntry{Sent: "a", Operation: 2}, "applied", v1alpha1.HelmUpgrade},
		"taken over from a tool": {v1alpha1.InventoryEntry{Sent: "a", Operation: 2}, "taken over", v1alpha1.HelmUpgrade},
	} {
		op := &v1alpha1.OperationState{Number: 2, SyncResult: &v1alpha1.SyncResult{}}
		if c.message != "" {
			op.SyncResult.Resources = []v1alpha1.ObjectResult{{Status: v1alpha1.ResultSynced, Message: c.message}}
		}
		if got := Event(&v1alpha1.FleetAppStatus{OperationState: op, Inventory: []v1alpha1.InventoryEntry{c.entry}}); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestASupersededOperationWaitsForItsHooksWithinABound(t *testing.T) {
	for timeout, want := range map[time.Duration]time.Duration{0: time.Minute + longestHookWait, time.Hour: time.Hour} {
		w := newModel()
		began := w.now
		w.timeout = timeout
		w.step("")
		w.now, w.target = w.now.Add(time.Minute), Digests{"i1", "o1"}
		w.step("")
		d := w.step(v1alpha1.OperationTerminating)
		op := w.status.OperationState
		if d.Action != Resume || op.SupersededAt == nil || d.Wake.Sub(began) != want || !strings.Contains(op.Message, "app terminate") {
			t.Fatalf("with the timeout %s: %+v for %+v", timeout, d, op)
		}
		w.now = d.Wake
		w.step("")
		w.step(v1alpha1.OperationFailed)
		if op.SupersededAt != nil || !strings.HasPrefix(op.Message, "superseded by a newer revision, and timed out") || w.decide().Action != Start {
			t.Errorf("with the timeout %s: %+v", timeout, op)
		}
	}
}

func TestATransientFailureIsRetriedWithoutEndAndShowsAfterAWhile(t *testing.T) {
	w := newModel()
	w.step("")
	op, began, alarms := w.status.OperationState, w.now, 0
	op.RetryTransient = true
	var overdueAfter time.Duration
	for range 100 {
		if Alarms(op) {
			alarms++
		}
		Record(&w.status, Outcome{Phase: v1alpha1.OperationFailed, Message: "no such kind", Transient: true}, w.now)
		if Overdue(&w.status) && overdueAfter == 0 {
			overdueAfter = w.now.Sub(began)
		}
		if d := w.step(""); d.Action != AwaitRetry {
			t.Fatalf("got %+v", d)
		}
	}
	if overdueAfter != 155*time.Second || alarms != 1 {
		t.Errorf("it read as failed after %s, with %d alarms", overdueAfter, alarms)
	}
	Record(&w.status, Outcome{Phase: v1alpha1.OperationFailed, Message: "a hook failed"}, w.now)
	if op.Phase != v1alpha1.OperationFailed || w.decide().Action != Rest {
		t.Errorf("a failure that cannot pass is retried: %+v", op)
	}
}

func TestARenderStaysOnRecordWhileObjectsMayBeOfIt(t *testing.T) {
	var renders []v1alpha1.AppliedRender
	var last *v1alpha1.OperationState
	for i, step := range []struct {
		output string
		writes bool
		want   string
	}{{"a", true, "a"}, {"b", false, "ab"}, {"c", true, "ac"}, {"d", false, "acd"}, {"a", false, "ac"}} {
		number := int64(i + 1)
		renders = Applying(renders, v1alpha1.AppliedRender{Output: step.output, Operation: number}, last)
		if last = (&v1alpha1.OperationState{Number: number}); step.writes {
			last.SyncResult = &v1alpha1.SyncResult{Resources: []v1alpha1.ObjectResult{{Status: v1alpha1.ResultSynced}}}
		}
		got := ""
		for _, r := range renders {
			got += r.Output
		}
		if got != step.want {
			t.Fatalf("after %s: %q, want %q", step.output, got, step.want)
		}
	}
	if entry := (v1alpha1.InventoryEntry{Operation: 1}); !AppliedLater(renders, entry, 3) || AppliedLater(renders, entry, 2) {
		t.Error("only the mark of operation 3 or later shows an apply that is off the record")
	}
}
