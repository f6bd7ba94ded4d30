package sync_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
	"flotilla.dev/flotilla/test/sandbox/ingress"
	"flotilla.dev/flotilla/test/sandbox/kubelet"
)

func startGateway(t *testing.T, replicas int) (*e2e.Env, e2e.Gateway) {
	t.Parallel()
	e := e2e.New(t)
	return e, e.StartWithGateway(replicas)
}

func awaitUnserved(e *e2e.Env, name, cause string) *v1alpha1.FleetCluster {
	e.T.Helper()
	return e.AwaitCluster(name, "says "+cause, func(c *v1alpha1.FleetCluster) bool {
		return c.Status.Connection.State != v1alpha1.ConnectionConnected && strings.Contains(c.Status.Connection.Message, cause)
	})
}

func wantListed(e *e2e.Env, row string) {
	e.T.Helper()
	if list := e.CLI("cluster", "list"); !regexp.MustCompile(`(?m)^` + row).MatchString(list) {
		e.T.Errorf("no row is like %s:\n%s", row, list)
	}
}

func refusals(e *e2e.Env, reason string) (sum float64) {
	for _, replica := range e.Replicas {
		n, err := replica.Metric(e.T.Context(), "flotilla_agent_refusals_total", fmt.Sprintf("reason=%q", reason))
		e2e.Must(e.T, err)
		sum += n
	}
	return sum
}

func agentSecret(e *e2e.Env, cluster *sandbox.Cluster, namespace, name string) *corev1.Secret {
	e.T.Helper()
	var secret corev1.Secret
	e2e.Must(e.T, cluster.Client.Get(e.T.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &secret))
	return &secret
}

const edgeSet = `apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: web}
spec:
  generators: [{clusters: {selector: {matchExpressions: [{key: env, operator: Exists}]}}}]
  template:
    metadata: {name: "web-{{name}}", labels: {env: "{{name}}"}}
    spec:
      source: {repoURL: "${REPO}", path: web, targetRevision: main}
      destination: {name: "{{name}}", namespace: "${NAMESPACE}"}
      syncPolicy: {automated: {prune: true, selfHeal: true}}
  strategy:
    type: RollingSync
    rollingSync:
      steps:
        - matchExpressions: [{key: env, operator: In, values: [dev]}]
        - matchExpressions: [{key: env, operator: In, values: [prod]}]
`

func TestClustersThatOnlyDialOutAreServedLikeAnyOther(t *testing.T) {
	e, gateway := startGateway(t, 2)
	// The name resolves at the proxy alone.
	forward := ingress.StartProxy("hub.invalid:443", gateway.Address)
	t.Cleanup(forward.Close)
	dev := e.Invite("dev", e2e.Shared(t, "dev"), gateway.URL()+"/flotilla/")
	prod := e.Invite("prod", e2e.Shared(t, "prod"), "https://hub.invalid")
	prod.Env = []string{"HTTPS_PROXY=" + forward.URL}
	owner := awaitUnserved(e, "dev", "no agent has joined yet").Status.Owner
	wantListed(e, `dev .* invited +never`)
	e2e.WantText(t, e.Run("doctor", "--service-account", "").Stdout, "check that its agent runs")

	// Whoever owns dev gets its tunnel from the other replica.
	gateway.SetBackends(gateway.Backends[map[string]string{"r0": "r1", "r1": "r0"}[owner]])
	e2e.Must(t, dev.Start(t.Context()))
	e2e.Must(t, prod.Start(t.Context()))
	if forward.Connects.Load() == 0 {
		t.Error("prod's agent has not used the proxy")
	}
	requests := func(name string, agent *sandbox.Agent) sandbox.Requests {
		return e2e.Audit(t, e.Member(name)).By(agent.User).In(e.Namespace)
	}

	first := e.Commit(gitserver.Files{"web/cm.yaml": configMap("settings", "1"), "web/web.yaml": deployment("web:1"), "web/hook.yaml": hook("migrate", "PreSync")})
	e.Apply(edgeSet)
	e.AwaitRollout("web", first)
	awaitValue(e, "prod", "settings", "1")
	if runs := requests("prod", prod).Writes().Accepted().For("jobs", "").Containing(`"image":"migrate"`); len(runs) != 1 {
		t.Errorf("the hook should have run once on prod:\n%s", runs)
	}
	wantListed(e, `dev +\S+ +Connected +v\S+ +\S+ +now +r\d`)

	broken := time.Now()
	second := e.Commit(gitserver.Files{"web/cm.yaml": configMap("settings", "2"), "web/web.yaml": deployment("web:2-crash")})
	e.RefreshSet("web")
	awaitValue(e, "dev", "settings", "2")
	if diff := e.Run("app", "diff", "web-dev", "--revision", first); diff.Code != 1 || !mentions(diff.Stdout, "web:1", "web:2-crash") {
		t.Errorf("the diff with the first commit is %+v", diff)
	}
	if used := e.HubRequests().Since(broken).Writes().Accepted().For("fleettickets", "").Where(func(r sandbox.Request) bool {
		return r.Verb == "delete"
	}); len(used) == 0 {
		t.Error("the diff was read with the hub's key alone, and no ticket")
	}
	e.AwaitSet("web", "waits for dev", func(s *v1alpha1.FleetSet) bool {
		return sandbox.HasRead(s, second) && mentions(e2e.ReadyCondition(s.Status.Conditions).Message, "web-dev", "CrashLoopBackOff")
	})
	e2e.WantNone(t, "writes to prod while dev is broken", requests("prod", prod).Since(broken).Writes())

	e.CLI("suspend", "cluster", "dev", "--reason", "test")
	suspended := time.Now()
	tamper(e, "settings")
	e.AwaitApp("web-dev", "has seen the drift", func(app *v1alpha1.FleetApp) bool { return app.Status.Sync.Status == v1alpha1.SyncOutOfSync })
	e2e.WantNone(t, "writes to a suspended cluster", requests("dev", dev).Since(suspended).Writes())
	e.CLI("resume", "cluster", "dev", "--yes")
	awaitValue(e, "dev", "settings", "2")

	before := e.AwaitServed("dev").Status
	e.CLI("shard", "drain", before.Owner)
	e.AwaitCluster("dev", "has moved", func(c *v1alpha1.FleetCluster) bool { return c.Status.Owner != before.Owner && c.Status.Owner != "" })
	heir := e.AwaitServed("dev").Status
	moved := time.Now()
	tamper(e, "settings")
	awaitValue(e, "dev", "settings", "2")
	for _, write := range requests("dev", dev).Since(moved).Writes() {
		e2e.WantText(t, write.UserAgent, fmt.Sprintf("(replica %s; FleetCluster dev; epoch %d)", heir.Owner, heir.Epoch))
	}

	var secrets corev1.SecretList
	e2e.Must(t, e.Hub.Client.List(t.Context(), &secrets, client.InNamespace(e.Namespace)))
	token := agentSecret(e, e.Member("dev"), dev.Namespace, "flotilla-agent-invitation").Data["token"]
	for _, secret := range secrets.Items {
		for key, value := range secret.Data {
			if mentions(string(value), string(token)) || mentions(string(value), dev.Member.BearerToken) {
				t.Errorf("the key %s of the hub's Secret %s holds a credential", key, secret.Name)
			}
		}
	}
}

func TestAnAgentThatLosesItsAPIServerDropsTheTunnelAndTheCacheResumesWithoutAList(t *testing.T) {
	e, gateway := startGateway(t, 1)
	member := e2e.Shared(t, "dev")
	// This one dials the replica's own certificate.
	agent, link := e.Invite("dev", member, "https://"+gateway.Backends["r0"]), e.Proxy(member)
	agent.Member.Host = link.URL()
	e2e.Must(t, agent.Start(t.Context()))

	// The project's account may write nothing but ConfigMaps.
	account := "system:serviceaccount:" + e.Namespace + ":deployer"
	e2e.Must(t, member.Apply(t.Context(), e.Namespace, `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: deployer}, rules: [{apiGroups: [""], resources: [configmaps], verbs: ["*"]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: deployer}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: deployer}, subjects: [{kind: User, name: "`+account+`"}]}`))
	e.Apply(`apiVersion: flotilla.dev/v1alpha1
kind: FleetProject
metadata: {name: default}
spec:
  sourceRepos: ["*"]
  destinations: [{name: dev, namespace: "*"}]
  destinationServiceAccounts: [{server: "*", namespace: "${NAMESPACE}", defaultServiceAccount: deployer}]`)
	commit := e.Commit(gitserver.Files{"web/cm.yaml": configMap("settings", "1"), "denied/web.yaml": deployment("web:1")})
	e.Apply(fleetApp("web", automated) + "---\n" + fleetApp("denied", automated))
	awaitReady(e, "web", commit)
	awaitCause(e, "denied", v1alpha1.ReasonSyncFailed, fmt.Sprintf("User %q cannot", account))

	cut := time.Now()
	link.Cut()
	if status := awaitUnserved(e, "dev", "the agent has lost its API server").Status.Agent; status == nil || status.LastSeen == nil || status.LastSeen.Time.Before(cut.Truncate(time.Second)) {
		t.Errorf("the agent was last heard after %s, and its status is %+v", cut, status)
	}
	e.AwaitApp("web", "reads Unknown", func(app *v1alpha1.FleetApp) bool { return app.Status.Health.Status == v1alpha1.HealthUnknown })
	wantListed(e, `dev .* ago `)
	tamper(e, "settings")
	link.Heal()
	awaitValue(e, "dev", "settings", "1")

	restart(e)
	tamper(e, "settings")
	awaitValue(e, "dev", "settings", "1")
	e2e.WantNone(t, "lists after the first", e2e.Audit(t, member).By(agent.User).Since(cut).For("configmaps", "").Where(sandbox.Request.IsList))
}

func TestOnlyAClustersOwnUnusedInvitationJoinsAndRemovalRevokes(t *testing.T) {
	e, gateway := startGateway(t, 1)
	member := e2e.Shared(t, "dev")
	for _, bad := range [][]string{{"--url", "http://hub"}, {"--url", "https://u:p@hub"}, {"--image", ""}, {"--valid-for", "0s"}, {"--proxy", "proxy:3128"}} {
		e.Refused(bad[0], append([]string{"cluster", "invite", "x", "--url", gateway.URL(), "--image", "i"}, bad...)...)
	}
	e.Refused("has that name already", "cluster", "invite", awaitHubRegistered(e), "--url", gateway.URL(), "--image", "i")
	e.Refused("no controller has run", "cluster", "invite", "x", "--url", gateway.URL(), "--image", "i", "-n", "default")

	// Each agent has a namespace of its own, and so is a cluster of its own to the hub.
	install := func(manifests, from, as string, edits ...string) *sandbox.Agent {
		namespace := e.AgentNamespace(as)
		e2e.Must(t, member.Apply(t.Context(), "", strings.NewReplacer(append(edits, e.AgentNamespace(from), namespace)...).Replace(manifests)))
		return e.NewAgent(member, namespace)
	}
	late := e.Invitation("late", gateway.URL(), "--valid-for", "1s")
	replaced := e.Invitation("dev", gateway.URL())
	invitation := e.Invitation("dev", gateway.URL())
	e.Members["dev"] = member
	e2e.Must(t, member.CreateNamespace(t.Context(), e.Namespace))
	awaitUnserved(e, "dev", "no agent has joined")
	awaitUnserved(e, "late", "no agent has joined")
	agent := install(invitation, "dev", "dev")
	e2e.Must(t, agent.Start(t.Context()))
	awaitUnserved(e, "late", "has expired")

	hubKey := regexp.MustCompile(`hub: ".*"`).FindString(invitation)
	copied := install(invitation, "dev", "copy")
	key := agentSecret(e, member, agent.Namespace, "flotilla-agent-key")
	e2e.Must(t, member.Client.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: copied.Namespace, Name: key.Name}, Data: key.Data}))
	for _, c := range []struct {
		reason, says string
		agent        *sandbox.Agent
	}{
		{"used", "has been used", install(invitation, "dev", "again")},
		{"expired", "has expired", install(late, "late", "late")},
		{"name", "a cluster of another name", install(late, "late", "liar", `cluster: "late"`, `cluster: "dev"`)},
		{"foreign", "it was replaced", install(replaced, "dev", "replaced")},
		{"foreign", "another hub's", install(invitation, "dev", "stranger", hubKey, `hub: "other"`)},
		{"copied", "belongs to another cluster", copied},
	} {
		counted := refusals(e, c.reason)
		e2e.Must(t, c.agent.Launch())
		e.AwaitLog(c.agent, c.says)
		if c.agent.Ready(t.Context()) == nil || refusals(e, c.reason) == counted {
			t.Errorf("%s: the agent is ready, or its refusal was not counted", c.says)
		}
		c.agent.Kill()
	}
	e2e.AwaitMetric(t, e.Replicas[0], 1, "flotilla_agent_tunnels_total")

	commit := e.Commit(gitserver.Files{"web/cm.yaml": configMap("settings", "1")})
	e.Apply(fleetApp("web", automated))
	awaitReady(e, "web", commit)
	e2e.WantText(t, e.Run("cluster", "remove", "dev", "--force").Stderr, "the agent is revoked")
	e.AwaitLog(agent, "its cluster was removed")

	// The revoked key does not come back with the name, and a new invitation brings the same agent back.
	invitation = e.Invitation("dev", gateway.URL())
	awaitUnserved(e, "dev", "no agent has joined")
	agent.Kill()
	counted := refusals(e, "foreign")
	e2e.Must(t, agent.Launch())
	e2e.Eventually(t, "the old key is refused", func() error {
		if refusals(e, "foreign") == counted {
			return errNotYet
		}
		return nil
	})
	install(invitation, "dev", "dev")
	e.AwaitServed("dev")
}

func TestAnotherInvitationNarrowsAnAgentsRightsAndNeverWidensThem(t *testing.T) {
	e, gateway := startGateway(t, 1)
	member, other := e2e.Shared(t, "dev"), e.Namespace+"-other"
	e2e.Must(t, member.CreateNamespace(t.Context(), other))
	agent := e.Invite("dev", member, gateway.URL())
	invite := func(flags ...string) {
		e2e.Must(t, member.Apply(t.Context(), "", e.CLI(append([]string{"cluster", "invite", "dev", "--url", gateway.URL(), "--image", "i"}, flags...)...)))
	}
	invite("--namespaces", e.Namespace+","+other)
	invite("--namespaces", e.Namespace)
	invite()
	for namespace, want := range map[string]bool{e.Namespace: true, other: false, "default": false} {
		e2e.Eventually(t, fmt.Sprintf("the agent's right to %s is %t", namespace, want), func() error {
			review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
				User: agent.User, ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: namespace, Verb: "get", Resource: "secrets"},
			}}
			if e2e.Must(t, member.Client.Create(t.Context(), review)); review.Status.Allowed != want {
				return errNotYet
			}
			return nil
		})
	}
	e2e.Must(t, agent.Start(t.Context()))
	if got := e.AwaitServed("dev").Spec.Namespaces; !slices.Equal(got, []string{e.Namespace}) {
		t.Errorf("the cluster has the namespaces %v", got)
	}
}

func awaitHubRegistered(e *e2e.Env) string {
	return e.AwaitCluster(v1alpha1.InClusterName, "exists", func(*v1alpha1.FleetCluster) bool { return true }).Name
}

func TestAnAgentThatCrashesWhileItJoinsOrRotatesIsNotLockedOut(t *testing.T) {
	t.Parallel()
	e, member := e2e.New(t), e2e.Shared(t, "dev")
	// A trap holds the next write of a key to a cluster, before or after it takes effect, until the agent is dead.
	type trap struct {
		cluster         *sandbox.Cluster
		after           bool
		reached, killed chan struct{}
	}
	var armed atomic.Pointer[trap]
	intercept := func(cluster *sandbox.Cluster) string {
		front := cluster.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			next := armed.Load()
			if next == nil || next.cluster != cluster || r.Method == http.MethodGet || !strings.Contains(r.URL.Path, "/secrets") || !armed.CompareAndSwap(next, nil) {
				server.ServeHTTP(w, r)
				return
			}
			if next.after {
				server.ServeHTTP(httptest.NewRecorder(), r)
			}
			close(next.reached)
			<-next.killed
			panic(http.ErrAbortHandler)
		})
		t.Cleanup(front.Close)
		return front.URL
	}
	replica := e.NewReplica()
	replica.Hub.Host = intercept(e.Hub)
	address, err := replica.ServeAgents()
	e2e.Must(t, err)
	e2e.Must(t, replica.Start(t.Context()))
	agent := e.Invite("dev", member, "https://"+address)
	agent.Member.Host, agent.Args = intercept(member), []string{"--rotate-after=1s"}
	awaitUnserved(e, "dev", "no agent has joined")

	serial := func() int {
		var record struct{ Serial int }
		e2e.Must(t, json.Unmarshal(agentSecret(e, e.Hub, e.Namespace, "flotilla-cluster-dev").Data["agent"], &record))
		return record.Serial
	}
	// The first round is the join, and the second a rotation.
	var backup *corev1.Secret
	for round := 1; round <= 2; round++ {
		for _, at := range []trap{{cluster: member}, {cluster: member, after: true}, {cluster: e.Hub}, {cluster: e.Hub, after: true}} {
			at.reached, at.killed = make(chan struct{}), make(chan struct{})
			armed.Store(&at)
			e2e.Must(t, agent.Launch())
			select {
			case <-at.reached:
			case <-time.After(e2e.Patience):
				t.Fatalf("in round %d no key was written to %s", round, at.cluster.Name)
			}
			agent.Kill()
			close(at.killed)
		}
		if got := serial(); got != round {
			t.Fatalf("after round %d the hub has had %d keys", round, got)
		}
		if round == 1 {
			backup = agentSecret(e, e.Hub, e.Namespace, "flotilla-cluster-dev")
		}
	}

	// The hub goes back to the first key, as by a restore, and the invitation is gone.
	backup.ResourceVersion = ""
	e2e.Must(t, e.Hub.Client.Update(t.Context(), backup))
	e2e.Must(t, member.Client.Delete(t.Context(), agentSecret(e, member, agent.Namespace, "flotilla-agent-invitation")))
	agent.Args = nil
	e2e.Must(t, agent.Start(t.Context()))
	e.AwaitServed("dev")
	if counted, err := replica.Metric(t.Context(), "flotilla_agent_refusals_total"); counted > 0 || err != nil {
		t.Errorf("the agent was refused %v times: %v", counted, err)
	}
}

func TestASetUpgradesTheAgentThatCarriesItAndABrokenOneLeavesTheOldServing(t *testing.T) {
	e, gateway := startGateway(t, 1)
	member := e2e.Shared(t, "dev")
	old := e.Invite("edge", member, gateway.URL(), "--label", "tier=edge")
	e2e.Must(t, old.Start(t.Context()))
	e.AwaitServed("edge")

	sample := func(name string, edits ...string) string {
		text, err := os.ReadFile("../../../config/samples/" + name)
		e2e.Must(t, err)
		return strings.NewReplacer(edits...).Replace(string(text))
	}
	// The stand-in for the kubelet runs nothing, so the test runs each pod's process and reports its probe.
	release := func(image string) string {
		member.Kubelet.Override(old.Namespace, image, kubelet.Hang)
		return e.Commit(gitserver.Files{"agent/deployment.yaml": sample("repository/agent/deployment.yaml",
			"registry.example.com/flotilla:v2", image, `"flotilla-agent"`, old.Namespace, "minReadySeconds: 10", "minReadySeconds: 0")})
	}
	awaitPods := func(want ...string) {
		t.Helper()
		e2e.Eventually(t, fmt.Sprint("the agent's pods run ", want), func() error {
			var pods corev1.PodList
			e2e.Must(t, member.Client.List(t.Context(), &pods, client.InNamespace(old.Namespace)))
			var images []string
			for _, pod := range pods.Items {
				images = append(images, pod.Spec.Containers[0].Image)
			}
			if slices.Sort(images); !slices.Equal(images, want) {
				return fmt.Errorf("they run %v", images)
			}
			return nil
		})
	}
	live := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: old.Namespace, Name: "flotilla-agent"}}
	setMinReady := func(seconds int) {
		e2e.Must(t, member.Client.Patch(t.Context(), live, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"minReadySeconds": %d}}`, seconds))))
	}
	e2e.Eventually(t, "the first agent's pod is available", func() error {
		if setMinReady(0); !sandbox.RolledOut(live) {
			return errNotYet
		}
		return nil
	})
	began := time.Now()
	release("flotilla:2")
	e.Apply(sample("agents.yaml", "https://git.example.com/platform/deploy.git", "${REPO}", "namespace: flotilla-agent", "namespace: "+old.Namespace))
	awaitPods("flotilla:1", "flotilla:2")

	// That one never gets ready, and the way out of it leads through the old one.
	commit := release("flotilla:3")
	e.RefreshSet("agents")
	awaitPods("flotilla:1", "flotilla:3")
	next := e.NewAgent(member, old.Namespace)
	e2e.Must(t, next.Start(t.Context()))
	member.Kubelet.Override(old.Namespace, "flotilla:3", kubelet.Ready)
	awaitPods("flotilla:3")
	e2e.Must(t, old.Stop())
	e.AwaitRollout("agents", commit)

	setMinReady(1)
	e.AwaitApp("agent-edge", "is watched through the new agent", func(app *v1alpha1.FleetApp) bool { return app.Status.Sync.Status == v1alpha1.SyncOutOfSync })
	e2e.WantNone(t, "an outage", e.HubRequests().Since(began).Writes().For("fleetclusters", "edge").Containing("Disconnected"))

	e2e.Must(t, e.Hub.Client.Delete(t.Context(), &v1alpha1.FleetSet{ObjectMeta: metav1.ObjectMeta{Namespace: e.Namespace, Name: "agents"}}))
	e.AwaitGone(e.Hub, "agent-edge", &v1alpha1.FleetApp{})
	if err := member.Client.Get(t.Context(), client.ObjectKeyFromObject(live), live); err != nil || live.DeletionTimestamp != nil {
		t.Errorf("the agent has gone with its set: %v", err)
	}
}
