package decide

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
)

func TestRepairsBackOffWhileAnObjectIsContested(t *testing.T) {
	h, now := Repairs{}, time.Unix(1e9, 0)
	drift := []Drift{{Drift: clusters.Drift{Ref: v1alpha1.ObjectRef{Kind: "ConfigMap", Name: "a"}, Fields: []string{"data.x"}, Manager: "rival"}}}
	var waits []time.Duration
	for len(waits) < 12 {
		repair, waiting, until := h.Plan(drift, now)
		for _, d := range repair {
			h.Note([]v1alpha1.ObjectRef{d.Ref}, "", now)
		}
		if waiting != nil {
			if !strings.Contains(waiting.Message, `"rival" keeps changing data.x of ConfigMap a`) {
				t.Fatal(waiting.Message)
			}
			waits, now = append(waits, until.Sub(now)), until
		}
	}
	if waits[0] != time.Second || waits[6] != 64*time.Second || waits[11] != repairBackoff.Max {
		t.Errorf("the waits are %v", waits)
	}
	h.Note([]v1alpha1.ObjectRef{drift[0].Ref}, "", now)
	if repair, _, _ := h.Plan(drift, now.Add(contestWindow+time.Second)); len(repair) != 1 {
		t.Error("a repair that lasted is not forgotten")
	}
}

func TestWhichRenderAnObjectIsRepairedTo(t *testing.T) {
	web := v1alpha1.ObjectRef{Group: "apps", Kind: "Deployment", Name: "web"}
	edited, scaled := clusters.Drift{Ref: web, Fields: []string{"spec.paused"}}, clusters.Drift{Ref: web, Fields: []string{"spec.replicas"}}
	hookRuns := &v1alpha1.OperationState{Phase: v1alpha1.OperationRunning, SyncResult: &v1alpha1.SyncResult{Resources: []v1alpha1.ObjectResult{{HookPhase: v1alpha1.OperationRunning}}}}
	for name, c := range map[string]struct {
		present, earlier []clusters.Drift
		yielded          []clusters.Trace
		op               *v1alpha1.OperationState
		dropped          bool
		want             string
	}{
		"applied from the present render":           {present: []clusters.Drift{edited}, want: "new as 3"},
		"applied from the deployed render":          {earlier: []clusters.Drift{edited}, want: "old as 5"},
		"the same in both":                          {present: []clusters.Drift{edited}, earlier: []clusters.Drift{edited}, want: "new as 3"},
		"applied again since":                       {earlier: []clusters.Drift{edited}, yielded: []clusters.Trace{{Ref: web, Operation: 4}}},
		"another hub is at work":                    {present: []clusters.Drift{edited}, yielded: []clusters.Trace{{Hub: "other"}}},
		"replaced":                                  {earlier: []clusters.Drift{{Ref: web, Replaced: true}}, want: "old as 5"},
		"edited, and to be pruned":                  {earlier: []clusters.Drift{edited}, dropped: true, want: "old as 5"},
		"replaced, and to be pruned":                {earlier: []clusters.Drift{{Ref: web, Replaced: true}}, dropped: true},
		"deleted after a failure, and to be pruned": {earlier: []clusters.Drift{{Ref: web, Deleted: true}}, dropped: true, want: "old as 5"},
		"pruned by a former owner":                  {earlier: []clusters.Drift{{Ref: web, Deleted: true}}, dropped: true, op: &v1alpha1.OperationState{Phase: v1alpha1.OperationRunning}},
		"scaled by a hook":                          {earlier: []clusters.Drift{scaled}, op: hookRuns},
		"edited while a hook runs":                  {earlier: []clusters.Drift{edited}, op: hookRuns, want: "old as 5"},
	} {
		s := newState()
		s.Sources.Render, s.Comparison = renderOf("new", "new"), &clusters.Comparison{Drifted: c.present}
		if !c.dropped {
			s.Comparison.Refs = []v1alpha1.ObjectRef{web}
		}
		s.Progress = v1alpha1.FleetAppStatus{OperationState: c.op, Ledger: v1alpha1.Ledger{Deployed: "old", Operation: 5}, Inventory: []v1alpha1.InventoryEntry{{ObjectRef: web, Operation: 3}}}
		got := ""
		for _, d := range Drifted(s, []RenderComparison{{renderOf("old", "old"), clusters.Comparison{Drifted: c.earlier, Yielded: c.yielded}}}) {
			got += fmt.Sprint(d.Remedy.Render.Output, " as ", d.Remedy.Operation)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
