package server

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"time"
)

// recordHandshake is the first byte of every TLS connection, and of no HTTP request.
const recordHandshake = 0x16

// splitter tells TLS from plain HTTP off the accepting goroutine, so that a silent client holds up no other.
type splitter struct {
	net.Listener
	config   *tls.Config
	accepted chan accepted
	life     context.Context
	end      context.CancelFunc
}

type accepted struct {
	conn net.Conn
	err  error
}

func split(listener net.Listener, config *tls.Config) net.Listener {
	s := &splitter{Listener: listener, config: config, accepted: make(chan accepted)}
	s.life, s.end = context.WithCancel(context.Background())
	go func() {
		for s.life.Err() == nil {
			if conn, err := listener.Accept(); err != nil {
				s.pass(accepted{err: err})
			} else {
				go s.sort(conn)
			}
		}
	}()
	return s
}

func (s *splitter) sort(conn net.Conn) {
	defer context.AfterFunc(s.life, func() { _ = conn.Close() })()
	first := make([]byte, 1)
	_ = conn.SetReadDeadline(time.Now().Add(headerTimeout))
	if _, err := io.ReadFull(conn, first); err != nil {
		_ = conn.Close()
		return
	}
	_ = conn.SetReadDeadline(time.Time{})
	var sorted net.Conn = &peeked{conn, first}
	if first[0] == recordHandshake {
		sorted = tls.Server(sorted, s.config)
	}
	s.pass(accepted{conn: sorted})
}

func (s *splitter) pass(a accepted) {
	select {
	case s.accepted <- a:
	case <-s.life.Done():
	}
}

func (s *splitter) Accept() (net.Conn, error) {
	select {
	case a := <-s.accepted:
		return a.conn, a.err
	case <-s.life.Done():
		return nil, net.ErrClosed
	}
}

func (s *splitter) Close() error {
	s.end()
	return s.Listener.Close()
}

// peeked gives back what has been read from a connection.
type peeked struct {
	net.Conn
	unread []byte
}

func (p *peeked) Read(into []byte) (int, error) {
	if len(p.unread) == 0 {
		return p.Conn.Read(into)
	}
	n := copy(into, p.unread)
	p.unread = p.unread[n:]
	return n, nil
}
