package member

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const fileSuffix = ".db"

// file is named after the cluster for people, and after its UID because a name can be used again.
func (s *server) file() string {
	return filepath.Join(s.Dir, fmt.Sprintf("%.100s-%s%s", s.claim.Key.Name, s.claim.Key.UID, fileSuffix))
}

// leaveFile starts the file's retention time.
func (s *server) leaveFile() {
	now := time.Now()
	_ = os.Chtimes(s.file(), now, now) // There may be no file.
}

// removeOldFiles removes the cache files that are not in use and have not changed for the
// retention time, and the damaged ones that were set aside as long ago.
func (c *Controller) removeOldFiles(now time.Time) {
	entries, _ := os.ReadDir(c.options.Dir) // The cache reports a directory that cannot be used.
	inUse := map[string]bool{}
	for _, s := range c.servers() {
		inUse[s.file()] = true
	}
	for _, entry := range entries {
		path := filepath.Join(c.options.Dir, entry.Name())
		info, err := entry.Info()
		if err != nil || inUse[path] || !strings.Contains(entry.Name(), fileSuffix) || now.Sub(info.ModTime()) < c.options.Retention {
			continue
		}
		if err := os.Remove(path); err != nil {
			c.options.Hub.Log.Warn("cannot remove an old cache file", "error", err)
		}
	}
}
