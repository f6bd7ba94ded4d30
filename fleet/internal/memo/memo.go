// Package memo remembers the results of work within a budget, and does each piece of work once
// however many callers ask for it at the same time.
package memo

import (
	"container/list"
	"context"
	"sync"
	"time"
)

// Cache drops its least recently used values when their costs add up to more than its budget.
// The newest value is kept whatever it costs.
type Cache[K comparable, V any] struct {
	budget    int
	cost      func(V) int
	retention time.Duration

	mu      sync.Mutex
	kept    map[K]*list.Element
	running map[K]*attempt[V]
	// recent holds an *entry for each kept value, the most recently used first.
	recent list.List
	spent  int
	// expiring says that a timer will call expire. An empty Cache has none, and so can be collected.
	expiring bool
}

type entry[K comparable, V any] struct {
	key   K
	value V
	cost  int
	used  time.Time
}

type attempt[V any] struct {
	// done is closed when the work has ended. It has an answer unless its caller gave up.
	done     chan struct{}
	answered bool
	value    V
	err      error
}

// New returns an empty Cache.
func New[K comparable, V any](budget int, cost func(V) int) *Cache[K, V] {
	return &Cache[K, V]{budget: budget, cost: cost, kept: map[K]*list.Element{}, running: map[K]*attempt[V]{}}
}

// WithRetention makes a new Cache also drop each value that has gone unused for so long. That is for keys which
// pass, such as a commit's: their values would otherwise stay until the budget is spent. Zero means no limit.
func (c *Cache[K, V]) WithRetention(retention time.Duration) *Cache[K, V] {
	c.retention = retention
	return c
}

// Do returns the value of key, from work if need be. An error reaches the callers that were waiting,
// and is not remembered. If the caller that works gives up, a waiting one takes over.
func (c *Cache[K, V]) Do(ctx context.Context, key K, work func() (V, error)) (V, error) {
	for {
		c.mu.Lock()
		value, found := c.get(key)
		if found {
			c.mu.Unlock()
			return value, nil
		}
		try := c.running[key]
		if try == nil {
			try = &attempt[V]{done: make(chan struct{})}
			c.running[key] = try
			c.mu.Unlock()
			c.run(ctx, key, try, work)
			return try.value, try.err
		}
		c.mu.Unlock()
		select {
		case <-try.done:
			if try.answered {
				return try.value, try.err
			}
		case <-ctx.Done():
			return value, ctx.Err()
		}
	}
}

func (c *Cache[K, V]) run(ctx context.Context, key K, try *attempt[V], work func() (V, error)) {
	defer close(try.done)
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.running, key)
		if try.answered && try.err == nil {
			c.put(key, try.value)
		}
	}()
	try.value, try.err = work()
	try.answered = try.err == nil || ctx.Err() == nil
}

// Get returns the value of key if it is kept. It waits for no work.
func (c *Cache[K, V]) Get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.get(key)
}

// Put keeps a value in place of any that key had.
func (c *Cache[K, V]) Put(key K, value V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.put(key, value)
}

// Forget drops the value of key if there is one.
func (c *Cache[K, V]) Forget(key K) { c.ForgetIf(key, func(V) bool { return true }) }

// ForgetIf drops the value of key if there is one and it is stale.
func (c *Cache[K, V]) ForgetIf(key K, stale func(V) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if element := c.kept[key]; element != nil && stale(element.Value.(*entry[K, V]).value) {
		c.remove(element)
	}
}

// Clear drops every value.
func (c *Cache[K, V]) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.recent.Len() > 0 {
		c.remove(c.recent.Back())
	}
}

// Spent is the cost of the values held.
func (c *Cache[K, V]) Spent() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.spent
}

func (c *Cache[K, V]) get(key K) (value V, found bool) {
	element := c.kept[key]
	if element == nil {
		return value, false
	}
	c.recent.MoveToFront(element)
	e := element.Value.(*entry[K, V])
	c.touch(e)
	return e.value, true
}

func (c *Cache[K, V]) put(key K, value V) {
	if old := c.kept[key]; old != nil {
		c.remove(old)
	}
	e := &entry[K, V]{key: key, value: value, cost: c.cost(value)}
	c.touch(e)
	c.kept[key] = c.recent.PushFront(e)
	for c.spent += e.cost; c.spent > c.budget && c.recent.Len() > 1; {
		c.remove(c.recent.Back())
	}
}

func (c *Cache[K, V]) touch(e *entry[K, V]) {
	if c.retention == 0 {
		return
	}
	if e.used = time.Now(); !c.expiring {
		c.expiring = true
		time.AfterFunc(c.retention, c.expire)
	}
}

// expire drops the values whose retention is over, up to an eighth of it late.
func (c *Cache[K, V]) expire() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.recent.Len() > 0 {
		oldest := c.recent.Back()
		if left := c.retention - time.Since(oldest.Value.(*entry[K, V]).used); left > 0 {
			time.AfterFunc(max(left, c.retention/8), c.expire)
			return
		}
		c.remove(oldest)
	}
	// A map keeps the room that it once needed.
	c.kept, c.expiring = map[K]*list.Element{}, false
}

func (c *Cache[K, V]) remove(element *list.Element) {
	e := c.recent.Remove(element).(*entry[K, V])
	delete(c.kept, e.key)
	c.spent -= e.cost
}
