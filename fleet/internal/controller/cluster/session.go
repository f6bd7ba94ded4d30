package cluster

import (
	"context"
	"log/slog"
	"sync/atomic"

	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

// sessionKey is what a session runs with. Any change ends it, so that no check of the apps outlives
// the connection on which it was made.
type sessionKey struct {
	cluster    *clusters.Cluster
	connection int
	problem    string
}

type session struct {
	key     sessionKey
	cancel  context.CancelFunc
	done    chan struct{}
	checked atomic.Bool
}

// sessions runs one cluster's apps, in one Session at a time.
type sessions struct {
	name    string
	writer  *hub.Fenced
	runApps func(context.Context, Session)
	log     *slog.Logger
	// checked is called when a session has checked every app.
	checked func()
	current *session
}

func (s *sessions) ensure(ctx context.Context, key sessionKey) {
	if s.current != nil && s.current.key == key {
		return
	}
	s.end()
	if key.problem != "" {
		s.log.Warn("the cluster is not served", "cause", key.problem)
	} else {
		s.log.Info("the cluster is connected")
	}
	ctx, cancel := context.WithCancel(ctx)
	started := &session{key: key, cancel: cancel, done: make(chan struct{})}
	s.current = started
	go func() {
		defer close(started.done)
		s.runApps(ctx, Session{Name: s.name, Cluster: key.cluster, Problem: key.problem, Hub: s.writer, Checked: func() {
			if !started.checked.Swap(true) {
				s.checked()
			}
		}})
	}()
}

func (s *sessions) hasChecked(key sessionKey) bool {
	return s.current != nil && s.current.key == key && s.current.checked.Load()
}

func (s *sessions) end() {
	if s.current != nil {
		s.current.cancel()
		<-s.current.done
		s.current = nil
	}
}
