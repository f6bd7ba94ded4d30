package dashboard_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestADecryptedValueOutsideASecretIsInNoManifestOrDiff(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "member")
	_, token := account(e, "sre", reads, looks, operates)
	key, err := os.ReadFile("../sync/testdata/age-key.txt")
	e2e.Must(t, err)
	values, err := os.ReadFile("../sync/testdata/secrets.yaml")
	e2e.Must(t, err)
	settings := func(login string) gitserver.Files {
		return gitserver.Files{"web/templates/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata:\n  login: " + login + "\n"}
	}
	e.Commit(gitserver.Files{"web/Chart.yaml": chart("1")["chart/Chart.yaml"], "web/secrets.yaml": string(values)})
	e.Commit(settings("{{ .Values.password }}"))
	e.Apply(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: age, labels: {%s: %s}}, stringData: {keys.txt: %q}}", v1alpha1.LabelSecretType, v1alpha1.SecretTypeAge, key))
	replica := e.Start(1)[0]
	e.Apply(strings.Replace(lone("{}"), "path: web", `path: web, helm: {valueFiles: ["secrets://secrets.yaml"]}`, 1))
	e.CLI("app", "sync", "lone")

	shows := func(subresource, text string) {
		t.Helper()
		e2e.Eventually(t, "the answer has "+text, func() error {
			answer := ask(t, "https://"+replica.HTTPAddress+"/api/v1/apps/"+e.Namespace+"/lone/"+subresource, "", "Authorization: Bearer "+token)
			if answer.is(200, "Swordfish") == nil {
				t.Fatalf("%s shows the password", subresource)
			}
			return answer.is(200, text)
		})
	}
	manifest := "manifest?kind=ConfigMap&name=settings&namespace=" + e.Namespace
	shows(manifest, "the app decrypts files")
	e.Commit(settings("admin/{{ .Values.password }}"))
	shows("diff", "login: admin/***")
	e.Commit(settings(`{{ print "user" .Values.password | b64enc }}`))
	shows("diff", "login: '*** (after)'")

	// The next owner cannot render the app, and so does not know the password.
	e2e.Must(t, replica.Stop())
	e2e.Must(t, e.Hub.Client.Delete(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: e.Namespace, Name: "age"}}))
	replica = e.Start(1)[0]
	shows(manifest, "its secrets are not known")
}

func TestInheritedAndReplacedSecretsAreInNoLogManifestOrDiff(t *testing.T) {
	t.Parallel()
	const password = "Plain_Text_Swordfish"
	derived := fmt.Sprintf("%x", sha256.Sum256([]byte(password)))
	e := e2e.New(t)
	e.AllowHubDeploys()
	member := e2e.Shared(t, "member")
	front := member.Intercept(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		if path.Base(r.URL.Path) != "log" {
			cluster.ServeHTTP(w, r)
		} else if fmt.Fprintln(w, "signed in with", password, "as usual"); strings.Contains(r.URL.Path, "/lone-") {
			fmt.Fprintln(w, "the token is", derived)
		}
	})
	t.Cleanup(front.Close)
	e.Register("member", member, front.URL, nil)
	_, token := account(e, "sre", reads, looks, operates)
	key, err := os.ReadFile("../sync/testdata/age-key.txt")
	e2e.Must(t, err)
	values, err := os.ReadFile("../sync/testdata/secrets.yaml")
	e2e.Must(t, err)
	e.Apply(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: age, labels: {%s: %s}}, stringData: {keys.txt: %q}}", v1alpha1.LabelSecretType, v1alpha1.SecretTypeAge, key))
	replica := e.Start(1)[0]
	settings := func(login string) gitserver.Files {
		return gitserver.Files{"web/templates/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}}\ndata:\n  login: " + login + "\n"}
	}
	chartYAML, decrypts := chart("1")["chart/Chart.yaml"], `helm: {valueFiles: ["secrets:///secrets.yaml"]}`
	e.Commit(settings("{{ .Values.password }}"))
	e.Commit(gitserver.Files{
		"secrets.yaml": string(values), "web/Chart.yaml": chartYAML, "web/templates/web.yaml": deployment(`"{{ .Release.Name }}"`, "web:1"), "root/Chart.yaml": chartYAML,
		"root/templates/a.yaml": e.Expand(strings.Replace(lone("{}"), "path: web",
			`path: web, helm: {parameters: [{name: password, value: "{{ .Values.password }}"}, {name: token, value: "{{ sha256sum .Values.password }}"}]}`, 1)),
	})
	e.Apply(strings.NewReplacer("name: lone", "name: root", "path: web", "path: root, "+decrypts, "name: member", "name: in-cluster").Replace(lone("{}")))
	e.Apply(strings.NewReplacer("name: lone", "name: own", "path: web", "path: web, "+decrypts).Replace(lone("{}")))
	syncAll := func() {
		for _, app := range []string{"root", "lone", "own"} {
			e.CLI("app", "sync", app)
		}
	}
	syncAll()

	shows := func(subresource, text string, secrets ...string) {
		t.Helper()
		e2e.Eventually(t, subresource+" has "+text, func() error {
			answer := ask(t, "https://"+replica.HTTPAddress+"/api/v1/apps/"+e.Namespace+"/"+subresource, "", "Authorization: Bearer "+token)
			for _, secret := range append(secrets, "Swordfish") {
				if answer.is(200, secret) == nil {
					t.Fatalf("%s shows %s", subresource, secret)
				}
			}
			return answer.is(200, text)
		})
	}
	shows("lone/logs", "the token is ***", derived)
	shows("lone/manifest?kind=ConfigMap&name=lone&namespace="+e.Namespace, "may have put a secret into its spec")
	admin, _ := account(e, "admin", `{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}`)
	ui, uiKey, _ := strings.Cut(startUI(e, admin, ""), "/#key=")
	local := ask(t, ui+"/api/v1/apps/"+e.Namespace+"/lone/manifest?kind=ConfigMap&name=lone&namespace="+e.Namespace, "", "Flotilla-Key: "+uiKey)
	if local.is(200, "may have put a secret into its spec") != nil || strings.Contains(local.body, "Swordfish") {
		t.Errorf("flotilla ui shows %+v", local)
	}
	e.Commit(settings("{{ .Values.token }}"))
	shows("lone/diff", "login: '*** (after)'", derived)
	if diff := e.Run("app", "diff", "lone").Stdout; !strings.Contains(diff, "*** (after)") || strings.Contains(diff, "Swordfish") || strings.Contains(diff, derived) {
		t.Errorf("the command shows:\n%s", diff)
	}

	// The pods' logs still hold a password that no source has, and that the next owner has never seen.
	e.Commit(gitserver.Files{"secrets.yaml": "password: another-one"})
	e.Commit(settings("none"))
	syncAll()
	e2e.Must(t, replica.Stop())
	replica = e.Start(1)[0]
	shows("own/logs", "signed in with *** as usual")
	shows("lone/logs", "signed in with *** as usual")

	// So they do for an app of another name, which takes up the objects that one has left.
	e2e.Must(t, e.Hub.Client.Delete(t.Context(), &v1alpha1.FleetApp{ObjectMeta: metav1.ObjectMeta{Namespace: e.Namespace, Name: "own"}}))
	e.Apply(strings.NewReplacer("name: lone", "name: renamed", "path: web", "path: web, helm: {releaseName: own}").Replace(lone("{}")))
	e.CLI("app", "sync", "renamed")
	shows("renamed/logs", "signed in with *** as usual")
}
