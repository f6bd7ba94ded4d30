package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"flotilla.dev/flotilla/shard"
)

const fileSuffix = ".db"

// cacheFile is named after the cluster for people, and after its UID because a name can be used again.
func cacheFile(dir string, key shard.Key) string {
	return filepath.Join(dir, fmt.Sprintf("%.100s-%s%s", key.Name, key.UID, fileSuffix))
}

// startRetention starts a file's retention time.
func startRetention(file string) {
	now := time.Now()
	_ = os.Chtimes(file, now, now) // There may be no file.
}

// removeOldFiles removes the cache files that are not in use and have not changed for the
// retention time, and the damaged ones that were set aside as long ago.
func (c *Controller) removeOldFiles(now time.Time) {
	entries, _ := os.ReadDir(c.options.Dir) // The cache reports a directory that cannot be used.
	inUse := map[string]bool{}
	for _, r := range c.reconcilers() {
		inUse[r.link.options.CacheFile] = true
	}
	c.mu.Lock()
	for key := range c.standbys {
		inUse[cacheFile(c.options.Dir, key)] = true
	}
	c.mu.Unlock()
	for _, entry := range entries {
		path := filepath.Join(c.options.Dir, entry.Name())
		if inUse[path] || !strings.Contains(entry.Name(), fileSuffix) {
			continue
		}
		if info, err := entry.Info(); err != nil || now.Sub(info.ModTime()) < c.options.Retention {
			continue
		}
		if err := os.Remove(path); err != nil {
			c.options.Hub.Log.Warn("cannot remove an old cache file", "error", err)
		}
	}
}
