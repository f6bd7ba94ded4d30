// Package gossip tells which replicas are alive, sooner than their Leases do, and carries hints
// among them. Replicas learn each other's addresses and keys from the Notes in their Leases.
package gossip

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/memberlist"
)

// Options configure a Gossip. The callbacks must not block, nor call the Gossip.
type Options struct {
	// Run names this process.
	Run             string
	Bind, Advertise netip.AddrPort
	Key             []byte
	// Heard gets the processes that are alive, and Noted this replica's Note, whenever they change.
	Heard func(runs map[string]bool)
	Noted func(note string)
	// Hinted gets the other replicas' hints.
	Hinted func(hint string)
	Log    *slog.Logger
}

// Note is what a replica's Lease says about its gossip.
type Note struct {
	Address string `json:"address"`
	// Keys holds the fingerprints of the keys that it accepts. It sends with the first.
	Keys []string `json:"keys"`
	// Hints are the latest that gossip failed to deliver. HintCount counts all such. They are
	// encrypted with the gossip key, because many may read a Lease.
	Hints     [][]byte `json:"sealedHints,omitempty"`
	HintCount int      `json:"hintCount,omitempty"`
}

// ParseNote gives the zero Note for text that is none.
func ParseNote(text string) (note Note) {
	if json.Unmarshal([]byte(text), &note) != nil {
		return Note{}
	}
	return note
}

// Gossip is one process's membership.
type Gossip struct {
	options Options
	list    *memberlist.Memberlist
	keyring *memberlist.Keyring

	// aliveMu is taken under memberlist's own lock, so nothing is called on list while it is held.
	aliveMu sync.Mutex
	alive   map[string]memberlist.Node

	mu sync.Mutex
	// peers are the other processes with a live Lease, by Run.
	peers    map[string]Note
	joining  map[string]bool
	key      []byte
	note     Note
	lastNote string
	sending  map[string]bool
}

// Start listens. The peers are joined as SetPeers names them.
func Start(o Options) (*Gossip, error) {
	g := &Gossip{options: o, key: o.Key, alive: map[string]memberlist.Node{}, joining: map[string]bool{}, sending: map[string]bool{}}
	var err error
	if g.keyring, err = memberlist.NewKeyring(nil, o.Key); err != nil {
		return nil, fmt.Errorf("use the gossip key: %w", err)
	}
	logger := slog.NewLogLogger(o.Log.With("part", "gossip").Handler(), slog.LevelDebug)
	transport, err := listen(o.Bind, logger)
	if err != nil {
		return nil, fmt.Errorf("listen for gossip on %s (--gossip-bind): %w", o.Bind, err)
	}

	config := memberlist.DefaultLANConfig()
	// Naming the process, not the replica, lets a replica come back at once on another address.
	config.Name = o.Run
	config.Transport, config.Keyring, config.Logger = transport, g.keyring, logger
	config.Delegate, config.Events = delegate{g}, delegate{g}
	config.TCPTimeout = 3 * time.Second
	// Compression costs a 64 KiB table a packet, and the packets are tiny.
	config.EnableCompression = false
	config.BindAddr, config.BindPort = o.Bind.Addr().String(), transport.GetAutoBindPort()
	config.AdvertisePort = config.BindPort
	if o.Advertise.Addr().IsValid() {
		config.AdvertiseAddr = o.Advertise.Addr().String()
	} else if !o.Bind.Addr().IsUnspecified() {
		config.AdvertiseAddr = config.BindAddr
	}
	if o.Advertise.Port() != 0 {
		config.AdvertisePort = int(o.Advertise.Port())
	}
	if g.list, err = memberlist.Create(config); err != nil {
		_ = transport.Shutdown()
		return nil, fmt.Errorf("start gossip on %s; set --gossip-advertise to an address that other replicas reach: %w", o.Bind, err)
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	g.note.Address = g.list.LocalNode().Address()
	g.publish()
	return g, nil
}

// Run keeps trying the peers that gossip has lost, which heals a partition, until ctx ends.
func (g *Gossip) Run(ctx context.Context) {
	tick := time.NewTicker(2 * time.Second)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			g.mu.Lock()
			g.join()
			g.mu.Unlock()
		case <-ctx.Done():
			// Peers have the Lease to go by, so the farewell is not worth a long wait.
			_ = g.list.Leave(300 * time.Millisecond)
			_ = g.list.Shutdown()
			return
		}
	}
}

// SetPeers gives the Notes of the other processes that have a live Lease, by Run.
func (g *Gossip) SetPeers(peers map[string]Note) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.peers != nil {
		for run, note := range peers {
			g.readHints(g.peers[run], note)
		}
	}
	g.peers = peers
	g.rotate()
	g.join()
}

func (g *Gossip) join() {
	alive := g.living()
	for run, note := range g.peers {
		if _, heard := alive[run]; heard || g.joining[run] {
			continue
		}
		// memberlist would look a name up.
		if _, err := netip.ParseAddrPort(note.Address); err != nil {
			continue
		}
		g.joining[run] = true
		go func() {
			if _, err := g.list.Join([]string{note.Address}); err != nil {
				g.options.Log.Debug("could not join a replica's gossip", "address", note.Address, "error", strings.TrimSpace(err.Error()))
			}
			g.mu.Lock()
			defer g.mu.Unlock()
			delete(g.joining, run)
		}()
	}
}

func (g *Gossip) living() map[string]memberlist.Node {
	g.aliveMu.Lock()
	defer g.aliveMu.Unlock()
	return maps.Clone(g.alive)
}

func (g *Gossip) publish() {
	g.note.Keys = nil
	for _, key := range g.keyring.GetKeys() {
		g.note.Keys = append(g.note.Keys, Fingerprint(key))
	}
	// Strings and numbers always encode.
	text, _ := json.Marshal(g.note)
	if string(text) != g.lastNote {
		g.lastNote = string(text)
		g.options.Noted(g.lastNote)
	}
}

// delegate takes memberlist's callbacks.
type delegate struct{ g *Gossip }

func (d delegate) NotifyJoin(node *memberlist.Node)  { d.setAlive(node, true) }
func (d delegate) NotifyLeave(node *memberlist.Node) { d.setAlive(node, false) }
func (d delegate) NotifyMsg(message []byte)          { d.g.receive(message) }
func (delegate) NotifyUpdate(*memberlist.Node)       {}
func (delegate) NodeMeta(int) []byte                 { return nil }
func (delegate) GetBroadcasts(int, int) [][]byte     { return nil }
func (delegate) LocalState(bool) []byte              { return nil }
func (delegate) MergeRemoteState([]byte, bool)       {}

func (d delegate) setAlive(node *memberlist.Node, alive bool) {
	g := d.g
	g.aliveMu.Lock()
	defer g.aliveMu.Unlock()
	if alive {
		g.alive[node.Name] = *node
	} else {
		delete(g.alive, node.Name)
	}
	runs := make(map[string]bool, len(g.alive))
	for run := range g.alive {
		runs[run] = true
	}
	g.options.Heard(runs)
}
