package dashboard_test

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// newTeam gives the user "member" the manual's Role in a namespace of its own, and returns that with the user's kubeconfig.
func newTeam(e *e2e.Env) (team *e2e.Env, kubeconfig string) {
	team = new(*e)
	team.Namespace = e2e.Namespace(e.T, e.Hub, e.Member("member"))
	e.Apply(`{apiVersion: flotilla.dev/v1alpha1, kind: FleetProject, metadata: {name: team},
  spec: {sourceNamespaces: [` + team.Namespace + `], sourceRepos: ["${REPO}"], destinations: [{name: member, namespace: ` + team.Namespace + `}]}}`)
	role, err := os.ReadFile("../../../config/samples/team-role.yaml")
	e2e.Must(e.T, err)
	team.Apply(string(role) + `---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: team}, roleRef: {kind: Role, name: flotilla-team}, subjects: [{kind: User, name: member}]}`)
	// This is the chart's leaseReaders.
	grant(e, e.Namespace, "member", shards)
	kubeconfig = filepath.Join(e.T.TempDir(), "kubeconfig")
	e2e.Must(e.T, sandbox.WriteKubeconfig(kubeconfig, sandbox.Context{Name: "hub", Namespace: team.Namespace, Config: e.Hub.ConfigFor("member")}))
	return team, kubeconfig
}

var teamsApp = strings.Replace(lone("{automated: {selfHeal: true}}"), "spec: {", "spec: {project: team, ", 1)

func awaitHealthy(e *e2e.Env) {
	e.T.Helper()
	e.AwaitApp("lone", "is ready", func(app *v1alpha1.FleetApp) bool {
		return e2e.ReadyCondition(app.Status.Conditions).Reason == v1alpha1.ReasonAppReady
	})
}

func TestLogsAndRestartsReachOnlyTheAppsOwnWorkloadsAndNeedTheirOwnRights(t *testing.T) {
	t.Parallel()
	e := e2e.New(t)
	later := registerWithLogs(e)
	member := e.Member("member")
	team, kubeconfig := newTeam(e)
	replicas := e.Start(2)
	e.Commit(gitserver.Files{"web/web.yaml": deployment("web", "web:1")})
	team.Apply(teamsApp)
	e2e.Must(t, member.Apply(t.Context(), team.Namespace, deployment("strangers", "web:1")))
	e.CLI("shard", "drain", replicas[0].ID)
	e.AwaitCluster("member", "has the other owner", func(c *v1alpha1.FleetCluster) bool { return c.Status.Owner == replicas[1].ID })
	e.AwaitServed("member")
	awaitHealthy(team)
	as := func(args ...string) []string { return append(args, "--kubeconfig", kubeconfig) }
	notOwner := "http://" + replicas[0].HTTPAddress

	if logs := e.CLI(as("app", "logs", "lone", "--server", notOwner)...); !strings.Contains(logs, "/main] <b>this is</b> main of web-") || strings.Contains(logs, "strangers") {
		t.Errorf("the logs are:\n%s", logs)
	}
	var strangers corev1.PodList
	e2e.Eventually(t, "the other Deployment has a pod", func() error {
		err := member.Client.List(t.Context(), &strangers, client.InNamespace(team.Namespace), client.MatchingLabels{"app": "strangers"})
		if err == nil && len(strangers.Items) == 0 {
			err = fmt.Errorf("it has none")
		}
		return err
	})
	e.Refused("has no pod/strangers", as("app", "logs", "lone", "pod/"+strangers.Items[0].Name)...)
	e.Refused("has no workload", as("app", "restart", "lone", "deployment/strangers")...)
	e.Refused("has a container absent", as("app", "logs", "lone", "-c", "absent")...)
	e.Refused("tail must be a number", as("app", "logs", "lone", "--tail", "-1")...)
	e.Refused("is on record as failed", as("app", "logs", "lone", "--failed-hook")...)

	follower := e.Command(t.Context(), nil, as("app", "logs", "lone", "deployment/web", "--follow")...)
	out, err := follower.StdoutPipe()
	e2e.Must(t, err)
	e2e.Must(t, follower.Start())
	defer time.AfterFunc(e2e.Patience, func() { _ = follower.Process.Kill() }).Stop()
	t.Cleanup(func() { _ = follower.Wait() })
	lines := bufio.NewScanner(out)
	next := func() string { lines.Scan(); return lines.Text() }
	first := next()
	later <- "a later line"
	e2e.WantText(t, next(), "a later line")

	e.Refused("still has apps ("+team.Namespace+"/lone)", "cluster", "remove", "member")
	if result := e.Run(as("suspend", "app", "lone", "--reason", "fire")...); result.Code != 0 || result.Stderr != "" {
		t.Fatalf("both replicas should confirm a team's suspension: %+v", result)
	}
	team.AwaitApp("lone", "is suspended", func(app *v1alpha1.FleetApp) bool { return app.Status.OnResume != nil })
	since := time.Now()
	e.Refused("nothing was restarted: app lone is suspended by member", as("app", "restart", "lone")...)
	e2e.WantNone(t, "a write while suspended", e.Requests("member").Since(since).Writes())
	e.CLI(as("resume", "app", "lone")...)
	team.AwaitApp("lone", "is resumed", func(app *v1alpha1.FleetApp) bool { return app.Status.OnResume == nil })

	e2e.WantText(t, e.CLI(as("app", "restart", "lone", "deploy/web", "--server", notOwner)...), "Restarting Deployment.apps "+team.Namespace+"/web")
	if line := next(); !strings.Contains(line, "main of web-") || line == first {
		t.Errorf("the follower should take up the new pod, and says %q", line)
	}
	if log := replicas[1].Log(); !strings.Contains(log, "restarted a workload") || !strings.Contains(log, "member") {
		t.Error("the owner has not logged the restart")
	}
	// Neither healing nor a sync undoes it.
	e.CLI(as("app", "sync", "lone")...)
	if by := awaitOperation(team, 2, v1alpha1.OperationSucceeded).Status.OperationState.Operation.InitiatedBy.Username; by != "member" {
		t.Errorf("the sync is on record as %s's", by)
	}
	awaitHealthy(team)
	web := &appsv1.Deployment{}
	if e2e.Must(t, team.Get(member, "web", web)); web.Spec.Template.Annotations["kubectl.kubernetes.io/restartedAt"] == "" || web.Annotations["deployment.kubernetes.io/revision"] != "2" {
		t.Errorf("the restart should be the one change of the pods: %v, %v", web.Annotations, web.Spec.Template.Annotations)
	}

	// The right to one subresource gives none to another, whether a token or a ticket shows it.
	api := "https://" + replicas[0].HTTPAddress + "/api/v1/apps/" + team.Namespace + "/lone/"
	_, token := account(team, "looker", reads, looks)
	for _, c := range [][2]string{{"logs", ""}, {"manifest?kind=Secret&name=x", ""}, {"restart", "{}"}} {
		e2e.Must(t, ask(t, api+c[0], c[1], "Authorization: Bearer "+token).is(403, "fleetapps/"+strings.Split(c[0], "?")[0]))
		e2e.Must(t, ask(t, api+c[0], c[1], "Flotilla-On-Behalf-Of: member").is(401, "sign in"))
	}
	ticket := func(secret, subresource string) string {
		team.Apply(fmt.Sprintf(`{apiVersion: flotilla.dev/v1alpha1, kind: FleetTicket, metadata: {name: "%x"}, spec: {app: lone, subresource: %s, user: %q}}`,
			sha256.Sum256([]byte(secret)), subresource, sandbox.UserAdmin))
		return "Flotilla-Ticket: " + secret
	}
	e2e.Must(t, ask(t, api+"restart", "{}", ticket("one", "logs")).is(401, "no unused ticket"))
	e2e.Must(t, ask(t, api+"manifest?group=apps&kind=Deployment&name=strangers&namespace="+team.Namespace, "", ticket("two", "manifest")).is(404, "has no Deployment"))
	once := ticket("three", "logs")
	e2e.Must(t, ask(t, api+"logs", "", once).is(200, "main of web-"))
	e2e.Must(t, ask(t, api+"logs", "", once).is(401, "no unused ticket"))
	var left v1alpha1.FleetTicketList
	if e2e.Must(t, e.Hub.Client.List(t.Context(), &left, client.InNamespace(team.Namespace))); len(left.Items) > 0 {
		t.Errorf("%d tickets are left on the hub", len(left.Items))
	}
}

func TestATeamMemberSeesTrueCausesAndNothingOfTheOperators(t *testing.T) {
	t.Parallel()
	b, e := newBrowser(t), e2e.New(t)
	member := e2e.Shared(t, "member")
	wire := e.Proxy(member)
	e.Register("member", member, wire.URL(), nil)
	team, _ := newTeam(e)
	e.Start(1)
	e.Commit(gitserver.Files{"web/web.yaml": deployment("web", "web:1")})
	e.Apply(strings.Replace(lone("{}"), "name: lone", "name: operators", 1))

	b.phone()
	b.open(startUI(team, "member", ""))
	b.see("main", "Your team has no apps yet")
	b.see("nav", "Apps")
	b.await("/Shards|cluster add/.test(document.body.innerText)", "false")

	team.Apply(strings.Replace(teamsApp, `namespace: "${NAMESPACE}"`, "namespace: kube-system", 1))
	b.press("ga")
	b.see("#apps", "Failed", "project team has no destination")
	b.awaitCount("#apps tbody tr", 1)
	b.click("#apps a")
	b.see("#standing", "has no destination")
	b.awaitCount("[data-action=Sync]", 0)

	// A team has no credentials for the cluster, so a replica reads it.
	team.Apply(teamsApp)
	b.see("#objects", "Pod", "ready")
	b.see("#events", "ScalingReplicaSet")
	b.click("#compare")
	b.see("#diff", "would change nothing")
	b.see("h1", "Healthy")
	b.fits("team-phone", "[data-action=Sync]")

	wire.Cut()
	b.see("#standing", "is not connected", "last known", "healthy")
	b.see("#objects", "This is how they stood", "Deployment "+team.Namespace+"/web")
	b.see("#diff", "is not connected")
	b.fits("team-outage-phone")
	b.await("/127\\.0\\.0\\.1:"+wire.URL()[strings.LastIndex(wire.URL(), ":")+1:]+"|no objects|none for these/.test(document.body.innerText)", "false")
	var app v1alpha1.FleetApp
	if e2e.Must(t, team.Get(e.Hub, "lone", &app)); strings.Contains(fmt.Sprint(app.Status), wire.URL()) {
		t.Errorf("the team's app names the cluster's address: %+v", app.Status)
	}
}
