package decide_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/set/decide"
)

// counting counts the lists of a cluster's apps.
type counting struct {
	decide.Cache
	lists int
}

func (c *counting) AppsFor(cluster *v1alpha1.FleetCluster) []*v1alpha1.AppSummary {
	c.lists++
	return c.Cache.AppsFor(cluster)
}

func TestAHandoverReadsEachInventoryOnce(t *testing.T) {
	const apps = 60
	s := &scenario{t: t}
	s.run("reset")
	for _, set := range []string{"old", "new"} {
		line := "quietly release " + set
		for i := range apps {
			line += fmt.Sprintf(" %s-%02d-dev=%d@%s", set, i, i, set)
		}
		s.run(line + "; deployed")
	}
	s.run("quietly removed old")
	state := s.state(s.sets["old"])
	cache := &counting{Cache: state.Cache}
	state.Cache, state.Inventories = cache, map[types.UID]decide.Inventory{}

	for reads, rounds := 0, 1; ; rounds++ {
		replacements, read := decide.Replacements(state)
		if reads > 2*apps || cache.lists > rounds {
			t.Fatalf("%d rounds have read %d inventories and listed the cluster %d times", rounds, reads, cache.lists)
		}
		for _, app := range read {
			objects := []string{"shared", app.Spec.Source.Path}
			if app.Name == "new-07-dev" {
				objects = objects[:1]
			}
			inventory := decide.Inventory{Synced: app.Status.SyncedDigest}
			for _, name := range objects {
				inventory.Entries = append(inventory.Entries, v1alpha1.InventoryEntry{ObjectRef: v1alpha1.ObjectRef{Name: name}, UID: "applied"})
			}
			state.Inventories[app.UID] = inventory
		}
		if reads += len(read); len(read) > 0 {
			continue
		}
		for _, r := range replacements {
			if r.Old.Name == "old-07-dev" || r.Newer.Name != strings.Replace(r.Old.Name, "old", "new", 1) {
				t.Errorf("%s replaces %s", r.Newer.Name, r.Old.Name)
			}
		}
		if len(replacements) != apps-1 {
			t.Errorf("%d apps are replaced, want %d", len(replacements), apps-1)
		}
		return
	}
}
