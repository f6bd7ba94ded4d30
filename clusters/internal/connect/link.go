package connect

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/version"

	"flotilla.dev/flotilla/clusters/internal/pace"
	"flotilla.dev/flotilla/internal/backoff"
	"flotilla.dev/flotilla/internal/wake"
)

const answerTimeout = 10 * time.Second

var reconnects = backoff.Policy{First: 250 * time.Millisecond, Max: 5 * time.Second}

// State is what is known of the connection.
type State struct {
	// Problem is nil while the cluster is connected.
	Problem  error
	Identity string
	Version  string
	// Links counts the times that the cluster has become connected.
	Links int
}

// State returns the state now.
func (c *Conn) State() State {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state
}

// keeper connects, probes and reconnects. It belongs to the goroutine of Run.
type keeper struct {
	*Conn
	// tunnelChanged is never raised for a cluster that is dialled.
	tunnelChanged wake.Signal
	// discovery is Options.Discovery until the first attempt. A link that has broken may be of a server that restarts.
	discovery string
}

// Run keeps the cluster connected until ctx ends or another cluster answers in its place.
//
// A link is an unbroken time of being connected. up is called as each begins, before State tells
// of it, with a context that ends with the link; the function that it returns is called after that.
func (c *Conn) Run(ctx context.Context, up func(link context.Context, identity string) (down func())) {
	defer pace.Join()()
	defer c.sockets.closeAll()
	k := &keeper{Conn: c, tunnelChanged: wake.New(), discovery: c.options.Discovery}
	k.followTunnel(ctx)
	for retry := reconnects.First; ; retry = reconnects.Next(retry) {
		serverVersion, err := k.connect(ctx)
		if err == nil {
			retry = reconnects.First
			link, cancel := context.WithCancel(ctx)
			down := up(link, c.State().Identity)
			k.update(func(s *State) { s.Problem, s.Version, s.Links = nil, serverVersion, s.Links+1 })
			err = k.hold(link)
			k.disconnect(ctx, err)
			cancel()
			down()
		} else {
			k.disconnect(ctx, err)
		}
		c.sockets.closeAll()
		if errors.Is(err, ErrReplaced) || !k.awaitRetry(ctx, wait.Jitter(retry, 0.2)) {
			return
		}
	}
}

// Poke asks for a probe now: a stream broke, or the served APIs are about to change.
func (c *Conn) Poke() { c.poke.Raise() }

func (k *keeper) connect(ctx context.Context) (serverVersion string, err error) {
	resumed, err := k.APIs.resume(ctx, k.discovery)
	k.discovery = ""
	// A server that shows the APIs which it had before has its CRDs and its roles. But a confined
	// connection would take one refusal too many for a reason to know the cluster by another namespace.
	if err == nil && (!resumed || k.Confined()) {
		err = k.ready(ctx)
	}
	if err != nil {
		return "", err
	}
	var beside errgroup.Group
	beside.Go(func() (err error) {
		serverVersion, err = k.version(ctx)
		return err
	})
	if err = k.Confirm(ctx); err == nil && !resumed {
		err = k.APIs.discover(ctx, false)
	}
	err = cmp.Or(err, beside.Wait())
	return serverVersion, err
}

// ready fails while a server starts: until then it forbids what it will allow, and lacks its CRDs.
func (c *Conn) ready(ctx context.Context) error {
	_, err := c.Read(ctx, Request{Path: "/readyz"})
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return nil // A proxy may hide the path.
	}
	return err
}

func (k *keeper) version(ctx context.Context) (string, error) {
	data, err := k.Read(ctx, Request{Path: "/version"})
	var info version.Info
	if err == nil {
		err = json.Unmarshal(data, &info)
	}
	if err != nil {
		return "", fmt.Errorf("read its version: %w", err)
	}
	return info.GitVersion, nil
}

// hold probes the cluster, and returns why the link has ended.
func (k *keeper) hold(link context.Context) error {
	next, breaks := k.untilProbe(), k.Breaks()
	for {
		poked := false
		select {
		case <-link.Done():
			return link.Err()
		case <-time.After(next):
		case <-k.poke:
			poked = true
		}
		err := k.probe(link, &breaks)
		if err != nil && !errors.Is(err, errNoAnswer) {
			// A closed socket or a token that has just expired is worth one more try.
			err = k.probe(link, &breaks)
		}
		// A server that throttles is there, and its watches go on.
		if err != nil && !apierrors.IsTooManyRequests(err) {
			return err
		}
		if next = k.untilProbe(); poked {
			// Pokes come in bursts, and discovery follows a CRD by a moment.
			backoff.Sleep(link, reconnects.First)
			next = time.Second
		}
	}
}

func (k *keeper) probe(ctx context.Context, breaks *uint64) error {
	if err := k.Confirm(ctx); err != nil {
		return err
	}
	// Behind a load balancer, an upgrade shows only as a new socket.
	if now := k.Breaks(); now != *breaks {
		serverVersion, err := k.version(ctx)
		if err != nil {
			return err
		}
		*breaks = now
		k.update(func(s *State) { s.Version = serverVersion })
	}
	return k.APIs.discover(ctx, false)
}

func (k *keeper) disconnect(ctx context.Context, cause error) {
	problem := fmt.Errorf("cluster %s at %s is not connected: %w", k.Name, k.base.Redacted(), Plain(cause))
	switch {
	case ctx.Err() != nil:
		problem = fmt.Errorf("the connection to cluster %s is closed", k.Name)
	case apierrors.IsUnauthorized(cause):
		problem = fmt.Errorf("cluster %s at %s refuses its credentials; renew them in its Secret: %w", k.Name, k.base.Redacted(), cause)
	}
	k.update(func(s *State) { s.Problem = problem })
}

func (k *keeper) update(change func(*State)) {
	k.mu.Lock()
	before := fmt.Sprint(k.state)
	change(&k.state)
	changed := fmt.Sprint(k.state) != before
	k.mu.Unlock()
	if changed {
		k.options.Changed()
	}
}
