package decide

import (
	"errors"
	"reflect"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// served is a cluster that holds ticket 2, and whose apps have been checked.
func served() State {
	c := &v1alpha1.FleetCluster{ObjectMeta: metav1.ObjectMeta{Name: "dev", Generation: 3}, Spec: v1alpha1.FleetClusterSpec{Server: "https://dev.example"}}
	c.Status.Epoch, c.Status.CheckedEpoch, c.Status.Identity = 7, 7, "uid"
	c.Status.Connection.State = v1alpha1.ConnectionConnected
	c.Status.Scope = &v1alpha1.ClusterScope{Server: c.Spec.Server, Turn: 2}
	return State{Cluster: c, Link: Link{State: LinkUp, Identity: "uid"}, AppsChecked: true, Weight: 4}
}

func TestWhenAClusterIsServed(t *testing.T) {
	other := func(ticket int64) []v1alpha1.FleetCluster {
		c := served().Cluster
		c.Name, c.Status.Scope.Turn = "other", ticket
		return []v1alpha1.FleetCluster{*c}
	}
	down := Link{State: LinkDown, Problem: "refused"}
	const noScope = -1
	for name, c := range map[string]struct {
		change  func(*State)
		session Session
		reason  string
		ticket  int64
		checked bool
	}{
		"all is well":                    {func(*State) {}, SessionServing, reasonConnected, 2, true},
		"the apps are yet to be checked": {func(s *State) { s.AppsChecked = false }, SessionServing, reasonConnected, 2, false},
		"it is suspended":                {func(s *State) { s.Suspended = "by sre" }, SessionServing, reasonConnected, 2, true},
		"its Secret is wrong":            {func(s *State) { s.Link = Link{Problem: "no token"} }, SessionRefused, reasonInvalid, 2, false},
		"it is away":                     {func(s *State) { s.Link = down }, SessionRefused, reasonUnreachable, 2, false},
		"it is away at a new address":    {func(s *State) { s.Link, s.Cluster.Spec.Server = down, "https://new.example" }, SessionRefused, reasonUnreachable, noScope, false},
		"it went away without a ticket":  {func(s *State) { s.Link, s.Cluster.Status.Scope.Turn, s.Others = down, 0, other(5) }, SessionRefused, reasonUnreachable, 6, false},
		"its namespaces cannot be read":  {func(s *State) { s.ReadError = errors.New("timeout") }, SessionRefused, reasonUnreachable, 2, false},
		"it is new":                      {func(s *State) { s.Cluster.Status.Scope = nil }, SessionNone, reasonConnecting, 0, false},
		"it has been rebuilt":            {func(s *State) { s.Link.Identity = "new" }, SessionNone, reasonConnecting, 0, false},
		"it has published its scope":     {func(s *State) { s.Cluster.Status.Scope.Turn, s.Others = 0, other(5) }, SessionNone, reasonConnecting, 6, false},
		"an earlier one overlaps":        {func(s *State) { s.Others = other(1) }, SessionRefused, reasonOverlapping, 2, false},
		"a later one overlaps":           {func(s *State) { s.Others = other(3) }, SessionServing, reasonConnected, 2, true},
		"it is the hub, and unused":      {func(s *State) { s.UnusedHub = true }, SessionNone, reasonConnected, noScope, true},
	} {
		state := served()
		c.change(&state)
		before := state.Cluster.DeepCopy()
		got, ticket := Reconcile(state), int64(noScope)
		if got.Status.Scope != nil {
			ticket = got.Status.Scope.Turn
		}
		if got.Session != c.session || v1alpha1.Readiness(got.Status.Conditions).Reason != c.reason || ticket != c.ticket || (got.Status.CheckedEpoch == 7) != c.checked {
			t.Errorf("when %s: session %d, ticket %d and the status %+v", name, got.Session, ticket, got.Status)
		}
		if !reflect.DeepEqual(before, state.Cluster) {
			t.Errorf("when %s: the informer's object was changed", name)
		}
	}
}

func TestARefreshCountsOnlyOnceThatOneIsDone(t *testing.T) {
	for done, want := range map[string]string{"": "", "first": "", "second": "second"} {
		state := served()
		state.Cluster.Annotations, state.Link.Refreshed = map[string]string{v1alpha1.AnnotationRefresh: "second"}, done
		if got := Reconcile(state).Status.ObservedRefresh; got != want {
			t.Errorf("after %q the status has %q", done, got)
		}
	}
}
