package notify

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func secretOf(pairs ...string) *corev1.Secret {
	secret := &corev1.Secret{Data: map[string][]byte{}}
	secret.Labels = map[string]string{v1alpha1.LabelSecretType: secretType}
	for pair := range slices.Chunk(pairs, 2) {
		secret.Data[pair[0]] = []byte(pair[1] + "\r\n")
	}
	return secret
}

func receiverOf(t *testing.T, pairs ...string) *receiver {
	t.Helper()
	r, err := parse(secretOf(append(pairs, "token", "hush")...))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

var commit = strings.Repeat("a", 40)

func failure(text, repoURL string) message {
	return message{Namespace: "ns", Set: "shop", Notification: v1alpha1.Notification{
		Event: v1alpha1.EventFailed, Release: "r1", Message: text, Revisions: []v1alpha1.ResolvedRevision{{RepoURL: repoURL, Revision: commit}},
	}}
}

func TestSignatureIsThatOfTheStandardsExample(t *testing.T) {
	got, err := sign("whsec_"+"MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "msg_p5jXN8AQM9LWM0D4loKWxJek", "1614265330", []byte(`{"test": 2432232314}`))
	if got != "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=" {
		t.Error(got, err)
	}
}

func TestAClustersTextMentionsNobodyOnSlack(t *testing.T) {
	p, err := receiverOf(t, "type", slack, "url", "https://example.com").slackPost(failure("<!channel> & co", ""))
	var sent struct{ Text string }
	if err = errors.Join(err, json.Unmarshal(p.body, &sent)); sent.Text != "ns/shop: release r1 failed: &lt;!channel&gt; &amp; co" {
		t.Error(sent.Text, err)
	}
}

func TestAStatusGoesOnlyToTheCommitsHost(t *testing.T) {
	for _, c := range []struct{ kind, url, repositories, repo, want string }{
		{github, "", "", "https://github.com/acme/shop", "https://api.github.com/repos/acme/shop"},
		{github, "", "Acme", "ssh://ssh.github.com:443/acme/shop", "https://api.github.com/repos/acme/shop"},
		{github, "", "acme", "https://github.com/acme2/shop", ""},
		{github, "", "", "https://gitlab.com/acme/shop", ""},
		{github, "https://git.example.com", "", "ssh://git.example.com/acme/shop", "https://git.example.com/api/v3/repos/acme/shop"},
		{gitlab, "", "", "ssh://gitlab.com/a/b/shop", "https://gitlab.com/api/v4/projects/a%2Fb%2Fshop"},
		{gitlab, "https://example.com/git", "", "https://example.com/git/a/shop", "https://example.com/git/api/v4/projects/a%2Fshop"},
	} {
		posts, err := receiverOf(t, "type", c.kind, "url", c.url, "repositories", c.repositories).statusPosts(failure(strings.Repeat("é", 500), c.repo))
		if err != nil || (len(posts) == 0) != (c.want == "") {
			t.Fatalf("%+v: %d posts, %v", c, len(posts), err)
		}
		for _, p := range posts {
			var sent struct{ Description string }
			if err := json.Unmarshal(p.body, &sent); err != nil || p.url != c.want+"/statuses/"+commit || len([]rune(sent.Description)) != maxDescription {
				t.Errorf("%+v: %s gets %s", c, p.url, p.body)
			}
		}
	}
}

func TestABadSecretIsReportedAndNotRepeated(t *testing.T) {
	for want, secret := range map[string]*corev1.Secret{
		"label":  {},
		"type":   secretOf("type", "hush"),
		"url":    secretOf("type", slack, "url", "https://hush hush"),
		"token":  secretOf("type", github, "token", "hush\nhush"),
		"sets":   secretOf("type", gitlab, "token", "hush", "sets", "a in"),
		"events": secretOf("type", gitlab, "token", "hush", "events", "Failed, hush"),
	} {
		_, err := parse(secret)
		if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, "hush") || !wants(secret, &v1alpha1.FleetSet{}, v1alpha1.EventStarted) {
			t.Errorf("%s: %v", want, err)
		}
	}
}

func TestOnlyOutagesAreTriedAgain(t *testing.T) {
	for _, c := range []struct {
		code       int
		retryAfter string
		body, want string
	}{
		{201, "", "", "Delivered 0s"}, {400, "", "Cannot transition status via :run from :running", "Delivered 0s"},
		{400, "", "hush", "Failed 0s"}, {403, "", "", "Failed 0s"}, {307, "", "", "Failed 0s"},
		{503, "", "", "Pending 1s"}, {429, "30", "", "Pending 30s"}, {403, "60", "", "Pending 1m0s"}, {0, "", "", "Pending 1s"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if c.code == 0 {
				panic(http.ErrAbortHandler)
			}
			w.Header().Set("Retry-After", c.retryAfter)
			w.Header().Set("Location", "/elsewhere")
			http.Error(w, c.body, c.code)
		}))
		m := failure("", server.URL+"/a/shop")
		m.At.Time = time.Now()
		err := receiverOf(t, "type", gitlab, "url", server.URL+"/hush").send(t.Context(), m, time.Now())
		server.Close()
		o := &Outbox{Now: time.Now, Log: slog.New(slog.DiscardHandler)}
		l := &lane{outcome: v1alpha1.Delivery{State: v1alpha1.DeliveryPending}}
		o.settle(t.Context(), l, m.Notification, err)
		if fmt.Sprint(l.outcome.State, " ", l.wait) != c.want || strings.Contains(l.outcome.Problem, "hush") || strings.Contains(l.outcome.Problem, "127.0.0.1") {
			t.Errorf("%+v: %+v", c, l)
		}
		m.At.Time = time.Now().Add(-giveUpAfter)
		if o.settle(t.Context(), l, m.Notification, err); pending(l.outcome) {
			t.Errorf("%+v: still tried after %s", c, giveUpAfter)
		}
	}
}
