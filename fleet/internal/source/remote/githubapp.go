package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"flotilla.dev/flotilla/fleet/internal/source/githubapp"
	"flotilla.dev/flotilla/fleet/internal/source/outage"
)

// GitHubApp is an app's identity, and the address of the API that knows it.
type GitHubApp struct {
	githubapp.App
	API string
}

// appToken is an installation's token, which lasts an hour.
type appToken struct {
	mu sync.Mutex
	githubapp.Token
}

// forget drops a token that the server no longer takes.
func (t *appToken) forget(code int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if refusal(code) {
		t.ExpiresAt = time.Time{}
	}
}

func (c *Client) appToken(ctx context.Context) (_ string, err error) {
	c.token.mu.Lock()
	defer c.token.mu.Unlock()
	if time.Until(c.token.ExpiresAt) <= 5*time.Minute {
		owner, repo, _ := strings.Cut(strings.TrimSuffix(strings.Trim(c.Address.Path, "/"), ".git"), "/")
		c.token.Token, err = c.Access.App.Token(ctx, owner, repo, c.callGitHub)
	}
	return c.token.Value, err
}

func (c *Client) callGitHub(ctx context.Context, method, path, bearer string, into any) error {
	api, err := url.Parse(cmp.Or(c.Access.App.API, "https://api.github.com"))
	if err != nil || api.Host == "" {
		return fmt.Errorf("githubAppEnterpriseBaseUrl must be a URL such as https://%s/api/v3", c.Address.Host)
	}
	req, err := http.NewRequestWithContext(ctx, method, api.JoinPath(path).String(), nil)
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+bearer)
	req.Header.Set("Accept", "application/vnd.github+json")
	resp, err := c.HTTP.Do(req)
	if err != nil {
		return Cause(err)
	}
	defer resp.Body.Close()
	switch {
	case passing(resp.StatusCode):
		return outage.Mark(fmt.Errorf("%s answered %s", api.Host, status(resp.StatusCode)))
	case resp.StatusCode >= 300:
		return fmt.Errorf("%s answered %s: check githubAppID, githubAppInstallationID and githubAppPrivateKey, and that the app is installed on the repository",
			api.Host, status(resp.StatusCode))
	}
	return json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(into)
}
