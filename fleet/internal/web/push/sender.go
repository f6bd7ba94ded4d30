package push

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/fleet/internal/source/remote"
)

// sender is a kind of Git host.
type sender struct {
	// event and proof name headers.
	event, proof string
	pushes       []string
	// prove returns what the header proof must hold.
	prove func(token string, body []byte) string
}

// Gitea comes first, because it sends GitHub's headers too.
var senders = []sender{
	{"X-Gitea-Event", "X-Gitea-Signature", []string{"push"}, digest},
	{"X-GitHub-Event", "X-Hub-Signature-256", []string{"push"}, func(token string, body []byte) string { return "sha256=" + digest(token, body) }},
	{"X-Gitlab-Event", "X-Gitlab-Token", []string{"Push Hook", "Tag Push Hook"}, func(token string, _ []byte) string { return token }},
}

func digest(token string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write(body)
	return hex.EncodeToString(mac.Sum(nil))
}

func senderOf(header http.Header) (sender, bool) {
	for _, s := range senders {
		if header.Get(s.event) != "" {
			return s, true
		}
	}
	return sender{}, false
}

// signed compares hashes, so that the time it takes does not tell a token's length.
func (s sender) signed(header http.Header, body []byte, tokens []string) bool {
	given := sha256.Sum256([]byte(header.Get(s.proof)))
	return slices.ContainsFunc(tokens, func(token string) bool {
		want := sha256.Sum256([]byte(s.prove(token, body)))
		return hmac.Equal(given[:], want[:])
	})
}

func (s sender) reportsPush(header http.Header) bool {
	return slices.Contains(s.pushes, header.Get(s.event))
}

// sshOver443 holds the hosts that also serve SSH under another name.
var sshOver443 = map[string]string{"github.com": "ssh.github.com:443", "gitlab.com": "altssh.gitlab.com:443"}

// repositoryOf returns the URLs by which a source may name the repository of a push.
func repositoryOf(body []byte) ([]string, error) {
	// GitHub's default is a form.
	if bytes.HasPrefix(body, []byte("payload=")) {
		form, err := url.ParseQuery(string(body))
		if err != nil {
			return nil, errors.New("the body is no valid form")
		}
		body = []byte(form.Get("payload"))
	}
	var payload struct {
		Repository struct {
			HTTP string `json:"clone_url"`
			SSH  string `json:"ssh_url"`
		} `json:"repository"`
		Project struct {
			HTTP string `json:"git_http_url"`
			SSH  string `json:"git_ssh_url"`
		} `json:"project"`
	}
	if json.Unmarshal(body, &payload) != nil {
		return nil, errors.New("the body is not the JSON of a push")
	}
	var spellings []string
	for _, raw := range []string{payload.Repository.HTTP, payload.Repository.SSH, payload.Project.HTTP, payload.Project.SSH} {
		address, err := remote.Parse(raw)
		if err != nil || address.Scheme == remote.File || address.Scheme == remote.OCI {
			continue
		}
		spellings = append(spellings, source.Normalize(raw))
		if other := sshOver443[address.Host]; other != "" {
			spellings = append(spellings, source.Normalize("ssh://"+other+"/"+strings.TrimPrefix(address.Path, "/")))
		}
	}
	if len(spellings) == 0 {
		return nil, errors.New("the body names no repository")
	}
	slices.Sort(spellings)
	return slices.Compact(spellings), nil
}
