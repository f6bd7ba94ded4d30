package signin

import (
	"crypto/cipher"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"flotilla.dev/flotilla/internal/seal"
)

const (
	sessionCookie = "flotilla-session"
	sessionLife   = 12 * time.Hour
	// Browsers drop a cookie of more than 4,096 bytes, so a value is cut into parts.
	partSize, maxParts = 3800, 8
	// cookieFormat goes into the key. Another format's cookies do not open, and their users sign in again.
	cookieFormat = "flotilla dashboard cookie 1"
)

// session is kept by the browser alone, so that any replica can serve it.
type session struct {
	Token   string    `json:"token"`
	Refresh string    `json:"refresh,omitempty"`
	Until   time.Time `json:"until"`
}

func newSession(token, refresh string) session {
	return session{token, refresh, time.Now().Add(sessionLife)}
}

// jar seals values into cookies.
type jar struct{ seal cipher.AEAD }

type envelope struct {
	Until time.Time       `json:"until"`
	Value json.RawMessage `json:"value"`
}

func newJar(secret []byte) (*jar, error) {
	aead, err := seal.New(secret, cookieFormat)
	return &jar{aead}, err
}

func (j *jar) write(w http.ResponseWriter, r *http.Request, name string, value any, until time.Time) error {
	inner, err := json.Marshal(value)
	if err != nil {
		return err
	}
	plain, err := json.Marshal(envelope{until, inner})
	if err != nil {
		return err
	}
	parts := slices.Collect(slices.Chunk(base64.RawURLEncoding.AppendEncode(nil, j.seal.Seal(nil, nil, plain, []byte(name))), partSize))
	if len(parts) > maxParts {
		return apierrors.NewBadRequest(fmt.Sprintf("the tokens take %d bytes, which is more than a browser can keep", len(inner)))
	}
	for i, part := range parts {
		cookie := newCookie(r, name, i)
		cookie.Value, cookie.MaxAge = string(part), int(time.Until(until).Seconds())
		http.SetCookie(w, cookie)
	}
	forget(w, r, name, len(parts))
	return nil
}

// read reports whether the request holds a value that a jar with this secret wrote, and that has not expired.
func (j *jar) read(r *http.Request, name string, value any) bool {
	text := ""
	for i := range maxParts {
		if cookie, err := r.Cookie(newCookie(r, name, i).Name); err == nil {
			text += cookie.Value
		}
	}
	sealed, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil {
		return false
	}
	plain, err := j.seal.Open(nil, nil, sealed, []byte(name))
	var e envelope
	return err == nil && json.Unmarshal(plain, &e) == nil && time.Now().Before(e.Until) && json.Unmarshal(e.Value, value) == nil
}

// forget deletes the parts of a cookie from the first on.
func forget(w http.ResponseWriter, r *http.Request, name string, first int) {
	for i := first; i < maxParts; i++ {
		cookie := newCookie(r, name, i)
		if _, err := r.Cookie(cookie.Name); err == nil {
			cookie.MaxAge = -1
			http.SetCookie(w, cookie)
		}
	}
}

// newCookie is Secure unless the request's URL, whose scheme the server has filled in, says plain HTTP.
func newCookie(r *http.Request, name string, part int) *http.Cookie {
	cookie := &http.Cookie{Name: name + "-" + strconv.Itoa(part), Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if r.URL.Scheme != "http" {
		// The prefix keeps a neighbouring subdomain from planting a session.
		cookie.Name, cookie.Secure = "__Host-"+cookie.Name, true
	}
	return cookie
}
