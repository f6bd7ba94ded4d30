package sync_test

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// generating makes up a password and a webhook's certificates. Its webhook has no rules, so nothing calls it.
var generating = gitserver.Files{
	"shop/Chart.yaml":  chartYAML,
	"shop/values.yaml": "host: db",
	"shop/templates/all.yaml": `
{{- $password := .Values.password | default (randAlphaNum 20) }}
{{- $ca := genCA "shop" 365 }}
{{- $cert := genSignedCert "webhook" nil (list "webhook.shop.svc") 365 $ca }}
{{- if not .Values.away }}
apiVersion: v1
kind: Secret
metadata: {name: login}
data:
  password: {{ b64enc $password }}
  url: {{ printf "postgres://shop:%s@%s" $password .Values.host | b64enc }}
  tls.crt: {{ b64enc $cert.Cert }}
  tls.key: {{ b64enc $cert.Key }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: {{ .Release.Namespace }}}
webhooks:
- name: shop.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {name: webhook, namespace: shop}, caBundle: {{ b64enc $ca.Cert }}}
{{- end }}
---
` + strings.Replace(deployment("web:1"), "metadata: {labels: {app: web}}",
		`metadata: {labels: {app: web}, annotations: {checksum: "{{ sha256sum $password }}", restart: "{{ randAlphaNum 5 }}"}}`, 1),
}

func secretData(e *e2e.Env, name string) map[string]string {
	e.T.Helper()
	var secret corev1.Secret
	e2e.Must(e.T, e.Get(e.Member("dev"), name, &secret))
	data := map[string]string{}
	for key, value := range secret.Data {
		data[key] = string(value)
	}
	return data
}

func podAnnotations(e *e2e.Env) map[string]string {
	e.T.Helper()
	var web appsv1.Deployment
	e2e.Must(e.T, e.Get(e.Member("dev"), "web", &web))
	return web.Spec.Template.Annotations
}

// wantCredentials checks the Secret of generating, and all that derives from it.
func wantCredentials(e *e2e.Env, when string, want map[string]string, host string) {
	e.T.Helper()
	got, want := secretData(e, "login"), maps.Clone(want)
	if want["url"] = "postgres://shop:" + want["password"] + "@" + host; !reflect.DeepEqual(got, want) {
		e.T.Fatalf("%s: the Secret holds\n%v, want\n%v", when, got, want)
	}
	if sum := podAnnotations(e)["checksum"]; sum != fmt.Sprintf("%x", sha256.Sum256([]byte(got["password"]))) {
		e.T.Errorf("%s: %s is not the password's checksum", when, sum)
	}
	var webhook admissionv1.ValidatingWebhookConfiguration
	e2e.Must(e.T, e.Member("dev").Client.Get(e.T.Context(), client.ObjectKey{Name: e.Namespace}, &webhook))
	pair, err := tls.X509KeyPair([]byte(got["tls.crt"]), []byte(got["tls.key"]))
	e2e.Must(e.T, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(webhook.Webhooks[0].ClientConfig.CABundle)
	if _, err := pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: "webhook.shop.svc"}); err != nil {
		e.T.Errorf("%s: the webhook does not trust its certificate: %v", when, err)
	}
}

func deployValues(e *e2e.Env, app, values string) *v1alpha1.FleetApp {
	e.T.Helper()
	commit := e.Commit(gitserver.Files{"shop/values.yaml": values})
	e.RefreshApp(app)
	return awaitReady(e, app, commit)
}

// orphanApp deletes an app and leaves its objects.
func orphanApp(e *e2e.Env, name string) {
	e.T.Helper()
	e.Patch(e.Hub, name, &v1alpha1.FleetApp{}, `{"metadata": {"finalizers": null}}`)
	deleteApp(e, name)
	e.AwaitGone(e.Hub, name, &v1alpha1.FleetApp{})
}

func TestGeneratedCredentialsOutliveEveryChange(t *testing.T) {
	e := start(t)
	commit := e.Commit(generating)
	e.Apply(fleetApp("shop", automated))
	awaitReady(e, "shop", commit)
	first, restart := secretData(e, "login"), podAnnotations(e)["restart"]

	deployValues(e, "shop", "host: db # a comment")
	wantCredentials(e, "after a comment", first, "db")
	if podAnnotations(e)["restart"] == restart {
		t.Error("the annotation that restarts the pods has not changed")
	}
	deployValues(e, "shop", "host: other")
	wantCredentials(e, "after a change", first, "other")
	deployValues(e, "shop", "{host: db, away: true}")
	e.AwaitGone(e.Member("dev"), "login", &corev1.Secret{})
	failOver(e)
	e.Commit(gitserver.Files{"shop/Chart.yaml": strings.Replace(chartYAML, "1.0.0", "2.0.0", 1)})
	deployValues(e, "shop", "host: db")
	wantCredentials(e, "after a time away, a failover and a rollback", first, "db")

	orphanApp(e, "shop")
	restart = podAnnotations(e)["restart"]
	e.Apply(strings.Replace(fleetApp("shop", automated), "name: shop", "name: renamed", 1))
	e.AwaitApp("renamed", "is ready", func(app *v1alpha1.FleetApp) bool { return ready(app).Status == metav1.ConditionTrue })
	if podAnnotations(e)["restart"] != restart {
		t.Error("the new app has restarted the pods")
	}
	deployValues(e, "renamed", "host: third")
	wantCredentials(e, "in another app", first, "third")

	deployValues(e, "renamed", "{host: db, password: chosen}")
	first["password"] = "chosen"
	wantCredentials(e, "with the user's password", first, "db")
}

// lookingUp reuses its Secret, and copies a value from a ConfigMap that is not its own.
var lookingUp = gitserver.Files{
	"shop/Chart.yaml":             chartYAML,
	"shop/templates/migrate.yaml": hook("migrate", "PreSync"),
	"shop/templates/login.yaml": `
{{- $old := (lookup "v1" "Secret" .Release.Namespace "login").data | default dict }}
apiVersion: v1
kind: Secret
metadata: {name: login}
data:
  password: {{ $old.password | default (randAlphaNum 20 | b64enc) }}
  token: {{ $old.token | default (randAlphaNum 20 | b64enc) }}
`,
	"shop/templates/copy.yaml": `
apiVersion: v1
kind: ConfigMap
metadata: {name: copy}
data:
  value: {{ lookup "v1" "ConfigMap" .Release.Namespace "theirs" | dig "data" "value" "none" | quote }}
  secrets: {{ (lookup "v1" "Secret" .Release.Namespace "").items | default list | len | quote }}
  unserved: {{ lookup "absent.example.com/v1" "Widget" "" "" | len | quote }}
`,
}

func TestLookupReadsTheClusterAndCausesNoSecondOperation(t *testing.T) {
	t.Parallel()
	e := e2e.New(t)
	dev := e2e.Shared(t, "dev")
	var down atomic.Bool
	link := dev.Intercept(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		if down.Load() && strings.HasSuffix(r.URL.Path, "/secrets/login") {
			http.Error(w, "down", http.StatusServiceUnavailable)
			return
		}
		cluster.ServeHTTP(w, r)
	})
	t.Cleanup(link.Close)
	e.Register("dev", dev, link.URL, nil)
	e.Start(1)
	commit := e.Commit(lookingUp)
	e.Apply(fleetApp("shop", automated))
	awaitReady(e, "shop", commit)
	first := secretData(e, "login")

	e2e.Must(t, dev.Apply(t.Context(), e.Namespace, configMap("theirs", "found")))
	synced := time.Now()
	refresh(e, "shop")
	e2e.Must(t, e.Replicas[0].Stop())
	failOver(e)
	wantOperations(e, refresh(e, "shop"), 1)
	e2e.WantNone(t, "write", e.Requests("dev").Since(synced).Writes())

	down.Store(true)
	commit = e.Commit(gitserver.Files{"shop/values.yaml": "# a comment"})
	e.RefreshApp("shop")
	awaitCause(e, "shop", v1alpha1.ReasonSourceUnavailable, `lookup "v1" "Secret"`, "no answer from cluster dev")
	e2e.WantNone(t, "write after a failed read", e.Requests("dev").Since(synced).Writes())
	down.Store(false)
	e.RefreshApp("shop")
	wantOperations(e, awaitReady(e, "shop", commit), 2)
	if copied := awaitValue(e, "dev", "copy", "found").Data; copied["secrets"] != "1" || copied["unserved"] != "0" {
		t.Errorf("the lists gave %v", copied)
	}

	e2e.Must(t, dev.Apply(t.Context(), e.Namespace, configMap("theirs", "changed")))
	e.CLI("app", "sync", "shop")
	awaitValue(e, "dev", "copy", "changed")
	e2e.Must(t, e.Replicas[1].Stop())
	failOver(e)
	wantOperations(e, awaitReady(e, "shop", commit), 3)
	if now := secretData(e, "login"); !reflect.DeepEqual(now, first) {
		t.Errorf("the Secret held %v, and holds %v", first, now)
	}
	if out := e.CLI("render", "-f", e.File("app.yaml", e.Expand(fleetApp("shop", automated)))); !strings.Contains(out, "value: none") {
		t.Errorf("a render with no cluster gives:\n%s", out)
	}
}

func TestARotationChangesWhatItNamesOnceAndShowsNoSecret(t *testing.T) {
	e := start(t)
	commit := e.Commit(lookingUp)
	e.Apply(fleetApp("shop", automated))
	awaitReady(e, "shop", commit)
	last := secretData(e, "login")
	wantChanged := func(when, output string, password, token bool) {
		t.Helper()
		now := secretData(e, "login")
		if (now["password"] != last["password"]) != password || (now["token"] != last["token"]) != token {
			t.Errorf("%s: the Secret held %v, and holds %v", when, last, now)
		}
		if strings.Contains(output, now["token"]) || strings.Contains(output, last["token"]) {
			t.Errorf("%s: a secret is shown:\n%s", when, output)
		}
		last = now
	}

	preview := e.CLI("app", "rotate", "shop", "--dry-run")
	e2e.WantText(t, preview, "/login", "data.password, data.token")
	wantChanged("in a dry run", preview, false, false)
	wantFailure(e, []string{"app", "rotate", "shop", "login/typo"}, `"login/typo"`, "holds no generated value")
	wantChanged("for one key", e.CLI("app", "rotate", "shop", "login/token"), false, true)
	wantOperations(e, deployValues(e, "shop", "a: 1"), 3)
	wantChanged("at the next change", "", false, false)

	e.Patch(e.Hub, "shop", &v1alpha1.FleetApp{}, `{"metadata": {"annotations": {"flotilla.dev/rotate": "spring"}}}`)
	e.AwaitApp("shop", "has rotated", func(app *v1alpha1.FleetApp) bool {
		return app.Status.OperationState.Number == 4 && app.Status.OperationState.Phase == v1alpha1.OperationSucceeded
	})
	wantChanged("by the annotation", "", true, true)
	wantHookRuns(e, "migrate", 4)
	for _, r := range e.HubRequests().Where(func(r sandbox.Request) bool { return r.Resource != "secrets" }).Containing(last["token"]) {
		t.Errorf("a secret has reached the hub outside a Secret: %v", r)
	}
}
