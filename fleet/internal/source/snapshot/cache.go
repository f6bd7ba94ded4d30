package snapshot

import (
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"flotilla.dev/flotilla/fleet/internal/memo"
)

const (
	cacheBytes = 16 << 20
	// entryBytes is about what the cache spends on remembering an object.
	entryBytes = 200
)

// objectCache holds recently read objects, which later ones are often deltas of.
type objectCache struct {
	*memo.Cache[plumbing.Hash, []byte]
}

func newObjectCache(retention time.Duration) *objectCache {
	return &objectCache{memo.New[plumbing.Hash](cacheBytes, func(content []byte) int { return cap(content) + entryBytes }).WithRetention(retention)}
}

// offer passes over an object that would drive out most others.
func (c *objectCache) offer(hash plumbing.Hash, content []byte) {
	if len(content) <= cacheBytes/2 {
		c.Put(hash, content)
	}
}
