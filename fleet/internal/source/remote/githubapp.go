package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"flotilla.dev/flotilla/fleet/internal/source/githubapp"
	"flotilla.dev/flotilla/fleet/internal/source/outage"
)

// GitHubApp is an app's identity. Without an Installation, the repository's is looked up.
type GitHubApp struct{ ID, Installation, Key, API string }

// appToken is an installation's token, which lasts an hour.
type appToken struct {
	mu      sync.Mutex
	value   string
	expires time.Time
}

// forget drops a token that the server no longer takes.
func (t *appToken) forget(code int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if refusal(code) {
		t.expires = time.Time{}
	}
}

func (c *Client) appToken(ctx context.Context) (string, error) {
	c.token.mu.Lock()
	defer c.token.mu.Unlock()
	if time.Until(c.token.expires) > 5*time.Minute {
		return c.token.value, nil
	}
	app := c.Access.App
	proof, err := githubapp.Sign(app.ID, app.Key, time.Now())
	if err != nil {
		return "", err
	}
	if app.Installation == "" || app.Installation == "0" {
		repo := strings.TrimSuffix(strings.Trim(c.Address.Path, "/"), ".git")
		installation, err := c.askGitHub(ctx, http.MethodGet, proof, "repos", repo, "installation")
		if err != nil {
			return "", err
		}
		app.Installation = strconv.FormatInt(installation.ID, 10)
	}
	token, err := c.askGitHub(ctx, http.MethodPost, proof, "app/installations", app.Installation, "access_tokens")
	c.token.value, c.token.expires = token.Token, token.ExpiresAt
	return token.Token, err
}

// gitHubAnswer is an installation or a token.
type gitHubAnswer struct {
	ID        int64     `json:"id"`
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expires_at"`
}

func (c *Client) askGitHub(ctx context.Context, method, proof string, path ...string) (answer gitHubAnswer, err error) {
	api, err := url.Parse(cmp.Or(c.Access.App.API, "https://api.github.com"))
	if err != nil || api.Host == "" {
		return answer, fmt.Errorf("githubAppEnterpriseBaseUrl must be a URL such as https://%s/api/v3", c.Address.Host)
	}
	req, err := http.NewRequestWithContext(ctx, method, api.JoinPath(path...).String(), nil)
	if err != nil {
		return answer, err
	}
	req.Header.Set("Authorization", "Bearer "+proof)
	req.Header.Set("Accept", "application/vnd.github+json")
	resp, err := c.HTTP.Do(req)
	if err != nil {
		return answer, Cause(err)
	}
	defer resp.Body.Close()
	switch {
	case passing(resp.StatusCode):
		return answer, outage.Mark(fmt.Errorf("%s answered %s", api.Host, status(resp.StatusCode)))
	case resp.StatusCode >= 300:
		return answer, fmt.Errorf("%s answered %s: check githubAppID, githubAppInstallationID and githubAppPrivateKey, and that the app is installed on the repository",
			api.Host, status(resp.StatusCode))
	}
	err = json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(&answer)
	return answer, err
}
