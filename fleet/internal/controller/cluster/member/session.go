package member

import (
	"context"
	"sync/atomic"

	"flotilla.dev/flotilla/clusters"
)

// terms are what a session runs under. Any change ends it, so that no check of the apps outlives
// the connection on which it was made.
type terms struct {
	cluster    *clusters.Cluster
	connection int
	problem    string
}

type session struct {
	terms   terms
	cancel  context.CancelFunc
	done    chan struct{}
	checked atomic.Bool
}

func (s *server) runSession(ctx context.Context, t terms) {
	if s.session != nil && s.session.terms == t {
		return
	}
	s.endSession()
	if t.problem != "" {
		s.log.Warn("the cluster is not served", "cause", t.problem)
	} else {
		s.log.Info("the cluster is connected")
	}
	ctx, cancel := context.WithCancel(ctx)
	started := &session{terms: t, cancel: cancel, done: make(chan struct{})}
	s.session = started
	go func() {
		defer close(started.done)
		s.Apps(ctx, Session{Name: s.claim.Key.Name, Cluster: t.cluster, Problem: t.problem, Hub: s.writer, Checked: func() {
			if !started.checked.Swap(true) {
				s.wake()
			}
		}})
	}()
}

func (s *server) endSession() {
	if s.session != nil {
		s.session.cancel()
		<-s.session.done
		s.session = nil
	}
}
