package snapshot

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	suffix  = ".snapshot"
	partial = ".partial"
	// maxChain is far above any real chain. It ends a circle of files that name each other as base.
	maxChain = 64
	// keepOpen is how long an unused snapshot's index stays in memory.
	keepOpen = 10 * time.Minute
	// grace protects a file that is being written, and one that was used a moment ago from the limit on size.
	grace = time.Hour
)

// Store is a directory of snapshots, in groups. A file's modification time is when it was last used.
type Store struct {
	dir   string
	cache *objectCache

	mu   sync.Mutex
	open map[string]*Snapshot
}

// NewStore returns the store in dir, which need not exist. An object that nothing reads stays in memory for at most the retention.
func NewStore(dir string, retention time.Duration) *Store {
	return &Store{dir: dir, cache: newObjectCache(retention), open: map[string]*Snapshot{}}
}

func (s *Store) path(group, name string) string { return filepath.Join(s.dir, group, name+suffix) }

// Get returns a snapshot, or nil if it or one that it builds on is absent or damaged.
func (s *Store) Get(group, name string) *Snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	snapshot := s.load(group, name, maxChain)
	s.use(group, snapshot)
	return snapshot
}

func (s *Store) load(group, name string, depth int) *Snapshot {
	path := s.path(group, name)
	if snapshot := s.open[path]; snapshot != nil {
		if !slices.ContainsFunc(snapshot.Chain(), func(c *Snapshot) bool { return c.damaged.Load() }) {
			return snapshot
		}
		delete(s.open, path)
		_ = os.Remove(path)
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	snapshot, foot, err := readIndex(file)
	if err == nil && foot.base() != "" && depth > 0 {
		snapshot.Base = s.load(group, foot.base(), depth-1)
	}
	if err != nil || foot.base() != "" && (snapshot.Base == nil || snapshot.Base.checksum != foot.BaseChecksum) {
		_ = file.Close()
		return nil
	}
	snapshot.Name, snapshot.cache = name, s.cache
	s.open[path] = snapshot
	return snapshot
}

func (s *Store) keep(group string, snapshot *Snapshot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open[s.path(group, snapshot.Name)] = snapshot
	s.use(group, snapshot)
}

// use dates a whole chain, so that a base outlives what builds on it.
func (s *Store) use(group string, snapshot *Snapshot) {
	now := time.Now()
	stale := snapshot != nil && now.Sub(snapshot.touched) > time.Minute
	for ; snapshot != nil; snapshot = snapshot.Base {
		snapshot.used = now
		if stale {
			snapshot.touched = now
			_ = os.Chtimes(s.path(group, snapshot.Name), now, now)
		}
	}
}

// Names lists a group's snapshots, the most recently used first.
func (s *Store) Names(group string) (names []string) {
	for _, f := range slices.Backward(files(filepath.Join(s.dir, group))) {
		if name, ok := strings.CutSuffix(f.Name(), suffix); ok {
			names = append(names, name)
		}
	}
	return names
}

// Bytes returns the size of all files.
func (s *Store) Bytes() (total int64) {
	for _, f := range files(s.dir) {
		total += f.Size()
	}
	return total
}

// Sweep removes the snapshots that have been unused for maxAge, and then the least recently used
// ones until maxBytes are left. It returns how many bytes are left.
func (s *Store) Sweep(now time.Time, maxAge time.Duration, maxBytes int64) (left int64) {
	s.mu.Lock()
	maps.DeleteFunc(s.open, func(_ string, snapshot *Snapshot) bool { return now.Sub(snapshot.used) > min(keepOpen, maxAge) })
	inUse := maps.Clone(s.open)
	s.mu.Unlock()
	left = s.Bytes()
	for _, f := range files(s.dir) {
		age := now.Sub(f.ModTime())
		// A file's date lags behind its use, which matters when maxAge is short.
		expired := age > maxAge && inUse[f.path] == nil && strings.HasSuffix(f.path, suffix)
		unwanted := left > maxBytes || strings.HasSuffix(f.path, partial)
		if (expired || age > grace && unwanted) && os.Remove(f.path) == nil {
			left -= f.Size()
			_ = os.Remove(filepath.Dir(f.path)) // It goes only if it is empty.
		}
	}
	return left
}

type stored struct {
	fs.FileInfo
	path string
}

// files lists the store's own files below dir, the least recently used first. Among those used
// together the largest comes first, which is the base.
func files(dir string) (all []stored) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (strings.HasSuffix(path, suffix) || strings.HasSuffix(path, partial)) {
			if info, err := entry.Info(); err == nil {
				all = append(all, stored{info, path})
			}
		}
		return nil
	})
	slices.SortFunc(all, func(a, b stored) int {
		return cmp.Or(a.ModTime().Compare(b.ModTime()), cmp.Compare(b.Size(), a.Size()))
	})
	return all
}
