// Package githubapp exchanges a GitHub App's key for the token of one of its installations.
package githubapp

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// App is a GitHub App's identity. Without an Installation, that is looked up.
type App struct{ ID, Installation, Key string }

// Token is an installation's access token, which lasts an hour.
type Token struct {
	Value     string    `json:"token"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Call sends one request to a path of GitHub's API with a bearer token, and decodes the JSON answer.
type Call func(ctx context.Context, method, path, bearer string, into any) error

// Token asks for a new token. The installation is that of owner/repo, or of the organization if repo is empty.
func (a App) Token(ctx context.Context, owner, repo string, call Call) (token Token, err error) {
	proof, err := a.sign(time.Now())
	if err != nil {
		return token, err
	}
	if a.Installation == "" || a.Installation == "0" {
		path := "/orgs/" + url.PathEscape(owner)
		if repo != "" {
			path = "/repos/" + url.PathEscape(owner) + "/" + url.PathEscape(repo)
		}
		var installation struct {
			ID int64 `json:"id"`
		}
		if err := call(ctx, http.MethodGet, path+"/installation", proof, &installation); err != nil {
			return token, err
		}
		a.Installation = strconv.FormatInt(installation.ID, 10)
	}
	err = call(ctx, http.MethodPost, "/app/installations/"+url.PathEscape(a.Installation)+"/access_tokens", proof, &token)
	if err == nil && token.Value == "" {
		err = errors.New("the server granted the app no token")
	}
	return token, err
}

func (a App) sign(now time.Time) (string, error) {
	key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(a.Key))
	if err != nil {
		return "", errors.New("githubAppPrivateKey is no RSA private key in PEM form")
	}
	// GitHub takes at most ten minutes, and advises dating back by one against clock drift.
	return jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer:    a.ID,
		IssuedAt:  jwt.NewNumericDate(now.Add(-time.Minute)),
		ExpiresAt: jwt.NewNumericDate(now.Add(5 * time.Minute)),
	}).SignedString(key)
}
