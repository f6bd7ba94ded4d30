package generator

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"flotilla.dev/flotilla/test/sandbox/scmserver"
)

func TestASecretGoesOnlyToTheServerAndProjectThatItIsFor(t *testing.T) {
	var asked atomic.Int32
	provider := scmserver.New(token, shopWithPulls(1, 1))
	own := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		provider.ServeHTTP(w, r)
	}))
	labelled := func(kind, data string) string {
		return fmt.Sprintf("metadata: {name: scm, labels: {argocd.argoproj.io/secret-type: %s}}, stringData: {token: %s, githubAppID: '1', githubAppPrivateKey: k, %s}", kind, token, data)
	}
	for name, c := range map[string]struct{ secret, wantErr string }{
		"a repository's on that server": {labelled("repository", fmt.Sprintf("url: %q", own+"/acme/shop")), ""},
		"the project's own repo-creds":  {labelled("repo-creds", fmt.Sprintf("url: %q, project: default", own)), ""},
		"one that is marked as a token": {labelled("scm-creds", ""), ""},
		"a repository's elsewhere":      {labelled("repository", "url: 'https://git.invalid/acme/shop'"), "is for another server"},
		"repo-creds without a URL":      {labelled("repo-creds", ""), "is for another server"},
		"one that is for writing":       {labelled("repository-write", "url: 'https://git.invalid/acme/shop'"), "is for another server"},
		"another project's":             {labelled("repository", fmt.Sprintf("url: %q, project: other", own)), "is for another project"},
		"an age key without its label":  {"metadata: {name: scm}, stringData: {token: AGE-SECRET-KEY-1ABC}", "holds an age key"},
		"an age key":                    {"metadata: {name: scm, labels: {flotilla.dev/secret-type: age}}, stringData: {token: k}", "belongs to a cluster or to flotilla"},
		"a ServiceAccount's token":      {"metadata: {name: scm}, type: kubernetes.io/service-account-token, stringData: {token: k}", "is of the type"},
	} {
		t.Run(name, func(t *testing.T) {
			in := Inputs{Objects: objectsOf(t, "{apiVersion: v1, kind: Secret, "+c.secret+"}")}
			want := example{name: "x", want: []string{"x"}}
			specs := []string{providerSpec("pullRequest", "github", own, "", ""), providerSpec("pullRequest", "gitlab", own, "", ""), providerSpec("pullRequest", "gitea", own, "", "")}
			if c.wantErr != "" {
				want = example{name: "x", wantErr: []string{c.wantErr}}
				specs = append(specs, providerSpec("pullRequest", "github", own, "appSecretName: scm", ""), providerSpec("scmProvider", "gitea", own, "", ""))
			}
			asked.Store(0)
			for _, want.spec = range specs {
				want.check(t, in)
			}
			if c.wantErr != "" && asked.Load() > 0 {
				t.Error("the server was asked")
			}
		})
	}
}
