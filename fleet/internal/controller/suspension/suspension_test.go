package suspension

import (
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestOnlyTheControllersNamespaceSuspendsTheAppsOfOthers(t *testing.T) {
	type scope = v1alpha1.SuspensionScope
	app := Subject{Namespace: "team", App: "web", Set: "shop", Clusters: []string{"cluster-1", "prod"}}
	for _, c := range []struct {
		scope                 scope
		own, home, otherTeams bool
	}{
		{scope: scope{Fleet: true}, own: true, home: true},
		{scope: scope{Cluster: "prod"}, own: true, home: true},
		{scope: scope{Cluster: "cluster-1"}, own: true, home: true},
		{scope: scope{App: "web"}, own: true},
		{scope: scope{Set: "shop"}, own: true},
		{scope: scope{Cluster: "dev"}},
		{scope: scope{App: "shop"}},
		{scope: scope{Set: "web"}},
		{},
	} {
		for namespace, want := range map[string]bool{"team": c.own, "flotilla": c.home, "other": c.otherTeams} {
			s := &v1alpha1.FleetSuspension{Spec: v1alpha1.FleetSuspensionSpec{SuspensionScope: c.scope}}
			if s.Namespace = namespace; Covers(s, "flotilla", app) != want {
				t.Errorf("%+v in namespace %s: covers should be %v", c.scope, namespace, want)
			}
		}
	}
}
