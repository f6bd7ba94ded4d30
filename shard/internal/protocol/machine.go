package protocol

import (
	"k8s.io/apimachinery/pkg/labels"

	"flotilla.dev/flotilla/shard/internal/ring"
)

// Config names one process of a replica.
type Config struct {
	ID string
	// Run is unique to the process and holds no dot. DataDirID is the same for two processes only if
	// they cannot run at the same time.
	Run, DataDirID string
	Labels         labels.Set
	HTTPBind       string
}

// Machine joins the Leases and the keys, and places the keys on the replicas. It is not safe for
// concurrent use. Its slices are sorted, so that equal inputs give equal actions.
type Machine struct {
	agenda
	*membership
	*keyTable

	ring     *ring.Ring
	replicas []Replica
}

// agenda collects what the next Step returns.
type agenda struct {
	actions []Action
	wake    Time
}

// due reports whether a moment has come, and if not asks to be woken for it.
func (g *agenda) due(now, moment Time) bool {
	if now < moment {
		g.wake = min(g.wake, moment)
	}
	return now >= moment
}

func (g *agenda) do(a Action) { g.actions = append(g.actions, a) }

// stopwatch measures how long something has been true without a break.
type stopwatch struct {
	running bool
	since   Time
}

func (s *stopwatch) track(now Time, holds bool) bool {
	if holds && !s.running {
		s.since = now
	}
	s.running = holds
	return holds
}

// New returns a machine that holds nothing. Show it all Leases and keys before the first Step.
func New(config Config) *Machine {
	m := &Machine{ring: ring.New(nil)}
	m.membership = &membership{agenda: &m.agenda, config: config, stale: true}
	m.keyTable = &keyTable{agenda: &m.agenda, members: m.membership}
	m.ended = m.revokeAll
	m.self.peer = m.peer(config.ID)
	return m
}

// Step returns what to do now, and the time by which to call it again. Call it after every input.
func (m *Machine) Step(now Time) (actions []Action, wake Time) {
	m.wake = now + RenewEvery
	m.checkIncarnation(now)
	m.noteSilence(now)
	m.place()
	m.stepKeys(now)
	m.stepOwnLease(now, m.busy())
	m.stepPeers(now)
	actions, m.actions = m.actions, nil
	return actions, m.wake
}
