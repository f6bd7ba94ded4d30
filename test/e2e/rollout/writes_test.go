package rollout_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// settings is an app that is healthy as soon as it is applied.
func settings(data string) gitserver.Files {
	return gitserver.Files{"web/config.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata: {" + data + "}\n"}
}

func TestAnAppTakesThreeHubRequestsToDeployAndTwoToChange(t *testing.T) {
	f := newFleet(t, "dev")
	f.Start(1)
	f.AwaitServed("dev")
	want := func(since time.Time, commit string, hub, member int) {
		t.Helper()
		f.AwaitRollout("web", commit)
		requests := f.HubRequests().Since(since).For("fleetapps", "web-dev")
		// On a busy machine an operation may last long enough to report on the way.
		var quick sandbox.Requests
		for i, r := range requests {
			if i == len(requests)-1 || r.Received.Sub(requests[0].Received) < 2*time.Second {
				quick = append(quick, r)
			}
		}
		if len(quick) > hub || len(requests) < hub {
			t.Errorf("want %d requests to the hub:\n%s", hub, requests)
		}
		if requests := f.Requests("dev").Since(since).For("configmaps", "web"); len(requests) != member {
			t.Errorf("want %d requests to the member:\n%s", member, requests)
		}
	}
	since, commit := time.Now(), f.Commit(settings("v: one"))
	f.Apply(set)
	want(since, commit, 3, 2)

	since, commit = time.Now(), f.Commit(settings("v: two"))
	f.RefreshSet("web")
	want(since, commit, 2, 1)
}

func TestAnOperationThatTheClusterKeepsWaitingSaysSo(t *testing.T) {
	f := newFleet(t)
	dev := e2e.Shared(t, "dev")
	applies := f.sluice(dev, func(r *http.Request) bool { return r.Method == http.MethodPatch })
	f.Register("dev", dev, applies.url, nil)
	f.begin(set)

	open := applies.shut()
	commit := f.push("web:v2")
	f.AwaitApp("web-dev", "is syncing", func(app *v1alpha1.FleetApp) bool {
		return app.Status.ObservedGeneration == app.Generation && e2e.ReadyCondition(app.Status.Conditions).Reason == v1alpha1.ReasonSyncing
	})
	open()
	f.AwaitRollout("web", commit)
}

func TestACrashBetweenTheApplyAndItsStatusLeavesNothingBehind(t *testing.T) {
	f := newFleet(t, "dev")
	var lose atomic.Bool
	hub := f.Hub.Intercept(func(w http.ResponseWriter, r *http.Request, hub http.Handler) {
		if lose.Load() && strings.HasSuffix(r.URL.Path, "/fleetapps/web-dev/status") {
			http.Error(w, "lost", http.StatusServiceUnavailable)
			return
		}
		hub.ServeHTTP(w, r)
	})
	t.Cleanup(hub.Close)
	replica := f.NewReplica()
	replica.Hub.Host = hub.URL
	e2e.Must(t, replica.Start(t.Context()))
	commit := f.Commit(settings("v: one"))
	// Self-heal would cover up an operation that has missed something.
	f.Apply(strings.Replace(set, "selfHeal: true", "selfHeal: false", 1))
	f.AwaitRollout("web", commit)

	for _, next := range []struct {
		name string
		// give changes the app's spec once more, if it is set.
		give func()
		want string
	}{
		{"a newer commit that undoes the change", func() { f.Commit(settings("v: one")); f.RefreshSet("web") }, ""},
		{"a rollback", func() { f.CLI("rollout", "rollback", "web", "--reason", "a test") }, ""},
		{"no other change", nil, "no other change"},
	} {
		lose.Store(true)
		f.Commit(settings("v: one, added: " + next.name))
		f.RefreshSet("web")
		e2e.Await(f.Env, f.Member("dev"), "web", "is changed", func(c *corev1.ConfigMap) bool { return c.Data["added"] == next.name })
		if next.give != nil {
			next.give()
			f.AwaitApp("web-dev", "is given "+next.name, func(app *v1alpha1.FleetApp) bool { return app.Generation > app.Status.ObservedGeneration+1 })
		}
		replica.Kill()
		lose.Store(false)
		e2e.Must(t, replica.Start(t.Context()))

		f.AwaitApp("web-dev", "is ready after "+next.name, func(app *v1alpha1.FleetApp) bool {
			return app.Status.ObservedGeneration == app.Generation && e2e.ReadyCondition(app.Status.Conditions).Reason == v1alpha1.ReasonAppReady
		})
		var live corev1.ConfigMap
		if e2e.Must(t, f.Get(f.Member("dev"), "web", &live)); live.Data["added"] != next.want {
			t.Fatalf("after %s the app is ready, and the cluster has %v", next.name, live.Data)
		}
	}
	e2e.WantNone(t, "a hold", f.HubRequests().For("fleetapps", "web-dev").Containing(v1alpha1.ReasonOvertaken))
}
