package cache

import (
	"github.com/cespare/xxhash/v2"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Checksum tells whether Get would give what it gave before, at a fraction of the cost. It does not wait,
// and is 0 unless the object is held, current, and not being deleted by flotilla.
func (c *Cache) Checksum(ref v1alpha1.ObjectRef, version string) uint64 {
	resource, err := c.resourceFor(ref, version)
	if err != nil || c.Conn.State().Problem != nil {
		return 0
	}
	ref = scoped(ref, resource)
	w := c.watch(c.targetOf(resource, ref.Namespace), false)
	if w == nil {
		return 0
	}
	key := c.key(resource, ref.Namespace, ref.Name)
	found, deleting, _, _ := w.tryGet(key)
	if found == nil || deleting.uid != "" {
		return 0
	}
	w.lastFound.Store(&key)
	return xxhash.Sum64(found)
}
