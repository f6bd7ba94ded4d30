package scm

import (
	"context"
	"time"

	"flotilla.dev/flotilla/fleet/internal/generator/web"
	"flotilla.dev/flotilla/fleet/internal/source/githubapp"
)

// tokenReuse is well within the hour for which an installation's token is valid.
const tokenReuse = 30 * time.Minute

// GitHubApp is an app's credentials, and where it is installed. Repo may be empty.
type GitHubApp struct {
	App                  githubapp.App
	Address, Owner, Repo string
}

// Token returns an access token of the app's installation.
func (g GitHubApp) Token(ctx context.Context, client *web.Client) (string, error) {
	token, err := web.Remember(client, g, time.Now().Add(-tokenReuse), func() (githubapp.Token, error) {
		return g.App.Token(ctx, g.Owner, g.Repo, func(ctx context.Context, method, path, bearer string, into any) error {
			_, err := client.Do(ctx, GitHubServer(g.Address, bearer), method, path, nil, into)
			return err
		})
	})
	return token.Value, err
}
