package push

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func FuzzOnlyASignedBodyHintsAndAFormReadsAsItsJSON(f *testing.F) {
	f.Add(githubPush, "sha256=")
	f.Add(gitlabPush, "token ")
	f.Add(`{"repository": {"clone_url": "https://me:word@git.example/a", "ssh_url": "file:///a"}}`, "")
	f.Fuzz(func(t *testing.T, body, proof string) {
		post := func(body string, headers ...string) (int, []string) {
			r := newRig(secretType, "token")
			code := r.post(strings.NewReader(body), headers...)
			return code, r.hints
		}
		for _, s := range senders {
			if code, hints := post(body, s.event, s.pushes[0], s.proof, proof); proof != s.prove("token", []byte(body)) && (code != http.StatusUnauthorized || hints != nil) {
				t.Errorf("%s: %q gives %d and %q", s.proof, proof, code, hints)
			}
		}
		code, hints := post(body, fromGitHub("push", "token", body)...)
		if (code == http.StatusOK) != (len(hints) > 0) || code != http.StatusOK && code != http.StatusBadRequest {
			t.Errorf("got %d and %q", code, hints)
		}
		// A hint may be written to a Lease.
		for _, hint := range hints {
			if u, err := url.Parse(hint); err == nil && (u.User != nil || u.Scheme == "file") {
				t.Errorf("got the hint %q", hint)
			}
		}
		form := "payload=" + url.QueryEscape(body)
		if _, got := post(form, fromGitHub("push", "token", form)...); !strings.HasPrefix(body, "payload=") && !slices.Equal(got, hints) {
			t.Errorf("as a form it hints at %q, and as JSON at %q", got, hints)
		}
	})
}
