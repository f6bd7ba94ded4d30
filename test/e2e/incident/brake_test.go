package incident_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// awaitUnhealed edits an app's ConfigMap once the app is suspended, and waits until it has seen that.
func awaitUnhealed(e *e2e.Env, member, name string) {
	e.T.Helper()
	e.AwaitApp(name, "is suspended", func(app *v1alpha1.FleetApp) bool { return suspended(app.Status.Conditions) })
	edit(e, member, name)
	e.AwaitApp(name, "shows the edit", func(app *v1alpha1.FleetApp) bool { return app.Status.Sync.Status == v1alpha1.SyncOutOfSync })
}

func TestEachScopeStopsItsOwnWritesAndShowsWhatResumingReverts(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev", "prod")
	e.Start(1)
	commit := e.Commit(settings)
	e.Apply(fleetSet("shop", "") + "---" + fleetApp("lone", ""))
	e.AwaitRollout("shop", commit)
	awaitReady(e, "lone")
	e.Refused("not found", "suspend", "app", "shop-prd", "--reason", "a typing error")
	e.Refused("no suspension", "resume", "fleet")
	// The audit log leaves out the administrator's reads.
	resumer, kubeconfig := "resumer:"+e.Namespace, e.File("kubeconfig", "")
	e2e.Must(t, sandbox.WriteKubeconfig(kubeconfig, sandbox.Context{Name: "hub", Namespace: e.Namespace, Config: e.Hub.ConfigFor(resumer, sandbox.GroupMasters)}))

	for _, scope := range []string{"app shop-prod", "set shop", "cluster prod", "fleet", "annotation"} {
		args := strings.Fields(scope)
		if scope == "annotation" {
			args = []string{"app", "shop-prod"}
			e.Patch(e.Hub, "shop-prod", &v1alpha1.FleetApp{}, `{"metadata": {"annotations": {"argocd.argoproj.io/skip-reconcile": "true"}}}`)
		} else {
			e.CLI(append([]string{"suspend", "--reason", "fire"}, args...)...)
			e2e.WantText(t, awaitReason(e, "shop-prod", v1alpha1.ReasonWritesSuspended), "suspended by "+sandbox.UserAdmin+": fire")
		}
		since := time.Now()
		awaitUnhealed(e, "prod", "shop-prod")
		if scope != "fleet" {
			edit(e, "dev", "lone")
			awaitVersion(e, "dev", "lone", "v1")
		}
		if scope == "cluster prod" {
			e.AwaitCluster("prod", "is suspended", func(c *v1alpha1.FleetCluster) bool { return suspended(c.Status.Conditions) })
			e.AwaitSet("shop", "has a suspended app", func(s *v1alpha1.FleetSet) bool { return suspended(s.Status.Conditions) })
			for _, command := range []string{"cluster list", "app list", "app get shop-prod", "status shop"} {
				e2e.WantText(t, e.CLI(strings.Fields(command)...), "is suspended by")
			}
			e2e.WantText(t, e.Run("app", "diff", "shop-prod", "--kubeconfig", kubeconfig).Stdout, "by-hand")
			e2e.WantNone(t, "list of clusters for one app's difference", e2e.Audit(t, e.Hub).By(resumer).Since(since).Where(func(r sandbox.Request) bool {
				return r.Verb == "list" && r.Resource == "fleetclusters"
			}))
			e2e.AwaitMetric(t, e.Replicas[0], 1, "flotilla_app_held", `reason="WritesSuspended"`)
			e.Refused("fire", "app", "sync", "shop-prod")
		}
		e2e.WantText(t, e.Refused("nothing was resumed", append([]string{"resume"}, args...)...), "ConfigMap "+e.Namespace+"/shop-prod would be reverted")
		e2e.WantNone(t, "write under the suspension of "+scope, e.Requests("prod").Since(since).Writes())
		e.CLI(append([]string{"resume", "--yes", "--kubeconfig", kubeconfig}, args...)...)
		// A list by the name "-" only asks for the present version.
		listed := e2e.Audit(t, e.Hub).By(resumer).Since(since).Where(func(r sandbox.Request) bool { return r.Verb == "list" && r.Name != "-" })
		if args[0] == "app" || args[0] == "set" {
			lists := append(listed.For("fleetapps", ""), listed.For("fleetclusters", "")...)
			if len(lists) == 0 || len(lists.Where(func(r sandbox.Request) bool { return !strings.Contains(r.URI, "Selector=") })) > 0 {
				t.Errorf("resume %s should ask for its own apps alone, and has asked for:\n%s", scope, lists)
			}
		}
		if args[0] == "cluster" {
			lists := listed.For("fleetapps", "")
			if len(lists) == 0 || len(lists.Where(func(r sandbox.Request) bool { return !strings.Contains(r.URI, "notin") })) > 0 {
				t.Errorf("resume %s should leave out the apps of other clusters, and has asked for:\n%s", scope, lists)
			}
		}
		if args[0] == "set" || args[0] == "fleet" {
			lists := listed.For("fleetapps", "").Where(func(r sandbox.Request) bool { return !strings.Contains(r.URI, url.QueryEscape("!"+v1alpha1.LabelSet)) })
			if len(lists) != 1 {
				t.Errorf("resume %s should list the apps of sets once, and has asked for:\n%s", scope, lists)
			}
		}
		awaitVersion(e, "prod", "shop-prod", "v1")
		awaitReady(e, "shop-prod", "lone")
	}

	forged := "{apiVersion: flotilla.dev/v1alpha1, kind: FleetSuspension, metadata: {name: s}, spec: {fleet: true, reason: r, user: another}}"
	if err := e.Hub.Apply(t.Context(), e.Namespace, forged); err == nil || !strings.Contains(err.Error(), "your own name") {
		t.Errorf("a suspension in another's name should be refused: %v", err)
	}
}

func TestASuspendedAppProvesNothingAcrossAHandoverAndANewRelease(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev", "prod")
	first := e.Start(1)[0]
	commit := e.Commit(settings)
	e.Apply(fleetSet("shop", devThenProd("")))
	e.AwaitRollout("shop", commit)

	e.CLI("suspend", "app", "shop-dev", "--reason", "fire")
	since := time.Now()
	awaitUnhealed(e, "dev", "shop-dev")
	heir := e.Start(1)[0]
	e2e.Must(t, first.Stop())
	e.AwaitCluster("dev", "is checked by the heir", func(c *v1alpha1.FleetCluster) bool {
		return c.Status.Owner == heir.ID && c.Status.CheckedEpoch == c.Status.Epoch
	})
	commit = e.Commit(version("v2"))
	e.RefreshSet("shop")
	e.AwaitSet("shop", "waits for the suspended app", func(s *v1alpha1.FleetSet) bool {
		return sandbox.HasRead(s, commit) && s.Status.WaitingFor != nil && strings.Contains(s.Status.WaitingFor.Message, "fire")
	})
	e2e.WantNone(t, "write", writesSince(e, since))

	// One that expires takes the place of the first.
	until := time.Now().Add(4 * time.Second).Truncate(time.Second)
	e.Apply(fmt.Sprintf("{apiVersion: flotilla.dev/v1alpha1, kind: FleetSuspension, metadata: {name: brief}, spec: {set: shop, reason: r, user: %q, until: %q}}",
		sandbox.UserAdmin, until.Format(time.RFC3339)))
	e.CLI("resume", "app", "shop-dev", "--yes")
	e.AwaitRollout("shop", commit)
	e2e.WantNone(t, "write before the expiry", writesSince(e, since).Where(func(r sandbox.Request) bool { return r.Received.Before(until) }))
	e2e.Await(e, e.Hub, "brief", "has expired", func(s *v1alpha1.FleetSuspension) bool {
		return e2e.ReadyCondition(s.Status.Conditions).Reason == "Expired"
	})
}

// lagging delays the events of a watch, as a busy API server does.
type lagging struct{ http.ResponseWriter }

func (l lagging) Write(events []byte) (int, error) {
	time.Sleep(300 * time.Millisecond)
	return l.ResponseWriter.Write(events)
}

func (l lagging) Unwrap() http.ResponseWriter { return l.ResponseWriter }

func TestTheBrakeStopsAnOperationBetweenTwoRequestsAndADeletion(t *testing.T) {
	t.Parallel()
	e := e2e.New(t)
	dev := e2e.Shared(t, "dev")
	sent, pulled := make(chan struct{}), make(chan struct{})
	noteSent := sync.OnceFunc(func() { close(sent) })
	front := dev.Intercept(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		if r.Method == http.MethodPatch && !r.URL.Query().Has("dryRun") {
			noteSent()
			select {
			case <-pulled:
			case <-r.Context().Done():
			}
		}
		cluster.ServeHTTP(w, r)
	})
	t.Cleanup(front.Close)
	e.Register("dev", dev, front.URL, nil)
	hub := e.Hub.Intercept(func(w http.ResponseWriter, r *http.Request, hub http.Handler) {
		if r.URL.Query().Has("watch") && strings.HasSuffix(r.URL.Path, "/fleetsuspensions") {
			w = lagging{w}
		}
		hub.ServeHTTP(w, r)
	})
	t.Cleanup(hub.Close)
	replica := e.NewReplica()
	replica.Hub.Host = hub.URL
	e2e.Must(t, replica.Start(t.Context()))
	e.Commit(settings)
	// A Service follows a ConfigMap in the same pass.
	e.Commit(gitserver.Files{"chart/templates/service.yaml": "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}"})
	e.Apply(fleetApp("shop", ""))
	select {
	case <-sent:
	case <-time.After(e2e.Patience):
		t.Fatal("the operation sent nothing")
	}
	e.CLI("suspend", "fleet", "--reason", "fire")
	close(pulled)
	awaitReason(e, "shop", v1alpha1.ReasonWritesSuspended)
	awaitVersion(e, "dev", "shop", "v1")
	e2e.WantNone(t, "write after the one on its way", e.Requests("dev").Writes().For("services", ""))
	e2e.WantText(t, e.CLI("resume", "fleet", "--yes"), "operation 1 would go on")
	awaitReady(e, "shop")

	e.CLI("suspend", "app", "shop", "--reason", "fire")
	app := e.AwaitApp("shop", "is suspended", func(app *v1alpha1.FleetApp) bool { return suspended(app.Status.Conditions) })
	if number := app.Status.OperationState.Number; number != 1 {
		t.Errorf("the first operation should have gone on, and the last is %d", number)
	}
	e2e.Must(t, e.Hub.Client.Delete(t.Context(), app))
	e2e.WantText(t, awaitReason(e, "shop", v1alpha1.ReasonWritesSuspended), "deleted once it is resumed")
	e2e.WantNone(t, "delete", deletes(e.Requests("dev")))
	e2e.WantText(t, e.CLI("resume", "app", "shop", "--yes"), "2 objects would be deleted")
	e.AwaitGone(e.Hub, "shop", &v1alpha1.FleetApp{})
}
