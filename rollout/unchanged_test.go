package rollout_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout"
)

// deployedFleet has that many apps in one step, all of which have proved the first release.
func deployedFleet(apps int) *fleet {
	var names []string
	for i := range apps {
		names = append(names, fmt.Sprintf("dev-%05d", i))
	}
	f := newFleet(names...)
	f.commit(func(string) bool { return true })
	for _, name := range names {
		f.Apps[name] = rollout.App{Release: "r1", Digest: "r1", Step: "all", State: rollout.Healthy, Confirmed: true}
	}
	f.Status = rollout.Plan(f.Input).Status
	return f
}

func TestASmallStatusTellsEveryUnchangedAppFromTheOthers(t *testing.T) {
	const apps = 5000
	for _, c := range []struct{ changed, bytes int }{{0, 8}, {2, 200}, {100, 500}, {apps / 2, apps / 2}, {apps - 2, 200}, {apps, 0}} {
		f, changed := deployedFleet(apps), map[string]bool{}
		for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(apps)[:c.changed] {
			changed[fmt.Sprintf("dev-%05d", i)] = true
		}
		f.commit(func(app string) bool { return changed[app] })
		d := rollout.Plan(f.Input)
		if size := len(slices.Concat(d.Status.UnchangedApps...)); len(d.Give) != c.changed || size > c.bytes {
			t.Errorf("a change of %d apps writes %d, and takes %d bytes", c.changed, len(d.Give), size)
		}
		// A reader may see the next status before it sees those writes.
		for _, move := range d.Give {
			f.Apps[move.App] = rollout.App{Release: "r2", Digest: "r2", Step: "all"}
		}
		f.Status = d.Status
		next := rollout.Plan(f.Input).Status
		for name := range f.Apps {
			if rollout.HasRelease(&d.Status, name, "r1") == changed[name] || rollout.HasRelease(&next, name, "r1") == changed[name] {
				t.Fatalf("after a change of %d apps, %s is misjudged; changed: %t", c.changed, name, changed[name])
			}
		}
	}
}

func TestADependencyIsNotBehindWhereItsReleaseChangesNothing(t *testing.T) {
	f := deployedFleet(2)
	f.commit(func(app string) bool { return app == "dev-00001" })
	var apps []rollout.DependencyApp
	for _, name := range []string{"dev-00000", "dev-00001"} {
		app := rollout.DependencyApp{Name: name, App: f.Apps[name]}
		app.Cluster = cluster(name)
		apps = append(apps, app)
	}
	base := rollout.Dependencies{rollout.NewDependency("base", &v1alpha1.FleetSet{Status: rollout.Plan(f.Input).Status}, apps, "")}
	if unchanged, changed := base.Hold(apps[0].Cluster, false), base.Hold(apps[1].Cluster, false); unchanged != "" || changed == "" {
		t.Errorf("the unchanged app holds by %q, and the changed one by %q", unchanged, changed)
	}
}

func TestAnAppThatIsNoLongerUnchangedIsToldOfBeforeAnyWrite(t *testing.T) {
	f := deployedFleet(20)
	f.commit(func(app string) bool { return app == "dev-00001" })
	f.Status = rollout.Plan(f.Input).Status
	if rollout.Plan(f.Input).Remembers {
		t.Error("the status is urgent, and nothing has happened")
	}
	pinned := f.Apps["dev-00002"]
	pinned.Pinned = true
	f.Apps["dev-00002"] = pinned
	if d := rollout.Plan(f.Input); !d.Remembers || rollout.HasRelease(&d.Status, "dev-00002", "r1+pin") {
		t.Errorf("a pinned app may still be taken for unchanged; the status is urgent: %t", d.Remembers)
	}
}
