package decide

import (
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestOnlyASuccessThatCanBeLostWaitsForHealth(t *testing.T) {
	type status = v1alpha1.FleetAppStatus
	stored := &status{
		OperationState: &v1alpha1.OperationState{ID: "1", Phase: v1alpha1.OperationRunning},
		Inventory:      []v1alpha1.InventoryEntry{{UID: "one"}},
	}
	applied := func() *status {
		s := stored.DeepCopy()
		s.OperationState.Phase, s.Health.Status = v1alpha1.OperationSucceeded, v1alpha1.HealthProgressing
		s.OperationState.SyncResult = &v1alpha1.SyncResult{Resources: []v1alpha1.ObjectResult{{}}}
		return s
	}
	if !awaitsHealth(applied(), stored) {
		t.Error("a plain update does not wait")
	}
	for name, change := range map[string]func(*status){
		"a failure":         func(s *status) { s.OperationState.Phase = v1alpha1.OperationFailed },
		"a verdict":         func(s *status) { s.Health.Status = v1alpha1.HealthDegraded },
		"a hook's result":   func(s *status) { s.OperationState.SyncResult.Resources[0].HookType = "PostSync" },
		"a new object":      func(s *status) { s.Inventory[0].UID = "two" },
		"a prune":           func(s *status) { s.Inventory = nil },
		"a sync by hand":    func(s *status) { s.OperationState.RequestGeneration = 3 },
		"another operation": func(s *status) { s.OperationState.ID = "2" },
		"a new spec":        func(s *status) { s.ObservedGeneration++ },
		"a refresh":         func(s *status) { s.ObservedRefresh = "now" },
	} {
		s := applied()
		if change(s); awaitsHealth(s, stored) {
			t.Errorf("%s waits", name)
		}
	}
}
