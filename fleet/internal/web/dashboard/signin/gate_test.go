package signin

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
)

// newGate has a stand-in for a hub, which knows the tokens that begin with accepted as "on-call".
func newGate(t *testing.T, accepted string, o OIDC) *Gate {
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.Header.Get("Authorization"), "Bearer "+accepted) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview", "status": {"userInfo": {"username": "on-call"}}}`)
	}))
	t.Cleanup(hub.Close)
	g, err := New(&rest.Config{Host: hub.URL}, []byte(t.Name()+accepted), o)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func requestWith(t *testing.T, g *Gate, name string, s session) *http.Request {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "https://flotilla/", nil)
	if err := g.jar.write(w, r, name, s, s.Until); err != nil {
		t.Fatal(err)
	}
	for _, cookie := range w.Result().Cookies() {
		cookie.Name = strings.Replace(cookie.Name, name, sessionCookie, 1)
		r.AddCookie(cookie)
	}
	return r
}

func TestOnlyALiveSessionOfThisHubOpens(t *testing.T) {
	g, good := newGate(t, "good", OIDC{}), newSession("good", "")
	if _, err := g.User(httptest.NewRecorder(), requestWith(t, g, sessionCookie, good)); err != nil {
		t.Fatal(err)
	}
	for name, r := range map[string]*http.Request{
		"has expired":         requestWith(t, g, sessionCookie, session{Token: "good", Until: time.Now().Add(-time.Second)}),
		"is another hub's":    requestWith(t, newGate(t, "other", OIDC{}), sessionCookie, good),
		"is another cookie":   requestWith(t, g, flowCookie, good),
		"has a revoked token": requestWith(t, g, sessionCookie, newSession("revoked", "")),
	} {
		if _, err := g.User(httptest.NewRecorder(), r); !apierrors.IsUnauthorized(err) {
			t.Errorf("a session that %s gives %v", name, err)
		}
	}
}

func TestNobodySignsInAtAHubThatTakesAnyToken(t *testing.T) {
	_, err := newGate(t, "", OIDC{}).userOf(t.Context(), "anything")
	if err == nil || !strings.Contains(err.Error(), "takes any token") {
		t.Fatalf("got %v", err)
	}
}

func TestAnExpiredIDTokenIsRenewedOnce(t *testing.T) {
	var renewals atomic.Int32
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("refresh_token") != "first" || renewals.Add(1) > 1 {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token": "unused", "id_token": "good", "refresh_token": "second"}`)
	}))
	defer issuer.Close()
	g := newGate(t, "good", OIDC{Issuer: "https://issuer.invalid", ClientID: "flotilla"})
	g.provider.discovered.Store((&oidc.ProviderConfig{TokenURL: issuer.URL}).NewProvider(t.Context()))
	for range 2 {
		w, next := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "https://flotilla/", nil)
		if _, err := g.User(w, requestWith(t, g, sessionCookie, newSession("expired", "first"))); err != nil {
			t.Fatal(err)
		}
		next.AddCookie(w.Result().Cookies()[0])
		var s session
		if !g.jar.read(next, sessionCookie, &s) || s.Token != "good" || s.Refresh != "second" {
			t.Fatalf("the new session is %+v", s)
		}
	}
}

func TestASignInLeadsBackToThisSiteOnly(t *testing.T) {
	g := newGate(t, "good", OIDC{Issuer: "https://issuer.invalid", ClientID: "flotilla"})
	g.provider.discovered.Store(new(oidc.ProviderConfig).NewProvider(t.Context()))
	for next, want := range map[string]string{"/sets?a=b": "/sets?a=b", "//other.invalid": "/", `/\other.invalid`: "/", "/\t/other.invalid": "/", "https://other.invalid": "/"} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "https://flotilla/", nil)
		if _, err := g.Begin(w, r, next); err != nil {
			t.Fatal(err)
		}
		r.AddCookie(w.Result().Cookies()[0])
		var f flow
		if !g.jar.read(r, flowCookie, &f) || f.Next != want {
			t.Errorf("%q leads back to %q", next, f.Next)
		}
	}
}
