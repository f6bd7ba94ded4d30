package connect

import (
	"context"
	"net/http"
	"net/url"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
)

type userKey struct{}

// As makes the requests of Conn.Acting impersonate a user. An empty one is the connection's own.
func As(ctx context.Context, user string) context.Context {
	return context.WithValue(ctx, userKey{}, user)
}

// newActing is a client apart, so that the cache, discovery and the identity check stay the
// connection's own, whatever context they are called with.
//
// Its errors reach the status of a team's app, so they leave out the cluster's address. net/http
// quotes a request's URL, which therefore has a stand-in for the host until it is sent.
func newActing(config *rest.Config, base *url.URL, own *http.Client) (dynamic.Interface, error) {
	client, config := *own, dynamic.ConfigFor(config)
	config.Host = base.Scheme + "://cluster" + base.EscapedPath()
	client.Transport = roundTripFunc(func(r *http.Request) (*http.Response, error) {
		r = r.Clone(r.Context())
		r.URL.Host, r.URL.User, r.Host = base.Host, base.User, base.Host
		if user, _ := r.Context().Value(userKey{}).(string); user != "" {
			r.Header.Set(transport.ImpersonateUserHeader, user)
		}
		response, err := own.Transport.RoundTrip(r)
		if err != nil {
			return nil, plainError{err}
		}
		return response, nil
	})
	config.GroupVersion, config.NegotiatedSerializer = nil, objectAnswers{config.NegotiatedSerializer}
	requests, err := rest.UnversionedRESTClientForConfigAndClient(config, &client)
	return dynamic.New(requests), err
}

// plainError reads as Plain has it, and keeps its causes.
type plainError struct{ cause error }

func (e plainError) Error() string { return Plain(e.cause).Error() }
func (e plainError) Unwrap() error { return e.cause }

// ConfigAs is for other clients that send as Acting does, as one user.
func (c *Conn) ConfigAs(user string) *rest.Config {
	return &rest.Config{Host: c.base.String(), Transport: c.http.Transport, Impersonate: rest.ImpersonationConfig{UserName: user}}
}
