package decide

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/api/equality"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// contest is registrations of one cluster whose owners each see the hub through an informer that lags.
type contest struct {
	// history is the hub after each write.
	history [][]v1alpha1.FleetCluster
	// seen is how far each owner's informer has come, and written where its last write is.
	seen, written []int
	served        []bool
}

func newContest(random *rand.Rand, n int) *contest {
	clusters := make([]v1alpha1.FleetCluster, n)
	for i := range clusters {
		clusters[i].Name = fmt.Sprint("c", random.Int())
		clusters[i].Spec.Namespaces = [][]string{nil, {"a"}, {"b"}, {"a", "b"}, {"c"}}[random.IntN(5)]
	}
	return &contest{history: [][]v1alpha1.FleetCluster{clusters}, seen: make([]int, n), written: make([]int, n), served: make([]bool, n)}
}

func (c *contest) hub() []v1alpha1.FleetCluster { return c.history[len(c.history)-1] }

// decide is a reconcile up to its write, which it returns so that others can run in between.
func (c *contest) decide(i int) (write func()) {
	if c.seen[i] < c.written[i] {
		return nil
	}
	view := c.history[c.seen[i]]
	own := &view[i]
	next := own.DeepCopy()
	others := slices.DeleteFunc(slices.Clone(view), func(other v1alpha1.FleetCluster) bool { return other.Name == own.Name || other.Status.Scope == nil })
	decision := Reconcile(State{Cluster: own, Link: Link{State: LinkUp, Identity: "uid"}, Others: others})
	next.Status, c.served[i] = decision.Status, decision.Session == SessionServing
	if equality.Semantic.DeepEqual(own.Status, next.Status) {
		return nil
	}
	return func() {
		after := slices.Clone(c.hub())
		after[i] = *next
		c.history, c.written[i] = append(c.history, after), len(c.history)
	}
}

func TestOverlappingRegistrationsAreNeverServedTogether(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		c := newContest(random, 4)
		pending := make([]func(), 4)
		for step := range 160 {
			i := random.IntN(4)
			if step >= 100 {
				i, c.seen[step%4] = step%4, len(c.history)-1
			}
			wasServed := c.served[i]
			c.seen[i] += random.IntN(len(c.history) - c.seen[i])
			if write := pending[i]; write != nil {
				pending[i] = nil
				write()
			} else {
				pending[i] = c.decide(i)
			}
			if wasServed && !c.served[i] {
				t.Fatalf("seed %d: a registration that was served was displaced", seed)
			}
			for j := range c.served {
				if i != j && c.served[i] && c.served[j] && overlap(&c.hub()[i], &c.hub()[j]) {
					t.Fatalf("seed %d: %v and %v are both served", seed, c.hub()[i].Spec.Namespaces, c.hub()[j].Spec.Namespaces)
				}
			}
		}
		for i, own := range c.hub() {
			yields := slices.ContainsFunc(c.hub(), func(other v1alpha1.FleetCluster) bool { return overlap(&own, &other) && before(&other, &own) })
			if own.Status.Connection.State == v1alpha1.ConnectionUnknown || c.served[i] == yields {
				t.Fatalf("seed %d: registration %d ends as %s; an earlier one overlaps it: %v", seed, i, own.Status.Connection.State, yields)
			}
		}
	}
}

func TestWhichRegistrationsOverlap(t *testing.T) {
	type uids = map[string]string
	cluster := func(identity, server string, known uids, namespaces ...string) *v1alpha1.FleetCluster {
		return &v1alpha1.FleetCluster{Status: v1alpha1.FleetClusterStatus{
			Identity: identity, Scope: &v1alpha1.ClusterScope{Server: server, Namespaces: namespaces, NamespaceUIDs: known},
		}}
	}
	withClusterResources := func(c *v1alpha1.FleetCluster) *v1alpha1.FleetCluster {
		c.Status.Scope.ClusterResources = true
		return c
	}
	confined := cluster("uid-a", "x", uids{"a": "uid-a"}, "a")
	for name, tc := range map[string]struct {
		a, b *v1alpha1.FleetCluster
		want bool
	}{
		"one cluster at two addresses":      {cluster("1", "x", nil), cluster("1", "y", nil), true},
		"two clusters":                      {cluster("1", "x", nil), cluster("2", "x", nil), false},
		"other namespaces":                  {cluster("1", "x", nil, "a"), cluster("1", "x", nil, "b"), false},
		"both with cluster resources":       {withClusterResources(cluster("1", "x", nil, "a")), withClusterResources(cluster("1", "x", nil, "b")), true},
		"confined and whole at one address": {confined, cluster("1", "x", nil), true},
		"confined and whole elsewhere":      {confined, cluster("1", "y", nil), false},
		"confined and whole, which saw it":  {confined, cluster("1", "y", uids{"a": "uid-a"}), true},
		"a namespace in common":             {confined, cluster("uid-0", "y", uids{"0": "uid-0", "a": "uid-a"}, "0", "a"), true},
		"only its name in common":           {confined, cluster("uid-9", "y", uids{"a": "uid-9"}, "a"), false},
	} {
		if overlap(tc.a, tc.b) != tc.want || overlap(tc.b, tc.a) != tc.want {
			t.Errorf("%s: want overlap = %v", name, tc.want)
		}
		if tc.want && !slices.ContainsFunc(MatchKeys(tc.a.Status.Identity, tc.a.Status.Scope), func(key string) bool { return slices.Contains(IndexKeys(tc.b), key) }) {
			t.Errorf("%s: the index does not lead from one to the other", name)
		}
	}
}
