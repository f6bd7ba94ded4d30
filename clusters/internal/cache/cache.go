package cache

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/pace"
	"flotilla.dev/flotilla/clusters/internal/store"
	"flotilla.dev/flotilla/internal/backoff"
)

const (
	flushEvery = 500 * time.Millisecond
	// A tick tends the file, and saves the versions that bookmarks have brought.
	probesPerTick = 4
	// Each idleAfter without a read, a watch takes the next of the steps of sweep.
	idleAfter = 15 * time.Minute
)

// Reason says why a kind was listed.
type Reason string

// The reasons for a list.
const (
	ReasonFirst    Reason = "first"
	ReasonExpired  Reason = "expired"
	ReasonRewound  Reason = "rewound"
	ReasonReplaced Reason = "replaced"
	ReasonDamaged  Reason = "damaged"
	ReasonAudit    Reason = "audit"
	ReasonRefresh  Reason = "refresh"
)

// Options configure a Cache.
type Options struct {
	Conn *connect.Conn
	// Path is the file. Without one there are no watches, and every read asks the server.
	Path string
	// Hub is the ID in the marks of the apps that Changed is told of.
	Hub string
	// Key keys the digests of Secrets, and the file's encryption.
	Key []byte
	// AuditEvery is the mean time between two audits of a kind.
	AuditEvery time.Duration
	// Changed is called with the app whose object changed, or with "" for any app. It must not block.
	Changed func(app string)
	Log     *slog.Logger
}

// Cache holds one cluster's labelled objects.
type Cache struct {
	Options
	store *store.Store // nil without a Path
	hooks hookIndex

	mu          sync.Mutex
	link        *link // nil while the cluster is not connected
	lists       map[Reason]int
	differences int
}

// link is the watches of one unbroken connection. Their tables outlast it.
type link struct {
	ctx     context.Context
	watches map[target]*watch
	running sync.WaitGroup
}

// Stats describe a Cache.
type Stats struct {
	store.Stats
	Lists map[Reason]int
	// Differences counts the objects that audits found wrong.
	Differences int
	// Unknown says, for each kind that cannot be known, why.
	Unknown []string
}

// Open reads the file. Watches begin with Follow.
func Open(o Options) (c *Cache, err error) {
	c = &Cache{Options: o, lists: map[Reason]int{}}
	for _, reason := range []Reason{ReasonFirst, ReasonExpired, ReasonRewound, ReasonReplaced, ReasonDamaged, ReasonAudit, ReasonRefresh} {
		c.lists[reason] = 0
	}
	if o.Path != "" {
		c.store, err = store.Open(store.Options{Path: o.Path, Key: o.Key, Log: o.Log, Lost: func() { c.relistAll(ReasonDamaged) }})
	}
	return c, err
}

// flushing bounds the files that the process writes at once, since each wait for the disk holds a thread.
var flushing = make(chan struct{}, 8)

// Run saves changes, tends the file, audits, and drops unused watches until ctx ends.
func (c *Cache) Run(ctx context.Context) {
	if c.store == nil {
		return
	}
	tick, audits := time.NewTimer(pace.Next()), time.NewTimer(c.untilAudit())
	defer tick.Stop()
	defer audits.Stop()
	for degraded := ""; ; {
		var retry <-chan time.Time
		if degraded != "" {
			retry = time.After(flushEvery)
		}
		select {
		case <-ctx.Done():
			return
		case <-c.store.Dirtied():
			backoff.Sleep(ctx, flushEvery)
		case <-retry:
		case now := <-tick.C:
			tick.Reset(probesPerTick * pace.Next())
			c.sweep(now)
		case <-audits.C:
			c.startAudits(func() { audits.Reset(c.untilAudit()) })
			continue
		}
		if now := c.flush(); now != degraded {
			degraded = now
			c.Changed("")
		}
	}
}

// flush returns why the file cannot be written, or "".
func (c *Cache) flush() string {
	flushing <- struct{}{}
	defer func() { <-flushing }()
	c.store.Flush()
	if problem := c.store.Stats().Problem; problem != nil {
		return problem.Error()
	}
	return ""
}

// Close saves and closes the file, once Run and the last link have ended.
func (c *Cache) Close() {
	if c.store != nil {
		c.store.Close()
	}
}

// Follow resumes the saved watches, for as long as ctx lasts. stop waits for them to end.
func (c *Cache) Follow(ctx context.Context, identity string) (stop func()) {
	if c.store == nil {
		return func() {}
	}
	names := c.store.Names()
	reason := ReasonFirst
	if c.store.Bind(identity) {
		reason = ReasonReplaced
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	l := &link{ctx: ctx, watches: map[target]*watch{}}
	c.link = l
	for _, name := range names {
		if t, ok := parseTarget(name); ok && c.wanted(t) {
			c.start(t, reason)
		} else if table := c.store.Table(name); table != nil {
			table.Drop()
		}
	}
	return func() {
		c.mu.Lock()
		c.link = nil
		c.mu.Unlock()
		l.running.Wait()
	}
}

// start needs mu, and a link.
func (c *Cache) start(t target, reason Reason) *watch {
	l := c.link
	ctx, cancel := context.WithCancel(l.ctx)
	w := newWatch(c, t, reason, cancel)
	l.watches[t] = w
	l.running.Go(func() { w.run(ctx) })
	return w
}

func (c *Cache) watches() []*watch {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.link == nil {
		return nil
	}
	return slices.Collect(maps.Values(c.link.watches))
}

// drop ends a watch and removes its objects.
func (c *Cache) drop(w *watch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.link != nil && c.link.watches[w.target] == w {
		delete(c.link.watches, w.target)
		w.discard()
	}
}

// DropUnserved forgets the kinds that the cluster no longer serves.
func (c *Cache) DropUnserved() {
	for _, w := range c.watches() {
		if !c.wanted(w.target) {
			c.drop(w)
		}
	}
}

// sweep finds out which watches are still wanted. For one that is idle it has a single app compare again,
// which in a fleet at rest is enough. If that does not read it, all apps are asked, and then it is dropped.
func (c *Cache) sweep(now time.Time) {
	ask := map[string]bool{}
	for _, w := range c.watches() {
		switch app, step := w.idle(now); step {
		case askOne, askAll:
			ask[app] = true
		case giveUp:
			c.drop(w)
		}
	}
	for app := range ask {
		c.Changed(app)
	}
}

func (c *Cache) relistAll(reason Reason) []*watch {
	watches := c.watches()
	for _, w := range watches {
		w.relist(reason)
	}
	return watches
}

// Refresh lists every kind again, and returns when each has been replaced or has failed.
func (c *Cache) Refresh(ctx context.Context) error {
	if err := c.Conn.State().Problem; err != nil {
		return err
	}
	c.Conn.Poke()
	var first error
	for _, w := range c.relistAll(ReasonRefresh) {
		if err := w.awaitList(ctx); first == nil {
			first = err
		}
	}
	return first
}

// Stats returns the figures now.
func (c *Cache) Stats() Stats {
	var stats Stats
	if c.store != nil {
		stats.Stats = c.store.Stats()
	}
	for _, w := range c.watches() {
		if err := w.trouble(); err != nil {
			stats.Unknown = append(stats.Unknown, err.Error())
		}
	}
	slices.Sort(stats.Unknown)
	c.mu.Lock()
	defer c.mu.Unlock()
	stats.Lists, stats.Differences = maps.Clone(c.lists), c.differences
	return stats
}

func (c *Cache) disconnected() error {
	if err := c.Conn.State().Problem; err != nil {
		return err
	}
	return fmt.Errorf("cluster %s is reconnecting", c.Conn.Name)
}
