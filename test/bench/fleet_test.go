package bench_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

// calm is longer than any pause within a rollout or a handover.
const calm = 5 * time.Second

// fleetSize counts the apps of one cluster.
type fleetSize struct{ clusters, replicas, apps int }

// sizesOr returns the size in FLOTILLA_BENCH_FLEET, or else the usual ones.
func sizesOr(b *testing.B, usual ...fleetSize) []fleetSize {
	text, size := os.Getenv("FLOTILLA_BENCH_FLEET"), usual[0]
	if text == "" {
		return usual
	}
	n, _ := fmt.Sscanf(text, "%dx%dx%d", &size.clusters, &size.replicas, &size.apps)
	if n != 1+strings.Count(text, "x") || n < 2 || size.clusters < 10 || size.replicas < 1 || size.apps < 1 {
		b.Fatalf("FLOTILLA_BENCH_FLEET is %q: give CLUSTERSxREPLICAS or CLUSTERSxREPLICASxAPPS, such as 200x3, with at least 10 clusters", text)
	}
	return []fleetSize{size}
}

func (s fleetSize) String() string {
	return fmt.Sprintf("clusters=%d,replicas=%d", s.clusters, s.replicas)
}

var fleetPhases = map[string]func(*fleet){
	"floor":   (*fleet).measureFloor,
	"rollout": (*fleet).rollOut,
	"few":     (*fleet).changeFew,
	"idle":    (*fleet).idle,
	"restart": func(f *fleet) { f.restart("restart", func(r *sandbox.Replica) error { r.Kill(); return nil }) },
	"sigterm": func(f *fleet) { f.restart("sigterm", (*sandbox.Replica).Stop) },
	"kill":    (*fleet).killOne,

	"interfaces": (*fleet).timeInterfaces,
}

var largeFleet = fleetSize{1000, 3, 10}

// BenchmarkFleet registers virtual clusters, deploys apps of one ConfigMap to each, and then runs
// the phases. The smaller fleets show growth with the apps, and the share of each of more replicas.
func BenchmarkFleet(b *testing.B) {
	sizes := sizesOr(b, []fleetSize{{10, 3, 10}, {100, 3, 10}, largeFleet, {300, 1, 10}, {300, 3, 10}, {300, 6, 10}, {300, 12, 10}}...)
	for _, size := range sizes {
		b.Run(size.String(), func(b *testing.B) {
			usual := "floor,rollout"
			if size == largeFleet || len(sizes) == 1 {
				usual = "floor,rollout,few,idle,restart,sigterm,kill"
			}
			phases := phasesOr(b, usual)
			f := newFleet(b, size)
			f.deploy()
			for _, run := range phases {
				f.settle(calm)
				run(f)
			}
		})
	}
}

// phasesOr returns the phases in FLOTILLA_BENCH_PHASES, or else the usual ones.
func phasesOr(b *testing.B, usual string) (phases []func(*fleet)) {
	for name := range strings.SplitSeq(cmp.Or(os.Getenv("FLOTILLA_BENCH_PHASES"), usual), ",") {
		if fleetPhases[name] == nil {
			b.Fatalf("FLOTILLA_BENCH_PHASES names %q: choose from %s", name, strings.Join(slices.Sorted(maps.Keys(fleetPhases)), ", "))
		}
		phases = append(phases, fleetPhases[name])
	}
	return phases
}

func (f *fleet) appNames() (names []string) {
	for i := range f.size.apps {
		names = append(names, fmt.Sprint("app", i))
	}
	return names
}

func configMap(name, value string) string {
	return fmt.Sprintf(`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": %q}, "data": {"value": %q}}`, name, value)
}

func (f *fleet) idle() {
	length, err := time.ParseDuration(cmp.Or(os.Getenv("FLOTILLA_BENCH_IDLE"), "3m"))
	if err != nil {
		f.T.Fatalf("FLOTILLA_BENCH_IDLE: %v", err)
	}
	p := f.begin("idle")
	time.Sleep(length)
	p.end()
	p.report("%core", 100*p.cpu/p.took.Seconds())
	p.report("hub-writes", float64(len(exceptLeases(p.hub.Writes()))))
}

// restart ends all replicas at once, and times from their start on the same data directories.
func (f *fleet) restart(name string, end func(*sandbox.Replica) error) {
	var group errgroup.Group
	for _, replica := range f.Replicas {
		group.Go(func() error { return end(replica) })
	}
	e2e.Must(f.T, group.Wait())
	before := f.claims()
	p := f.begin(name)
	for _, replica := range f.Replicas {
		e2e.Must(f.T, replica.Launch())
	}
	p.saveProfile = profile(f.Env, name)
	p.reportTakeover(before)
}

// killOne kills the replica that has the most clusters, and starts it again after the phase.
func (f *fleet) killOne() {
	if len(f.Replicas) == 1 {
		return
	}
	owned, before := f.owned(), f.claims()
	victim := slices.MaxFunc(f.Replicas, func(a, b *sandbox.Replica) int { return owned[a.ID] - owned[b.ID] })
	maps.DeleteFunc(before, func(_ string, claim v1alpha1.Ownership) bool { return claim.Owner != victim.ID })
	victim.Kill()
	killed := time.Now()
	p := f.begin("kill")
	p.began = killed
	p.printf("%s had %d clusters", victim.ID, len(before))
	p.reportTakeover(before)
	e2e.Must(f.T, victim.Start(f.T.Context()))
}

// reportTakeover ends the phase once each of the claims has been replaced, and the new owner has
// connected and checked every app of the cluster.
func (p *phase) reportTakeover(before map[string]v1alpha1.Ownership) {
	var claimed time.Duration
	unclaimed, served := maps.Clone(before), map[string]time.Duration{}
	awaitAll(p.Env, &v1alpha1.FleetClusterList{}, slices.Collect(maps.Keys(before)), "the clusters are served again", func(c *v1alpha1.FleetCluster) bool {
		if c.Status.Epoch == before[c.Name].Epoch {
			return false
		}
		if _, first := unclaimed[c.Name]; first {
			delete(unclaimed, c.Name)
			claimed = time.Since(p.began)
		}
		if isServed(c) && served[c.Name] == 0 {
			served[c.Name] = time.Since(p.began)
		}
		return isServed(c)
	})
	p.end()
	p.report("first-served-s", slices.Min(slices.Collect(maps.Values(served))).Seconds())
	p.report("claimed-s", claimed.Seconds())
	p.report("served-s", p.took.Seconds())
	p.report("member-lists", p.memberLists())
}
