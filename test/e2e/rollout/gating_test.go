package rollout_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

func TestAReleaseReachesAStepOnlyOnceTheEarlierOnesAreHealthyOnIt(t *testing.T) {
	f := newFleet(t, steps...)
	f.Start(3)
	f.begin(rollingSet)

	releaseDev, releaseStaging := f.hold("dev", "web:v2"), f.hold("staging", "web:v2")
	commit := f.push("web:v2")
	f.awaitImage("dev", "web:v2")
	f.awaitWaiting(commit, "web-dev")
	f.mustNotHaveGot("web:v2", "staging", "prod")

	releaseDev()
	f.awaitImage("staging", "web:v2")
	f.awaitWaiting(commit, "web-staging")
	f.mustNotHaveGot("web:v2", "prod")

	releaseStaging()
	f.finish(commit, "web:v2")
}

func TestAStepThatIsStillGreenFromTheLastReleaseIsNotDone(t *testing.T) {
	f := newFleet(t, steps...)
	devStatus := f.sluice(f.Hub, func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/fleetapps/web-dev/status") })
	replica := f.NewReplica()
	replica.Hub.Host = devStatus.url
	e2e.Must(t, replica.Start(t.Context()))
	f.begin(rollingSet)

	// To the hub, dev's owner has not heard of the commit: its app goes on reading Synced and Healthy.
	open, release := devStatus.shut(), f.hold("dev", "web:v2")
	commit := f.push("web:v2")
	devStatus.awaitRequest(t)
	f.awaitWaiting(commit, "web-dev")
	var dev v1alpha1.FleetApp
	e2e.Must(t, f.Get(f.Hub, "web-dev", &dev))
	if dev.Status.Sync.Status != v1alpha1.SyncSynced || dev.Status.Health.Status != v1alpha1.HealthHealthy {
		t.Fatalf("the test needs a stale green status, and has %+v", dev.Status)
	}

	open()
	f.awaitImage("dev", "web:v2")
	release()
	f.finish(commit, "web:v2")
}

func TestACommitBetweenAStepsOpeningAndItsSyncStartsAgainAtTheFirstStep(t *testing.T) {
	f := newFleet(t, "dev", "prod")
	staging := e2e.Shared(t, "staging")
	applies := f.sluice(staging, func(r *http.Request) bool { return r.Method == http.MethodPatch })
	f.Register("staging", staging, applies.url, nil)
	f.begin(rollingSet)

	open := applies.shut()
	f.push("web:v2")
	applies.awaitRequest(t)
	release := f.hold("dev", "web:v3")
	commit := f.push("web:v3")
	f.awaitImage("dev", "web:v3")

	// Staging's sync goes ahead while the branch already points at the unproved commit.
	open()
	f.awaitImage("staging", "web:v2")
	f.mustNotHaveGot("web:v3", "staging", "prod")
	release()
	f.finish(commit, "web:v3")
}

func TestAnUnreachableStepHoldsTheNext(t *testing.T) {
	f := newFleet(t, "staging", "prod")
	dev := e2e.Shared(t, "dev")
	link := f.Proxy(dev)
	f.Register("dev", dev, link.URL(), nil)
	f.begin(rollingSet)
	nothingPasses := func(commit, image string) {
		t.Helper()
		f.AwaitCluster("dev", "is not connected", func(c *v1alpha1.FleetCluster) bool {
			return c.Status.Connection.State != v1alpha1.ConnectionConnected
		})
		f.AwaitApp("web-dev", "is Unknown", func(app *v1alpha1.FleetApp) bool { return app.Status.Health.Status == v1alpha1.HealthUnknown })
		f.awaitWaiting(commit, "dev")
		e2e.Consistently(t, "staging gets nothing", time.Second, func() error {
			if writes := f.writesOf("staging", image); len(writes) > 0 {
				return errors.New(writes.String())
			}
			return nil
		})
		link.Heal()
		f.finish(commit, image)
	}

	link.Cut()
	nothingPasses(f.push("web:v2"), "web:v2")

	// Now dev does become healthy, but where flotilla cannot see it.
	release := f.hold("dev", "web:v3")
	commit := f.push("web:v3")
	f.awaitImage("dev", "web:v3")
	link.Cut()
	release()
	e2e.Await(f.Env, dev, "web", "has rolled out", func(d *appsv1.Deployment) bool { return sandbox.RolledOut(d) })
	nothingPasses(commit, "web:v3")
}

func TestAllAtOnceWaitsForNoCluster(t *testing.T) {
	f := newFleet(t, steps...)
	f.begin(set)
	before := len(f.earlyWrites())

	release := f.hold("dev", "web:v2")
	commit := f.push("web:v2")
	for _, member := range steps {
		f.awaitImage(member, "web:v2")
	}
	f.awaitWaiting(commit, "web-dev")
	release()
	f.AwaitRollout("web", commit)
	f.mustRun("web:v2")

	// This also shows that the other tests' witness can see an early write.
	if len(f.earlyWrites()) == before {
		t.Error("the audit logs show no write before dev was healthy")
	}
}
