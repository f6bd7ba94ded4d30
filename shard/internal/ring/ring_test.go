package ring

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func names(random *rand.Rand, prefix string, n int) []string {
	out := make([]string, n)
	for i := range out {
		out[i] = fmt.Sprintf("%s-%x", prefix, random.Uint64())
	}
	return out
}

// fleet has clusters whose weights are powers of two, below 1<<spread.
func fleet(random *rand.Rand, n, spread int) []Item {
	var items []Item
	for _, name := range names(random, "cluster", n) {
		items = append(items, Item{Name: name, Weight: 1 << random.IntN(spread)})
	}
	return items
}

func place(replicas []string, items []Item) []string {
	items = slices.Clone(items)
	for i := range items {
		if items[i].Candidates == nil {
			items[i].Candidates = replicas
		}
	}
	return New(replicas).Place(len(replicas), items)
}

func TestNoReplicaExceedsTheBoundByMoreThanOneCluster(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		replicas, items := names(random, "replica", 1+random.IntN(12)), fleet(random, 1+random.IntN(400), 1+random.IntN(8))
		var total float64
		load, heaviest := map[string]int64{}, map[string]int64{}
		for i, replica := range place(replicas, items) {
			if !slices.Contains(replicas, replica) {
				t.Fatalf("seed %d: %s is placed on %q", seed, items[i].Name, replica)
			}
			total += float64(items[i].Weight)
			load[replica] += items[i].Weight
			heaviest[replica] = max(heaviest[replica], items[i].Weight)
		}
		for replica := range load {
			if bound := 1.10 * total / float64(len(replicas)); float64(load[replica]-heaviest[replica]) > bound {
				t.Fatalf("seed %d: a load of %d, whose heaviest cluster is %d, is beyond %.1f", seed, load[replica], heaviest[replica], bound)
			}
		}
	}
}

func TestTheFullestReplicaIsWithinTheLimitWhereTheKeysAllowIt(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		replicas, items := names(random, "replica", 1+random.IntN(12)), fleet(random, 1+random.IntN(40), 1+random.IntN(5))
		// For powers of two, the heaviest first on the emptiest is the best that can be done.
		slices.SortFunc(items, func(a, b Item) int { return int(b.Weight - a.Weight) })
		best, total, load := make([]int64, len(replicas)), 0.0, map[string]int64{}
		for i, replica := range place(replicas, items) {
			best[slices.Index(best, slices.Min(best))] += items[i].Weight
			total += float64(items[i].Weight)
			load[replica] += items[i].Weight
		}
		fullest := slices.Max(slices.Collect(maps.Values(load)))
		if fullest > slices.Max(best) && float64(fullest) > 1.15*total/float64(len(replicas))+1e-9 {
			t.Fatalf("seed %d: the loads are %v, and could be %v", seed, load, best)
		}
	}
}

func TestAJoinOrLeaveMovesLittleMoreThanTheIdealShare(t *testing.T) {
	const trials, clusters = 50, 1000
	for _, spread := range []int{1, 3, 5} {
		for _, after := range []int{11, 9} {
			moved := 0
			for seed := range uint64(trials) {
				random := rand.New(rand.NewPCG(seed, 0))
				replicas, items := names(random, "replica", 11), fleet(random, clusters, spread)
				from, to := place(replicas[:10], items), place(replicas[:after], items)
				for i := range items {
					if from[i] != to[i] {
						moved++
					}
				}
			}
			ratio := float64(moved) / trials / (clusters / float64(max(10, after)))
			t.Logf("weights up to %d, from 10 replicas to %d: %.3f times the ideal share moves", 1<<(spread-1), after, ratio)
			if ratio > 1.25 {
				t.Error("that is more than 1.25")
			}
		}
	}
}

func TestPlacementDependsOnNeitherOrderNorFormerReplicas(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		known, items := names(random, "replica", 7), fleet(random, 60, 4)
		replicas := slices.Clone(known[:5])
		want := map[string]string{}
		for i, replica := range place(replicas, items) {
			want[items[i].Name] = replica
		}
		slices.Reverse(replicas)
		random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
		for i := range items {
			items[i].Candidates = replicas
		}
		for i, replica := range New(known).Place(len(replicas), items) {
			if replica != want[items[i].Name] {
				t.Fatalf("seed %d: %s is on %s, and was on %s", seed, items[i].Name, replica, want[items[i].Name])
			}
		}
	}
}

func TestPinnedClustersStayWithTheirReplicasAndTheOthersMakeRoom(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	replicas, items := names(random, "replica", 4), fleet(random, 101, 1)
	for i := range 70 {
		items[i].Candidates = replicas[:2]
	}
	items[100].Candidates = []string{}
	placed, load := place(replicas, items), map[string]int{}
	for i, replica := range placed[:100] {
		load[replica]++
		if pinned := i < 70; slices.Contains(replicas[:2], replica) != pinned {
			t.Errorf("cluster %d, pinned %t, is on %s", i, pinned, replica)
		}
	}
	if load[replicas[0]] != 35 || placed[100] != "" {
		t.Errorf("the loads are %v, and the cluster that no replica may take is on %q", load, placed[100])
	}
}

// Replicas of two builds run side by side during an upgrade, and must agree unless they state different versions.
func TestPlacementChangesOnlyWithItsVersion(t *testing.T) {
	var items []Item
	for i := range 12 {
		items = append(items, Item{Name: fmt.Sprint("FleetCluster/c", i), Weight: 1})
	}
	if got, want := fmt.Sprint(Version, place([]string{"a", "b", "c"}, items)), "3 [c b b b a c c c a a b a]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func BenchmarkPlace(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 0))
	replicas, items := names(random, "replica", 10), fleet(random, 1000, 4)
	for b.Loop() {
		place(replicas, items)
	}
}
