package decide

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
)

func TestWhichDeletionsTheHubHasForgotten(t *testing.T) {
	app := &v1alpha1.FleetApp{ObjectMeta: metav1.ObjectMeta{UID: "app", CreationTimestamp: metav1.NewTime(time.Unix(100, 0))}}
	for name, c := range map[string]struct {
		stone  clusters.Tombstone
		ledger v1alpha1.Ledger
		want   bool
	}{
		"its own prune":              {clusters.Tombstone{App: "app", Operation: 2}, v1alpha1.Ledger{Operation: 2}, false},
		"a later operation":          {clusters.Tombstone{App: "app", Operation: 3}, v1alpha1.Ledger{Operation: 2}, true},
		"a later app":                {clusters.Tombstone{App: "next", Created: 200, Identity: "hub"}, v1alpha1.Ledger{Operation: 2}, true},
		"decided":                    {clusters.Tombstone{App: "next", Created: 200, Operation: 2}, v1alpha1.Ledger{AcknowledgedDeletion: "next-2"}, false},
		"made again on purpose":      {clusters.Tombstone{App: "old", Created: 50, Identity: "hub"}, v1alpha1.Ledger{}, false},
		"made again by an export":    {clusters.Tombstone{App: "old", Created: 50, Identity: "former"}, v1alpha1.Ledger{}, true},
		"made again by its set":      {clusters.Tombstone{App: "old", Created: 50, Identity: "hub", Undecided: true}, v1alpha1.Ledger{}, true},
		"taken over since an export": {clusters.Tombstone{App: "old", Created: 50, Identity: "former"}, v1alpha1.Ledger{Operation: 4}, false},
	} {
		if got := Forgotten(&c.stone, app, &c.ledger, "hub"); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestOnlyAHubFromBeforeAMoveHasForgottenThatWhatWasLeftIsDeleted(t *testing.T) {
	for _, operationsSince := range []int64{0, 1} {
		s := newState()
		moveTo := func(identity string) {
			s.Cluster.Identity = identity
			Arrive(s, time.Now())
		}
		moveTo("dev")
		s.Progress.Ledger.Operation = 3
		backup := s.Progress.Ledger
		moveTo("prod")
		s.Progress.Ledger.Operation += operationsSince
		s.App.Status = s.Progress
		stone := LeftBehindTombstone(s.App, nil, time.Now())
		moveTo("dev")
		if restored, back := Forgotten(stone, s.App, &backup, ""), Forgotten(stone, s.App, &s.Progress.Ledger, ""); !restored || back {
			t.Errorf("after %d operations: a restored app is held %t, and one that moves back %t", operationsSince, restored, back)
		}
	}
}
