package push

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/source"
)

const (
	githubPush = `{"repository": {"clone_url": "https://github.com/Acme/Shop.git", "ssh_url": "git@github.com:Acme/Shop.git"}}`
	gitlabPush = `{"project": {"git_http_url": "https://git.example.com/a/b/shop.git", "git_ssh_url": "ssh://git@git.example.com:2222/a/b/shop.git"}, "repository": {"name": "shop"}}`
)

type rig struct {
	*handler
	hints []string
}

func newRig(kind string, tokens ...string) *rig {
	var secrets []corev1.Secret
	for _, token := range tokens {
		secret := corev1.Secret{Data: map[string][]byte{"token": []byte(token)}}
		secret.Labels = map[string]string{v1alpha1.LabelSecretType: kind}
		secrets = append(secrets, secret)
	}
	r := &rig{}
	r.handler = Handler(func(context.Context) ([]corev1.Secret, error) { return secrets, nil }, func(repo string) { r.hints = append(r.hints, repo) }).(*handler)
	return r
}

func (r *rig) post(body io.Reader, headers ...string) int {
	request, answer := httptest.NewRequestWithContext(context.Background(), http.MethodPost, "/", body), httptest.NewRecorder()
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	r.ServeHTTP(answer, request)
	return answer.Code
}

func fromGitHub(event, token, body string) []string {
	return []string{"X-GitHub-Event", event, "X-Hub-Signature-256", "sha256=" + digest(token, []byte(body))}
}

func fromGitLab(token string) []string {
	return []string{"X-Gitlab-Event", "Push Hook", "X-Gitlab-Token", token}
}

func TestOnlyASignedPushHintsAndAtEverySpelling(t *testing.T) {
	form := "payload=" + url.QueryEscape(githubPush)
	onGitHub := []string{"https://github.com/acme/shop", "git@github.com:acme/shop.git", "ssh://git@github.com/acme/shop", "ssh://git@ssh.github.com:443/acme/shop.git"}
	for name, c := range map[string]struct {
		body    string
		headers []string
		code    int
		sources []string
	}{
		"GitHub":            {githubPush, fromGitHub("push", "new", githubPush), 200, onGitHub},
		"a form":            {form, fromGitHub("push", "old", form), 200, onGitHub},
		"Gitea":             {githubPush, []string{"X-GitHub-Event", "push", "X-Gitea-Event", "push", "X-Gitea-Signature", digest("new", []byte(githubPush))}, 200, onGitHub},
		"GitLab":            {gitlabPush, fromGitLab("new"), 200, []string{"https://git.example.com/a/b/shop", "ssh://git@git.example.com:2222/a/b/shop.git"}},
		"a ping":            {githubPush, fromGitHub("ping", "new", githubPush), 200, nil},
		"another token":     {githubPush, fromGitHub("push", "other", githubPush), 401, nil},
		"a changed body":    {githubPush + " ", fromGitHub("push", "new", githubPush), 401, nil},
		"no signature":      {githubPush, []string{"X-Gitea-Event", "push"}, 401, nil},
		"an empty token":    {gitlabPush, fromGitLab(""), 401, nil},
		"an unknown sender": {githubPush, nil, 400, nil},
		"no JSON":           {"{", fromGitLab("new"), 400, nil},
		"no repository":     {"{}", fromGitLab("new"), 400, nil},
	} {
		r := newRig(secretType, "old", "new\n", "")
		if code := r.post(strings.NewReader(c.body), c.headers...); code != c.code || c.sources == nil && len(r.hints) > 0 {
			t.Errorf("%s: answered %d and hinted %q, want %d", name, code, r.hints, c.code)
		}
		for _, repoURL := range c.sources {
			if !slices.ContainsFunc(r.hints, func(hint string) bool { return source.Normalize(hint) == source.Normalize(repoURL) }) {
				t.Errorf("%s: none of %q is %s", name, r.hints, repoURL)
			}
		}
	}
}

func TestDigestIsThatOfGitHubsExample(t *testing.T) {
	if got := digest("It's a Secret to Everybody", []byte("Hello, World!")); got != "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17" {
		t.Error(got)
	}
}

func TestOffWithoutItsOwnSecret(t *testing.T) {
	if code := newRig("notification", "t").post(strings.NewReader(gitlabPush), fromGitLab("t")...); code != http.StatusNotFound {
		t.Errorf("answered %d", code)
	}
}

func TestLimits(t *testing.T) {
	r, large := newRig(secretType, "t"), strings.Repeat(" ", maxBody+1)
	r.pushes = rate.NewLimiter(0, 1)
	want := func(what string, code int, body io.Reader, token string) {
		t.Helper()
		if got := r.post(body, fromGitLab(token)...); got != code {
			t.Errorf("%s: answered %d, want %d", what, got, code)
		}
	}
	want("a large body", 413, strings.NewReader(large), "t")
	want("a large body of no stated length", 413, io.MultiReader(strings.NewReader(large)), "t")
	want("a wrong token", 401, strings.NewReader(gitlabPush), "x")
	if !r.reading.TryAcquire(maxReading) {
		t.Fatal("a refused request kept its share of memory")
	}
	want("while memory is taken", 429, strings.NewReader(gitlabPush), "t")
	r.reading.Release(maxReading)
	want("the one push allowed", 200, strings.NewReader(gitlabPush), "t")
	want("the next", 429, strings.NewReader(gitlabPush), "t")
}
