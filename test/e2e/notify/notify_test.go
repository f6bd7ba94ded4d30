package notify_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

func mac(text string) []byte {
	hash := hmac.New(sha256.New, []byte(hush))
	hash.Write([]byte(text))
	return hash.Sum(nil)
}

func TestARolloutWhoseAppsRetryIsToldOnce(t *testing.T) {
	t.Parallel()
	e := e2e.New(t)
	var (
		mu       sync.Mutex
		refusals = map[string]int{}
	)
	dev := e2e.Shared(t, "dev")
	flaky := dev.Intercept(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		mu.Lock()
		refuse := r.Method == http.MethodPatch && strings.Contains(r.URL.Path, "/configmaps/") && !r.URL.Query().Has("dryRun") && refusals[r.URL.Path] < 1
		if refuse {
			refusals[r.URL.Path]++
		}
		mu.Unlock()
		if refuse {
			http.Error(w, "not yet", http.StatusForbidden)
			return
		}
		cluster.ServeHTTP(w, r)
	})
	t.Cleanup(flaky.Close)
	e.Register("dev", dev, flaky.URL, nil)
	hook, github, gitlab, other := newStandIn(t, nil), newStandIn(t, nil), newStandIn(t, nil), newStandIn(t, nil)
	slack := newStandIn(t, func(n int, _ *http.Request) int {
		if n == 1 {
			return http.StatusServiceUnavailable
		}
		return http.StatusOK
	})
	e.Apply(receiver("hook", "webhook", hook.URL+"/"+hush, "sets: team=shop") + receiver("slack", "slack", slack.URL+"/"+hush, "events: Completed") +
		receiver("github", "github", github.URL, "") + receiver("gitlab", "gitlab", gitlab.URL, "") + receiver("other", "webhook", other.URL, "sets: team=other"))
	e.Start(1)
	commit := e.Commit(files("v: one"))
	e.Apply(shop("default", "", ""))
	release := awaitTold(e, v1alpha1.EventCompleted).Release

	for _, app := range []string{"a", "b", "c"} {
		if state := e.AwaitApp(app, "exists", func(*v1alpha1.FleetApp) bool { return true }).Status.OperationState; state.RetryCount == 0 {
			t.Errorf("app %s did not retry", app)
		}
	}
	hook.want(t, "Started Completed")
	github.want(t, "pending success")
	gitlab.want(t, "running success")
	other.want(t, "")
	for _, r := range hook.got() {
		signed := fmt.Sprintf("%s.%s.%s", r.header.Get("Webhook-Id"), r.header.Get("Webhook-Timestamp"), r.body)
		if r.header.Get("Webhook-Signature") != "v1,"+base64.StdEncoding.EncodeToString(mac(signed)) || !strings.Contains(signed, commit) {
			t.Errorf("the webhook got %v %s", r.header, r.body)
		}
	}
	if got := slack.got(); len(got) != 2 || got[1].Text != e.Namespace+"/shop: release "+release+" completed" {
		t.Errorf("Slack, which refused once, got %+v", got)
	}
	if r := github.got()[1]; r.path != "/api/v3/repos/"+e.Namespace+"/apps/statuses/"+commit || r.header.Get("Authorization") != "Bearer "+hush || r.Context != "flotilla/"+e.Namespace+"/shop" {
		t.Errorf("GitHub got %s %v %s", r.path, r.header, r.body)
	}
	if r := gitlab.got()[1]; r.path != "/api/v4/projects/"+e.Namespace+"%2Fapps/statuses/"+commit || r.header.Get("Private-Token") != hush {
		t.Errorf("GitLab got %s %v", r.path, r.header)
	}
	wantNoSecret(e, e.AwaitRollout("shop", commit))
}

func TestANewOwnerRepeatsOnlyWhatWasUnansweredAndWithItsID(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev")
	hook := newStandIn(t, func(n int, r *http.Request) int {
		if n == 2 {
			<-r.Context().Done()
		}
		return http.StatusOK
	})
	e.Apply(receiver("hook", "webhook", hook.URL, ""))
	first := e.Start(1)[0]
	e.Commit(files("v: one"))
	e.Apply(shop("default", "", "approval: true"))
	e2e.Eventually(t, "the second notification is on its way", func() error {
		if len(hook.got()) < 2 {
			return errors.New("not yet")
		}
		return nil
	})
	first.Kill()
	e.Start(1)
	awaitTold(e, v1alpha1.EventWaitingForApproval)
	e.CLI("rollout", "approve", "shop", "--step", "last")
	awaitTold(e, v1alpha1.EventCompleted)

	hook.want(t, "Started WaitingForApproval WaitingForApproval Completed")
	got := hook.got()
	if got[1].ID != got[2].ID || got[2].header.Get("Webhook-Id") != got[1].ID || got[0].ID == got[1].ID || got[3].ID == got[1].ID {
		t.Errorf("the IDs are %s, %s, %s and %s", got[0].ID, got[1].ID, got[2].ID, got[3].ID)
	}
}

func TestAPushToAnyReplicaStartsARolloutThatFailsAndReturns(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev")
	hook := newStandIn(t, nil)
	e.Apply(receiver("hook", "webhook", hook.URL, ""))
	replicas := e.Start(2, "--poll-interval=1h")
	push := func(to *sandbox.Replica) int {
		body := fmt.Sprintf(`{"repository": {"clone_url": %q}}`, e.Repo.URL)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, to.URL()+"/api/webhook", strings.NewReader(body))
		e2e.Must(t, err)
		request.Header.Set("X-GitHub-Event", "push")
		request.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac(body)))
		response, err := http.DefaultClient.Do(request)
		e2e.Must(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
	if code := push(replicas[0]); code != http.StatusNotFound {
		t.Errorf("without a Secret the answer is %d", code)
	}
	e.Apply("{apiVersion: v1, kind: Secret, metadata: {name: push, labels: {flotilla.dev/secret-type: push}}, stringData: {token: " + hush + "}}")
	commit := e.Commit(files("v: one"))
	e.Apply(shop("default", "onFailure: Rollback", ""))
	awaitTold(e, v1alpha1.EventCompleted)

	bystander := replicas[0]
	if e.AwaitRollout("shop", commit).Status.Owner == bystander.ID {
		bystander = replicas[1]
	}
	e.Commit(files("no key has spaces: x"))
	// The rollout does not show that this replica has seen the Secret.
	e2e.Eventually(t, "the push is taken", func() error {
		code := push(bystander)
		if code == http.StatusNotFound {
			return errors.New("the replica knows no Secret")
		} else if code != http.StatusOK {
			t.Fatalf("the answer is %d", code)
		}
		return nil
	})
	awaitTold(e, v1alpha1.EventRolledBack)
	hook.want(t, "Started Completed Started Failed RolledBack")
}

func TestATeamReachesOnlyItsHostsAndItsOwnSecrets(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev")
	team := *e
	team.Namespace = e2e.Namespace(t, e.Hub, e.Member("dev"))
	allowed, refused, operators := newStandIn(t, nil), newStandIn(t, nil), newStandIn(t, nil)
	e.Apply(receiver("operators", "webhook", operators.URL, "") + team.Expand(fmt.Sprintf(`
apiVersion: flotilla.dev/v1alpha1
kind: FleetProject
metadata: {name: team}
spec:
  sourceRepos: ["${REPO}"]
  sourceNamespaces: ["${NAMESPACE}"]
  destinations: [{name: dev, namespace: "${NAMESPACE}"}]
  hosts: [%q, %q]`, allowed.Listener.Addr(), operators.Listener.Addr())))
	team.Apply(receiver("allowed", "webhook", allowed.URL, "") + receiver("refused", "slack", refused.URL+"/"+hush, ""))
	e.Start(1)
	commit := e.Commit(files("v: one"))
	team.Apply(shop("team", "", ""))

	deliveries := awaitTold(&team, v1alpha1.EventCompleted).Deliveries
	if len(deliveries) != 2 || !strings.Contains(deliveries[1].Problem, "project team does not allow the host") {
		t.Errorf("the deliveries are %+v", deliveries)
	}
	allowed.want(t, "Started Completed")
	if len(refused.got())+len(operators.got()) > 0 {
		t.Errorf("a refused host got %d requests, and the operator's receiver %d", len(refused.got()), len(operators.got()))
	}
	wantNoSecret(e, team.AwaitRollout("shop", commit))
}
