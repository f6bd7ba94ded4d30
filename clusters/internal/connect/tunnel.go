package connect

import (
	"context"
	"net/http"
	"time"

	"flotilla.dev/flotilla/clusters/internal/pace"
)

// Tunnel is a rest.Config's Transport for a cluster that is not dialled. It has pings of its own, and
// ends when its far end loses the API server.
type Tunnel interface {
	http.RoundTripper
	// Follow calls changed, until ctx ends, whenever requests may begin to reach another server, and before any does.
	Follow(ctx context.Context, changed func())
}

// followTunnel counts a tunnel's changes as the breaks of sockets.
func (k *keeper) followTunnel(ctx context.Context) {
	if tunnel, ok := k.options.Config.Transport.(Tunnel); ok {
		tunnel.Follow(ctx, func() {
			k.sockets.breaks.Add(1)
			k.Poke()
			k.tunnelChanged.Raise()
		})
	}
}

// awaitRetry reports false if ctx has ended. A tunnel that has come needs no waiting for.
func (k *keeper) awaitRetry(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-k.tunnelChanged:
	case <-time.After(pause):
	}
	return ctx.Err() == nil
}

// untilProbe is short where only a probe would find the link dead, and long where it has only new APIs to find.
func (k *keeper) untilProbe() time.Duration {
	switch _, tunnelled := k.options.Config.Transport.(Tunnel); {
	case tunnelled:
		return pace.Longest
	case k.Pinged():
		return pace.Next()
	}
	return pace.Shortest
}
