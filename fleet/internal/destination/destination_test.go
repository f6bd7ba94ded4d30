package destination

import (
	"fmt"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestADestinationNamesOneCluster(t *testing.T) {
	cluster := func(name, known, server string, turn int64, namespaces ...string) v1alpha1.FleetCluster {
		var c v1alpha1.FleetCluster
		c.Name, c.Spec.Server = name, server
		c.Spec.Name, c.Spec.Namespaces, c.Status.Scope = known, namespaces, &v1alpha1.ClusterScope{Turn: turn}
		return c
	}
	clusters := []v1alpha1.FleetCluster{
		cluster("a-duplicate", "", "https://dev", 2), cluster("secret-1", "dev", "https://dev", 1),
		cluster("team-a", "", "https://shared", 3, "a"), cluster("team-b", "", "https://shared", 4, "b"),
		cluster("x", "twin", "https://x", 5), cluster("y", "twin", "https://y", 6),
	}
	for to, want := range map[v1alpha1.Destination]string{
		{Name: "dev"}:                              "secret-1",
		{Server: "https://dev/"}:                   "secret-1",
		{Server: "https://shared", Namespace: "b"}: "team-b",
		{Name: "twin"}:                             `spec.destination.name: FleetClusters x and y are both called "twin": rename one`,
		{Name: "prod"}:                             `spec.destination.name: cluster "prod" is not registered: see flotilla cluster list`,
		{Name: "dev", Server: "https://dev"}:       "spec.destination has both a name and a server: keep one",
		{}:                                         "spec.destination needs a name or a server",
	} {
		found, err := IndexOf(clusters).Find(to)
		if got := fmt.Sprint(err); err == nil && found.Name != want || err != nil && got != want {
			t.Errorf("%+v gave %v, %v, want %s", to, found, err, want)
		}
	}
	index := IndexOf(append(clusters, cluster("dev", "formerly-dev", "https://other", 7)))
	for name, want := range map[string]string{
		"dev": "secret-1", "secret-1": "secret-1", "x": "x",
		"twin": `the FleetClusters x, y are all called "twin": name one of them`,
		"prod": `cluster "prod" is not registered: see flotilla cluster list`,
	} {
		if found, err := index.Named(name); err == nil && found.Name != want || err != nil && err.Error() != want {
			t.Errorf("the name %s gave %v, %v, want %s", name, found, err, want)
		}
	}
	if one, twin := index.UniqueName("secret-1"), index.UniqueName("x"); one != "dev" || twin != "x" {
		t.Errorf("the clusters are shown as %s and %s", one, twin)
	}
}
