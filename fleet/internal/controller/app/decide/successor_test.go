package decide

import (
	"fmt"
	"testing"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestWhichAppsThatDoNotRenderHoldADeletion(t *testing.T) {
	spec := func(repo, branch, namespace string) v1alpha1.FleetAppSpec {
		return v1alpha1.FleetAppSpec{
			Source: &v1alpha1.Source{RepoURL: "https://git.example.com/" + repo, TargetRevision: branch}, Destination: v1alpha1.Destination{Namespace: namespace},
		}
	}
	self, foreign := spec("a.git", "main", "shop"), spec("a", "main", "shop")
	foreign.Project = "other"
	for name, c := range map[string]struct {
		other                           v1alpha1.FleetAppSpec
		deployed, leaving, byHand, want bool
	}{
		"on the same branch":               {other: spec("a", "main", "blog"), deployed: true, want: true},
		"on HEAD":                          {other: spec("a", "", "blog"), deployed: true, want: true},
		"on another branch, elsewhere":     {other: spec("a", "preview", "blog")},
		"on another branch, next door":     {other: spec("a", "next", "shop"), deployed: true, want: true},
		"of another repository":            {other: spec("b", "main", "shop"), deployed: true},
		"new, of another repository":       {other: spec("b", "main", "shop"), want: true},
		"of another project":               {other: foreign},
		"on its way out":                   {other: self, deployed: true, leaving: true},
		"new, and only in an old release":  {other: self, leaving: true, want: true},
		"old, in a deletion by hand":       {other: self, deployed: true, byHand: true},
		"new, in a deletion by hand":       {other: self, byHand: true, want: true},
		"another preview, when one closes": {other: spec("a", "main", "preview-2"), byHand: true},
	} {
		if got := MayBeSuccessor(&self, c.byHand, Candidate{Next: &v1alpha1.FleetApp{Spec: c.other}, Deployed: c.deployed, Leaving: c.leaving}); got != c.want {
			t.Errorf("an app %s: got %v", name, got)
		}
	}
}

func TestWhatIsLeftBehindIsBoundedAndComesBack(t *testing.T) {
	status := v1alpha1.FleetAppStatus{Cluster: "a", ClusterIdentity: "1"}
	move := func(objects int, cluster, identity string) string {
		for i := len(status.Inventory); i < objects; i++ {
			status.Inventory = append(status.Inventory, v1alpha1.InventoryEntry{ObjectRef: v1alpha1.ObjectRef{Name: fmt.Sprint(i)}, UID: "uid"})
		}
		status.LeftBehind, status.Inventory = moveInventory(&status, identity, time.Now())
		status.Cluster, status.ClusterIdentity = cluster, identity
		text := fmt.Sprint(len(status.Inventory), " own")
		for _, f := range status.LeftBehind {
			text += fmt.Sprintf(", %d of %d on %s%s", len(f.Objects), f.Count, f.Cluster, f.Identity)
		}
		return text
	}
	for _, step := range []struct {
		objects                 int
		cluster, identity, want string
	}{
		{700, "b", "2", "0 own, 700 of 700 on a1"},
		{700, "b", "3", "0 own, 700 of 700 on a1, 300 of 700 on b2"},
		{5, "a", "1", "700 own, 5 of 5 on b3"},
	} {
		if got := move(step.objects, step.cluster, step.identity); got != step.want {
			t.Fatalf("got %s, want %s", got, step.want)
		}
	}
}
