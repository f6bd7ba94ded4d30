package dashboard_test

import (
	"fmt"
	"net/http"
	"path"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// registerWithLogs registers the member behind a stand-in for a kubelet's logs. Each log says whose it is, and a
// followed one goes on with what is sent to the channel.
func registerWithLogs(e *e2e.Env) chan<- string {
	member, later := e2e.Shared(e.T, "member"), make(chan string, 1)
	front := member.Intercept(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		if path.Base(r.URL.Path) != "log" {
			cluster.ServeHTTP(w, r)
			return
		}
		query := r.URL.Query()
		line := fmt.Sprintf("<b>this is</b> %s of %s, previous=%t", query.Get("container"), path.Base(path.Dir(r.URL.Path)), query.Has("previous"))
		for {
			fmt.Fprintln(w, time.Now().UTC().Format(time.RFC3339Nano), line)
			if w.(http.Flusher).Flush(); !query.Has("follow") {
				return
			}
			select {
			case line = <-later:
			case <-r.Context().Done():
				return
			}
		}
	})
	e.T.Cleanup(front.Close)
	e.Register("member", member, front.URL, nil)
	return later
}

func deployment(name, image string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s}, spec: {selector: {matchLabels: {app: %[1]s}},
  template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: main, image: %[2]q}]}}}}`, name, image)
}

func hook(image string) gitserver.Files {
	return gitserver.Files{"web/hook.yaml": `{apiVersion: batch/v1, kind: Job,
  metadata: {name: migrate, annotations: {argocd.argoproj.io/hook: PreSync, argocd.argoproj.io/hook-delete-policy: "HookFailed,BeforeHookCreation"}},
  spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: migrate, image: "` + image + `"}]}}}}`}
}

func lone(policy string) string {
	return `{apiVersion: flotilla.dev/v1alpha1, kind: FleetApp, metadata: {name: lone},
  spec: {source: {repoURL: "${REPO}", path: web}, destination: {name: member, namespace: "${NAMESPACE}"}, syncPolicy: ` + policy + `}}`
}

func awaitOperation(e *e2e.Env, number int64, phase v1alpha1.OperationPhase) *v1alpha1.FleetApp {
	e.T.Helper()
	return e.AwaitApp("lone", fmt.Sprint("has operation ", number, " ", phase), func(app *v1alpha1.FleetApp) bool {
		op := app.Status.OperationState
		return op != nil && op.Number == number && op.Phase == phase
	})
}

func TestAnAppIsOperatedInTheBrowser(t *testing.T) {
	t.Parallel()
	b, e := newBrowser(t), e2e.New(t)
	later := registerWithLogs(e)
	member, replicas := e.Member("member"), e.Start(2)
	user, token := account(e, "sre", reads, looks, operates)
	const guarded = `{apiVersion: v1, kind: ConfigMap, metadata: {name: guarded, annotations: {argocd.argoproj.io/sync-options: Prune=confirm}}}`
	e.Commit(gitserver.Files{
		"web/web.yaml": deployment("web", "web:1"), "web/guarded.yaml": guarded,
		"web/secret.yaml": `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: first-secret}}`,
	})
	e.Apply(lone("{}"))

	// All that reads the cluster goes from this replica to the other.
	serving := replicas[0]
	e.CLI("shard", "drain", serving.ID)
	address := "https://" + serving.HTTPAddress
	b.signIn(address, token)
	b.see(".tile", "lone")
	b.press("ga")
	b.click("#no-set")
	b.await("location.search", "?set=-")
	b.click("#apps a")

	b.click("[data-action=Sync]")
	b.see("dialog .change", "Deployment "+e.Namespace+"/web is created")
	b.click("[name=dryRun]")
	b.shoot("sync")
	b.confirm()
	b.see("#operation", "a dry run", "Succeeded", user)
	e2e.WantNone(t, "a write in a dry run", e.Requests("member").Writes())
	b.act("Sync", "")
	b.see("h1", "Healthy")
	b.see("#objects", e.Namespace+"/login")

	b.click("[data-kind=Secret] [data-tool=Manifest]")
	b.see("#manifest", "kind: Secret", "password: '***")
	b.await("/-secret|LXNlY3Jl|managedFields/.test(document.body.innerText)", "false")
	b.click("#close")
	b.click("[data-kind=Pod] [data-tool=Manifest]")
	b.see("#manifest", "image: web:1", "phase: Running")
	b.click("#close")

	b.click("#logs")
	b.see("#log", "<b>this is</b> main of web-")
	later <- "a later line"
	b.see("#log", "a later line")
	b.shoot("logs")
	b.click("#previous")
	b.see("#log", "has not been restarted")
	b.click("#close")

	b.click("[data-kind=Deployment] [data-tool=Restart]")
	b.confirm()
	e2e.Await(e, member, "web", "has a second revision", func(d *appsv1.Deployment) bool { return d.Annotations["deployment.kubernetes.io/revision"] == "2" })

	// An open diff follows a commit, and an edit in the cluster.
	b.click("#compare")
	b.see("#diff", "would change nothing")
	e.Commit(hook("migrate:crash"))
	e.Commit(gitserver.Files{"web/guarded.yaml": "# gone", "web/web.yaml": deployment("web", "web:crash")})
	b.click("[data-action=Refresh]")
	b.see("#diff", "image: web:crash", "guarded is deleted")
	b.click("#compare")

	b.act("Sync", "")
	awaitOperation(e, 3, v1alpha1.OperationFailed)
	e.AwaitGone(member, "migrate", &batchv1.Job{})
	e2e.Must(t, member.Client.DeleteAllOf(t.Context(), &corev1.Event{}, client.InNamespace(e.Namespace), client.MatchingFields{"reason": "SuccessfulCreate"}))
	b.see("#failed-hooks", "operation 3", "Job "+e.Namespace+"/migrate", "exit code 1")
	b.see("#events", "SuccessfulCreate Job migrate", "BackoffLimitExceeded")
	b.click("#failed-hooks [data-tool=Logs]")
	b.see("#log", "migrate of migrate-")
	b.click("#close")
	e2e.WantText(t, e.CLI("app", "logs", "lone", "--failed-hook"), "migrate of migrate-")
	b.shoot("failed-hook")

	e.Commit(hook("migrate:hang"))
	b.act("Retry", "")
	b.see("#hooks", "PreSync", "Pod")
	b.act("Terminate", "")
	awaitOperation(e, 4, v1alpha1.OperationFailed)
	b.see("#failed-hooks", "operation 4")

	e.Commit(hook("migrate:1"))
	b.click("[data-action=Sync]")
	b.see("dialog", "stays unless the sync prunes")
	b.click("[name=prune]")
	b.confirm()
	b.see("h1", "Waiting")
	b.click("[data-action=Confirm]")
	b.see("dialog .preview", "ConfigMap "+e.Namespace+"/guarded")
	e2e.Must(t, ask(t, address+"/api/v1/apps/"+e.Namespace+"/lone/actions", `{"action": "Confirm", "deletions": ["other"]}`, "Authorization: Bearer "+token).is(200, "Refused"))
	e2e.Must(t, e.Get(member, "guarded", &corev1.ConfigMap{}))
	b.confirm()
	e.AwaitGone(member, "guarded", &corev1.ConfigMap{})
	b.see("#history", "1. Succeeded (dry run)", "2. Succeeded", "3. Failed", "4. Failed", "5. Succeeded", "Terminated on request", "by "+user)

	b.see("#objects", "CrashLoopBackOff")
	b.click("[data-kind=Deployment] [data-tool=Logs]")
	b.click("#previous")
	b.see("#log", "previous=true")
	b.click("#close")
	b.phone()
	b.fits("app-phone", "[data-action=Sync]", "#logs")

	// One refusal, as from a replica that came second with a refresh token, ends no session.
	b.await("(window.real ??= fetch, window.refused ??= (window.fetch = async () => (window.fetch = real, new Response('', {status: 401}))), 'set')", "set")
	b.await("window.fetch === real", "true")
	b.click("[data-kind=Secret] [data-tool=Manifest]")
	b.see("#manifest", "kind: Secret")
	b.click("#close")

	// Another tab signs in as someone who may only read.
	reader, readers := account(e, "reader", reads)
	b.await(fmt.Sprintf("(fetch('/api/v1/session', {method: 'POST', headers: {'Content-Type': 'application/json'}, body: '{\"token\": \"%s\"}'}), 'sent')", readers), "sent")
	b.see(".user", reader)
	b.awaitCount("[data-action=Sync]:disabled", 1)
	b.awaitCount("[data-tool], #logs, [data-action]:enabled, #compare:enabled", 0)
	b.see("main", "You may not see its pods and Events")

	e2e.Must(t, serving.Stop())
	b.click("#sign-out")
	b.see("[role=alert]", "You are still signed in", "does not answer")
}
