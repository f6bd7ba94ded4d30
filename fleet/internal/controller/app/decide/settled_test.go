package decide

import (
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestARecordIsSettledOnlyWhileTheHubHoldsAllOfIt(t *testing.T) {
	for name, c := range map[string]struct {
		phase   v1alpha1.OperationPhase
		change  func(*v1alpha1.FleetAppStatus)
		settled bool
	}{
		"at rest":              {v1alpha1.OperationSucceeded, func(*v1alpha1.FleetAppStatus) {}, true},
		"in an operation":      {v1alpha1.OperationRunning, func(*v1alpha1.FleetAppStatus) {}, false},
		"after a repair":       {v1alpha1.OperationSucceeded, func(s *v1alpha1.FleetAppStatus) { s.Inventory[0].UID = "2" }, false},
		"with newer revisions": {v1alpha1.OperationFailed, func(s *v1alpha1.FleetAppStatus) { s.Ledger.Pins = []string{"b"} }, false},
	} {
		var r Record
		r.Adopt(&v1alpha1.FleetApp{Status: v1alpha1.FleetAppStatus{
			OperationState: &v1alpha1.OperationState{Phase: c.phase}, Inventory: []v1alpha1.InventoryEntry{{UID: "1"}}, Renderer: "a",
		}})
		if c.change(&r.Progress); r.Settled() != c.settled {
			t.Errorf("%s: settled is %t", name, r.Settled())
		}
	}
}
