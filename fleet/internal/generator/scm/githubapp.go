package scm

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"flotilla.dev/flotilla/fleet/internal/generator/web"
	"flotilla.dev/flotilla/fleet/internal/source/githubapp"
)

// tokenReuse is well within the hour for which an installation's token is valid.
const tokenReuse = 30 * time.Minute

// GitHubApp is an app's credentials, and where it is installed.
type GitHubApp struct {
	Address, ID, PrivateKey string
	// InstallationID, if empty, is looked up by Owner and, if that is set, Repo.
	InstallationID, Owner, Repo string
}

// Token returns an access token of the app's installation.
func (app GitHubApp) Token(ctx context.Context, client *web.Client) (string, error) {
	return web.Remember(client, app, time.Now().Add(-tokenReuse), func() (string, error) {
		signed, err := githubapp.Sign(app.ID, app.PrivateKey, time.Now())
		if err != nil {
			return "", err
		}
		a := API{client, GitHubServer(app.Address, signed)}
		installation, err := app.installation(ctx, a)
		if err != nil {
			return "", err
		}
		var granted struct {
			Token string `json:"token"`
		}
		_, err = client.Do(ctx, a.Server, http.MethodPost, route("/app/installations/%s/access_tokens", installation), nil, &granted)
		if err == nil && granted.Token == "" {
			err = errors.New("the server granted the app no token")
		}
		return granted.Token, err
	})
}

func (app GitHubApp) installation(ctx context.Context, a API) (string, error) {
	if app.InstallationID != "" {
		return app.InstallationID, nil
	}
	path := route("/orgs/%s/installation", app.Owner)
	if app.Repo != "" {
		path = route("/repos/%s/%s/installation", app.Owner, app.Repo)
	}
	var installation struct {
		ID int64 `json:"id"`
	}
	_, err := a.get(ctx, path, &installation)
	return strconv.FormatInt(installation.ID, 10), err
}
