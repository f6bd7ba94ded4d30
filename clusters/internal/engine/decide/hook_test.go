package decide

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/engine/ledger"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
	"flotilla.dev/flotilla/clusters/internal/mark"
)

func TestWhatARunningHookDoesNext(t *testing.T) {
	const announced, created = v1alpha1.ResultCode(""), v1alpha1.ResultSynced
	const deleted = "Job/a metadata: {deletionTimestamp: '2030-01-01T00:00:00Z'}"
	for name, c := range map[string]struct {
		status v1alpha1.ResultCode
		live   string
		health v1alpha1.HealthCode
		phase  v1alpha1.OperationPhase
		step   HookStep
	}{
		"never created":                {announced, "", v1alpha1.HealthMissing, "", AwaitPods},
		"created off the record":       {announced, "Job/a", v1alpha1.HealthHealthy, v1alpha1.OperationSucceeded, Record},
		"runs":                         {created, "Job/a", v1alpha1.HealthProgressing, v1alpha1.OperationRunning, AwaitHook},
		"fails":                        {created, "Job/a", v1alpha1.HealthDegraded, v1alpha1.OperationFailed, Explain},
		"gone":                         {created, "", v1alpha1.HealthMissing, v1alpha1.OperationFailed, AwaitPods},
		"deleted while it runs":        {created, deleted, v1alpha1.HealthProgressing, v1alpha1.OperationFailed, AwaitPods},
		"deleted once it succeeded":    {created, deleted, v1alpha1.HealthHealthy, v1alpha1.OperationSucceeded, Record},
		"a ready Pod has not ended":    {created, "Pod/a status: {phase: Running}", v1alpha1.HealthHealthy, v1alpha1.OperationRunning, AwaitHook},
		"nor has one that restarts":    {created, "Pod/a status: {phase: Running}", v1alpha1.HealthDegraded, v1alpha1.OperationRunning, AwaitHook},
		"a Pod fails by its phase":     {created, "Pod/a status: {phase: Failed}", v1alpha1.HealthProgressing, v1alpha1.OperationFailed, Explain},
		"a claim need not be bound":    {created, "PersistentVolumeClaim/a", v1alpha1.HealthProgressing, v1alpha1.OperationSucceeded, Record},
		"an unknown end is no success": {created, "Widget/a", v1alpha1.HealthUnknown, v1alpha1.OperationRunning, AwaitHook},
	} {
		var live *unstructured.Unstructured
		state := v1alpha1.HealthStatus{Status: c.health}
		if c.live != "" {
			live = object(t, c.live)
			state = HookHealth(live, state)
		}
		result, step := NextResult(v1alpha1.ObjectResult{Status: c.status, HookPhase: v1alpha1.OperationRunning}, live, state)
		if result.HookPhase != c.phase || step != c.step || (result.Status == created) != (c.phase != "") {
			t.Errorf("%s: got %+v and step %d", name, result, step)
		}
	}
}

func TestWhatBecomesOfAHooksNamesake(t *testing.T) {
	for text, want := range map[string]Clearance{
		"Job/a annotations: {hook: PreSync, hook-delete-policy: HookSucceeded}":       ClearOnceEnded,
		"ConfigMap/a annotations: {hook: PreSync}":                                    ClearUnlessData,
		"ConfigMap/a annotations: {hook: PreSync, hook-delete-policy: HookSucceeded}": ApplyOver,
		"ConfigMap/a annotations: {hook: PreSync, sync-options: Delete=false}":        ApplyOver,
		"FleetApp/a annotations: {hook: PreSync}":                                     ApplyOver,
		"Namespace/a annotations: {hook: PreSync}":                                    ApplyOver,
	} {
		w := synced(t, text)
		if got, err := ClearanceOf(w.Owner, w.Task, w.Live); got != want || err != nil {
			t.Errorf("%s: got %d, %v", text, got, err)
		}
		mark.Stamp(w.Live, "hub", "shop/other", 1)
		w.Live.SetFinalizers([]string{v1alpha1.FinalizerHook})
		if _, err := ClearanceOf(w.Owner, w.Task, w.Live); !syncerr.IsWait(err) {
			t.Errorf("%s: while another app runs it, got %v", text, err)
		}
	}
}

func TestARunIsKnownByItsOperationPhaseAndAttempt(t *testing.T) {
	w := synced(t, "Job/a annotations: {hook: PreSync}")
	live, result := w.Stamped(w.Task.Body.Object), w.Task.Result("", "")
	retry, later := result, result
	retry.Attempt, later.SyncPhase = 1, string(directive.PostSync)
	if !IsRun(w.Owner, w.Op, result, live) || IsRun(w.Owner, w.Op, retry, live) || IsRun(w.Owner, w.Op, later, live) || IsRun(w.Owner, &model.Operation{ID: "next"}, result, live) {
		t.Errorf("%q is taken for another run", mark.Run(live))
	}
	if live.SetAnnotations(nil); !IsRun(w.Owner, w.Op, result, live) || NamesRun(w.Owner, w.Op, result, live) {
		t.Error("a hook that has lost its annotations must be known by its finalizer, and only from the server")
	}
}

func TestWhichHooksAFailureDeletes(t *testing.T) {
	for _, c := range []struct {
		op   model.Operation
		want string
	}{
		{model.Operation{}, "[failed]"},
		{model.Operation{Final: true}, "[failed succeeded]"},
	} {
		const asks = " annotations: {hook: PreSync, hook-delete-policy: HookFailed}"
		stages := SyncStages(targetOf(t, newOwner().App, "Job/failed"+asks, "Job/succeeded"+asks, "Job/kept annotations: {hook: PreSync}"), &c.op)
		l := ledger.New(nil, &c.op)
		for _, task := range Tasks(stages) {
			result := task.Result(v1alpha1.ResultSynced, "")
			if result.HookPhase = v1alpha1.OperationFailed; task.Ref.Name == "succeeded" {
				result.HookPhase = v1alpha1.OperationSucceeded
			}
			l.Record(result)
		}
		var names []string
		for _, result := range SpentHooks(&c.op, l, stages, directive.OnFailure) {
			names = append(names, result.Name)
		}
		if got := fmt.Sprint(names); got != c.want {
			t.Errorf("final %t: got %s", c.op.Final, got)
		}
	}
}
