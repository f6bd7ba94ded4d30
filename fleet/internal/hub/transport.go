package hub

import (
	"log/slog"
	"net"
	"net/http"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"

	"flotilla.dev/flotilla/internal/backoff"
)

// A replica holds a new Lease within seconds of an outage's end, and its cache must be as quick.
// Left alone, client-go takes 45 s to notice a dead link, and an informer backs off for up to a minute.
const (
	pingAfter   = 3 * time.Second
	pingTimeout = 7 * time.Second
	retryEvery  = time.Second
)

// newHTTPClient is rest.HTTPClientFor with connections that are given up soon after they go silent.
func newHTTPClient(hub *rest.Config) (*http.Client, error) {
	config := rest.CopyConfig(hub)
	if config.Dial == nil {
		// With a dialer of its own, the transport is shared with no other client.
		config.Dial = (&net.Dialer{Timeout: pingTimeout}).DialContext
	}
	c, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	base := c.Transport
	for wrapper, ok := base.(utilnet.RoundTripperWrapper); ok; wrapper, ok = base.(utilnet.RoundTripperWrapper) {
		base = wrapper.WrappedRoundTripper()
	}
	if transport, ok := base.(*http.Transport); ok {
		transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: pingAfter, PingTimeout: pingTimeout}
	}
	return &http.Client{Transport: fromWatchCache{c.Transport}, Timeout: c.Timeout}, nil
}

// informerClient is for informers. While the hub is away their requests wait, and so never back off.
func (h *Hub) informerClient() *http.Client {
	return &http.Client{Transport: &retrying{h.http.Transport, h.Log}}
}

// InformerClient is the same for a cache outside a replica.
func InformerClient(config *rest.Config) (*http.Client, error) {
	c, err := newHTTPClient(config)
	if err != nil {
		return nil, err
	}
	return &http.Client{Transport: &retrying{c.Transport, slog.New(slog.DiscardHandler)}}, nil
}

// retrying repeats a read until the hub answers it.
type retrying struct {
	next http.RoundTripper
	log  *slog.Logger
}

func (p *retrying) RoundTrip(request *http.Request) (*http.Response, error) {
	for first := true; ; first = false {
		response, err := p.next.RoundTrip(request)
		away := err != nil || response.StatusCode == http.StatusBadGateway || response.StatusCode == http.StatusServiceUnavailable
		if !away || request.Method != http.MethodGet || request.Context().Err() != nil {
			return response, err
		}
		var cause string
		if err != nil {
			cause = err.Error()
		} else {
			cause = response.Status
			_ = response.Body.Close()
		}
		if first {
			p.log.Warn("waiting for the hub", "path", request.URL.Path, "cause", cause)
		}
		if !backoff.Sleep(request.Context(), retryEvery) {
			return nil, request.Context().Err()
		}
	}
}
