package cache

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"flotilla.dev/flotilla/internal/backoff"
)

const (
	metadataOnly = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
	// auditGrace is the time that the watch gets to deliver what the audit's list has seen first.
	auditGrace = 5 * time.Second
)

func (c *Cache) untilAudit() time.Duration { return wait.Jitter(c.AuditEvery*3/4, 2.0/3) }

// startAudits audits one kind after the other in the background, and then calls done.
func (c *Cache) startAudits(done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l := c.link
	if l == nil {
		done()
		return
	}
	l.running.Go(func() {
		defer done()
		for _, w := range c.watches() {
			if w.target.Name != "" {
				continue
			}
			if err := w.audit(l.ctx); err != nil && l.ctx.Err() == nil {
				c.Log.Warn("an audit failed, and waits for its next turn", "kind", w.target.String(), "error", err)
			}
		}
	})
}

// audit compares the table with a list of metadata, and relists if they differ. An object that an
// event touches meanwhile is left out: the table is then rightly ahead of the list, or just behind it.
func (w *watch) audit(ctx context.Context) error {
	w.mu.Lock()
	table := w.table
	if w.waiting != nil || w.problem != nil {
		w.mu.Unlock()
		return nil
	}
	w.touched = map[string]bool{}
	reached := revision(table.Version())
	w.mu.Unlock()
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.touched = nil
	}()

	keys, err := table.Keys()
	if err != nil {
		return err
	}
	suspects := make(map[string]struct{}, len(keys))
	for _, key := range keys {
		suspects[key] = struct{}{}
	}
	version, err := w.pages(ctx, metadataOnly, func(m metadata, _ []byte) error {
		key := w.cache.key(w.target.Resource, m.Namespace, m.Name)
		held, err := table.Get(key)
		if suspects[key] = struct{}{}; record(held).fingerprint() == m.fingerprint() {
			delete(suspects, key)
		}
		return err
	})
	if err != nil {
		return err
	}
	if len(suspects) > 0 && !backoff.Sleep(ctx, auditGrace) {
		return nil
	}

	w.mu.Lock()
	for key := range w.touched {
		delete(suspects, key)
	}
	judged := w.table == table && w.waiting == nil && w.problem == nil
	w.mu.Unlock()
	switch {
	case judged && len(suspects) > 0:
		w.cache.mu.Lock()
		w.cache.differences += len(suspects)
		w.cache.mu.Unlock()
		w.cache.Log.Warn("an audit found objects that the watch had wrong", "kind", w.target.String(), "objects", len(suspects))
		w.relist(ReasonAudit)
	case judged && revision(version) < reached:
		w.relist(ReasonRewound)
	}
	return nil
}
