package plugin

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"net"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"flotilla.dev/flotilla/fleet/internal/render/build"
	"flotilla.dev/flotilla/fleet/internal/render/worker"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// silence is how long a sidecar may take over anything but its commands.
const silence = 30 * time.Second

// unreachable is a source.ErrUnavailable that does not say that a source is at fault.
type unreachable struct{ error }

func (u unreachable) Unwrap() []error { return []error{u.error, source.ErrUnavailable} }

// client reaches one plugin.
type client struct {
	// dial returns a connection to a supervisor, and a function to call once that is closed.
	dial func(context.Context) (conn net.Conn, wait func(), err error)
	// where names the plugin until it has described itself.
	where string
	// known is set once. A command that takes over its sidecar's socket cannot claim other apps with it.
	known atomic.Pointer[described]
}

// described is a plugin that has answered.
type described struct {
	Description
	*client
	// A render takes a place of its source's, and then one of the plugin's. A source has one fewer than
	// the plugin, so that its apps leave room for others when their commands hang.
	places       chan struct{}
	sourcePlaces [64]chan struct{}
}

func (c *client) learn(d Description) *described {
	p := &described{Description: d, client: c, places: make(chan struct{}, max(1, d.Parallel))}
	for i := range p.sourcePlaces {
		p.sourcePlaces[i] = make(chan struct{}, max(1, d.Parallel-1))
	}
	c.known.CompareAndSwap(nil, p)
	return c.known.Load()
}

func sidecarClient(socket string) *client {
	return &client{where: socket, dial: func(ctx context.Context) (net.Conn, func(), error) {
		conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
		return conn, func() {}, err
	}}
}

func localClient(config *Config) *client {
	c := &client{where: config.Name, dial: func(ctx context.Context) (net.Conn, func(), error) {
		ours, theirs, err := socketPair()
		if err != nil {
			return nil, nil, err
		}
		defer ours.Close()
		conn, err := net.FileConn(ours)
		if err != nil {
			return nil, nil, errors.Join(err, theirs.Close())
		}
		wait, err := supervise(ctx, config, theirs, "")
		if err != nil {
			return nil, nil, errors.Join(err, conn.Close())
		}
		return conn, wait, nil
	}}
	c.learn(config.Description)
	return c
}

func socketPair() (a, b *os.File, err error) {
	// No other child may inherit an end, or it would hold the connection open.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return os.NewFile(uintptr(fds[0]), "plugin"), os.NewFile(uintptr(fds[1]), "plugin"), nil
}

// session is a connection whose supervisor has described itself.
type session struct {
	Description
	conn    net.Conn
	replies *gob.Decoder
	close   func()
	// broken is the first error of a write.
	broken error
}

func (c *client) open(ctx context.Context) (*session, error) {
	conn, wait, err := c.dial(ctx)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	s := &session{conn: conn, replies: gob.NewDecoder(io.LimitReader(conn, 2*build.MaxOutputBytes))}
	s.close = func() {
		stop()
		_ = conn.Close()
		wait()
	}
	if err := s.read(&s.Description, silence); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) read(into any, within time.Duration) error {
	_ = s.conn.SetReadDeadline(time.Now().Add(within))
	return s.replies.Decode(into)
}

func (s *session) Write(data []byte) (n int, err error) {
	_ = s.conn.SetWriteDeadline(time.Now().Add(silence))
	n, s.broken = s.conn.Write(data)
	return n, s.broken
}

func (c *client) describe(ctx context.Context) (*described, error) {
	if p := c.known.Load(); p != nil {
		return p, nil
	}
	s, err := c.open(ctx)
	if err != nil {
		return nil, unanswered(ctx, "the plugin at "+c.where, err)
	}
	s.close()
	return c.learn(s.Description), nil
}

func unanswered(ctx context.Context, plugin string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return unreachable{fmt.Errorf("%s gives no answer (%w): see whether its container runs, and has memory enough", plugin, err)}
}

var sourceSeed = maphash.MakeSeed()

func (p *described) placesOf(source string) chan struct{} {
	return p.sourcePlaces[maphash.String(sourceSeed, source)%uint64(len(p.sourcePlaces))]
}

// ask returns a *worker.InputError or a *worker.LimitError for what the plugin reports.
func (p *described) ask(ctx context.Context, call *Call, r request) (*reply, error) {
	for _, places := range []chan struct{}{p.placesOf(call.Source), p.places} {
		select {
		case places <- struct{}{}:
			defer func() { <-places }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	name := "plugin " + p.Name
	s, err := p.open(ctx)
	if err != nil {
		return nil, unanswered(ctx, name, err)
	}
	defer s.close()
	// A command can make its sidecar's socket a link to that of a plugin which its project may not use.
	if s.Name != p.Name {
		return nil, unreachable{fmt.Errorf("the socket of %s is now served by %.100q: restart the replica", name, s.Name)}
	}
	out := bufio.NewWriterSize(s, 64<<10)
	roots := []string{"."}
	if p.OnlyPaths && !r.Discover && len(call.Paths) > 0 && !mayLeadElsewhere(call.Files, call.Paths) {
		roots = call.Paths
	}
	if err = gob.NewEncoder(out).Encode(r); err == nil {
		err = pack(out, call.Files, roots)
	}
	if err == nil {
		err = out.Flush()
	}
	// A supervisor that stops reading may have said why.
	if err != nil && s.broken == nil {
		return nil, err
	}
	answer := &reply{}
	switch err := s.read(answer, p.Timeout+silence); {
	case err != nil:
		return nil, unanswered(ctx, name, err)
	case answer.OverLimit:
		return nil, &worker.LimitError{Message: name + ": " + answer.Problem}
	case answer.Problem != "":
		return nil, &worker.InputError{Message: name + ": " + answer.Problem}
	}
	return answer, nil
}
