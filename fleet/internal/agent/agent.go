// Package agent is what runs in a cluster that accepts no connection. It dials the hub, and serves the
// cluster's API through that tunnel with its own credentials. It decides nothing about any app.
package agent

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	mathrand "math/rand/v2"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"

	"flotilla.dev/flotilla/fleet/internal/agent/decide"
	"flotilla.dev/flotilla/fleet/internal/agent/tunnel"
	"flotilla.dev/flotilla/internal/backoff"
)

// DefaultNamespace is where an agent and its invitation are.
const DefaultNamespace = "flotilla-agent"

const (
	probeEvery = 5 * time.Second
	// rereadEvery is how often a connected agent looks for a new invitation, and at the age of its key.
	rereadEvery = time.Minute
	// firstRequest is how long a new tunnel may stay without one.
	firstRequest = 15 * time.Second
	// steadyAfter is how long an attempt must have lasted for its end to count as the first failure. So an
	// agent whose call was held in vain is back before its cluster's next owner stops waiting for it.
	steadyAfter = 10 * time.Second
)

// Each pause is a random part of these, so that the agents of a replica that has died do not come at once.
var (
	redials  = backoff.Policy{First: 2 * time.Second, Max: 16 * time.Second}
	refusals = backoff.Policy{First: 2 * time.Second, Max: time.Minute}
)

// Options configure an agent.
type Options struct {
	// Config reaches the cluster, with the rights that the hub is to have there.
	Config    *rest.Config
	Namespace string
	Version   string
	// RotateAfter is the age at which the agent replaces its key.
	RotateAfter time.Duration
	// HealthBind is an address for /readyz and /healthz, or empty.
	HealthBind string
	// Settled, if set, is called when the start, a handshake or a burst of requests is over.
	Settled func()
	Log     *slog.Logger
}

type agent struct {
	Options
	process string
	api     *api
	bursts  *bursts
	// admitted is the key that the hub last admitted. Only such a key is replaced for its age.
	admitted ed25519.PublicKey
	// ready stays true once the hub has sent a request. An agent that lost its readiness with its
	// tunnel would be the first to be stopped in an upgrade, even for a broken successor.
	ready atomic.Bool
}

// Run keeps a tunnel open until ctx ends, and then lets the requests that are under way finish.
func Run(ctx context.Context, o Options) (err error) {
	if o.RotateAfter < time.Second {
		return fmt.Errorf("the key is to be rotated after %s, and that must be at least 1s", o.RotateAfter)
	}
	a := &agent{Options: o, process: rand.Text(), bursts: newBursts(o.Settled)}
	if a.api, err = newAPI(o.Config, o.Namespace); err != nil {
		return fmt.Errorf("prepare a connection to %s: %w", o.Config.Host, err)
	}
	if o.HealthBind != "" {
		listener, err := net.Listen("tcp", o.HealthBind)
		if err != nil {
			return fmt.Errorf("listen at --health-bind: %w", err)
		}
		server := &http.Server{Handler: http.HandlerFunc(a.serveHealth), ReadHeaderTimeout: probeEvery}
		go server.Serve(listener) //nolint:errcheck // a failure shows in the probes
		defer server.Close()
	}

	var (
		pause  time.Duration
		logged string
	)
	for ctx.Err() == nil {
		began := time.Now()
		connected, err := a.connect(ctx)
		if pause = longestPause(pause, time.Since(began), err); connected {
			logged = ""
		}
		if err == nil || ctx.Err() != nil {
			continue
		}
		if err.Error() != logged {
			logged = err.Error()
			o.Log.Warn("not connected to the hub; trying again", "cause", logged)
		}
		backoff.Sleep(ctx, mathrand.N(pause))
	}
	return nil
}

// longestPause follows an attempt that took so long and ended with err. last is the one before that attempt.
func longestPause(last, took time.Duration, err error) time.Duration {
	if took > steadyAfter {
		last = 0
	}
	switch {
	case err == nil:
		return last
	case errors.Is(err, tunnel.ErrRefused):
		return refusals.Next(last)
	}
	return redials.Next(last)
}

func (a *agent) serveHealth(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/readyz" && !a.ready.Load() {
		http.Error(w, "the hub has not admitted this agent yet: its log says why", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

// connect opens one tunnel and serves it. It returns no error if another is to be opened at once.
func (a *agent) connect(ctx context.Context) (connected bool, err error) {
	member, err := a.api.namespaceUID(ctx)
	if err != nil {
		return false, err
	}
	keys, err := a.renewKeys(ctx)
	if err != nil {
		return false, err
	}
	identity, err := tunnel.NewIdentity(keys.private())
	if err != nil {
		return false, err
	}
	conn, err := tunnel.Dial(ctx, keys.Invitation.Address, identity, decide.Hello{
		Version: a.Version, Process: a.process, Member: member, Token: keys.Invitation.Token, Endorsements: keys.Endorsements,
	})
	if err != nil {
		return false, err
	}
	defer conn.Close()
	a.admitted = identity.Public
	a.Log.Info("connected to the hub", "url", keys.Invitation.URL, "cluster", keys.Invitation.Cluster)
	a.bursts.add(burst)
	return true, a.serve(ctx, conn, member)
}

func (a *agent) serve(ctx context.Context, conn *tunnel.Conn, member string) error {
	unused := time.AfterFunc(firstRequest, func() { _ = conn.Close() })
	defer unused.Stop()
	end, forward := make(chan string, 1), tunnel.Forward(a.api.server, a.api)
	var serving sync.WaitGroup
	serving.Go(func() {
		conn.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != tunnel.PathEnd {
				a.bursts.add(1)
				forward.ServeHTTP(w, r)
				return
			}
			unused.Stop()
			a.ready.Store(true)
			select {
			case cause := <-end:
				fmt.Fprint(w, cause)
			case <-r.Context().Done():
			}
		}))
	})

	err := a.watch(ctx, conn, member)
	if err != nil {
		end <- err.Error()
	}
	close(end)
	defer time.AfterFunc(tunnel.DrainLimit, func() { _ = conn.Close() }).Stop()
	serving.Wait()
	return err
}

// watch returns when the tunnel has ended or must end. The error is nil if the agent leaves in good order.
func (a *agent) watch(ctx context.Context, conn *tunnel.Conn, member string) error {
	probe, reread := time.Tick(probeEvery), time.Tick(min(rereadEvery, a.RotateAfter))
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-conn.Done():
			return tunnel.ErrLost
		case <-reread:
			// An agent that cannot read its Secrets now could not connect again, and so stays.
			if keys, err := a.renewKeys(ctx); err == nil && !a.admitted.Equal(keys.private().Public()) {
				return nil
			}
			continue
		case <-probe:
		case <-a.api.troubled:
		}
		if err := a.api.probe(ctx, member); err != nil && ctx.Err() == nil {
			return fmt.Errorf("the agent has lost its API server: %w", err)
		}
	}
}
