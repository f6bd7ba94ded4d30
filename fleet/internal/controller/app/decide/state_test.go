package decide

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

// newState is an app that syncs by hand, on a connected cluster.
func newState() *State {
	app := &v1alpha1.FleetApp{ObjectMeta: metav1.ObjectMeta{Namespace: "hub", Name: "shop", UID: "uid", Generation: 1}}
	app.Spec.Source = &v1alpha1.Source{RepoURL: "https://git.example.com/shop"}
	return &State{
		Record: &Record{App: app}, Build: "one", ControllerNamespace: "hub",
		Cluster: Cluster{Name: "cluster-dev", DisplayName: "dev", UID: "dev-uid", State: clusters.State{Connected: true, Identity: "dev-1"}},
	}
}

func renderOf(inputs, output string) *Render {
	return &Render{Digests: operation.Digests{Inputs: inputs, Output: output}, Spec: &v1alpha1.FleetAppSpec{}, Pins: []string{inputs}}
}

func TestARecordKeepsItsProgressUntilSomeoneElseRecordsAny(t *testing.T) {
	var r Record
	for _, step := range []struct{ version, holds, want string }{
		{"10", "written", "written"},
		{"10", "written", "unsaved"},
		{"11", "written", "unsaved"},
		{"12", "theirs", "theirs"},
		{"3", "restored", "restored"},
	} {
		r.Adopt(&v1alpha1.FleetApp{ObjectMeta: metav1.ObjectMeta{ResourceVersion: step.version}, Status: v1alpha1.FleetAppStatus{Ledger: v1alpha1.Ledger{Deployed: step.holds}}})
		if r.App.ResourceVersion != step.version || r.Progress.Ledger.Deployed != step.want {
			t.Errorf("after version %s: version %s with %q", step.version, r.App.ResourceVersion, r.Progress.Ledger.Deployed)
		}
		r.Progress.Ledger.Deployed = "unsaved"
	}
}

func TestANewReleaseInheritsNoVerdict(t *testing.T) {
	for _, health := range []v1alpha1.HealthCode{v1alpha1.HealthHealthy, v1alpha1.HealthDegraded} {
		s := newState()
		s.App.Spec.Release = &v1alpha1.AppRelease{Name: "two", Digest: "d2", Sync: true}
		s.App.Status = v1alpha1.FleetAppStatus{
			Release: "one", SyncedDigest: "d1", Ledger: v1alpha1.Ledger{Deployed: "o1"},
			Sync: v1alpha1.SyncStatus{Status: v1alpha1.SyncSynced}, Health: v1alpha1.HealthStatus{Status: health},
		}
		s.Progress, s.Problem = s.App.Status, Rendering.Because("rendering")
		rendering := Status(s, time.Now())

		s.Problem, s.Sources = nil, Sources{Render: renderOf("i2", "o2"), Freshness: Current}
		s.Comparison = &clusters.Comparison{Sync: v1alpha1.SyncOutOfSync, Health: s.App.Status.Health}
		Start(s, operation.Start, time.Now())

		for _, status := range []v1alpha1.FleetAppStatus{rendering, Status(s, time.Now())} {
			if status.Release != "two" || status.SyncedDigest == "d2" || status.Sync.Status == v1alpha1.SyncSynced || status.Health.Status == health {
				t.Errorf("after %s: %+v", health, status)
			}
		}
	}
}

func TestWhenAStatusIsWritten(t *testing.T) {
	degrade := func(s *State) { s.Comparison.Health.Status = v1alpha1.HealthDegraded }
	rendering := func(s *State) { s.Comparison, s.Sources, s.Problem = nil, Sources{}, Rendering.Because("rendering") }
	for name, c := range map[string]struct {
		change            func(*State)
		checked, reliable bool
		apps              int
		want              time.Duration
	}{
		"a reworded message":            {change: func(s *State) { s.Comparison.Health.Message = "other" }, checked: true, reliable: true, want: ShortWait},
		"a verdict":                     {change: degrade, checked: true},
		"a verdict after a restart":     {change: degrade},
		"a render after a restart":      {change: rendering, want: ShortWait},
		"one of many after a restart":   {change: rendering, apps: 1000, want: 10 * time.Second},
		"a render behind a true status": {change: rendering, checked: true},
		"a render of a new spec":        {change: func(s *State) { rendering(s); s.App.Generation++ }, checked: true, want: ShortWait},
		"an operation begins":           {change: func(s *State) { Start(s, operation.Start, time.Now()) }},
	} {
		s := newState()
		s.Sources = Sources{Render: renderOf("i", "o"), Freshness: Current}
		s.Comparison = &clusters.Comparison{Sync: v1alpha1.SyncSynced, Health: v1alpha1.HealthStatus{Status: v1alpha1.HealthProgressing}}
		s.App.Status = Status(s, time.Now())
		c.change(s)
		if delay, reliable := WriteDelay(s, new(Status(s, time.Now())), c.checked, c.apps); delay != c.want || reliable != c.reliable {
			t.Errorf("%s: waits %s, reliable %t", name, delay, reliable)
		}
	}
}

func TestWhatDueDeletionsWaitFor(t *testing.T) {
	pending := func(awaits ...v1alpha1.Awaited) (inventory []v1alpha1.InventoryEntry) {
		for i, a := range awaits {
			inventory = append(inventory, v1alpha1.InventoryEntry{ObjectRef: v1alpha1.ObjectRef{Kind: "Secret", Name: fmt.Sprint(i)}, Pending: v1alpha1.PendingDeletion{Awaits: a, Loss: "a key"}})
		}
		return inventory
	}
	const word, successor = v1alpha1.AwaitsConfirmation, v1alpha1.AwaitsSuccessor
	for _, c := range []struct {
		inventory []v1alpha1.InventoryEntry
		phase     v1alpha1.OperationPhase
		want      string
	}{
		{pending(word, word, word, word, word), v1alpha1.OperationSucceeded, "Secret 2 (a key) and 2 more waits for confirmation: run flotilla app confirm shop"},
		{pending(word, successor), v1alpha1.OperationSucceeded, "of Secret 1 waits for a possible successor: a typo"},
		{pending(word), v1alpha1.OperationFailed, "has failed, and is tried again: the cause"},
		{pending(v1alpha1.AwaitsTurn), v1alpha1.OperationRunning, "put off is the cause"},
	} {
		s := newState()
		s.Sources, s.Comparison = Sources{Render: renderOf("i", "o"), Freshness: Current}, &clusters.Comparison{Inventory: c.inventory}
		if got := DueProblem(s, c.phase, "the cause", "a typo"); got == nil || !strings.Contains(got.Message, c.want) || len(DueDeletions(s)) != len(c.inventory) {
			t.Errorf("got %v, want %q", got, c.want)
		}
	}
}
