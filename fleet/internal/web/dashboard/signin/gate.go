package signin

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"unicode"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/rest"
)

const (
	// maxToken is above the largest ID tokens, which list hundreds of groups.
	maxToken = 16 << 10
	// remembered bounds the users whose rights are kept in memory.
	remembered = 1024
)

// Method is a way to sign in.
type Method string

// The methods.
const (
	MethodToken Method = "token"
	MethodOIDC  Method = "oidc"
	// MethodLink is the key in the link that flotilla ui prints.
	MethodLink Method = "link"
)

// Gate turns requests into users.
type Gate struct {
	hub   *rest.Config
	users *cache.LRUExpireCache
	// key is set if the gate has one user only, who is hub's.
	key      string
	jar      *jar
	provider *provider
	// vetted is set once the hub has refused a token that is none.
	vetted atomic.Bool
}

// New returns a gate for anyone with a token that the hub accepts. Gates with the same secret share their sessions.
func New(hub *rest.Config, secret []byte, oidc OIDC) (*Gate, error) {
	g := &Gate{hub: rest.AnonymousClientConfig(hub), users: cache.NewLRUExpireCache(remembered)}
	var err error
	if g.jar, err = newJar(secret); err != nil {
		return nil, err
	}
	if oidc.Issuer != "" {
		g.provider, err = newProvider(oidc)
	}
	return g, err
}

// NewPersonal returns a gate that lets whoever has the key act with config's own credentials.
func NewPersonal(config *rest.Config) (g *Gate, key string) {
	g = &Gate{hub: config, users: cache.NewLRUExpireCache(1), key: rand.Text()}
	return g, g.key
}

// Methods lists the ways to sign in.
func (g *Gate) Methods() []Method {
	switch {
	case g.key != "":
		return []Method{MethodLink}
	case g.provider != nil:
		return []Method{MethodOIDC, MethodToken}
	}
	return []Method{MethodToken}
}

// User returns whom a request is from, by its bearer token or else its session. It may renew the session.
func (g *Gate) User(w http.ResponseWriter, r *http.Request) (*User, error) {
	if g.key != "" {
		return g.userOf(r.Context(), r.Header.Get("Flotilla-Key"))
	}
	if token, given := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); given {
		return g.userOf(r.Context(), token)
	}
	var s session
	if !g.jar.read(r, sessionCookie, &s) {
		return nil, apierrors.NewUnauthorized("sign in first")
	}
	user, err := g.userOf(r.Context(), s.Token)
	if !apierrors.IsUnauthorized(err) || s.Refresh == "" || g.provider == nil {
		return user, err
	}
	if s, err = g.provider.renew(r.Context(), s); err != nil {
		return nil, err
	}
	return g.open(w, r, s)
}

// SignIn starts a session with a token that the hub accepts.
func (g *Gate) SignIn(w http.ResponseWriter, r *http.Request, token string) (*User, error) {
	if g.key != "" {
		return nil, apierrors.NewBadRequest("open the link that flotilla ui printed")
	}
	return g.open(w, r, newSession(strings.TrimSpace(token), ""))
}

// SignOut makes the browser forget its session.
func (g *Gate) SignOut(w http.ResponseWriter, r *http.Request) { forget(w, r, sessionCookie, 0) }

func (g *Gate) open(w http.ResponseWriter, r *http.Request, s session) (*User, error) {
	user, err := g.userOf(r.Context(), s.Token)
	if err != nil {
		return nil, err
	}
	return user, g.jar.write(w, r, sessionCookie, s, s.Until)
}

func (g *Gate) userOf(ctx context.Context, token string) (*User, error) {
	id := sha256.Sum256([]byte(token))
	if user, known := g.users.Get(id); known {
		return user.(*User), nil
	}
	config, err := g.configFor(ctx, token)
	if err != nil {
		return nil, err
	}
	user, err := Recognise(ctx, config)
	if err == nil {
		g.users.Add(id, user, Trust)
	}
	return user, err
}

func (g *Gate) configFor(ctx context.Context, token string) (*rest.Config, error) {
	if g.key != "" {
		if subtle.ConstantTimeCompare([]byte(token), []byte(g.key)) != 1 {
			return nil, apierrors.NewUnauthorized("open the link that flotilla ui printed")
		}
		return g.hub, nil
	}
	if token == "" || len(token) > maxToken || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
		return nil, apierrors.NewUnauthorized(fmt.Sprintf("a token is one word of at most %d ASCII characters", maxToken))
	}
	return g.withToken(token), g.vet(ctx)
}

func (g *Gate) withToken(token string) *rest.Config {
	config := rest.CopyConfig(g.hub)
	config.BearerToken = token
	return config
}

// vet refuses a hub behind a proxy that adds credentials of its own, where any token would sign in.
func (g *Gate) vet(ctx context.Context) error {
	if g.vetted.Load() {
		return nil
	}
	user, err := Recognise(ctx, g.withToken(rand.Text()))
	if err == nil {
		return apierrors.NewServiceUnavailable("nobody can sign in, because the hub takes any token for " + user.Name +
			": point the controller at the API server, and not at a proxy with credentials of its own")
	}
	if !apierrors.IsUnauthorized(err) {
		return err
	}
	g.vetted.Store(true)
	return nil
}
